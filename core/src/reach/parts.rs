//! Turns what was found on a target into parts, with the direction that its platforms give.

use std::collections::BTreeMap;

use super::model::{Part, Place, Reach, Rule};
use super::narrow::Finding;
use super::statement::Acts;
use super::targets::Target;
use super::track::{Stations, Track};

pub struct Parts<'a> {
    pub target: &'a Target,
    pub track: &'a Track<'a>,
    /// The text says "in both directions", which overrules the platforms.
    pub is_both_ways: bool,
}

impl Parts<'_> {
    pub fn add(&self, found: Finding, reach: &mut Reach) {
        let of_all = self.platform_direction(|_| true);
        let of_all = of_all.filter(|_| !self.target.is_listed_whole);
        let places = match found.acts {
            Acts::AlongTheRoute => vec![(of_all, Place::Everywhere)],
            Acts::OnTheTrack => vec![(of_all, self.track.place(found.stations))],
            Acts::AtStops => self.by_platform(found.stations),
        };
        let whole = &self.target.whole;
        for (of_platforms, place) in places {
            let direction = match (found.direction, of_platforms) {
                _ if whole.direction.is_some() => whole.direction,
                (Some(in_words), Some(other)) if in_words != other => None,
                (None, Some(_)) => {
                    reach.note(Rule::PlatformDirection, "");
                    of_platforms
                }
                (in_words, _) => in_words,
            };
            reach.parts.push(Part {
                direction,
                place,
                cut: found.cut.clone(),
                ..whole.clone()
            });
        }
    }

    fn by_platform(&self, stations: Stations) -> Vec<(Option<u8>, Place)> {
        let mut groups: BTreeMap<Option<u8>, Stations> = BTreeMap::new();
        for station in stations {
            let direction = self.platform_direction(|other| other == station);
            groups.entry(direction).or_default().insert(station);
        }
        let as_place = |(direction, stations)| (direction, Place::Stops(stations));
        groups.into_iter().map(as_place).collect()
    }

    /// The direction of the feed's platforms at the wanted stations, if they are all one way's.
    fn platform_direction(&self, is_wanted: impl Fn(&str) -> bool) -> Option<u8> {
        let network = self.track.network;
        let stops = self.target.stops.iter();
        let wanted = stops.filter(|stop| is_wanted(network.station(stop)));
        let mut directions = wanted.map(|stop| {
            let is_a_platform = network.station(stop) != stop.as_str();
            let direction = self.track.route.platforms.get(stop.as_str());
            direction.copied().filter(|_| is_a_platform)
        });
        let first = directions.next()?;
        first.filter(|_| !self.is_both_ways && directions.all(|other| other == first))
    }
}

/// Drops repeats, and each part that touches nobody whom another does not.
pub fn drop_covered(parts: &mut Vec<Part>) {
    parts.sort();
    // Of two that differ only in `cut`, the later has one.
    parts.reverse();
    parts.dedup_by(|a, b| {
        Part {
            cut: b.cut.clone(),
            ..a.clone()
        } == *b
    });
    parts.reverse();
    let is_same_service =
        |a: &Part, b: &Part| a.route == b.route && a.agency == b.agency && a.mode == b.mode;
    let mut kept = Vec::new();
    for group in parts.chunk_by(is_same_service) {
        // A route with hundreds of trips has few parts that could cover another.
        let wide = group.iter().filter(|part| part.trip.is_none());
        let is_covered = |part: &&Part| {
            let same_trip = group
                .iter()
                .filter(|other| part.trip.is_some() && other.trip == part.trip);
            wide.clone()
                .chain(same_trip)
                .any(|other| other != *part && covers(other, part))
        };
        kept.extend(group.iter().filter(|part| !is_covered(part)).cloned());
    }
    *parts = kept;
}

fn covers(wide: &Part, narrow: &Part) -> bool {
    let has_its_place = match (&wide.place, &narrow.place) {
        (Place::Everywhere, _) => true,
        (Place::Stops(all), Place::Stops(some)) => some.is_subset(all),
        (Place::Track { stations: all, .. }, Place::Stops(some)) => some.is_subset(all),
        (Place::Track { stations: all, .. }, Place::Track { stations: some, .. }) => {
            some.is_subset(all)
        }
        _ => false,
    };
    has_its_place && (wide.direction.is_none() || wide.direction == narrow.direction)
}
