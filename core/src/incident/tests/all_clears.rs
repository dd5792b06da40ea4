//! Alerts whose text says that service has resumed, and endings that must not pass for that.

use super::*;

#[test]
fn text_that_says_service_has_resumed_is_the_only_all_clear() {
    let mut timeline = Timeline::of(&[delay()]);
    let saying = |header: &str| [delay().with_header(header)];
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
    let saying = |header: &str| [delay().with_header(header)];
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
    let partly = [delay().with_header("Service has resumed northbound.")];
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
