//! A stand-in for an operator's GTFS-Realtime feed.

use std::collections::HashMap;
use std::io::{Cursor, Write};
use std::ops::Deref;
use std::sync::{Arc, Mutex};

use flate2::Compression;
use flate2::write::GzEncoder;
use jiff::{SignedDuration, Timestamp};
use zip::write::{SimpleFileOptions, ZipWriter};

use super::alert::{Alert, json_feed, protobuf_feed};
use super::endpoint::{Endpoint, Refusal};
use super::http::{Reply, Request};

const PATH: &str = "/alerts";

/// How a feed differs from plain binary GTFS-Realtime.
#[derive(Clone, Copy, PartialEq)]
pub enum Quirk {
    Json,
    Gzip,
    ETag,
    LastModified,
}

#[derive(Default)]
struct State {
    alerts: Vec<Alert>,
    version: i64,
    quirks: Vec<Quirk>,
    other_paths: HashMap<String, Reply>,
    not_modified_count: usize,
}

/// Faults and recorded requests are those of its [`Endpoint`].
pub struct Feed {
    endpoint: Endpoint,
    state: Arc<Mutex<State>>,
}

impl Feed {
    pub fn start(alerts: &[&Alert]) -> Self {
        let state = Arc::new(Mutex::new(State::default()));
        let shared = state.clone();
        let endpoint = Endpoint::start("the feed", move |request| {
            shared.lock().unwrap().answer(request)
        });
        let feed = Self { endpoint, state };
        feed.publish(alerts);
        feed
    }

    pub fn with(self, quirk: Quirk) -> Self {
        self.state.lock().unwrap().quirks.push(quirk);
        self
    }

    pub fn alerts_url(&self) -> String {
        self.url(PATH)
    }

    /// Replaces everything that the feed lists.
    pub fn publish(&self, alerts: &[&Alert]) {
        let mut state = self.state.lock().unwrap();
        state.alerts = alerts.iter().copied().cloned().collect();
        state.version += 1;
    }

    /// Serves anything at another path, and returns its URL.
    pub fn serve(&self, path: &str, reply: Reply) -> String {
        self.state
            .lock()
            .unwrap()
            .other_paths
            .insert(path.to_owned(), reply);
        self.url(path)
    }

    /// Waits for `count` more polls to arrive. An operator's polls never overlap, so all but the
    /// last are dealt with.
    #[track_caller]
    pub fn wait_for_polls(&self, count: usize) {
        self.wait_for_requests(self.request_count() + count);
    }

    /// How many polls were answered with 304.
    pub fn not_modified_count(&self) -> usize {
        self.state.lock().unwrap().not_modified_count
    }
}

impl Deref for Feed {
    type Target = Endpoint;

    fn deref(&self) -> &Endpoint {
        &self.endpoint
    }
}

impl State {
    fn answer(&mut self, request: &Request) -> Result<Reply, Refusal> {
        if request.path != PATH {
            let reply = self.other_paths.get(&request.path).cloned();
            return reply.ok_or_else(|| Refusal::new(Reply::status(404), "no such path"));
        }

        let mut reply = Reply::status(200);
        if let Some((validator, condition, value)) = self.validator() {
            if request.header(condition) == Some(&value) {
                self.not_modified_count += 1;
                return Ok(Reply::status(304).header(validator, &value));
            }
            reply = reply.header(validator, &value);
        }

        let alerts: Vec<&Alert> = self.alerts.iter().collect();
        let (content_type, body) = if self.quirks.contains(&Quirk::Json) {
            ("application/json", json_feed(&alerts))
        } else {
            ("application/x-protobuf", protobuf_feed(&alerts))
        };
        if !self.quirks.contains(&Quirk::Gzip) {
            return Ok(reply.body(content_type, body));
        }
        if !request
            .header("accept-encoding")
            .is_some_and(|accepted| accepted.contains("gzip"))
        {
            return Err(Refusal::new(
                Reply::status(406),
                "the request does not accept gzip",
            ));
        }
        Ok(reply
            .header("content-encoding", "gzip")
            .body(content_type, gzip(&body)))
    }

    /// The response header that names this version, the request header that asks about it, and
    /// their value.
    fn validator(&self) -> Option<(&'static str, &'static str, String)> {
        self.quirks.iter().find_map(|quirk| match quirk {
            Quirk::ETag => Some(("etag", "if-none-match", format!("\"v{}\"", self.version))),
            Quirk::LastModified => {
                let modified =
                    Timestamp::UNIX_EPOCH + SignedDuration::from_secs(1_700_000_000 + self.version);
                Some((
                    "last-modified",
                    "if-modified-since",
                    modified.strftime("%a, %d %b %Y %T GMT").to_string(),
                ))
            }
            Quirk::Json | Quirk::Gzip => None,
        })
    }
}

/// A timetable as an operator publishes it. Each table is a file name and its lines.
pub fn gtfs_zip(tables: &[(&str, &[&str])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, lines) in tables {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        writeln!(zip, "{}", lines.join("\n")).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// What a proxy or a firewall sends in place of a feed.
pub const HTML_PAGE: &str =
    "<!DOCTYPE html>\n<html><head><title>Access Denied</title></head><body>No.</body></html>";
