//! A ride's departures: the timetable's, with what the trip feeds say of each.

use std::collections::BTreeSet;
use std::ops::Range;

use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::delays::Delays;
use super::extra::{ExtraCall, ExtraTrip, instant};
use super::predictions::{LiveTimes, Prediction, Predictions};
use crate::transit::{Network, Passage, Ride, Run, Schedule, Zone};

/// A train may be this far from its timetable, early or late.
const LATEST: SignedDuration = SignedDuration::from_hours(6);
const DAY: SignedDuration = SignedDuration::from_hours(24);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    /// There is no live data.
    #[default]
    Scheduled,
    Live,
    Added,
    Cancelled,
    /// Cancelled, and not to be listed.
    Deleted,
    SkipsFirstStop,
    SkipsLastStop,
    /// Its updates begin beyond the first stop, and by their delay it has left there.
    Left,
}

impl State {
    /// As `departures` shows it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Scheduled => "scheduled",
            Self::Live | Self::Left => "live",
            Self::Added => "added",
            Self::Cancelled | Self::Deleted => "cancelled",
            Self::SkipsFirstStop | Self::SkipsLastStop => "skipped",
        }
    }

    pub fn is_cancelled(self) -> bool {
        matches!(self, Self::Cancelled | Self::Deleted)
    }

    pub fn makes_the_ride(self) -> bool {
        matches!(
            self,
            Self::Scheduled | Self::Live | Self::Added | Self::Left
        )
    }
}

/// One trip's calls at the two stops of a ride. It has at least one of the two times of leaving.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Departure {
    pub state: State,
    pub scheduled: Option<Timestamp>,
    pub expected: Option<Timestamp>,
    pub scheduled_arrival: Option<Timestamp>,
    pub expected_arrival: Option<Timestamp>,
    #[serde(skip)]
    source: Source,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Source {
    Timetable(Run),
    /// The indexes of a feed and of one of its extra trips.
    Extra(usize, usize),
    /// It was read from the store.
    #[default]
    Unknown,
}

impl Departure {
    pub fn leaves(&self) -> Timestamp {
        self.expected.or(self.scheduled).unwrap_or_default()
    }

    pub fn has_live_data(&self) -> bool {
        self.state != State::Scheduled || self.expected_arrival.is_some()
    }

    /// Where only the departure is live, the ride is taken to last as long as usual.
    pub fn arrives(&self) -> Option<Timestamp> {
        let as_usual = || {
            let ride = self.scheduled_arrival?.duration_since(self.scheduled?);
            self.leaves().checked_add(ride).ok()
        };
        self.expected_arrival.or_else(as_usual)
    }
}

/// A departure, with the names of its trip.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Train {
    pub trip: String,
    /// Its id. An added trip may have none.
    pub route: String,
    pub route_name: String,
    #[serde(flatten)]
    pub times: Departure,
}

pub struct Board<'a> {
    network: &'a Network,
    schedule: &'a Schedule,
    zone: Zone,
    /// Only those that are fresh.
    feeds: Vec<&'a Predictions>,
    /// Trips that alerts cancel, each with its day unless it is cancelled on any.
    cancelled: Vec<(&'a str, Option<Date>)>,
    now: Timestamp,
}

impl<'a> Board<'a> {
    /// `zone` serves if the timetable names none.
    pub fn new(network: &'a Network, live: &'a LiveTimes, zone: &Zone, now: Timestamp) -> Self {
        let fresh = live.feeds.iter().filter(|feed| feed.is_fresh(now));
        Self {
            network,
            schedule: &live.schedule,
            zone: network.zone().unwrap_or_else(|| zone.clone()),
            feeds: fresh.map(|feed| &*feed.predictions).collect(),
            cancelled: Vec::new(),
            now,
        }
    }

    pub fn with_cancelled(self, cancelled: Vec<(&'a str, Option<Date>)>) -> Self {
        Self { cancelled, ..self }
    }

    pub fn has_live_data(&self) -> bool {
        !self.feeds.is_empty()
    }

    /// The ids of the routes on which a trip feed cancels something, at whatever time.
    pub fn routes_with_cancellations(&self) -> BTreeSet<&'a str> {
        let runs = self.feeds.iter().flat_map(|feed| &feed.runs);
        let cancelled = runs.filter(|(_, it)| *it == Prediction::Cancelled);
        let trips = cancelled.filter_map(|(run, _)| self.schedule.trip_of(*run));
        trips.map(|trip| trip.route()).collect()
    }

    /// Those that leave in the day after `from`, by expected or else scheduled departure.
    pub fn next_trains(&self, ride: &Ride, from: Timestamp) -> Vec<Departure> {
        let passages = self.passages(ride, from - LATEST..from + DAY + LATEST);
        let mut departures = self.departures(ride, &passages);
        departures.retain(|it| {
            let is_in_the_day = from < it.leaves() && it.leaves() <= from + DAY;
            is_in_the_day && !matches!(it.state, State::Deleted | State::Left)
        });
        departures.sort_by_key(|it| (it.leaves(), it.arrives()));
        departures
    }

    /// As `next_trains`, until `count` of them make the ride. It looks up to a week ahead.
    pub fn first_trains(&self, ride: &Ride, from: Timestamp, count: usize) -> Vec<Departure> {
        let mut found = Vec::new();
        let mut running = 0;
        let week = (0..7).flat_map(|days| self.next_trains(ride, from + DAY * days));
        for departure in week {
            running += usize::from(departure.state.makes_the_ride());
            found.push(departure);
            if running >= count {
                break;
            }
        }
        found
    }

