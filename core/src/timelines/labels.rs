//! A mailbox drops a mail whose id it has seen, so news that reads the same must not share one.

use std::collections::BTreeSet;

use super::harness::{MAIL, RED, RED_MORNINGS, Timeline, delay};
use crate::commute::Kind;
use crate::delivery::Label;

#[track_caller]
fn assert_distinct_ids(timeline: &Timeline, kinds: &[Kind]) {
    let labels = Vec::from_iter(timeline.sent.iter().map(|sent| Label::of(&sent.message)));
    assert_eq!(Vec::from_iter(labels.iter().map(|it| it.kind)), kinds);
    let ids = BTreeSet::from_iter(labels.iter().map(|it| &it.id));
    assert_eq!(ids.len(), kinds.len());
}

#[test]
fn each_days_report_has_its_own_id() {
    let keys = format!("{RED_MORNINGS}\nreport_at = '07:00'");
    let mut t = Timeline::of("Mon 2 Mar 06:00", &[("me", MAIL, &keys)]);
    t.until("Tue 3 Mar 08:00");
    assert_distinct_ids(&t, &[Kind::Report; 2]);
}

#[test]
fn each_outage_of_a_feed_has_its_own_ids() {
    let mut t = Timeline::of("Mon 2 Mar 06:00", &[("me", MAIL, RED_MORNINGS)]);
    t.until("Mon 2 Mar 07:30").fails().until("Mon 2 Mar 08:30");
    t.lists(&[]).until("Tue 3 Mar 07:30");
    t.fails().until("Tue 3 Mar 08:30");
    t.lists(&[]).run(30);
    assert_distinct_ids(&t, &[Kind::FeedDown, Kind::FeedRecovered].repeat(2));
}

#[test]
fn a_return_to_earlier_words_has_its_own_id() {
    let mut t = Timeline::of("Mon 2 Mar 07:00", &[("me", MAIL, RED)]);
    for minutes in [20, 40, 20] {
        t.lists(&[delay(minutes)]).run(40);
    }
    assert_distinct_ids(&t, &[Kind::New, Kind::Update, Kind::Update]);
}
