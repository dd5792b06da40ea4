//! The writes that every change and every message makes, as PL/pgSQL functions.
//!
//! Planning them costs more than running them, and a prepared statement does not survive PgBouncer. A function keeps its
//! plans. Each is named by a digest of its text, so it is no part of the schema, and two releases can share a database.

use std::time::Duration;

use tokio_postgres::Row;
use xxhash_rust::xxh3::xxh3_64;

use super::Db;
use super::db::{Param, Result, Session, lock_timeout};

/// With these, each step looks its rows up by index in the order given, whatever the statistics say. That order is
/// also the order of its row locks.
const PLANNING: &str = "SET plan_cache_mode = force_generic_plan SET jit = off
    SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off SET enable_material = off";

pub struct Routine {
    name: &'static str,
    /// The definition, from its parameters on.
    text: &'static str,
}

pub const SAVE_CHANGES: Routine = Routine {
    name: "save_changes",
    text: include_str!("save_changes.sql"),
};
pub const ANNOUNCE: Routine = Routine {
    name: "announce",
    text: include_str!("announce.sql"),
};
pub const RECORD: Routine = Routine {
    name: "record",
    text: include_str!("record.sql"),
};

impl Routine {
    fn full_name(&self, lease: Duration) -> String {
        let digest = xxh3_64(self.text.as_bytes()) ^ xxh3_64(PLANNING.as_bytes());
        format!(
            "{}_{digest:016x}_{}",
            self.name,
            lock_timeout(lease).as_millis()
        )
    }

    pub(super) fn call(&self, lease: Duration, params: usize) -> String {
        let params: Vec<String> = (1..=params).map(|number| format!("${number}")).collect();
        format!(
            "SELECT {}({}) AS result",
            self.full_name(lease),
            params.join(", ")
        )
    }
}

impl Db {
    /// The caller holds the migrations' lock.
    pub(super) async fn install_routines(&self, session: &mut Session) -> Result<()> {
        for routine in [SAVE_CHANGES, ANNOUNCE, RECORD] {
            let (name, lock) = (
                routine.full_name(self.lease),
                lock_timeout(self.lease).as_millis(),
            );
            if session
                .rows("SELECT WHERE to_regproc($1) IS NULL", &[&name])
                .await?
                .is_empty()
            {
                continue;
            }
            let text = routine.text;
            session
                .script(&format!(
                    "CREATE FUNCTION {name}\n{text} LANGUAGE plpgsql SET lock_timeout = {lock} {PLANNING}"
                ))
                .await?;
        }
        Ok(())
    }

    /// Its answer is in the column `result`.
    pub(super) async fn call(&self, routine: &Routine, params: &[&dyn Param]) -> Result<Row> {
        self.row_in_one_go(&routine.call(self.lease, params.len()), params)
            .await
    }
}
