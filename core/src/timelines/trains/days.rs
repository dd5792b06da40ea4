//! Which days and times have a train watched.

use insta::assert_snapshot;

use super::harness::{Morning, THE_7_42};
use crate::commute::Spec;

fn keys(more: &str) -> Spec {
    toml::from_str(&format!("destination = 'me'\n{THE_7_42}\n{more}")).unwrap()
}

fn times(t: &mut Morning) -> Vec<String> {
    let told = t.notified();
    let times = told.lines().filter(|line| !line.starts_with(' '));
    times.map(str::to_owned).collect()
}

#[test]
fn each_day_has_its_own_thread_and_a_day_off_has_none() {
    let mut t = Morning::new(
        "Mon 2 Mar 06:00",
        &format!("{THE_7_42}\nskip = ['2026-03-03']"),
    );
    t.says("r742 cancelled").until("Wed 4 Mar 10:00");
    assert_eq!(times(&mut t), ["Mon 07:12", "Wed 07:12"]);
}

#[test]
fn a_pause_in_mid_morning_ends_the_messages() {
    let mut t = Morning::new("Mon 2 Mar 07:15", THE_7_42);
    t.says("r742 +12").run(3).received();
    t.edits(|spec| *spec = keys("paused_until = '2026-03-03'"));
    assert_eq!(
        t.says("r742 cancelled").until("10:00").received(),
        "nothing"
    );
}

#[test]
fn a_rider_who_took_another_train_hears_of_that_one_alone() {
    let mut t = Morning::new("Mon 2 Mar 07:15", THE_7_42);
    t.says("r742 +12").until("07:33").received();
    t.edits(|spec| *spec = keys("taking = ['2026-03-02 07:31']"));
    t.says("r742 cancelled").until("07:40");
    assert_eq!(t.received(), "nothing");
    t.says("r742 cancelled, r731 +20 from fir")
        .until("Tue 3 Mar 07:15");
    assert_snapshot!(t.notified(), @"
    Mon 07:41
      ⛔ Elm to Central: Arriving 20 minutes late
      Your 7:31 from Elm is running 20 minutes late. It gets you to Central at 8:23.
      as of 07:41 EST
    Tue 07:12
      ⛔ Elm to Central: 7:42 cancelled
      Your 7:42 from Elm is cancelled. The 7:31 is in the timetable, and the 7:57 gets you to Central at 8:29.
      as of 07:12 EST
    ");
}

#[test]
fn the_way_back_has_its_own_train() {
    let mut t = Morning::new(
        "Mon 2 Mar 16:00",
        &format!("{THE_7_42}\nback = ['daily 17:15']"),
    );
    assert_snapshot!(t.says("r1710 cancelled").until("19:00").received(), @"
    Mon 16:40
      ⛔ Central to Elm: 17:10 cancelled
      Your 17:10 from Central is cancelled. The 17:40 gets you to Elm at 18:12.
      as of 16:40 EST
    ");
}

#[test]
fn a_train_after_midnight_is_of_the_service_day_before() {
    let mut t = Morning::new("Mon 2 Mar 23:00", &THE_7_42.replace("7:42", "0:20"));
    t.says("r2420 +15").until("Tue 3 Mar 02:00");
    assert_snapshot!(t.received(), @"
    Mon 23:51
      ⚠️ Elm to Central: Arriving 15 minutes late
      Your 0:20 from Elm is running 15 minutes late, and leaves at 0:35. It gets you to Central at 1:07.
      as of 23:51 EST
    ");
}

#[test]
fn a_morning_after_the_clocks_have_changed_is_as_any_other() {
    for [evening, morning] in [["Sat 7 Mar", "Sun 8 Mar"], ["Sat 31 Oct", "Sun 1 Nov"]] {
        let mut t = Morning::new(&format!("{evening} 22:00"), THE_7_42);
        t.says("r742 cancelled").until(&format!("{morning} 10:00"));
        let told = t.notified();
        assert!(told.starts_with("Sun 07:12\n"), "{told}");
        assert!(
            told.contains("the 7:57 gets you to Central at 8:29"),
            "{told}"
        );
        assert_eq!(told.matches("Sun ").count(), 1);
    }
}

/// A service day starts at noon less 12 hours, so in spring the timetable's 2:30 is at 1:30 by the
/// clock, and in autumn its 1:30 is the second of the two.
#[test]
fn a_train_in_the_night_when_the_clocks_change_is_told_once() {
    let night = |when, says, [start, end]: [&str; 2]| {
        let mut t = Morning::new(start, &THE_7_42.replace("7:42", when));
        t.says(says).until(end).notified()
    };
    let spring = ["Sat 7 Mar 23:00", "Sun 8 Mar 06:00"];
    assert_snapshot!(night("1:30", "r230 cancelled", spring), @"
    Sun 01:00
      ⛔ Elm to Central: 1:30 cancelled
      Your 1:30 from Elm is cancelled. The 3:30 gets you to Central at 4:02.
      as of 01:00 EST
    ");
    let autumn = ["Sat 31 Oct 23:00", "Sun 1 Nov 06:00"];
    assert_snapshot!(night("1:30", "r130 cancelled", autumn), @"
    Sun 01:00
      ⛔ Elm to Central: 1:30 cancelled
      Your 1:30 from Elm is cancelled. The 2:30 gets you to Central at 3:02.
      as of 01:00 EDT
    ");
}

#[test]
fn a_subscription_with_no_times_or_no_two_stops_gets_no_such_message() {
    for keys in [
        "from = 'Elm'\nto = 'Central'",
        "from = 'Elm'\nto = 'Central'\nwhen = ['weekdays']",
        "routes = ['Red']\nwhen = ['daily 7:42']",
        "stops = ['Elm']\nwhen = ['daily 07:00-09:00']",
    ] {
        let mut t = Morning::new("Mon 2 Mar 07:00", &format!("operator = 'metro'\n{keys}"));
        assert_eq!(
            t.says("r cancelled").until("09:00").received(),
            "nothing",
            "{keys}"
        );
        assert!(
            t.why().contains("its trains are not watched, since"),
            "{keys}"
        );
    }
}
