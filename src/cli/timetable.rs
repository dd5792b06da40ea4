//! Loads a timetable, for the commands that run without the service.

use std::path::Path;

use anyhow::{Context, Result};
use jiff::Timestamp;
use linewatch_core::message;
use linewatch_core::transit::{Network, Timetable};

use super::terminal;
use crate::config::{ConfigError, Location, OperatorConfig, TimetableFile};
use crate::feeds::timetable;
use crate::net;

/// A path or URL from the command line.
pub fn locate(written: &str) -> Result<Vec<TimetableFile>> {
    let gtfs = Location::parse(written, Path::new(""));
    let gtfs = gtfs.map_err(|why| ConfigError(format!("cannot use the URL: {why}")))?;
    Ok(vec![gtfs.into()])
}

/// Only the operator's `agencies`, if it has any.
pub async fn load_own(operator: &OperatorConfig) -> Result<Timetable> {
    load(&operator.gtfs, &operator.agencies).await
}

pub async fn load(files: &[TimetableFile], agencies: &[String]) -> Result<Timetable> {
    let progress = terminal::download_progress("loading the timetable".into());
    let show = |received: u64, total: Option<u64>| {
        if let Some(total) = total {
            terminal::set_download_size(&progress, total);
        }
        progress.set_position(received);
    };
    let loaded = timetable::load(&net::client()?, files, agencies, &show).await;
    loaded.with_context(|| format!("cannot load the timetable {}", places(files)))
}

/// For a command whose output has no place for them, or that fails for what they may explain.
pub fn log_warnings(network: &Network) {
    for warning in message::timetable_warnings(network, Timestamp::now()) {
        terminal::without_progress(|| tracing::warn!("{warning}"));
    }
}

/// Such as "from example.org" or "at gtfs.zip".
pub fn places(files: &[TimetableFile]) -> String {
    let mut places = Vec::from_iter(files.iter().map(|file| match &file.location {
        Location::Url(url) => format!("from {url}"),
        Location::Path(path) => format!("at {}", path.display()),
    }));
    places.dedup();
    places.join(" and ")
}
