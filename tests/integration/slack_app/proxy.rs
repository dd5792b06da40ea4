//! Socket Mode behind a proxy.

use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::net::TcpListener;
use std::sync::mpsc;
use std::thread;

use crate::support::prelude::*;

/// Refuses every request, and passes on its first line.
fn refusing_proxy() -> (String, mpsc::Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let (sender, requests) = mpsc::channel();
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
            let _ = sender.send(head.first().cloned().unwrap_or_default());
            let _ = stream.write_all(b"HTTP/1.1 403 Forbidden\r\ncontent-length: 0\r\n\r\n");
        }
    });
    (url, requests)
}

#[test]
fn the_socket_goes_through_the_proxy_and_never_round_it_unless_no_proxy_says_so() {
    let (proxy, requests) = refusing_proxy();
    let direct = TcpListener::bind("127.0.0.1:0").unwrap();
    direct.set_nonblocking(true).unwrap();
    let authority = direct.local_addr().unwrap().to_string();
    let slack = Slack::start();
    slack.open_socket().advertise(&authority);
    let keys = format!(
        "bot_token = {:?}\napp_token = {:?}",
        Slack::bot_token(),
        Slack::app_token()
    );
    let feed = Feed::start(&[]);
    let config = Config::fresh()
        .slack_app(&slack, &keys)
        .operator("metro", &feed);
    let config = config.env("HTTPS_PROXY", &proxy);

    let mut service = Service::start(&config.clone().env("NO_PROXY", "example.invalid"));
    for _ in 0..2 {
        let request = eventually_some("the proxy is asked", || requests.try_recv().ok());
        assert_eq!(request, format!("CONNECT {authority} HTTP/1.1"));
    }
    service.stop(SIGTERM);
    assert_eq!(direct.accept().unwrap_err().kind(), ErrorKind::WouldBlock);

    let _service = Service::start(&config.env("NO_PROXY", "127.0.0.1"));
    eventually("it connects directly", || direct.accept().is_ok());
}
