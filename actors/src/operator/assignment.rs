//! What the supervisor gives an operator's actor.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use linewatch_core::polling::{Health, Phase};
use linewatch_core::transit::FeedId;
use tokio::sync::{Notify, watch};

use super::shared_fetch::{Membership, SharedFetches};
use crate::notifier::Notifier;
use crate::permits::Permits;
use crate::ports::{Lease, OperatorSettings, Ports};
use crate::restart::Child;
use crate::storage::Storage;

/// What all operators share.
pub struct Shared {
    pub ports: Ports,
    pub storage: Child<Storage>,
    pub notifier: Child<Notifier>,
    pub permits: Permits,
    pub fetches: SharedFetches,
    /// Fires when the configuration has changed.
    pub reloads: watch::Sender<()>,
}

/// What is one operator's own, and outlives a restart of its actor.
#[derive(Clone)]
pub struct Assignment {
    pub lease: Lease,
    pub settings: Arc<OperatorSettings>,
    /// In the order of `settings.alert_feeds`. With none of those, it holds just `FeedId::NONE`.
    pub feeds: Rc<[FeedState]>,
    pub trips_asked_for: Rc<Notify>,
}

pub struct FeedState {
    pub id: FeedId,
    pub phase: Phase,
    pub health: RefCell<Health>,
    /// So that a crash is put down to the right feed.
    pub is_being_polled: Cell<bool>,
    /// `None` for `FeedId::NONE`.
    pub membership: Option<Membership>,
}
