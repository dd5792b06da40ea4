//! Alerts that leave the feed, expire or come back.

use super::*;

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
