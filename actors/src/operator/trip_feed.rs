//! One poll of one trip feed: fetch, match to the timetable, and publish.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use jiff::Timestamp;
use linewatch_core::live::{FeedAge, LastTripPoll, Tally, TripCondition, TripPacing, Turn};
use linewatch_core::polling::{FetchError, Validators};
use linewatch_core::transit::{Network, Schedule};
use tokio::time::{Instant, timeout};
use xxhash_rust::xxh3::xxh3_64;

use super::assignment::{Assignment, Shared};
use crate::metrics::METRICS;
use crate::permits::LastBody;
use crate::ports::{EncodedPredictions, Opened, StoreResult, TripReport};
use crate::tasks::off_thread;

const NO_SPARE_REQUEST: &str = "the operator's `budget` has no request to spare beside its alerts";

#[derive(Default)]
pub struct TripFeed {
    /// In the operator's `trip_updates`.
    index: usize,
    pub pacing: TripPacing,
    age: FeedAge,
    last_body: LastBody,
    last_read: Option<Read>,
    /// As it was last logged.
    condition: Option<TripCondition>,
}

/// The timetable that a feed is read against.
#[derive(Clone)]
pub struct Against {
    pub network: Arc<Network>,
    pub schedule: Arc<Schedule>,
    /// The schedule's.
    pub digest: String,
}

/// What a body said.
struct Read {
    body: u64,
    validators: Validators,
    made_at: Option<Timestamp>,
    tally: Tally,
    predictions: Arc<EncodedPredictions>,
}

impl TripFeed {
    pub fn new(index: usize) -> Self {
        Self {
            index,
            ..Self::default()
        }
    }

    /// For when nobody wants the feed.
    pub fn free_memory(&mut self) {
        self.last_read = None;
    }

    /// False if it was not polled, though its last predictions are still in use.
    pub async fn poll(
        &mut self,
        (assignment, shared): (&Assignment, &Shared),
        against: &Against,
        interval: Duration,
    ) -> StoreResult<bool> {
        let ports = &shared.ports;
        if self.pacing.is_waiting(ports.now()) {
            return Ok(true);
        }
        let has_token = has_spare_token(assignment, shared).await?;
        let outcome = match self.pacing.turn(has_token, ports.now()) {
            Turn::Fetch => self.fetch(assignment, shared, against).await,
            Turn::Skip => return Ok(false),
            Turn::GiveUp => Err(FetchError::new(NO_SPARE_REQUEST)),
        };
        let now = ports.now();
        let asked_wait = outcome.as_ref().err().and_then(|error| error.retry_after);
        let read = outcome.as_ref().map(|read| {
            let as_of = self.age.as_of(read.body, read.made_at, now);
            (as_of, read.tally)
        });
        let report = TripReport {
            feed: self.index,
            poll: LastTripPoll {
                at: now,
                outcome: read.map_err(|error| error.cause.clone()),
            },
            retry_after: asked_wait.map(|wait| now + wait),
            predictions: outcome.as_ref().ok().map(|read| read.predictions.clone()),
        };
        if has_token {
            self.pacing.record(&report.poll, asked_wait, interval);
        }
        self.log(assignment, &report.poll, outcome.as_ref().err());
        self.last_read = outcome.ok();
        ports.trips.publish(&assignment.lease, &report).await?;
        Ok(true)
    }

    async fn fetch(
        &mut self,
        assignment: &Assignment,
        shared: &Shared,
        against: &Against,
    ) -> Result<Read, FetchError> {
        let settings = &assignment.settings;
        let last = self.last_read.take();
        let last = last.filter(|read| read.predictions.schedule == against.digest);
        let known = last.as_ref().map(|read| read.validators.clone());
        let known = known.unwrap_or_default();
        let started = Instant::now();
        let request = settings.source.open_trips(self.index, &known);
        let too_slow =
            |_| FetchError::new(format!("timed out: no answer within {}", settings.timeout));
        let opened = timeout(settings.timeout.get(), request)
            .await
            .map_err(too_slow)??;
        let Opened::Body {
            validators, chunks, ..
        } = opened
        else {
            return last.ok_or_else(|| FetchError::new("it answered 304 Not Modified unasked"));
        };
        let time_left = settings.timeout.get().saturating_sub(started.elapsed());
        let permits = &shared.permits;
        let mut permit = permits.for_body(&self.last_body).await;
        let body = permits.read_body(chunks, &mut permit, &mut self.last_body, time_left);
        let body: Bytes = body.await?;

        let settings = settings.clone();
        let against = against.clone();
        let now = shared.ports.now();
        off_thread(move || {
            let digest = xxh3_64(&body);
            if let Some(same) = last.filter(|last| last.body == digest) {
                return Ok(Read { validators, ..same });
            }
            let poll =
                (settings.source).predict(&body, &against.network, &against.schedule, now)?;
            Ok(Read {
                body: digest,
                validators,
                made_at: poll.made_at,
                tally: poll.tally,
                predictions: EncodedPredictions::new(poll.predictions, against.digest).into(),
            })
        })
        .await
    }

    /// Each change is logged once.
    fn log(&mut self, assignment: &Assignment, poll: &LastTripPoll, error: Option<&FetchError>) {
        let condition = poll.condition(poll.at);
        METRICS.count_trip_poll(condition.name());
        let before = self.condition.replace(condition);
        let operator = &assignment.lease.operator;
        let feed = self.index;
        match (condition, error) {
            _ if before == Some(condition) => {}
            (_, Some(cause)) => {
                tracing::warn!(%operator, feed, %cause, "the trip feed failed; alerts go on");
            }
            (TripCondition::Live, _) => tracing::info!(%operator, feed, "the trip feed is live"),
            _ => tracing::warn!(%operator, feed, "the trip feed {}", poll.describe(poll.at)),
        }
    }
}

/// A trip feed never waits for a token, and takes none that the alerts may need.
pub async fn has_spare_token(assignment: &Assignment, shared: &Shared) -> StoreResult<bool> {
    let Some(budget) = &assignment.settings.budget else {
        return Ok(true);
    };
    let now = shared.ports.now();
    let next_alerts = assignment.health.borrow().next_poll;
    if !budget.can_spare_before(next_alerts, now) {
        return Ok(false);
    }
    shared.ports.buckets.take_spare(budget, now).await
}
