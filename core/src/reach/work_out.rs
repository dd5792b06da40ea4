//! Works out an alert's reach, from its targets and its text.

use std::collections::BTreeMap;

use super::model::{Part, Place, Reach, Rule};
use super::named_targets;
use super::narrow::Narrowing;
use super::statement::Setting;
use super::targets::{self, Target};
use super::text::{Clause, Role, Trouble, clauses};
use super::track::{Named, Stations, Track};
use crate::transit::{Alert, Effect, Network, Schedule, Topic};

/// Each clause is read on each target. Past this many pairs the text narrows nothing, which keeps
/// the time in proportion to the alert's size.
const MOST_READINGS: usize = 20_000;
/// The same for a stretch that is looked for on the alert's other routes.
const MOST_OTHER_TRACKS: usize = 12;

impl Reach {
    /// With no `schedule`, a trip falls back to its route.
    pub fn of(alert: &Alert, network: &Network, schedule: Option<&Schedule>) -> Self {
        let mut reach = Self::default();
        let clauses = clauses(alert, network);
        let mut targets = Vec::new();
        if !alert.scope_in_text {
            targets = reach.targets_of_selectors(alert, network, schedule);
        }
        if targets.is_empty() && reach.parts.is_empty() {
            targets = named_targets::of_text(alert, &clauses, network, &mut reach);
        } else if network.stops.is_empty() && alert.stops().is_empty() {
            // Only the text can tie a route's alert to someone who follows stops.
            reach.unplaced_text = Some(alert.full_text());
        }
        let is_too_long = clauses.len() * targets.len() > MOST_READINGS;
        reach.place(
            alert,
            &targets,
            if is_too_long { &[] } else { &clauses },
            network,
        );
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
        for target in targets {
            let track = target
                .whole
                .route
                .as_ref()
                .and_then(|route| tracks[route].as_ref());
            let listed = target.stations(network);
            if alert.topic != Topic::Service {
                self.place_notice(target, listed, track, clauses);
                continue;
            }
            let is_unknown =
                |id: &&_| !network.stops.is_empty() && !network.stops.contains_key::<str>(id);
            if let Some(unknown) = listed
                .iter()
                .map(|id| id.as_str())
                .find(|id| is_unknown(&id))
            {
                self.note(Rule::UnknownStop, unknown);
                self.parts.push(target.whole.clone());
            }
            self.add_stops_off_the_route(target, &listed, track);
            match track {
                Some(track) => Narrowing {
                    target,
                    effect: alert.effect,
                    clauses,
                    setting: Setting {
                        track,
                        all_tracks: &all_tracks,
                        listed: &listed,
                        is_a_trip: target.whole.trip.is_some(),
                    },
                    reach: self,
                    found: Vec::new(),
                }
                .run(),
                None => self.place_without_track(alert, target, clauses),
            }
        }
        self.drop_what_is_covered();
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
                if let Named::One(ids) | Named::Several(ids) = track.find(name, &Stations::new()) {
                    stations.extend(ids);
                }
            }
        }
        let mut part = target.whole.clone();
        if !stations.is_empty() {
            part.place = Place::Stops(stations);
        }
        self.parts.push(part);
    }

    /// Someone who follows a stop hears of any route there, even one that the timetable lacks.
    fn add_stops_off_the_route(
        &mut self,
        target: &Target,
        listed: &Stations,
        track: Option<&Track>,
    ) {
        let mut stations = listed.clone();
        stations.retain(|id| track.is_none_or(|track| !track.has(id)));
        if !stations.is_empty() {
            self.parts.push(Part {
                place: Place::Stops(stations),
                ..target.whole.clone()
            });
        }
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

    /// Drops repeats, and the places on a route that is touched everywhere.
    fn drop_what_is_covered(&mut self) {
        self.parts.sort();
        self.parts.dedup();
        let all = self.parts.clone();
        self.parts.retain(|part| {
            let whole = |direction| Part {
                direction,
                place: Place::Everywhere,
                ..part.clone()
            };
            let is_off_the_route = matches!(part.place, Place::Stops(_));
            let covers = |whole: Part| whole != *part && all.binary_search(&whole).is_ok();
            is_off_the_route || !(covers(whole(None)) || covers(whole(part.direction)))
        });
    }
}
