//! Copies of one text that reach the feed a poll or two apart.

use super::harness::{FLAT, Reader, Timeline, WEBHOOK, stop_on};
use crate::commute::Kind::{self, Cleared, New, Update};
use crate::fixtures::alert;
use crate::transit::Alert;

const BOTH: &str = "routes = ['Red', 'Blue']";

fn copy(route: &str) -> Alert {
    alert(
        route,
        "No trains through Cedar because of a signal failure.",
    )
    .on_route(route)
}

/// Each step is what the feed lists, and for how many minutes.
fn kinds(reader: Reader, keys: &str, steps: &[(&[Alert], i64)]) -> Vec<Kind> {
    let mut t = Timeline::of("Mon 2 Mar 08:00", &[("me", reader, keys)]);
    for (alerts, minutes) in steps {
        t.lists(alerts).run(*minutes);
    }
    t.sent.iter().map(|sent| sent.message.kind).collect()
}

#[test]
fn people_get_one_push_at_once_and_a_webhook_every_event() {
    let both = [copy("Red"), copy("Blue")];
    assert_eq!(kinds(FLAT, BOTH, &[(&both[..1], 1)]), [New]);
    for gap in [1, 2] {
        let steps: [(&[Alert], i64); 4] =
            [(&both[..1], gap), (&both, 30), (&both[1..], gap), (&[], 20)];
        assert_eq!(kinds(FLAT, BOTH, &steps), [New, Cleared]);
        assert_eq!(kinds(WEBHOOK, BOTH, &steps), [New, New, Cleared, Cleared]);
        assert_eq!(kinds(FLAT, "routes = ['Blue']", &steps), [New, Cleared]);
    }
}

#[test]
fn twins_that_wait_for_a_window_make_one_push() {
    let keys = format!("{BOTH}\nwhen = ['weekdays 09:00-10:00']");
    let both = [copy("Red"), copy("Blue")];
    assert_eq!(kinds(FLAT, &keys, &[(&both[..1], 1), (&both, 90)]), [New]);
}

#[test]
fn a_copy_for_another_stop_of_the_route_is_no_update() {
    let at = |id: &str, stop| Alert {
        id: id.into(),
        ..copy("Red").with_selectors(vec![stop_on("Red", stop)])
    };
    let both = [at("1", "birch"), at("2", "cedar")];
    assert_eq!(kinds(FLAT, BOTH, &[(&both[..1], 1), (&both, 30)]), [New]);
}

#[test]
fn a_copy_that_comes_much_later_is_news() {
    let both = [copy("Red"), copy("Blue")];
    assert_eq!(
        kinds(FLAT, BOTH, &[(&both[..1], 20), (&both, 5)]),
        [New, New]
    );
}

#[test]
fn a_twin_that_outlasts_the_other_or_changes_is_told() {
    let both = [copy("Red"), copy("Blue")];
    let outlasts: [(&[Alert], i64); 3] = [(&both[..1], 1), (&both, 30), (&both[1..], 20)];
    assert_eq!(kinds(FLAT, BOTH, &outlasts), [New, Cleared, New]);

    let eased = [copy("Red").with_header("Delays at Cedar."), copy("Blue")];
    let parts: [(&[Alert], i64); 3] = [(&both[..1], 1), (&both, 30), (&eased, 20)];
    assert_eq!(kinds(FLAT, BOTH, &parts), [New, Update, New]);
}
