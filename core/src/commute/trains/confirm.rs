//! What is stored of a ride, and when a poll changes it.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::prospect::{MINUTE, Prospect};
use crate::live::Departure;

/// What decides whether a rider is notified.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trouble {
    pub seconds_lost: i64,
    /// The one train that the rider named is cancelled, or skips one of their stops.
    pub is_missing: bool,
}

/// The last word on one ride of one subscription. It exists only once there is something to say.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RideNews {
    pub subscription: String,
    /// Names the ride and its day, and so its thread.
    pub key: String,
    pub at: Timestamp,
    pub prospect: Prospect,
    /// What two polls in a row agree on. `None` until the ride has been in trouble.
    pub confirmed: Option<Trouble>,
    /// False before its window, when it is judged only for a report.
    pub is_open: bool,
    /// Since when there have been no live times to say more.
    pub stale_since: Option<Timestamp>,
}

impl Trouble {
    pub(super) fn new(lost: SignedDuration, own: &Departure, is_named: bool) -> Self {
        Self {
            seconds_lost: lost.as_secs(),
            is_missing: is_named && !own.state.makes_the_ride(),
        }
    }

    pub fn lost(self) -> SignedDuration {
        SignedDuration::from_secs(self.seconds_lost)
    }

    pub fn reaches(self, late: SignedDuration) -> bool {
        self.is_missing || self.lost() >= late
    }

    /// Half of `late`, so that a loss that hovers around `late` is told once.
    pub fn is_over(self, late: SignedDuration) -> bool {
        !self.reaches(late / 2)
    }

    pub(super) fn is_better_than(self, other: Self) -> bool {
        match self.is_missing == other.is_missing {
            true => self.lost() + MINUTE <= other.lost(),
            false => other.is_missing,
        }
    }

    /// It moves only as far as both of two polls have. A train that goes missing counts at once.
    fn after_polls(self, previous: Option<Self>, current: Self) -> Self {
        if current.is_missing && !self.is_missing {
            return current;
        }
        let Some(previous) = previous else {
            return self;
        };
        let least = previous.seconds_lost.min(current.seconds_lost);
        let most = previous.seconds_lost.max(current.seconds_lost);
        Self {
            seconds_lost: self.seconds_lost.clamp(least, most),
            is_missing: self.is_missing && (previous.is_missing || current.is_missing),
        }
    }

    /// Whether a plan could decide otherwise for it.
    fn differs_from(self, other: Self, late: SignedDuration) -> bool {
        let seen = |it: Self| {
            (
                it.lost().as_mins(),
                it.is_missing,
                it.is_over(late),
                it.reaches(late),
            )
        };
        seen(self) != seen(other)
    }
}

/// Why a ride is judged in this poll.
#[derive(Clone, Copy, Debug)]
pub(super) struct Purpose {
    pub late: Option<SignedDuration>,
    /// Whether its window is.
    pub is_open: bool,
    /// A report is near, and needs news that is no older than this.
    pub report_since: Option<Timestamp>,
}

/// What the last polls said of one ride. It is not stored: a new owner only needs one poll more.
#[derive(Debug, Default)]
pub(super) struct Polls {
    previous: Option<Trouble>,
}

impl Polls {
    /// For a poll that has nothing to say of the ride.
    pub fn skip(&mut self) {
        self.previous = None;
    }

    /// Takes note of a poll for a ride that has not been in trouble, and says whether there is
    /// still nothing to store.
    pub fn stays_quiet(&mut self, current: Trouble, purpose: Purpose) -> bool {
        let confirmed = Trouble::default().after_polls(self.previous, current);
        let is_told = purpose.late.is_some_and(|late| confirmed.reaches(late));
        let is_quiet = !is_told && purpose.report_since.is_none();
        if is_quiet {
            self.previous = Some(current);
        }
        is_quiet
    }

    /// Changes `news` by a poll, and says whether it has.
    pub fn update(
        &mut self,
        news: &mut RideNews,
        current: Prospect,
        purpose: Purpose,
        now: Timestamp,
    ) -> bool {
        if news.confirmed.is_some() && current.lacks_data_of(&news.prospect) {
            self.previous = None;
            let is_news = news.stale_since.is_none();
            news.stale_since.get_or_insert(now);
            return is_news;
        }
        let trouble = current.trouble();
        let previous = self.previous.replace(trouble);
        let before = news.confirmed.unwrap_or_default();
        let confirmed = before.after_polls(previous, trouble);
        let has_moved = purpose.late.is_some_and(|late| match news.confirmed {
            Some(before) => confirmed.differs_from(before, late),
            None => trouble.reaches(late),
        });
        // One good poll is no reason to show that a train runs after all.
        let is_too_good = trouble.is_better_than(confirmed)
            && (!has_moved || trouble.is_missing != confirmed.is_missing);
        let looks_different =
            news.is_open != purpose.is_open || current.differs_from(&news.prospect);
        let is_old = purpose.report_since.is_some_and(|since| news.at < since);
        if is_too_good {
            return false;
        }
        if !(has_moved || looks_different || is_old) {
            return news.stale_since.take().is_some();
        }
        news.at = now;
        news.prospect = current;
        news.is_open = purpose.is_open;
        news.stale_since = None;
        if has_moved || news.confirmed.is_some() {
            news.confirmed = Some(confirmed);
        }
        true
    }
}
