//! Stores what a snapshot or a new timetable changes in an operator's incidents.

use std::sync::Arc;

use actix::Message;
use jiff::Timestamp;
use linewatch_core::commute::interest;
use linewatch_core::incident::{Changes, FeedList, Poll, add_reach, needs_schedule, reconcile};
use linewatch_core::message;
use linewatch_core::transit::{Snapshot, Timetable};
use tracing::Span;

use crate::current_timetable::Current;
use crate::permits::Permit;
use crate::ports::{Lease, Ports, StoreResult, VersionedLedger};
use crate::tasks::off_thread;

/// Answered with `None` if another replica has taken the operator over.
#[derive(Message)]
#[rtype("Result<Option<Receipt>, String>")]
pub struct Submit {
    pub lease: Lease,
    pub snapshot: Arc<Snapshot>,
    pub poll: Poll,
    pub feeds: FeedList,
    /// From the last receipt, which saves reading it back.
    pub known: Option<VersionedLedger>,
    pub timetable: Current,
    pub span: Span,
    /// Held until the snapshot is stored, even if its operator stops first.
    pub permit: Arc<Permit>,
}

pub struct Receipt {
    pub known: VersionedLedger,
    pub is_news: bool,
    /// Somebody may be owed a message, so the notifier should hear of it now.
    pub has_audience: bool,
    pub look_again: Option<Timestamp>,
}

/// Works out the reach of the stored alerts with a new timetable.
#[derive(Message)]
#[rtype("()")]
pub struct RenewReach {
    pub lease: Lease,
    pub timetable: Timetable,
}

/// Uses `submit.known` up, so that a retry starts from what the database has.
pub async fn store_poll(ports: &Ports, submit: &mut Submit) -> StoreResult<Receipt> {
    let lease = &submit.lease;
    let poll = submit.poll;
    let mut known = match submit.known.take() {
        Some(known) => known,
        None => ports.incidents.load_ledger(lease, poll.at).await?,
    };
    known.ledger.feeds = Some(submit.feeds.clone());
    let snapshot = submit.snapshot.clone();
    let current = &submit.timetable;
    let wants_schedule = needs_schedule(&known.ledger, &snapshot);
    let timetable = current.read(ports, &lease.operator, wants_schedule).await;
    let (known, changes) = off_thread(move || {
        let mut changes = reconcile(&known.ledger, &snapshot, poll);
        add_reach(&mut changes, &known.ledger, &timetable);
        changes.share_incidents();
        (known, changes)
    })
    .await;
    if changes.ignored {
        tracing::debug!("the snapshot is older than the last one, and is ignored");
    }
    save(ports, lease, known, &changes, poll.at).await
}

pub async fn renew_reach(ports: &Ports, lease: &Lease, timetable: &Timetable) -> StoreResult<()> {
    let now = ports.now();
    let known = ports.incidents.load_ledger(lease, now).await?;
    let timetable = timetable.clone();
    let (known, changes) = off_thread(move || {
        let mut changes = known.ledger.no_changes();
        add_reach(&mut changes, &known.ledger, &timetable);
        changes.share_incidents();
        (known, changes)
    })
    .await;
    save(ports, lease, known, &changes, now).await?;
    Ok(())
}

async fn save(
    ports: &Ports,
    lease: &Lease,
    mut known: VersionedLedger,
    changes: &Changes,
    now: Timestamp,
) -> StoreResult<Receipt> {
    let mut is_followed = false;
    if known.ledger.must_store(changes) {
        let interests = interest::of_changes(&known.ledger, changes);
        let store = &ports.incidents;
        is_followed = store
            .save_changes(lease, known.version, changes, &interests)
            .await?;
        known.version += 1;
    }
    for event in &changes.events {
        let cause = message::cause(event.cause);
        tracing::debug!(incident = %event.incident, revision = event.revision, "{cause}");
    }
    known.ledger.apply(changes, now);
    Ok(Receipt {
        known,
        is_news: changes.is_news,
        has_audience: is_followed && changes.is_news,
        look_again: changes.look_again,
    })
}
