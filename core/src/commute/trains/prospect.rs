//! How one ride stands, with all that a message says of it.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::confirm::Trouble;
use crate::live::{Departure, Train, is_same_train};
use crate::transit::Named;

/// Times are shown in minutes, so a smaller change is none.
pub(super) const MINUTE: SignedDuration = SignedDuration::from_mins(1);
/// With no train to take, a ride is followed for this long.
const WITH_NO_TRAIN: SignedDuration = SignedDuration::from_hours(1);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Prospect {
    /// The rider gave a single time. Otherwise this is the worst departure of their range.
    pub is_named: bool,
    /// Never empty.
    pub legs: Vec<ProspectLeg>,
    /// One before the rider's own, that can still be caught and would save time.
    pub earlier: Option<Train>,
    pub seconds_lost: i64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ProspectLeg {
    pub operator: String,
    pub from: Named,
    pub to: Named,
    /// The timetable's train.
    pub planned: Train,
    /// The train to take. `None` if there is none.
    pub take: Option<Train>,
}

impl ProspectLeg {
    pub fn keeps_its_train(&self) -> bool {
        let take = self.take.as_ref();
        take.is_some_and(|it| is_same_train(&it.times, &self.planned.times))
    }

    /// The name of the route of the train to take, if the planned one is on another.
    pub fn other_route(&self) -> Option<&str> {
        let take = self.take.as_ref()?;
        let is_other = !take.route.is_empty() && take.route != self.planned.route;
        is_other.then_some(&take.route_name)
    }

    /// Whether the train to take, or with none the planned one, has live data.
    pub fn is_live(&self) -> bool {
        let train = self.take.as_ref().unwrap_or(&self.planned);
        train.times.has_live_data()
    }

    pub(super) fn expected_times(&self) -> Option<Departure> {
        self.take.as_ref().map(|train| train.times)
    }
}

impl Prospect {
    pub fn lost(&self) -> SignedDuration {
        SignedDuration::from_secs(self.seconds_lost)
    }

    /// The rider's own train on the first leg.
    pub fn own(&self) -> Departure {
        let first = self.legs.first();
        first.map(|leg| leg.planned.times).unwrap_or_default()
    }

    pub fn trouble(&self) -> Trouble {
        Trouble::new(self.lost(), &self.own(), self.is_named)
    }

    pub fn arrival(&self) -> Option<Timestamp> {
        self.legs.last()?.expected_times()?.arrives()
    }

    /// When it stops being news. Of a range, only departures that are still to come count.
    pub fn ends(&self) -> Timestamp {
        let leaves = self.own().leaves();
        if !self.is_named {
            return leaves;
        }
        let planned = self.legs.last().and_then(|it| it.planned.times.arrives());
        let with_no_train = planned.unwrap_or(leaves) + WITH_NO_TRAIN;
        self.arrival().unwrap_or(with_no_train)
    }

    /// Whether a reader would see a difference.
    pub(super) fn differs_from(&self, other: &Self) -> bool {
        let legs_differ = |(a, b): (&ProspectLeg, &ProspectLeg)| {
            trains_differ(Some(&a.planned), Some(&b.planned))
                || trains_differ(a.take.as_ref(), b.take.as_ref())
        };
        self.legs.iter().zip(&other.legs).any(legs_differ)
            || trains_differ(self.earlier.as_ref(), other.earlier.as_ref())
    }

    /// Whether this looks no worse than `before` only because live times have gone. A train that
    /// the feed lacks is taken to run by the timetable, which must never pass for good news.
    pub(super) fn lacks_data_of(&self, before: &Self) -> bool {
        let lacks_data =
            |leg: &ProspectLeg| leg.expected_times().is_some_and(|it| !it.has_live_data());
        if !is_same_train(&self.own(), &before.own()) {
            return false;
        }
        let is_better = self.trouble().is_better_than(before.trouble());
        let is_worse = before.trouble().is_better_than(self.trouble());
        let has_lost_data = |(now, then): (&ProspectLeg, &ProspectLeg)| {
            let relied_on = then.expected_times().filter(Departure::has_live_data);
            let trains = relied_on.zip(now.expected_times());
            let is_relied_on = trains.is_some_and(|(then, now)| is_same_train(&then, &now));
            let had_data = relied_on.is_some() || then.planned.times.has_live_data();
            lacks_data(now) && (is_relied_on || (is_better && had_data))
        };
        let was_missing = before.trouble().is_missing && !self.own().has_live_data();
        was_missing || (!is_worse && self.legs.iter().zip(&before.legs).any(has_lost_data))
    }
}

fn trains_differ(a: Option<&Train>, b: Option<&Train>) -> bool {
    let Some((a, b)) = a.zip(b) else {
        return a.is_some() != b.is_some();
    };
    let (a, b) = (&a.times, &b.times);
    let has_moved = |a: Timestamp, b: Timestamp| a.duration_since(b).abs() >= MINUTE;
    let arrivals = a.arrives().zip(b.arrives());
    !is_same_train(a, b)
        || a.state.name() != b.state.name()
        || has_moved(a.leaves(), b.leaves())
        || arrivals.is_some_and(|(a, b)| has_moved(a, b))
}
