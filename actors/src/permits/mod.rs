//! Bounds the bodies, snapshots and timetables in memory. No slow feed can use up a bound.

mod body;
mod pool;

use std::sync::Arc;

use linewatch_core::polling::{BodyPool, BodyShare};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use self::pool::{Pool, Room};
use crate::ports::Source;

const MIB: usize = 1 << 20;
// The budget for bodies in flight is the sum of these four.
const USUAL_BODIES: usize = 64 * MIB;
const MEDIUM_BODIES: usize = 32 * MIB;
const LARGE_BODIES: usize = 128 * MIB;
const UNPACKED_BODIES: usize = 64 * MIB;

const SNAPSHOTS: usize = 32;
const TIMETABLE_DOWNLOADS: usize = 4;
const TIMETABLE_READINGS: usize = 2;
/// Between polls, over all operators. Further operators keep only a digest, and read their
/// incidents back from the store when it changes.
pub const REMEMBERED_ALERTS: usize = 30_000;

#[derive(Clone)]
pub struct Permits {
    usual: BodyPools,
    medium: BodyPools,
    large: BodyPools,
    unpacked: Arc<Pool>,
    snapshots: Arc<Semaphore>,
    downloads: Arc<Semaphore>,
    readings: Arc<Semaphore>,
    remembered: Arc<Semaphore>,
}

#[derive(Clone)]
struct BodyPools {
    all: Arc<Pool>,
    /// A suspect feed takes room here first, which leaves a quarter of `all` to the others.
    for_suspects: Arc<Pool>,
}

/// A place under one of the bounds, until it is dropped.
pub struct Permit {
    _place: Option<OwnedSemaphorePermit>,
    /// For the body that it came with.
    _rooms: Vec<Room>,
}

impl Default for Permits {
    fn default() -> Self {
        let places = |count| Arc::new(Semaphore::new(count));
        let bodies = |size| BodyPools {
            all: Pool::new(size),
            for_suspects: Pool::new(size / 4 * 3),
        };
        Self {
            usual: bodies(USUAL_BODIES),
            medium: bodies(MEDIUM_BODIES),
            large: bodies(LARGE_BODIES),
            unpacked: Pool::new(UNPACKED_BODIES),
            snapshots: places(SNAPSHOTS),
            downloads: places(TIMETABLE_DOWNLOADS),
            readings: places(TIMETABLE_READINGS),
            remembered: places(REMEMBERED_ALERTS),
        }
    }
}

async fn acquire(places: &Arc<Semaphore>) -> Permit {
    Permit {
        _place: places.clone().acquire_owned().await.ok(),
        _rooms: Vec::new(),
    }
}

impl Permits {
    /// For parsing a body and storing its snapshot. Waiting here is the backpressure: while the
    /// database is slow, permits are held for longer and polling slows down.
    pub async fn for_snapshot(&self) -> Permit {
        acquire(&self.snapshots).await
    }

    /// For parsing a body, which takes up to `max_size` more if it must first be unpacked.
    pub async fn for_parsing(&self, source: &dyn Source, body: &[u8]) -> Option<Room> {
        if !source.is_packed(body) {
            return None;
        }
        Some(self.unpacked.take(source.max_size()).await)
    }

    /// For keeping so many alerts in memory until the next change, if there is room.
    pub fn for_remembering(&self, alerts: usize) -> Option<Permit> {
        let places = self.remembered.clone();
        let held = places.try_acquire_many_owned(alerts.try_into().ok()?);
        Some(Permit {
            _place: Some(held.ok()?),
            _rooms: Vec::new(),
        })
    }

    /// For starting to download a timetable's file. None starts while files wait to be read.
    pub async fn for_download(&self) -> Permit {
        let permit = acquire(&self.downloads).await;
        drop(self.for_reading().await);
        permit
    }

    /// For a whole timetable in memory, from its files or from the store.
    pub async fn for_reading(&self) -> Permit {
        acquire(&self.readings).await
    }

    async fn take_share(&self, share: BodyShare) -> Vec<Room> {
        let pools = match share.pool {
            BodyPool::Usual => &self.usual,
            BodyPool::Medium => &self.medium,
            BodyPool::Large => &self.large,
        };
        let mut rooms = Vec::new();
        if share.is_suspect {
            rooms.push(pools.for_suspects.take(share.bytes).await);
        }
        rooms.push(pools.all.take(share.bytes).await);
        rooms
    }
}
