//! `linewatch record`: captures a feed into a folder that `replay` can play.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use linewatch_core::polling::FetchError;
use linewatch_core::transit::{Network, text};
use tokio::time::{MissedTickBehavior, interval};

use super::config_file::ConfigFile;
use super::{recording, source};
use crate::config::OperatorConfig;
use crate::feeds::Interpreter;

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write, or to add to
    dir: PathBuf,
    /// The operator to poll, at its own interval
    #[arg(long, value_name = "ID")]
    operator: String,
    /// Stop after this many polls [default: at Ctrl-C]
    #[arg(long, value_name = "N")]
    polls: Option<u64>,
    #[command(flatten)]
    file: ConfigFile,
}

pub async fn run(args: Args) -> Result<()> {
    let config = args.file.load()?;
    let operator = source::operator(&config, &args.operator)?;
    tokio::select! {
        outcome = record(&args, operator) => outcome,
        _ = tokio::signal::ctrl_c() => Ok(()),
    }
}

async fn record(args: &Args, operator: &OperatorConfig) -> Result<()> {
    let mut reader = Interpreter::new(&operator.reading, &Network::default());
    let mut ticks = interval(operator.interval.get());
    ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
    for _ in 0..args.polls.unwrap_or(u64::MAX) {
        ticks.tick().await;
        let body = source::download(operator).await;
        let now = Timestamp::now();
        // A failed poll is kept as an empty body, which replays as a failed poll.
        let empty = source::Body::default();
        let name = recording::append(&args.dir, body.as_ref().unwrap_or(&empty), now)?;
        let note = match body.and_then(|body| body.read_with(&mut reader)) {
            Ok(feed) => text::count(feed.snapshot.alerts().count(), "alert"),
            Err(error) => {
                let failed_fetch = error.downcast_ref::<FetchError>();
                if let Some(wait) = failed_fetch.and_then(|it| it.retry_after) {
                    ticks.reset_after(wait.max(operator.interval.get()));
                }
                format!("failed: {error}")
            }
        };
        writeln!(io::stdout(), "{now:.0}  {name}  {note}")?;
    }
    Ok(())
}
