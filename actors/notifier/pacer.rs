//! Keeps sends within each service's rate limits.

use std::cell::RefCell;
use std::collections::HashMap;

use jiff::Timestamp;

use crate::actors::Ports;
use crate::actors::ports::patiently;
use crate::channels::Pace;
use crate::store::Bucket;

pub struct Pacer {
    ports: Ports,
    /// For each shared bucket, the last time that a destination was told to come back.
    queues: RefCell<HashMap<String, Timestamp>>,
}

impl Pacer {
    pub fn new(ports: Ports) -> Self {
        Self {
            ports,
            queues: RefCell::default(),
        }
    }

    /// Takes the tokens for one send, or says when to come back. A destination's own bucket travels with its claim as
    /// `full_at`, and the new value is returned.
    pub async fn take(
        &self,
        paces: &[Pace],
        mut full_at: Option<Timestamp>,
    ) -> Result<Option<Timestamp>, Timestamp> {
        let (now, mut shared) = (self.ports.now(), Vec::new());
        for pace in paces {
            let bucket = Bucket::new(&pace.key, pace.burst, pace.period);
            if pace.shared {
                shared.push(bucket);
            } else {
                full_at = Some(bucket.take(full_at.unwrap_or(now), now)?);
            }
        }
        if shared.is_empty() {
            return Ok(full_at);
        }
        let taken = patiently(async || {
            self.ports
                .store
                .take_tokens(&shared, self.ports.now())
                .await
        })
        .await;
        let Ok(Some((empty, token_at))) = taken else {
            return Ok(full_at);
        };
        // Each waiter gets a turn of its own, or hundreds would come back at once for one token.
        let mut queues = self.queues.borrow_mut();
        let turn = queues
            .get(&empty.key)
            .map_or(token_at, |last| token_at.max(*last + empty.period));
        queues.insert(empty.key, turn);
        Err(turn)
    }

    /// A `Retry-After` holds back everyone who shares the limit.
    pub async fn hold(&self, paces: &[Pace], until: Timestamp) {
        for pace in paces.iter().filter(|pace| pace.shared) {
            let _ = patiently(async || self.ports.store.hold_bucket(&pace.key, until).await).await;
        }
    }
}
