//! `linewatch why`: why a destination was or was not told of an incident.

use std::io::{self, Write};

use anyhow::{Result, bail};
use jiff::Timestamp;
use linewatch_core::commute::Situation;
use linewatch_core::message;

use super::config_file::ConfigFile;
use super::database::{self, no_destination};

#[derive(clap::Args)]
pub struct Args {
    /// The incident's id, the operator's own id for the alert, or words from its header
    incident: String,
    /// The destination's id [default: each one in the file]
    destination: Option<String>,
    #[command(flatten)]
    file: ConfigFile,
}

pub async fn run(args: Args) -> Result<()> {
    let config = args.file.load()?;
    let db = database::attach(&config)?;
    let found = db.find_incidents(&args.incident, None).await?;
    let incident = match found.as_slice() {
        [only] => only,
        [] => bail!("no incident has the id or the words \"{}\"", args.incident),
        several => bail!(
            "several incidents fit; give one of these ids:\n{}",
            message::choices(several)
        ),
    };
    let ids = match args.destination {
        Some(id) => vec![id],
        None => config.destinations.iter().map(|it| it.id.clone()).collect(),
    };
    let mut out = io::stdout();
    write!(out, "{}", message::choices(&found))?;
    for id in ids {
        let stored_id = db.stored_id(&config, &id).await?;
        let case = db.load_case(&stored_id, incident).await?;
        let case = case.ok_or_else(|| no_destination(&id))?;
        let situation = Situation {
            destination: &case.destination,
            world: &case.world,
            now: Timestamp::now(),
        };
        let suspension = case
            .suspended
            .map(|cause| format!("The destination is suspended: {cause}"));
        let lines = message::why(situation, incident, suspension);
        writeln!(out, "\n{id}:\n  {}", lines.join("\n  "))?;
    }
    Ok(())
}
