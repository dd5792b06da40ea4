//! One poll: fetch, parse, and hand what is new to storage and then the notifier.

use std::sync::Arc;

use jiff::Timestamp;
use linewatch_core::incident::Poll;
use linewatch_core::transit::{Network, Snapshot};
use tokio::time::{Instant, sleep, timeout};

use super::Links;
use super::timetable::Names;
use crate::actors::keeper::{HUNG_AFTER, Pulse};
use crate::actors::notifier::Announce;
use crate::actors::permits::{Permit, failure};
use crate::actors::ports::patiently;
use crate::actors::storage::{Receipt, Submit};
use crate::actors::{off_thread, poll_id};
use crate::config::OperatorConfig;
use crate::feeds::{FetchError, Interpreter, Opened, Validators, glance};
use crate::metrics::METRICS;
use crate::store::{Bucket, Lease, Versioned};

/// Digesting a larger body would hold up the actors' thread for longer than about 0.2 ms.
const GLANCE_UP_TO: usize = 2 << 20;

pub struct Poller {
    lease: Lease,
    config: Arc<OperatorConfig>,
    links: Links,
    pulse: Pulse,
    names: Option<Names>,
    reader: Option<Box<Interpreter>>,
    is_slow: bool,
    last_size: usize,
    /// Set only once storage has answered, so that a snapshot that was not stored is fetched again.
    stored: Option<Stored>,
}

/// Three ways to tell that a feed has not changed, the cheapest first.
#[derive(Clone)]
struct Marks {
    validators: Validators,
    body: Option<u64>,
    entries: u64,
}

struct Stored {
    marks: Marks,
    feed_time: Option<Timestamp>,
    look_again: Option<Timestamp>,
    remembered: Option<Remembered>,
}

/// What makes the next change cheap. It is kept while there is room.
struct Remembered {
    snapshot: Arc<Snapshot>,
    known: Versioned,
    _room: Permit,
}

struct Fetched {
    marks: Marks,
    snapshot: Arc<Snapshot>,
    permit: Permit,
}

enum Answer {
    NotModified,
    /// The stored entries, perhaps at a later time on the feed's clock.
    Same(Marks, Option<Timestamp>),
    Read(Fetched),
}

impl Stored {
    /// Whether an alert is missing or expiring, so that even the same snapshot must go to storage.
    fn is_unsettled(&self, now: Timestamp) -> bool {
        self.look_again.is_some_and(|at| at <= now)
    }
}

impl Poller {
    pub fn new(
        lease: Lease,
        config: Arc<OperatorConfig>,
        links: Links,
        pulse: Pulse,
        names: Option<Names>,
    ) -> Self {
        Self {
            lease,
            config,
            links,
            pulse,
            names,
            reader: None,
            is_slow: false,
            last_size: 0,
            stored: None,
        }
    }

    /// Gives the feed's own clock.
    pub async fn poll(&mut self) -> Result<Option<Timestamp>, FetchError> {
        self.wait_for_budget().await;
        let network = self.network().await;
        let outcome = match self.fetch(network).await? {
            Answer::NotModified => self.not_modified().await,
            Answer::Same(marks, feed_time) => Ok(self.note_unchanged(marks, feed_time)),
            Answer::Read(fetched) => self.take_in(fetched).await,
        };
        if self
            .stored
            .as_ref()
            .is_none_or(|stored| stored.remembered.is_none())
        {
            self.reader = None;
        }
        outcome
    }

    async fn not_modified(&mut self) -> Result<Option<Timestamp>, FetchError> {
        let stored = self
            .stored
            .as_ref()
            .ok_or_else(|| failure("it answered 304 Not Modified unasked"))?;
        let Some(remembered) = stored
            .remembered
            .as_ref()
            .filter(|_| stored.is_unsettled(self.links.ports.now()))
        else {
            METRICS.count_poll("unchanged");
            return Ok(stored.feed_time);
        };
        let (marks, snapshot) = (stored.marks.clone(), remembered.snapshot.clone());
        self.take_in(Fetched {
            marks,
            snapshot,
            permit: self.links.permits.acquire(false).await,
        })
        .await
    }

    /// What is stored, if a poll that lists the same entries has nothing to add to it.
    fn settled(&self) -> Option<&Stored> {
        self.stored
            .as_ref()
            .filter(|stored| !stored.is_unsettled(self.links.ports.now()))
    }

    async fn take_in(&mut self, fetched: Fetched) -> Result<Option<Timestamp>, FetchError> {
        let feed_time = fetched.snapshot.generated_at;
        if self
            .settled()
            .is_some_and(|stored| stored.marks.entries == fetched.marks.entries)
        {
            return Ok(self.note_unchanged(fetched.marks, feed_time));
        }
        Box::pin(self.submit(fetched, self.links.ports.now()))
            .await
            .map(|()| feed_time)
    }

    fn note_unchanged(&mut self, marks: Marks, feed_time: Option<Timestamp>) -> Option<Timestamp> {
        METRICS.count_poll("unchanged");
        let stored = self.stored.as_mut()?;
        (stored.marks, stored.feed_time) = (marks, feed_time);
        if let Some(remembered) = &mut stored.remembered {
            remembered
                .known
                .ledger
                .clock
                .advance(feed_time, self.links.ports.now());
            Arc::make_mut(&mut remembered.snapshot).generated_at = feed_time;
        }
        feed_time
    }

