//! Several feeds of one operator, and one feed of several operators.

use std::time::Duration;

use jiff::SignedDuration;
use linewatch_core::delivery::Bucket;
use linewatch_core::polling::{Cadence, Condition};
use linewatch_core::transit::Length;

use super::feeds::{Configured, Feed, TWO_ALERTS, operator};
use super::probe::Fault;
use super::rig::{Rig, paused, wait};
use crate::ports::Trips;

const HOUR: u64 = 3600;
const DOWN: Feed = Feed::Fails { retry_after: None };

fn with_urls(urls: &[&str]) -> Configured {
    Configured {
        urls: urls.iter().map(|url| (*url).to_owned()).collect(),
        ..operator("a")
    }
}

/// One of a region's operators, which share a key that allows 60 calls an hour.
fn regional(id: usize) -> Configured {
    Configured {
        urls: vec!["region".into()],
        trips_url: "region's trips".into(),
        expects_others: true,
        interval: Length::seconds(150),
        budget: Some(Bucket::new("key", 6, Duration::from_secs(66))),
        ..operator(id)
    }
}

fn with_trips(operator: Configured) -> Configured {
    Configured {
        has_timetable: true,
        has_trip_feed: true,
        ..operator
    }
}

async fn ask_for_trips(rig: &Rig, id: impl ToString) {
    let until = rig.probe.now() + SignedDuration::from_hours(9);
    let ids = [id.to_string()].into();
    rig.store.ask_for(&ids, until).await.unwrap();
}

#[test]
fn a_feed_that_fails_hangs_or_drips_keeps_its_alerts_and_holds_up_no_other() {
    for fault in [Some(DOWN), Some(Feed::Drips), None] {
        paused(async {
            let rig = Rig::start([with_urls(&["rail", "bus"])]);
            rig.feeds.set("bus", Feed::Lists(&["Mill Road is flooded"]));
            wait(30).await;
            assert_eq!(rig.open_incidents("a"), 2);
            match fault {
                Some(feed) => rig.feeds.set("rail", feed),
                None => rig.probe.inject("fetch rail", Fault::Hangs),
            }
            rig.feeds.set("bus", Feed::Lists(&[]));
            wait(900).await;
            assert!(rig.probe.gaps("fetch bus").iter().all(|gap| *gap == 60.0));
            assert_eq!(rig.open_incidents("a"), 1);
            let health = rig.health("a");
            assert_eq!(health.condition(rig.probe.now()), Condition::Failing);
            assert_eq!(health.feeds.iter().filter(|it| it.failures > 0).count(), 1);
            assert_eq!(rig.probe.count("load a"), 1, "the feeds share one ledger");
        });
    }
}

#[test]
fn a_reload_that_changes_the_urls_sends_nothing_and_drops_what_no_feed_lists() {
    paused(async {
        let rig = Rig::start([operator("a")]).with_subscriber("desk");
        rig.feeds.set("a", TWO_ALERTS);
        wait(300).await;
        let sent = rig.probe.count("send desk");
        rig.feeds.set("ferry", DOWN);
        rig.reload([with_urls(&["rail", "ferry"])]).await;
        wait(900).await;
        assert_eq!(rig.open_incidents("a"), 2, "the ferry's feed may list it");
        rig.feeds.set("ferry", Feed::Lists(&[]));
        wait(900).await;
        assert_eq!(rig.open_incidents("a"), 1);
        rig.reload([with_urls(&[])]).await;
        wait(900).await;
        assert_eq!(rig.open_incidents("a"), 0);
        assert_eq!(rig.probe.count("send desk"), sent);
    });
}

#[test]
fn an_operator_with_no_alerts_is_neither_failing_nor_stale() {
    paused(async {
        let rig = Rig::start([with_trips(with_urls(&[]))]);
        ask_for_trips(&rig, "a").await;
        wait(HOUR).await;
        let condition = rig.health("a").condition(rig.probe.now());
        assert_eq!(condition, Condition::NoAlerts);
        assert!(rig.probe.count("fetch trips of a") >= 120);
    });
}

