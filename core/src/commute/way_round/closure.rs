//! What the operator's alerts say cannot be ridden. Where that is unsure, it counts as closed.

use crate::commute::situation::OperatorView;
use crate::incident::Tracked;
use crate::reach::{Part, Place, Said};
use crate::transit::{Effect, Extent, Id, Network, Pattern, Period, Route, Topic};

/// Whether it says that some of a route does not run, for more than single trips.
pub fn suspends(tracked: &Tracked, network: &Network) -> bool {
    let reach = tracked.reach_on(network);
    let is_at_unknown_stops = |part: &Part| {
        let is_of_a_place = matches!(tracked.alert.extent, Extent::Stops | Extent::Place);
        is_of_a_place && part.place == Place::Everywhere
    };
    let is_cut = |part: &Part| part.trip.is_none() && !is_at_unknown_stops(part);
    is_about_running(tracked)
        && tracked.alert.extent != Extent::Resumed
        && says_no_service(tracked, reach.said)
        && reach.parts.iter().any(is_cut)
}

fn is_about_running(tracked: &Tracked) -> bool {
    let alert = &tracked.alert;
    let is_about_less = matches!(alert.extent, Extent::Lift | Extent::Amenity | Extent::Trips);
    alert.topic == Topic::Service && !is_about_less
}

fn says_no_service(tracked: &Tracked, said: Option<Said>) -> bool {
    tracked.alert.shown_effect() == Effect::NoService || said == Some(Said::Suspended)
}

/// The parts of the reach of every alert that closes something in that period.
pub fn all_during(operator: &OperatorView, period: Period, is_step_free: bool) -> Vec<Part> {
    let mut closures = Vec::new();
    for tracked in operator.incidents.values().flat_map(|it| it.live()) {
        if !tracked.impact().any(|impact| impact.overlaps(period)) {
            continue;
        }
        let reach = tracked.reach_on(&operator.network);
        let alert = &tracked.alert;
        let is_a_lift = alert.topic == Topic::Accessibility || alert.extent == Extent::Lift;
        let is_diverted = alert.effect == Effect::Detour || reach.said == Some(Said::Diverted);
        for part in reach.parts.iter().filter(|part| part.trip.is_none()) {
            let has_a_place = part.place != Place::Everywhere;
            let may_be_closed =
                reach.said >= Some(Said::Skipped) && (has_a_place || part.route.is_some());
            if is_about_running(tracked) && (says_no_service(tracked, reach.said) || may_be_closed)
            {
                closures.push(part.clone());
            } else if has_a_place && ((is_a_lift && is_step_free) || is_diverted) {
                // Vehicles get through, but these stops may be of no use.
                closures.push(Part {
                    place: Place::Stops(part.place.stations().cloned().collect()),
                    ..part.clone()
                });
            }
        }
    }
    closures
}

impl Part {
    pub(super) fn holds_for(&self, route: &str, pattern: &Pattern, network: &Network) -> bool {
        let is_its_route = match &self.route {
            Some(own) => own.eq_ignore_ascii_case(route),
            None => self.may_be_about(route, network),
        };
        let directions = self.direction.zip(pattern.direction);
        is_its_route && directions.is_none_or(|(own, other)| own == other)
    }

    pub(super) fn closes_stop(&self, station: &str) -> bool {
        matches!(&self.place, Place::Stops(stations) if stations.contains(station))
    }

    /// Whether a trip cannot run between two consecutive calls.
    pub(super) fn closes_hop(&self, [from, to]: [&str; 2], route: &Route) -> bool {
        let (stations, passed_between) = match &self.place {
            Place::Everywhere => return true,
            Place::Stops(_) => return false,
            Place::Track {
                stations,
                passed_between,
                ..
            } => (stations, passed_between),
        };
        match (stations.contains(from), stations.contains(to)) {
            (true, true) => true,
            (true, false) => !self.is_still_served_from(from, to, route),
            (false, true) => !self.is_still_served_from(to, from, route),
            (false, false) => passed_between.contains(&[Id::from(from), Id::from(to)]),
        }
    }

    /// Trains still come to each end of "no trains between A and B", but only from its outer side.
    fn is_still_served_from(&self, end: &str, outside: &str, route: &Route) -> bool {
        let far_end = match &self.cut {
            Some([one, other] | [other, one]) if one == end => other,
            _ => return false,
        };
        route.patterns.iter().any(|pattern| {
            let place = |id: &str| pattern.stations.iter().position(|own| own == id);
            match [outside, end, far_end].map(place) {
                [Some(outside), Some(end), Some(far_end)] => (outside < end) == (end < far_end),
                _ => false,
            }
        })
    }
}
