//! Feeds whose answers are dated before an earlier one.

use linewatch_core::polling::Condition;

use super::feeds::{Feed, operator};
use super::rig::{Rig, paused, wait};

const LATE: &str = "Trains are late";
const FERRIES: &str = "Ferries are cancelled in high winds";

fn condition(rig: &Rig) -> Condition {
    rig.health("a").condition(rig.probe.now())
}

#[test]
fn a_clock_that_is_put_back_shows_as_trouble_and_its_new_alerts_are_told() {
    paused(async {
        let rig = Rig::start([operator("a")]).with_subscriber("desk");
        rig.feeds.set("a", Feed::Dated(0, &[]));
        wait(30).await;
        rig.feeds.set("a", Feed::Dated(540, &[LATE]));
        wait(180).await;
        assert_eq!(rig.probe.times("send desk"), [120.0]);
        assert_eq!(condition(&rig), Condition::Failing);

        wait(240).await;
        rig.feeds.set("a", Feed::Dated(540, &[LATE, FERRIES]));
        wait(120).await;
        assert_eq!(rig.probe.times("send desk"), [120.0, 480.0]);
        assert_eq!(rig.probe.gaps("fetch a"), [60.0; 9]);
        assert_eq!(condition(&rig), Condition::Healthy);
    });
}

#[test]
fn a_mirror_that_lags_ends_nothing_and_is_trouble_only_while_it_alone_answers() {
    paused(async {
        let rig = Rig::start([operator("a")]).with_subscriber("desk");
        for polls_of_the_mirror in [1, 2, 5, 1] {
            rig.feeds.set("a", Feed::Dated(0, &[LATE]));
            wait(59).await;
            assert_eq!(condition(&rig), Condition::Healthy);
            rig.feeds.set("a", Feed::Dated(1800, &[]));
            wait(60 * polls_of_the_mirror).await;
            let is_failing = condition(&rig) == Condition::Failing;
            assert_eq!(is_failing, polls_of_the_mirror > 2);
            assert_eq!(rig.open_incidents("a"), 1);
        }
        assert_eq!(rig.probe.count("send desk"), 1);
    });
}
