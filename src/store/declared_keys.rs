//! What a configuration file holds, as the rows of `declarations`.

use std::collections::HashMap;

use serde::Serialize;
use xxhash_rust::xxh3::xxh3_128;

use super::db::{Result, Session};
use crate::config::{Config, Secret, Target};

/// Rows of a file in one statement. A connection's buffers keep the size of the largest.
pub const CHUNK: usize = 2000;

#[derive(Default, Serialize)]
pub struct Keys {
    pub keys: Vec<String>,
    /// For each key, its recipient or a digest of its feed's URL.
    leads_to: Vec<Option<String>>,
}

#[derive(Default, Serialize)]
pub struct DeclaredKeys {
    pub channels: Keys,
    operators: Keys,
    /// The entries that this process could run on demand.
    catalog: Keys,
    destinations: Keys,
    /// By content key, in the file's order.
    pub subscriptions: Keys,
}

impl Keys {
    fn add(&mut self, key: impl Into<String>, leads_to: Option<String>) {
        self.keys.push(key.into());
        self.leads_to.push(leads_to);
    }
}

impl DeclaredKeys {
    pub fn of(config: &Config) -> Self {
        let mut all = Self::default();
        if config.slack.can_send() {
            all.channels.add("slack", None);
        }
        if config.teams.is_some() {
            all.channels.add("teams", None);
        }
        for operator in &config.operators {
            all.operators
                .add(&operator.id, Some(operator.urls_digest()));
        }
        if config.catalog.on_demand {
            let usable = config.catalog.usable_ids().into_iter();
            for id in usable.filter(|id| config.operator(id).is_none()) {
                all.catalog.add(id, None);
            }
        }
        let mut recipients = HashMap::new();
        for destination in &config.destinations {
            let recipient = destination.target.recipient();
            recipients.insert(&destination.id, recipient.clone());
            all.destinations.add(&destination.id, Some(recipient));
        }
        for spec in &config.subscriptions {
            let recipient = recipients.get(&spec.destination).cloned();
            all.subscriptions.add(spec.content_key(), recipient);
        }
        all
    }

    /// Replicas with the same file share one set of rows under this.
    pub fn digest(&self) -> String {
        digest(&serde_json::to_string(self).unwrap_or_default())
    }

    /// Where the file sends: its recipients, and the chat services that it has credentials for.
    pub fn outlets(self) -> Vec<String> {
        let recipients = self.destinations.leads_to.into_iter().flatten();
        recipients.chain(self.channels.keys).collect()
    }

    pub async fn write(&self, session: &mut Session, digest: &str) -> Result<()> {
        let is_written = "SELECT FROM declarations WHERE (kind, key, config) = ($1, $2, $3)";
        let sql = "INSERT INTO declarations (config, kind, key, leads_to)
                   SELECT $1, $2, * FROM unnest($3, $4) ON CONFLICT DO NOTHING";
        for (kind, rows) in [
            ("channel", &self.channels),
            ("operator", &self.operators),
            ("catalog", &self.catalog),
            ("destination", &self.destinations),
            ("subscription", &self.subscriptions),
        ] {
            // A digest's rows are written together, and deleted together.
            let first = rows.keys.first().map(String::as_str);
            let found = session.rows(is_written, &[&kind, &first, &digest]).await?;
            if !found.is_empty() {
                continue;
            }
            for (keys, leads_to) in rows.keys.chunks(CHUNK).zip(rows.leads_to.chunks(CHUNK)) {
                session
                    .execute(sql, &[&digest, &kind, &keys, &leads_to])
                    .await?;
            }
        }
        Ok(())
    }
}

/// Changes with the destination's address or credential.
pub fn fingerprint(target: &Target, config: &Config) -> String {
    let exposed = |secret: Option<&Secret>| secret.map_or("", Secret::expose).to_owned();
    let credential = match target {
        Target::Slack { .. } => exposed(config.slack.bot_token.as_ref()),
        Target::Teams { .. } => exposed(config.teams.as_ref().map(|teams| &teams.app_secret)),
        Target::Channel { kind, keys } => kind.credential(keys),
    };
    // Short enough to give nothing away, and long enough to notice a change.
    digest(&format!("{} {credential}", target.address()))[..8].to_owned()
}

fn digest(text: &str) -> String {
    format!("{:032x}", xxh3_128(text.as_bytes()))
}
