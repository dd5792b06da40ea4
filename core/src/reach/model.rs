//! An alert's reach, as it is stored and matched against rides.

use std::collections::BTreeSet;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::transit::{Id, Mode, Timetable, is_default, text};

/// Raise it when a change to the rules or to their words can change an alert's reach. Stored
/// reach is then worked out again.
const RULES_VERSION: u32 = 1;
/// Bounds what is stored with each alert.
const MOST_EVIDENCE: usize = 12;
const LONGEST_QUOTE: usize = 140;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reach {
    /// Alternatives. With none, the alert names nothing that we know.
    pub parts: Vec<Part>,
    /// Where there is no timetable to find names in: the text without its advice, in which each
    /// rider's own names are looked for.
    #[serde(skip_serializing_if = "is_default")]
    pub unplaced_text: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub evidence: Vec<Evidence>,
    #[serde(skip_serializing_if = "is_default")]
    pub said: Option<Said>,
    pub basis: Basis,
}

/// The worst trouble that an alert's header reports, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Said {
    Delayed,
    Diverted,
    Skipped,
    /// Something is closed or cancelled, which may be any part of the service.
    Dropped,
    Suspended,
}

/// What a stored reach was worked out from, apart from its alert.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Basis {
    /// `Timetable::digest`.
    pub timetable: u64,
    pub rules: u32,
}

impl Basis {
    pub fn of(timetable: &Timetable) -> Self {
        Self {
            timetable: timetable.digest,
            rules: RULES_VERSION,
        }
    }
}

/// The fields that are set must all apply. With none set, it is the whole operator.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct Part {
    #[serde(skip_serializing_if = "is_default")]
    pub agency: Option<Id>,
    #[serde(skip_serializing_if = "is_default")]
    pub mode: Option<Mode>,
    #[serde(skip_serializing_if = "is_default")]
    pub route: Option<Id>,
    #[serde(skip_serializing_if = "is_default")]
    pub direction: Option<u8>,
    #[serde(skip_serializing_if = "is_default")]
    pub trip: Option<TripRun>,
    #[serde(skip_serializing_if = "is_default")]
    pub place: Place,
    /// The two stations between which the text says that nothing runs, if that is this place.
    #[serde(skip_serializing_if = "is_default")]
    pub cut: Option<[Id; 2]>,
}

/// All ids are of stations, and never of platforms.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Place {
    #[default]
    Everywhere,
    /// It touches those who board or leave at one of these.
    Stops(BTreeSet<Id>),
    /// It touches all who come to one of `stations`, or pass them.
    Track {
        stations: BTreeSet<Id>,
        /// The two ends, where it is one stretch.
        #[serde(default, skip_serializing_if = "is_default")]
        ends: Option<[Id; 2]>,
        /// Consecutive calls of an express that passes all of `stations` without stopping.
        #[serde(default, skip_serializing_if = "is_default")]
        passed_between: BTreeSet<[Id; 2]>,
    },
}

/// A trip, with as much of the schedule as matching needs. So no plan waits for a schedule.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct TripRun {
    pub id: Id,
    /// The service day. With none, it is meant on every day of the alert's periods.
    #[serde(skip_serializing_if = "is_default")]
    pub date: Option<Date>,
    /// Empty if the timetable lacks the trip.
    #[serde(skip_serializing_if = "is_default")]
    pub calls: Vec<TripCall>,
}

/// A station, and when the trip leaves it in seconds of the service day, if that is known.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TripCall(pub Id, pub Option<i32>);

/// How much of a route a part is, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Touch {
    Trip,
    Stop,
    Stretch,
    Route,
}

/// A rule that shaped the reach, and the words or id that it went by.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub rule: Rule,
    #[serde(default, skip_serializing_if = "is_default")]
    pub quote: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    /// The feed has no selectors, and the text names routes, stops or modes.
    NamedInText,
    OnTheTrack,
    AtStops,
    RunsOnly,
    WholeRoute,
    DelaySpreads,
    RestRunsWell,
    Direction,
    PlatformDirection,
    BetweenListedStops,
    OnlyInAdvice,
    /// The text may name a place that we cannot find, so it narrows nothing.
    Unsure,
    UnknownStop,
    UnknownTrip,
}

impl Reach {
    pub fn routes(&self) -> BTreeSet<&str> {
        let routes = self.parts.iter().filter_map(|part| part.route.as_deref());
        routes.collect()
    }

    pub(super) fn note(&mut self, rule: Rule, quote: &str) {
        if self.evidence.len() < MOST_EVIDENCE {
            let quote = text::shorten(quote, LONGEST_QUOTE);
            let evidence = Evidence { rule, quote };
            if !self.evidence.contains(&evidence) {
                self.evidence.push(evidence);
            }
        }
    }
}

impl Part {
    pub fn touch(&self) -> Touch {
        match self.place {
            _ if self.trip.is_some() => Touch::Trip,
            Place::Stops(_) => Touch::Stop,
            Place::Track { .. } => Touch::Stretch,
            Place::Everywhere => Touch::Route,
        }
    }
}

impl Place {
    /// Empty for `Everywhere`.
    pub fn stations(&self) -> impl Iterator<Item = &Id> {
        let stations = match self {
            Self::Everywhere => None,
            Self::Stops(stations) | Self::Track { stations, .. } => Some(stations),
        };
        stations.into_iter().flatten()
    }
}
