//! A feed that fails, freezes or drops the trip never gives an all-clear.

use insta::assert_snapshot;

use super::harness::{Morning, THE_7_42};

fn told_of(says: &str) -> Morning {
    let mut t = Morning::new("Mon 2 Mar 07:15", THE_7_42);
    assert_ne!(t.says(says).run(3).received(), "nothing");
    t
}

#[test]
fn a_feed_that_freezes_is_no_live_data_after_five_minutes() {
    let mut t = told_of("r742 +12");
    assert_snapshot!(t.freezes().until("09:00").received(), @"
    Mon 07:25, quiet edit
      ⚠️ Elm to Central: No live times
      There have been no live times for it since 7:24.
      The last word was: Your 7:42 from Elm is running 12 minutes late, and leaves at 7:54. It gets you to Central at 8:26. If you can leave sooner, the 7:31 is on time.
      as of 07:16 EST
    ");
}

#[test]
fn a_trip_that_leaves_the_feed_is_unknown_until_it_is_back() {
    let mut t = told_of("r742 +12");
    t.says("r742 missing")
        .run(12)
        .says("r742 +12")
        .until("09:00");
    assert_snapshot!(t.received(), @"
    Mon 07:19, quiet edit
      ⚠️ Elm to Central: No live times
      There have been no live times for it since 7:18.
      The last word was: Your 7:42 from Elm is running 12 minutes late, and leaves at 7:54. It gets you to Central at 8:26. If you can leave sooner, the 7:31 is on time.
      as of 07:16 EST
    Mon 07:30, quiet edit
      ⚠️ Elm to Central: Arriving 12 minutes late
      Your 7:42 from Elm is running 12 minutes late, and leaves at 7:54. It gets you to Central at 8:26.
      as of 07:30 EST
    ");
}

#[test]
fn one_failed_poll_changes_nothing() {
    let mut t = told_of("r742 +12, r731 cancelled");
    t.fails()
        .run(1)
        .says("r742 +12, r731 cancelled")
        .until("09:00");
    assert_eq!(t.received(), "nothing");
}

#[test]
fn a_cancelled_trip_that_leaves_the_feed_after_its_time_is_still_cancelled() {
    let mut t = told_of("r742 cancelled");
    t.until("07:45").received();
    t.says("r742 missing").run(3);
    assert_eq!(t.received(), "nothing");
    t.says("r742 missing, r757 +12").until("09:00");
    assert_snapshot!(t.notified(), @"
    Mon 07:49, in the thread and the channel
      ⛔ Update · Elm to Central: 7:42 cancelled
      Your 7:42 from Elm is cancelled. The 7:57 (now 8:09) gets you to Central at 8:41.
      as of 07:49 EST
    ");
}

#[test]
fn a_trip_that_the_feed_never_had_is_not_cancelled() {
    let mut t = Morning::new("Mon 2 Mar 07:00", THE_7_42);
    assert_eq!(t.says("r742 missing").until("09:00").received(), "nothing");
}

#[test]
fn a_train_with_no_live_times_is_never_called_on_time() {
    let mut t = Morning::new("Mon 2 Mar 07:15", THE_7_42);
    t.says("r742 cancelled, r missing").run(1);
    assert_snapshot!(t.received(), @"
    Mon 07:15
      ⛔ Elm to Central: 7:42 cancelled
      Your 7:42 from Elm is cancelled. The 7:31 is in the timetable, and the 7:57 gets you to Central at 8:29, by the timetable.
      as of 07:15 EST
    ");
}

#[test]
fn a_delay_goes_on_growing_where_the_feed_lists_no_other_train() {
    let mut t = told_of("r742 +12, r missing");
    for minutes in [14, 15, 18, 40] {
        t.says(&format!("r742 +{minutes}, r missing")).run(3);
    }
    let told = t.received();
    assert!(!told.contains("No live times"), "{told}");
    assert!(
        told.contains("the 7:57 gets you to Central at 8:29"),
        "{told}"
    );
    assert!(
        told.contains("running 40 minutes late, and leaves at 8:22"),
        "{told}"
    );
}