    async fn wait_for_budget(&self) {
        let Some(budget) = &self.config.budget else {
            return;
        };
        let (ports, buckets) = (
            &self.links.ports,
            [Bucket::new(&budget.key, budget.burst, budget.period)],
        );
        while let Ok(Some((_, token_at))) =
            patiently(async || ports.store.take_tokens(&buckets, ports.now()).await).await
        {
            // The jitter keeps one feed from always being first to the next token.
            let wait = token_at.duration_since(ports.now()).unsigned_abs();
            sleep(wait + budget.period.mul_f64(fastrand::f64() / 20.0)).await;
        }
    }

    /// New names mean that the feed is read afresh, though it has not changed.
    async fn network(&mut self) -> Arc<Network> {
        let Some(names) = &mut self.names else {
            return Arc::default();
        };
        if names.has_changed().unwrap_or(false) {
            (self.reader, self.stored) = (None, None);
        }
        names
            .wait_for(Option::is_some)
            .await
            .ok()
            .and_then(|network| network.clone())
            .unwrap_or_default()
    }

    async fn fetch(&mut self, network: Arc<Network>) -> Result<Answer, FetchError> {
        let (started, patience) = (Instant::now(), self.config.timeout.get());
        let can_use_304 = |stored: &&Stored| {
            stored.remembered.is_some() || !stored.is_unsettled(self.links.ports.now())
        };
        let validators = self
            .stored
            .as_ref()
            .filter(can_use_304)
            .map(|stored| stored.marks.validators.clone())
            .unwrap_or_default();
        let opened = timeout(
            patience,
            self.links.ports.fetch.open(&self.config, &validators),
        )
        .await;
        let timed_out = |_| {
            failure(format!(
                "timed out: no answer within {}",
                self.config.timeout
            ))
        };
        let Opened::Body {
            validators,
            content_type,
            chunks,
        } = opened.map_err(timed_out)??
        else {
            return Ok(Answer::NotModified);
        };

        // The time spent waiting for a permit is ours, and does not count against the feed.
        let patience = patience.saturating_sub(started.elapsed());
        let mut permit = self.links.permits.acquire(self.is_slow).await;
        let _deadline = self.pulse.expect_within(patience + HUNG_AFTER);
        let body = self
            .links
            .permits
            .read(
                chunks,
                &mut permit,
                &mut self.is_slow,
                patience,
                self.last_size,
            )
            .await?;
        self.last_size = body.len();

        let glance = (body.len() <= GLANCE_UP_TO).then(|| glance(&body));
        if let Some((glance, stored)) = glance.zip(self.settled())
            && stored.marks.body == Some(glance.digest)
        {
            return Ok(Answer::Same(
                Marks {
                    validators,
                    ..stored.marks
                },
                glance.stamp.or(stored.feed_time),
            ));
        }
        let (reader, config) = (self.reader.take(), self.config.clone());
        let (reader, feed) = off_thread(move || {
            let mut reader =
                reader.unwrap_or_else(|| Box::new(Interpreter::new(&config.reading, &network)));
            let feed = reader.read(&body, content_type.as_deref());
            (reader, feed)
        })
        .await;
        self.reader = Some(reader);
        let feed = feed.map_err(failure)?;
        let marks = Marks {
            validators,
            body: glance.map(|glance| glance.digest),
            entries: feed.digest,
        };
        Ok(Answer::Read(Fetched {
            marks,
            snapshot: Arc::new(feed.snapshot),
            permit,
        }))
    }

    async fn submit(&mut self, fetched: Fetched, now: Timestamp) -> Result<(), FetchError> {
        let Fetched {
            marks,
            snapshot,
            permit,
        } = fetched;
        let permit = Arc::new(permit);
        tracing::Span::current().record("poll", poll_id(&self.config.id, now));
        let mut known = self
            .stored
            .take()
            .and_then(|stored| stored.remembered)
            .map(|remembered| remembered.known);
        let submit = || Submit {
            lease: self.lease.clone(),
            snapshot: snapshot.clone(),
            poll: Poll {
                at: now,
                interval: self.config.interval.signed(),
            },
            known: known.take(),
            span: tracing::Span::current(),
            permit: permit.clone(),
        };
        let receipt = self.links.storage.ask(submit).await;
        // With no receipt, another replica has taken over, which is no fault of the feed.
        let Some(receipt) =
            receipt.map_err(|error| failure(format!("its alerts could not be stored: {error}")))?
        else {
            return Ok(());
        };
        METRICS.count_poll(if receipt.is_news {
            "changed"
        } else {
            "unchanged"
        });
        if receipt.has_audience {
            self.links.notifier.ask(|| Announce).await;
        }
        let Receipt {
            known, look_again, ..
        } = receipt;
        let (feed_time, size) = (
            snapshot.generated_at,
            snapshot.entries.len().max(known.ledger.incidents.len()),
        );
        let remembered = self.links.permits.remember(size).map(|room| Remembered {
            snapshot,
            known,
            _room: room,
        });
        self.stored = Some(Stored {
            marks,
            feed_time,
            look_again,
            remembered,
        });
        Ok(())
    }
}
