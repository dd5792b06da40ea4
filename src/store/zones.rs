//! Format 1 read a subscription's times as UTC when nothing named a zone. This writes that zone
//! into them, so that they keep their meaning.

use linewatch_core::commute::Spec;
use linewatch_core::transit::Zone;
use tokio_postgres::types::Json;

use super::db::{Columns, Result, Session, text};
use super::{records, timetable_bodies};

/// An operator whose timetable has never loaded is left out: its zone is still to come.
const OPERATORS: &str = "
    SELECT id, CASE WHEN has_timetable THEN network END AS network FROM operators
    WHERE timezone IS NULL AND (NOT has_timetable OR network IS NOT NULL)";

/// Runs before content keys are filled in. A file's subscriptions are its own to change.
pub async fn keep_utc(session: &mut Session) -> Result<()> {
    for operator in session.rows(OPERATORS, &[]).await? {
        if let Some(digest) = operator.value::<Option<String>>("network")?
            && !names_no_zone(session, &digest).await?
        {
            continue;
        }
        let stored = "SELECT id, body FROM subscriptions WHERE operator = $1 AND origin <> 'file'";
        for row in session.rows(stored, &[&text(&operator, "id")?]).await? {
            let spec = row.record::<Spec>("body").ok().flatten();
            let Some(mut spec) = spec.filter(|spec| spec.key_that_needs_a_zone().is_some()) else {
                continue;
            };
            spec.timezone = Some(Zone::UTC);
            let save = "UPDATE subscriptions SET body = $2 WHERE id = $1";
            let body = Json(records::wrap(&spec));
            session.execute(save, &[&text(&row, "id")?, &body]).await?;
        }
    }
    Ok(())
}

async fn names_no_zone(session: &mut Session, digest: &str) -> Result<bool> {
    let sql = "SELECT version, network FROM networks WHERE digest = $1";
    let row = session.row(sql, &[&digest]).await?;
    let network =
        timetable_bodies::decode(row.value("version")?, &row.value::<Vec<u8>>("network")?);
    Ok(network.is_ok_and(|network| network.zone().is_none()))
}
