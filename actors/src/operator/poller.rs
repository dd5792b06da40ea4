//! One poll of one feed: fetch, parse, and hand what is new to storage and then to the notifier.

use std::rc::Rc;
use std::sync::Arc;

use bytes::Bytes;
use jiff::Timestamp;
use linewatch_core::incident::Poll;
use linewatch_core::polling::{
    FeedDate, FetchError, Fingerprints, LastPoll, SharedAnswer, Validators,
};
use linewatch_core::transit::{FeedId, Network, Snapshot};
use tokio::time::Instant;

use super::assignment::{Assignment, FeedState, Shared};
use super::budget;
use super::pager::Pager;
use super::shared_fetch::{Membership, open_within};
use super::shared_ledger::SharedLedger;
use crate::current_timetable::{Current, TimetableWatch};
use crate::metrics::{METRICS, poll_id};
use crate::notifier::Announce;
use crate::permits::{LastBody, Permit};
use crate::ports::{Opened, Parsed, Reader};
use crate::restart::{HUNG_AFTER, Watchdog};
use crate::storage::Submit;
use crate::tasks::off_thread;

/// Digesting a larger body would hold up the actors' thread for longer than about 0.2 ms.
const DIGEST_UP_TO: usize = 2 << 20;

pub struct Poller {
    assignment: Assignment,
    /// In `assignment.feeds`.
    index: usize,
    shared: Rc<Shared>,
    ledger: Rc<SharedLedger>,
    watchdog: Watchdog,
    timetable: Option<TimetableWatch>,
    reader: Option<Box<dyn Reader>>,
    last_body: LastBody,
    /// Set only once storage has answered, so that a snapshot that was not stored is fetched again.
    last_poll: Option<LastPoll>,
    remembered: Option<Remembered>,
    /// Why the last poll's last page did not come. It is logged when it changes.
    paging_problem: Option<String>,
}

pub struct Polled {
    /// A good poll gives the date in the feed.
    pub outcome: Result<Option<FeedDate>, FetchError>,
    /// The request that served it, if others read the same URL.
    pub shared_answer: Option<SharedAnswer>,
}

/// The last poll's alerts, which with the incidents make the next change cheap. Both are kept only
/// while there is room.
struct Remembered {
    snapshot: Arc<Snapshot>,
    _room: Permit,
}

struct Fetched {
    fingerprints: Fingerprints,
    snapshot: Arc<Snapshot>,
    permit: Permit,
}

type Outcome = Result<(), FetchError>;

impl Poller {
    pub fn new(
        (assignment, index): (Assignment, usize),
        shared: Rc<Shared>,
        ledger: Rc<SharedLedger>,
        watchdog: Watchdog,
        timetable: Option<TimetableWatch>,
    ) -> Self {
        Self {
            assignment,
            index,
            shared,
            ledger,
            watchdog,
            timetable,
            reader: None,
            last_body: LastBody::default(),
            last_poll: None,
            remembered: None,
            paging_problem: None,
        }
    }

    pub async fn poll(&mut self) -> Polled {
        let feeds = self.assignment.feeds.clone();
        // Boxed, so that the future of a quiet poll stays small.
        let (shared_answer, outcome) = match &feeds[self.index].membership {
            Some(membership) if membership.is_alone() => (None, self.fetch_alone().await),
            Some(membership) => Box::pin(self.fetch_with_others(membership)).await,
            None => (None, Box::pin(self.drop_former_alerts()).await),
        };
        // The reader holds alerts too, so it needs the same room.
        if self.remembered.is_none() {
            self.reader = None;
        }
        Polled {
            outcome: outcome.map(|()| self.last_poll.as_ref()?.date()),
            shared_answer,
        }
    }

    /// Whether its alerts were read before the timetable that is in use had loaded.
    pub fn has_new_timetable(&self) -> bool {
        let watch = self.timetable.as_ref();
        watch.is_some_and(|watch| watch.current.has_changed().unwrap_or(false))
    }

    fn feed(&self) -> &FeedState {
        &self.assignment.feeds[self.index]
    }

