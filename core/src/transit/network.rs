//! An operator's routes and stops: what is kept of its static GTFS.

use std::collections::{BTreeMap, HashMap};
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::names::Names;
use super::{Selector, is_default, text};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Network {
    pub timezone: Option<String>,
    pub routes: BTreeMap<String, Route>,
    pub stops: BTreeMap<String, Stop>,
    /// Each trip's route and direction, as an index into `services`.
    pub trips: HashMap<String, u32>,
    pub services: Vec<(String, Option<u8>)>,
    #[serde(skip)]
    pub(super) names: OnceLock<Names>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Route {
    pub short_name: String,
    pub long_name: String,
    pub agency: Option<String>,
    pub route_type: Option<i32>,
    /// Six hexadecimal digits.
    pub colour: Option<String>,
    pub patterns: Vec<Pattern>,
}

/// One sequence of stations that some trip of a route calls at.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Pattern {
    pub direction: Option<u8>,
    pub stations: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Stop {
    pub name: String,
    #[serde(skip_serializing_if = "is_default")]
    pub parent: Option<String>,
}

impl Route {
    /// What riders call it: buses go by their number, and lines by their name.
    pub fn name(&self) -> &str {
        // The "A" is not known as the "8 Avenue Express", but "B" is short for "Green Line B" and "R" for "Red".
        let goes_by_letter = self.short_name.chars().count() == 1
            && !self.long_name.starts_with(&self.short_name)
            && !text::words(&self.long_name).any(|word| word == self.short_name);
        let goes_by_number = goes_by_letter
            || [" - ", " to "]
                .iter()
                .any(|between_ends| self.long_name.contains(between_ends))
            || self.short_name.starts_with(|c: char| c.is_ascii_digit())
            || self.long_name.is_empty()
            || self.long_name.chars().count() > 24
            || (matches!(self.route_type, Some(3 | 700..=799)) && !self.short_name.is_empty());
        if goes_by_number && !self.short_name.is_empty() {
            &self.short_name
        } else {
            &self.long_name
        }
    }

    /// Whether it calls at the station, if the timetable is known.
    pub fn serves(&self, station: &str) -> Option<bool> {
        let calls = |pattern: &Pattern| pattern.stations.iter().any(|id| id == station);
        (!self.patterns.is_empty()).then(|| self.patterns.iter().any(calls))
    }
}

impl Network {
    pub fn zone(&self) -> Option<super::Zone> {
        self.timezone.as_ref()?.parse().ok()
    }

    /// The station that a platform belongs to. Any other id stands for itself.
    pub fn station<'a>(&'a self, stop: &'a str) -> &'a str {
        let parent = |id: &'a str| {
            self.stops
                .get(id)
                .and_then(|stop| stop.parent.as_deref())
                .unwrap_or(id)
        };
        // A boarding area's parent is a platform.
        parent(parent(stop))
    }

    pub fn route_name<'a>(&'a self, id: &'a str) -> &'a str {
        self.routes
            .get(id)
            .map(Route::name)
            .filter(|name| !name.is_empty())
            .unwrap_or(id)
    }

    pub fn stop_name<'a>(&'a self, id: &'a str) -> &'a str {
        self.stops
            .get(self.station(id))
            .map(|stop| stop.name.as_str())
            .filter(|name| !name.is_empty())
            .unwrap_or(id)
    }

    /// The route and direction that a selector names, outright or through its trip.
    pub fn service_of<'a>(&'a self, selector: &'a Selector) -> (Option<&'a str>, Option<u8>) {
        let index = selector
            .trip
            .as_deref()
            .and_then(|trip| self.trips.get(trip));
        let service = index.and_then(|index| self.services.get(*index as usize));
        let route = selector
            .route
            .as_deref()
            .or(service.map(|(route, _)| route.as_str()));
        (
            route,
            selector
                .direction
                .or(service.and_then(|(_, direction)| *direction)),
        )
    }
}
