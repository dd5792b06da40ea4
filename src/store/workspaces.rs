//! Chat workspaces: their tokens, their requests, and their removal.

use super::Db;
use super::db::{Columns, Result};
use crate::config::Installation;

impl Db {
    /// A new token may be the cure for what suspended the workspace's destinations.
    pub async fn install(&self, installation: &Installation) -> Result<()> {
        let sql = "
            WITH resumed AS (UPDATE destinations SET suspended = NULL, due_at = now() WHERE workspace = $1 AND suspended IS NOT NULL)
            INSERT INTO installations (workspace, token) VALUES ($1, $2) ON CONFLICT (workspace) DO UPDATE SET token = $2";
        let token = self
            .vault
            .seal(&installation.workspace, installation.token.expose())?;
        self.rows(sql, &[&installation.workspace, &token])
            .await
            .map(drop)
    }

    pub async fn installation(&self, workspace: &str) -> Result<Option<Installation>> {
        let rows = self
            .rows(
                "SELECT token FROM installations WHERE workspace = $1",
                &[&workspace],
            )
            .await?;
        let Some(row) = rows.first() else {
            return Ok(None);
        };
        let token = self
            .vault
            .open(workspace, &row.value::<String>("token")?)?
            .into();
        Ok(Some(Installation {
            workspace: workspace.to_owned(),
            token,
        }))
    }

    /// Deletes its token and everything about its destinations.
    pub async fn forget_workspace(&self, workspace: &str) -> Result<()> {
        let sql = "
            WITH gone AS (
                DELETE FROM destinations WHERE id IN (SELECT id FROM destinations WHERE workspace = $1 ORDER BY id FOR UPDATE)
            ), unpaced AS (DELETE FROM buckets WHERE starts_with(key, 'slack ' || $1 || ' '))
            DELETE FROM installations WHERE workspace = $1";
        self.rows(sql, &[&workspace]).await.map(drop)
    }

    /// True only the first time for a key, on any replica. Only a digest is kept, since keys name people.
    pub async fn is_first_request(&self, key: &str) -> Result<bool> {
        let digest = format!("{:032x}", xxhash_rust::xxh3::xxh3_128(key.as_bytes()));
        let sql =
            "INSERT INTO seen_requests (key) VALUES ($1) ON CONFLICT DO NOTHING RETURNING key";
        Ok(!self.rows(sql, &[&digest]).await?.is_empty())
    }
}
