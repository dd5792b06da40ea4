//! Feeds that come in parts, withdraw an alert by its id, or say when a message lapses.

use super::*;

fn part(alerts: &[Alert]) -> Snapshot {
    Snapshot {
        is_partial: true,
        ..snapshot(alerts)
    }
}

#[test]
fn a_part_ends_nothing_that_it_leaves_out_and_the_next_whole_answer_does() {
    let mut timeline = Timeline::of(&[delay()]);
    assert_eq!(timeline.repeat(1..=60, &part(&[])), []);
    assert_eq!(timeline.polls(61..=65, &[]), [(63, Ended)]);
}

#[test]
fn a_part_ends_what_it_lists_as_closed() {
    let mut timeline = Timeline::of(&[delay()]);
    let closed = Alert {
        closed: true,
        ..delay()
    };
    assert_eq!(timeline.repeat(1..=2, &part(&[closed])), [(1, Ended)]);
}

#[test]
fn a_cancellation_ends_its_alert_at_once_and_listing_it_again_reopens_it() {
    let mut timeline = Timeline::of(&[delay()]);
    let cancellation = with_entry(&[], Entry::Cancelled { id: "delay".into() });
    assert_eq!(timeline.repeat(1..=3, &cancellation), [(1, Ended)]);
    assert_eq!(timeline.ending(), Some(Ending::Closed));
    assert_eq!(timeline.polls(4..=5, &[delay()]), [(4, Reopened)]);
}

#[test]
fn a_message_that_lapses_expires_whether_or_not_it_is_still_listed() {
    let lapsing = [Alert {
        valid_until: Some(minute(10)),
        ..delay()
    }];
    for later in [&lapsing[..], &[]] {
        let mut timeline = Timeline::of(&lapsing);
        assert_eq!(timeline.only().alerts[0].firm_end(), None);
        assert_eq!(timeline.polls(1..=8, &lapsing), []);
        assert_eq!(timeline.polls(9..=15, later), [(10, Ended)]);
        assert_eq!(timeline.ending(), Some(Ending::Expired));
    }
}
