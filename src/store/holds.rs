//! Where a chat service refuses the app itself.

use async_trait::async_trait;
use jiff::Timestamp;
use linewatch_actors::ports::{Holds, StoreError};
use linewatch_core::commute::{Account, HeldAccount, Service};
use linewatch_core::delivery::{Hold, HoldScope, Permission};
use tokio_postgres::Row;

use super::db::{Columns, Db, Param, Result, Session, text};

/// Why a row of `destinations` is held, or null.
pub const HOLD_CAUSE: &str = "(SELECT cause FROM holds WHERE holds.id = held_by)";

/// A hold as `status` shows it.
#[derive(Clone, Debug)]
pub struct HoldStatus {
    pub held: HeldAccount,
    pub next_trial: Option<Timestamp>,
}

#[async_trait(?Send)]
impl Holds for Db {
    async fn ask(
        &self,
        scope: &HoldScope,
        held_by: Option<i64>,
        now: Timestamp,
    ) -> Result<Permission> {
        let sql = "SELECT * FROM holds WHERE (service, workspace, credential) = ($1, $2, $3)";
        let Account { service, workspace } = &scope.account;
        let params: [&dyn Param; 3] = [&service.kind(), workspace, &scope.credential];
        let Some(row) = self.optional_row(sql, &params).await? else {
            return Ok(Permission::Free);
        };
        let hold = Hold {
            id: row.value("id")?,
            since: row.value("since")?,
            next_trial: row.value("next_trial")?,
        };
        let permission = scope.permission(hold, held_by, now);
        if permission == Permission::Trial(hold.id) {
            let take = "UPDATE holds SET next_trial = $3 WHERE id = $1 AND next_trial = $2
                        RETURNING id";
            let next = scope.next_trial(hold.since, now);
            let params: [&dyn Param; 3] = [&hold.id, &hold.next_trial, &next];
            if !self.has_rows(take, &params).await? {
                return Ok(Permission::Held(hold.id));
            }
        }
        Ok(permission)
    }

    async fn begin(&self, scope: &HoldScope, cause: &str, now: Timestamp) -> Result<i64> {
        let mut session = Db::begin(self).await?;
        let first_trial = Some(scope.next_trial(now, now));
        let id = put(&mut session, scope, cause, now, first_trial).await?;
        session.commit().await?;
        Ok(id)
    }

    async fn end(&self, hold: i64) -> Result<()> {
        let mut session = Db::begin(self).await?;
        end_where(&mut session, "id = $1 AND next_trial IS NOT NULL", &[&hold]).await?;
        session.commit().await
    }
}

/// With no `first_trial` the app was removed, which a later refusal does not undo.
pub(super) async fn put(
    session: &mut Session,
    scope: &HoldScope,
    cause: &str,
    now: Timestamp,
    first_trial: Option<Timestamp>,
) -> Result<i64> {
    let sql = "
        INSERT INTO holds AS h (service, workspace, credential, cause, since, next_trial)
        VALUES ($1, $2, $3, $4, $5, $6)
        ON CONFLICT (service, workspace, credential) DO UPDATE SET
            cause = CASE WHEN h.next_trial IS NULL THEN h.cause ELSE $4 END,
            next_trial = CASE WHEN $6 IS NOT NULL THEN h.next_trial END
        RETURNING id, xmax = 0 AS is_new";
    let Account { service, workspace } = &scope.account;
    let params: [&dyn Param; 6] = [
        &service.kind(),
        workspace,
        &scope.credential,
        &cause,
        &now,
        &first_trial,
    ];
    let row = session.row(sql, &params).await?;
    if row.value("is_new")? {
        tracing::error!(%cause, "sending is held in {}", scope.account.describe());
        mark_admins_as_due(session).await?;
    }
    row.value("id")
}

/// Ends the holds that meet the SQL `condition`. Says whether one of them was for a removal.
pub(super) async fn end_where(
    session: &mut Session,
    condition: &str,
    params: &[&dyn Param],
) -> Result<bool> {
    let sql = format!("DELETE FROM holds WHERE {condition} RETURNING *");
    let ended = session.rows(&sql, params).await?;
    let mut was_removed = false;
    for row in &ended {
        let account = read_held(row)?.account.describe();
        tracing::info!("sending is no longer held in {account}");
        was_removed |= row.value::<Option<Timestamp>>("next_trial")?.is_none();
    }
    if !ended.is_empty() {
        mark_admins_as_due(session).await?;
    }
    Ok(was_removed)
}

/// For when the destination has shown that it can be reached. All who wait with it are tried again.
pub(super) async fn end_hold_of(session: &mut Session, destination: &str) -> Result<()> {
    let condition =
        "next_trial IS NOT NULL AND id = (SELECT held_by FROM destinations WHERE id = $1)";
    end_where(session, condition, &[&destination]).await?;
    Ok(())
}

/// For holds that are over only because nobody is left to send to, which is no news for admins.
pub(super) async fn drop_where(
    session: &mut Session,
    condition: &str,
    params: &[&dyn Param],
) -> Result<()> {
    let sql = format!(
        "WITH dropped AS (DELETE FROM holds WHERE {condition} RETURNING service, workspace)
         DELETE FROM threads WHERE destination IN (SELECT id FROM destinations WHERE admin)
           AND incident IN (SELECT concat_ws(':', 'hold', service, workspace) FROM dropped)"
    );
    session.execute(&sql, params).await
}

/// A new hold is left alone, since its first destination may be about to join it.
pub(super) async fn drop_those_of_nobody(session: &mut Session) -> Result<()> {
    let condition = "next_trial IS NOT NULL AND since < now() - interval '3 seconds'
        AND NOT EXISTS (SELECT FROM destinations WHERE held_by = holds.id AND retired_with IS NULL)";
    drop_where(session, condition, &[]).await
}

async fn mark_admins_as_due(session: &mut Session) -> Result<()> {
    let sql = "UPDATE destinations SET due_at = least(due_at, greatest(now(), not_before))
               WHERE id IN (SELECT id FROM destinations WHERE admin ORDER BY id FOR NO KEY UPDATE)";
    session.execute(sql, &[]).await
}

fn read_held(row: &Row) -> Result<HeldAccount> {
    let unknown = || StoreError::Refused("a hold names an unknown service".into());
    Ok(HeldAccount {
        account: Account {
            service: Service::of_kind(text(row, "service")?).ok_or_else(unknown)?,
            workspace: row.value("workspace")?,
        },
        since: row.value("since")?,
        cause: row.value("cause")?,
    })
}

impl Db {
    /// The latest of each account. One that everybody has left is as good as over.
    pub async fn holds(&self) -> Result<Vec<HoldStatus>> {
        let sql = "
            SELECT DISTINCT ON (service, workspace) * FROM holds, LATERAL (
                SELECT count(*) AS waiting FROM destinations
                WHERE held_by = holds.id AND retired_with IS NULL) members
            WHERE waiting > 0 OR next_trial IS NULL OR since > now() - interval '3 seconds'
            ORDER BY service, workspace, since DESC";
        let status = |row: &Row| {
            Ok(HoldStatus {
                held: read_held(row)?,
                next_trial: row.value("next_trial")?,
            })
        };
        self.rows(sql, &[]).await?.iter().map(status).collect()
    }
}
