//! Which rides of a subscription have their trains watched, and from when.

use jiff::{SignedDuration, Timestamp};
use xxhash_rust::xxh3::xxh3_64;

use crate::commute::leg::Leg;
use crate::commute::report;
use crate::commute::rider::Rider;
use crate::commute::routine::{Occurrence, Way};
use crate::commute::situation::Audience;
use crate::commute::subscription::DEFAULT_LEAD;
use crate::live::NEAREST_WITHIN;
use crate::transit::{METRES_A_SECOND, Named, Network, Ride};

pub(super) const THREAD_PREFIX: &str = "trip:";
/// However late a ride runs, it is over this long after its window.
const LONGEST_OVERRUN: SignedDuration = SignedDuration::from_hours(6);
/// With a shorter `lead`, the train would have left before two polls had seen it.
const LEAST_LEAD: SignedDuration = SignedDuration::from_mins(15);
/// A ride is judged from this long before its report until this long after.
pub(super) const AROUND_A_REPORT: SignedDuration = SignedDuration::from_mins(3);
const LEAST_CHANGE: SignedDuration = SignedDuration::from_mins(2);

/// Why a subscription gets no messages about its own train.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NotWatched {
    NoRide,
    NoTimes,
    NoTripFeed,
    LateIsOff,
}

/// One way of a subscription on one day.
#[derive(Clone, Debug)]
pub(super) struct Watch {
    /// It changes with the stops or the times, since that is another ride.
    pub key: String,
    pub occurrence: Occurrence,
    pub legs: Vec<WatchedRide>,
    pub late: Option<SignedDuration>,
    pub lead: SignedDuration,
    /// When it closes, unless the ride is still under way.
    pub closes: Timestamp,
    pub report_at: Option<Timestamp>,
}

#[derive(Clone, Debug)]
pub(super) struct WatchedRide {
    pub operator: String,
    pub ride: Ride,
    pub ends: [Named; 2],
    pub change: SignedDuration,
}

/// A subscription's watches at one moment.
#[derive(Default)]
pub(super) struct Watches {
    /// Those that are open, are about to be, or have lately been.
    pub near: Vec<Watch>,
    /// When another comes near.
    pub look_again: Option<Timestamp>,
}

/// `riders` are those of one subscription.
pub(super) fn check(riders: &[Rider], audience: Audience) -> Result<SignedDuration, NotWatched> {
    let spec = riders.first().ok_or(NotWatched::NoRide)?.spec;
    if spec.legs.iter().all(|leg| leg.ride().is_none()) {
        return Err(NotWatched::NoRide);
    }
    if spec.when.iter().all(|window| window.times.is_all_day()) {
        return Err(NotWatched::NoTimes);
    }
    if !riders.iter().any(|rider| rider.operator.has_trip_feed) {
        return Err(NotWatched::NoTripFeed);
    }
    spec.late_for(audience).ok_or(NotWatched::LateIsOff)
}

impl Watches {
    pub fn of(riders: &[Rider], audience: Audience) -> Self {
        let mut watches = Self::default();
        let late = match check(riders, audience) {
            Ok(late) => Some(late),
            Err(NotWatched::LateIsOff) => None,
            Err(_) => return watches,
        };
        let now = riders[0].now;
        if let Some(end) = riders[0].paused_until(now) {
            watches.look_again = Some(end);
            return watches;
        }
        let mut reports = report::reports(&riders[0]);
        let report = reports.find(|(at, _)| *at + AROUND_A_REPORT > now);
        let report = report.and_then(|(at, travels)| Some((at, *travels.first()?)));
        for way in [Way::Out, Way::Back] {
            let own = Vec::from_iter(riders.iter().filter(|rider| rider.way == way));
            for occurrence in own.first().iter().flat_map(|it| it.occurrences(now)) {
                let report_at = report.filter(|(_, travel)| *travel == occurrence);
                watches.add(&own, occurrence, late, report_at.map(|(at, _)| at));
            }
        }
        watches
    }

