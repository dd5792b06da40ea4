//! One id in two files, or in two versions of a file, can stand for two recipients.
//!
//! Each recipient has a row, and so threads, of its own. The row with the plain id stays with its
//! recipient for as long as a live replica's file has that one, and the others are aliases. Only
//! the plain row serves the subscriptions that the API has added.

use super::db::{Db, Result, Session, text};
use super::handover;
use crate::config::Config;

/// No id in a file has this character.
const SEPARATOR: char = '~';

/// The aliases of the configuration `$1` that can take the plain id. One that is sending must wait.
const CAN_TAKE_OVER: &str = "
    SELECT alias.id, alias.alias_of, plain.recipient AS former_recipient
    FROM destinations alias JOIN destinations plain ON plain.id = alias.alias_of
    WHERE alias.alias_of IS NOT NULL AND alias.replica IS NULL
      AND EXISTS (
          SELECT FROM declarations WHERE (kind, key, config) = ('destination', alias.id, $1))
      AND NOT EXISTS (
          SELECT FROM live_declarations
          WHERE (kind, key, leads_to) = ('destination', plain.id, plain.recipient))
      -- A file without the operators that the API follows here is another deployment's.
      AND NOT EXISTS (
          SELECT FROM subscriptions s, unnest(s.operator || s.other_operators) followed
          WHERE destination = plain.id AND origin <> 'file' AND NOT EXISTS (
              SELECT FROM declarations WHERE (kind, key, config) = ('operator', followed, $1)))";

/// `ID~DIGEST`, which is also what `status` and the log call an alias.
pub fn id_for(destination: &str, recipient: &str) -> String {
    let digest = xxhash_rust::xxh3::xxh3_64(recipient.as_bytes());
    format!("{destination}{SEPARATOR}{digest:016x}")
}

/// Lets the configuration claim the aliases of its own recipients. Says whether there are any.
pub async fn declare(session: &mut Session, config: &str) -> Result<bool> {
    let sql = "
        WITH own AS (
            SELECT d.id, d.recipient FROM destinations d JOIN declarations file
                ON (file.kind, key, config, leads_to) = ('destination', alias_of, $1, recipient)
            WHERE alias_of IS NOT NULL
        ), declared AS (
            INSERT INTO declarations (config, kind, key, leads_to)
            SELECT $1, 'destination', id, recipient FROM own ON CONFLICT DO NOTHING
        )
        TABLE own LIMIT 1";
    Ok(!session.rows(sql, &[&config]).await?.is_empty())
}

/// Gives each id to this configuration's recipient, unless another live file still uses it. The
/// caller holds the cluster's lock.
pub async fn take_over(session: &mut Session, config: &str) -> Result<()> {
    for row in session.rows(CAN_TAKE_OVER, &[&config]).await? {
        let plain = text(&row, "alias_of")?;
        let alias = text(&row, "id")?;
        handover::lock(session, vec![plain, alias]).await?;
        set_aside(session, plain, text(&row, "former_recipient")?).await?;

        let sql = "
            UPDATE destinations plain SET
                kind = alias.kind, address = alias.address, recipient = alias.recipient,
                fingerprint = alias.fingerprint, admin = alias.admin, missing_since = NULL
            FROM destinations alias WHERE plain.id = $1 AND alias.id = $2";
        session.execute(sql, &[&plain, &alias]).await?;
        handover::copy_waits(session, alias, plain).await?;
        handover::move_threads(session, alias, plain).await?;
        handover::move_log(session, alias, plain).await?;
        let sql = "DELETE FROM destinations WHERE id = $1";
        session.execute(sql, &[&alias]).await?;
    }
    Ok(())
}

/// Keeps what a recipient was told in an alias, so that it hears nothing twice if its file returns.
async fn set_aside(session: &mut Session, plain: &str, recipient: &str) -> Result<()> {
    let alias = id_for(plain, recipient);
    let sql = "
        INSERT INTO destinations
            (id, alias_of, origin, kind, address, recipient, fingerprint, missing_since)
        SELECT $2, id, origin, kind, address, recipient, fingerprint, now()
        FROM destinations WHERE id = $1 ON CONFLICT DO NOTHING";
    session.execute(sql, &[&plain, &alias]).await?;
    handover::copy_waits(session, plain, &alias).await?;
    handover::move_threads(session, plain, &alias).await
}

impl Db {
    pub(super) async fn has_alias_to_take_over(&self, config: &str) -> Result<bool> {
        self.has_rows(CAN_TAKE_OVER, &[&config]).await
    }

    /// The id of the row that holds what this file means by `id`.
    pub async fn stored_id(&self, config: &Config, id: &str) -> Result<String> {
        if let Some(destination) = config.destination(id) {
            let target = self.follow_move(&destination.target).await?;
            let alias = id_for(id, &target.recipient());
            let sql = "SELECT FROM destinations WHERE id = $1";
            if self.has_rows(sql, &[&alias]).await? {
                return Ok(alias);
            }
        }
        Ok(id.to_owned())
    }
}
