//! Whether an alert matches a subscription: by its reach, and then by the rider's filters.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::reason::Mismatch;
use super::rider::Rider;
use crate::incident::Tracked;
use crate::reach::{Part, Place, Reach, Touch};
use crate::transit::{Alert, Id, is_part_of, name_key, text};

/// What an alert has in common with one rider.
#[derive(Clone, Debug, Default)]
pub struct Overlap<'a> {
    pub routes: BTreeSet<Id>,
    /// Of the stops that the feed lists, the stations that are the rider's.
    pub stations: BTreeSet<&'a str>,
    pub touches: BTreeSet<Touch>,
    /// The places of the parts that touch the rider, apart from whole routes.
    pub places: Vec<Place>,
    /// `Part::cut` of each part that touches the rider.
    pub cuts: BTreeSet<Option<[Id; 2]>>,
    /// Some part that touches the rider is in one direction only.
    pub is_one_way: bool,
}

impl<'a> Rider<'a> {
    pub fn overlap(&self, tracked: &'a Tracked) -> Result<Overlap<'a>, Mismatch> {
        let overlap = self.scope(&tracked.alert, &self.reach_of(tracked))?;
        self.passes_filters(&tracked.alert)?;
        Ok(overlap)
    }

    /// As `overlap`, for an alert that the rider was told of. It stops matching only when its
    /// selectors move to other routes, other stops or the other direction. After any other mismatch
    /// the disruption may still be there, and an all-clear could be false.
    pub fn overlap_once_told(&self, tracked: &'a Tracked) -> Result<Overlap<'a>, Mismatch> {
        let alert = &tracked.alert;
        let miss = match self.scope(alert, &self.reach_of(tracked)) {
            Ok(overlap) => return Ok(overlap),
            Err(miss) => miss,
        };
        let is_elsewhere = |miss: &Mismatch| {
            matches!(
                miss,
                Mismatch::OtherRoute | Mismatch::OtherStop | Mismatch::OtherDirection
            )
        };
        if alert.scope_in_text || !is_elsewhere(&miss) {
            return Ok(Overlap::default());
        }
        match self.scope(alert, &Reach::widest(alert, &self.operator.network)) {
            Err(widest_miss) if is_elsewhere(&widest_miss) => Err(miss),
            _ => Ok(Overlap::default()),
        }
    }

    pub(super) fn reach_of(&self, tracked: &'a Tracked) -> Cow<'a, Reach> {
        tracked.reach_on(&self.operator.network)
    }

    fn scope(&self, alert: &'a Alert, reach: &Reach) -> Result<Overlap<'a>, Mismatch> {
        let mut overlap = Overlap::default();
        let mut nearest_miss = Mismatch::OtherRoute;
        for part in &reach.parts {
            match self.is_touched_by(part, alert) {
                Ok(()) => overlap.add(part),
                Err(miss) => nearest_miss = nearest_miss.max(miss),
            }
        }
        if !overlap.touches.is_empty() {
            overlap.stations = self.listed_stations(alert, &overlap);
            return Ok(overlap);
        }
        let follows_everything = !self.leg.has_filter() && self.leg.direction.is_none();
        let is_unplaced = alert.scope_in_text || reach.parts.is_empty();
        if (is_unplaced && !self.leg.has_filter()) || self.is_named_in(alert, reach) {
            return Ok(overlap);
        }
        match nearest_miss {
            _ if self.operator.awaits_network && !follows_everything => Err(Mismatch::AwaitsNames),
            Mismatch::OtherRoute if alert.scope_in_text => Err(Mismatch::NotNamed),
            miss => Err(miss),
        }
    }

    fn listed_stations(&self, alert: &'a Alert, overlap: &Overlap) -> BTreeSet<&'a str> {
        let network = &*self.operator.network;
        let is_on_own_route = |route: &Option<Id>| {
            let is_same = |own: &Id| route.as_ref().is_none_or(|id| id.eq_ignore_ascii_case(own));
            overlap.routes.is_empty() || overlap.routes.iter().any(is_same)
        };
        let selectors = alert.selectors.iter().filter(|s| is_on_own_route(&s.route));
        let stations = selectors.filter_map(|s| Some(network.station(s.stop.as_deref()?)));
        let has_none = self.filter.stations.is_empty();
        stations
            .filter(|id| has_none || self.filter.has_station(id))
            .collect()
    }

    /// With no timetable, whether the text has one of the names that the rider typed.
    fn is_named_in(&self, alert: &Alert, reach: &Reach) -> bool {
        let Some(text) = self.text_to_search(alert, reach) else {
            return false;
        };
        let leg = &self.leg;
        let words = text::fold(&text);
        // A number needs the "route" or "bus" beside it, which a key leaves out.
        let without_fillers = name_key(&text);
        let ride_ends = leg.from.iter().chain(&leg.to);
        let mut typed = leg.routes.iter().chain(&leg.stops).chain(ride_ends);
        let mut keys = self.filter.name_keys();
        typed.any(|name| text::mentions(&words, &text::fold(name)))
            || keys.any(|key| text::mentions(&words, key) || is_part_of(key, &without_fillers))
    }

    fn text_to_search<'t>(&self, alert: &Alert, reach: &'t Reach) -> Option<Cow<'t, str>> {
        if alert.scope_in_text {
            return reach.unplaced_text.as_deref().map(Cow::Borrowed);
        }
        // Only the text can tie a route's alert to someone who follows stops.
        let knows_no_stops = self.operator.network.stops.is_empty() && alert.stops().is_empty();
        (knows_no_stops && self.filter.routes.is_empty()).then(|| alert.full_text().into())
    }
}

impl Overlap<'_> {
    fn add(&mut self, part: &Part) {
        self.routes.extend(part.route.clone());
        self.touches.insert(part.touch());
        self.cuts.insert(part.cut.clone());
        self.is_one_way |= part.direction.is_some();
        if part.place != Place::Everywhere && !self.places.contains(&part.place) {
            self.places.push(part.place.clone());
        }
    }
}
