//! Records the calls that reach the ports, and makes chosen ones go wrong.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Duration;

use jiff::Timestamp;
use linewatch_core::fixtures::minute;
use tokio::time::{Instant, sleep};

#[derive(Clone, Copy)]
pub enum Fault {
    /// So many seconds.
    Takes(f64),
    Hangs,
    Panics,
}

/// A call is named by what it does and for whom, as in "fetch a" or "send desk".
pub struct Probe {
    started: Instant,
    calls: Mutex<HashMap<String, Vec<f64>>>,
    faults: Mutex<HashMap<String, Fault>>,
}

impl Probe {
    pub fn new() -> Self {
        Self {
            started: Instant::now(),
            calls: Mutex::default(),
            faults: Mutex::default(),
        }
    }

    pub fn now(&self) -> Timestamp {
        minute(0) + self.started.elapsed()
    }

    pub fn inject(&self, call: &str, fault: Fault) {
        self.faults.lock().unwrap().insert(call.into(), fault);
    }

    /// Calls that hang already go on hanging.
    pub fn mend(&self) {
        self.faults.lock().unwrap().clear();
    }

    pub async fn enter(&self, call: &str) {
        self.calls
            .lock()
            .unwrap()
            .entry(call.into())
            .or_default()
            .push(self.started.elapsed().as_secs_f64());
        let fault = self.faults.lock().unwrap().get(call).copied();
        match fault {
            Some(Fault::Takes(seconds)) => sleep(Duration::from_secs_f64(seconds)).await,
            Some(Fault::Hangs) => std::future::pending().await,
            Some(Fault::Panics) => panic!("{call} was made to panic"),
            None => {}
        }
    }

    /// When each call began, in seconds from the start.
    pub fn times(&self, call: &str) -> Vec<f64> {
        self.calls
            .lock()
            .unwrap()
            .get(call)
            .into_iter()
            .flatten()
            .copied()
            .map(to_a_tenth)
            .collect()
    }

    pub fn gaps(&self, call: &str) -> Vec<f64> {
        gaps(&self.times(call))
    }

    pub fn count(&self, call: &str) -> usize {
        self.times(call).len()
    }
}

pub fn gaps(times: &[f64]) -> Vec<f64> {
    times
        .windows(2)
        .map(|pair| to_a_tenth(pair[1] - pair[0]))
        .collect()
}

fn to_a_tenth(seconds: f64) -> f64 {
    (seconds * 10.0).round() / 10.0
}
