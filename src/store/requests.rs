//! Requests that have been acted on, so that a retry is not, on any replica.

use xxhash_rust::xxh3::xxh3_128;

use super::db::{Db, Result, Session};

const NOTE: &str =
    "INSERT INTO seen_requests (key) VALUES ($1) ON CONFLICT DO NOTHING RETURNING key";

/// Keys name people, so only this is kept.
fn digest(key: &str) -> String {
    format!("{:032x}", xxh3_128(key.as_bytes()))
}

/// False for a retry. It belongs in the transaction that stores what the request changes, or the
/// retry of one that failed would be ignored.
pub(super) async fn note_request(session: &mut Session, key: Option<&str>) -> Result<bool> {
    match key {
        Some(key) => Ok(!session.rows(NOTE, &[&digest(key)]).await?.is_empty()),
        None => Ok(true),
    }
}

impl Db {
    /// The same for a request that changes nothing else.
    pub async fn is_first_request(&self, key: &str) -> Result<bool> {
        self.has_rows(NOTE, &[&digest(key)]).await
    }

    pub async fn has_seen_request(&self, key: &str) -> Result<bool> {
        let sql = "SELECT FROM seen_requests WHERE key = $1";
        self.has_rows(sql, &[&digest(key)]).await
    }
}
