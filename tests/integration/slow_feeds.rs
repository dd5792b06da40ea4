//! Feeds and timetables that drip or stall hold up no others. Their `timeout` outlasts each test.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;
use std::time::Duration;

use crate::support::alert::json_feed;
use crate::support::feed::{gtfs_zip, gzip};
use crate::support::prelude::*;

const PATIENT: &str = "timeout = \"10m\"";
const MIB: usize = 1 << 20;

/// Has `answer` write to each connection, once its request has come. Gives the server's origin.
fn serve(answer: impl Fn(&mut TcpStream) -> io::Result<()> + Clone + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let answer = answer.clone();
            thread::spawn(move || {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                lines.take_while(|line| !line.is_empty()).for_each(drop);
                answer(&mut stream)
            });
        }
    });
    origin
}

/// Sends `start` at once, and then `drip` now and again until the client goes.
fn never_ending(header: &'static str, start: Vec<u8>, drip: &'static [u8]) -> String {
    let start = bytes::Bytes::from(start);
    serve(move |stream| {
        write!(stream, "HTTP/1.1 200 OK\r\n{header}\r\n\r\n")?;
        stream.write_all(&start)?;
        if drip.is_empty() {
            return io::copy(stream, &mut io::sink()).map(drop);
        }
        loop {
            thread::sleep(Duration::from_millis(300));
            stream.write_all(drip)?;
        }
    })
}

/// Lists the alert after so many bytes of white space and a pause.
fn good_but_slow(alert: &Alert, padding: usize) -> String {
    let feed = json_feed(&[alert]);
    serve(move |stream| {
        write!(stream, "HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n")?;
        stream.write_all(&vec![b' '; padding])?;
        thread::sleep(Duration::from_millis(700));
        stream.write_all(&feed)
    })
}

fn with_operators(mut config: Config, name: &str, count: usize, origin: &str) -> Config {
    for number in 0..count {
        let id = format!("{name}-{number}");
        config = config.operator_at(&id, &format!("{origin}/{number}"), PATIENT);
    }
    config
}

#[test]
fn a_slow_body_is_told_beside_many_that_drip() {
    let [alert] = samples();
    let webhook = Webhook::signed();
    let drips = never_ending("connection: close", Vec::new(), b" ");
    let config = with_operators(Config::fresh(), "drip", 150, &drips)
        .operator_at("metro", &good_but_slow(&alert, 1), "")
        .subscribed_webhook("signage", &webhook);
    let _service = Service::start(&config);
    webhook.inbox.wait_for(New, &alert);
}

#[test]
fn large_bodies_that_stall_give_way_to_a_good_one() {
    let [alert] = samples();
    let webhook = Webhook::signed();
    let spaces = vec![b' '; 3 * MIB];
    let mut unfinished_gzip = gzip(&spaces);
    unfinished_gzip.truncate(unfinished_gzip.len() - 20);
    let mut config = Config::fresh();
    for (name, header, start, drip) in [
        (
            "length",
            "content-length: 9000000",
            spaces.clone(),
            &b" "[..],
        ),
        ("no-length", "connection: close", spaces, b" "),
        ("gzip", "content-encoding: gzip", unfinished_gzip, b""),
    ] {
        config = with_operators(config, name, 5, &never_ending(header, start, drip));
    }
    let config = config
        .operator_at("metro", &good_but_slow(&alert, 3 * MIB), "")
        .subscribed_webhook("signage", &webhook);
    let mut service = Service::start(&config);
    webhook.inbox.wait_for(New, &alert);
    for name in ["operator=length", "operator=no-length", "operator=gzip"] {
        service.wait_for_log(&[name, "stalled while other feeds needed its memory"]);
    }
}

#[test]
fn a_timetable_loads_beside_many_that_trickle_in() {
    let feed = Feed::start(&[]);
    let trickles = never_ending("content-length: 9000000", Vec::new(), b" ");
    let zip = gtfs_zip(&[
        (
            "routes.txt",
            &["route_id,route_long_name,route_type", "r7,Red Line,1"],
        ),
        ("stops.txt", &["stop_id,stop_name", "ml,Mill"]),
    ]);
    let good = feed.serve("/gtfs.zip", Reply::status(200).body("application/zip", zip));
    let mut config = Config::fresh();
    for number in 0..12 {
        let keys = format!("gtfs = \"{trickles}/{number}.zip\"");
        config = config.operator_at(&format!("a{number}"), &feed.alerts_url(), &keys);
    }
    let config = config.operator_at("metro", &feed.alerts_url(), &format!("gtfs = {good:?}"));
    Service::start(&config).wait_for_timetable();
}
