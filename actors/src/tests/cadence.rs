//! When operators poll.

use std::time::Duration;

use linewatch_core::polling::Cadence;
use linewatch_core::transit::Length;

use super::feeds::{Configured, Feed, ONE_ALERT, operator};
use super::probe::{Fault, gaps};
use super::rig::{Rig, paused, wait};

async fn quick_and_slow(cadence: Cadence) -> Rig {
    let rig = Rig::start(["quick", "slow"].map(|id| Configured {
        cadence,
        ..operator(id)
    }));
    rig.probe.inject("fetch quick", Fault::Takes(0.5));
    rig.probe.inject("fetch slow", Fault::Takes(4.0));
    wait(3600).await;
    rig
}

#[test]
fn a_quick_and_a_slow_feed_each_run_every_sixty_seconds() {
    paused(async {
        let rig = quick_and_slow(Cadence::Steady).await;
        // The first gap is the one in which an operator falls in step.
        assert_eq!(rig.probe.gaps("fetch quick")[1..56], [60.0; 55]);
        assert_eq!(rig.probe.gaps("fetch slow")[1..56], [60.0; 55]);
    });
}

#[test]
fn resting_feeds_pause_for_the_whole_interval() {
    paused(async {
        let rig = quick_and_slow(Cadence::Rest).await;
        assert_eq!(rig.probe.gaps("fetch quick")[..10], [60.5; 10]);
        assert_eq!(rig.probe.gaps("fetch slow")[..10], [64.0; 10]);
    });
}

#[test]
fn first_polls_come_within_seconds_and_later_ones_are_evenly_spread() {
    paused(async {
        let rig = Rig::start((0..10).map(operator));
        wait(200).await;
        let polls: Vec<Vec<f64>> = (0..10)
            .map(|id| rig.probe.times(&format!("fetch {id}")))
            .collect();
        let first: Vec<f64> = polls.iter().map(|times| times[0]).collect();
        assert_eq!((first[0], gaps(&first)), (0.0, vec![0.2; 9]));

        let mut later: Vec<f64> = polls
            .concat()
            .into_iter()
            .filter(|at| (120.0..180.0).contains(at))
            .collect();
        later.sort_by(f64::total_cmp);
        assert_eq!(gaps(&later), [6.0; 9]);
    });
}

#[test]
fn missed_turns_are_skipped_and_not_made_up() {
    paused(async {
        let rig = Rig::start([Configured {
            timeout: Length::seconds(200),
            ..operator("a")
        }]);
        rig.probe.inject("fetch a", Fault::Takes(150.0));
        wait(1).await;
        rig.probe.mend();
        wait(310).await;
        assert_eq!(rig.probe.times("fetch a"), [0.0, 180.0, 240.0, 300.0]);
    });
}

#[test]
fn a_failing_feed_backs_off_to_five_minutes_and_is_never_given_up() {
    paused(async {
        let rig = Rig::start([operator("a")]);
        rig.feeds.set("a", Feed::Fails { retry_after: None });
        wait(6 * 3600).await;
        let gaps = rig.probe.gaps("fetch a");
        assert_eq!(gaps[..5], [60.0, 60.0, 60.0, 120.0, 240.0]);
        assert_eq!(gaps[5..], [300.0; 70]);

        rig.feeds.set("a", ONE_ALERT);
        wait(400).await;
        assert_eq!(rig.probe.gaps("fetch a").last(), Some(&60.0));
        assert_eq!(rig.health("a").failing_since, None);
    });
}

#[test]
fn a_feed_that_asks_for_a_wait_gets_it() {
    paused(async {
        let rig = Rig::start([operator("a")]);
        rig.feeds.set(
            "a",
            Feed::Fails {
                retry_after: Some(Duration::from_secs(590)),
            },
        );
        wait(700).await;
        assert_eq!(rig.probe.times("fetch a"), [0.0, 600.0]);
    });
}
