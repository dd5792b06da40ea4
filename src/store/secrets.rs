//! The stored secrets as a whole: whether the configured keys fit them, and bringing them all under
//! `encryption_key`.
//!
//! A damaged secret fails only its destinations, until its URL is `PUT` again or the Slack app is
//! added again.

use std::time::Duration;

use linewatch_actors::ports::StoreError;
use linewatch_core::transit::text::count;

use super::db::{Columns, Db, Result, Session};
use super::vault::{PLAIN, Reading, Vault};
use crate::config::DestinationKind;

const TIMEOUT: Duration = Duration::from_secs(60);

/// A destination's target or a workspace's token.
struct StoredValue {
    is_token: bool,
    /// The destination or the workspace.
    owner: String,
    stored: String,
    /// 0.1.0 stored none, and encrypted targets that hold no secret too.
    key_id: Option<String>,
    holds_secret: bool,
    reading: Reading,
}

impl Db {
    /// Fails with `Misconfigured` if a start would. It changes nothing, so the database may be of
    /// an earlier format, or empty.
    pub async fn check_encryption_key(&self) -> Result<()> {
        let mut session = self.begin_allowing(TIMEOUT).await?;
        let values = match load(&mut session, &self.vault).await {
            Err(StoreError::NoSchema(_)) => return Ok(()),
            loaded => loaded?,
        };
        session.commit().await?;
        check(&values, &self.vault)
    }

    /// Checks the keys, and then encrypts each secret that is plain or under the previous key.
    pub(super) async fn encrypt_stored_secrets(&self, session: &mut Session) -> Result<()> {
        let values = load(session, &self.vault).await?;
        check(&values, &self.vault)?;
        if self.vault.key_id().is_none() {
            warn_of_plain_secrets(&values);
            return Ok(());
        }
        let mut rewritten = Vec::new();
        let mut encrypted = 0;
        for value in &values {
            let is_up_to_date = value.key_id.as_deref() == self.vault.key_id();
            let new = match &value.reading {
                Reading::UnderCurrentKey(text) | Reading::UnderPreviousKey(text)
                    if !value.holds_secret =>
                {
                    format!("{PLAIN}{text}")
                }
                Reading::Plain(text) | Reading::UnderPreviousKey(text) => {
                    encrypted += 1;
                    self.vault.encrypt(&value.owner, text)?
                }
                _ if is_up_to_date => continue,
                // A damaged value gets the key's id too, so that no later start blames the key.
                _ => value.stored.clone(),
            };
            rewritten.push((value, new));
        }
        save(session, &rewritten, self.vault.key_id()).await?;
        if encrypted > 0 {
            let secrets = count(encrypted, "stored secret");
            tracing::info!("encrypted {secrets} with `encryption_key`");
        }
        Ok(())
    }

    /// Gives up what the configured keys cannot decrypt, and keeps every subscription. Returns the
    /// destinations that now need their URL again, and the workspaces that need the app again.
    pub async fn discard_undecrypted_secrets(&self) -> Result<(Vec<String>, Vec<String>)> {
        let mut session = self.begin_allowing(TIMEOUT).await?;
        let mut destinations = Vec::new();
        let mut workspaces = Vec::new();
        for value in load(&mut session, &self.vault).await? {
            if value.reading != Reading::Undecrypted {
                continue;
            }
            let sql = if value.is_token {
                workspaces.push(value.owner.clone());
                "DELETE FROM installations WHERE workspace = $1"
            } else if value.holds_secret {
                destinations.push(value.owner.clone());
                "UPDATE destinations SET target = 'discarded' WHERE id = $1"
            } else {
                // Such a target can be made again from its address.
                "UPDATE destinations SET target = 'plain:' || json_build_object(
                     'kind', kind, 'channel', nullif(substr(address, length(kind) + 2), ''))::text
                 WHERE id = $1"
            };
            session.execute(sql, &[&value.owner]).await?;
        }
        session.commit().await?;
        Ok((destinations, workspaces))
    }
}

/// Every value that is encrypted, or should be.
async fn load(session: &mut Session, vault: &Vault) -> Result<Vec<StoredValue>> {
    let has_key_ids = "SELECT FROM migrations WHERE version = 2";
    let has_key_ids = !session.rows(has_key_ids, &[]).await?.is_empty();
    let key_id = if has_key_ids { "key_id" } else { "NULL::text" };
    let sql = format!(
        "SELECT false AS is_token, id AS owner, target AS stored, {key_id} AS key_id,
                kind <> ALL($1) AS holds_secret
         FROM destinations
         WHERE target IS NOT NULL AND (kind <> ALL($1) OR NOT starts_with(target, $2))
         UNION ALL SELECT true, workspace, token, {key_id}, true FROM installations
         ORDER BY owner"
    );
    let kinds = DestinationKind::without_secrets();
    let mut values = Vec::new();
    for row in session.rows(&sql, &[&kinds, &PLAIN]).await? {
        let owner: String = row.value("owner")?;
        let stored: String = row.value("stored")?;
        values.push(StoredValue {
            is_token: row.value("is_token")?,
            key_id: row.value("key_id")?,
            holds_secret: row.value("holds_secret")?,
            reading: vault.read(&owner, &stored),
            owner,
            stored,
        });
    }
    Ok(values)
}

