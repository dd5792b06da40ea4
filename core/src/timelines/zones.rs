//! With no time zone, no clock holds a message back.

use super::harness::{RED, RED_MORNINGS, Timeline, at, delay, network, shuttles};
use crate::commute::OperatorView;

fn without_zone(start: &str, keys: &str, awaits_network: bool) -> Timeline {
    let mut timeline = Timeline::new(start, keys);
    timeline.simulation.add_operator(OperatorView {
        id: "metro".into(),
        name: "Metro".into(),
        lacks_zone: true,
        network: network().into(),
        awaits_network,
        timetable_failing_since: awaits_network.then(|| at(start)),
        ..OperatorView::default()
    });
    timeline
}

#[test]
fn windows_are_always_open_unless_the_subscription_names_their_zone() {
    let mut unplaced = without_zone("Mon 2 Mar 13:00", RED_MORNINGS, false);
    assert_eq!(unplaced.lists(&[delay(10)]).run(1).sent.len(), 1);

    let keys = format!("{RED_MORNINGS}\ntimezone = 'America/New_York'");
    let mut placed = without_zone("Mon 2 Mar 13:00", &keys, false);
    assert_eq!(placed.lists(&[delay(10)]).run(1).received(), "nothing");
}

#[test]
fn windows_wait_five_minutes_for_a_timetable_that_is_loading() {
    let mut timeline = without_zone("Mon 2 Mar 03:00", RED_MORNINGS, true);
    assert_eq!(timeline.lists(&[delay(10)]).run(1).received(), "nothing");
    assert!(timeline.why().contains("gives your times their zone"));
    let sent = &timeline.run(10).sent;
    let times = Vec::from_iter(sent.iter().map(|sent| sent.message.at));
    assert_eq!(times, [at("Mon 2 Mar 03:05")]);
}

#[test]
fn planned_work_is_told_a_day_ahead_even_when_it_is_night_in_utc() {
    let mut timeline = without_zone("Mon 2 Mar 08:00", RED, false);
    timeline.lists(&[shuttles("Tue 3 Mar 20:00", "Tue 3 Mar 23:00")]);
    let sent = &timeline.until("Tue 3 Mar 08:00").sent;
    let times = Vec::from_iter(sent.iter().map(|sent| sent.message.at));
    assert_eq!(times, [at("Mon 2 Mar 20:00")]);
}

#[test]
fn a_pause_ends_when_its_day_first_starts_anywhere() {
    let keys = format!("{RED}\npaused_until = '2026-03-03'");
    let mut timeline = without_zone("Mon 2 Mar 04:00", &keys, false);
    let sent = &timeline.lists(&[delay(10)]).until("Mon 2 Mar 06:00").sent;
    let times = Vec::from_iter(sent.iter().map(|sent| sent.message.at.to_string()));
    assert_eq!(times, ["2026-03-02T10:00:00Z"]);
}
