//! Everything around the program in a test: its database, its feeds and the services that it talks
//! to.
//!
//! The API is synchronous, so that a test reads as a timeline. Three checks apply to every test
//! without being asked for: a stand-in fails the test if it had to refuse a request, and a process
//! fails it if it panicked or printed a secret. Declare stand-ins before the service, so that the
//! service stops first.

pub mod alert;
pub mod api;
pub mod block_kit;
pub mod channels;
pub mod config;
pub mod endpoint;
pub mod feed;
pub mod http;
pub mod inbox;
pub mod mail;
pub mod ntfy;
pub mod old_rows;
pub mod postgres;
pub mod process;
pub mod rate_limit;
pub mod scratch;
pub mod service;
pub mod signed_webhook;
pub mod slack;
pub mod teams;
pub mod trips;
pub mod wait;
pub mod webhook;

use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::Value;

/// What most timelines need.
pub mod prelude {
    pub use nix::sys::signal::Signal::{SIGHUP, SIGINT, SIGTERM};

    pub use super::alert::{Alert, samples};
    pub use super::channels::Channels;
    pub use super::config::Config;
    pub use super::feed::Feed;
    pub use super::http::Reply;
    pub use super::inbox::Kind::{Cleared, New, Update};
    pub use super::mail::MailServer;
    pub use super::postgres::{Postgres, sql};
    pub use super::service::Service;
    pub use super::slack::Slack;
    pub use super::wait::{eventually, eventually_some};
    pub use super::webhook::Webhook;
    pub use super::{SECRET, assert_lacks, assert_says};
}

/// Part of every key, token, password and webhook URL in the tests, so that one search finds any
/// leak.
pub const SECRET: &str = "s3cr3t";

/// The folder of feeds captured from real operators, whose licences keep them out of this
/// repository. A test that calls this is marked `#[ignore]`, and `.ci/checks/captures` runs it.
pub fn captured_feeds() -> PathBuf {
    let shared = env::var_os("LINEWATCH_SHARED")
        .expect("this test needs LINEWATCH_SHARED to name the folder with the captured feeds");
    fs::canonicalize(Path::new(&shared).join("feeds")).expect("LINEWATCH_SHARED should hold feeds/")
}

/// Checks that `text` has all of `parts`.
#[track_caller]
pub fn assert_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} should be in: {text}");
    }
}

/// Checks that `text` has none of `parts`.
#[track_caller]
pub fn assert_lacks(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(!text.contains(part), "{part:?} should not be in: {text}");
    }
}

/// Reads text that has one JSON value to a line.
#[track_caller]
pub fn json_lines(text: &str) -> Vec<Value> {
    let parse = |line| serde_json::from_str(line).unwrap_or_else(|error| panic!("{error}: {line}"));
    text.lines().map(parse).collect()
}
