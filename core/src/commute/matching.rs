//! Whether an alert matches a subscription: by its routes and stops, and then by its filters.

use std::collections::BTreeSet;

use super::reason::Mismatch;
use super::rider::Rider;
use crate::transit::{Alert, Selector, is_part_of, name_key, text};

/// The routes and stations of an alert that are also the rider's.
#[derive(Clone, Debug, Default)]
pub struct Overlap<'a> {
    pub routes: BTreeSet<&'a str>,
    pub stations: BTreeSet<&'a str>,
}

impl<'a> Rider<'a> {
    pub fn overlap(&self, alert: &'a Alert) -> Result<Overlap<'a>, Mismatch> {
        let overlap = self.scope(alert)?;
        self.passes_filters(alert)?;
        Ok(overlap)
    }

    /// As `overlap`, for an alert that the rider was told of. It stops matching only when it moves
    /// to other routes, other stops or the other direction. After any other mismatch the disruption
    /// is still there, and an all-clear would be false.
    pub fn overlap_once_told(&self, alert: &'a Alert) -> Result<Overlap<'a>, Mismatch> {
        match self.scope(alert) {
            Err(miss @ (Mismatch::OtherRoute | Mismatch::OtherStop | Mismatch::OtherDirection)) => {
                Err(miss)
            }
            scope => Ok(scope.unwrap_or_default()),
        }
    }

    fn scope(&self, alert: &'a Alert) -> Result<Overlap<'a>, Mismatch> {
        if alert.scope_in_text && self.spec.has_filter() {
            return self.scope_from_text(alert);
        }
        if alert.selectors.is_empty() {
            if !alert.scope_in_text {
                self.operator_wide(&Selector::default())?;
            }
            return Ok(Overlap::default());
        }
        let network = &*self.operator.network;
        let route_of = |selector: &'a Selector| network.service_of(selector).0;
        let named_routes: BTreeSet<&str> = alert.selectors.iter().filter_map(route_of).collect();
        let mut overlap = None;
        let mut nearest_miss = Mismatch::OtherRoute;
        for selector in &alert.selectors {
            match self.selects(selector, &named_routes) {
                Ok(()) => {
                    let station = selector.stop.as_deref().map(|stop| network.station(stop));
                    let overlap = overlap.get_or_insert_with(Overlap::default);
                    overlap.routes.extend(route_of(selector));
                    overlap.stations.extend(station);
                }
                Err(miss) => nearest_miss = nearest_miss.max(miss),
            }
        }
        // With no timetable, only the text can tie a route's alert to someone who follows stops.
        let only_text_can_tell = self.filter.routes.is_empty() && network.stops.is_empty();
        if overlap.is_none() && only_text_can_tell && alert.stops().is_empty() {
            overlap = self.scope_from_text(alert).ok();
        }
        match overlap {
            Some(overlap) => Ok(overlap),
            None if self.operator.awaits_network => Err(Mismatch::AwaitsNames),
            None => Err(nearest_miss),
        }
    }

    /// Whether one selector matches. `named_routes` are those of all the alert's selectors.
    fn selects(&self, selector: &Selector, named_routes: &BTreeSet<&str>) -> Result<(), Mismatch> {
        let network = &*self.operator.network;
        let (route, direction) = network.service_of(selector);
        let station = selector.stop.as_deref().map(|stop| network.station(stop));
        if self.spec.has_filter() {
            match (route, station) {
                (Some(route), _) => self.rides_route(route, station.is_some())?,
                (None, Some(station)) => self.rides_through(station, selector, named_routes)?,
                (None, None) if selector.trip.is_some() => return Err(Mismatch::OtherRoute),
                (None, None) => self.operator_wide(selector)?,
            }
            let has_stations = !self.filter.stations.is_empty();
            if has_stations && station.is_some_and(|id| !self.filter.has_station(id)) {
                return Err(Mismatch::OtherStop);
            }
        } else if route.is_none() && station.is_none() && selector.trip.is_none() {
            self.operator_wide(selector)?;
        }
        let on_this_route = || self.filter.directions.get(route?).copied();
        if differ(direction, self.spec.direction.or_else(on_this_route)) {
            return Err(Mismatch::OtherDirection);
        }
        Ok(())
    }

    fn rides_route(&self, route: &str, names_a_stop: bool) -> Result<(), Mismatch> {
        // Someone who follows only stops cares about every route there, even one that the
        // timetable lacks.
        let follows_only_stops = self.spec.routes.is_empty() && self.spec.from.is_none();
        let stop_decides = names_a_stop && (follows_only_stops || self.filter.routes.is_empty());
        if stop_decides || self.filter.has_route(route) {
            Ok(())
        } else {
            Err(Mismatch::OtherRoute)
        }
    }

    /// A stop with no route stands for the routes that the alert names, or else all that serve it.
    fn rides_through(
        &self,
        station: &str,
        selector: &Selector,
        named_routes: &BTreeSet<&str>,
    ) -> Result<(), Mismatch> {
        if !named_routes.is_empty() {
            let rides_one = named_routes
                .iter()
                .any(|route| self.rides_route(route, true).is_ok());
            return if rides_one {
                Ok(())
            } else {
                Err(Mismatch::OtherRoute)
            };
        }
        if !self.has_route_like(selector) {
            return Err(Mismatch::OtherRoute);
        }
        let routes = &self.operator.network.routes;
        let serves =
            |id: &String| routes.get(id).and_then(|route| route.serves(station)) == Some(true);
        let stop_decides = !self.filter.stations.is_empty();
        if stop_decides || self.filter.routes.iter().any(serves) {
            Ok(())
        } else {
            Err(Mismatch::OtherStop)
        }
    }

    fn operator_wide(&self, selector: &Selector) -> Result<(), Mismatch> {
        if self.spec.operator_wide == Some(false) && selector.route_type.is_none() {
            Err(Mismatch::OperatorWide)
        } else if self.has_route_like(selector) {
            Ok(())
        } else {
            Err(Mismatch::OtherRoute)
        }
    }

    /// Whether one of the rider's routes has the selector's route type and agency. A value that is
    /// not known rules nothing out.
    fn has_route_like(&self, selector: &Selector) -> bool {
        let routes = &self.operator.network.routes;
        let is_known = |id: &&str| routes.values().any(|r| r.agency.as_deref() == Some(id));
        let agency = selector.agency.as_deref().filter(is_known);
        let fits = |id: &String| {
            routes.get(id).is_none_or(|route| {
                !differ(selector.route_type, route.route_type)
                    && !differ(agency, route.agency.as_deref())
            })
        };
        self.filter.routes.is_empty() || self.filter.routes.iter().any(fits)
    }

    fn scope_from_text(&self, alert: &'a Alert) -> Result<Overlap<'a>, Mismatch> {
        let mut routes = alert.routes();
        routes.retain(|id| self.filter.has_route(id));
        if routes.is_empty() && !self.is_named_in(&alert.full_text()) {
            return Err(Mismatch::NotNamed);
        }
        Ok(Overlap {
            routes,
            stations: BTreeSet::new(),
        })
    }

    /// Whether a text has one of the names that the rider typed, or one of their stations.
    fn is_named_in(&self, text: &str) -> bool {
        let spec = self.spec;
        let network = &*self.operator.network;
        let words = text::fold(text);
        let is_named = |name: &str| text::mentions(&words, &text::fold(name));
        let ride_ends = spec.from.iter().chain(&spec.to);
        let mut typed = spec.routes.iter().chain(&spec.stops).chain(ride_ends);
        let is_known_and_named =
            |id: &String| network.stops.contains_key(id) && is_named(network.stop_name(id));
        typed.any(|name| is_named(name))
            || self.filter.stations.iter().any(is_known_and_named)
            || self.is_loosely_named_in(text, &words)
    }

    /// With no timetable to give the operator's own spelling, "central line" is also "Central".
    fn is_loosely_named_in(&self, text: &str, folded: &str) -> bool {
        let mut keys = self.filter.name_keys().peekable();
        if keys.peek().is_none() {
            return false;
        }
        // A number needs the "route" or "bus" beside it, which a key leaves out.
        let without_fillers = name_key(text);
        keys.any(|key| text::mentions(folded, key) || is_part_of(key, &without_fillers))
    }
}

/// Both are known, and they are not the same.
fn differ<T: PartialEq>(a: Option<T>, b: Option<T>) -> bool {
    a.zip(b).is_some_and(|(a, b)| a != b)
}
