//! One poll of one feed: fetch, parse, and hand what is new to storage and then to the notifier.
//!
//! A poll with nothing changed, missing or expiring never reaches storage. A digest of the whole
//! body settles most polls. Otherwise each entry is digested, and only changed ones are decoded.

mod fetching;
mod reading;
mod storing;

use std::rc::Rc;
use std::sync::Arc;

use jiff::Timestamp;
use linewatch_core::polling::{FeedDate, FetchError, LastBody, LastPoll, SharedAnswer};
use linewatch_core::transit::{Network, Snapshot};

use super::assignment::{Assignment, FeedState, Shared};
use super::shared_ledger::SharedLedger;
use crate::current_timetable::{Current, TimetableWatch};
use crate::permits::Permit;
use crate::ports::Reader;
use crate::restart::Watchdog;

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
    last_page: LastBody,
    /// Set only once storage has answered, so that a snapshot that was not stored is fetched again.
    last_poll: Option<LastPoll>,
    remembered: Option<Remembered>,
    /// Why the poll under way could use only a part of what the feed says.
    shortfall: Option<FetchError>,
}

pub struct Polled {
    /// A good poll gives the date in the feed.
    pub outcome: Result<Option<FeedDate>, FetchError>,
    /// It failed, but the feed answers and may bring news, so polls must not slow down.
    pub is_partly_used: bool,
    /// The request that served it, if others read the same URL.
    pub shared_answer: Option<SharedAnswer>,
}

/// The last poll's alerts, which with the incidents make the next change cheap. Both are kept only
/// while there is room.
struct Remembered {
    snapshot: Arc<Snapshot>,
    _room: Permit,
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
            last_page: LastBody::default(),
            last_poll: None,
            remembered: None,
            shortfall: None,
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
        let shortfall = self.shortfall.take();
        let is_partly_used = outcome.is_ok() && shortfall.is_some();
        let outcome = outcome.and(shortfall.map_or(Ok(()), Err));
        Polled {
            is_partly_used,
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
}
