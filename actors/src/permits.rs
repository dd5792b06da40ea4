//! Bounds the bodies and snapshots in memory, without letting slow feeds use up the bound.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::{Stream, StreamExt};
use linewatch_core::polling::FetchError;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, timeout_at};

const QUICK_BODIES: usize = 32;
const SLOW_BODIES: usize = 64;
const TIMETABLE_DOWNLOADS: usize = 4;
const TIMETABLE_READINGS: usize = 2;
/// Between polls, over all operators. Further operators keep only a digest, and read their
/// incidents back from the store when it changes.
pub const REMEMBERED_ALERTS: usize = 30_000;
/// A body that takes longer moves to the slow pool, and frees its place for a quick one.
const QUICK: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub struct Permits {
    quick: Arc<Semaphore>,
    slow: Arc<Semaphore>,
    downloads: Arc<Semaphore>,
    readings: Arc<Semaphore>,
    remembered: Arc<Semaphore>,
}

/// A place in one of the pools, until it is dropped.
pub struct Permit {
    _held: Option<OwnedSemaphorePermit>,
}

/// What a feed's last body was like, which its next one probably is too.
#[derive(Default)]
pub struct LastBody {
    was_slow: bool,
    size: usize,
}

impl Default for Permits {
    fn default() -> Self {
        let pool = |size| Arc::new(Semaphore::new(size));
        Self {
            quick: pool(QUICK_BODIES),
            slow: pool(SLOW_BODIES),
            downloads: pool(TIMETABLE_DOWNLOADS),
            readings: pool(TIMETABLE_READINGS),
            remembered: pool(REMEMBERED_ALERTS),
        }
    }
}

async fn acquire(pool: &Arc<Semaphore>) -> Permit {
    Permit {
        _held: pool.clone().acquire_owned().await.ok(),
    }
}

fn try_acquire(pool: &Arc<Semaphore>, places: usize) -> Option<Permit> {
    let held = pool
        .clone()
        .try_acquire_many_owned(places.try_into().ok()?)
        .ok()?;
    Some(Permit { _held: Some(held) })
}

impl Permits {
    /// For one body and then its snapshot. Waiting here is the backpressure: while the database is
    /// slow, permits are held for longer and polling slows down.
    pub async fn for_body(&self, last: &LastBody) -> Permit {
        acquire(if last.was_slow {
            &self.slow
        } else {
            &self.quick
        })
        .await
    }

    /// For keeping so many alerts in memory until the next change, if there is room.
    pub fn for_remembering(&self, alerts: usize) -> Option<Permit> {
        try_acquire(&self.remembered, alerts)
    }

    /// For a timetable's files, until they have been read.
    pub async fn for_download(&self) -> Permit {
        acquire(&self.downloads).await
    }

    /// For a whole timetable in memory, from its files or from the store.
    pub async fn for_reading(&self) -> Permit {
        acquire(&self.readings).await
    }

    /// Reads a body within `limit`, under a `permit` from `for_body(last)`.
    pub async fn read_body(
        &self,
        mut chunks: impl Stream<Item = Result<Bytes, FetchError>> + Unpin,
        permit: &mut Permit,
        last: &mut LastBody,
        limit: Duration,
    ) -> Result<Bytes, FetchError> {
        let started = Instant::now();
        let mut body = Body::default();
        loop {
            let may_turn_slow = !last.was_slow && limit > QUICK;
            let deadline = started + if may_turn_slow { QUICK } else { limit };
            match timeout_at(deadline, chunks.next()).await {
                Ok(Some(chunk)) => body.push(chunk?, last.size),
                Ok(None) => break,
                Err(_) if may_turn_slow => {
                    last.was_slow = true;
                    *permit = try_acquire(&self.slow, 1).ok_or_else(too_many_slow_bodies)?;
                }
                Err(_) => return Err(FetchError::new("timed out in the middle of the body")),
            }
        }
        let body = body.finish();
        *last = LastBody {
            was_slow: started.elapsed() >= QUICK,
            size: body.len(),
        };
        Ok(body)
    }
}

fn too_many_slow_bodies() -> FetchError {
    FetchError::new(
        "the body is slow and so are too many others; it will queue for its turn next time",
    )
}

/// Collects chunks. A body that comes in one piece is not copied.
#[derive(Default)]
struct Body {
    only_chunk: Option<Bytes>,
    joined: Vec<u8>,
}

impl Body {
    fn push(&mut self, chunk: Bytes, expected_size: usize) {
        if self.only_chunk.is_none() && self.joined.is_empty() {
            self.only_chunk = Some(chunk);
            return;
        }
        if let Some(first) = self.only_chunk.take() {
            self.joined.reserve(expected_size);
            self.joined.extend_from_slice(&first);
        }
        self.joined.extend_from_slice(&chunk);
    }

    fn finish(self) -> Bytes {
        self.only_chunk.unwrap_or_else(|| self.joined.into())
    }
}
