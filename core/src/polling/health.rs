//! How the polls of one feed are going.

use std::collections::VecDeque;
use std::fmt;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::clock::{ClockWatch, FeedDate};
use crate::live::{LastTripPoll, TripCondition};
use crate::transit::{Lapse, ServiceDays, Zone, is_default};

const RECENT_POLLS: usize = 20;
/// A poll that is this late means that no replica is watching the feed.
const OVERDUE: SignedDuration = SignedDuration::from_mins(3);

/// Why a poll failed. It quotes no URL, since that may hold a key.
#[derive(Clone, Debug)]
pub struct FetchError {
    /// Stored and shown to anyone, so it quotes nothing that a server sent.
    pub cause: String,
    /// The cause in full, for the log and the terminal.
    pub detail: Option<String>,
    pub retry_after: Option<Duration>,
}

impl FetchError {
    pub fn new(cause: impl ToString) -> Self {
        Self {
            cause: cause.to_string(),
            detail: None,
            retry_after: None,
        }
    }

    pub fn with_detail(self, detail: impl ToString) -> Self {
        Self {
            detail: Some(detail.to_string()),
            ..self
        }
    }
}

impl fmt::Display for FetchError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.detail.as_ref().unwrap_or(&self.cause))
    }
}

impl std::error::Error for FetchError {}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Health {
    pub last_good_poll: Option<Timestamp>,
    /// Stored in a column of its own, like `failing_since`, because SQL reads it.
    #[serde(skip)]
    pub next_poll: Option<Timestamp>,
    /// The feed asked not to be called before then.
    pub retry_after: Option<Timestamp>,
    /// Failed polls in a row.
    pub failures: u32,
    #[serde(skip)]
    pub failing_since: Option<Timestamp>,
    pub last_error: Option<String>,
    /// The feed's own clock, as of its last good poll.
    pub feed_time: Option<Timestamp>,
    pub clock_watch: Option<ClockWatch>,
    /// The malformed entries of the last body that was read.
    pub unreadable_entries: usize,
    /// Its entries that wait for the timetable, which tells whose they are.
    #[serde(skip_serializing_if = "is_default")]
    pub undecided_entries: usize,
    pub restarts: u32,
    /// The start, milliseconds taken and success of the latest polls, oldest first.
    pub recent: VecDeque<(Timestamp, u32, bool)>,
    /// No file has the operator any more. This and the rest are the operator's, and are filled in
    /// only where health is shown.
    #[serde(skip)]
    pub is_unwatched: bool,
    /// A timetable is configured, and there is none to use.
    #[serde(skip)]
    pub lacks_timetable: bool,
    /// Why the database refuses its owner's writes. They are the server's own words, and so are not
    /// for public pages.
    #[serde(skip)]
    pub write_error: Option<String>,
    /// Why the last attempt to load the timetable failed.
    #[serde(skip)]
    pub timetable_error: Option<String>,
    /// The days that the timetable in use covers, and the zone that they are in.
    #[serde(skip)]
    pub timetable_days: Option<(ServiceDays, Zone)>,
    /// One for each of its trip feeds. `None` for one that has not been polled lately.
    #[serde(skip)]
    pub trip_polls: Vec<Option<LastTripPoll>>,
    /// Each of its feeds of alerts, if it has several. The fields above are then the worst one's.
    #[serde(skip)]
    pub feeds: Vec<Health>,
    /// It has no feed of alerts.
    #[serde(skip)]
    pub has_no_alerts: bool,
}

/// Whether an operator's silence can be believed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(
    feature = "openapi",
    derive(utoipa::ToSchema),
    schema(
        as = OperatorState,
        description = "`waiting`: not polled yet. `frozen`: the feed's own clock has stopped. \
                       `stale`: its next poll is long overdue. `no-timetable`: its timetable has \
                       not loaded. `unwatched`: subscriptions follow it, but no configuration \
                       file has it. `no-alerts`: it publishes only live times."
    )
)]
#[serde(rename_all = "kebab-case")]
pub enum Condition {
    Healthy,
    /// It has not been polled yet.
    Waiting,
    Failing,
    /// Its own clock has stopped.
    Frozen,
    /// Its next poll is long overdue, so no replica is watching it.
    Stale,
    /// The feed is read, but the timetable has not loaded, so rides and names match nothing.
    NoTimetable,
    /// No file has the operator any more.
    Unwatched,
    /// It has no feed of alerts, so its silence says nothing.
    NoAlerts,
}

impl Condition {
    pub fn name(self) -> &'static str {
        match self {
            Self::Healthy => "healthy",
            Self::Waiting => "waiting",
            Self::Failing => "failing",
            Self::Frozen => "frozen",
            Self::Stale => "stale",
            Self::NoTimetable => "no-timetable",
            Self::Unwatched => "unwatched",
            Self::NoAlerts => "no-alerts",
        }
    }
}

/// What is new about a feed after a poll.
#[derive(Debug, PartialEq)]
pub enum HealthChange {
    None,
    /// It has begun to fail, or fails for another reason.
    Failed {
        cause: String,
    },
    Recovered {
        failed_polls: u32,
    },
    Froze {
        since: Timestamp,
    },
    Unfroze,
}