    fn now(&self) -> Timestamp {
        self.shared.ports.now()
    }

    /// `None` if there is a reader already, or no timetable.
    async fn network_for_a_new_reader(&mut self) -> Option<Arc<Network>> {
        let timetable = &mut self.timetable.as_mut()?.current;
        if timetable.has_changed().unwrap_or(false) {
            // With other names the same body can give other alerts, so it is read afresh.
            self.reader = None;
            self.last_poll = None;
            self.remembered = None;
            self.ledger.known.take();
        }
        if self.reader.is_some() {
            return None;
        }
        let current = timetable
            .wait_for(|it| *it != Current::NotKnownYet)
            .await
            .ok()?
            .clone();
        let operator = &self.assignment.lease.operator;
        current.network(&self.shared.ports, operator).await
    }

    async fn current_network(&self) -> Option<Arc<Network>> {
        let current = self.timetable.as_ref()?.current.borrow().clone();
        let operator = &self.assignment.lease.operator;
        current.network(&self.shared.ports, operator).await
    }

    async fn wait_for_budget(&self) {
        let budget = self.assignment.settings.budget.as_ref();
        budget::take_token(budget, &self.shared.ports, Timestamp::MAX).await;
    }

    async fn fetch_alone(&mut self) -> Outcome {
        self.wait_for_budget().await;
        let network = self.network_for_a_new_reader().await;
        let started = Instant::now();
        let settings = &self.assignment.settings;
        let none = Validators::default();
        let request = settings
            .source
            .open(self.index, self.validators().unwrap_or(&none));
        let opened = open_within(settings.timeout, request).await?;
        self.read(opened, started, network).await
    }

    /// Only the reader that makes the request takes a token.
    async fn fetch_with_others(
        &mut self,
        membership: &Membership,
    ) -> (Option<SharedAnswer>, Outcome) {
        let settings = self.assignment.settings.clone();
        let network = self.network_for_a_new_reader().await;
        let mut access = membership.access().await;
        if access.needs_request(settings.interval.get()) {
            self.wait_for_budget().await;
            let open = async |known: &Validators| settings.source.open(self.index, known).await;
            let permits = &self.shared.permits;
            access.request(open, permits, settings.timeout).await;
        }
        let (answer, opened) = access.answer(self.validators().unwrap_or(&Validators::default()));
        let outcome = match opened {
            Ok(opened) => self.read(opened, Instant::now(), network).await,
            Err(error) => Err(error),
        };
        (answer, outcome)
    }

    /// An operator with no feed of alerts may have had one.
    async fn drop_former_alerts(&mut self) -> Outcome {
        self.network_for_a_new_reader().await;
        let snapshot = Snapshot {
            feed: FeedId::NONE,
            ..Snapshot::default()
        };
        self.store(Fetched {
            fingerprints: Fingerprints::default(),
            snapshot: Arc::new(snapshot),
            permit: self.shared.permits.for_body(&self.last_body).await,
        })
        .await
    }

    fn validators(&self) -> Option<&Validators> {
        let last = self.last_poll.as_ref()?;
        last.validators(self.remembered.is_some(), self.now())
    }

