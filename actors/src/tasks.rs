//! Ways to run a piece of work: in the background, off the actors' thread, or until it succeeds.

use std::panic::AssertUnwindSafe;
use std::time::Duration;

use futures_util::FutureExt;
use linewatch_core::backoff::Backoff;
use tokio::task::{JoinError, JoinHandle};

use crate::ports::{StoreError, StoreResult};

const DATABASE_RETRY: Backoff = Backoff {
    first: Duration::from_millis(100),
    cap: Duration::from_secs(2),
};

#[cfg(test)]
thread_local! {
    /// Set by the simulation, in which no other thread may decide the order of events.
    pub static RUNS_ON_THIS_THREAD: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

/// A task that ends when its handle is dropped.
pub struct Task(JoinHandle<()>);

impl Task {
    pub fn spawn(future: impl Future<Output = ()> + 'static) -> Self {
        Self(actix_rt::spawn(future))
    }

    pub async fn join(&mut self) -> Result<(), JoinError> {
        (&mut self.0).await
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        self.0.abort();
    }
}

/// Gives `None` if `work` panics. This is for work that would panic again after a restart of its
/// actor, and so stop all the actor's other work for good.
pub async fn catch_panic<T>(work: impl Future<Output = T>) -> Option<T> {
    AssertUnwindSafe(work).catch_unwind().await.ok()
}

/// Runs work that would block the actors' thread. A panic in it becomes a panic of the caller.
pub async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    #[cfg(test)]
    if RUNS_ON_THIS_THREAD.get() {
        tokio::task::yield_now().await;
        return work();
    }
    let outcome = tokio::task::spawn_blocking(work).await;
    match outcome.map_err(JoinError::try_into_panic) {
        Ok(result) => result,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is shutting down.
        Err(Err(_)) => std::future::pending().await,
    }
}

/// Tries again for as long as the database is away. The supervisor logs the outage, once.
pub async fn retry_while_unavailable<T>(
    mut operation: impl AsyncFnMut() -> StoreResult<T>,
) -> StoreResult<T> {
    let mut failures = 0;
    loop {
        match operation().await {
            Err(StoreError::Unavailable(cause)) => {
                tracing::debug!(%cause, "the database is unavailable; trying again");
            }
            outcome => return outcome,
        }
        failures += 1;
        tokio::time::sleep(DATABASE_RETRY.after(failures)).await;
    }
}