impl Health {
    /// A good poll's `outcome` is the date in the feed, if it has one.
    pub fn record_poll(
        &mut self,
        outcome: Result<Option<FeedDate>, FetchError>,
        took: Duration,
        now: Timestamp,
    ) -> HealthChange {
        let surplus = self.recent.len().saturating_sub(RECENT_POLLS - 1);
        self.recent.drain(..surplus);
        self.recent
            .push_back((now - took, took.as_millis() as u32, outcome.is_ok()));
        match outcome {
            Ok(date) => self.record_success(date, now),
            Err(error) => self.record_failure(error, now),
        }
    }

    fn record_success(&mut self, date: Option<FeedDate>, now: Timestamp) -> HealthChange {
        let was_frozen = self.frozen_since().is_some();
        match (&mut self.clock_watch, date) {
            (Some(watch), Some(date)) => watch.observe(date, now),
            (watch, date) => *watch = date.map(|date| ClockWatch::start(date, now)),
        }
        self.last_good_poll = Some(now);
        self.feed_time = date.map(|date| date.at);
        self.retry_after = None;
        let failed_polls = std::mem::take(&mut self.failures);
        let was_failing = self.failing_since.take().is_some();
        match (was_frozen, self.frozen_since()) {
            (false, Some(since)) => HealthChange::Froze { since },
            _ if was_failing => HealthChange::Recovered { failed_polls },
            (true, None) => HealthChange::Unfroze,
            _ => HealthChange::None,
        }
    }

    /// Since when its clock has stood still, once that is sure enough to tell riders.
    pub fn frozen_since(&self) -> Option<Timestamp> {
        self.clock_watch?.frozen_since()
    }

    /// The same for status, which also shows a suspicion.
    pub fn seems_frozen_since(&self) -> Option<Timestamp> {
        self.clock_watch?.seems_frozen_since()
    }

    fn record_failure(&mut self, error: FetchError, now: Timestamp) -> HealthChange {
        let is_repeat = self.failures > 0 && self.last_error.as_ref() == Some(&error.cause);
        self.failures += 1;
        self.failing_since.get_or_insert(now);
        self.retry_after = error.retry_after.map(|wait| now + wait);
        self.last_error = Some(error.cause.clone());
        if is_repeat {
            HealthChange::None
        } else {
            HealthChange::Failed {
                cause: error.to_string(),
            }
        }
    }

    /// Whether the last poll must be stored now, since riders or the next owner act on it.
    pub fn is_urgent(&self, was_failing: bool) -> bool {
        let is_first_poll = self.recent.len() == 1;
        is_first_poll || was_failing != self.failing_since.is_some() || self.retry_after.is_some()
    }

    /// That of the worst of its trip feeds. `None` if it has none.
    pub fn trip_condition(&self, now: Timestamp) -> Option<TripCondition> {
        let condition = |poll: &Option<LastTripPoll>| {
            poll.as_ref()
                .map_or(TripCondition::Idle, |poll| poll.condition(now))
        };
        self.trip_polls.iter().map(condition).max()
    }

    /// What is left of the wait that the feed asked for.
    pub fn wait_asked_for(&self, now: Timestamp) -> Duration {
        let left = self.retry_after.map(|until| until.duration_since(now));
        left.and_then(|left| left.try_into().ok())
            .unwrap_or_default()
    }

    /// It is no `Condition`, because alerts still match by the timetable's network.
    pub fn timetable_lapse(&self, now: Timestamp) -> Option<Lapse> {
        let (days, zone) = self.timetable_days.as_ref()?;
        days.lapse_at(now, zone)
    }

    pub fn condition(&self, now: Timestamp) -> Condition {
        if self.is_unwatched {
            return Condition::Unwatched;
        }
        if self.has_no_alerts {
            return match self.lacks_timetable {
                true => Condition::NoTimetable,
                false => Condition::NoAlerts,
            };
        }
        if self.failing_since.is_some() {
            return Condition::Failing;
        }
        if self.last_good_poll.is_none() {
            return Condition::Waiting;
        }
        let is_overdue = self
            .next_poll
            .is_none_or(|next| now.duration_since(next) > OVERDUE);
        if is_overdue {
            Condition::Stale
        } else if self.seems_frozen_since().is_some() {
            Condition::Frozen
        } else if self.lacks_timetable {
            Condition::NoTimetable
        } else {
            Condition::Healthy
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::minute;

    #[test]
    fn only_a_new_cause_and_a_recovery_are_changes() {
        let mut health = Health::default();
        let mut poll = |outcome: Result<(), &str>| {
            let outcome = outcome.map(|()| None).map_err(FetchError::new);
            health.record_poll(outcome, Duration::ZERO, minute(0))
        };
        let failed = |cause: &str| HealthChange::Failed {
            cause: cause.into(),
        };
        assert_eq!(poll(Ok(())), HealthChange::None);
        assert_eq!(poll(Err("HTTP 503")), failed("HTTP 503"));
        assert_eq!(poll(Err("HTTP 503")), HealthChange::None);
        assert_eq!(poll(Err("HTTP 404")), failed("HTTP 404"));
        assert_eq!(poll(Ok(())), HealthChange::Recovered { failed_polls: 3 });
        assert_eq!(poll(Err("HTTP 404")), failed("HTTP 404"));
    }
}
