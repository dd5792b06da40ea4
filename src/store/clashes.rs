//! Refuses a file that would take over what belongs to the API, or to another deployment.

use std::collections::HashSet;

use linewatch_actors::ports::StoreError;

use super::db::{Db, Result, Session, column, text};
use super::declared_keys::DeclaredKeys;
use crate::config::Config;

/// `previous` is the configuration that this process has run with until now.
pub async fn check(
    session: &mut Session,
    config: &Config,
    previous: Option<&Config>,
) -> Result<()> {
    check_destination_ids(session, config).await?;
    check_renamed_ids(session, config).await?;
    check_feeds(session, config, previous).await
}

async fn check_destination_ids(session: &mut Session, config: &Config) -> Result<()> {
    let sql = "SELECT id FROM destinations WHERE origin <> 'file'";
    let made_elsewhere: Vec<String> = column(&session.rows(sql, &[]).await?, "id")?;
    let made_elsewhere: HashSet<String> = made_elsewhere.into_iter().collect();
    let mut ids = config.destinations.iter().map(|it| &it.id);
    let Some(id) = ids.find(|id| made_elsewhere.contains(*id)) else {
        return Ok(());
    };
    Err(StoreError::Misconfigured(format!(
        "the id \"{id}\" belongs to a destination that was made by the API; give the one in the \
         file another `id`, or first delete the API's with DELETE /api/v1/destinations/{id}"
    )))
}

/// Once a rename is done, the old id is free for anyone.
async fn check_renamed_ids(session: &mut Session, config: &Config) -> Result<()> {
    let sql = "SELECT FROM destinations WHERE id = $1 AND origin <> 'file' AND NOT EXISTS (
                   SELECT FROM destinations WHERE id = $2 AND renamed_from = $1)";
    for destination in &config.destinations {
        let id = &destination.id;
        if let Some(old) = &destination.renamed_from
            && !session.rows(sql, &[old, id]).await?.is_empty()
        {
            return Err(StoreError::Misconfigured(format!(
                "the destination \"{id}\" has `renamed_from = \"{old}\"`, but \"{old}\" was made \
                 by the API, and a file can rename only its own; remove `renamed_from`"
            )));
        }
    }
    Ok(())
}

/// An operator has one feed at a time, so two files cannot each have their own under one id.
async fn check_feeds(
    session: &mut Session,
    config: &Config,
    previous: Option<&Config>,
) -> Result<()> {
    let mut ids = Vec::new();
    let mut feeds = Vec::new();
    for operator in &config.operators {
        let before = previous.and_then(|previous| previous.operator(&operator.id));
        if before.is_none_or(|before| before.urls != operator.urls) {
            ids.push(operator.id.as_str());
            feeds.push(operator.urls_digest());
        }
    }
    let sql = "
        SELECT config, min(key) AS operator
        FROM unnest($1, $2) AS own (id, feed) JOIN declarations ON (kind, key) = ('operator', id)
        WHERE leads_to <> feed AND config IN (SELECT config FROM replicas WHERE expires_at > now())
        GROUP BY config";
    for row in session.rows(sql, &[&ids, &feeds]).await? {
        if is_another_deployment(session, text(&row, "config")?, config, previous).await? {
            let id = text(&row, "operator")?;
            return Err(StoreError::Misconfigured(format!(
                "another linewatch on this database reads the operator \"{id}\" from another \
                 `url` and tells other destinations, so each would get the other's alerts; give \
                 the operator another `id` or use another database, or, if this file replaces \
                 that one, stop the other linewatch first"
            )));
        }
    }
    Ok(())
}

/// A rename takes all that is stored under the old id, so another deployment must not be using it.
/// This comes before the renames are carried out.
pub async fn check_renames(
    session: &mut Session,
    config: &Config,
    previous: Option<&Config>,
) -> Result<()> {
    let operators = config
        .operators
        .iter()
        .map(|it| ("operator", &it.id, &it.renamed_from));
    let destinations = config
        .destinations
        .iter()
        .map(|it| ("destination", &it.id, &it.renamed_from));
    for (kind, id, old) in operators.chain(destinations) {
        let Some(old) = old else {
            continue;
        };
        let users_of_the_old_id = format!(
            "SELECT config FROM declarations WHERE (kind, key) = ($1, $2)
             AND config IN (SELECT config FROM replicas WHERE expires_at > now())
             AND NOT EXISTS (SELECT FROM {kind}s WHERE id = $3 AND renamed_from = $2)"
        );
        for row in session
            .rows(&users_of_the_old_id, &[&kind, old, id])
            .await?
        {
            if is_another_deployment(session, text(&row, "config")?, config, previous).await? {
                return Err(StoreError::Misconfigured(format!(
                    "the {kind} \"{id}\" has `renamed_from = \"{old}\"`, but another linewatch on \
                     this database uses \"{old}\" and tells other destinations; remove \
                     `renamed_from`, or, if this file replaces that one, stop the other \
                     linewatch first"
                )));
            }
        }
    }
    Ok(())
}

/// `other` is the digest of a live replica's file.
async fn is_another_deployment(
    session: &mut Session,
    other: &str,
    config: &Config,
    previous: Option<&Config>,
) -> Result<bool> {
    if previous.is_some_and(|earlier| DeclaredKeys::of(earlier).digest() == other) {
        return Ok(false);
    }
    let sql = "SELECT coalesce(leads_to, key) AS outlet FROM declarations
               WHERE kind IN ('destination', 'channel') AND config = $1";
    let theirs = column(&session.rows(sql, &[&other]).await?, "outlet")?;
    Ok(!is_same_deployment(
        DeclaredKeys::of(config).outlets(),
        theirs,
    ))
}

/// A changed file still sends somewhere that the old one did. A console shows nothing either way.
fn is_same_deployment(ours: Vec<String>, theirs: Vec<String>) -> bool {
    let [ours, theirs] = [ours, theirs].map(|outlets| {
        let telling = outlets.into_iter().filter(|outlet| outlet != "console");
        telling.collect::<HashSet<String>>()
    });
    ours == theirs || !ours.is_disjoint(&theirs)
}

impl Db {
    /// The clashes that no stop of another process would end.
    pub async fn check_ids_of_the_api(&self, config: &Config) -> Result<()> {
        let mut session = self.begin().await?;
        check_destination_ids(&mut session, config).await?;
        check_renamed_ids(&mut session, config).await?;
        session.commit().await
    }

    /// Why `config` cannot replace `running`. If the database is away, the replica checks later.
    pub async fn find_clash(&self, config: &Config, running: &Config) -> Option<String> {
        let checked = async {
            let mut session = self.begin().await?;
            check_renames(&mut session, config, Some(running)).await?;
            check(&mut session, config, Some(running)).await?;
            session.commit().await
        };
        match checked.await {
            Err(StoreError::Misconfigured(clash)) => Some(clash),
            _ => None,
        }
    }
}
