//! Bounds the bodies and snapshots in flight, without letting slow feeds use up the bound.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::{Stream, StreamExt};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, timeout_at};

use crate::feeds::FetchError;

pub const QUICK_BODIES: usize = 32;
pub const SLOW_BODIES: usize = 64;
const TIMETABLES: usize = 2;
/// Between polls, over all operators. The rest keep a digest alone, and read their incidents back when it moves.
pub const REMEMBERED_ALERTS: usize = 30_000;
/// A body that takes longer gives its place to a quick one.
const QUICK: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub struct Permits {
    quick: Arc<Semaphore>,
    slow: Arc<Semaphore>,
    timetables: Arc<Semaphore>,
    remembered: Arc<Semaphore>,
}

/// Leave to hold one body, and then its snapshot, in memory.
pub struct Permit {
    _held: Option<OwnedSemaphorePermit>,
}

impl Default for Permits {
    fn default() -> Self {
        let pool = |size| Arc::new(Semaphore::new(size));
        Self {
            quick: pool(QUICK_BODIES),
            slow: pool(SLOW_BODIES),
            timetables: pool(TIMETABLES),
            remembered: pool(REMEMBERED_ALERTS),
        }
    }
}

impl Permits {
    /// Waiting here is the backpressure: a slow database keeps the permits, and polling slows down.
    pub async fn acquire(&self, is_slow: bool) -> Permit {
        let pool = if is_slow { &self.slow } else { &self.quick };
        Permit {
            _held: pool.clone().acquire_owned().await.ok(),
        }
    }

    /// Leave to keep so many alerts in memory until the next change, if there is room.
    pub fn remember(&self, alerts: usize) -> Option<Permit> {
        let held = self
            .remembered
            .clone()
            .try_acquire_many_owned(u32::try_from(alerts).ok()?)
            .ok()?;
        Some(Permit { _held: Some(held) })
    }

    /// Leave to load one static GTFS.
    pub async fn timetable(&self) -> Permit {
        Permit {
            _held: self.timetables.clone().acquire_owned().await.ok(),
        }
    }

    /// Reads a body within `patience`. `is_slow` tells which pool `permit` is from, and then how this body turned out.
    pub async fn read(
        &self,
        mut chunks: impl Stream<Item = Result<Bytes, FetchError>> + Unpin,
        permit: &mut Permit,
        is_slow: &mut bool,
        patience: Duration,
        expected_size: usize,
    ) -> Result<Bytes, FetchError> {
        // A body that comes in one piece is not copied.
        let (started, mut first, mut body) = (Instant::now(), None, Vec::new());
        loop {
            let may_turn_slow = !*is_slow && patience > QUICK;
            match timeout_at(
                started + if may_turn_slow { QUICK } else { patience },
                chunks.next(),
            )
            .await
            {
                Ok(Some(chunk)) if first.is_none() && body.is_empty() => first = Some(chunk?),
                Ok(Some(chunk)) => {
                    if let Some(first) = first.take() {
                        body.reserve(expected_size);
                        body.extend_from_slice(&first);
                    }
                    body.extend_from_slice(&chunk?);
                }
                Ok(None) => {
                    *is_slow = started.elapsed() >= QUICK;
                    return Ok(first.unwrap_or_else(|| body.into()));
                }
                Err(_) if may_turn_slow => {
                    *is_slow = true;
                    let moved = self.slow.clone().try_acquire_owned();
                    let full = |_| {
                        failure(
                            "the body is slow and so are too many others; it will queue for its turn next time",
                        )
                    };
                    *permit = Permit {
                        _held: Some(moved.map_err(full)?),
                    };
                }
                Err(_) => return Err(failure("timed out in the middle of the body")),
            }
        }
    }
}

pub fn failure(cause: impl ToString) -> FetchError {
    FetchError {
        cause: cause.to_string(),
        retry_after: None,
    }
}
