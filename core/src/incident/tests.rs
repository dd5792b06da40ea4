//! Timelines of polls, a minute apart unless a test says otherwise.

use std::ops::RangeInclusive;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::EventKind::{Ended, Opened, Reopened, Updated};
use super::{Cause, Changes, Ending, EventKind, Incident, Ledger, Poll, reconcile};
use crate::fixtures::{alert, minute, snapshot};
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

#[test]
fn a_new_alert_opens_an_incident_once() {
    assert_eq!(Timeline::of(&[]).polls(1..=5, &[delay()]), [(1, Opened)]);
}

#[test]
fn the_same_alerts_in_another_order_leave_nothing_to_store() {
    let mut alerts = unrelated(3);
    let mut timeline = Timeline::of(&alerts);
    alerts.reverse();
    let changes = timeline.read(minute(1), &stamped(1, &alerts));
    assert!(changes.incidents.is_empty() && !changes.is_news && changes.look_again.is_none());
}

#[test]
fn a_known_id_with_new_text_effect_scope_or_times_is_an_update() {
    for (edited, cause) in [
        (
            Alert {
                header: "Red Line trains are 25 minutes late".into(),
                ..delay()
            },
            Cause::TextChanged,
        ),
        (
            Alert {
                effect: Effect::NoService,
                ..delay()
            },
            Cause::EffectChanged,
        ),
        (delay().on_route("blue"), Cause::ScopeChanged),
        (delay().during(minute(0), minute(90)), Cause::TimesChanged),
    ] {
        let mut timeline = Timeline::of(&[delay()]);
        let changes = timeline.poll(1, &[edited]);
        assert!(changes.is_news, "{cause:?}");
        assert_eq!(
            (changes.events[0].kind(), changes.events[0].cause),
            (Updated, cause)
        );
        assert_eq!(timeline.only().revision, 2);
    }
}

#[test]
fn spacing_case_and_punctuation_are_not_changes() {
    let retyped = Alert {
        header: "RED LINE trains are  10 minutes late, after a signal fault.".into(),
        ..delay()
    };
    let changes = Timeline::of(&[delay()]).poll(1, &[retyped]);
    assert!(changes.events.is_empty() && !changes.is_news);
}

#[test]
fn reading_the_same_entry_differently_is_stored_silently() {
    let mut timeline = Timeline::of(&[delay()]);
    let reread = Alert {
        header: "Late trains".into(),
        ..Arc::unwrap_or_clone(delay().published())
    };
    assert_eq!(
        timeline.repeat(1..=1, &with_entry(&[], Entry::Alert(reread.into()))),
        []
    );
    assert_eq!(timeline.only().alerts[0].alert.header, "Late trains");
}

#[test]
fn an_alert_ends_on_its_third_miss() {
    let mut timeline = Timeline::of(&[delay()]);
    assert_eq!(timeline.polls(1..=9, &[]), [(3, Ended)]);
    assert_eq!(timeline.ending(), Some(Ending::Withdrawn));
}

#[test]
fn a_miss_is_not_news_but_asks_for_the_next_poll_even_if_it_is_the_same() {
    let changes = Timeline::of(&[delay()]).poll(1, &[]);
    assert_eq!(
        (changes.is_news, changes.incidents.len(), changes.look_again),
        (false, 1, Some(minute(1)))
    );
}

#[test]
fn misses_count_only_in_a_row() {
    let mut timeline = Timeline::of(&[delay()]);
    assert_eq!(timeline.polls(1..=2, &[]), []);
    assert_eq!(timeline.polls(3..=3, &[delay()]), []);
    assert_eq!(timeline.polls(4..=9, &[]), [(6, Ended)]);
}

#[test]
fn extra_polls_count_at_most_one_miss_per_half_interval() {
    let mut timeline = Timeline::of(&[delay()]);
    let mut ends = |second| {
        !timeline
            .read(
                minute(1) + SignedDuration::from_secs(second),
                &snapshot(&[]),
            )
            .events
            .is_empty()
    };
    assert_eq!((0..120).find(|second| ends(*second)), Some(60));
}

#[test]
fn five_or_more_alerts_that_were_most_of_the_feed_take_ten_misses() {
    for (listed, vanishing, last_miss) in [(5, 5, 10), (9, 5, 10), (4, 4, 3), (10, 5, 3)] {
        let alerts = unrelated(listed);
        let events = Timeline::of(&alerts).polls(1..=12, &alerts[vanishing..]);
        assert_eq!(
            events,
            vec![(last_miss, Ended); vanishing],
            "{vanishing} of {listed}"
        );
    }
}

#[test]
fn an_alert_marked_closed_ends_at_once() {
    let mut timeline = Timeline::of(&[delay()]);
    assert_eq!(
        timeline.polls(
            1..=5,
            &[Alert {
                closed: true,
                ..delay()
            }]
        ),
        [(1, Ended)]
    );
    assert_eq!(timeline.ending(), Some(Ending::Closed));
}

