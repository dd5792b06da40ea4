//! Which trip of the timetable an update is about.

use super::placing::Placed;
use super::update::TripUpdate;
use crate::transit::schedule::compass_point;
use crate::transit::{Schedule, Trip, published_id};

/// From the surest to the least sure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Method {
    Id,
    /// The timetable puts a service before the feed's id, as New York's does.
    Suffix,
    /// The same, with another path at the end of the id, or none.
    SuffixWithoutPath,
    /// The feed puts an agency before the timetable's id.
    WithoutPrefix,
    /// By route, direction and start time.
    Start,
}

pub(super) const METHODS: [Method; 5] = [
    Method::Id,
    Method::Suffix,
    Method::SuffixWithoutPath,
    Method::WithoutPrefix,
    Method::Start,
];

impl Method {
    /// The trips that may be meant, on whatever day.
    pub fn candidates<'s>(self, update: &TripUpdate, schedule: &'s Schedule) -> Vec<Trip<'s>> {
        let id = update.trip_id;
        let is_on_route = |trip: &Trip| {
            let directions = update.direction.zip(trip.direction());
            let is_named = [trip.route(), published_id(trip.route())].contains(&update.route_id);
            is_named && directions.is_none_or(|(a, b)| a == b)
        };
        // New York's ids hold the route, and its feeds may call an express by the local's name.
        let similar = || {
            let trusts_id = update.route_id.is_empty() || compass_point(id).is_some();
            let alike = schedule.trips_like(id);
            alike.filter(move |trip| trusts_id || is_on_route(trip))
        };
        match self {
            Self::Start => {
                let at = |time| schedule.trips_starting(update.route_id, time);
                let mut starting = update
                    .start_time
                    .or_else(|| start_in_id(id))
                    .map(at)
                    .unwrap_or_default();
                starting.retain(|trip| {
                    let points = compass_point(id).zip(compass_point(trip.id()));
                    is_on_route(trip) && points.is_none_or(|(a, b)| a == b)
                });
                starting
            }
            _ if id.is_empty() => Vec::new(),
            Self::Id => Vec::from_iter(schedule.trip(id)),
            Self::Suffix => similar().filter(|trip| trip.id().ends_with(id)).collect(),
            Self::SuffixWithoutPath => similar().collect(),
            Self::WithoutPrefix => {
                let parts = id.split_once(['_', ':']);
                let trip = parts.and_then(|(_, rest)| schedule.trip(rest));
                Vec::from_iter(trip.filter(is_on_route))
            }
        }
    }

    /// Two trips can start together, one each way or on two branches. So one that is found by its
    /// start must call at the update's stops, in their order. `placed` is in the feed's order.
    pub fn accepts(self, update: &TripUpdate, placed: &[Placed]) -> bool {
        let is_forward = match (placed.first(), placed.last()) {
            (Some(first), Some(last)) => first.call <= last.call,
            _ => update.stops.is_empty(),
        };
        self != Self::Start || is_forward
    }
}

/// New York's ids open with the trip's start, in hundredths of a minute.
fn start_in_id(id: &str) -> Option<i32> {
    let (digits, _) = id.split_once('_').filter(|_| compass_point(id).is_some())?;
    let hundredths: i32 = digits.parse().ok().filter(|_| digits.len() == 6)?;
    Some(hundredths * 60 / 100)
}
