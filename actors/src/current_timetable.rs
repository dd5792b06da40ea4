//! Which timetable an operator has. Only the store's cache holds timetables in memory.

use std::rc::Rc;
use std::sync::Arc;

use linewatch_core::transit::{Network, Timetable};
use tokio::sync::{Mutex, watch};

use crate::ports::{Ports, TimetableParts};
use crate::tasks::retry_while_unavailable;

/// How polls learn of the timetable.
pub struct TimetableWatch {
    pub current: watch::Receiver<Current>,
    /// Held while alerts or a timetable are stored, so that no alert is stored with the reach that
    /// an earlier timetable gave it.
    pub storing: Rc<Mutex<()>>,
}

#[derive(Clone, PartialEq)]
pub enum Current {
    /// The operator is configured with none.
    None,
    /// The store has not been asked yet.
    NotKnownYet,
    /// None has loaded yet.
    Awaited,
    Stored {
        parts: TimetableParts,
        /// Its `Timetable::digest`.
        digest: u64,
    },
}

impl Current {
    pub async fn network(&self, ports: &Ports, operator: &str) -> Option<Arc<Network>> {
        let Self::Stored { parts, .. } = self else {
            return None;
        };
        read_network(ports, operator, parts).await
    }

    /// The schedule is left out unless it is wanted.
    pub async fn read(&self, ports: &Ports, operator: &str, wants_schedule: bool) -> Timetable {
        let Self::Stored { parts, digest } = self else {
            return Timetable {
                is_incomplete: *self != Self::None,
                ..Timetable::default()
            };
        };
        let mut wanted = parts.clone();
        wanted.schedule.take_if(|_| !wants_schedule);
        let mut timetable = read_parts(ports, operator, &wanted).await;
        if !timetable.is_incomplete {
            timetable.digest = *digest;
        }
        timetable
    }
}

async fn read_network(
    ports: &Ports,
    operator: &str,
    parts: &TimetableParts,
) -> Option<Arc<Network>> {
    let read = async || ports.timetables.network(operator, &parts.network).await;
    retry_while_unavailable(read).await.ok()?
}

/// What can be read of the parts, with no digest.
pub async fn read_parts(ports: &Ports, operator: &str, parts: &TimetableParts) -> Timetable {
    let network = read_network(ports, operator, parts).await;
    let mut schedule = None;
    if let Some(digest) = parts.schedule.as_ref().filter(|_| network.is_some()) {
        let read = async || ports.timetables.schedule(operator, digest).await;
        schedule = retry_while_unavailable(read).await.unwrap_or_default();
    }
    Timetable {
        is_incomplete: network.is_none() || schedule.is_some() != parts.schedule.is_some(),
        network: network.unwrap_or_default(),
        schedule,
        digest: 0,
    }
}
