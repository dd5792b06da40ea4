//! Stands between the service and standard error, so that a reader that stalls costs lines of the
//! log and nothing else.

use std::io::{self, Write};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{mem, thread};

use linewatch_actors::metrics::METRICS;

const MAX_BYTES: usize = 256 << 10;
/// A burst may outrun a reader that is well. It is waited for once, and not again until it reads.
const WAIT_FOR_ROOM: Duration = Duration::from_millis(100);
const WAIT_AT_EXIT: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct LogQueue {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    waiting: Vec<u8>,
    is_writing: bool,
    /// Since the writer last took what was waiting.
    dropped: usize,
}

impl LogQueue {
    /// It lasts as long as the process.
    pub fn start(out: impl Write + Send + 'static) -> io::Result<&'static Self> {
        let queue: &Self = Box::leak(Box::default());
        let thread = thread::Builder::new().name("log".into());
        thread.spawn(move || queue.keep_writing(out))?;
        Ok(queue)
    }

    /// Gives the last lines a moment to get out.
    pub fn finish(&self) {
        let is_busy = |state: &mut State| state.is_writing || !state.waiting.is_empty();
        drop(
            self.changed
                .wait_timeout_while(self.state(), WAIT_AT_EXIT, is_busy),
        );
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn push(&self, line: &[u8]) {
        let must_wait = |state: &mut State| state.waiting.len() >= MAX_BYTES && state.dropped == 0;
        let waited = self
            .changed
            .wait_timeout_while(self.state(), WAIT_FOR_ROOM, must_wait);
        let (mut state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        if state.waiting.len() >= MAX_BYTES {
            state.dropped += 1;
            METRICS.log_lines_dropped.inc();
            return;
        }
        state.waiting.extend_from_slice(line);
        self.changed.notify_all();
    }

    fn keep_writing(&self, mut out: impl Write) {
        loop {
            let (lines, dropped) = self.take();
            if dropped > 0 {
                tracing::warn!(
                    dropped,
                    "standard error was not read, so log lines were dropped"
                );
            }
            // One write for each line keeps it whole in a pipe that others write to as well.
            for line in lines.split_inclusive(|byte| *byte == b'\n') {
                if out.write_all(line).is_err() {
                    METRICS.log_lines_dropped.inc();
                }
            }
            self.state().is_writing = false;
            self.changed.notify_all();
        }
    }

    fn take(&self) -> (Vec<u8>, usize) {
        let waited = self
            .changed
            .wait_while(self.state(), |state| state.waiting.is_empty());
        let mut state = waited.unwrap_or_else(PoisonError::into_inner);
        state.is_writing = true;
        self.changed.notify_all();
        (mem::take(&mut state.waiting), mem::take(&mut state.dropped))
    }
}

/// Each write must be whole lines.
impl Write for &LogQueue {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        self.push(line);
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
