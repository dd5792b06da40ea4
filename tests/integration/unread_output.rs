//! Nothing reads standard error or standard output.

use std::io::{self, BufRead, BufReader, PipeReader, PipeWriter, Write};
use std::net::TcpListener;
use std::process::{Child, Command};
use std::thread;

use nix::sys::signal::kill;
use nix::unistd::Pid;

use crate::support::prelude::*;
use crate::support::process::binary;
use crate::support::{http, scratch};

/// The service, with both its outputs on a pipe that is already full.
struct Unread {
    child: Child,
    origin: String,
    pipe: Option<PipeReader>,
}

impl Unread {
    fn start(config: &Config) -> Self {
        let address = TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap();
        let text = config.text.replace("127.0.0.1:0", &address.to_string());
        let (reader, writer) = io::pipe().unwrap();
        fill(writer.try_clone().unwrap());
        let child = Command::new(binary())
            .args(["run", "--config", &scratch::file("linewatch.toml", text)])
            .env_clear()
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .spawn();
        Self {
            child: child.unwrap(),
            origin: format!("http://{address}"),
            pipe: Some(reader),
        }
    }

    /// Each refused request is a line of the log.
    fn log_until_lines_are_dropped(&self) {
        let count = "\nlinewatch_log_lines_dropped_total ";
        eventually("dropped lines are counted", || {
            for _ in 0..200 {
                http::call(|client| client.post(format!("{}/teams/messages", self.origin)));
            }
            let metrics = http::call(|client| client.get(format!("{}/metrics", self.origin)));
            metrics.body.contains(count) && !metrics.body.contains(&format!("{count}0\n"))
        });
    }
}

fn fill(mut pipe: PipeWriter) {
    thread::spawn(move || pipe.write_all(&vec![b'\n'; 2 << 20]));
}

impl Drop for Unread {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn config(feed: &Feed, webhook: &Webhook) -> Config {
    Config::fresh()
        .table("[teams]", "app_id = 'a'\napp_secret = 'b'\ntenant_id = 'c'")
        .operator("metro", feed)
        .destination("terminal", "console", "")
        .subscribe("terminal", "metro")
        .subscribed_webhook("hook", webhook)
}

#[test]
fn lines_are_dropped_and_counted_while_alerts_go_on_and_sigterm_works() {
    let [first, second] = samples();
    let feed = Feed::start(&[&first]);
    let webhook = Webhook::signed();
    let mut service = Unread::start(&config(&feed, &webhook));
    webhook.inbox.wait_for(New, &first);
    service.log_until_lines_are_dropped();

    feed.publish(&[&first, &second]);
    webhook.inbox.wait_for(New, &second);
    let pid = Pid::from_raw(service.child.id().try_into().unwrap());
    kill(pid, SIGTERM).unwrap();
    let status = eventually_some("it has exited", || service.child.try_wait().unwrap());
    assert!(status.success(), "{status}");
}

#[test]
fn a_reader_that_comes_back_is_told_of_the_gap() {
    let [alert] = samples();
    let feed = Feed::start(&[&alert]);
    let webhook = Webhook::signed();
    let mut service = Unread::start(&config(&feed, &webhook));
    webhook.inbox.wait_for(New, &alert);
    service.log_until_lines_are_dropped();

    let mut lines = BufReader::new(service.pipe.take().unwrap()).lines();
    let note = "log lines were dropped dropped=";
    let reader = thread::spawn(move || lines.any(|line| line.unwrap().contains(note)));
    eventually("the log has been read", || reader.is_finished());
    assert!(reader.join().unwrap());
}