/// Leaves alone any value that another replica has replaced meanwhile.
async fn save(
    session: &mut Session,
    rewritten: &[(&StoredValue, String)],
    key_id: Option<&str>,
) -> Result<()> {
    if rewritten.is_empty() {
        return Ok(());
    }
    let sql = "
        WITH change AS (SELECT * FROM unnest($1, $2, $3) AS each (owner, before, after)),
        tokens AS (
            UPDATE installations SET token = after, key_id = $4
            FROM change WHERE workspace = owner AND token = before
        )
        UPDATE destinations SET target = after, key_id = $4
        FROM change WHERE id = owner AND target = before";
    let mut owners = Vec::new();
    let mut before = Vec::new();
    let mut after = Vec::new();
    for (value, new) in rewritten {
        owners.push(value.owner.as_str());
        before.push(value.stored.as_str());
        after.push(new.as_str());
    }
    session
        .execute(sql, &[&owners, &before, &after, &key_id])
        .await
}

fn check(values: &[StoredValue], vault: &Vault) -> Result<()> {
    let locked_out = under_another_key(values, vault);
    let Some(first) = locked_out.first() else {
        return Ok(());
    };
    let rows = count(locked_out.len(), "stored row");
    let example = &first.owner;
    let problem = match vault.key_id() {
        None => format!(
            "database.encryption_key: it is not set, and is needed to read {rows}, such as that of \
             \"{example}\". Set it to the key that was in use"
        ),
        Some(_) => format!(
            "database.encryption_key: it is not the key that encrypted {rows}, such as that of \
             \"{example}\". Put that key back, or give it as `previous_encryption_key` to change \
             to the new one"
        ),
    };
    Err(StoreError::Misconfigured(format!(
        "{problem}. If it is lost, run `linewatch discard-secrets`"
    )))
}

/// The values that do not decrypt, without those that are only damaged.
fn under_another_key<'a>(values: &'a [StoredValue], vault: &Vault) -> Vec<&'a StoredValue> {
    let mut suspects = Vec::new();
    let mut some_decrypt = false;
    for value in values {
        let names_our_key = value.key_id.as_ref().is_some_and(|id| vault.has_key(id));
        match value.reading {
            Reading::UnderCurrentKey(_) | Reading::UnderPreviousKey(_) => some_decrypt = true,
            Reading::Undecrypted if !names_our_key => suspects.push(value),
            _ => {}
        }
    }
    // With no key id to go by, one failure among values that do decrypt is taken for damage.
    if some_decrypt && matches!(suspects[..], [only] if only.key_id.is_none()) {
        suspects.clear();
    }
    suspects
}

fn warn_of_plain_secrets(values: &[StoredValue]) {
    let is_plain = |value: &&StoredValue| matches!(value.reading, Reading::Plain(_));
    let plain = values.iter().filter(is_plain).count();
    if plain > 0 {
        let secrets = count(plain, "secret");
        tracing::warn!(
            "an earlier release stored {secrets} in plain text; to encrypt what is stored, set \
             `encryption_key` in [database] and restart"
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn damage_is_told_from_another_key() {
        let vault = Vault::new(Some(&"ours".to_owned().into()), None);
        let ours = vault.key_id();
        let value = |reading, key_id: Option<&str>| StoredValue {
            is_token: false,
            owner: "hook".into(),
            stored: String::new(),
            key_id: key_id.map(str::to_owned),
            holds_secret: true,
            reading,
        };
        let good = || value(Reading::UnderCurrentKey(String::new()), None);
        let failing = |key_id| value(Reading::Undecrypted, key_id);
        let is_refused = |values: &[StoredValue]| check(values, &vault).is_err();

        assert!(!is_refused(&[failing(ours), failing(ours)]));
        assert!(!is_refused(&[value(Reading::Malformed, None)]));
        assert!(!is_refused(&[good(), failing(None)]));
        assert!(is_refused(&[good(), failing(Some("theirs"))]));
        assert!(is_refused(&[good(), failing(None), failing(None)]));
        assert!(is_refused(&[failing(None)]));
    }
}
