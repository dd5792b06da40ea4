//! `linewatch discard-secrets`: lets the service start again after its `encryption_key` is lost.

use std::io::Write;

use anyhow::Result;

use super::database;
use super::output;
use crate::config::Config;

pub async fn run(config: &Config) -> Result<()> {
    // The service refuses to start, so its private server is probably not running.
    let (db, _private_server) = match database::attach(config) {
        Ok(db) => (db, None),
        Err(_) => database::start(config).await?,
    };
    let (destinations, workspaces) = db.discard_undecrypted_secrets().await?;
    let mut out = output::stdout();
    for id in destinations {
        let advice = format!("Give them again with PUT /api/v1/destinations/{id}");
        writeln!(out, "Discarded the URL and secret of {id}. {advice}")?;
    }
    for id in workspaces {
        let advice = "It must add the app again.";
        writeln!(out, "Discarded the token of the workspace {id}. {advice}")?;
    }
    writeln!(
        out,
        "Nothing that is stored needs another key now. Every subscription is kept."
    )?;
    Ok(())
}
