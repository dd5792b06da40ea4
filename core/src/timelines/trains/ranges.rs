//! A range of times stands for its worst departure that is still to come.

use insta::assert_snapshot;

use super::harness::{Morning, THE_7_42};

fn monday(start: &str) -> Morning {
    let keys = THE_7_42.replace("7:42", "07:30-08:20");
    Morning::new(&format!("Mon 2 Mar {start}"), &keys)
}

#[test]
fn a_cancellation_is_told_by_what_it_costs_in_two_polls() {
    let mut t = monday("07:10");
    assert_snapshot!(t.says("r757 cancelled").until("10:00").notified(), @"
    Mon 07:11
      ⚠️ Elm to Central: 7:57 cancelled
      The 7:57 from Elm is cancelled. The 7:42 is on time, and the 8:15 gets you to Central at 8:47.
      as of 07:11 EST
    ");
}

#[test]
fn a_cancellation_on_a_frequent_line_is_not_told() {
    let keys = "operator = 'metro'\nfrom = 'Oak'\nto = 'Pine'\nwhen = ['daily 07:30-08:30']";
    let mut t = Morning::new("Mon 2 Mar 07:00", keys);
    assert_eq!(
        t.says("g800 cancelled").until("10:00").received(),
        "nothing"
    );
}

#[test]
fn a_train_that_has_left_or_is_outside_the_range_is_not_told() {
    let mut t = monday("07:45");
    t.says("r742 cancelled, r830 +30").until("10:00");
    assert_eq!(t.received(), "nothing");
}

#[test]
fn the_train_leaving_is_no_all_clear_and_neither_is_one_poll_of_another() {
    let mut t = monday("07:10");
    t.says("r731 cancelled").until("07:40").notified();
    t.says("r815 +14").run(1).says("").until("10:00");
    assert_eq!(t.received(), "nothing");
}

#[test]
fn a_second_train_is_notified_only_if_it_costs_much_more() {
    let mut t = monday("07:25");
    t.says("r742 +11").run(12).says("r742 +11, r815 +14").run(3);
    t.says("r742 +11, r815 +30, r830 +30").until("10:00");
    assert_snapshot!(t.received(), @"
    Mon 07:26
      ⚠️ Elm to Central: Arriving 11 minutes late
      The 7:42 from Elm is running 11 minutes late, and leaves at 7:53. It gets you to Central at 8:25. If you can leave sooner, the 7:31 is on time.
      as of 07:26 EST
    Mon 07:30, quiet edit
      ⚠️ Elm to Central: Arriving 11 minutes late
      The 7:42 from Elm is running 11 minutes late, and leaves at 7:53. It gets you to Central at 8:25.
      as of 07:30 EST
    Mon 07:37, quiet edit
      ⚠️ Elm to Central: Arriving 14 minutes late
      The 8:15 from Elm is running 14 minutes late, and leaves at 8:29. It gets you to Central at 9:01. If you can leave sooner, the 7:57 is on time.
      as of 07:37 EST
    Mon 07:40, quiet edit
      ⛔ Elm to Central: Arriving 30 minutes late
      The 8:15 from Elm is running 30 minutes late, and leaves at 8:45. It gets you to Central at 9:17. If you can leave sooner, the 7:57 is on time.
      as of 07:40 EST
    Mon 07:41, in the thread and the channel
      ⛔ Update · Elm to Central: Arriving 30 minutes late
      The 8:15 from Elm is running 30 minutes late, and leaves at 8:45. It gets you to Central at 9:17. If you can leave sooner, the 7:57 is on time.
      as of 07:41 EST
    Mon 07:56, quiet edit
      ⛔ Elm to Central: Arriving 30 minutes late
      The 8:15 from Elm is running 30 minutes late, and leaves at 8:45. It gets you to Central at 9:17.
      as of 07:56 EST
    ");
}
