//! Chat workspaces: their tokens, their requests, and their removal.

use xxhash_rust::xxh3::xxh3_128;

use super::db::{Db, Result, text};
use crate::config::Installation;

impl Db {
    /// Also resumes the workspace's destinations, since a dead token may have suspended them.
    pub async fn install(&self, installation: &Installation) -> Result<()> {
        let sql = "
            WITH resumed AS (
                UPDATE destinations SET suspended = NULL, due_at = now()
                WHERE workspace = $1 AND suspended IS NOT NULL
            )
            INSERT INTO installations (workspace, token, key_id) VALUES ($1, $2, $3)
            ON CONFLICT (workspace) DO UPDATE SET token = $2, key_id = $3";
        let token = self
            .vault
            .encrypt(&installation.workspace, installation.token.expose())?;
        let key_id = self.vault.key_id();
        self.execute(sql, &[&installation.workspace, &token, &key_id])
            .await
    }

    pub async fn installation(&self, workspace: &str) -> Result<Option<Installation>> {
        let sql = "SELECT token FROM installations WHERE workspace = $1";
        let Some(row) = self.optional_row(sql, &[&workspace]).await? else {
            return Ok(None);
        };
        let token = self.vault.decrypt(workspace, text(&row, "token")?)?.into();
        Ok(Some(Installation {
            workspace: workspace.to_owned(),
            token,
        }))
    }

    /// Deletes its token and everything about its destinations and conversations.
    pub async fn forget_workspace(&self, workspace: &str) -> Result<()> {
        let sql = "
            WITH destinations_gone AS (
                DELETE FROM destinations WHERE id IN (
                    SELECT id FROM destinations WHERE workspace = $1 ORDER BY id FOR UPDATE)
            ), conversations_gone AS (
                DELETE FROM conversations WHERE workspace = $1
            ), buckets_gone AS (
                DELETE FROM buckets WHERE starts_with(key, 'slack ' || $1 || ' ')
            )
            DELETE FROM installations WHERE workspace = $1";
        self.execute(sql, &[&workspace]).await
    }

    /// True only the first time for a key, on any replica. Keys name people, so a digest is kept.
    pub async fn is_first_request(&self, key: &str) -> Result<bool> {
        let digest = format!("{:032x}", xxh3_128(key.as_bytes()));
        let sql =
            "INSERT INTO seen_requests (key) VALUES ($1) ON CONFLICT DO NOTHING RETURNING key";
        self.has_rows(sql, &[&digest]).await
    }
}
