//! When a trip feed is fetched, and what its faults cost. The clock starts at 08:00.

use std::time::Duration;

use jiff::SignedDuration;
use linewatch_core::commute::{Destination, Leg, Spec, Subscription};
use linewatch_core::delivery::Bucket;

use super::feeds::{Configured, Feed, operator};
use super::probe::Fault;
use super::rig::{Rig, paused, wait};
use crate::ports::Trips;

const FETCH: &str = "fetch trips of a";
const HOUR: u64 = 3600;

fn with_trips() -> Configured {
    Configured {
        has_timetable: true,
        has_trip_feed: true,
        ..operator("a")
    }
}

/// With a rider of the 9:00, and no alerts.
fn with_rider(operator: Configured) -> Rig {
    let rig = Rig::start([operator]);
    rig.feeds.set("a", Feed::Lists(&[]));
    let leg = Leg {
        from: Some("elm".into()),
        to: Some("oak".into()),
        ..Leg::on("a")
    };
    let spec = Spec {
        legs: vec![leg],
        when: vec!["daily 9:00".parse().unwrap()],
        ..Spec::default()
    };
    rig.store.memory.borrow_mut().add_destination(Destination {
        id: "me".into(),
        subscriptions: vec![Subscription::new("work", spec)],
        ..Destination::default()
    });
    rig
}

#[test]
fn a_trip_feed_is_fetched_only_from_the_lead_until_the_ride_is_over() {
    paused(async {
        let rig = with_rider(with_trips());
        wait(4 * HOUR).await;
        let times = rig.probe.times(FETCH);
        // From 8:30, to 9:35: the ride, and 15 minutes in case the train meant is a later one.
        assert_eq!(times.first(), Some(&1800.0));
        assert_eq!(times.last(), Some(&5670.0));
        assert!(rig.probe.gaps(FETCH).iter().all(|gap| *gap == 30.0));
        assert_eq!(rig.probe.count("save rides"), 0);
    });
}

#[test]
fn a_cancellation_is_sent_by_the_poll_that_finds_it_and_stored_once() {
    paused(async {
        let rig = with_rider(with_trips());
        wait(1900).await;
        rig.feeds.set("trips of a", Feed::Lists(&["nine"]));
        wait(HOUR).await;
        assert_eq!(rig.probe.times("send me"), [1920.0]);
        assert_eq!(rig.probe.count("save rides"), 1);
    });
}

#[test]
fn questions_start_the_polls_at_once_and_never_make_them_faster() {
    paused(async {
        let rig = Rig::start([with_trips()]);
        wait(101).await;
        assert_eq!(rig.probe.count(FETCH), 0);
        for _ in 0..60 {
            let until = rig.probe.now() + SignedDuration::from_mins(1);
            rig.store
                .ask_for(&["a".to_owned()].into(), until)
                .await
                .unwrap();
            wait(1).await;
        }
        wait(HOUR).await;
        assert_eq!(rig.probe.times(FETCH), [102.0, 132.0, 162.0, 192.0]);
    });
}

#[test]
fn a_trip_feed_that_hangs_drips_or_panics_costs_no_poll_of_alerts() {
    for fault in [Some(Fault::Hangs), Some(Fault::Panics), None] {
        paused(async {
            let rig = with_rider(with_trips());
            match fault {
                Some(fault) => rig.probe.inject(FETCH, fault),
                None => rig.feeds.set("trips of a", Feed::Drips),
            }
            wait(2400).await;
            assert!(rig.probe.gaps("fetch a").iter().all(|gap| *gap == 60.0));
            assert_eq!(rig.health("a").restarts, 0);
            rig.probe.mend();
            rig.feeds.set("trips of a", Feed::Lists(&["nine"]));
            wait(400).await;
            assert_eq!(rig.probe.count("send me"), 1);
        });
    }
}

#[test]
fn a_wait_that_the_trip_feed_asks_for_is_obeyed() {
    paused(async {
        let rig = with_rider(with_trips());
        let retry_after = Some(Duration::from_secs(600));
        rig.feeds.set("trips of a", Feed::Fails { retry_after });
        wait(3100).await;
        assert_eq!(rig.probe.times(FETCH), [1800.0, 2400.0, 3000.0]);
    });
}

#[test]
fn trip_polls_keep_to_the_budget_and_never_hold_up_alerts() {
    for (burst, period, has_spare) in [(1, 60, false), (1, 20, true), (2, 40, true), (10, 50, true)]
    {
        paused(async {
            let budget = Some(Bucket::new("quota", burst, Duration::from_secs(period)));
            let rig = with_rider(Configured {
                budget,
                ..with_trips()
            });
            wait(HOUR).await;
            let case = format!("{burst}, and one in {period} s");
            assert!(
                rig.probe.gaps("fetch a").iter().all(|gap| *gap == 60.0),
                "{case}"
            );
            assert_eq!(rig.probe.count(FETCH) > 0, has_spare, "{case}");
            let mut all = [rig.probe.times("fetch a"), rig.probe.times(FETCH)].concat();
            all.retain(|at| *at >= 1800.0);
            assert!(
                all.len() as u64 <= u64::from(burst) + 1800 / period,
                "{case}"
            );
        });
    }
}