    fn add(
        &mut self,
        riders: &[&Rider],
        occurrence: Occurrence,
        late: Option<SignedDuration>,
        report_at: Option<Timestamp>,
    ) {
        let Rider { spec, now, .. } = riders[0];
        let mut lead = spec.lead.unwrap_or(DEFAULT_LEAD).signed();
        let mut opens = occurrence.start - lead;
        if occurrence.start == occurrence.end {
            lead = lead.max(LEAST_LEAD);
            // The train that is meant may leave before the time that was typed.
            opens = occurrence.start - lead - NEAREST_WITHIN;
        }
        let starts = [
            late.map(|_| opens),
            report_at.map(|at| at - AROUND_A_REPORT),
        ];
        let Some(from) = starts.into_iter().flatten().min() else {
            return;
        };
        if occurrence.times.is_all_day() || *now >= occurrence.end + LONGEST_OVERRUN {
            return;
        }
        if from > *now {
            self.look_again = self.look_again.into_iter().chain([from]).min();
            return;
        }
        let has_every_leg = riders.len() == spec.legs.len();
        let Some(legs) = WatchedRide::all_of(riders).filter(|_| has_every_leg) else {
            return;
        };
        let ridden_by = riders
            .last()
            .and_then(|it| it.watched_during(occurrence).end);
        self.near.push(Watch {
            key: key(riders, occurrence),
            occurrence,
            legs,
            late,
            lead,
            closes: ridden_by
                .filter(|_| occurrence.start == occurrence.end)
                .unwrap_or(occurrence.end),
            report_at,
        });
    }
}

impl Watch {
    pub fn is_named(&self) -> bool {
        self.occurrence.start == self.occurrence.end
    }

    pub fn expires(&self) -> Timestamp {
        self.occurrence.end + LONGEST_OVERRUN
    }
}

/// Stored, as the key of a thread. The store prunes by the time at its end.
fn key(riders: &[&Rider], occurrence: Occurrence) -> String {
    // The operator is left out, so that renaming it repeats nothing.
    let leg = |rider: &&Rider| Leg {
        operator: String::new(),
        ..rider.leg.normalised()
    };
    let legs = Vec::from_iter(riders.iter().map(leg));
    let ride = (legs, occurrence.times.to_string());
    let digest = xxh3_64(&serde_json::to_vec(&ride).unwrap_or_default());
    let start = occurrence.start.as_second();
    format!("{THREAD_PREFIX}{digest:016x}:{start}")
}

impl WatchedRide {
    /// `riders` are those of one way. It ends before a leg that is no ride in the timetable, since
    /// nothing says how long that takes. `None` if the first is none.
    pub fn all_of(riders: &[&Rider]) -> Option<Vec<Self>> {
        // A leg whose operator is gone has no rider.
        let is_unbroken = riders
            .windows(2)
            .all(|it| it[0].index.abs_diff(it[1].index) == 1);
        let ride = |(index, rider): (usize, &&Rider)| {
            let before = index.checked_sub(1).map(|before| riders[before]);
            Some(Self {
                operator: rider.operator.id.clone(),
                ride: rider.ride()?,
                ends: rider.ride_ends()?,
                change: before.map_or(SignedDuration::ZERO, |it| change_time(it, rider)),
            })
        };
        let rides = Vec::from_iter(riders.iter().enumerate().map_while(ride));
        Some(rides).filter(|rides| is_unbroken && !rides.is_empty())
    }
}

/// By `transfers.txt`, or else by the walk.
pub fn change_time(before: &Rider, next: &Rider) -> SignedDuration {
    let from = before.filter.destinations.first();
    let to = next.filter.origins.first();
    let Some((from, to)) = from.zip(to) else {
        return LEAST_CHANGE;
    };
    let own: &Network = &next.operator.network;
    let stated = own
        .changes
        .iter()
        .find(|it| it.from == *from && it.to == *to);
    let stated = stated.filter(|_| before.operator.id == next.operator.id);
    let walk = || {
        let metres = (before.operator.network.position(from)?).metres_to(own.position(to)?);
        Some((metres / METRES_A_SECOND) as u32)
    };
    let seconds = stated.and_then(|it| it.seconds).or_else(walk);
    SignedDuration::from_secs(seconds.unwrap_or(0).into()).max(LEAST_CHANGE)
}
