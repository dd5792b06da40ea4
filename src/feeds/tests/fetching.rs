use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use futures_util::TryStreamExt;

use super::operator;
use crate::config::Size;
use crate::feeds::{FetchError, Opened, Validators, open};
use crate::net;

/// Answers with each status and headers in turn, and four bytes. Returns its URL and the requests.
fn serve(heads: &[&str]) -> (String, Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    let answers: Vec<_> = heads
        .iter()
        .map(|head| format!("HTTP/1.1 {head}\r\nconnection: close\r\n\r\nbody"))
        .collect();
    let (sender, requests) = mpsc::channel();
    thread::spawn(move || {
        for (answer, connection) in answers.into_iter().zip(listener.incoming().flatten()) {
            let lines = BufReader::new(&connection).lines().map_while(Result::ok);
            sender
                .send(
                    lines
                        .take_while(|line| !line.is_empty())
                        .collect::<Vec<_>>()
                        .join("\n"),
                )
                .ok();
            (&connection).write_all(answer.as_bytes()).unwrap();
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
    let mut operator = operator(url);
    operator.reading.max_size = Size(max_size);
    match open(&net::client().unwrap(), &operator, known).await? {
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
