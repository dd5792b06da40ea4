//! One poll of one trip feed: fetch, match to the timetable, and publish.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use linewatch_core::live::{FeedAge, LastTripPoll, Tally, TripCondition, TripPacing, Turn};
use linewatch_core::polling::{FetchError, LastBody, Validators};
use linewatch_core::transit::{Network, Schedule};
use tokio::time::{Instant, timeout};
use xxhash_rust::xxh3::xxh3_64;

use super::assignment::{Assignment, Shared};
use super::shared_fetch::{Membership, open_within};
use crate::metrics::METRICS;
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
    /// While it is wanted.
    membership: Option<Membership>,
    /// When the request that served its last turn was made. `None` if there was none.
    pub requested_at: Option<Instant>,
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
        self.membership = None;
        self.requested_at = None;
    }

    /// False if it was not polled, though its last predictions are still in use.
    pub async fn poll(
        &mut self,
        (assignment, shared): (&Assignment, &Shared),
        against: &Against,
        interval: Duration,
    ) -> StoreResult<bool> {
        let ports = &shared.ports;
        self.requested_at = None;
        if self.pacing.is_waiting(ports.now()) {
            return Ok(true);
        }
        self.last_read
            .take_if(|read| read.predictions.schedule != against.digest);
        let opened = self.open(assignment, shared, interval).await?;
        let has_token = opened.is_some();
        let outcome = match (opened, self.pacing.turn(has_token, ports.now())) {
            (Some(Ok(opened)), _) => self.read(opened, assignment, shared, against).await,
            (Some(Err(error)), _) => Err(error),
            (None, Turn::GiveUp) => Err(FetchError::new(NO_SPARE_REQUEST)),
            (None, _) => return Ok(false),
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

    /// Gives the answer and what is left of the time for its body. `None` if that needs a token of
    /// the budget, and there is none to spare.
    async fn open(
        &mut self,
        assignment: &Assignment,
        shared: &Shared,
        interval: Duration,
    ) -> StoreResult<Option<Result<(Opened, Duration), FetchError>>> {
        let settings = &assignment.settings;
        let limit = settings.timeout;
        if let (None, Some(key)) = (&self.membership, &settings.trip_feeds[self.index]) {
            self.membership = Some(shared.fetches.join(key, settings.expects_others));
        }
        let known = self.last_read.as_ref().map(|read| read.validators.clone());
        let known = known.unwrap_or_default();
        let open = async |known: &Validators| settings.source.open_trips(self.index, known).await;
        let Some(membership) = self.membership.as_ref().filter(|it| !it.is_alone()) else {
            if !has_spare_token(assignment, shared).await? {
                return Ok(None);
            }
            let started = Instant::now();
            let opened = open_within(limit, open(&known)).await;
            self.requested_at = Some(started);
            let time_left = limit.get().saturating_sub(started.elapsed());
            return Ok(Some(opened.map(|opened| (opened, time_left))));
        };
        // A reader of the same URL's alerts may be waiting for a token.
        let Ok(mut access) = timeout(limit.get() * 2, membership.access()).await else {
            return Ok(None);
        };
        if access.needs_request(interval) {
            if !has_spare_token(assignment, shared).await? {
                return Ok(None);
            }
            access.request(open, &shared.permits, settings).await;
        }
        let (answer, opened) = access.answer(&known);
        self.requested_at = answer.map(|it| it.started.into());
        Ok(Some(opened.map(|opened| (opened, limit.get()))))
    }

    async fn read(
        &mut self,
        (opened, time_left): (Opened, Duration),
        assignment: &Assignment,
        shared: &Shared,
        against: &Against,
    ) -> Result<Read, FetchError> {
        let settings = &assignment.settings;
        let last = self.last_read.take();
        let Opened::Body {
            validators, chunks, ..
        } = opened
        else {
            return last.ok_or_else(|| FetchError::new("it answered 304 Not Modified unasked"));
        };
        let permits = &shared.permits;
        let max_size = settings.source.max_size();
        let body = permits.read_body(chunks, &mut self.last_body, max_size, time_left);
        let (body, _permit) = body.await?;
        let _room = permits.for_parsing(&*settings.source, &body).await;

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
    let feeds = assignment.feeds.iter();
    let next_alerts = feeds.filter_map(|it| it.health.borrow().next_poll).min();
    let has_alerts = !assignment.settings.alert_feeds.is_empty();
    if has_alerts && !budget.can_spare_before(next_alerts, now) {
        return Ok(false);
    }
    shared.ports.buckets.take_spare(budget, now).await
}
