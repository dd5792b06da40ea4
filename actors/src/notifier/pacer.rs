//! Keeps sends within the rate limits that destinations share.

use std::cell::RefCell;
use std::collections::HashMap;

use jiff::Timestamp;
use linewatch_core::delivery::Bucket;

use crate::ports::Ports;
use crate::tasks::retry_while_unavailable;

pub struct Pacer {
    ports: Ports,
    /// For each bucket, the latest time at which a destination was told to come back.
    last_turns: RefCell<HashMap<String, Timestamp>>,
}

impl Pacer {
    pub fn new(ports: Ports) -> Self {
        Self {
            ports,
            last_turns: RefCell::default(),
        }
    }

    /// Takes a token, or else says when to come back.
    pub async fn take(&self, bucket: &Bucket) -> Result<(), Timestamp> {
        let take = async || self.ports.buckets.take(bucket, self.ports.now()).await;
        let Ok(Some(token_at)) = retry_while_unavailable(take).await else {
            return Ok(());
        };
        // Each waiter gets a turn of its own, or hundreds would come back at once for one token.
        let mut last_turns = self.last_turns.borrow_mut();
        let after_the_last = last_turns
            .get(&bucket.key)
            .map(|last| *last + bucket.period);
        let turn = token_at.max(after_the_last.unwrap_or(token_at));
        last_turns.insert(bucket.key.clone(), turn);
        Err(turn)
    }

    /// A `Retry-After` holds back everyone who shares the limit.
    pub async fn hold(&self, bucket: &Bucket, until: Timestamp) {
        let _ =
            retry_while_unavailable(async || self.ports.buckets.hold(bucket, until).await).await;
    }
}