    /// `started` is when the request was made.
    async fn read(
        &mut self,
        opened: Opened,
        started: Instant,
        network: Option<Arc<Network>>,
    ) -> Outcome {
        let limit = self.assignment.settings.timeout.get();
        let Opened::Body {
            validators,
            content_type,
            chunks,
        } = opened
        else {
            return self.handle_not_modified().await;
        };
        // The wait for a permit is our own doing, and does not count against the feed.
        let time_left = limit.saturating_sub(started.elapsed());
        let permits = &self.shared.permits;
        let mut permit = permits.for_body(&self.last_body).await;
        let deadline = self.watchdog.expect_within(time_left + HUNG_AFTER);
        let body = permits
            .read_body(chunks, &mut permit, &mut self.last_body, time_left)
            .await?;

        let source = &self.assignment.settings.source;
        let digest = (body.len() <= DIGEST_UP_TO).then(|| source.digest(&body));
        if let Some((digest, last)) = digest.zip(self.last_poll.as_ref())
            && last.covers_body(digest.digest, self.now())
        {
            let fingerprints = Fingerprints {
                validators,
                ..last.fingerprints
            };
            let generated_at = digest.stamp.or(last.generated_at);
            self.note_unchanged(fingerprints, generated_at, last.built_at);
            return Ok(());
        }
        drop(deadline);
        let network = match network {
            Some(network) => network,
            None => Box::pin(self.current_network()).await.unwrap_or_default(),
        };
        let parsed = self.parse(body, content_type, network.clone()).await?;
        if parsed.snapshot.is_partial {
            // The pages may have to wait for the budget.
            drop(permit);
            return Box::pin(self.store_with_pages(parsed, network)).await;
        }
        self.paging_problem = None;
        let fingerprints = Fingerprints {
            validators,
            body: digest.map(|digest| digest.digest),
            entries: parsed.digest,
        };
        self.store_if_new(Fetched {
            fingerprints,
            snapshot: Arc::new(parsed.snapshot),
            permit,
        })
        .await
    }

    /// What was listed is stored even if the last page does not come. That fails the poll only
    /// when the server has asked for a pause.
    async fn store_with_pages(&mut self, first: Parsed, network: Arc<Network>) -> Outcome {
        let pager = Pager {
            settings: &self.assignment.settings,
            feed: self.index,
            shared: &self.shared,
            watchdog: &self.watchdog,
            network,
            reader: &mut self.reader,
        };
        let (mut parsed, problem) = pager.complete(first).await;
        let cause = problem.as_ref().map(|it| it.cause.clone());
        if let Some(problem) = problem.as_ref().filter(|_| cause != self.paging_problem) {
            tracing::warn!(%problem, "only a part of the feed was read, so no missing alert ends");
        }
        self.paging_problem = cause;
        self.label(&mut parsed.snapshot);
        // That the first answer is unchanged will say nothing of the pages.
        let fingerprints = Fingerprints {
            entries: parsed.digest,
            ..Fingerprints::default()
        };
        self.store_if_new(Fetched {
            fingerprints,
            snapshot: Arc::new(parsed.snapshot),
            permit: self.shared.permits.for_body(&LastBody::default()).await,
        })
        .await?;
        problem
            .filter(|it| it.retry_after.is_some())
            .map_or(Ok(()), Err)
    }

    async fn parse(
        &mut self,
        body: Bytes,
        content_type: Option<String>,
        network: Arc<Network>,
    ) -> Result<Parsed, FetchError> {
        let _deadline = self.watchdog.expect_within(HUNG_AFTER);
        let reader = self.reader.take();
        let settings = self.assignment.settings.clone();
        let (reader, parsed) = off_thread(move || {
            let mut reader = reader.unwrap_or_else(|| settings.source.reader(&network));
            let parsed = reader.read(&body, content_type.as_deref(), &network);
            (reader, parsed)
        })
        .await;
        self.reader = Some(reader);
        let mut parsed = parsed?;
        self.label(&mut parsed.snapshot);
        Ok(parsed)
    }

    /// Gives it this feed's id, and notes the entries that it leaves in doubt.
    fn label(&self, snapshot: &mut Snapshot) {
        snapshot.feed = self.feed().id;
        let mut health = self.feed().health.borrow_mut();
        health.unreadable_entries = snapshot.unreadable();
        health.undecided_entries = snapshot.undecided();
    }

    async fn handle_not_modified(&mut self) -> Outcome {
        let Some(last) = &self.last_poll else {
            return Err(FetchError::new("it answered 304 Not Modified unasked"));
        };
        match &self.remembered {
            Some(remembered) if !last.is_settled(self.now()) => {
                let fetched = Fetched {
                    fingerprints: last.fingerprints.clone(),
                    snapshot: remembered.snapshot.clone(),
                    permit: self.shared.permits.for_body(&LastBody::default()).await,
                };
                self.store_if_new(fetched).await
            }
            _ => {
                METRICS.count_poll("unchanged");
                Ok(())
            }
        }
    }

