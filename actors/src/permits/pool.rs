//! A part of the memory for bodies, which is handed out in the order of asking.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

pub struct Pool {
    size: usize,
    free: Arc<Semaphore>,
    waiting: AtomicUsize,
}

/// Bytes of a pool, until it is dropped.
pub struct Room {
    pool: Arc<Pool>,
    _held: Option<OwnedSemaphorePermit>,
}

/// Counts as waiting until it is dropped, also by a poll that is cancelled.
struct Waiter<'a>(&'a AtomicUsize);

impl Pool {
    pub fn new(size: usize) -> Arc<Self> {
        Arc::new(Self {
            size,
            free: Arc::new(Semaphore::new(size)),
            waiting: AtomicUsize::new(0),
        })
    }

    /// Whoever asks for more than the pool has gets all of it.
    pub async fn take(self: &Arc<Self>, bytes: usize) -> Room {
        let bytes = u32::try_from(bytes.min(self.size)).unwrap_or(u32::MAX);
        let _waiter = Waiter::new(&self.waiting);
        Room {
            pool: self.clone(),
            _held: self.free.clone().acquire_many_owned(bytes).await.ok(),
        }
    }
}

impl Room {
    /// Whether somebody waits for room in its pool.
    pub fn is_wanted(&self) -> bool {
        self.pool.waiting.load(Ordering::Relaxed) > 0
    }
}

impl<'a> Waiter<'a> {
    fn new(count: &'a AtomicUsize) -> Self {
        count.fetch_add(1, Ordering::Relaxed);
        Self(count)
    }
}

impl Drop for Waiter<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
}