#[test]
fn an_unreadable_entry_has_not_disappeared() {
    for id in [Some(delay().id), None] {
        let mut timeline = Timeline::of(&[delay()]);
        assert_eq!(
            timeline.repeat(1..=20, &with_entry(&[], Entry::Unreadable { id })),
            []
        );
        assert_eq!(timeline.polls(21..=25, &[]), [(23, Ended)]);
    }
}

#[test]
fn an_entry_with_no_readable_id_shields_no_alert_that_leaves_later() {
    let alerts = unrelated(2);
    let mut timeline = Timeline::of(&alerts);
    assert_eq!(
        timeline.repeat(
            1..=2,
            &with_entry(&alerts[1..], Entry::Unreadable { id: None })
        ),
        []
    );
    assert_eq!(
        timeline.repeat(3..=20, &with_entry(&[], Entry::Unreadable { id: None })),
        [(5, Ended)]
    );
}

#[test]
fn an_entry_with_no_readable_id_shields_no_alert_past_its_firm_end() {
    let mut timeline = Timeline::of(&[delay().during(minute(0), minute(10))]);
    assert_eq!(
        timeline.repeat(1..=20, &with_entry(&[], Entry::Unreadable { id: None })),
        [(10, Ended)]
    );
    assert_eq!(timeline.ending(), Some(Ending::Expired));
}

#[test]
fn an_alert_that_returns_within_thirty_minutes_reopens_its_incident() {
    for (back_at, kind) in [(33, Reopened), (34, Opened)] {
        let mut timeline = Timeline::of(&[delay()]);
        let first = timeline.only().id.clone();
        timeline.polls(1..=3, &[]);
        assert_eq!(
            timeline.polls(back_at..=back_at, &[delay()]),
            [(back_at, kind)]
        );
        assert_eq!(timeline.only().id == first, kind == Reopened);
    }
}

#[test]
fn a_listed_alert_expires_on_the_first_poll_after_its_last_period_and_stays_over() {
    let work = [delay()
        .during(minute(0), minute(5))
        .during(minute(10), minute(15))];
    let mut timeline = Timeline::of(&work);
    assert_eq!(timeline.poll(7, &work).look_again, Some(minute(15)));
    assert_eq!(timeline.polls(8..=90, &work), [(15, Ended)]);
    assert_eq!(timeline.ending(), Some(Ending::Expired));
}

#[test]
fn work_that_leaves_the_feed_near_its_end_has_expired_and_earlier_was_withdrawn() {
    for (leaves_at, ending) in [(56, Ending::Expired), (20, Ending::Withdrawn)] {
        let mut timeline = Timeline::of(&[delay().during(minute(0), minute(60))]);
        timeline.polls(leaves_at..=leaves_at + 2, &[]);
        assert_eq!(timeline.ending(), Some(ending));
    }
}

#[test]
fn an_end_that_slides_with_the_clock_is_stored_but_is_no_change_and_no_until() {
    let mut timeline = Timeline::of(&[delay().during(minute(0), minute(10))]);
    for at in 1..=20 {
        assert_eq!(
            timeline.polls(at..=at, &[delay().during(minute(0), minute(at + 10))]),
            []
        );
    }
    let tracked = &timeline.only().alerts[0];
    assert_eq!(
        (tracked.alert.end(), tracked.firm_end()),
        (Some(minute(30)), None)
    );
}

#[test]
fn an_alert_outlives_a_guessed_end_by_thirty_minutes() {
    let guessed = [Alert {
        estimated_end: true,
        ..delay()
    }
    .during(minute(0), minute(10))];
    assert_eq!(
        Timeline::of(&guessed).polls(1..=60, &guessed),
        [(40, Ended)]
    );

    let mut timeline = Timeline::of(&guessed);
    assert_eq!(timeline.polls(1..=20, &guessed), []);
    assert_eq!(timeline.polls(21..=25, &[]), [(23, Ended)]);
    assert_eq!(timeline.ending(), Some(Ending::Withdrawn));
}

#[test]
fn work_that_is_extended_is_an_update() {
    let mut timeline = Timeline::of(&[delay().during(minute(0), minute(60))]);
    assert_eq!(
        timeline.polls(10..=10, &[delay().during(minute(0), minute(240))]),
        [(10, Updated)]
    );
    assert_eq!(timeline.only().alerts[0].firm_end(), Some(minute(240)));
}

#[test]
fn text_that_says_service_has_resumed_is_the_only_all_clear() {
    let mut timeline = Timeline::of(&[delay()]);
    let saying = |header: &str| {
        [Alert {
            header: header.into(),
            ..delay()
        }]
    };
    assert_eq!(
        timeline.polls(1..=1, &saying("Red Line service has resumed with delays")),
        [(1, Updated)]
    );
    assert_eq!(
        timeline.polls(2..=4, &saying("Red Line service has resumed")),
        [(2, Ended)]
    );
    assert_eq!(timeline.polls(5..=15, &[]), []);
    assert_eq!(timeline.ending(), Some(Ending::Resumed));
}

