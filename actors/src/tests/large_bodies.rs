//! Bodies that come in many chunks, and a count of their bytes.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use bytes::Bytes;
use futures_util::stream::LocalBoxStream;
use futures_util::{StreamExt, TryStreamExt, stream};
use linewatch_core::polling::FetchError;
use tokio::time::sleep;

type Chunks = LocalBoxStream<'static, Result<Bytes, FetchError>>;

pub const MIB: usize = 1 << 20;
static SPACES: [u8; 64 << 10] = [b' '; 64 << 10];

/// The bytes that bodies have sent, of those that have neither ended nor been broken off.
#[derive(Default)]
pub struct InFlight {
    now: AtomicUsize,
    most: AtomicUsize,
}

struct Sent {
    all: Arc<InFlight>,
    bytes: usize,
}

impl Sent {
    fn add(&mut self, bytes: usize) {
        self.bytes += bytes;
        let now = self.all.now.fetch_add(bytes, Relaxed) + bytes;
        self.all.most.fetch_max(now, Relaxed);
    }
}

impl Drop for Sent {
    fn drop(&mut self) {
        self.all.now.fetch_sub(self.bytes, Relaxed);
    }
}

impl InFlight {
    pub fn most(&self) -> usize {
        self.most.load(Relaxed)
    }

    /// Counts the `chunks` until their stream is dropped.
    pub fn count(self: &Arc<Self>, chunks: Chunks) -> Chunks {
        let mut sent = Sent {
            all: self.clone(),
            bytes: 0,
        };
        chunks
            .inspect_ok(move |chunk| sent.add(chunk.len()))
            .boxed_local()
    }
}

/// About so many `bytes` of white space, spread evenly over so many `seconds`.
pub fn padding(bytes: usize, seconds: f64) -> Chunks {
    let count = bytes.div_ceil(SPACES.len());
    let pause = Duration::from_secs_f64(seconds / count as f64);
    let chunk = move |_| async move {
        if !pause.is_zero() {
            sleep(pause).await;
        }
        Ok(Bytes::from_static(&SPACES))
    };
    stream::iter(0..count).then(chunk).boxed_local()
}
