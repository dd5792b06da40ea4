//! An operator that has no room to keep its alerts between polls.

use super::feeds::{ONE_ALERT, TWO_ALERTS, operator};
use super::rig::{Rig, paused, wait};
use crate::permits::REMEMBERED_ALERTS;

#[test]
fn past_the_bound_an_operator_still_notices_changes_and_ends_incidents() {
    paused(async {
        let rig = Rig::start([operator("a")]).with_subscriber("desk");
        let _all_the_room = rig.permits.for_remembering(REMEMBERED_ALERTS).unwrap();
        let loads_and_sends = || (rig.probe.count("load a"), rig.probe.count("send desk"));
        wait(130).await;
        assert_eq!(
            loads_and_sends(),
            (1, 1),
            "the digest alone tells that nothing has changed"
        );

        rig.feeds.set("a", TWO_ALERTS);
        wait(60).await;
        assert_eq!(
            loads_and_sends(),
            (2, 2),
            "a change has the incidents read back"
        );

        // The second and third misses come with the same digest as the first.
        rig.feeds.set("a", ONE_ALERT);
        wait(120).await;
        assert_eq!(
            (rig.open_incidents("a"), rig.probe.count("send desk")),
            (2, 2)
        );
        wait(60).await;
        assert_eq!(rig.open_incidents("a"), 1);
        assert!(rig.probe.count("send desk") > 2, "the all-clear is sent");
    });
}
