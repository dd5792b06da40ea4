//! Time lost across a change, here from one operator to another.

use insta::assert_snapshot;

use super::harness::Morning;

const TO_HARBOUR: &str = "
    name = 'work'
    when = ['daily 7:42']
    legs = [
        { operator = 'metro', from = 'Elm', to = 'Central' },
        { operator = 'rail', from = 'Central', to = 'Harbour' },
    ]";

fn monday() -> Morning {
    Morning::new("Mon 2 Mar 07:32", TO_HARBOUR)
}

#[test]
fn a_small_delay_that_misses_the_connection_loses_a_lot() {
    assert_snapshot!(monday().says("r742 +7").until("10:00").received(), @"
    Mon 07:33
      ⛔ work: Missed connection, 30 minutes late
      Your 7:42 from Elm is running 7 minutes late, and leaves at 7:49. You would miss the 8:20 from Central. The 8:50 from Central gets you to Harbour at 9:15, by the timetable.
      as of 07:33 EST
    ");
}

#[test]
fn a_delay_that_keeps_the_connection_loses_nothing() {
    assert_eq!(
        monday().says("r742 +5").until("10:00").received(),
        "nothing"
    );
}

#[test]
fn a_connection_that_is_late_too_is_still_made() {
    let mut t = monday();
    t.says("r742 +7").rail_says("c820 +4").until("10:00");
    assert_eq!(t.received(), "nothing");
}

#[test]
fn a_connection_that_is_cancelled_in_mid_ride_is_told() {
    let mut t = monday();
    t.rail_says("").until("08:00").rail_says("c820 cancelled");
    assert_snapshot!(t.until("10:00").received(), @"
    Mon 08:01
      ⛔ work: Arriving 30 minutes late
      Your 7:42 from Elm is on time. The 8:20 from Central is cancelled. The 8:50 from Central gets you to Harbour at 9:15.
      as of 08:01 EST
    ");
}

#[test]
fn a_missed_connection_stays_missed_once_the_first_train_has_left_the_feed() {
    let mut t = monday();
    t.says("r742 +9").until("08:24").notified();
    assert_eq!(t.says("r742 missing").until("10:00").received(), "nothing");
}

#[test]
fn a_cancelled_first_train_names_the_other_train_of_each_leg() {
    let mut t = Morning::new("Mon 2 Mar 07:20", TO_HARBOUR);
    t.rail_says("").says("r742 cancelled").until("10:00");
    assert_snapshot!(t.notified(), @"
    Mon 07:20
      ⛔ work: 7:42 cancelled
      Your 7:42 from Elm is cancelled. You would miss the 8:20 from Central. The 7:57 and then the 8:50 from Central get you to Harbour at 9:15. If you can leave sooner, the 7:31 is on time.
      as of 07:20 EST
    ");
}