#[test]
fn an_edit_that_clears_only_some_routes_or_one_direction_ends_nothing() {
    let red = |header: &str| alert("a", header).on_route("red");
    let both = |header: &str| red(header).on_route("orange");
    for (trouble, edited, ending) in [
        (
            both("No trains"),
            both("Red Line service has resumed"),
            None,
        ),
        (both("No trains"), red("Service has resumed"), None),
        (
            red("No trains"),
            red("Service has resumed toward Quay"),
            None,
        ),
        (
            red("No trains toward Mill"),
            red("Service has resumed toward Quay"),
            None,
        ),
        (
            red("No trains toward Quay"),
            red("Service has resumed toward Quay"),
            Some(Ending::Resumed),
        ),
        (
            both("No trains"),
            both("Red and Orange Line service has resumed"),
            Some(Ending::Resumed),
        ),
        (
            both("No trains"),
            both("Service has resumed"),
            Some(Ending::Resumed),
        ),
        (
            both("No trains"),
            alert("a", "Service has resumed"),
            Some(Ending::Resumed),
        ),
    ] {
        let case = format!("{trouble:?} to {edited:?}");
        let mut timeline = Timeline::of(&[trouble]);
        timeline.poll(1, &[edited]);
        assert_eq!(timeline.ending(), ending, "{case}");
    }
}

#[test]
fn each_edit_of_a_partial_all_clear_is_compared_with_the_trouble() {
    let saying = |header: &str| {
        [Alert {
            header: header.into(),
            ..delay()
        }]
    };
    let mut timeline = Timeline::of(&saying("No service between Ash and Elm."));
    assert_eq!(
        timeline.polls(1..=1, &saying("Service has resumed northbound.")),
        [(1, Updated)]
    );
    assert_eq!(
        timeline.polls(2..=2, &saying("Service has resumed northbound. Thank you.")),
        [(2, Updated)]
    );
    assert_eq!(
        timeline.polls(3..=3, &saying("Service has resumed between Ash and Cedar.")),
        [(3, Updated)]
    );
    assert_eq!(
        timeline.polls(4..=4, &saying("Service has resumed between Ash and Elm.")),
        [(4, Ended)]
    );
}

#[test]
fn a_partly_resumed_alert_survives_missed_polls() {
    let partly = [Alert {
        header: "Service has resumed northbound.".into(),
        ..delay()
    }];
    let mut timeline = Timeline::of(&[delay()]);
    timeline.poll(1, &partly);
    timeline.poll(2, &[]);
    assert_eq!(timeline.polls(3..=4, &partly), []);
    assert_eq!(timeline.polls(5..=7, &[]), [(7, Ended)]);
    assert_eq!(timeline.polls(8..=9, &partly), [(8, Reopened)]);
}

#[test]
fn an_alert_that_we_closed_is_not_stored_again_with_each_poll() {
    let mut timeline = Timeline::of(&[delay()]);
    let reread = Alert {
        closed: true,
        ..Arc::unwrap_or_clone(delay().published())
    };
    let snapshot = with_entry(&[], Entry::Alert(reread.into()));
    assert_eq!(timeline.repeat(1..=1, &snapshot), [(1, Ended)]);
    assert!(timeline.read(minute(2), &snapshot).incidents.is_empty());
}

#[test]
fn an_alert_first_seen_as_resumed_never_opens() {
    assert_eq!(
        Timeline::of(&[]).polls(1..=5, &[alert("over", "Ferry service has resumed")]),
        [(1, Ended)]
    );
}

#[test]
fn rereading_old_text_as_resumed_gives_no_all_clear() {
    let mut timeline = Timeline::of(&[delay()]);
    let reread = Alert {
        header: "Service has resumed".into(),
        ..Arc::unwrap_or_clone(delay().published())
    };
    timeline.repeat(1..=3, &with_entry(&[], Entry::Alert(reread.into())));
    assert_eq!(timeline.ending(), Some(Ending::Dropped));
}

#[test]
fn an_alert_dropped_by_the_configuration_closes_without_an_all_clear() {
    let mut timeline = Timeline::of(&[delay()]);
    assert_eq!(
        timeline.repeat(1..=5, &with_entry(&[], Entry::Dropped(delay().published()))),
        [(1, Ended)]
    );
    assert_eq!(timeline.ending(), Some(Ending::Dropped));
}

#[test]
fn an_older_snapshot_is_ignored_for_ten_minutes() {
    let mut timeline = Timeline::of(&[]);
    timeline.read(minute(0), &stamped(0, &[]));
    assert_eq!(
        timeline.repeat(1..=15, &stamped(-5, &[delay()])),
        [(11, Opened)]
    );
}

#[test]
fn one_timestamp_from_the_future_does_not_make_later_snapshots_old() {
    let mut timeline = Timeline::of(&[]);
    timeline.read(minute(1), &stamped(600, &[]));
    assert_eq!(
        timeline.repeat(2..=2, &stamped(2, &[delay()])),
        [(2, Opened)]
    );
}
