//! Carries out `renamed_from`, in the transaction that declares the file.
//!
//! The new id may have been in use for a while before `renamed_from` was added. Then the two are
//! merged. A rename is noted on the new row, and is not carried out again.
//!
//! The old id cannot still be in the file or be given twice (`config::checks`), nor belong to the
//! API or to another deployment (`clashes`). A file that only goes back to the old id starts it
//! afresh.

pub mod channels;
pub mod destinations;
pub mod operators;
mod subscriptions;

use super::db::{Db, Result};

/// Whether the configuration `config` holds an id whose row was renamed by a file that no replica
/// runs any more, as when a rollout is taken back. It must then be declared again.
pub async fn has_lost_an_id(db: &Db, config: &str) -> Result<bool> {
    let sql = "
        SELECT FROM (
            SELECT 'operator' AS kind, id, renamed_from FROM operators new
            WHERE renamed_from IS NOT NULL
              AND NOT EXISTS (SELECT FROM operators WHERE id = new.renamed_from)
            UNION ALL
            SELECT 'destination', id, renamed_from FROM destinations new
            WHERE renamed_from IS NOT NULL
              AND NOT EXISTS (SELECT FROM destinations WHERE id = new.renamed_from)
        ) renamed
        WHERE EXISTS (SELECT FROM declarations
                      WHERE (kind, key, config) = (renamed.kind, renamed_from, $1))
          AND NOT EXISTS (SELECT FROM live_declarations WHERE (kind, key) = (renamed.kind, id))";
    db.has_rows(sql, &[&config]).await
}
