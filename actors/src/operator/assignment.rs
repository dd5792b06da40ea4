//! What the supervisor gives an operator's actor.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use linewatch_core::polling::{Health, Phase};
use tokio::sync::{Notify, watch};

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
    /// Fires when the configuration has changed.
    pub reloads: watch::Sender<()>,
}

/// What is one operator's own, and outlives a restart of its actor.
#[derive(Clone)]
pub struct Assignment {
    pub lease: Lease,
    pub settings: Arc<OperatorSettings>,
    pub phase: Phase,
    pub health: Rc<RefCell<Health>>,
    pub trips_asked_for: Rc<Notify>,
}
