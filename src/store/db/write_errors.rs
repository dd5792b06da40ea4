//! Notices when PostgreSQL answers and yet keeps refusing writes, as it does when its disk is full.
//! Heartbeats and reads may all succeed meanwhile, so nothing else would show it.

use std::sync::{Mutex, PoisonError};

use jiff::{SignedDuration, Timestamp};

/// One error may be chance. What is refused is tried again every 2 s, so a quiet spell ends it.
const COUNTS_AFTER: SignedDuration = SignedDuration::from_secs(1);
const ENDS_AFTER: SignedDuration = SignedDuration::from_secs(4);

/// The classes of a full disk or memory, a read-only server, a failing disk, damaged data, and a
/// provider's own refusal. A lock, a timeout or a shutdown passes, or shows in other ways.
const LASTING: [&str; 5] = ["53", "25006", "58", "XX", "P0"];

#[derive(Clone, Debug, PartialEq)]
pub struct WriteError {
    /// PostgreSQL's own words.
    pub message: String,
    pub since: Timestamp,
    last: Timestamp,
}

#[derive(Default)]
pub struct WriteErrors(Mutex<Option<WriteError>>);

impl WriteErrors {
    pub fn note(&self, code: &str, message: &str, now: Timestamp) {
        if !LASTING.iter().any(|class| code.starts_with(class)) {
            return;
        }
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let earlier = known.take().filter(|it| now < it.last + ENDS_AFTER);
        *known = Some(WriteError {
            message: message.to_owned(),
            since: earlier.map_or(now, |it| it.since),
            last: now,
        });
    }

    pub fn current(&self, now: Timestamp) -> Option<WriteError> {
        let known = self
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone();
        known.filter(|it| it.last >= it.since + COUNTS_AFTER && now < it.last + ENDS_AFTER)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_refusal_that_lasts_counts_and_it_ends_by_itself() {
        let at = |second| Timestamp::from_second(second).unwrap();
        let errors = WriteErrors::default();
        let since = |now| errors.current(at(now)).map(|it| it.since.as_second());

        errors.note("53100", "full", at(0));
        errors.note("55P03", "lock timeout", at(2));
        assert_eq!(since(2), None);
        errors.note("53100", "full", at(10));
        assert_eq!(since(10), None);
        errors.note("53100", "full", at(12));
        assert_eq!(
            [since(12), since(15), since(16)],
            [Some(10), Some(10), None]
        );
    }
}
