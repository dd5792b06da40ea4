//! One leg of a subscription, ridden one way, as it stands at one moment: its ids resolved, and its
//! windows placed in time.

use std::borrow::Cow;
use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};

use super::filter::Filter;
use super::leg::Leg;
use super::reason::Reason;
use super::routine::{Occurrence, Routine, Way};
use super::situation::{OperatorView, World};
use super::subscription::{DEFAULT_LEAD, Spec, Subscription};
use super::window::Times;
use crate::transit::{Named, Period, Ride, Zone};

/// Updates and all-clears go on for this long after a window closes: someone who was told on their
/// way in still wants to hear how it ended.
const REPLIES_AFTER_WINDOW: SignedDuration = SignedDuration::from_hours(1);
/// A timetable that takes longer than this may never come, and must not hold alerts back for good.
const WAIT_FOR_ZONE: SignedDuration = SignedDuration::from_mins(5);
/// What is allowed for each change, with its wait.
const CHANGE: SignedDuration = SignedDuration::from_mins(10);
/// The departure nearest to a single time is taken to be no further from it than this.
pub const NEAREST_DEPARTURE: SignedDuration = SignedDuration::from_mins(15);

pub struct Rider<'a> {
    pub id: &'a str,
    pub spec: &'a Spec,
    pub way: Way,
    /// Its index in `spec.legs`.
    pub index: usize,
    /// As it is ridden that way.
    pub leg: Cow<'a, Leg>,
    /// About how long the legs before it take, with their changes.
    pub starts_after: SignedDuration,
    pub operator: &'a OperatorView,
    pub filter: Filter,
    /// The zone that times are shown in.
    pub zone: &'a Zone,
    /// The zone of its windows, nights and briefings. With none, no clock holds anything back.
    pub known_zone: Option<&'a Zone>,
    /// `None` for a subscription that can be told at any time.
    pub hours: Option<Hours>,
    /// `None` with no `known_zone`.
    pub routine: Option<Routine<'a>>,
    pub pause_ends: Option<Timestamp>,
    pub now: Timestamp,
}

/// A subscription's windows around the present, each opening early by its lead.
#[derive(Clone, Copy, Debug, Default)]
pub struct Hours {
    /// What is left of the open window.
    pub open: Option<Period>,
    pub next: Option<Period>,
    /// The start of the window that is open, or that closed less than an hour ago.
    pub replies_since: Option<Timestamp>,
}

impl<'a> Rider<'a> {
    /// The way out and then the way back, each in the order of riding. A leg whose operator is not
    /// in the world has none.
    pub fn all_of(subscription: &'a Subscription, world: &'a World, now: Timestamp) -> Vec<Self> {
        let spec = &subscription.spec;
        let out = (0..spec.legs.len()).map(|index| (Way::Out, index));
        let back = (0..spec.legs.len()).rev().map(|index| (Way::Back, index));
        let mut riders: Vec<Self> = Vec::new();
        for (way, index) in out.chain(back.filter(|_| !spec.back.is_empty())) {
            let Some(operator) = world.get(&spec.legs[index].operator) else {
                continue;
            };
            let home = world.get(spec.home_operator()).unwrap_or(operator);
            let mut rider = Self::new(subscription, way, index, [operator, home], now);
            if let Some(before) = riders.last().filter(|before| before.way == way) {
                rider.starts_after = before.starts_after + before.ride_time() + CHANGE;
            }
            rider.hours = rider.has_windows().then(|| Hours::new(&rider));
            riders.push(rider);
        }
        riders
    }

