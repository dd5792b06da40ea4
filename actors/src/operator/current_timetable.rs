//! Which timetable an operator has. Only the store's cache holds timetables in memory.

use std::sync::Arc;

use linewatch_core::transit::{Network, Timetable};

use crate::ports::{Ports, TimetableParts};
use crate::tasks::retry_while_unavailable;

#[derive(Clone, PartialEq)]
pub enum Current {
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
