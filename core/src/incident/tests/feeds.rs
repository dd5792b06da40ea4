//! An operator with two feeds.

use super::*;
use crate::transit::FeedId;

fn second_feed(alerts: &[Alert]) -> Snapshot {
    Snapshot {
        feed: FeedId(1),
        ..snapshot(alerts)
    }
}

#[test]
fn a_poll_counts_misses_only_for_the_alerts_of_its_own_feed() {
    let mut timeline = Timeline::of(&[alert("1", "Trains are late")]);
    let ferry = alert("2", "Fog has stopped the ferry");
    assert_eq!(
        timeline.repeat(1..=9, &second_feed(&[ferry])),
        [(1, Opened)]
    );
    assert_eq!(timeline.polls(10..=19, &[]), [(12, Ended)]);
    assert_eq!(timeline.repeat(20..=29, &second_feed(&[])), [(22, Ended)]);
}

#[test]
fn each_feed_has_its_own_clock() {
    let mut timeline = Timeline::of(&[]);
    let stamped = |at, snapshot| Snapshot {
        generated_at: Some(minute(at)),
        ..snapshot
    };
    assert!(!timeline.read(minute(9), &stamped(9, snapshot(&[]))).ignored);
    assert!(
        !timeline
            .read(minute(10), &stamped(5, second_feed(&[])))
            .ignored
    );
    assert!(
        timeline
            .read(minute(11), &stamped(8, snapshot(&[])))
            .ignored
    );
}