    fn new(
        subscription: &'a Subscription,
        way: Way,
        index: usize,
        [operator, home]: [&'a OperatorView; 2],
        now: Timestamp,
    ) -> Self {
        let spec = &subscription.spec;
        let leg = match way {
            Way::Out => Cow::Borrowed(&spec.legs[index]),
            Way::Back => Cow::Owned(spec.legs[index].reversed()),
        };
        let resolved = subscription.resolved.get(index).cloned();
        let known_zone = home.zone_of(spec).or(operator.zone_of(spec));
        let routine = known_zone.map(|zone| Routine {
            spec,
            zone,
            holidays: &home.network.holidays,
        });
        // With no windows to leave out, a day off is a pause.
        let days_off = routine.filter(|_| !spec.has_windows());
        let days_off_end = days_off.and_then(|routine| routine.end_of_days_off(now));
        let pause_ends = spec.paused_until.and_then(|end| end.instant(known_zone));
        Self {
            id: &subscription.id,
            spec,
            way,
            index,
            filter: operator.filter(&leg, way, resolved.unwrap_or_default()),
            leg,
            starts_after: SignedDuration::ZERO,
            operator,
            zone: known_zone.unwrap_or(&operator.zone),
            known_zone,
            hours: None,
            routine,
            pause_ends: pause_ends.max(days_off_end),
            now,
        }
    }

    fn has_windows(&self) -> bool {
        self.routine.is_some() && self.spec.has_windows()
    }

    fn ride_time(&self) -> SignedDuration {
        SignedDuration::from_secs(self.filter.seconds.into())
    }

    /// About how long it takes from the start of its way to the end of this leg.
    pub fn until_ridden(&self) -> SignedDuration {
        self.starts_after + self.ride_time()
    }

    /// `None` unless it is a ride that the timetable can place.
    pub fn ride(&self) -> Option<Ride> {
        let filter = &self.filter;
        (!filter.origins.is_empty()).then(|| Ride {
            origins: filter.origins.clone(),
            destinations: filter.destinations.clone(),
            routes: filter.routes.clone(),
        })
    }

    /// Its two stops, with the timetable's names, or else those that were typed. One that no
    /// timetable has had stands for its own id.
    pub fn ride_ends(&self) -> Option<[Named; 2]> {
        let (from, to) = self.leg.ride()?;
        let filter = &self.filter;
        let end = |typed: &str, stations: &BTreeSet<String>| match stations.first() {
            Some(id) => Named::new(id, self.operator.network.stop_name(id)),
            None => {
                let known = filter.resolved.stops.get(typed).and_then(|it| it.first());
                Named::new(known.map_or(typed, |known| &known.id), typed)
            }
        };
        Some([end(from, &filter.origins), end(to, &filter.destinations)])
    }

    pub fn ride_names(&self) -> Option<[String; 2]> {
        Some(self.ride_ends()?.map(|end| end.name))
    }

    /// Its way's windows around a time: see `Routine::around`.
    pub fn occurrences(&self, at: Timestamp) -> Vec<Occurrence> {
        let around = |routine: Routine| routine.around(self.way, at);
        self.routine.map(around).unwrap_or_default()
    }

    /// How long this leg is watched. A range of times covers the first leg, and the others until
    /// they have been ridden.
    pub fn watched_during(&self, occurrence: Occurrence) -> Period {
        let until_ridden = self.until_ridden();
        let longer_by = match occurrence.times {
            Times::At(_) => NEAREST_DEPARTURE + until_ridden,
            times if times.is_all_day() || self.starts_after.is_zero() => SignedDuration::ZERO,
            Times::Between(..) => until_ridden,
        };
        let end = occurrence.end.checked_add(longer_by);
        Period::between(occurrence.start, end.unwrap_or(occurrence.end))
    }

    pub fn windows_around(&self, at: Timestamp) -> impl Iterator<Item = Period> {
        let occurrences = self.occurrences(at).into_iter();
        occurrences.map(|occurrence| self.watched_during(occurrence))
    }

    /// Fails while its windows wait for a timetable that is loading, and will name their zone.
    pub fn check_zone_is_not_awaited(&self, now: Timestamp) -> Result<(), Reason> {
        let operator = self.operator;
        let needs_zone = self.known_zone.is_none() && self.spec.has_windows();
        if !needs_zone || !operator.awaits_network || operator.has_timetable_error {
            return Ok(());
        }
        let loading_since = operator.timetable_failing_since;
        let until = loading_since.map(|since| since + WAIT_FOR_ZONE);
        if until.is_none_or(|until| now < until) {
            Err(Reason::AwaitsZone(until))
        } else {
            Ok(())
        }
    }

    pub fn paused_until(&self, now: Timestamp) -> Option<Timestamp> {
        self.pause_ends.filter(|end| *end > now)
    }
}

impl Hours {
    fn new(rider: &Rider) -> Self {
        let mut hours = Self::default();
        let lead = rider.spec.lead.unwrap_or(DEFAULT_LEAD).signed();
        for occurrence in rider.occurrences(rider.now) {
            let mut start = occurrence.start;
            if !occurrence.times.is_all_day() {
                start = start.checked_sub(lead).unwrap_or(start);
            }
            let end = rider.watched_during(occurrence).end;
            hours.add(start, end.unwrap_or(start), rider.now);
        }
        hours
    }

    fn add(&mut self, start: Timestamp, end: Timestamp, now: Timestamp) {
        if start > now {
            let window = Period::between(start, end);
            self.next = Some(self.next.map_or(window, |next| next.min(window)));
        } else if now.duration_since(end) < REPLIES_AFTER_WINDOW {
            self.replies_since = Some(self.replies_since.map_or(start, |since| since.min(start)));
            if now < end {
                self.open = self.open.max(Some(Period::between(now, end)));
            }
        }
    }

    pub fn next_opening(self) -> Option<Timestamp> {
        self.next.and_then(|next| next.start)
    }

    /// Whether a period falls in the open window or the next.
    pub fn overlaps(self, period: Period) -> bool {
        let overlaps = |window: Period| window.overlaps(period);
        self.open.is_some_and(overlaps) || self.next.is_some_and(overlaps)
    }
}
