//! Shows that slow work is moving.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

/// A line on standard error for work that takes more than a moment. On a terminal it is rewritten in place.
pub struct Progress {
    next: Instant,
    needs_clearing: bool,
}

impl Default for Progress {
    fn default() -> Self {
        Self {
            next: Instant::now() + Duration::from_secs(1),
            needs_clearing: false,
        }
    }
}

impl Progress {
    pub fn show(&mut self, line: impl FnOnce() -> String) {
        if Instant::now() < self.next {
            return;
        }
        self.needs_clearing = io::stderr().is_terminal();
        let (ending, pause) = if self.needs_clearing {
            ("\x1b[K\r", 100)
        } else {
            ("\n", 5000)
        };
        self.next = Instant::now() + Duration::from_millis(pause);
        let _ = write!(io::stderr(), "{}{ending}", line());
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.needs_clearing {
            let _ = write!(io::stderr(), "\x1b[K");
        }
    }
}
