use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use linewatch_core::transit::{Alert, Network};
use serde_json::{Value, json};

use crate::config::Reading;
use crate::feeds::{Feed, FeedError, Interpreter};

pub fn interpreter(reading: Reading) -> Interpreter {
    Interpreter::new(&reading, &Network::default())
}

pub fn read_with(reading: Reading, body: &[u8]) -> Result<Feed, FeedError> {
    interpreter(reading).read(body, None, &Network::default())
}

pub fn first_alert(feed: &Feed) -> Alert {
    Alert::clone(feed.snapshot.alerts().next().unwrap())
}

/// GTFS-Realtime in JSON, with one alert.
pub fn json_feed(alert: &Value) -> Vec<u8> {
    let feed = json!({"header": {"timestamp": 1}, "entity": [{"id": 1, "alert": alert}]});
    feed.to_string().into_bytes()
}

pub fn gzip(plain: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(plain).unwrap();
    encoder.finish().unwrap()
}
