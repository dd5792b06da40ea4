//! Snapshots that are dated before one that has been seen.

use super::*;

/// What happens when, if the feed answers at each minute with a date and alerts.
fn events(answer: impl Fn(i64) -> (i64, Vec<Alert>)) -> Vec<(i64, EventKind)> {
    let mut timeline = Timeline(Ledger::new("metro"));
    let poll = |at| {
        let (date, alerts) = answer(at);
        timeline.repeat(at..=at, &stamped(date, &alerts))
    };
    (0..60).flat_map(poll).collect()
}

/// The feed at a minute: an alert opens at 30, changes at 32 and leaves at 36.
fn short_delay(at: i64) -> Vec<Alert> {
    match at {
        30..32 => vec![delay()],
        32..36 => vec![delay().with_header("Red Line trains are 30 minutes late")],
        _ => vec![],
    }
}

#[test]
fn a_clock_that_is_put_back_and_runs_on_holds_back_only_endings() {
    let put_back_at = |when| move |at| (if at < when { at } else { at - 8 }, short_delay(at));
    assert_eq!(
        events(put_back_at(29)),
        [(30, Opened), (32, Updated), (38, Ended)]
    );
    assert_eq!(
        events(put_back_at(30)),
        [(31, Opened), (32, Updated), (39, Ended)]
    );
}

#[test]
fn an_alert_from_long_before_the_clock_went_back_is_updated() {
    let worse = delay().with_header("The Red Line is suspended after a signal fault");
    let answer = |at| match at {
        ..30 => (at, vec![delay()]),
        _ => (at - 5, vec![worse.clone()]),
    };
    assert_eq!(events(answer), [(0, Opened), (31, Updated)]);
}

#[test]
fn a_mirror_that_lags_undoes_nothing_however_it_takes_turns_with_the_feed() {
    for turns in 0..1 << 10 {
        let answer = |at: i64| {
            let is_mirror = (33..43).contains(&at) && turns >> (at - 33) & 1 == 1;
            let date = if is_mirror { at - 7 } else { at };
            (date, short_delay(date))
        };
        let found = events(answer);
        let kinds = Vec::from_iter(found.iter().map(|(_, kind)| *kind));
        assert_eq!(kinds, [Opened, Updated, Ended], "{turns:b}");
        assert!(found[2].0 >= 38, "{turns:b}");
    }
}

#[test]
fn a_stale_copy_that_alternates_with_the_feed_ends_nothing() {
    let answer = |at| match at {
        10.. if at % 5 != 0 => (3, vec![]),
        ..5 => (at, vec![]),
        _ => (at, vec![delay()]),
    };
    assert_eq!(events(answer), [(5, Opened)]);
}
