//! When a check may make its next request, and when it leaves a host or a budget alone.

use std::collections::HashMap;
use std::time::Duration;

use jiff::Timestamp;
use linewatch_core::delivery::Bucket;

/// Between one answer of a host and the next request to it.
const PAUSE: Duration = Duration::from_secs(1);
const LONGEST_WAIT_FOR_BUDGET: Duration = Duration::from_secs(30);
const MOST_SILENCES: u32 = 3;

/// How a request went, as far as the host's load is concerned.
#[derive(Clone, Copy)]
pub enum Response {
    Answered,
    /// It could not be reached, or it timed out.
    Silent,
    /// HTTP 429, or any error with `Retry-After`.
    AskedToWait,
}

#[derive(Default)]
pub struct Host {
    is_contacted: bool,
    silences_in_a_row: u32,
    has_asked_to_wait: bool,
}

impl Host {
    /// How long to wait before the next request, or why there will be none.
    pub fn pause(&self) -> Result<Duration, String> {
        if self.has_asked_to_wait {
            Err("the host asked for fewer requests".to_owned())
        } else if self.silences_in_a_row >= MOST_SILENCES {
            Err(format!(
                "the host did not answer {MOST_SILENCES} requests in a row"
            ))
        } else if self.is_contacted {
            Ok(PAUSE)
        } else {
            Ok(Duration::ZERO)
        }
    }

    pub fn note(&mut self, response: Response) {
        self.is_contacted = true;
        match response {
            Response::Answered => self.silences_in_a_row = 0,
            Response::Silent => self.silences_in_a_row += 1,
            Response::AskedToWait => self.has_asked_to_wait = true,
        }
    }
}

/// By name, when each budget is full again.
#[derive(Default)]
pub struct Budgets(HashMap<String, Timestamp>);

impl Budgets {
    /// Takes a call. Gives how long to wait before making it, or why that is too long.
    pub fn reserve(&mut self, budget: &Bucket, now: Timestamp) -> Result<Duration, String> {
        let full_at = self.0.entry(budget.key.clone()).or_insert(now);
        let at = budget.take(*full_at, now).err().unwrap_or(now);
        let wait = at.duration_since(now).unsigned_abs();
        match budget.take(*full_at, at) {
            Ok(next) if wait <= LONGEST_WAIT_FOR_BUDGET => {
                *full_at = next;
                Ok(wait)
            }
            _ => Err(format!(
                "the budget \"{}\" has no call to spare",
                budget.key
            )),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_budget_is_waited_for_only_briefly() {
        let budget = Bucket::new("b", 2, Duration::from_secs(20));
        let mut budgets = Budgets::default();
        let mut wait_at = |second| {
            let now = Timestamp::from_second(second).unwrap();
            budgets.reserve(&budget, now).ok().map(|it| it.as_secs())
        };
        let waits = [0, 0, 0, 0, 15].map(&mut wait_at);
        assert_eq!(waits, [Some(0), Some(0), Some(20), None, Some(25)]);
    }

    #[test]
    fn a_host_is_left_alone_after_three_silences_in_a_row() {
        use Response::{Answered, Silent};
        let mut host = Host::default();
        assert_eq!(host.pause(), Ok(Duration::ZERO));
        for response in [Silent, Silent, Answered, Silent, Silent] {
            host.note(response);
            assert_eq!(host.pause(), Ok(PAUSE));
        }
        host.note(Silent);
        assert!(host.pause().is_err());
    }
}