#[test]
fn one_fetch_and_one_token_serve_21_operators_at_once_and_at_their_interval() {
    for cadence in [Cadence::Steady, Cadence::Rest] {
        paused(async {
            let rig = Rig::start((0..21).map(|id| Configured {
                cadence,
                ..regional(id)
            }));
            wait(HOUR - 10).await;
            rig.feeds.set("region", TWO_ALERTS);
            wait(11).await;
            assert_eq!(rig.probe.gaps("fetch region"), [150.0; 24]);
            assert!((0..21).all(|id| rig.open_incidents(&id.to_string()) == 2));
        });
    }
}

#[test]
fn an_operator_that_starts_later_costs_no_fetch_and_outlives_the_first() {
    paused(async {
        let rig = Rig::start([regional(0)]);
        wait(100).await;
        rig.reload([regional(0), regional(1)]).await;
        wait(1).await;
        assert_eq!(rig.open_incidents("1"), 1);
        rig.feeds.set("region", TWO_ALERTS);
        wait(50).await;
        assert_eq!(rig.open_incidents("1"), 2);
        rig.reload([regional(1)]).await;
        wait(300).await;
        assert_eq!(rig.probe.times("fetch region"), [0.0, 150.0, 300.0, 450.0]);
    });
}

#[test]
fn a_shared_url_is_fetched_at_the_shortest_interval_however_slowly_it_answers() {
    paused(async {
        let every = |id, seconds| Configured {
            interval: Length::seconds(seconds),
            budget: None,
            expects_others: false,
            ..regional(id)
        };
        let rig = Rig::start([every(0, 60), every(1, 150), every(2, 60)]);
        rig.probe.inject("fetch region", Fault::Takes(15.0));
        wait(HOUR).await;
        assert!(rig.probe.gaps("fetch region").iter().all(|it| *it == 60.0));
        assert!((0..3).all(|id| rig.health(&id.to_string()).failures == 0));
    });
}

#[test]
fn a_wait_that_a_shared_url_asks_for_binds_all_its_readers_and_a_newcomer() {
    paused(async {
        let rig = Rig::start((0..3).map(regional));
        let retry_after = Some(Duration::from_secs(900));
        rig.feeds.set("region", Feed::Fails { retry_after });
        wait(400).await;
        rig.reload((0..4).map(regional)).await;
        wait(600).await;
        assert_eq!(rig.probe.times("fetch region"), [0.0, 900.0]);
        assert!((0..4).all(|id| rig.health(&id.to_string()).failures > 0));
    });
}

#[test]
fn operators_whose_trips_are_wanted_at_different_times_come_to_share_each_fetch() {
    paused(async {
        let unmetered = |id| Configured {
            budget: None,
            ..with_trips(regional(id))
        };
        let rig = Rig::start((0..5).map(unmetered));
        for id in 0..5 {
            wait(7).await;
            ask_for_trips(&rig, id).await;
        }
        wait(HOUR).await;
        let gaps = rig.probe.gaps("fetch region's trips");
        assert!(gaps.iter().all(|gap| *gap >= 27.0), "{gaps:?}");
        assert!((120..=122).contains(&gaps.len()), "{gaps:?}");
        let live = rig.store.live.borrow();
        let is_fresh = |id: usize| {
            let as_of = live[&id.to_string()].feeds[0].as_of;
            rig.probe.now().duration_since(as_of).as_secs() <= 30
        };
        assert!((0..5).all(is_fresh));
    });
}

#[test]
fn one_url_with_alerts_and_trips_is_fetched_once_for_both() {
    paused(async {
        let rig = Rig::start([Configured {
            trips_url: "a".into(),
            ..with_trips(operator("a"))
        }]);
        wait(10).await;
        ask_for_trips(&rig, "a").await;
        wait(HOUR).await;
        let count = rig.probe.count("fetch a");
        assert!((120..=123).contains(&count), "{count}");
        rig.feeds.set("a", TWO_ALERTS);
        wait(90).await;
        assert_eq!(rig.open_incidents("a"), 2);
    });
}
