//! `linewatch why`: each rule's verdict on one incident for one destination.

use std::io::{self, Write};

use anyhow::{Result, bail};
use jiff::Timestamp;
use linewatch_core::commute::Situation;
use linewatch_core::message;

use super::{ConfigFile, database, no_destination};
use crate::store::WorldCache;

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
    let ids = args.destination.map_or_else(
        || config.destinations.iter().map(|d| d.id.clone()).collect(),
        |id| vec![id],
    );
    let (mut out, cache) = (io::stdout(), WorldCache::default());
    write!(out, "{}", message::choices(&found))?;
    for id in ids {
        let case = db.load_case(&id, Some(incident), &cache).await?;
        let case = case.ok_or_else(|| no_destination(&id))?;
        let situation = Situation {
            destination: &case.destination,
            world: &case.world,
            now: Timestamp::now(),
        };
        let suspension = case
            .suspended
            .map(|cause| format!("The destination is suspended: {cause}"));
        writeln!(
            out,
            "\n{id}:\n  {}",
            message::why(situation, incident, suspension).join("\n  ")
        )?;
    }
    Ok(())
}
