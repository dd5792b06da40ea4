//! Marking destinations as due, and claiming them.

use std::sync::Arc;

use async_trait::async_trait;
use jiff::{SignedDuration, Timestamp};
use linewatch_actors::ports::{Backlog, Batch, Outbox, StoreError};
use linewatch_core::commute::{Destination, World};
use linewatch_core::delivery::{Among, Attempt, Claim, Progress, Waiting};
use tokio_postgres::Row;

use super::db::{Columns, Param, Result, text};
use super::progress;
use super::replica::Replica;
use super::unreadable::read_or_start_afresh;
use crate::config::Target;

/// How long a destination whose target this replica cannot read is left alone. Another replica may
/// have the right `encryption_key`.
const UNREADABLE_FOR: SignedDuration = SignedDuration::from_secs(30);

/// 0 is for fresh news, 1 for timers, and 2 for retries.
fn priorities(among: Among) -> Vec<i32> {
    match among {
        Among::All => vec![0, 1, 2],
        Among::Working => vec![0, 1],
    }
}

#[async_trait(?Send)]
impl Outbox for Replica {
    async fn announce(&self, now: Timestamp) -> Result<bool> {
        let row = self
            .db
            .call("announce", &[&self.db.lock_ms(), &now])
            .await?;
        row.value("result")
    }

    async fn backlog(&self, among: Among, now: Timestamp) -> Result<Backlog> {
        let sql = "SELECT * FROM destination_backlog($1, $2, $3)";
        let member = self.membership()?;
        let params: [&dyn Param; 3] = [&member.declaration.digest, &now, &priorities(among)];
        let mut row = self.db.row(sql, &params).await?;
        if row.value("has_waiters")? {
            self.db.call_waiters(now).await?;
            row = self.db.row(sql, &params).await?;
        }
        Ok(Backlog {
            next_due: row.value("next_due")?,
            has_unannounced: row.value("has_unannounced")?,
        })
    }

    async fn claim(&self, limit: usize, among: Among, now: Timestamp) -> Result<Batch> {
        let member = self.membership()?;
        let declaration = &member.declaration;
        let params: [&dyn Param; 5] = [
            &member.id,
            &declaration.digest,
            &now,
            &priorities(among),
            &(limit as i32),
        ];
        let sql = "SELECT * FROM claim_destinations($1, $2, $3, $4, $5)";
        let rows = self.db.rows(sql, &params).await?;
        let mut claims = Vec::new();
        for row in rows {
            let id: String = row.value("id")?;
            if let Some(recipient) = row.value::<Option<String>>("shared")? {
                self.db.pass_to_sender(&id, &recipient).await?;
                continue;
            }
            let alias_of: Option<String> = row.value("alias_of")?;
            let name = alias_of.unwrap_or_else(|| id.clone());
            let declared = declaration.target(&name).cloned();
            match declared.map_or_else(|| self.db.read_target(&row), Ok) {
                Ok(mut target) => {
                    // The channel may have got a new id since the file was declared.
                    if let Target::Slack { channel, .. } = &mut target
                        && let Some(stored) = text(&row, "address")?.strip_prefix("slack ")
                    {
                        stored.clone_into(channel);
                    }
                    let claim = read_claim(&row, &id, &target)?;
                    claims.push((
                        claim,
                        self.connect.channel(&declaration.config, name, target),
                    ));
                }
                Err(error) => self.set_aside(&id, member.id, &error, now).await?,
            }
        }
        claims.sort_by_key(|(claim, _)| claim.due_at);
        let mut world = World::new();
        if !claims.is_empty() {
            let with_doubts = claims.iter().filter(|(claim, _)| !claim.doubted.is_empty());
            let with_doubts = with_doubts
                .map(|(claim, _)| claim.destination.id.clone())
                .collect();
            let destinations = claims
                .iter_mut()
                .map(|(claim, _)| &mut claim.destination)
                .collect();
            world = self.db.load_situations(destinations, with_doubts).await?;
        }
        Ok(Batch {
            claims,
            world: Arc::new(world),
        })
    }

    async fn release_all_but(&self, working_on: Vec<String>) -> Result<()> {
        let sql = "UPDATE destinations SET replica = NULL, epoch = epoch + 1, due_at = now()
                   WHERE replica = $1 AND id <> ALL($2)";
        self.db
            .execute(sql, &[&self.membership()?.id, &working_on])
            .await
    }

    async fn record(&self, batch: &[Progress]) -> Result<Vec<bool>> {
        progress::record(&self.db, batch).await
    }

    async fn report_late_send(&self, refused: &Progress, incidents: &[String]) -> Result<()> {
        progress::report_late_send(&self.db, refused, incidents).await
    }
}

impl Replica {
    /// Counts a failure, so that it shows, and releases the claim.
    async fn set_aside(
        &self,
        destination: &str,
        replica: i64,
        error: &StoreError,
        now: Timestamp,
    ) -> Result<()> {
        tracing::error!(
            destination,
            %error,
            "the destination cannot be read; trying again in {UNREADABLE_FOR:#}"
        );
        let sql = "UPDATE destinations SET replica = NULL, failures = failures + 1, due_at = $3,
                                           not_before = $3, unreadable = $4
                   WHERE id = $1 AND replica = $2";
        let until = now + UNREADABLE_FOR;
        self.db
            .execute(sql, &[&destination, &replica, &until, &error.to_string()])
            .await
    }
}

fn read_claim(row: &Row, id: &str, target: &Target) -> Result<Claim> {
    let mut destination = Destination {
        id: id.to_owned(),
        audience: target.audience(),
        admin: row.value("admin")?,
        ..Destination::default()
    };
    // Without its attempt, the message in flight is planned and sent again.
    let attempt: Option<Attempt> = read_or_start_afresh(row, "attempt", id);
    for thread in attempt.iter().flat_map(Attempt::threads_in_doubt) {
        destination
            .threads
            .insert(thread.incident.clone(), thread.clone());
    }
    let bucket: Option<String> = row.value("waits_for")?;
    let waiting = bucket.zip(row.value("waiting_since")?);
    Ok(Claim {
        held_by: row.value("held_by")?,
        waiting: waiting.map(|(bucket, since)| Waiting { bucket, since }),
        destination,
        epoch: row.value("epoch")?,
        due_at: row.value("was_due")?,
        full_at: row.value("full_at")?,
        failures: row.value::<i32>("failures")? as u32,
        attempt,
        doubted: row.value("doubted")?,
        only_edits_doubted: row.value("only_edits_doubted")?,
    })
}
