//! What an administrator can do to a destination.

use super::Db;
use super::db::Result;

impl Db {
    /// Ends a suspension or a wait. False if there is no such destination.
    pub async fn resume(&self, destination: &str) -> Result<bool> {
        let sql = "UPDATE destinations SET suspended = NULL, not_before = NULL, failures = 0, due_at = now()
                   WHERE id = $1 RETURNING id";
        Ok(!self.rows(sql, &[&destination]).await?.is_empty())
    }
}
