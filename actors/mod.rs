//! When things happen. What they mean is decided in `src/`.
//!
//! ```text
//! Supervisor ── starts, watches and restarts ──> Operator × N, Storage, Notifier
//! Operator:  timer -> fetch -> parse -> Storage -> Notifier -> schedule the next run
//! ```

mod backoff;
mod keeper;
mod notifier;
mod operator;
mod permits;
mod ports;
mod storage;
mod supervisor;
#[cfg(test)]
mod tests;

use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;

pub use notifier::Wake;
pub use ports::Ports;
pub use supervisor::{Drain, Probe, Reload, State, Supervisor};

/// Gives `None` if `work` panics. For work that would panic again after a restart, and take its neighbours with it.
async fn contained<T>(work: impl Future<Output = T>) -> Option<T> {
    AssertUnwindSafe(work).catch_unwind().await.ok()
}

/// Runs work that would block the actors' thread. A panic in it is the calling actor's own.
async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work)
        .await
        .map_err(tokio::task::JoinError::try_into_panic)
    {
        Ok(result) => result,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is shutting down.
        Err(Err(_)) => std::future::pending().await,
    }
}

/// Names a poll in its own span and in the spans of its messages, which may be sent later and by another replica.
fn poll_id(operator: &str, at: jiff::Timestamp) -> String {
    format!("{operator}@{}", at.as_millisecond())
}
