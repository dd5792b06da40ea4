//! What a delivery must have before each request: no hold in its way, and a shared token.

use jiff::Timestamp;
use linewatch_core::delivery::{Bucket, HoldScope, Stop, Work};
use tokio::sync::Mutex;

use crate::ports::Ports;
use crate::tasks::retry_while_unavailable;

/// A store that refuses one of these requests must not stop the message, so such errors pass.
pub struct Clearance {
    ports: Ports,
    /// Held destinations ask in the order of their claims, so that each gets a trial in turn.
    asking: Mutex<()>,
}

impl Clearance {
    pub fn new(ports: Ports) -> Self {
        Self {
            ports,
            asking: Mutex::default(),
        }
    }

    pub async fn check_hold(&self, scope: &HoldScope, work: &mut Work) -> Result<(), Stop> {
        let held_by = work.held_by();
        let _in_order = match held_by {
            Some(_) => Some(self.asking.lock().await),
            None if scope.holds_everyone() => None,
            None => return Ok(()),
        };
        let ask = async || self.ports.holds.ask(scope, held_by, self.ports.now()).await;
        match retry_while_unavailable(ask).await {
            Ok(permission) => work.obey(permission, self.ports.now()),
            Err(_) => Ok(()),
        }
    }

    /// After the service has refused the app itself.
    pub async fn hold(&self, scope: &HoldScope, cause: &str, work: &mut Work) -> Option<Stop> {
        let now = self.ports.now();
        let begin = async || self.ports.holds.begin(scope, cause, now).await;
        let hold = retry_while_unavailable(begin).await.ok()?;
        Some(work.join_hold(hold, now))
    }

    /// After the service has accepted the app.
    pub async fn end_hold(&self, work: &mut Work) {
        if let Some(hold) = work.leave_hold() {
            let _ = retry_while_unavailable(async || self.ports.holds.end(hold).await).await;
        }
    }

    pub async fn take_token(&self, shared: &Bucket, work: &mut Work) -> Result<(), Stop> {
        let take = async || self.ports.buckets.take(shared, self.ports.now()).await;
        match retry_while_unavailable(take).await {
            Ok(Some(token_at)) => Err(work.join_queue(shared, token_at, self.ports.now())),
            Ok(None) | Err(_) => Ok(()),
        }
    }

    /// A `Retry-After` holds back everyone who shares the limit.
    pub async fn pause(&self, shared: &Bucket, until: Timestamp) {
        let pause = async || self.ports.buckets.pause(shared, until).await;
        let _ = retry_while_unavailable(pause).await;
    }
}
