//! Names for an operator's feeds, which hold no secret.

use std::collections::BTreeSet;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use linewatch_core::transit::FeedId;
use ring::digest::{Context, SHA256};
use xxhash_rust::xxh3::xxh3_64;

use super::location::Location;
use super::operator::OperatorConfig;
use super::secret::SecretUrl;
use super::trip_feed::Headers;

impl OperatorConfig {
    /// For each of `urls`, whatever its place among them. With no URL, just `FeedId::NONE`.
    pub fn feed_ids(&self) -> Vec<FeedId> {
        match self.urls.len() {
            0 => return vec![FeedId::NONE],
            1 => return vec![FeedId::MAIN],
            _ => {}
        }
        let mut ids = Vec::new();
        for url in &self.urls {
            let mut id = FeedId((xxh3_64(url.digest().as_bytes()) >> 34) as i32 + 1);
            while ids.contains(&id) {
                id.0 += 1;
            }
            ids.push(id);
        }
        ids
    }

    /// For each of `urls`. Feeds with the same key share one fetch.
    pub fn alert_keys(&self) -> Vec<String> {
        let key = |url| self.fetch_key(url, &self.headers);
        self.urls.iter().map(key).collect()
    }

    /// The same for each of `trip_updates`. A file has none.
    pub fn trip_keys(&self) -> Vec<Option<String>> {
        let feeds = self.trip_updates.iter();
        let keys = feeds.map(|feed| match &feed.location {
            Location::Url(url) => Some(self.fetch_key(url, &feed.headers)),
            Location::Path(_) => None,
        });
        keys.collect()
    }

    /// Operators that have one in common are leased together.
    pub fn fetch_keys(&self) -> BTreeSet<String> {
        let of_trips = self.trip_keys().into_iter().flatten();
        of_trips.chain(self.alert_keys()).collect()
    }

    /// It covers `max_size`, so that one operator's limit fails no other's poll.
    fn fetch_key(&self, url: &SecretUrl, headers: &Headers) -> String {
        let lines = headers
            .iter()
            .map(|(name, value)| format!("\n{}: {}", name.to_lowercase(), value.expose()));
        let mut digest = Context::new(&SHA256);
        digest.update(format!("{} {}", url.expose(), self.reading.max_size.0).as_bytes());
        for line in BTreeSet::from_iter(lines) {
            digest.update(line.as_bytes());
        }
        BASE64_STANDARD.encode(&digest.finish().as_ref()[..15])
    }
}
