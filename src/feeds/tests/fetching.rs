use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use futures_util::TryStreamExt;
use linewatch_actors::ports::Opened;
use linewatch_core::polling::{Cadence, FetchError, Validators};
use linewatch_core::transit::Length;

use super::support::gzip;
use crate::config::{Location, OperatorConfig, Reading, Size, TripFeed};
use crate::feeds::{open, open_trips};
use crate::net;

fn operator(url: &str, max_size: usize) -> OperatorConfig {
    OperatorConfig {
        renamed_from: None,
        id: "metro".to_owned(),
        name: "Metro".to_owned(),
        urls: vec![url.to_owned().try_into().unwrap()],
        agencies: Vec::new(),
        headers: [("x-api-key".to_owned(), "hunter2".to_owned().into())].into(),
        interval: Length::seconds(60),
        timeout: Length::seconds(20),
        gtfs: Vec::new(),
        trip_updates: Vec::new(),
        trip_interval: Length::seconds(30),
        missing_trip_key: None,
        missing_gtfs_key: None,
        credit: None,
        budget: None,
        cadence: Cadence::Steady,
        reading: Reading {
            max_size: Size(max_size),
            ..Reading::default()
        },
    }
}

fn serve(heads: &[&str]) -> (String, Receiver<String>) {
    serve_body(heads, b"body")
}

/// Answers with each status and headers in turn. Returns its URL and the requests.
fn serve_body(heads: &[&str], body: &[u8]) -> (String, Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    let answers: Vec<_> = heads
        .iter()
        .map(|head| format!("HTTP/1.1 {head}\r\nconnection: close\r\n\r\n"))
        .map(|head| [head.as_bytes(), body].concat())
        .collect();
    let (sender, requests) = mpsc::channel();
    thread::spawn(move || {
        for (answer, connection) in answers.into_iter().zip(listener.incoming().flatten()) {
            let lines = BufReader::new(&connection).lines().map_while(Result::ok);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            sender.send(head.join("\n")).ok();
            (&connection).write_all(&answer).unwrap();
        }
    });
    (url, requests)
}

/// The validators of a whole body, or none if it was not modified.
async fn fetch(
    url: &str,
    known: &Validators,
    max_size: usize,
) -> Result<Option<Validators>, FetchError> {
    let operator = operator(url, max_size);
    match open(&net::client().unwrap(), &operator, 0, known).await? {
        Opened::NotModified => Ok(None),
        Opened::Body {
            validators, chunks, ..
        } => chunks
            .try_collect::<Vec<_>>()
            .await
            .map(|_| Some(validators)),
    }
}

#[tokio::test]
async fn validators_are_sent_back_and_keys_stay_at_home() {
    let (elsewhere, foreign_requests) = serve(&["200 OK\r\netag: \"1\"", "304 Not Modified"]);
    let moved = format!("302 Found\r\nlocation: {elsewhere}?key=hunter2");
    let (home, home_requests) = serve(&[&moved, &moved]);
    let url = home.replace("//", "//ann:pw@") + "?key=hunter2";

    let validators = fetch(&url, &Validators::default(), 4)
        .await
        .unwrap()
        .unwrap();
    assert_eq!(fetch(&url, &validators, 4).await.unwrap(), None);

    let first = home_requests.recv().unwrap();
    assert!(
        first.contains("x-api-key: hunter2") && first.contains("authorization"),
        "{first}"
    );
    let last = foreign_requests.iter().last().unwrap();
    assert!(last.contains("if-none-match: \"1\""), "{last}");
    assert!(
        !last.contains("hunter2") && !last.contains("authorization"),
        "{last}"
    );
}

#[tokio::test]
async fn a_failed_fetch_names_its_cause() {
    let cases: [(&[&str], usize, &str); 5] = [
        (&["200 OK"], 3, "larger than"),
        (&["200 OK\r\ncontent-length: 9"], 9, "cut off"),
        (&["304 Not Modified"], 9, "HTTP 304"),
        (&["302 Found\r\nlocation: /"; 6], 9, "redirected more than"),
        (
            &["429 Slow\r\nretry-after: 7"],
            9,
            "HTTP 429 Too Many Requests",
        ),
    ];
    for (heads, max_size, cause) in cases {
        let error = fetch(&serve(heads).0, &Validators::default(), max_size)
            .await
            .unwrap_err();
        assert!(error.cause.contains(cause), "{error}");
        assert_eq!(
            error.retry_after,
            cause.contains("429").then_some(Duration::from_secs(7))
        );
    }
}

#[tokio::test]
async fn a_compressed_answer_is_unpacked_and_the_limit_counts_its_unpacked_bytes() {
    let plain = vec![b'z'; 5_000];
    let head = "200 OK\r\ncontent-encoding: gzip\r\ncontent-type: text/xml; charset=latin1";
    let (url, requests) = serve_body(&[head; 2], &gzip(&plain));
    let none = Validators::default();

    let opened = open(&net::client().unwrap(), &operator(&url, 5_000), 0, &none).await;
    let Ok(Opened::Body {
        content_type,
        chunks,
        ..
    }) = opened
    else {
        panic!("there should be a body");
    };
    assert_eq!(content_type.unwrap(), "text/xml; charset=latin1");
    assert_eq!(
        chunks.try_collect::<Vec<_>>().await.unwrap().concat(),
        plain
    );
    assert!(requests.recv().unwrap().contains("accept-encoding: gzip"));

    let error = fetch(&url, &none, 4_999).await.unwrap_err();
    assert!(error.cause.contains("larger than"), "{error}");
}

#[tokio::test]
async fn a_trip_feed_is_fetched_with_its_own_headers_or_read_from_its_file() {
    let (url, requests) = serve(&["200 OK\r\netag: \"1\"", "304 Not Modified"]);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "12345").unwrap();
    let mut operator = operator("http://127.0.0.1:1/", 4);
    let locations = [
        Location::Url(url.try_into().unwrap()),
        Location::Path(file.path().into()),
    ];
    operator.trip_updates = Vec::from(locations.map(|location| TripFeed {
        location,
        headers: [("trip-key".to_owned(), "own".to_owned().into())].into(),
    }));
    let client = net::client().unwrap();

    let first = open_trips(&client, &operator, 0, &Validators::default()).await;
    let Ok(Opened::Body { validators, .. }) = first else {
        panic!("there should be a body");
    };
    let second = open_trips(&client, &operator, 0, &validators).await;
    assert!(matches!(second, Ok(Opened::NotModified)));
    let sent = requests.recv().unwrap();
    assert!(
        sent.contains("trip-key: own") && !sent.contains("hunter2"),
        "{sent}"
    );

    let from_file = open_trips(&client, &operator, 1, &validators).await;
    assert!(from_file.is_err_and(|error| error.cause.contains("larger than")));
}
