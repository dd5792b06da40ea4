//! The routes, stops and stop patterns of an operator's timetable.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::OnceLock;

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize, Serializer};

use super::alert::{Selector, is_default};
use super::calendar::{Lapse, ServiceDays};
use super::feed_ids::{RouteIndex, StopIndex};
use super::names::Names;
use super::running::{RunningDays, Spell};
use super::spellings::Spellings;
use super::text;
use super::time::Zone;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Network {
    pub timezone: Option<String>,
    /// Each agency's name by its id, also of those with no routes.
    #[serde(skip_serializing_if = "is_default")]
    pub agencies: BTreeMap<String, String>,
    /// `None` if the timetable has no calendar.
    #[serde(skip_serializing_if = "is_default")]
    pub service_days: Option<ServiceDays>,
    /// The weekdays on which it runs a weekend's service.
    #[serde(skip_serializing_if = "is_default")]
    pub holidays: BTreeSet<Date>,
    /// The days on which the patterns' spells run.
    #[serde(skip_serializing_if = "is_default")]
    pub calendars: Vec<RunningDays>,
    /// What transfers.txt says of changing between two stations, for every route.
    #[serde(skip_serializing_if = "is_default")]
    pub changes: Vec<StationChange>,
    pub routes: BTreeMap<String, Route>,
    pub stops: BTreeMap<String, Stop>,
    /// Each trip's route and direction, as an index into `services`.
    #[serde(serialize_with = "in_order")]
    pub trips: HashMap<String, u32>,
    pub services: Vec<(String, Option<u8>)>,
    /// By table, how many rows could not be used in full. Those of a table that lacks a heading are
    /// under both names: `agency.txt:agency_timezone`.
    #[serde(skip_serializing_if = "is_default")]
    pub bad_rows: BTreeMap<String, usize>,
    #[serde(skip)]
    pub(super) names: OnceLock<Names>,
    #[serde(skip)]
    pub(super) spellings: OnceLock<Spellings>,
    #[serde(skip)]
    pub(super) hubs: OnceLock<Vec<Position>>,
    #[serde(skip)]
    pub(super) route_index: OnceLock<RouteIndex>,
    #[serde(skip)]
    pub(super) stop_index: OnceLock<StopIndex>,
}

/// A timetable is stored under a digest of its bytes, so equal timetables must give equal bytes.
fn in_order<S: Serializer>(trips: &HashMap<String, u32>, out: S) -> Result<S::Ok, S::Error> {
    let mut sorted: Vec<_> = trips.iter().collect();
    sorted.sort_unstable();
    out.collect_map(sorted)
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
    /// The stops, as trips name them, at which it calls in one direction only.
    #[serde(skip_serializing_if = "is_default")]
    pub platforms: BTreeMap<String, u8>,
}

/// One sequence of stations that some trip of a route calls at.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Pattern {
    pub direction: Option<u8>,
    pub stations: Vec<String>,
    /// Those of its trips, also of the ones that run only a part of it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub headsigns: Vec<String>,
    /// The indexes of the stations at which none of its trips picks up.
    #[serde(default, skip_serializing_if = "is_default")]
    pub no_pickup: Vec<usize>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub no_drop_off: Vec<usize>,
    /// When one of its trips is at each station, in seconds from the first. It may be empty.
    #[serde(default, skip_serializing_if = "is_default")]
    pub seconds: Vec<u32>,
    /// How many trips run along it in a week, or 0 if that is not known.
    #[serde(default, skip_serializing_if = "is_default")]
    pub weekly_trips: u32,
    /// In order. Empty if the timetable gives no times.
    #[serde(default, skip_serializing_if = "is_default")]
    pub spells: Vec<Spell>,
}

/// A change from one station to another, or within one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct StationChange {
    pub from: String,
    pub to: String,
    /// `None` if it cannot be made.
    pub seconds: Option<u32>,
}

impl Pattern {
    /// About how long it takes from one index of `stations` to a later one.
    pub fn seconds_between(&self, first: usize, last: usize) -> u32 {
        const WITH_NO_TIMES: u32 = 180;
        match self.seconds.get(first).zip(self.seconds.get(last)) {
            Some((leaves, arrives)) => arrives.saturating_sub(*leaves),
            None => last.saturating_sub(first) as u32 * WITH_NO_TIMES,
        }
    }

