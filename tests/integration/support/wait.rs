//! Waiting for a condition or a future.

use std::thread;
use std::time::{Duration, Instant};

/// Only a failing test waits this long, so it is generous enough for a machine that is busy with
/// other work.
const DEADLINE: Duration = Duration::from_secs(60);
const TICK: Duration = Duration::from_millis(10);

/// Waits until `condition` holds. `what` completes the sentence "gave up waiting until ...".
#[track_caller]
pub fn eventually(what: &str, mut condition: impl FnMut() -> bool) {
    eventually_some(what, || condition().then_some(()));
}

/// Waits until `find` returns something.
#[track_caller]
pub fn eventually_some<T>(what: &str, mut find: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = find() {
            return found;
        }
        assert!(started.elapsed() < DEADLINE, "gave up waiting until {what}");
        thread::sleep(TICK);
    }
}

pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap();
    runtime.block_on(async {
        tokio::time::timeout(DEADLINE, future)
            .await
            .expect("gave up waiting for an answer")
    })
}
