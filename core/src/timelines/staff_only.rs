//! An alert that turns out to be for staff is forgotten, and never ends.

use super::harness::{RED, SLACK, Timeline, WEBHOOK, delay};
use crate::transit::Alert;

fn told_of(alerts: &[Alert]) -> Timeline {
    let mut timeline = Timeline::of(
        "Mon 2 Mar 08:00",
        &[("me", SLACK, RED), ("hook", WEBHOOK, RED)],
    );
    assert_ne!(timeline.lists(alerts).run(2).received(), "nothing");
    timeline
}

fn stored_alerts(timeline: &Timeline) -> Vec<String> {
    let incidents = timeline.situation("me").world["metro"].incidents.values();
    let alerts = incidents.flat_map(|incident| &incident.alerts);
    alerts
        .flat_map(|tracked| tracked.ids())
        .map(str::to_owned)
        .collect()
}

fn under_id(id: &str, alert: Alert) -> Alert {
    Alert {
        id: id.into(),
        ..alert
    }
}

#[test]
fn it_goes_with_no_all_clear_and_is_news_again_if_it_is_published_again() {
    let mut timeline = told_of(&[delay(10)]);
    assert_eq!(
        timeline.keeps_for_staff("delay").run(20).received(),
        "nothing"
    );
    assert_eq!(stored_alerts(&timeline), [""; 0]);
    assert_eq!(timeline.lists(&[]).run(20).received(), "nothing");
    assert!(
        timeline
            .lists(&[delay(10)])
            .run(1)
            .received()
            .contains("incident.new")
    );
}

#[test]
fn the_alert_that_it_replaced_does_not_become_an_all_clear() {
    let mut timeline = told_of(&[delay(10)]);
    timeline
        .lists(&[under_id("reissue", delay(10))])
        .run(10)
        .received();
    assert_eq!(stored_alerts(&timeline), ["delay", "reissue"]);

    assert_eq!(
        timeline.keeps_for_staff("reissue").run(20).received(),
        "nothing"
    );
    assert_eq!(stored_alerts(&timeline), [""; 0]);
}

#[test]
fn its_public_twin_goes_on_and_ends_as_usual() {
    let mut timeline = told_of(&[delay(10), under_id("twin", delay(10))]);
    assert_eq!(
        timeline.keeps_for_staff("twin").run(20).notified(),
        "nothing"
    );
    assert_eq!(stored_alerts(&timeline), ["delay"]);
    assert!(
        timeline
            .lists(&[])
            .run(5)
            .notified()
            .contains("incident.cleared")
    );
}
