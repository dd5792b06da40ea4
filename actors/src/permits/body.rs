//! Reads a body within the budget for bodies in flight. Core's `LastBody` decides on its share.

use std::time::Duration;

use bytes::Bytes;
use futures_util::{FutureExt, Stream, StreamExt};
use linewatch_core::polling::{FetchError, LastBody, PROGRESS_EVERY, SMALL_BODY, is_progress};
use tokio::task::yield_now;
use tokio::time::{Instant, timeout_at};

use super::pool::Room;
use super::{LARGE_BODIES, Permit, Permits};

/// A compressed body can give megabytes without ever waiting for the network.
const YIELD_EVERY: usize = 256 << 10;

struct Arriving<'a> {
    permits: &'a Permits,
    last: LastBody,
    max_size: usize,
    deadline: Instant,
    /// It is held only for as long as the body does not keep us waiting.
    permit: Option<Permit>,
    /// A body that comes in one piece is not copied, and needs no more memory than it has.
    only_chunk: Option<Bytes>,
    joined: Vec<u8>,
    /// How large it may grow with its `rooms`.
    allowed: usize,
    rooms: Vec<Room>,
    /// Its size when it last made progress.
    size_at_progress: usize,
    /// When it counts as stalled, unless it makes more.
    stalls_at: Instant,
}

impl Permits {
    /// The permit is for parsing the body and storing its snapshot. Only the time spent waiting for
    /// the feed counts against `time_left`.
    pub async fn read_body(
        &self,
        chunks: impl Stream<Item = Result<Bytes, FetchError>> + Unpin,
        last: &mut LastBody,
        max_size: usize,
        time_left: Duration,
    ) -> Result<(Bytes, Permit), FetchError> {
        let permit = self.for_snapshot().await;
        let mut body = Arriving {
            permits: self,
            last: *last,
            max_size,
            deadline: Instant::now() + time_left,
            permit: Some(permit),
            only_chunk: None,
            joined: Vec::new(),
            allowed: SMALL_BODY,
            rooms: Vec::new(),
            size_at_progress: 0,
            stalls_at: Instant::now(),
        };
        let outcome = body.receive(chunks).await;
        *last = match outcome {
            Ok(()) => LastBody::Whole(body.size()),
            Err(_) => LastBody::BrokenOff(body.size()),
        };
        outcome?;
        Ok(body.finish().await)
    }
}

impl Arriving<'_> {
    fn size(&self) -> usize {
        self.only_chunk
            .as_ref()
            .map_or(self.joined.len(), Bytes::len)
    }

    async fn receive(
        &mut self,
        mut chunks: impl Stream<Item = Result<Bytes, FetchError>> + Unpin,
    ) -> Result<(), FetchError> {
        loop {
            let next = match chunks.next().now_or_never() {
                Some(next) => next,
                None => self.wait_for(&mut chunks).await?,
            };
            let Some(chunk) = next else {
                return Ok(());
            };
            self.push(chunk?).await;
        }
    }

    async fn wait_for<S: Stream + Unpin>(
        &mut self,
        chunks: &mut S,
    ) -> Result<Option<S::Item>, FetchError> {
        self.permit = None;
        loop {
            let mut until = self.deadline;
            if !self.rooms.is_empty() {
                until = until.min(self.stalls_at);
            }
            match timeout_at(until, chunks.next()).await {
                Ok(next) => return Ok(next),
                Err(_) if until < self.deadline => self.give_way_if_wanted()?,
                Err(_) => return Err(FetchError::new("timed out in the middle of the body")),
            }
        }
    }

    fn give_way_if_wanted(&mut self) -> Result<(), FetchError> {
        if self.rooms.iter().any(Room::is_wanted) {
            return Err(FetchError::new(
                "the body stalled while other feeds needed its memory",
            ));
        }
        self.stalls_at = Instant::now() + PROGRESS_EVERY;
        Ok(())
    }

    fn note_progress(&mut self, size: usize) {
        self.size_at_progress = size;
        self.stalls_at = Instant::now() + PROGRESS_EVERY;
    }

    async fn push(&mut self, chunk: Bytes) {
        let before = self.size();
        if before == 0 {
            self.only_chunk = Some(chunk);
            return;
        }
        let size = before + chunk.len();
        if size.min(self.max_size) > self.allowed {
            self.make_room(size).await;
        } else if is_progress(self.size_at_progress, size) {
            self.note_progress(size);
        }
        if let Some(first) = self.only_chunk.take() {
            self.joined.extend_from_slice(&first);
        }
        self.joined.extend_from_slice(&chunk);
        if size / YIELD_EVERY > before / YIELD_EVERY {
            yield_now().await;
        }
    }

    async fn make_room(&mut self, size: usize) {
        // Whoever has the room may need a permit to finish with it.
        self.permit = None;
        let asked = Instant::now();
        let share = self.last.share_for(size, self.max_size);
        self.rooms = self.permits.take_share(share).await;
        self.allowed = share.bytes;
        self.deadline += asked.elapsed();
        self.note_progress(size);
        // At once, since a buffer that grows is copied, and both copies take memory.
        let capacity = share.bytes.min(LARGE_BODIES);
        self.joined
            .reserve_exact(capacity.saturating_sub(self.joined.len()));
    }

    async fn finish(mut self) -> (Bytes, Permit) {
        if self.joined.capacity() / 2 > self.joined.len() {
            self.joined.shrink_to_fit();
        }
        let permit = match self.permit {
            Some(permit) => permit,
            None => self.permits.for_snapshot().await,
        };
        let bytes = self.only_chunk.unwrap_or_else(|| self.joined.into());
        let permit = Permit {
            _rooms: self.rooms,
            ..permit
        };
        (bytes, permit)
    }
}
