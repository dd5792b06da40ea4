//! `linewatch why`: why a destination was or was not told of an incident, or of its riders' trains.

use std::io::Write;
use std::sync::Arc;

use anyhow::{Result, bail};
use jiff::Timestamp;
use linewatch_core::commute::Situation;
use linewatch_core::incident::Incident;
use linewatch_core::message;

use super::config_file::ConfigFile;
use super::database::{self, no_destination};
use super::output;
use crate::store::Db;

#[derive(clap::Args)]
pub struct Args {
    /// The incident's id, the operator's own id for the alert, or words from its header
    #[arg(required_unless_present = "trains")]
    incident: Option<String>,
    /// The destination's id [default: each one in the file]
    destination: Option<String>,
    /// Explain the messages about riders' own trains [default: of each destination in the file]
    #[arg(long, value_name = "DESTINATION", conflicts_with = "incident")]
    trains: Option<Option<String>>,
    #[command(flatten)]
    file: ConfigFile,
}

pub async fn run(args: Args) -> Result<()> {
    let config = args.file.load()?;
    let db = database::attach(&config)?;
    let mut out = output::stdout();
    let mut incident = None;
    if let Some(words) = &args.incident {
        let found = find_incident(&db, words).await?;
        write!(out, "{}", message::choices(std::slice::from_ref(&found)))?;
        incident = Some(found);
    }
    let ids = match args.destination.or(args.trains.flatten()) {
        Some(id) => vec![id],
        None => config.destinations.iter().map(|it| it.id.clone()).collect(),
    };
    for id in ids {
        let stored_id = db.stored_id(&config, &id).await?;
        let case = db.load_case(&stored_id, incident.as_ref()).await?;
        let case = case.ok_or_else(|| no_destination(&id))?;
        let situation = Situation {
            destination: &case.destination,
            world: &case.world,
            now: Timestamp::now(),
        };
        let suspension = case.suspended.as_deref().map(message::suspension);
        let lines = match &incident {
            Some(incident) => message::why(situation, incident, suspension),
            None => {
                let health = db.health_of(case.world.keys().cloned().collect()).await?;
                [
                    Vec::from_iter(suspension),
                    message::why_trains(situation, &health),
                ]
                .concat()
            }
        };
        let lines = Vec::from_iter(lines.iter().map(output::one_line));
        writeln!(out, "\n{id}:\n  {}", lines.join("\n  "))?;
    }
    Ok(())
}

async fn find_incident(db: &Db, words: &str) -> Result<Arc<Incident>> {
    match db.find_incidents(words, None).await?.as_slice() {
        [only] => Ok(only.clone()),
        [] => bail!("no incident has the id or the words \"{words}\""),
        several => bail!(
            "several incidents fit; give one of these ids:\n{}",
            message::choices(several)
        ),
    }
}
