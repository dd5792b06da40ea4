//! `linewatch record`: captures a feed into a folder that `replay` can play.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use linewatch_core::transit::{Network, text};
use tokio::time::{MissedTickBehavior, interval};

use super::{ConfigFile, recording, source};
use crate::feeds::{FetchError, Interpreter};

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
    let mut reader = Interpreter::new(&operator.reading, &Network::default());
    let mut turns = interval(operator.interval.get());
    turns.set_missed_tick_behavior(MissedTickBehavior::Skip);
    let record = async {
        for _ in 0..args.polls.unwrap_or(u64::MAX) {
            turns.tick().await;
            let (body, now) = (source::download(operator).await, Timestamp::now());
            // A failed poll is kept as an empty body, which replays as a failed poll.
            let empty = source::Body::default();
            let name = recording::append(&args.dir, body.as_ref().unwrap_or(&empty), now)?;
            let outcome = body.and_then(|body| {
                let feed = reader.read(&body.bytes, body.content_type.as_deref())?;
                Ok(feed.snapshot.alerts().count())
            });
            let note = outcome.as_ref().map_or_else(
                |error| format!("failed: {error}"),
                |count| text::count(*count, "alert"),
            );
            writeln!(io::stdout(), "{now:.0}  {name}  {note}")?;
            if let Some(wait) = outcome
                .err()
                .and_then(|error| error.downcast_ref::<FetchError>()?.retry_after)
            {
                turns.reset_after(wait.max(operator.interval.get()));
            }
        }
        Ok(())
    };
    tokio::select! {
        outcome = record => outcome,
        _ = tokio::signal::ctrl_c() => Ok(()),
    }
}
