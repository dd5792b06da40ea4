//! The health of an operator, from that of its feeds.

use jiff::Timestamp;

use super::health::{Condition, Health};
use crate::transit::FeedId;

impl Health {
    /// That of the worst of `feeds`, which are in the order of the operator's `url`.
    pub fn of_operator(mut feeds: Vec<(FeedId, Self)>, now: Timestamp) -> Self {
        if let [(id, only)] = feeds.as_mut_slice() {
            return Self {
                has_no_alerts: *id == FeedId::NONE,
                ..std::mem::take(only)
            };
        }
        let feeds = Vec::from_iter(feeds.into_iter().map(|(_, health)| health));
        let worst = feeds.iter().min_by_key(|feed| {
            let rank = match feed.condition(now) {
                Condition::Failing => 0,
                Condition::Frozen => 1,
                Condition::Stale => 2,
                Condition::Waiting => 3,
                _ => 4,
            };
            let is_sure = feed.frozen_since().is_some();
            (rank, feed.failing_since, !is_sure, feed.last_good_poll)
        });
        let worst = worst.cloned().unwrap_or_default();
        let each = || feeds.iter();
        Self {
            unreadable_entries: each().map(|it| it.unreadable_entries).sum(),
            undecided_entries: each().map(|it| it.undecided_entries).sum(),
            restarts: each().map(|it| it.restarts).max().unwrap_or_default(),
            feeds,
            ..worst
        }
    }

    /// That of each of its feeds of alerts.
    pub fn each_feed(&self) -> &[Self] {
        match self.feeds.is_empty() && !self.has_no_alerts {
            true => std::slice::from_ref(self),
            false => &self.feeds,
        }
    }

    /// How many of these operators' feeds of alerts are healthy, and how many there are.
    pub fn count_feeds<'a>(
        operators: impl Iterator<Item = &'a Self>,
        now: Timestamp,
    ) -> (usize, usize) {
        let (mut healthy, mut all) = (0, 0);
        for operator in operators {
            let feeds = operator.each_feed();
            all += feeds.len();
            if !operator.is_unwatched && !operator.lacks_timetable {
                healthy += feeds.iter().filter(|feed| feed.is_well(now)).count();
            }
        }
        (healthy, all)
    }

    /// Whether nothing is wrong, though an operator with no feed of alerts tells little.
    pub fn is_well(&self, now: Timestamp) -> bool {
        matches!(
            self.condition(now),
            Condition::Healthy | Condition::NoAlerts
        )
    }

    /// Whether no news is good news. An alert that cannot be read may be about any ride.
    pub fn can_be_believed(&self, now: Timestamp) -> bool {
        self.is_well(now) && self.unreadable_entries + self.undecided_entries == 0
    }
}
