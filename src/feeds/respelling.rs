//! Puts a feed's ids of routes and stops as the timetable has them: by the operator's aliases, and
//! else by the rules of [`Network::routes_spelt`].

use linewatch_core::live::{StopUpdate, TripUpdate};
use linewatch_core::transit::{Id, Mode, Network, Route, Schedule, Section, Selector};

use crate::config::Rules;

pub struct Respelling<'a> {
    pub rules: &'a Rules,
    pub network: &'a Network,
}

impl<'a> Respelling<'a> {
    /// One for each variant of its line.
    pub fn selectors(&self, written: &Selector) -> Vec<Selector> {
        let Some(route) = &written.route else {
            return vec![Selector {
                stop: written.stop.as_deref().map(|id| self.stop(id, &[]).into()),
                ..written.clone()
            }];
        };
        let fits = |route: &Route| may_select(written, route, self.network);
        let routes = self.routes(route, written.agency.as_deref(), fits);
        let stop = written.stop.as_deref().map(|id| self.stop(id, &routes));
        let on_route = |route: &&str| Selector {
            route: Some((*route).into()),
            stop: stop.map(Id::from),
            ..written.clone()
        };
        routes.iter().map(on_route).collect()
    }

    /// The same for a section.
    pub fn sections(&self, written: &Section) -> Vec<Section> {
        let routes = self.routes(&written.route, None, |_| true);
        let stops = written.stops.iter().map(|id| self.stop(id, &routes).into());
        let stops = Vec::from_iter(stops);
        let on_route = |route: &&str| Section {
            route: (*route).into(),
            direction: written.direction,
            stops: stops.clone(),
        };
        routes.iter().map(on_route).collect()
    }

    /// Of the variants of a line, the one that has the update's trip.
    pub fn route_of(&self, update: &TripUpdate<'a>, schedule: &Schedule) -> &'a str {
        if update.route_id.is_empty() {
            return update.route_id;
        }
        let mut routes = self.routes(update.route_id, None, |_| true);
        if routes.len() > 1 {
            routes.retain(
                |route| match (schedule.trip(update.trip_id), update.start_time) {
                    (Some(trip), _) => trip.route() == *route,
                    (None, Some(start)) => !schedule.trips_starting(route, start).is_empty(),
                    (None, None) => false,
                },
            );
        }
        match routes[..] {
            [only] => only,
            _ => update.route_id,
        }
    }

    /// `None` if they stand as they are. A feed spells all its stops one way, so the first says
    /// whether the others need looking up.
    pub fn stops_of(&self, update: &TripUpdate<'a>) -> Option<Vec<StopUpdate<'a>>> {
        let first = update.stops.iter().find(|stop| !stop.stop_id.is_empty());
        let is_known = first.is_none_or(|stop| self.network.stops.contains_key(stop.stop_id));
        if is_known && self.rules.stop_aliases.is_empty() {
            return None;
        }
        let respelt = update.stops.iter().map(|stop| StopUpdate {
            stop_id: self.stop(stop.stop_id, &[]),
            assigned_stop_id: self.stop(stop.assigned_stop_id, &[]),
            ..*stop
        });
        Some(respelt.collect())
    }

    /// Never none: an id that stands for no route stays as it is.
    fn routes<'w>(
        &self,
        written: &'w str,
        agency: Option<&str>,
        fits: impl Fn(&Route) -> bool,
    ) -> Vec<&'w str>
    where
        'a: 'w,
    {
        if let Some(alias) = self.rules.route_aliases.get(written) {
            return vec![alias];
        }
        // In a shared feed, a bare `12` may be the id of another agency's route, and not our name.
        if let Some(shared) = &self.rules.shared_feed
            && !written.contains([':', '_'])
            && !shared
                .agencies
                .iter()
                .any(|own| Some(own.as_str()) == agency)
        {
            return vec![written];
        }
        let mut found = self.network.routes_spelt(written, fits);
        found.retain(|id| !self.is_a_namesake(written, id));
        if found.is_empty() {
            vec![written]
        } else {
            found
        }
    }

    /// In a shared feed, `BAY:12` is no spelling of `VL:12` or of `12`, though the timetable may
    /// hold no route of BAY.
    fn is_a_namesake(&self, written: &str, found: &str) -> bool {
        let Some(shared) = self.rules.shared_feed.as_ref().filter(|_| written != found) else {
            return false;
        };
        let has_own_prefix = |id: &str| {
            let (prefix, _) = id.split_once(':')?;
            Some(shared.agencies.iter().any(|own| own == prefix))
        };
        has_own_prefix(written) == Some(false)
            && (has_own_prefix(found) == Some(true) || written.matches(':').count() == 1)
    }

    /// A wrong stop would keep the alert from those whom it touches, so one that is found by its
    /// code must be on one of the `routes`, if any are named.
    fn stop<'w>(&self, written: &'w str, routes: &[&str]) -> &'w str
    where
        'a: 'w,
    {
        if let Some(alias) = self.rules.stop_aliases.get(written) {
            return alias;
        }
        let network = self.network;
        let is_served = |stop: &&str| {
            let serves = |id: &&str| network.routes.get(*id)?.serves(network.station(stop));
            routes.is_empty() || routes.iter().any(|id| serves(id) != Some(false))
        };
        let found = network.stop_spelt(written);
        let found = found.filter(|id| !self.is_a_namesake(written, id));
        found
            .filter(|stop| *stop == written || is_served(stop))
            .unwrap_or(written)
    }
}

/// Whether the route has the selector's mode and agency, as far as both are known.
fn may_select(selector: &Selector, route: &Route, network: &Network) -> bool {
    let [mode, of_route] = [selector.route_type, route.route_type].map(|it| it.and_then(Mode::of));
    let agency = selector.agency.as_deref();
    let agency = agency.filter(|id| network.agencies.contains_key(*id));
    mode.zip(of_route).is_none_or(|(own, other)| own == other)
        && agency
            .zip(route.agency.as_deref())
            .is_none_or(|(own, other)| own == other)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::SharedFeed;

    #[test]
    fn in_a_shared_feed_a_short_name_counts_only_beside_the_operators_own_agency() {
        let mut network = Network::default();
        let route = Route {
            short_name: "12".into(),
            ..Route::default()
        };
        network.routes.insert("v12".into(), route);
        let rules = &Rules {
            shared_feed: Some(SharedFeed {
                agencies: vec!["vale".into()],
                has_timetable: true,
            }),
            ..Rules::default()
        };
        let network = &network;
        for (agency, expected) in [(Some("vale"), "v12"), (Some("bay"), "12"), (None, "12")] {
            let written = Selector {
                agency: agency.map(Id::from),
                ..Selector::route("12")
            };
            let respelt = Respelling { rules, network }.selectors(&written);
            assert_eq!(respelt[0].route.as_deref(), Some(expected), "{agency:?}");
        }
    }
}
