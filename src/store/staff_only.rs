//! Erases stored notices that turn out to be for an operator's staff.

use linewatch_core::incident::Erased;

use super::db::{Result, Session};

/// A thread that is locked is being written, and is pruned later.
const ERASE: &str = "
    WITH gone AS (
        DELETE FROM incidents WHERE operator = $1 AND id = ANY($2)
    ), untold AS (
        DELETE FROM threads WHERE ctid = ANY(ARRAY(
            SELECT ctid FROM threads WHERE incident = ANY($2) FOR UPDATE SKIP LOCKED))
    ), unlisted AS (
        DELETE FROM incident_events e USING unnest($3, $4) AS old (incident, header)
        WHERE (e.incident, e.header) = (old.incident, old.header)
    )
    UPDATE operators SET erased_at_version = version + 1 WHERE id = $1";

/// The caller holds the operator's row, and raises its version in the same transaction.
pub async fn erase(session: &mut Session, operator: &str, erased: &Erased) -> Result<()> {
    let (of_incidents, headers): (Vec<String>, Vec<String>) =
        erased.headers.iter().cloned().unzip();
    session
        .execute(
            ERASE,
            &[&operator, &erased.incidents, &of_incidents, &headers],
        )
        .await
}