    async fn store_if_new(&mut self, fetched: Fetched) -> Outcome {
        let snapshot = &fetched.snapshot;
        let last = self.last_poll.as_ref();
        if last.is_some_and(|last| last.covers_entries(fetched.fingerprints.entries, self.now())) {
            self.note_unchanged(
                fetched.fingerprints,
                snapshot.generated_at,
                snapshot.built_at,
            );
            return Ok(());
        }
        // Boxed, so that the future of a quiet poll stays small.
        Box::pin(self.store(fetched)).await
    }

    fn note_unchanged(
        &mut self,
        fingerprints: Fingerprints,
        generated_at: Option<Timestamp>,
        built_at: Option<Timestamp>,
    ) {
        METRICS.count_poll("unchanged");
        let now = self.now();
        if let Some(last) = &mut self.last_poll {
            last.fingerprints = fingerprints;
            last.generated_at = generated_at;
            last.built_at = built_at;
        }
        if let Some(known) = &mut *self.ledger.known.borrow_mut() {
            let clock = known.ledger.clocks.entry(self.feed().id).or_default();
            clock.advance(generated_at, now);
        }
        if let Some(Remembered { snapshot, .. }) = &mut self.remembered {
            let snapshot = Arc::make_mut(snapshot);
            snapshot.generated_at = generated_at;
            snapshot.built_at = built_at;
        }
    }

    async fn store(&mut self, fetched: Fetched) -> Outcome {
        let Assignment {
            lease, settings, ..
        } = &self.assignment;
        let ledger = self.ledger.clone();
        let own_turn = ledger.storing.lock().await;
        let poll = Poll {
            at: self.now(),
            interval: settings.interval.signed(),
        };
        tracing::Span::current().record("poll", poll_id(&lease.operator, poll.at));
        let snapshot = fetched.snapshot;
        let permit = Arc::new(fetched.permit);
        self.last_poll = None;
        self.remembered = None;
        let mut known = ledger.known.take();
        let mut timetable = Current::None;
        let mut storing = None;
        if let Some(watch) = &self.timetable {
            storing = Some(watch.storing.lock().await);
            timetable = watch.current.borrow().clone();
            // A new timetable has changed the stored incidents.
            known.take_if(|_| watch.current.has_changed().unwrap_or(false));
        }
        let submit = || Submit {
            lease: lease.clone(),
            snapshot: snapshot.clone(),
            poll,
            feeds: ledger.feeds_with(snapshot.feed),
            known: known.take(),
            timetable: timetable.clone(),
            span: tracing::Span::current(),
            permit: permit.clone(),
        };
        let answer = self.shared.storage.ask(submit).await;
        drop(storing);
        let receipt = match answer {
            Ok(Some(receipt)) => receipt,
            // Another replica has taken over, which is no fault of the feed.
            Ok(None) => return Ok(()),
            Err(error) => {
                let cause = "its alerts could not be stored";
                return Err(FetchError::new(cause).with_detail(format!("{cause}: {error}")));
            }
        };
        METRICS.count_poll(if receipt.is_news {
            "changed"
        } else {
            "unchanged"
        });
        let size = (snapshot.entries.len()).max(receipt.known.ledger.incidents.len());
        let room = self.shared.permits.for_remembering(size);
        // A timetable that is stored from now on is noticed before this is used.
        *ledger.known.borrow_mut() = room.is_some().then_some(receipt.known);
        if !snapshot.is_partial {
            ledger.note_as_read(snapshot.feed);
        }
        drop(own_turn);
        if receipt.has_audience {
            self.shared.notifier.ask(|| Announce).await;
        }
        self.last_poll = Some(LastPoll {
            fingerprints: fetched.fingerprints,
            generated_at: snapshot.generated_at,
            built_at: snapshot.built_at,
            look_again: receipt.look_again,
        });
        self.remembered = room.map(|room| Remembered {
            snapshot,
            _room: room,
        });
        Ok(())
    }
}
