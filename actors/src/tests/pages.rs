//! Feeds that answer in parts.

use std::time::Duration;

use linewatch_core::delivery::Bucket;
use linewatch_core::polling::Condition;

use super::feeds::{Configured, Feed, MORE, operator};
use super::rig::{Rig, paused, wait};

fn in_two_pages(budget: Option<Bucket>) -> Rig {
    let rig = Rig::start([Configured {
        budget,
        ..operator("a")
    }]);
    let first = Feed::Lists(&["Trains are late", MORE]);
    rig.feeds.set("a", first);
    rig.feeds.set("page 1 of a", first);
    rig.feeds
        .set("page 2 of a", Feed::Lists(&["Ferries are cancelled"]));
    rig
}

fn one_call_in(seconds: u64) -> Option<Bucket> {
    Some(Bucket::new("key", 1, Duration::from_secs(seconds)))
}

#[test]
fn each_poll_starts_at_the_first_page_and_each_page_waits_for_the_budget() {
    paused(async {
        let rig = in_two_pages(one_call_in(15));
        wait(290).await;
        let names = ["fetch a", "fetch page 1 of a", "fetch page 2 of a"];
        let [polls, first, second] = names.map(|name| rig.probe.times(name));
        assert!(second.len() >= 4, "{second:?}");
        for ((poll, first), second) in polls.iter().zip(first).zip(second) {
            assert!(
                first - poll >= 15.0 && second - first >= 15.0,
                "{poll} {first} {second}"
            );
        }
        assert!(rig.probe.times("fetch page 3 of a").is_empty());
    });
}

#[test]
fn a_page_for_which_the_budget_has_no_call_in_time_is_not_waited_for() {
    paused(async {
        let rig = in_two_pages(one_call_in(600));
        wait(1300).await;
        assert_eq!(rig.probe.times("fetch a").len(), 3);
        assert!(rig.probe.times("fetch page 1 of a").is_empty());
    });
}

#[test]
fn a_page_that_fails_slows_the_polls_only_if_it_asks_to() {
    for (asked, gap) in [(None, 60.0), (Some(Duration::from_secs(600)), 600.0)] {
        paused(async move {
            let rig = in_two_pages(None);
            rig.feeds
                .set("page 2 of a", Feed::Fails { retry_after: asked });
            wait(4000).await;
            let last = *rig.probe.gaps("fetch a").last().unwrap();
            assert!((gap..=gap + 60.0).contains(&last), "{last}");
        });
    }
}

#[test]
fn a_feed_is_failing_for_as_long_as_its_last_page_does_not_come() {
    let repeats = Feed::Lists(&["Trains are late", MORE]);
    for bad in [Feed::Fails { retry_after: None }, Feed::Drips, repeats] {
        paused(async move {
            let rig = in_two_pages(None);
            let condition = || rig.health("a").condition(rig.probe.now());
            rig.feeds.set("page 2 of a", bad);
            wait(630).await;
            assert_eq!(rig.open_incidents("a"), 1);
            assert_eq!(condition(), Condition::Failing);
            let cause = rig.health("a").last_error.unwrap();
            assert!(cause.starts_with("only a part of the feed"), "{cause}");

            rig.feeds.set("page 2 of a", Feed::Lists(&[]));
            wait(60).await;
            assert_eq!(condition(), Condition::Healthy);
        });
    }
}
