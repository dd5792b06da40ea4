//! Whether an alert touches a rider's ride.

use std::collections::BTreeSet;

use super::Mismatch;
use super::rider::Rider;
use crate::transit::{Alert, Selector, Severity, Topic, text};

/// The part of an alert's scope that is the rider's.
#[derive(Clone, Debug, Default)]
pub struct Overlap<'a> {
    pub routes: BTreeSet<&'a str>,
    pub stations: BTreeSet<&'a str>,
}

impl<'a> Rider<'a> {
    pub fn overlap(&self, alert: &'a Alert) -> Result<Overlap<'a>, Mismatch> {
        let overlap = self.scope(alert)?;
        self.wants(alert)?;
        Ok(overlap)
    }

    /// For an alert that the rider was told of. Only a move to other routes, stops or the other direction takes it
    /// off the ride: any other miss leaves the trouble standing, and an all-clear would be false.
    pub fn overlap_once_told(&self, alert: &'a Alert) -> Result<Overlap<'a>, Mismatch> {
        match self.scope(alert) {
            Err(miss @ (Mismatch::OtherRoute | Mismatch::OtherStop | Mismatch::OtherDirection)) => {
                Err(miss)
            }
            scope => Ok(scope.unwrap_or_default()),
        }
    }

    fn wants(&self, alert: &Alert) -> Result<(), Mismatch> {
        let spec = self.spec;
        let asked = spec.include.contains(&alert.topic)
            || (alert.topic == Topic::Accessibility && spec.accessibility);
        if alert.topic != Topic::Service && spec.has_filter() && !asked {
            return Err(Mismatch::Topic(alert.topic));
        }
        // A threshold cannot judge what the operator left unsaid, nor overrule a topic that was asked for.
        if !asked
            && alert.effect.is_stated()
            && spec.min_effect.is_some_and(|least| alert.effect < least)
        {
            return Err(Mismatch::MildEffect(alert.effect));
        }
        if !asked
            && alert.severity != Severity::Unknown
            && spec
                .min_severity
                .is_some_and(|least| alert.severity < least)
        {
            return Err(Mismatch::LowSeverity);
        }
        if spec.exclude.is_empty() {
            return Ok(());
        }
        let words = text::fold(&alert.full_text());
        let excluded = spec
            .exclude
            .iter()
            .find(|phrase| text::has_phrase(&words, &text::fold(phrase)));
        excluded.map_or(Ok(()), |phrase| Err(Mismatch::Excluded(phrase.clone())))
    }

    fn scope(&self, alert: &'a Alert) -> Result<Overlap<'a>, Mismatch> {
        if alert.scope_in_text && self.spec.has_filter() {
            return self.scope_from_text(alert);
        }
        if alert.selectors.is_empty() {
            let finding = if alert.scope_in_text {
                Ok(())
            } else {
                self.operator_wide(&Selector::default())
            };
            return finding.map(|()| Overlap::default());
        }
        let network = &*self.operator.network;
        let named_routes: BTreeSet<&str> = alert
            .selectors
            .iter()
            .filter_map(|s| network.service_of(s).0)
            .collect();
        let mut overlap = None;
        let mut nearest_miss = Mismatch::OtherRoute;
        for selector in &alert.selectors {
            match self.selects(selector, &named_routes) {
                Ok(()) => {
                    let overlap = overlap.get_or_insert_with(Overlap::default);
                    overlap.routes.extend(network.service_of(selector).0);
                    overlap
                        .stations
                        .extend(selector.stop.as_deref().map(|stop| network.station(stop)));
                }
                Err(miss) => nearest_miss = nearest_miss.max(miss),
            }
        }
        // With no static GTFS, only the text can tie a route's alert to someone who follows stops alone.
        if overlap.is_none()
            && self.filter.routes.is_empty()
            && network.stops.is_empty()
            && alert.stops().is_empty()
        {
            overlap = self.scope_from_text(alert).ok();
        }
        overlap.ok_or(if self.operator.awaits_network {
            Mismatch::AwaitsNames
        } else {
            nearest_miss
        })
    }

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
            if station
                .is_some_and(|id| !self.filter.stations.is_empty() && !self.filter.has_station(id))
            {
                return Err(Mismatch::OtherStop);
            }
        } else if route.is_none() && station.is_none() && selector.trip.is_none() {
            self.operator_wide(selector)?;
        }
        let ridden = self
            .spec
            .direction
            .or_else(|| self.filter.directions.get(route?).copied());
        if direction
            .zip(ridden)
            .is_some_and(|(theirs, mine)| theirs != mine)
        {
            return Err(Mismatch::OtherDirection);
        }
        Ok(())
    }

    fn rides_route(&self, route: &str, names_a_stop: bool) -> Result<(), Mismatch> {
        // Someone who follows only stops cares about every route there, also one that the timetable lacks.
        let stop_decides = names_a_stop && self.spec.routes.is_empty() && self.spec.from.is_none();
        let stop_decides = stop_decides || (names_a_stop && self.filter.routes.is_empty());
        if stop_decides || self.filter.has_route(route) {
            Ok(())
        } else {
            Err(Mismatch::OtherRoute)
        }
    }

    /// A stop with no route belongs to the routes that the alert names, or else to all that serve it.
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

    /// Whether one of the rider's routes has the selector's route type and agency. What is not known cannot rule it out.
    fn has_route_like(&self, selector: &Selector) -> bool {
        let routes = &self.operator.network.routes;
        let agency = selector
            .agency
            .as_deref()
            .filter(|id| routes.values().any(|r| r.agency.as_deref() == Some(id)));
        let fits = |id: &String| {
            routes.get(id).is_none_or(|route| {
                selector
                    .route_type
                    .zip(route.route_type)
                    .is_none_or(|(a, b)| a == b)
                    && agency
                        .zip(route.agency.as_ref())
                        .is_none_or(|(a, b)| a == b)
            })
        };
        self.filter.routes.is_empty() || self.filter.routes.iter().any(fits)
    }

    fn scope_from_text(&self, alert: &'a Alert) -> Result<Overlap<'a>, Mismatch> {
        let network = &*self.operator.network;
        let routes: BTreeSet<&str> = alert
            .routes()
            .into_iter()
            .filter(|id| self.filter.has_route(id))
            .collect();
        let words = text::fold(&alert.full_text());
        let typed = self
            .spec
            .routes
            .iter()
            .chain(&self.spec.stops)
            .chain(&self.spec.from)
            .chain(&self.spec.to);
        let stations = self
            .filter
            .stations
            .iter()
            .filter(|id| network.stops.contains_key(*id));
        let mut names = typed
            .map(String::as_str)
            .chain(stations.map(|id| network.stop_name(id)));
        let is_named =
            !routes.is_empty() || names.any(|name| text::mentions(&words, &text::fold(name)));
        if is_named {
            Ok(Overlap {
                routes,
                stations: BTreeSet::new(),
            })
        } else {
            Err(Mismatch::NotNamed)
        }
    }
}
