//! What slow feeds and slow storage may cost, and whom.

use super::feeds::{Feed, TWO_ALERTS, operator};
use super::probe::Fault;
use super::rig::{Rig, paused, wait};

#[test]
fn hung_feeds_time_out_and_delay_nobody() {
    paused(async {
        let rig = Rig::start((0..199).map(operator).chain([operator("healthy")]));
        (0..199).for_each(|id| rig.probe.inject(&format!("fetch {id}"), Fault::Hangs));
        wait(200).await;
        assert_eq!(rig.probe.times("read healthy"), [2.0, 59.7, 119.7, 179.7]);
        assert_eq!(
            rig.health("0").last_error.unwrap(),
            "timed out: no answer within 20s"
        );
    });
}

#[test]
fn dripping_feeds_cost_a_healthy_one_a_moment_at_first_and_then_nothing() {
    paused(async {
        let rig = Rig::start((0..299).map(operator).chain([operator("healthy")]));
        (0..299).for_each(|id| rig.feeds.set(&id.to_string(), Feed::Drips));
        wait(310).await;
        let reads = rig.probe.times("read healthy");
        assert!(reads[0] <= 5.0, "{reads:?}");
        assert_eq!(reads[1..], [59.8, 119.8, 179.8, 239.8, 299.8]);
    });
}

#[test]
fn with_storage_stalled_a_thousand_operators_stay_within_the_bounds_and_lose_nothing() {
    paused(async {
        let rig = Rig::start((0..1000).map(operator));
        let total = |verb| {
            (0..1000)
                .map(|id| rig.probe.count(&format!("{verb} {id}")))
                .sum::<usize>()
        };
        rig.probe.inject("transact", Fault::Hangs);
        wait(300).await;
        assert_eq!(
            (
                total("fetch"),
                total("read"),
                rig.store.most_transactions.get()
            ),
            (1000, 32, 4)
        );

        rig.probe.mend();
        wait(150).await;
        assert_eq!(
            (total("save"), rig.store.most_transactions.get()),
            (1000, 4)
        );
        let health = rig.store.health.borrow();
        assert!(
            health
                .values()
                .flat_map(|feeds| feeds.values())
                .all(|health| health.restarts == 0),
            "waiting for storage is not a hang"
        );
    });
}

#[test]
fn an_unchanged_feed_never_reaches_storage() {
    paused(async {
        let rig = Rig::start([operator("a")]);
        wait(290).await;
        rig.feeds.set("a", Feed::NotModified);
        wait(300).await;
        assert_eq!(
            (rig.probe.count("fetch a"), rig.probe.times("transact")),
            (10, vec![0.0, 0.0])
        );

        rig.feeds.set("a", TWO_ALERTS);
        wait(60).await;
        assert_eq!(rig.probe.times("save a"), [0.0, 600.0]);
    });
}

#[test]
fn an_unchanged_feed_still_counts_misses() {
    paused(async {
        let rig = Rig::start([operator("a")]);
        wait(1).await;
        rig.feeds.set("a", Feed::Lists(&[]));
        wait(60).await;
        rig.feeds.set("a", Feed::NotModified);
        wait(600).await;
        assert_eq!(rig.probe.times("save a"), [0.0, 60.0, 120.0, 180.0]);
    });
}
