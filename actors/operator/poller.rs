//! One poll: fetch, parse, and hand what is new to storage and then the notifier.

use std::sync::Arc;

use jiff::Timestamp;
use tokio::time::{Instant, sleep, timeout};

use super::download::failure;
use super::timetable::Names;
use super::{Links, Permit};
use crate::actors::keeper::{HUNG_AFTER, Pulse};
use crate::actors::notifier::Announce;
use crate::actors::{off_thread, poll_id};
use crate::actors::ports::patiently;
use crate::actors::storage::Submit;
use crate::config::OperatorConfig;
use crate::feeds::{FetchError, Interpreter, Opened, Validators};
use crate::incident::Poll;
use crate::metrics::METRICS;
use crate::store::{Bucket, Lease, Versioned};
use crate::transit::{Network, Snapshot};

pub struct Poller {
    lease: Lease,
    config: Arc<OperatorConfig>,
    links: Links,
    pulse: Pulse,
    names: Option<Names>,
    reader: Option<Interpreter>,
    is_slow: bool,
    /// Set only once storage has answered, so that a snapshot that was not stored is fetched again.
    stored: Option<Stored>,
}

struct Stored {
    fetched: Fetched,
    known: Versioned,
    look_again: Option<Timestamp>,
}

#[derive(Clone)]
struct Fetched {
    validators: Validators,
    digest: u64,
    snapshot: Arc<Snapshot>,
}

impl Poller {
    pub fn new(lease: Lease, config: Arc<OperatorConfig>, links: Links, pulse: Pulse, names: Option<Names>) -> Self {
        Self { lease, config, links, pulse, names, reader: None, is_slow: false, stored: None }
    }

    /// Gives the feed's own clock.
    pub async fn poll(&mut self) -> Result<Option<Timestamp>, FetchError> {
        self.wait_for_budget().await;
        let network = self.network().await;
        let (fetched, permit) = self.fetch(network).await?;
        let (now, feed_time) = (self.links.ports.now(), fetched.snapshot.generated_at);
        match &mut self.stored {
            Some(stored) if stored.fetched.digest == fetched.digest && stored.look_again.is_none_or(|at| now < at) => {
                stored.known.ledger.clock.advance(feed_time, now);
                stored.fetched = fetched;
                METRICS.count_poll("unchanged");
            }
            _ => self.submit(fetched, permit, now).await?,
        }
        Ok(feed_time)
    }

    async fn wait_for_budget(&self) {
        let Some(budget) = &self.config.budget else { return };
        let (ports, buckets) = (&self.links.ports, [Bucket::new(&budget.key, budget.burst, budget.period)]);
        while let Ok(Some((_, token_at))) = patiently(async || ports.store.take_tokens(&buckets, ports.now()).await).await {
            // The jitter keeps one feed from always being first to the next token.
            let wait = token_at.duration_since(ports.now()).unsigned_abs();
            sleep(wait + budget.period.mul_f64(fastrand::f64() / 20.0)).await;
        }
    }

    /// New names mean that the feed is read afresh, though it has not changed.
    async fn network(&mut self) -> Arc<Network> {
        let Some(names) = &mut self.names else { return Arc::default() };
        if names.has_changed().unwrap_or(false) {
            (self.reader, self.stored) = (None, None);
        }
        names.wait_for(Option::is_some).await.ok().and_then(|network| network.clone()).unwrap_or_default()
    }

    async fn fetch(&mut self, network: Arc<Network>) -> Result<(Fetched, Option<Permit>), FetchError> {
        let (started, patience) = (Instant::now(), self.config.timeout.get());
        let last = self.stored.as_ref().map(|stored| &stored.fetched);
        let validators = last.map(|last| last.validators.clone()).unwrap_or_default();
        let opened = timeout(patience, self.links.ports.fetch.open(&self.config, &validators)).await;
        let timed_out = |_| failure(format!("timed out: no answer within {}", self.config.timeout));
        let Opened::Body { validators, chunks } = opened.map_err(timed_out)?? else {
            return Ok((last.cloned().ok_or_else(|| failure("it answered 304 Not Modified unasked"))?, None));
        };

        // The time spent waiting for a permit is ours, and does not count against the feed.
        let patience = patience.saturating_sub(started.elapsed());
        let mut permit = self.links.permits.acquire(self.is_slow).await;
        let _deadline = self.pulse.expect_within(patience + HUNG_AFTER);
        let body = self.links.permits.read(chunks, &mut permit, &mut self.is_slow, patience).await?;

        let mut reader = self.reader.take().unwrap_or_else(|| Interpreter::new(&self.config.reading, &network));
        let (reader, feed) = off_thread(move || {
            let feed = reader.read(&body);
            (reader, feed)
        })
        .await;
        self.reader = Some(reader);
        let feed = feed.map_err(failure)?;
        Ok((Fetched { validators, digest: feed.digest, snapshot: Arc::new(feed.snapshot) }, Some(permit)))
    }

    async fn submit(&mut self, fetched: Fetched, permit: Option<Permit>, now: Timestamp) -> Result<(), FetchError> {
        let permit = Arc::new(match permit {
            Some(permit) => permit,
            None => self.links.permits.acquire(false).await,
        });
        tracing::Span::current().record("poll", poll_id(&self.config.id, now));
        let mut known = self.stored.take().map(|stored| stored.known);
        let submit = || Submit {
            lease: self.lease.clone(),
            snapshot: fetched.snapshot.clone(),
            poll: Poll { at: now, interval: self.config.interval.signed() },
            known: known.take(),
            span: tracing::Span::current(),
            permit: permit.clone(),
        };
        let receipt = self.links.storage.ask(submit).await;
        let receipt = receipt.map_err(|error| failure(format!("its alerts could not be stored: {error}")))?;
        METRICS.count_poll(if receipt.is_news { "changed" } else { "unchanged" });
        if receipt.is_news {
            self.links.notifier.ask(|| Announce).await;
        }
        self.stored = Some(Stored { fetched, known: receipt.known, look_again: receipt.look_again });
        Ok(())
    }
}
