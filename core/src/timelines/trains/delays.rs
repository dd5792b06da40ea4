//! One named train that is late, cancelled or does not stop.

use insta::assert_snapshot;

use super::harness::{Morning, THE_7_42};
use crate::timelines::harness::{FLAT, WEBHOOK};

fn monday() -> Morning {
    Morning::new("Mon 2 Mar 07:00", THE_7_42)
}

#[test]
fn a_cancellation_is_told_at_once_with_what_to_do() {
    let mut t = monday();
    t.until("07:20").says("r742 cancelled").until("09:00");
    assert_snapshot!(t.received(), @"
    Mon 07:20
      ⛔ Elm to Central: 7:42 cancelled
      Your 7:42 from Elm is cancelled. The 7:31 is on time, and the 7:57 gets you to Central at 8:29.
      as of 07:20 EST
    Mon 07:30, quiet edit
      ⛔ Elm to Central: 7:42 cancelled
      Your 7:42 from Elm is cancelled. The 7:57 gets you to Central at 8:29.
      as of 07:30 EST
    ");
}

#[test]
fn a_train_that_skips_either_stop_is_told_at_once_and_one_that_skips_another_is_not() {
    let told = |says| monday().until("07:35").says(says).until("09:00").notified();
    assert_snapshot!(told("r742 skips elm"), @"
    Mon 07:35
      ⛔ Elm to Central: 7:42 not stopping
      Your 7:42 from Elm will not stop there. The 7:57 gets you to Central at 8:29.
      as of 07:35 EST
    ");
    assert_snapshot!(told("r742 skips central"), @"
    Mon 07:35
      ⛔ Elm to Central: 7:42 not stopping
      Your 7:42 from Elm will not stop at Central. The 7:57 gets you to Central at 8:29.
      as of 07:35 EST
    ");
    assert_eq!(told("r742 skips fir"), "nothing");
}

#[test]
fn a_morning_with_small_delays_says_and_stores_nothing() {
    let mut t = monday();
    for minute in 0..90 {
        t.says(&format!("r +{}", minute % 9)).run(1);
    }
    assert_eq!(t.received(), "nothing");
    assert_eq!(t.writes, 0);
}

#[test]
fn a_delay_that_grows_is_edited_in_and_notified_again_when_it_has_grown_by_late() {
    let mut t = monday();
    t.until("07:15")
        .says("r742 +11")
        .run(4)
        .says("r742 +14")
        .run(2);
    t.says("r742 +22, r757 +10").until("09:00");
    assert_snapshot!(t.received(), @"
    Mon 07:16
      ⚠️ Elm to Central: Arriving 11 minutes late
      Your 7:42 from Elm is running 11 minutes late, and leaves at 7:53. It gets you to Central at 8:25. If you can leave sooner, the 7:31 is on time.
      as of 07:16 EST
    Mon 07:19, quiet edit
      ⚠️ Elm to Central: Arriving 14 minutes late
      Your 7:42 from Elm is running 14 minutes late, and leaves at 7:56. It gets you to Central at 8:28. If you can leave sooner, the 7:31 is on time.
      as of 07:19 EST
    Mon 07:21, quiet edit
      ⛔ Elm to Central: Arriving 22 minutes late
      Your 7:42 from Elm is running 22 minutes late, and leaves at 8:04. It gets you to Central at 8:36. If you can leave sooner, the 7:31 is on time.
      as of 07:21 EST
    Mon 07:26, in the thread and the channel
      ⛔ Update · Elm to Central: Arriving 22 minutes late
      Your 7:42 from Elm is running 22 minutes late, and leaves at 8:04. It gets you to Central at 8:36. If you can leave sooner, the 7:31 is on time.
      as of 07:22 EST
    Mon 07:30, quiet edit
      ⛔ Elm to Central: Arriving 22 minutes late
      Your 7:42 from Elm is running 22 minutes late, and leaves at 8:04. It gets you to Central at 8:36.
      as of 07:30 EST
    ");
}

#[test]
fn a_delay_that_shrinks_below_half_of_late_is_told_as_over() {
    let mut t = monday();
    t.until("07:15")
        .says("r742 +12")
        .run(3)
        .says("r742 +6")
        .run(3);
    t.says("r742 +3").run(3).says("").until("09:00");
    assert_snapshot!(t.received(), @"
    Mon 07:16
      ⚠️ Elm to Central: Arriving 12 minutes late
      Your 7:42 from Elm is running 12 minutes late, and leaves at 7:54. It gets you to Central at 8:26. If you can leave sooner, the 7:31 is on time.
      as of 07:16 EST
    Mon 07:19, quiet edit
      ⚠️ Elm to Central: Arriving 6 minutes late
      Your 7:42 from Elm is running 6 minutes late, and leaves at 7:48. It gets you to Central at 8:20. If you can leave sooner, the 7:31 is on time.
      as of 07:19 EST
    Mon 07:22, in the thread and the channel
      ✅ Elm to Central: Now only 3 minutes late
      Your 7:42 from Elm is running 3 minutes late, and leaves at 7:45. It gets you to Central at 8:17.
      as of 07:22 EST
    Mon 07:22, quiet edit
      ✅ Elm to Central: Now only 3 minutes late
      Your 7:42 from Elm is running 3 minutes late, and leaves at 7:45. It gets you to Central at 8:17.
      as of 07:22 EST
    Mon 07:25, quiet edit
      ✅ Elm to Central: Arriving on time after all
      Your 7:42 from Elm is on time. It gets you to Central at 8:14.
      as of 07:25 EST
    ");
}

#[test]
fn time_made_up_after_the_train_has_left_is_only_edited_in() {
    let mut t = monday();
    t.until("07:15").says("r742 +12").until("07:56").notified();
    t.says("r742 +2 from fir").until("09:00");
    assert_snapshot!(t.received(), @"
    Mon 07:57, quiet edit
      ✅ Elm to Central: Now only 2 minutes late
      Your 7:42 from Elm is running 2 minutes late. It gets you to Central at 8:16.
      as of 07:57 EST
    ");
}

#[test]
fn one_poll_is_neither_a_delay_nor_its_end() {
    let mut t = monday();
    for _ in 0..10 {
        t.says("r742 +14").run(1).says("").run(1);
    }
    assert_eq!(t.received(), "nothing");
    t.says("r742 +14").run(2);
    assert_ne!(t.received(), "nothing");
    for _ in 0..8 {
        t.says("").run(1).says("r742 +14").run(1);
    }
    assert_eq!(t.notified(), "nothing");
}

#[test]
fn a_delay_that_flaps_slowly_is_notified_at_most_once_in_ten_minutes_after_its_first_end() {
    let mut t = monday();
    t.until("07:12");
    for _ in 0..7 {
        t.says("r742 +12").run(2).says("r742 +1").run(2);
    }
    assert_snapshot!(t.notified(), @"
    Mon 07:13
      ⚠️ Elm to Central: Arriving 12 minutes late
      Your 7:42 from Elm is running 12 minutes late, and leaves at 7:54. It gets you to Central at 8:26. If you can leave sooner, the 7:31 is on time.
      as of 07:13 EST
    Mon 07:15, in the thread and the channel
      ✅ Elm to Central: Now only 1 minute late
      Your 7:42 from Elm is running 1 minute late, and leaves at 7:43. It gets you to Central at 8:15.
      as of 07:15 EST
    Mon 07:25, in the thread and the channel
      ⚠️ Update · Elm to Central: Arriving 12 minutes late
      Your 7:42 from Elm is running 12 minutes late, and leaves at 7:54. It gets you to Central at 8:26. If you can leave sooner, the 7:31 is on time.
      as of 07:25 EST
    Mon 07:35, in the thread and the channel
      ✅ Elm to Central: Now only 1 minute late
      Your 7:42 from Elm is running 1 minute late, and leaves at 7:43. It gets you to Central at 8:15.
      as of 07:35 EST
    ");
}

#[test]
fn a_cancellation_that_is_taken_back_is_told_after_two_polls() {
    let mut t = monday();
    t.until("07:32")
        .says("r742 cancelled")
        .run(2)
        .says("")
        .run(1);
    t.says("r742 cancelled").run(1).says("").until("09:00");
    assert_snapshot!(t.received(), @"
    Mon 07:32
      ⛔ Elm to Central: 7:42 cancelled
      Your 7:42 from Elm is cancelled. The 7:57 gets you to Central at 8:29.
      as of 07:32 EST
    Mon 07:37, in the thread and the channel
      ✅ Elm to Central: Arriving on time after all
      Your 7:42 from Elm is on time. It gets you to Central at 8:14.
      as of 07:37 EST
    Mon 07:37, quiet edit
      ✅ Elm to Central: Arriving on time after all
      Your 7:42 from Elm is on time. It gets you to Central at 8:14.
      as of 07:37 EST
    ");
}

#[test]
fn a_line_on_which_every_train_is_late_loses_nobody_anything() {
    let keys = "operator = 'metro'\nfrom = 'Oak'\nto = 'Pine'\nwhen = ['daily 8:00']";
    let mut t = Morning::new("Mon 2 Mar 07:00", keys);
    assert_eq!(t.says("g +25").until("09:30").received(), "nothing");
}

#[test]
fn a_very_late_train_costs_only_as_much_as_the_next() {
    let mut t = monday();
    t.until("07:35").says("r742 +50").until("09:30");
    assert_snapshot!(t.received(), @"
    Mon 07:36
      ⚠️ Elm to Central: Arriving 15 minutes late
      Your 7:42 from Elm is running 50 minutes late, and leaves at 8:32. The 7:57 gets you to Central at 8:29.
      as of 07:36 EST
    ");
}

#[test]
fn a_rider_stays_on_a_train_that_is_held_up_on_its_way() {
    let mut t = monday();
    t.until("07:50").says("r742 +30 from fir").until("09:30");
    assert_snapshot!(t.received(), @"
    Mon 07:51
      ⛔ Elm to Central: Arriving 30 minutes late
      Your 7:42 from Elm is running 30 minutes late. It gets you to Central at 8:44.
      as of 07:51 EST
    ");
}

#[test]
fn a_restart_in_mid_ride_repeats_nothing_and_misses_nothing() {
    let run = |restarts: bool| {
        let mut t = monday();
        t.until("07:35").says("r742 +12").until("07:56");
        for says in [
            "r742 +12 from fir",
            "r742 +25 from fir",
            "r742 +25 from fir",
        ] {
            if restarts {
                t.restarts();
            }
            t.says(says).run(5);
        }
        t.until("09:30").notified()
    };
    assert_snapshot!(run(true), @"
    Mon 07:36
      ⚠️ Elm to Central: Arriving 12 minutes late
      Your 7:42 from Elm is running 12 minutes late, and leaves at 7:54. It gets you to Central at 8:26.
      as of 07:36 EST
    Mon 08:02, in the thread and the channel
      ⛔ Update · Elm to Central: Arriving 25 minutes late
      Your 7:42 from Elm is running 25 minutes late. It gets you to Central at 8:39.
      as of 08:02 EST
    ");
    assert_eq!(run(true), run(false));
}

#[test]
fn the_last_train_has_none_after_it() {
    let keys = THE_7_42.replace("7:42", "8:30");
    let mut t = Morning::new("Mon 2 Mar 08:14", &keys);
    assert_snapshot!(t.says("r830 cancelled").until("12:00").received(), @"
    Mon 08:14
      ⛔ Elm to Central: 8:30 cancelled
      Your 8:30 from Elm is cancelled. I find no other from Elm in the 3 hours after.
      as of 08:14 EST
    ");
}

#[test]
fn late_sets_how_much_is_told_and_off_tells_nothing() {
    let count = |keys: &str, says: &str| {
        let mut t = Morning::of("Mon 2 Mar 07:00", FLAT, &format!("{THE_7_42}\n{keys}"));
        t.says(says).until("09:00").sent.len()
    };
    assert_eq!(count("", "r742 +9"), 0);
    assert_eq!(count("", "r742 +10"), 1);
    assert_eq!(count("late = '5m'", "r742 +5"), 1);
    assert_eq!(count("level = 'major'", "r742 +14"), 0);
    assert_eq!(count("level = 'major'", "r742 cancelled"), 1);
    assert_eq!(count("late = 'off'", "r742 cancelled"), 0);
}

#[test]
fn a_webhook_gets_events_only_if_it_sets_late() {
    let events = |keys: &str| {
        let mut t = Morning::of("Mon 2 Mar 07:30", WEBHOOK, &format!("{THE_7_42}\n{keys}"));
        t.says("r742 cancelled")
            .run(3)
            .says("")
            .until("09:00")
            .received()
    };
    assert_eq!(events(""), "nothing");
    assert_snapshot!(events("late = '10m'\nname = 'early'"), @r#"
    Mon 07:30
      {"type":"trip.disrupted","timestamp":"2026-03-02T12:30:00Z","data":{"subscription":"work","name":"early","thread":"trip:808026caa44a5daa:1772455320","text":"Your 7:42 from Elm is cancelled. The 7:57 gets you to Central at 8:29.","seconds_lost":900,"legs":[{"operator":"metro","from":{"id":"elm","name":"Elm"},"to":{"id":"central","name":"Central"},"planned":{"trip":"r742","route":"Red","route_name":"Red Line","state":"cancelled","scheduled":"2026-03-02T07:42:00-05:00","expected":null,"scheduled_arrival":"2026-03-02T08:14:00-05:00","expected_arrival":null},"take":{"trip":"r757","route":"Red","route_name":"Red Line","state":"live","scheduled":"2026-03-02T07:57:00-05:00","expected":"2026-03-02T07:57:00-05:00","scheduled_arrival":"2026-03-02T08:29:00-05:00","expected_arrival":"2026-03-02T08:29:00-05:00"}}],"earlier":null}}
    Mon 07:34
      {"type":"trip.recovered","timestamp":"2026-03-02T12:34:00Z","data":{"subscription":"work","name":"early","thread":"trip:808026caa44a5daa:1772455320","text":"Your 7:42 from Elm is on time. It gets you to Central at 8:14.","seconds_lost":0,"legs":[{"operator":"metro","from":{"id":"elm","name":"Elm"},"to":{"id":"central","name":"Central"},"planned":{"trip":"r742","route":"Red","route_name":"Red Line","state":"live","scheduled":"2026-03-02T07:42:00-05:00","expected":"2026-03-02T07:42:00-05:00","scheduled_arrival":"2026-03-02T08:14:00-05:00","expected_arrival":"2026-03-02T08:14:00-05:00"},"take":{"trip":"r742","route":"Red","route_name":"Red Line","state":"live","scheduled":"2026-03-02T07:42:00-05:00","expected":"2026-03-02T07:42:00-05:00","scheduled_arrival":"2026-03-02T08:14:00-05:00","expected_arrival":"2026-03-02T08:14:00-05:00"}}],"earlier":null}}
    "#);
}

#[test]
fn why_says_what_was_told_and_what_waits() {
    let mut t = monday();
    assert_snapshot!(t.until("07:20").why(), @"• Metro: from Elm to Central, daily 07:42 (America/New_York time) — nothing is owed about its train; that takes a cancellation, or 10 minutes lost in two polls running, in its window.");
    assert_snapshot!(t.says("r742 +11").run(3).why(), @"
    • Metro: from Elm to Central, daily 07:42 (America/New_York time) — its train was told at 07:21 EST, and nothing worth a message has changed.
      At 07:21 EST: Your 7:42 from Elm is running 11 minutes late, and leaves at 7:53. It gets you to Central at 8:25. If you can leave sooner, the 7:31 is on time.
    ");
    assert_snapshot!(t.says("r742 +30, r757 +30").run(3).why(), @"
    • Metro: from Elm to Central, daily 07:42 (America/New_York time) — its train is told at most once in 10 minutes, so the news waits until 07:31 EST.
      At 07:24 EST: Your 7:42 from Elm is running 30 minutes late, and leaves at 8:12. It gets you to Central at 8:44. If you can leave sooner, the 7:31 is on time.
    ");
}

#[test]
fn a_rider_first_seen_in_mid_ride_is_on_their_own_train() {
    let told = |says| {
        Morning::new("Mon 2 Mar 07:50", THE_7_42)
            .says(says)
            .until("09:00")
            .notified()
    };
    assert_eq!(told("r742 -2 from fir"), "nothing");
    assert_snapshot!(told("r742 +25 from fir"), @"
    Mon 07:51
      ⛔ Elm to Central: Arriving 25 minutes late
      Your 7:42 from Elm is running 25 minutes late. It gets you to Central at 8:39.
      as of 07:51 EST
    ");
}

#[test]
fn a_train_that_leaves_early_is_told_with_when_to_be_there() {
    let mut t = monday();
    assert_snapshot!(t.until("07:33").says("r742 -3").until("09:00").received(), @"
    Mon 07:34
      ⚠️ Elm to Central: 7:42 leaving early
      Your 7:42 from Elm leaves early, so be there by 7:39. The 7:57 gets you to Central at 8:29.
      as of 07:34 EST
    ");
}

#[test]
fn an_absurd_delay_is_no_live_time() {
    assert_eq!(
        monday().says("r742 +3000000").until("09:00").received(),
        "nothing"
    );
}

#[test]
fn two_subscriptions_to_one_ride_are_told_as_the_one_with_the_least_late() {
    let [strict, lax] = ["5m", "20m"].map(|late| format!("{THE_7_42}\nlate = '{late}'"));
    let told = |subscriptions: &[&str]| {
        let mut t = Morning::with_several("Mon 2 Mar 07:12", FLAT, subscriptions);
        t.says("r731 cancelled, r +25")
            .run(3)
            .says("r742 +7")
            .until("09:00")
            .received()
    };
    assert_eq!(told(&[&lax, &strict]), told(&[&strict]));
    assert_ne!(told(&[&lax]), told(&[&strict]));
}
