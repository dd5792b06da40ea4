//! Waits for a token of an operator's budget.

use jiff::Timestamp;
use linewatch_core::delivery::Bucket;
use tokio::time::sleep;

use crate::ports::Ports;
use crate::tasks::retry_while_unavailable;

/// False, with no token taken, if there is none by `latest`.
pub async fn take_token(budget: Option<&Bucket>, ports: &Ports, latest: Timestamp) -> bool {
    let Some(budget) = budget else {
        return true;
    };
    let take = async || ports.buckets.take(budget, ports.now()).await;
    while let Ok(Some(token_at)) = retry_while_unavailable(take).await {
        if token_at > latest {
            return false;
        }
        // The jitter keeps one feed from always being first to the next token.
        let jitter = budget.period.mul_f64(fastrand::f64() / 20.0);
        sleep(token_at.duration_since(ports.now()).unsigned_abs() + jitter).await;
    }
    true
}