    /// By the timetable alone, so they hold from poll to poll.
    pub fn passages(&self, ride: &Ride, leaving: Range<Timestamp>) -> Vec<Passage> {
        self.schedule
            .passages(self.network, &self.zone, ride, leaving)
    }

    /// One for each of `passages`, in their order, and then the extra trips.
    pub fn departures(&self, ride: &Ride, passages: &[Passage]) -> Vec<Departure> {
        let mut found = Vec::from_iter(passages.iter().map(|it| self.departure(ride, it)));
        for (feed, predictions) in self.feeds.iter().enumerate() {
            for (index, extra) in predictions.extras.iter().enumerate() {
                let is_listed = |run| passages.iter().any(|passage| passage.run == run);
                if ride.allows(&extra.route) && !extra.replaces.is_some_and(is_listed) {
                    let calls = extra.calls_for(ride);
                    found.extend(calls.filter_map(|it| added(it, Source::Extra(feed, index))));
                }
            }
        }
        found
    }

    pub fn train(&self, departure: &Departure) -> Train {
        let (trip, route) = match departure.source {
            Source::Timetable(run) => {
                let trip = self.schedule.trip_of(run);
                trip.map(|it| (it.id(), it.route())).unwrap_or_default()
            }
            Source::Extra(feed, index) => {
                let extra = &self.feeds[feed].extras[index];
                (extra.id.as_str(), extra.route.as_str())
            }
            Source::Unknown => ("", ""),
        };
        Train {
            trip: trip.to_owned(),
            route: route.to_owned(),
            route_name: self.network.route_name(route).to_owned(),
            times: Departure {
                source: Source::Unknown,
                ..*departure
            },
        }
    }

    pub(super) fn departure(&self, ride: &Ride, passage: &Passage) -> Departure {
        let run = passage.run;
        let mut departure = Departure {
            scheduled: Some(passage.leaves),
            scheduled_arrival: Some(passage.arrives),
            source: Source::Timetable(run),
            ..Departure::default()
        };
        match self.feeds.iter().find_map(|feed| feed.of(run)) {
            Some(Prediction::Deleted) => departure.state = State::Deleted,
            Some(Prediction::Cancelled) => departure.state = State::Cancelled,
            _ if self.is_cancelled_by_an_alert(run) => departure.state = State::Cancelled,
            Some(Prediction::Replaced) => self.apply_replacement(&mut departure, ride, run),
            Some(Prediction::Runs(delays)) => self.apply_delays(&mut departure, passage, delays),
            None => {}
        }
        departure
    }

    fn is_cancelled_by_an_alert(&self, run: Run) -> bool {
        self.cancelled.iter().any(|(id, day)| {
            day.is_none_or(|day| day == run.day)
                && (self.schedule.trip_of(run)).is_some_and(|trip| trip.id() == *id)
        })
    }

    fn apply_delays(&self, departure: &mut Departure, passage: &Passage, delays: &Delays) {
        let [board, leave] = passage.calls;
        let first = delays.at(board);
        let last = delays.at(leave);
        if first.no_pickup {
            departure.state = State::SkipsFirstStop;
            return;
        }
        let later = |time: Timestamp, delay: i32| {
            let delay = SignedDuration::from_secs(delay.into());
            // No train is a day late, so such a time is the feed's mistake.
            time.checked_add(delay).ok().filter(|_| delay.abs() < DAY)
        };
        let left_at = delays
            .beyond(board)
            .and_then(|it| later(passage.leaves, it));
        let left_at = left_at.filter(|at| *at <= self.now);
        let leaves = first.seconds.and_then(|[_, it]| later(passage.leaves, it));
        departure.expected = left_at.or(leaves);
        if last.no_drop_off {
            departure.state = State::SkipsLastStop;
            return;
        }
        let arrives = last.seconds.and_then(|[it, _]| later(passage.arrives, it));
        departure.expected_arrival = arrives.map(|at| at.max(departure.leaves()));
        departure.state = match (left_at, leaves) {
            (Some(_), _) => State::Left,
            (None, Some(_)) => State::Live,
            (None, None) => State::Scheduled,
        };
    }

    fn apply_replacement(&self, departure: &mut Departure, ride: &Ride, run: Run) {
        let mut extras = self.feeds.iter().flat_map(|feed| &feed.extras);
        let replacement = extras.find(|extra| extra.replaces == Some(run));
        let calls = replacement.and_then(|extra| extra.calls_for(ride).next());
        let boards = |extra: &ExtraTrip| {
            let mut calls = extra.calls.iter();
            calls.any(|call| call.picks_up && ride.origins.contains(&call.station))
        };
        match calls.map(|calls| added(calls, departure.source)) {
            Some(Some(live)) => {
                departure.state = State::Live;
                departure.expected = Some(live.leaves());
                departure.expected_arrival = live.arrives();
            }
            Some(None) => {}
            None if replacement.is_some_and(boards) => departure.state = State::SkipsLastStop,
            None => departure.state = State::SkipsFirstStop,
        }
    }
}

/// `None` if nothing says when it leaves.
fn added([board, leave]: [&ExtraCall; 2], source: Source) -> Option<Departure> {
    let expected = instant(board.expected, 1);
    let scheduled = instant(board.scheduled, 1);
    let leaves = expected.or(scheduled)?;
    Some(Departure {
        state: State::Added,
        scheduled,
        expected,
        scheduled_arrival: instant(leave.scheduled, 0),
        expected_arrival: instant(leave.expected, 0).map(|at| at.max(leaves)),
        source,
    })
}
