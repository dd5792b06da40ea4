//! Timelines of polls, a minute apart unless a test says otherwise.

mod all_clears;
mod changes;
mod clocks;
mod endings;
mod feeds;
mod parts;
mod resumed;
mod rewordings;
mod stored_reach;

use std::ops::RangeInclusive;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use crate::fixtures::{alert, minute, snapshot};
use crate::incident::EventKind::{Ended, Opened, Reopened, Updated};
use crate::incident::{Cause, Changes, Ending, EventKind, Incident, Ledger, Poll, reconcile};
use crate::transit::{Alert, Effect, Entry, Snapshot};

struct Timeline(Ledger);

impl Timeline {
    /// The alerts are first seen at minute 0.
    fn of(alerts: &[Alert]) -> Self {
        let mut timeline = Self(Ledger::new("metro"));
        timeline.poll(0, alerts);
        timeline
    }

    fn read(&mut self, at: Timestamp, snapshot: &Snapshot) -> Changes {
        let changes = reconcile(
            &self.0,
            snapshot,
            Poll {
                at,
                interval: SignedDuration::from_mins(1),
            },
        );
        self.0.apply(&changes, at);
        changes
    }

    fn poll(&mut self, at: i64, alerts: &[Alert]) -> Changes {
        self.read(minute(at), &snapshot(alerts))
    }

    /// Reads the same snapshot each minute, and gives what happened when.
    fn repeat(
        &mut self,
        minutes: RangeInclusive<i64>,
        snapshot: &Snapshot,
    ) -> Vec<(i64, EventKind)> {
        let events = minutes.flat_map(|at| {
            self.read(minute(at), snapshot)
                .events
                .into_iter()
                .map(move |e| (at, e.kind()))
        });
        events.collect()
    }

    fn polls(&mut self, minutes: RangeInclusive<i64>, alerts: &[Alert]) -> Vec<(i64, EventKind)> {
        self.repeat(minutes, &snapshot(alerts))
    }

    fn only(&self) -> &Incident {
        assert_eq!(self.0.incidents.len(), 1);
        self.0.incidents.values().next().unwrap()
    }

    fn ending(&self) -> Option<Ending> {
        self.only().lead()?.ended.map(|ended| ended.how)
    }
}

fn delay() -> Alert {
    alert(
        "delay",
        "Red Line trains are 10 minutes late after a signal fault",
    )
    .on_route("red")
}

fn unrelated(count: usize) -> Vec<Alert> {
    let headers = [
        "Ferries are cancelled in high winds",
        "Buses avoid Market Street during the parade",
        "The north entrance at Quay is shut",
        "Trams turn back at Mill because of a fallen tree",
        "Airport coaches leave from bay 7",
        "Night owl journeys are hourly over the holiday",
        "Ticket machines take cash only",
        "A landslide blocks the hill railway",
        "Football crowds make Stadium exit-only",
        "The cable car pauses for its inspection",
    ];
    let numbered = |(index, header): (usize, &&str)| {
        alert(&index.to_string(), header).on_route(&format!("r{index}"))
    };
    headers[..count].iter().enumerate().map(numbered).collect()
}

fn with_entry(alerts: &[Alert], entry: Entry) -> Snapshot {
    let mut snapshot = snapshot(alerts);
    snapshot.entries.push(entry);
    snapshot
}

fn stamped(at: i64, alerts: &[Alert]) -> Snapshot {
    Snapshot {
        generated_at: Some(minute(at)),
        ..snapshot(alerts)
    }
}