    /// Whether a rider can board at `stations[index]`.
    pub fn picks_up(&self, index: usize) -> bool {
        !self.no_pickup.contains(&index)
    }

    /// Whether a rider can leave at `stations[index]`.
    pub fn drops_off(&self, index: usize) -> bool {
        !self.no_drop_off.contains(&index)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Stop {
    pub name: String,
    #[serde(skip_serializing_if = "is_default")]
    pub parent: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub position: Option<Position>,
    /// The number on the stop's sign.
    #[serde(skip_serializing_if = "is_default")]
    pub code: Option<String>,
    /// Whether a wheelchair can board here, if the timetable says.
    #[serde(skip_serializing_if = "is_default")]
    pub step_free: Option<bool>,
}

/// Latitude and longitude, in millionths of a degree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position(i32, i32);

const METRES_PER_UNIT: f64 = 0.111_195;

impl Position {
    /// `None` if it is not on the globe, or is the 0, 0 that exporters write for "unknown".
    pub fn new(latitude: f64, longitude: f64) -> Option<Self> {
        let is_on_the_globe = latitude.abs() <= 90.0 && longitude.abs() <= 180.0;
        let position = Self((latitude * 1e6) as i32, (longitude * 1e6) as i32);
        (is_on_the_globe && position != Self(0, 0)).then_some(position)
    }

    /// Metres to the north and to the east. It treats the ground as flat, which is exact enough
    /// within a region.
    pub fn offset_to(self, other: Self) -> [f64; 2] {
        let latitude = (f64::from(self.0) / 1e6).to_radians();
        let north = f64::from(other.0 - self.0);
        let east = f64::from(other.1 - self.1) * latitude.cos();
        [north * METRES_PER_UNIT, east * METRES_PER_UNIT]
    }

    /// Its square in a grid. Squares are `metres` high, and narrower towards the poles.
    pub fn square(self, metres: f64) -> [i32; 2] {
        let side = (metres / METRES_PER_UNIT) as i32;
        [self.0.div_euclid(side), self.1.div_euclid(side)]
    }

    /// The squares that hold all that is within `metres` of it.
    pub fn squares_around(self, metres: f64) -> impl Iterator<Item = [i32; 2]> {
        let [row, column] = self.square(metres);
        let latitude = (f64::from(self.0) / 1e6).to_radians();
        let columns = (1.0 / latitude.cos().max(0.1)).ceil() as i32;
        let in_row = move |row| (column - columns..=column + columns).map(move |it| [row, it]);
        (row - 1..=row + 1).flat_map(in_row)
    }

    pub fn metres_to(self, other: Self) -> f64 {
        let [north, east] = self.offset_to(other);
        north.hypot(east)
    }
}

impl Route {
    /// What riders call it: buses go by their number, and lines by their name.
    pub fn name(&self) -> &str {
        if !self.short_name.is_empty() && self.goes_by_short_name() {
            &self.short_name
        } else {
            &self.long_name
        }
    }

    fn goes_by_short_name(&self) -> bool {
        let short = self.short_name.as_str();
        let long = self.long_name.as_str();
        // Riders say "the A" and not "8 Avenue Express". But "B" only abbreviates "Green Line B",
        // and "R" abbreviates "Red".
        let abbreviates = long.starts_with(short) || text::words(long).any(|word| word == short);
        let is_a_letter = short.chars().count() == 1 && !abbreviates;
        let is_a_number = short.starts_with(|c: char| c.is_ascii_digit());
        let is_a_bus = matches!(self.route_type, Some(3 | 700..=799));
        let long_name_lists_ends = long.contains(" - ") || long.contains(" to ");
        let long_name_is_unusable = long.is_empty() || long.chars().count() > 24;
        is_a_letter || is_a_number || is_a_bus || long_name_lists_ends || long_name_is_unusable
    }

    /// Whether it calls at the station, if the timetable is known.
    pub fn serves(&self, station: &str) -> Option<bool> {
        let calls = |pattern: &Pattern| pattern.stations.iter().any(|id| id == station);
        (!self.patterns.is_empty()).then(|| self.patterns.iter().any(calls))
    }
}

impl Network {
    pub fn zone(&self) -> Option<Zone> {
        self.timezone.as_ref()?.parse().ok()
    }

    /// Whether the timetable has run out or has not begun.
    pub fn lapse_at(&self, now: Timestamp) -> Option<Lapse> {
        self.service_days?
            .lapse_at(now, &self.zone().unwrap_or_default())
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
