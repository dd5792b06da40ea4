//! The time lost by someone who sets out soon. The chat and the ride page must agree on it.

use jiff::{SignedDuration, Timestamp};

use super::prospect::Prospect;
use super::tracker::prospect;
use crate::commute::rider::Rider;
use crate::live::Boards;

/// The departures of so long count.
const TIME_LOST_WITHIN: SignedDuration = SignedDuration::from_mins(30);
const WORTH_A_SENTENCE: SignedDuration = SignedDuration::from_mins(5);

/// Of the first departures after `from`. `None` if no leg has a trip feed.
pub fn prospect_from(
    riders: &[&Rider],
    from: Timestamp,
    boards: &Boards,
    now: Timestamp,
) -> Option<Prospect> {
    if !riders.iter().any(|rider| rider.operator.has_trip_feed) {
        return None;
    }
    prospect(riders, [from, from + TIME_LOST_WITHIN], boards, now)
}

impl Prospect {
    /// Beside a list of the next trains, which says the rest.
    pub fn is_worth_a_sentence(&self) -> bool {
        self.trouble().reaches(WORTH_A_SENTENCE)
    }
}
