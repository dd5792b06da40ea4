//! A record that cannot be read costs that record alone. It is left out, and reported.
//!
//! - An incident's threads get no all-clear, and alerts that are still listed open a new incident.
//! - A thread's incident is told as new.
//! - A subscription tells nothing. Adding it again mends it, and the API can delete it by its id.
//!   After its row is mended by hand, `linewatch resume` has it planned.
//! - A timetable is read again when its operator next starts, or after the next check of its files.
//! - Any other record starts afresh, and shows only in the log.

use std::sync::Arc;

use linewatch_core::incident::Incident;
use tokio_postgres::Row;

use super::db::{Columns, Db, Result};
use super::records::Record;

pub struct UnreadableRecord {
    /// `incident`, `thread`, `subscription`, `timetable` or `schedule`.
    pub kind: String,
    /// Its operator or destination.
    pub owner: String,
    pub id: String,
    pub cause: String,
}

/// What `read` needs of a row of `incidents`.
pub const INCIDENT: &str = "operator AS owner, id, body";

/// Gives a row only the first time for the same bytes. `$5`, if it is given, is what the checksum was
/// taken of when the record was read, since it may have been mended since.
///
/// An operator's owner may still hold an open incident in memory, and would never write it again.
/// A new lease makes the owner read its ledger afresh, and open the feed's alerts as a new
/// incident.
const NOTE_FAILURE: &str = "
    WITH noted AS (
        INSERT INTO read_failures AS known (kind, owner, id, checksum, cause)
        SELECT $1, $2, $3, checksum, $4 FROM record_checksum($1, $2, $3) checksum
        WHERE checksum IS NOT NULL AND ($5::text IS NULL OR checksum = hashtext($5))
        ON CONFLICT (kind, id, owner)
        DO UPDATE SET checksum = excluded.checksum, cause = $4, failed_at = now()
        WHERE known.checksum <> excluded.checksum
        RETURNING 1
    ), leased_anew AS (
        UPDATE operators SET epoch = epoch + 1
        WHERE id = $2 AND $1 = 'incident' AND EXISTS (TABLE noted)
          AND EXISTS (SELECT FROM incidents WHERE id = $3 AND ended_at IS NULL)
        RETURNING replica
    ), timetable_lost AS (
        UPDATE operators
        SET timetable_failing_since = coalesce(timetable_failing_since, now()), unannounced = '{*}'
        WHERE id = $2 AND $1 = 'timetable' AND EXISTS (TABLE noted)
    ), owner_told AS (
        UPDATE replicas SET roster = roster + 1 WHERE id IN (TABLE leased_anew)
    )
    TABLE noted";

impl Db {
    /// The `body` of a row that also has `owner` and `id`, or `None` if it cannot be read.
    pub(super) async fn read<T: Record>(&self, row: &Row) -> Result<Option<T>> {
        match row.record("body") {
            Ok(record) => Ok(record),
            Err(cause) => {
                let owner: String = row.value("owner")?;
                let id: String = row.value("id")?;
                // Boxed, since this is rare and would enlarge the future of every read.
                Box::pin(self.report_unreadable(T::KIND, &owner, &id, &cause, None)).await?;
                Ok(None)
            }
        }
    }

    /// From rows with the columns of [`INCIDENT`].
    pub(super) async fn read_incidents(&self, rows: Vec<Row>) -> Result<Vec<Arc<Incident>>> {
        let mut incidents = Vec::new();
        for row in rows {
            let incident: Option<Incident> = self.read(&row).await?;
            incidents.extend(incident.as_ref().map(Incident::shared));
        }
        Ok(incidents)
    }

    pub(super) async fn report_unreadable(
        &self,
        kind: &str,
        owner: &str,
        id: &str,
        cause: &str,
        as_read: Option<&str>,
    ) -> Result<()> {
        let cause = cause.replace('\0', "");
        if self
            .has_rows(NOTE_FAILURE, &[&kind, &owner, &id, &cause, &as_read])
            .await?
        {
            tracing::error!(
                owner,
                id,
                cause,
                "a stored {kind} cannot be read, and is left out"
            );
        }
        Ok(())
    }

    /// The first few.
    pub async fn unreadable_records(&self) -> Result<Vec<UnreadableRecord>> {
        let sql = "SELECT * FROM unreadable_records ORDER BY failed_at, id LIMIT 20";
        let record = |row: &Row| {
            Ok(UnreadableRecord {
                kind: row.value("kind")?,
                owner: row.value("owner")?,
                id: row.value("id")?,
                cause: row.value("cause")?,
            })
        };
        self.rows(sql, &[]).await?.iter().map(record).collect()
    }
}

/// For records that can be made afresh and are soon written again, so that a log line is enough.
pub fn read_or_start_afresh<T: Record>(row: &Row, column: &str, owner: &str) -> Option<T> {
    row.record(column).unwrap_or_else(|cause| {
        let kind = T::KIND;
        tracing::error!(
            owner,
            cause,
            "a stored {kind} record cannot be read, and starts afresh"
        );
        None
    })
}
