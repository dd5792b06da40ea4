//! What opens an incident, what updates it, and what is no change.

use super::*;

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
            delay().with_header("Red Line trains are 25 minutes late"),
            Cause::TextChanged,
        ),
        (delay().with_effect(Effect::NoService), Cause::EffectChanged),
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
    let retyped =
        delay().with_header("RED LINE trains are  10 minutes late, after a signal fault.");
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
fn work_that_is_extended_is_an_update() {
    let mut timeline = Timeline::of(&[delay().during(minute(0), minute(60))]);
    assert_eq!(
        timeline.polls(10..=10, &[delay().during(minute(0), minute(240))]),
        [(10, Updated)]
    );
    assert_eq!(timeline.only().alerts[0].firm_end(), Some(minute(240)));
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
