//! Hands a snapshot to storage and then to the notifier, unless it has nothing to add.

use std::sync::Arc;

use jiff::Timestamp;
use linewatch_core::incident::Poll;
use linewatch_core::polling::{FetchError, Fingerprints, LastPoll};
use linewatch_core::transit::{FeedId, Snapshot};

use super::{Outcome, Poller, Remembered};
use crate::current_timetable::Current;
use crate::metrics::{METRICS, poll_id};
use crate::notifier::Announce;
use crate::operator::assignment::Assignment;
use crate::permits::Permit;
use crate::storage::Submit;

const BEHIND: &str = "its answers are dated before an earlier one, so no alert ends for now";

pub struct Fetched {
    pub fingerprints: Fingerprints,
    pub snapshot: Arc<Snapshot>,
    pub permit: Permit,
}

impl Poller {
    /// An operator with no feed of alerts may have had one.
    pub(super) async fn drop_former_alerts(&mut self) -> Outcome {
        self.network_for_a_new_reader().await;
        let snapshot = Snapshot {
            feed: FeedId::NONE,
            ..Snapshot::default()
        };
        self.store(Fetched {
            fingerprints: Fingerprints::default(),
            snapshot: Arc::new(snapshot),
            permit: self.shared.permits.for_snapshot().await,
        })
        .await
    }

    pub(super) async fn handle_not_modified(&mut self) -> Outcome {
        let Some(last) = &self.last_poll else {
            return Err(FetchError::new("it answered 304 Not Modified unasked"));
        };
        match &self.remembered {
            Some(remembered) if !last.is_settled(self.now()) => {
                let fetched = Fetched {
                    fingerprints: last.fingerprints.clone(),
                    snapshot: remembered.snapshot.clone(),
                    permit: self.shared.permits.for_snapshot().await,
                };
                self.store_if_new(fetched).await
            }
            _ => {
                METRICS.count_poll("unchanged");
                Ok(())
            }
        }
    }

    pub(super) async fn store_if_new(&mut self, fetched: Fetched) -> Outcome {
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

    pub(super) fn note_unchanged(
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
        let clock = receipt.known.ledger.clock(snapshot.feed);
        let size = (snapshot.entries.len()).max(receipt.known.ledger.incidents.len());
        let room = self.shared.permits.for_remembering(size);
        // A timetable that is stored from now on is noticed before this is used.
        *ledger.known.borrow_mut() = room.is_some().then_some(receipt.known);
        if !snapshot.is_partial && clock.behind_since.is_none() {
            ledger.note_as_read(snapshot.feed);
        }
        if clock.stays_behind(poll) {
            self.shortfall = Some(FetchError::new(BEHIND));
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
