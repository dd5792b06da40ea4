//! Polls an operator's trip feeds while they are wanted, and has the rides that start with it
//! judged. It runs beside the polls of alerts, and no fault here touches those.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::try_join_all;
use linewatch_core::commute::World;
use linewatch_core::commute::trains::Judge;
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until};

use super::assignment::{Assignment, Shared};
use super::trip_feed::{Against, TripFeed};
use crate::current_timetable::Current;
use crate::metrics::METRICS;
use crate::notifier::Wake;
use crate::ports::{StoreError, StoreResult};
use crate::tasks::{catch_panic, off_thread, retry_while_unavailable};

/// Another operator's feed is asked for until this long after our next round.
const ASK_MARGIN: Duration = Duration::from_secs(60);

pub struct TripWatcher {
    assignment: Assignment,
    shared: Rc<Shared>,
    timetable: watch::Receiver<Current>,
    feeds: Vec<TripFeed>,
    judge: Judge,
    /// Of the roster that `judge` has.
    fingerprint: Option<i64>,
    last_fetch: Option<Instant>,
}

impl TripWatcher {
    pub fn new(
        assignment: &Assignment,
        shared: &Rc<Shared>,
        timetable: watch::Receiver<Current>,
    ) -> Self {
        Self {
            feeds: (0..assignment.settings.trip_feeds.len())
                .map(TripFeed::new)
                .collect(),
            assignment: assignment.clone(),
            shared: shared.clone(),
            timetable,
            judge: Judge::default(),
            fingerprint: None,
            last_fetch: None,
        }
    }

    pub async fn run(mut self) {
        let mut reloads = self.shared.reloads.subscribe();
        self.take_over_waits().await;
        loop {
            let Some(interval) = self.assignment.settings.source.trip_interval() else {
                let _ = reloads.changed().await;
                continue;
            };
            let started = Instant::now();
            self.timetable.mark_unchanged();
            let outcome = catch_panic(self.round(interval)).await;
            self.recover_from(outcome);
            // Whatever wakes it, a feed is fetched at most once in an interval.
            sleep_until(self.last_fetch.map_or(started, |at| at + interval)).await;
            let has_fetched = self.feeds.iter().any(|feed| feed.requested_at.is_some());
            let counted_from = self.last_fetch.filter(|_| has_fetched).unwrap_or(started);
            tokio::select! {
                () = sleep_until(counted_from.min(started) + interval) => {}
                () = self.assignment.trips_asked_for.notified() => {}
                Ok(()) = self.timetable.changed() => {}
            }
        }
    }

    async fn take_over_waits(&mut self) {
        if self.feeds.is_empty() {
            return;
        }
        let operator = &self.assignment.lease.operator;
        let read = async || self.shared.ports.trips.waits(operator).await;
        for (index, until) in retry_while_unavailable(read).await.unwrap_or_default() {
            if let Some(feed) = self.feeds.get_mut(index) {
                feed.pacing.wait_until(until);
            }
        }
    }

    /// After a fault, the judge may hold news that was never stored, so it starts from the store.
    fn recover_from(&mut self, outcome: Option<StoreResult<()>>) {
        let operator = &self.assignment.lease.operator;
        match outcome {
            Some(Ok(())) => return,
            // The supervisor logs an outage, and stops an operator that has another owner.
            Some(Err(StoreError::Unavailable(_) | StoreError::Fenced)) => {}
            Some(Err(error)) => tracing::warn!(%operator, %error, "live times could not be stored"),
            None => {
                METRICS.count_restart("operator");
                tracing::error!(%operator, "the work on its trip feeds panicked; alerts go on");
            }
        }
        self.judge = Judge::default();
        self.fingerprint = None;
    }

    async fn round(&mut self, interval: Duration) -> StoreResult<()> {
        let started = Instant::now();
        let ports = self.shared.ports.clone();
        let lease = self.assignment.lease.clone();
        let agenda = ports
            .trips
            .agenda(&lease, self.fingerprint, ports.now())
            .await?;
        if let Some(roster) = agenda.roster {
            self.fingerprint = Some(roster.fingerprint);
            self.with_judge(|judge| judge.follow(roster.followers, roster.news))
                .await;
        }
        let (near, mut wanted) = self.rides_near().await?;
        let is_wanted = wanted.remove(&lease.operator) || agenda.is_asked_for;
        if !wanted.is_empty() {
            ports
                .trips
                .ask_for(&wanted, ports.now() + interval + ASK_MARGIN)
                .await?;
        }
        let mut has_news = true;
        if is_wanted && let Some(against) = self.own_timetable().await {
            self.last_fetch = Some(started);
            let context = (&self.assignment, &*self.shared);
            let polls = self.feeds.iter_mut();
            let polls = polls.map(|feed| feed.poll(context, &against, interval));
            // A turn that was skipped for the budget must not pass for a second poll.
            has_news = try_join_all(polls).await?.contains(&true);
            // All who read one URL count from the same request, and so stay in step.
            let requests = self
                .feeds
                .iter()
                .map(|it| it.requested_at.unwrap_or(started));
            self.last_fetch = requests.max().min(Some(started));
        } else {
            self.feeds.iter_mut().for_each(TripFeed::free_memory);
        }
        if has_news && !near.is_empty() {
            self.judge_rides(&near).await?;
        }
        Ok(())
    }

    /// The operators of the rides that may be open, and those whose trip feeds they want.
    async fn rides_near(&mut self) -> StoreResult<(BTreeSet<String>, BTreeSet<String>)> {
        if self.judge.operators().is_empty() {
            return Ok(Default::default());
        }
        let ports = self.shared.ports.clone();
        let now = ports.now();
        let world: Arc<World> = ports.trips.world(self.judge.operators()).await?.into();
        let seen = world.clone();
        let near = self
            .with_judge(move |judge| judge.operators_near(&seen, now))
            .await;
        if near.is_empty() {
            return Ok(Default::default());
        }
        let live = ports.trips.live_times(&near).await?;
        let wanted = self
            .with_judge(move |judge| judge.wanted_feeds(&world, &live, now))
            .await;
        Ok((near, wanted))
    }

    async fn judge_rides(&mut self, near: &BTreeSet<String>) -> StoreResult<()> {
        let ports = self.shared.ports.clone();
        let world = ports.trips.world(near).await?;
        let live = ports.trips.live_times(near).await?;
        let now = ports.now();
        let news = self
            .with_judge(move |judge| judge.judge(&world, &live, now))
            .await;
        if !news.is_empty() {
            ports
                .trips
                .save_rides(&self.assignment.lease, &news, now)
                .await?;
            self.shared.notifier.tell(Wake);
        }
        Ok(())
    }

    /// `None` with no trip feed, and until a timetable with trips has loaded.
    async fn own_timetable(&self) -> Option<Against> {
        let current = self.timetable.borrow().clone();
        let Current::Stored { parts, .. } = &current else {
            return None;
        };
        let digest = parts.schedule.clone().filter(|_| !self.feeds.is_empty())?;
        let operator = &self.assignment.lease.operator;
        let timetable = current.read(&self.shared.ports, operator, true).await;
        Some(Against {
            network: timetable.network,
            schedule: timetable.schedule?,
            digest,
        })
    }

    async fn with_judge<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&mut Judge) -> T + Send + 'static,
    ) -> T {
        let mut judge = std::mem::take(&mut self.judge);
        let (judge, result) = off_thread(move || {
            let result = work(&mut judge);
            (judge, result)
        })
        .await;
        self.judge = judge;
        result
    }
}
