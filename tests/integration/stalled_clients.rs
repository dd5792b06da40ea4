//! Clients that never finish a request, or never read the answer, are let go.

use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;

use crate::support::api::ADMIN_TOKEN;
use crate::support::prelude::*;

const PROBE: &str = "GET /healthz HTTP/1.1\r\nhost: a\r\n\r\n";

fn start(feed: &Feed) -> Service {
    let url = Postgres::shared().create_database();
    let config = Config::with_default_lease(&format!("url = {url:?}"));
    let service = Service::start(&config.with_admin_token().operator("metro", feed));
    service.wait_for_status("/readyz", 200);
    service
}

fn post(path: &str, headers: &str) -> String {
    let token = format!("authorization: Bearer {ADMIN_TOKEN}");
    format!("POST {path} HTTP/1.1\r\nhost: a\r\n{token}\r\n{headers}\r\n\r\n")
}

fn open(service: &Service, bytes: &str) -> TcpStream {
    let mut client = TcpStream::connect(service.address()).unwrap();
    // It may be let go before it has written all.
    let _ = client.write_all(bytes.as_bytes());
    client.set_nonblocking(true).unwrap();
    client
}

fn is_open(mut client: &TcpStream) -> bool {
    match client.read(&mut [0; 4096]) {
        Ok(count) => count > 0,
        Err(error) => error.kind() == ErrorKind::WouldBlock,
    }
}

#[test]
fn every_way_of_stalling_ends() {
    let feed = Feed::start(&[]);
    let service = start(&feed);
    let length = "content-length: 60000";
    let openings = [
        post("/slack/events", length),
        post("/teams/messages", length),
        post("/api/v1/subscriptions", length),
        post(
            "/slack/events",
            &format!("{length}\r\nexpect: 100-continue"),
        ),
        post("/slack/events", "transfer-encoding: chunked") + "ffff\r\n",
        post("/nowhere", "transfer-encoding: chunked") + "ffff\r\n",
        "GET / HTTP/1.1\r\nx-unfinished: ".to_owned(),
        format!("{PROBE}GET / HTTP/1.1\r\nx-unfinished: "),
    ];
    let mut dripping = Vec::from_iter(openings.iter().map(|bytes| open(&service, bytes)));
    let deaf = open(
        &service,
        &"GET /board/style.css HTTP/1.1\r\nhost: a\r\n\r\n".repeat(2000),
    );

    eventually("each that drips is let go", || {
        dripping.retain(|mut client| client.write(b"a").is_ok() && is_open(client));
        dripping.is_empty()
    });
    eventually("the one that reads nothing is reset", || {
        deaf.peer_addr().is_err()
    });
}

#[test]
fn unfinished_bodies_make_way_for_clients_that_finish() {
    let unfinished = post("/slack/events", "content-length: 500000") + &"a".repeat(499_000);
    crowd_makes_way(&unfinished, is_open);
}

#[test]
fn so_do_many_small_requests_whose_answers_are_never_read() {
    let requests = "GET /board/style.css HTTP/1.1\r\nhost: a\r\n\r\n".repeat(2000);
    crowd_makes_way(&requests, |client| client.peer_addr().is_ok());
}

fn crowd_makes_way(each_sends: &str, is_open: fn(&TcpStream) -> bool) {
    let feed = Feed::start(&[]);
    let service = start(&feed);
    let mut patient = open(&service, &post("/slack/events", "content-length: 11"));
    let mut stalled = Vec::from_iter((0..200).map(|_| open(&service, each_sends)));

    eventually("half have been let go", || {
        stalled.retain(is_open);
        stalled.len() <= 100
    });
    // It is older than any of them, so it was not time that sent them away.
    patient.set_nonblocking(false).unwrap();
    patient.write_all(b"ssl_check=1").unwrap();
    let mut status = [0; 12];
    patient.read_exact(&mut status).unwrap();
    assert_eq!(&status, b"HTTP/1.1 200");
    assert_eq!(service.get("/healthz").status, 200);
    service.admin(
        "POST /destinations",
        r#"{"id": "a", "kind": "console"}"#,
        201,
    );
}
