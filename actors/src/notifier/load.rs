//! How many more deliveries may start, so that destinations that hang hold up nobody else.

use std::cell::Cell;
use std::pin::pin;
use std::time::Duration;

use linewatch_core::delivery::Among;
use tokio::sync::Notify;
use tokio::time::timeout;

/// Deliveries at once, with one request in flight each. A slow request does not count.
const QUICK: usize = 1024;
/// With the slow ones, each of which costs only a connection.
const MOST: usize = 4096;
/// With this many, the rest of the room is kept for destinations that have not been failing.
const MOST_FOR_RETRIES: usize = 2048;
const SLOW_AFTER: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Load {
    slow_requests: Cell<usize>,
    pub has_more_room: Notify,
}

impl Load {
    /// How many may be claimed while so many `deliveries` are under way, and which.
    pub fn room(&self, deliveries: usize) -> (usize, Among) {
        let quick = deliveries.saturating_sub(self.slow_requests.get());
        let room = QUICK.saturating_sub(quick);
        match MOST_FOR_RETRIES.saturating_sub(deliveries) {
            0 => (room.min(MOST.saturating_sub(deliveries)), Among::Working),
            for_retries => (room.min(for_retries), Among::All),
        }
    }

    /// Awaits a request, and makes room for another delivery if it turns out to be slow.
    pub async fn watch<T>(&self, request: impl Future<Output = T>) -> T {
        let mut request = pin!(request);
        if let Ok(answer) = timeout(SLOW_AFTER, &mut request).await {
            return answer;
        }
        self.slow_requests.update(|count| count + 1);
        let _counted = Slow(&self.slow_requests);
        self.has_more_room.notify_one();
        request.await
    }
}

/// Stops counting a request however it ends, also by a panic.
struct Slow<'a>(&'a Cell<usize>);

impl Drop for Slow<'_> {
    fn drop(&mut self) {
        self.0.update(|count| count - 1);
    }
}
