//! Destinations that were made in chat or by the API, and what can be done to any destination.

use linewatch_actors::ports::StoreError;
use tokio_postgres::Row;

use super::db::{Columns, Db, Param, Result, Session, column, text};
use super::vault::PLAIN;
use crate::config::{Installation, Target};

/// The columns of `destinations` that `read_target` needs, beside `id`.
pub const TARGET: &str = "target, workspace,
    (SELECT token FROM installations i WHERE i.workspace = destinations.workspace) AS token";

/// Their targets are stored as they are, so that they need no `encryption_key`.
pub const KINDS_WITHOUT_SECRETS: [&str; 3] = ["slack", "teams", "console"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Chat,
    Api,
}

impl Origin {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Chat => "chat",
            Self::Api => "api",
        }
    }
}

/// A destination that lives in the database and not in the file.
#[derive(Clone, Debug)]
pub struct StoredDestination {
    pub id: String,
    pub origin: Origin,
    /// The Slack workspace, or the Teams team or chat, whose removal deletes it.
    pub workspace: Option<String>,
    pub target: Target,
}

/// What a good test message did for a destination that was failing or suspended.
pub enum AfterTest {
    Resumed,
    StillSuspended,
}

impl StoredDestination {
    /// If so, it cannot be stored without an `encryption_key`.
    pub fn holds_secret(&self) -> bool {
        !KINDS_WITHOUT_SECRETS.contains(&self.target.kind())
    }
}

impl Db {
    /// Adds it, or brings its target up to date and ends any suspension. False if the id belongs to
    /// another origin or address.
    pub(super) async fn put_destination(
        &self,
        session: &mut Session,
        new: &StoredDestination,
    ) -> Result<bool> {
        let keys = new.target.to_stored().to_string();
        let target = if new.holds_secret() {
            self.vault.encrypt(&new.id, &keys)?
        } else {
            format!("{PLAIN}{keys}")
        };
        let sql = "
            INSERT INTO destinations AS d
                (id, origin, workspace, target, kind, address, key_id, fingerprint)
            VALUES ($1, $2, $3, $4, $5, $6, $7, '')
            ON CONFLICT (id) DO UPDATE
            SET target = $4, key_id = $7, workspace = $3, suspended = NULL
            WHERE (d.origin, d.address) = ($2, $6) RETURNING id";
        let params: [&dyn Param; 7] = [
            &new.id,
            &new.origin.name(),
            &new.workspace.as_deref(),
            &target,
            &new.target.kind(),
            &new.target.address(),
            &self.vault.key_id(),
        ];
        Ok(!session.rows(sql, &params).await?.is_empty())
    }

    pub(super) fn read_target(&self, row: &Row) -> Result<Target> {
        let keys = self.vault.decrypt(text(row, "id")?, text(row, "target")?)?;
        let mut installation = None;
        if let Some(encrypted) = row.value::<Option<String>>("token")? {
            let workspace: String = row.value("workspace")?;
            let token = self.vault.decrypt(&workspace, &encrypted)?.into();
            installation = Some(Installation { workspace, token });
        }
        let keys = serde_json::from_str(&keys).ok();
        let target = keys.and_then(|keys| Target::from_stored(keys, installation));
        target.ok_or_else(|| StoreError::Refused("a stored destination cannot be read".into()))
    }

    pub async fn stored_target(&self, id: &str) -> Result<Option<Target>> {
        let sql =
            format!("SELECT id, {TARGET} FROM destinations WHERE id = $1 AND origin <> 'file'");
        let row = self.optional_row(&sql, &[&id]).await?;
        row.map(|row| self.read_target(&row)).transpose()
    }

    /// Every destination that posts where this one does: itself, and any from the file or the API.
    pub async fn destinations_at(&self, place: &StoredDestination) -> Result<Vec<String>> {
        // Those have no workspace of their own, and belong to the one that the file's token is for.
        let has_own_token = matches!(
            place.target,
            Target::Slack {
                installation: Some(_),
                ..
            }
        );
        let sql = "SELECT id FROM destinations WHERE kind IN ('slack', 'teams') AND address = $2
                   AND (id = $1 OR (NOT $3 AND origin <> 'chat')) ORDER BY id <> $1, id";
        let address = place.target.address();
        column(
            &self
                .rows(sql, &[&place.id, &address, &has_own_token])
                .await?,
            "id",
        )
    }

    /// Ends a suspension, and leaves any wait that the service asked for.
    pub async fn lift_suspension(&self, destination: &str) -> Result<()> {
        let sql = "UPDATE destinations SET suspended = NULL, due_at = now()
                   WHERE id = $1 AND suspended IS NOT NULL";
        self.execute(sql, &[&destination]).await
    }

    /// Ends a suspension or a wait. False if there is no such destination.
    pub async fn resume(&self, destination: &str) -> Result<bool> {
        let sql = "UPDATE destinations
                   SET suspended = NULL, not_before = NULL, failures = 0, due_at = now()
                   WHERE id = $1 RETURNING id";
        self.has_rows(sql, &[&destination]).await
    }

    /// Resumes a destination that has just accepted a test message, unless it is a webhook that
    /// asked for no more with a 410, which is all that suspends one. `None` if it was not failing.
    pub async fn resume_after_test(&self, destination: &str) -> Result<Option<AfterTest>> {
        let sql = "SELECT suspended IS NOT NULL AND kind LIKE '%webhook' AS is_gone
                   FROM destinations WHERE id = $1 AND (failures > 0 OR suspended IS NOT NULL)";
        let Some(row) = self.optional_row(sql, &[&destination]).await? else {
            return Ok(None);
        };
        if row.value("is_gone")? {
            return Ok(Some(AfterTest::StillSuspended));
        }
        self.resume(destination).await?;
        Ok(Some(AfterTest::Resumed))
    }

    /// Deletes a stored destination with its subscriptions, threads, mutes and log. False if there
    /// was none.
    pub async fn forget_destination(&self, id: &str, origin: Origin) -> Result<bool> {
        let sql = "DELETE FROM destinations WHERE id = $1 AND origin = $2 RETURNING id";
        self.has_rows(sql, &[&id, &origin.name()]).await
    }
}
