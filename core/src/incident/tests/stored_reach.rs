//! When reach is worked out, and when the stored one stays.

use super::*;
use crate::fixtures::TimetableBuilder;
use crate::incident::add_reach;
use crate::reach::Reach;
use crate::transit::Timetable;

fn timetable(calls: &str) -> Timetable {
    let builder = TimetableBuilder::default().trip("1", "red", 0, calls);
    let (network, schedule) = builder.build();
    Timetable::new(network, Some(Arc::new(schedule)))
}

fn suspension() -> Alert {
    alert("a", "No trains between Ash and Elm").on_route("red")
}

impl Timeline {
    fn poll_with(&mut self, at: i64, alerts: &[Alert], timetable: &Timetable) -> Changes {
        let poll = Poll {
            at: minute(at),
            interval: SignedDuration::from_mins(1),
        };
        let mut changes = reconcile(&self.0, &snapshot(alerts), poll);
        add_reach(&mut changes, &self.0, timetable);
        self.0.apply(&changes, poll.at);
        changes
    }

    fn reach(&self) -> Option<Arc<Reach>> {
        self.only().alerts[0].reach.clone()
    }

    fn stations(&self) -> Vec<String> {
        let reach = self.reach().unwrap();
        let stations = reach.parts.iter().flat_map(|part| part.place.stations());
        stations.map(|id| id.to_string()).collect()
    }
}

fn started() -> (Timeline, Timetable) {
    let timetable = timetable("ash, elm, fir");
    let mut t = Timeline(Ledger::new("metro"));
    t.poll_with(0, &[suspension()], &timetable);
    (t, timetable)
}

#[test]
fn it_is_worked_out_again_only_when_the_alert_changes() {
    let (mut t, timetable) = started();
    let first = t.reach().unwrap();
    let quiet = t.poll_with(1, &[suspension()], &timetable);
    assert!(quiet.incidents.is_empty());
    t.poll_with(2, &[], &timetable);
    t.poll_with(3, &[suspension()], &timetable);
    assert!(Arc::ptr_eq(&first, &t.reach().unwrap()));

    let moved = suspension().with_header("No trains between Elm and Fir");
    t.poll_with(4, &[moved], &timetable);
    assert_eq!(t.stations(), ["elm", "fir"]);
}

#[test]
fn a_new_timetable_is_news_only_if_it_moves_the_reach_and_is_never_a_revision() {
    let (mut t, _) = started();
    let same = t.poll_with(1, &[suspension()], &timetable("ash, elm, fir, oak"));
    assert_eq!((same.incidents.len(), same.is_news), (1, false));

    let moved = t.poll_with(2, &[suspension()], &timetable("ash, birch, elm, fir"));
    assert!(moved.is_news && moved.events.is_empty());
    assert_eq!(t.stations(), ["ash", "birch", "elm"]);
    assert_eq!((t.only().revision, t.only().alerts[0].revision), (1, 1));
}

#[test]
fn a_reach_from_other_rules_is_worked_out_again() {
    let (mut t, timetable) = started();
    let incident = Arc::make_mut(t.0.incidents.values_mut().next().unwrap());
    let stored = Arc::make_mut(incident.alerts[0].reach.as_mut().unwrap());
    stored.basis.rules += 1;
    stored.parts.clear();
    assert!(t.poll_with(1, &[suspension()], &timetable).is_news);
    assert_eq!(t.stations(), ["ash", "elm"]);
}

#[test]
fn a_timetable_that_is_missing_or_damaged_replaces_no_reach() {
    let (mut t, whole) = started();
    let missing = Timetable {
        is_incomplete: true,
        ..Timetable::default()
    };
    let damaged = Timetable {
        network: whole.network,
        ..missing.clone()
    };
    for (at, timetable) in [(1, &missing), (2, &damaged)] {
        let changes = t.poll_with(at, &[suspension()], timetable);
        assert!(changes.incidents.is_empty());
    }

    let mut fresh = Timeline(Ledger::new("metro"));
    fresh.poll_with(0, &[suspension()], &missing);
    assert_eq!(fresh.reach(), None);
}
