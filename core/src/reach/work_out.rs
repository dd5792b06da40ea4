//! Works out an alert's reach, from its targets and its text.

use std::collections::BTreeMap;

use super::model::{Part, Place, Reach, Rule, Said};
use super::named_targets;
use super::narrow::Narrowing;
use super::parts::{self, Parts};
use super::statement::Setting;
use super::targets::{self, Target};
use super::text::{Clause, Role, Trouble, clauses};
use super::track::{Stations, Track};
use crate::transit::{Alert, Effect, Id, Network, Schedule, Topic};

/// Past this many clauses, or pairs of a clause and a target, the text narrows nothing. That keeps
/// the time in proportion to the alert's size.
const MOST_CLAUSES: usize = 200;
const MOST_READINGS: usize = 20_000;
/// The same for a stretch that is looked for on the alert's other routes.
const MOST_OTHER_TRACKS: usize = 12;

impl Reach {
    /// With no `schedule`, a trip falls back to its route.
    pub fn of(alert: &Alert, network: &Network, schedule: Option<&Schedule>) -> Self {
        let mut reach = Self::default();
        let clauses = clauses(alert, network);
        reach.said = said_in_header(&clauses);
        let mut targets = Vec::new();
        if !alert.scope_in_text {
            targets = reach.targets_of_selectors(alert, network, schedule);
        }
        if targets.is_empty() && reach.parts.is_empty() {
            targets = named_targets::of_text(alert, &clauses, network, &mut reach);
        }
        if clauses.len() > MOST_CLAUSES || clauses.len() * targets.len() > MOST_READINGS {
            reach.note(Rule::Unsure, "");
            reach
                .parts
                .extend(targets.into_iter().map(|target| target.whole));
        } else {
            reach.place(alert, &targets, &clauses, network);
        }
        reach
    }

    /// The most that the selectors can mean, whatever the text says.
    pub fn widest(alert: &Alert, network: &Network) -> Self {
        let mut reach = Self::default();
        for mut target in reach.targets_of_selectors(alert, network, None) {
            let track = target
                .whole
                .route
                .as_ref()
                .and_then(|id| Track::of(id, network));
            if !target.is_listed_whole {
                let listed = target.stations(network);
                target.whole.place = match track {
                    Some(track) => track.place(track.between(&listed)),
                    None => Place::Stops(listed),
                };
            }
            reach.parts.push(target.whole);
        }
        reach
    }

    fn targets_of_selectors(
        &mut self,
        alert: &Alert,
        network: &Network,
        schedule: Option<&Schedule>,
    ) -> Vec<Target> {
        if alert.selectors.is_empty() {
            self.parts.push(Part::default());
        }
        targets::of_selectors(alert, network, schedule, self)
    }

    fn place(&mut self, alert: &Alert, targets: &[Target], clauses: &[Clause], network: &Network) {
        let mut tracks = BTreeMap::new();
        for route in targets
            .iter()
            .filter_map(|target| target.whole.route.as_ref())
        {
            tracks
                .entry(route)
                .or_insert_with(|| Track::of(route, network));
        }
        let all_tracks: Vec<&Track> = tracks.values().flatten().take(MOST_OTHER_TRACKS).collect();
        let mut off_the_route = Vec::new();
        for target in targets {
            let route = target.whole.route.as_ref();
            let track = route.and_then(|route| tracks.get(route)?.as_ref());
            let listed = target.stations(network);
            if alert.topic != Topic::Service {
                self.place_notice(target, listed, track, clauses);
                continue;
            }
            off_the_route.extend(stops_off_the_route(target, &listed, track));
            let is_unknown = |id: &&Id| !network.stops.contains_key(id.as_str());
            if let Some(id) = listed
                .iter()
                .find(is_unknown)
                .filter(|_| !network.stops.is_empty())
            {
                self.note(Rule::UnknownStop, id);
                self.parts.push(target.whole.clone());
            }
            match route.zip(track) {
                Some((route, track)) => {
                    let setting = Setting {
                        track,
                        all_tracks: &all_tracks,
                        listed: &listed,
                        is_a_trip: target.whole.trip.is_some(),
                    };
                    self.place_on_track(alert, target, route, setting, clauses);
                }
                None => self.place_without_track(alert, target, clauses),
            }
        }
        parts::drop_covered(&mut self.parts);
        self.parts.extend(off_the_route);
    }

    fn place_on_track(
        &mut self,
        alert: &Alert,
        target: &Target,
        route: &Id,
        setting: Setting,
        clauses: &[Clause],
    ) {
        let parts = Parts {
            target,
            track: setting.track,
            is_both_ways: clauses.iter().any(|clause| clause.is_both_ways),
        };
        let narrowing = Narrowing {
            target,
            route,
            effect: alert.effect,
            clauses,
            setting,
            reach: self,
            found: Vec::new(),
        };
        for found in narrowing.run() {
            parts.add(found, self);
        }
    }

    /// A lift or a car park matters only to those who use its station, whichever way they go.
    fn place_notice(
        &mut self,
        target: &Target,
        mut stations: Stations,
        track: Option<&Track>,
        clauses: &[Clause],
    ) {
        if let Some(track) = track.filter(|_| stations.is_empty()) {
            let header = clauses.iter().filter(|clause| clause.is_in_header);
            for name in header.flat_map(Clause::stations) {
                stations.extend(track.find(name, &Stations::new()).into_stations());
            }
        }
        let mut part = target.whole.clone();
        if !stations.is_empty() {
            part.place = Place::Stops(stations);
        }
        self.parts.push(part);
    }

    /// With no order of stops, all that can be said is that a delay spreads.
    fn place_without_track(&mut self, alert: &Alert, target: &Target, clauses: &[Clause]) {
        let is_delay = |clause: &Clause| {
            clause.role == Role::Trouble && clause.troubles().any(|t| t == Trouble::Delayed)
        };
        if target.is_listed_whole || alert.effect == Effect::Delays || clauses.iter().any(is_delay)
        {
            self.parts.push(target.whole.clone());
        }
    }
}

/// Someone who follows a stop hears of any route there, even one that the timetable lacks.
fn stops_off_the_route(target: &Target, listed: &Stations, track: Option<&Track>) -> Option<Part> {
    let mut stations = listed.clone();
    stations.retain(|id| track.is_none_or(|track| !track.has(id)));
    (!stations.is_empty()).then(|| Part {
        place: Place::Stops(stations),
        ..target.whole.clone()
    })
}

fn said_in_header(clauses: &[Clause]) -> Option<Said> {
    let reports = clauses
        .iter()
        .filter(|it| it.is_in_header && it.role == Role::Trouble);
    let said = |trouble| match trouble {
        Trouble::Delayed => Some(Said::Delayed),
        Trouble::Diverted => Some(Said::Diverted),
        Trouble::Skipped => Some(Said::Skipped),
        Trouble::Cancelled | Trouble::Closed => Some(Said::Dropped),
        Trouble::Suspended | Trouble::Replaced => Some(Said::Suspended),
        Trouble::Thinned | Trouble::TurnsBack | Trouble::AlsoStops | Trouble::Boarding => None,
    };
    reports.flat_map(Clause::troubles).filter_map(said).max()
}
