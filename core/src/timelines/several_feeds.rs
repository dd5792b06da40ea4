//! An operator with several feeds, and changes to its list of them.

use jiff::SignedDuration;
use proptest::prelude::*;

use super::harness::*;
use crate::commute::Kind::{self, Cleared, New, Update};
use crate::fixtures::{alert, seeded, snapshot};
use crate::incident::Poll;
use crate::transit::{Alert, FeedId};

const MINUTE: SignedDuration = SignedDuration::from_mins(1);

/// Each feed's id and what it lists. `None` is a feed that is down.
type Feeds<'a> = [(i32, Option<&'a [Alert]>)];

fn signal_fault() -> Alert {
    alert("1", "Delays of 20 minutes after a signal fault at Central").on_route("Red")
}

fn flood() -> Alert {
    alert("1", "Buses are diverted while Mill Road is flooded").on_route("12")
}

fn start() -> Timeline {
    Timeline::of(
        "Mon 2 Mar 07:00",
        &[("me", SLACK, ""), ("hook", WEBHOOK, "")],
    )
}

/// As a start or a reload does.
fn configure(t: &mut Timeline, ids: &[i32]) {
    let ids = Vec::from_iter(ids.iter().copied().map(FeedId));
    t.simulation.set_feeds("metro", &ids, t.now);
}

/// What the person is notified of in so many minutes.
fn run(t: &mut Timeline, minutes: i64, feeds: &Feeds) -> Vec<Kind> {
    t.sent.clear();
    for _ in 0..minutes {
        for (id, alerts) in feeds {
            let poll = Poll {
                at: t.now,
                interval: MINUTE,
            };
            let listed = alerts.map(snapshot);
            t.simulation
                .poll_feed("metro", FeedId(*id), listed.as_ref(), poll);
            t.sent.extend(t.simulation.advance(t.now));
        }
        t.now += MINUTE;
    }
    let own = t.sent.iter().filter(|it| it.destination == "me");
    let kinds = own.map(|it| it.message.kind);
    kinds.filter(|kind| *kind != Kind::Edit).collect()
}

fn open_incidents(t: &Timeline) -> usize {
    let ledger = t.simulation.store.ledger("metro").unwrap();
    let all = ledger.incidents.values();
    all.filter(|it| it.ended_at.is_none()).count()
}

#[test]
fn one_id_in_two_feeds_is_two_alerts_and_a_feed_that_is_down_keeps_its_own() {
    let mut t = start();
    let both = [(1, Some(&[signal_fault()][..])), (2, Some(&[flood()]))];
    assert_eq!(run(&mut t, 5, &both), [New, New]);
    assert_eq!(run(&mut t, 10, &[(1, None), (2, Some(&[]))]), [Cleared]);
    assert_eq!(open_incidents(&t), 1);
}

#[test]
fn a_disruption_in_two_feeds_is_told_once_and_ends_when_both_have_ended_it() {
    for (second_id, delay) in [("1", 0), ("9", 0), ("1", 1), ("1", 10)] {
        let mut t = start();
        let copy = |alert: Alert| Alert {
            id: second_id.into(),
            ..alert
        };
        let (first, second) = ([signal_fault()], [copy(signal_fault())]);
        let mut told = run(&mut t, delay, &[(1, Some(&first)), (2, Some(&[]))]);
        told.extend(run(&mut t, 15, &[(1, Some(&first)), (2, Some(&second))]));
        assert_eq!(told, [New], "{second_id} after {delay}");

        let worse =
            signal_fault().with_header("Delays of 45 minutes after a signal fault at Central");
        let (first, second) = ([worse.clone()], [copy(worse)]);
        let told = run(&mut t, 15, &[(1, Some(&first)), (2, Some(&second))]);
        assert_eq!(told, [Update], "{second_id} after {delay}");
        assert_eq!(run(&mut t, 9, &[(1, Some(&[])), (2, Some(&second))]), []);
        let told = run(&mut t, 9, &[(1, Some(&[])), (2, Some(&[]))]);
        assert_eq!(told, [Cleared], "{second_id} after {delay}");
    }
}

#[test]
fn a_feed_that_is_split_in_three_repeats_nothing_though_one_part_is_down_at_first() {
    let mut t = start();
    let combined = [
        signal_fault(),
        Alert {
            id: "bus-1".into(),
            ..flood()
        },
    ];
    assert_eq!(run(&mut t, 5, &[(0, Some(&combined))]).len(), 2);

    configure(&mut t, &[1, 2, 3]);
    let mut feeds = [(1, Some(&[flood()][..])), (2, None), (3, Some(&[]))];
    run(&mut t, 20, &feeds);
    assert!(t.sent.is_empty());
    let trains = [signal_fault()];
    feeds[1].1 = Some(&trains);
    run(&mut t, 20, &feeds);
    assert!(t.sent.is_empty());
    assert_eq!(open_incidents(&t), 2);

    feeds[0].1 = Some(&[]);
    assert_eq!(run(&mut t, 5, &feeds), [Cleared]);
}

#[test]
fn an_alert_that_was_edited_while_its_url_changed_is_an_update() {
    let mut t = start();
    run(
        &mut t,
        15,
        &[(1, Some(&[signal_fault()])), (2, Some(&[flood()]))],
    );
    configure(&mut t, &[3, 4]);
    let worse = [signal_fault().with_header("No trains are running at all")];
    let told = run(&mut t, 9, &[(3, Some(&worse)), (4, Some(&[flood()]))]);
    assert_eq!(told, [Update]);
    assert_eq!(open_incidents(&t), 2);
}

#[test]
fn the_alerts_of_a_url_that_is_removed_go_with_no_all_clear() {
    let mut t = start();
    run(
        &mut t,
        5,
        &[(1, Some(&[signal_fault()])), (2, Some(&[flood()]))],
    );
    configure(&mut t, &[0]);
    assert_eq!(run(&mut t, 40, &[(0, Some(&[flood()]))]), []);
    assert_eq!(open_incidents(&t), 1);
}

proptest! {
    #![proptest_config(seeded(40))]

    /// Each layout says in which of three URLs each alert is listed, and which is down at first.
    #[test]
    fn however_alerts_move_between_new_urls_nothing_is_sent(
        layouts in prop::collection::vec((0..3usize, 1..3usize, 0..4usize), 1..5),
    ) {
        let mut t = start();
        run(&mut t, 5, &[(1, Some(&[signal_fault()])), (2, Some(&[flood()]))]);
        for (round, (first, apart, down)) in (1..).zip(layouts) {
            let mut lists = [vec![], vec![], vec![]];
            lists[first].push(signal_fault());
            lists[(first + apart) % 3].push(flood());
            let ids = [0, 1, 2].map(|index| round * 10 + index);
            configure(&mut t, &ids);
            for down in [down, 3] {
                let feed = |it: usize| (ids[it], (it != down).then_some(&lists[it][..]));
                run(&mut t, 5, &[0, 1, 2].map(feed));
                prop_assert!(t.sent.is_empty());
                prop_assert_eq!(open_incidents(&t), 2);
            }
        }
    }
}
