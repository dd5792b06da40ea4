//! Destinations that were made in chat or by the API, and what can be done to any destination.

use linewatch_actors::ports::StoreError;
use tokio_postgres::Row;

use super::db::{Columns, Db, Param, Result, Session, column, text};
use crate::config::{Installation, Target};

/// The columns of `destinations` that `read_target` needs, beside `id`.
pub const TARGET: &str = "target, workspace,
    (SELECT token FROM installations i WHERE i.workspace = destinations.workspace) AS token";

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

impl Db {
    /// Adds it, or brings its target up to date and ends any suspension. False if the id belongs to
    /// another origin or address.
    pub(super) async fn put_destination(
        &self,
        session: &mut Session,
        new: &StoredDestination,
    ) -> Result<bool> {
        let sql = "
            INSERT INTO destinations AS d (id, origin, workspace, target, kind, address, fingerprint)
            VALUES ($1, $2, $3, $4, $5, $6, '')
            ON CONFLICT (id) DO UPDATE SET target = $4, workspace = $3, suspended = NULL
            WHERE (d.origin, d.address) = ($2, $6) RETURNING id";
        let params: [&dyn Param; 6] = [
            &new.id,
            &new.origin.name(),
            &new.workspace.as_deref(),
            &self
                .vault
                .seal(&new.id, &new.target.to_stored().to_string())?,
            &new.target.kind(),
            &new.target.address(),
        ];
        Ok(!session.rows(sql, &params).await?.is_empty())
    }

    pub(super) fn read_target(&self, row: &Row) -> Result<Target> {
        let keys = self.vault.open(text(row, "id")?, text(row, "target")?)?;
        let mut installation = None;
        if let Some(sealed) = row.value::<Option<String>>("token")? {
            let workspace: String = row.value("workspace")?;
            let token = self.vault.open(&workspace, &sealed)?.into();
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

    /// Deletes a stored destination with its subscriptions, threads, mutes and log. False if there
    /// was none.
    pub async fn forget_destination(&self, id: &str, origin: Origin) -> Result<bool> {
        let sql = "DELETE FROM destinations WHERE id = $1 AND origin = $2 RETURNING id";
        self.has_rows(sql, &[&id, &origin.name()]).await
    }
}
