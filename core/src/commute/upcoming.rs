//! All that a subscription watches in the coming days.

use jiff::{Timestamp, ToSpan};

use super::rider::Rider;
use super::routine::{Occurrence, Way};
use super::situation::World;
use super::subscription::Subscription;
use crate::transit::Zone;

/// One way of a subscription on one day.
#[derive(Clone, Debug)]
pub struct Travel {
    pub occurrence: Occurrence,
    pub zone: Zone,
    pub legs: Vec<WatchedLeg>,
}

/// A leg in ids. One of routes has no stops.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct WatchedLeg {
    pub operator: String,
    pub routes: Vec<String>,
    pub from: Option<String>,
    pub to: Option<String>,
}

/// From the window under way to `days` on, in order, less pauses and days off.
pub fn upcoming(
    subscription: &Subscription,
    world: &World,
    now: Timestamp,
    days: usize,
) -> Vec<Travel> {
    let riders = Rider::all_of(subscription, world, now);
    let Some((first, routine)) = riders.first().and_then(|it| Some((it, it.routine?))) else {
        return Vec::new();
    };
    let legs = |way: Way| {
        let own = riders.iter().filter(|rider| rider.way == way);
        Vec::from_iter(own.map(WatchedLeg::of))
    };
    let listens_from = first.paused_until(now);
    let first_day = routine.zone.local(now).date().saturating_sub(2.days());
    let mut travels = Vec::new();
    for day in first_day.series(1.day()).take(days.saturating_add(3)) {
        for mut occurrence in routine.on(day) {
            let from = listens_from.unwrap_or(now);
            if occurrence.end > from || occurrence.start == from {
                occurrence.start = occurrence
                    .start
                    .max(listens_from.unwrap_or(occurrence.start));
                travels.push(Travel {
                    occurrence,
                    zone: routine.zone.clone(),
                    legs: legs(occurrence.way),
                });
            }
        }
    }
    travels.sort_by_key(|travel| travel.occurrence.start);
    travels
}

impl WatchedLeg {
    fn of(rider: &Rider) -> Self {
        let filter = &rider.filter;
        Self {
            operator: rider.operator.id.clone(),
            routes: filter.routes.iter().cloned().collect(),
            from: filter.origins.first().or(rider.leg.from.as_ref()).cloned(),
            to: filter
                .destinations
                .first()
                .or(rider.leg.to.as_ref())
                .cloned(),
        }
    }
}
