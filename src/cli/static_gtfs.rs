//! Loads a static GTFS, for the commands that run without the service.

use std::cell::RefCell;
use std::path::Path;

use anyhow::{Context, Result};
use linewatch_core::transit::Network;

use super::progress::Progress;
use crate::config::{ConfigError, Gtfs};
use crate::feeds::timetable;
use crate::net;

/// A path or URL from the command line.
pub fn locate(written: &str) -> Result<Gtfs> {
    Ok(Gtfs::parse(written, Path::new(""))
        .map_err(|why| ConfigError(format!("cannot use the URL: {why}")))?)
}

pub async fn load(source: &Gtfs) -> Result<Network> {
    let progress = RefCell::new(Progress::default());
    let show = |received: u64, total: Option<u64>| {
        progress.borrow_mut().show(|| {
            let of_total = total
                .map(|total| format!(" of {}", total.div_ceil(1_000_000)))
                .unwrap_or_default();
            format!(
                "loading the static GTFS: {}{of_total} MB",
                received / 1_000_000
            )
        });
    };
    let loaded = timetable::load(&net::client()?, source, &show).await;
    loaded.with_context(|| match source {
        Gtfs::Url(url) => format!("cannot load the static GTFS from {url}"),
        Gtfs::Path(path) => format!("cannot load the static GTFS at {}", path.display()),
    })
}
