//! An operator's feeds of trip updates, and which headers each may see.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use super::error::Fault;
use super::location::Location;
use super::secret::{Secret, SecretUrl};

pub(super) type Headers = BTreeMap<String, Secret>;

/// One GTFS-Realtime feed of trip updates.
#[derive(Clone, Debug, PartialEq)]
pub struct TripFeed {
    pub location: Location,
    pub headers: Headers,
}

/// What the file gives as `gtfs` or `trip_updates`.
#[derive(Clone, Debug, Deserialize)]
#[serde(
    untagged,
    expecting = "it must be a URL or a file in quotes, or a list of them"
)]
pub(super) enum Written {
    One(Secret),
    Several(Vec<Secret>),
}

impl Written {
    fn all(&self) -> &[Secret] {
        match self {
            Self::One(only) => std::slice::from_ref(only),
            Self::Several(all) => all,
        }
    }

    pub(super) fn is_blank(&self) -> bool {
        self.all().iter().all(|it| it.expose().is_empty())
    }

    /// Leaves out blanks and repeats.
    pub(super) fn locations(&self, key: &str, folder: &Path) -> Result<Vec<Location>, Fault> {
        let all = self.all();
        let mut locations = Vec::new();
        for written in all.iter().map(Secret::expose).filter(|it| !it.is_empty()) {
            let location = Location::parse(written, folder).map_err(|why| Fault::new(key, why))?;
            if !locations.contains(&location) {
                locations.push(location);
            }
        }
        Ok(locations)
    }
}

/// Those of the alert feeds' `headers` that `location` may see without being told to.
pub(super) fn shared_headers(
    location: &Location,
    alerts: &[SecretUrl],
    headers: &Headers,
) -> Headers {
    let mut origins = alerts.iter().map(|url| url.expose().origin());
    match location {
        Location::Url(url) if origins.any(|it| it == url.expose().origin()) => headers.clone(),
        _ => Headers::new(),
    }
}

pub(super) fn has_header(headers: &Headers, name: &str) -> bool {
    headers.keys().any(|it| it.eq_ignore_ascii_case(name))
}
