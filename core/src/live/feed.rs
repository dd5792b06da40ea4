//! A poll of a trip feed: what it said, how old that is, and how the feed is doing.

use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;

use super::predictions::{FRESH_FOR, Predictions, Published, Tally};

/// What one body of a trip feed says.
#[derive(Debug)]
pub struct TripPoll {
    /// From its header.
    pub made_at: Option<Timestamp>,
    pub predictions: Predictions,
    pub tally: Tally,
}

impl TripPoll {
    /// A body with no time, or one from the future, is as old as its fetch.
    pub fn published(self, fetched_at: Timestamp) -> Published {
        Published {
            as_of: self.made_at.map_or(fetched_at, |at| at.min(fetched_at)),
            predictions: Arc::new(self.predictions),
        }
    }
}

/// Tells a feed's age from its own clock and from its body, since either may stand still.
#[derive(Clone, Copy, Debug, Default)]
pub struct FeedAge {
    /// The digest of the last body, and when it first came.
    last: Option<(u64, Timestamp)>,
}

impl FeedAge {
    /// When the feed made this body: its header's time, and no later than it first came.
    pub fn as_of(&mut self, body: u64, header: Option<Timestamp>, now: Timestamp) -> Timestamp {
        let same = self.last.filter(|(digest, _)| *digest == body);
        let (_, since) = *self.last.insert(same.unwrap_or((body, now)));
        header.map_or(since, |header| header.min(since))
    }
}

/// The last poll of one trip feed.
#[derive(Clone, Debug, PartialEq)]
pub struct LastTripPoll {
    pub at: Timestamp,
    /// The feed's `as_of` and how its trips were matched, or why the poll failed.
    pub outcome: Result<(Timestamp, Tally), String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum TripCondition {
    /// Nobody wants it, so it is not polled.
    Idle,
    Live,
    /// The timetable has fewer than half of its trips.
    Unmatched,
    /// It was over 5 minutes old.
    Stale,
    Failing,
}

impl TripCondition {
    pub fn is_a_fault(self) -> bool {
        self > Self::Live
    }
}

impl LastTripPoll {
    /// A fault shows until a later poll is good, even if nobody wants the feed meanwhile.
    pub fn condition(&self, now: Timestamp) -> TripCondition {
        match &self.outcome {
            Err(_) => TripCondition::Failing,
            Ok((as_of, _)) if self.at.duration_since(*as_of) > FRESH_FOR => TripCondition::Stale,
            Ok((_, tally)) if tally.unmatched > tally.matched() => TripCondition::Unmatched,
            Ok(_) if now.duration_since(self.at) > FRESH_FOR => TripCondition::Idle,
            Ok(_) => TripCondition::Live,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::minute;

    #[test]
    fn a_body_is_as_old_as_its_header_or_its_first_coming_whichever_is_older() {
        let mut age = FeedAge::default();
        assert_eq!(age.as_of(1, None, minute(10)), minute(10));
        assert_eq!(age.as_of(1, None, minute(20)), minute(10));
        assert_eq!(age.as_of(2, Some(minute(15)), minute(21)), minute(15));
        // A clock that is an hour ahead must not keep a frozen feed fresh for an hour.
        assert_eq!(age.as_of(3, Some(minute(82)), minute(22)), minute(22));
        assert_eq!(age.as_of(3, Some(minute(82)), minute(40)), minute(22));
    }
}
