//! "Until" is said only of an end that the operator meant.

use super::harness::*;
use crate::transit::Effect;

fn first_message(effect: Effect, start: &str, end: &str) -> String {
    let alert = red("a", effect, "The bridge is being rebuilt.")
        .during(start.parse().unwrap(), end.parse().unwrap());
    let mut t = Timeline::new("Mon 2 Mar 08:00", RED);
    t.lists(&[alert]).run(1).received()
}

#[test]
fn an_end_that_stands_for_no_end_is_not_shown() {
    for (effect, start, end) in [
        (Effect::NoService, "2026-03-02T12:00Z", "2027-03-02T13:00Z"),
        (Effect::NoService, "2026-03-02T12:00Z", "2028-03-02T13:00Z"),
        (Effect::NoService, "2026-03-02T12:00Z", "2026-08-29T13:00Z"),
        (Effect::NoService, "2026-02-25T12:37Z", "2027-02-25T12:37Z"),
        (Effect::NoService, "2026-03-02T12:00Z", "2038-01-19T03:14Z"),
        (Effect::Delays, "2026-03-02T12:00Z", "2027-12-31T23:59Z"),
    ] {
        let message = first_message(effect, start, end);
        assert!(
            message.contains("bridge") && !message.contains("Until"),
            "{message}"
        );
    }
}

#[test]
fn the_end_of_long_work_is_shown() {
    for end in [
        "2026-03-09T13:00Z",
        "2026-10-30T22:45Z",
        "2028-06-30T12:00Z",
    ] {
        let message = first_message(Effect::NoService, "2026-03-02T12:00Z", end);
        assert!(message.contains("Until"), "{message}");
    }
}
