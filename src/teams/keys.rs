//! Microsoft's signing keys, cached so that no stranger can make us fetch them often.

use std::time::{Duration, Instant};

use reqwest::Client;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokio::sync::Mutex;
use url::Url;

use crate::config::Teams;
use crate::net;

const TIMEOUT: Duration = Duration::from_secs(5);
const RETRY_AFTER_FAILURE: Duration = Duration::from_secs(10);
const REFRESH_FOR_UNKNOWN_KEY: Duration = Duration::from_secs(3600);
const REFRESH: Duration = Duration::from_secs(24 * 3600);
/// Old keys stay in use while new ones cannot be fetched, but a withdrawn key must expire.
const LONGEST_USE: Duration = Duration::from_secs(3 * 24 * 3600);

/// An RSA public key, as a JSON Web Key.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Key {
    kid: String,
    pub n: String,
    pub e: String,
    /// The chat services whose requests it may sign.
    pub endorsements: Vec<String>,
}

#[derive(Default)]
pub struct Keys(Mutex<Cache>);

#[derive(Default)]
struct Cache {
    /// The URL of the OpenID document that lists the keys.
    source: String,
    keys: Vec<Key>,
    fetched: Option<Instant>,
    failed: Option<Instant>,
}

pub enum KeyError {
    /// There are no keys that are recent enough to use.
    Unavailable,
    Unknown,
}

impl Keys {
    pub async fn find(&self, client: &Client, source: &str, id: &str) -> Result<Key, KeyError> {
        let mut cache = self.0.lock().await;
        if cache.source != source {
            *cache = Cache {
                source: source.to_owned(),
                ..Cache::default()
            };
        }
        if cache.needs_fetch(id, Instant::now()) {
            match fetch(client, source).await {
                Ok(keys) => {
                    cache.keys = keys;
                    cache.fetched = Some(Instant::now());
                }
                Err(cause) => {
                    tracing::warn!(cause, "cannot fetch the keys that sign requests from Teams");
                    cache.failed = Some(Instant::now());
                }
            }
        }
        if !is_within(cache.fetched, LONGEST_USE, Instant::now()) {
            return Err(KeyError::Unavailable);
        }
        cache.key(id).cloned().ok_or(KeyError::Unknown)
    }
}

impl Cache {
    fn key(&self, id: &str) -> Option<&Key> {
        self.keys.iter().find(|key| key.kid == id)
    }

    fn needs_fetch(&self, id: &str, now: Instant) -> bool {
        let interval = if self.key(id).is_some() {
            REFRESH
        } else {
            REFRESH_FOR_UNKNOWN_KEY
        };
        !is_within(self.fetched, interval, now) && !is_within(self.failed, RETRY_AFTER_FAILURE, now)
    }
}

fn is_within(then: Option<Instant>, length: Duration, now: Instant) -> bool {
    then.is_some_and(|then| now.duration_since(then) < length)
}

async fn fetch(client: &Client, source: &str) -> Result<Vec<Key>, String> {
    #[derive(Deserialize)]
    struct Metadata {
        jwks_uri: String,
    }
    #[derive(Deserialize)]
    struct KeySet {
        keys: Vec<Key>,
    }
    let Metadata { jwks_uri } = get(client, source).await?;
    let KeySet { keys } = get(client, &jwks_uri).await?;
    if keys.is_empty() {
        return Err("the list is empty".into());
    }
    Ok(keys)
}

async fn get<T: DeserializeOwned>(client: &Client, url: &str) -> Result<T, String> {
    let url = Url::parse(url)
        .ok()
        .filter(Teams::is_safe_url)
        .ok_or("their URL is not https")?;
    let sent = client.get(url).timeout(TIMEOUT).send().await;
    let response = sent.map_err(|error| net::describe(&error))?;
    let status = response.status().as_u16();
    match response.json().await {
        Ok(document) if status == 200 => Ok(document),
        _ => Err(format!(
            "the answer (HTTP {status}) is not an OpenID document; check `openid_url`"
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_fetched_daily_or_hourly_for_an_unknown_one_and_not_straight_after_a_failure() {
        let start = Instant::now();
        let keys = vec![Key {
            kid: "known".into(),
            ..Key::default()
        }];
        let mut cache = Cache {
            keys,
            fetched: Some(start),
            ..Cache::default()
        };
        let due = |cache: &Cache, now| ["known", "new"].map(|id| cache.needs_fetch(id, now));

        assert_eq!(
            due(&cache, start + REFRESH_FOR_UNKNOWN_KEY / 2),
            [false, false]
        );
        assert_eq!(due(&cache, start + REFRESH_FOR_UNKNOWN_KEY), [false, true]);
        assert_eq!(due(&cache, start + REFRESH), [true, true]);
        cache.failed = Some(start + REFRESH);
        assert_eq!(due(&cache, start + REFRESH), [false, false]);
        assert_eq!(
            due(&cache, start + REFRESH + RETRY_AFTER_FAILURE),
            [true, true]
        );
    }
}
