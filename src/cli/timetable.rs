//! Loads a timetable, for the commands that run without the service.

use std::path::Path;

use anyhow::{Context, Result};
use linewatch_core::transit::Timetable;

use super::terminal;
use crate::config::{ConfigError, Location};
use crate::feeds::timetable;
use crate::net;

/// A path or URL from the command line.
pub fn locate(written: &str) -> Result<Location> {
    let gtfs = Location::parse(written, Path::new(""));
    Ok(gtfs.map_err(|why| ConfigError(format!("cannot use the URL: {why}")))?)
}

pub async fn load(source: &Location) -> Result<Timetable> {
    let progress = terminal::download_progress("loading the timetable".into());
    let show = |received: u64, total: Option<u64>| {
        if let Some(total) = total {
            terminal::set_download_size(&progress, total);
        }
        progress.set_position(received);
    };
    let loaded = timetable::load(&net::client()?, source, &show).await;
    loaded.with_context(|| match source {
        Location::Url(url) => format!("cannot load the timetable from {url}"),
        Location::Path(path) => format!("cannot load the timetable at {}", path.display()),
    })
}
