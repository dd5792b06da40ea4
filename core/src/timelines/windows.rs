//! When a rider with windows is told.

use insta::assert_snapshot;
use jiff::SignedDuration;

use super::harness::*;
use crate::transit::{Effect, Period};

#[test]
fn a_window_opens_early_and_on_time_with_no_poll_to_prompt_it() {
    let mut t = Timeline::new("Mon 2 Mar 05:00", RED_MORNINGS);
    t.lists(&[delay(10)]).run(1);
    t.sent = t.simulation.advance(at("Mon 2 Mar 12:00"));
    assert_snapshot!(t.received(), @"
    Mon 2 Mar 07:00 EST → me
      ⚠️ Red Line: Delays
      Delays of about 10 minutes due to a signal problem at Cedar.
      Metro
    ");
}

#[test]
fn a_skipped_start_moves_forward_when_the_clocks_do() {
    let mut t = Timeline::new("Sun 8 Mar 00:00", "when = ['Sun 02:30-05:00']\nlead = '0s'");
    assert_snapshot!(t.lists(&[delay(10)]).until("Sun 8 Mar 06:00").received(), @"
    Sun 8 Mar 03:30 EDT → me
      ⚠️ Red Line: Delays
      Delays of about 10 minutes due to a signal problem at Cedar.
      Metro
    ");
}

#[test]
fn a_repeated_hour_gives_the_earlier_start_and_the_later_end() {
    let mut t = Timeline::new("Sun 1 Nov 00:00", "when = ['Sun 01:15-01:45']\nlead = '0s'");
    let fire = red("a", Effect::Detour, "Fire near Elm.");
    let flood = red("b", Effect::NoService, "Ash is flooded.");
    t.lists(&[delay(10)])
        .run(164)
        .lists(&[delay(10), fire.clone()])
        .run(1)
        .lists(&[delay(10), fire, flood])
        .run(60);
    assert_snapshot!(t.received(), @"
    Sun 1 Nov 01:15 EDT → me
      ⚠️ Red Line: Delays
      Delays of about 10 minutes due to a signal problem at Cedar.
      Metro
    Sun 1 Nov 01:44 EST → me
      ⚠️ Red Line: Detour
      Fire near Elm.
      Metro
    ");
}

#[test]
fn an_overnight_window_belongs_to_the_day_it_starts() {
    let seen_at = |time| {
        Timeline::new(time, "when = ['Fri 23:00-01:00']")
            .lists(&[delay(10)])
            .run(20)
            .received()
    };
    assert_eq!(seen_at("Fri 6 Mar 00:30"), "nothing");
    assert_snapshot!(seen_at("Sat 7 Mar 00:30"), @"
    Sat 7 Mar 00:30 EST → me
      ⚠️ Red Line: Delays
      Delays of about 10 minutes due to a signal problem at Cedar.
      Metro
    ");
    assert_eq!(seen_at("Sat 7 Mar 01:00"), "nothing");
}

#[test]
fn windows_and_times_are_in_the_riders_zone() {
    let mut t = Timeline::new(
        "Mon 2 Mar 00:00",
        &format!("{RED_MORNINGS}\ntimezone = 'Europe/Paris'"),
    );
    t.lists(&[shuttles("Sun 1 Mar 22:00", "Mon 2 Mar 05:00")])
        .until("Mon 2 Mar 04:00");
    assert_snapshot!(t.received(), @"
    Mon 2 Mar 01:00 EST → me
      ⛔ Red Line: No service
      Buses replace trains for track work.
      Until 11:00 CET · Metro
    ");
}

#[test]
fn work_gets_a_heads_up_a_reminder_and_another_only_after_72_hours() {
    let work = shuttles("Wed 4 Mar 08:00", "Wed 4 Mar 12:00")
        .during(at("Thu 5 Mar 08:00"), at("Thu 5 Mar 12:00"))
        .during(at("Tue 10 Mar 08:00"), at("Tue 10 Mar 12:00"));
    let mut t = Timeline::new("Mon 2 Mar 06:00", RED_MORNINGS);
    assert_snapshot!(t.lists(&[work]).until("Wed 11 Mar 12:00").received(), @"
    Tue 3 Mar 07:00 EST → me
      🗓️ Red Line: No service
      Buses replace trains for track work.
      Wed 4 Mar 08:00 to 12:00 EST, and 2 more times until 10 Mar 2026 · Metro
    Wed 4 Mar 07:00 EST → me, in the thread and the channel
      🗓️ Reminder · Red Line: No service
      Buses replace trains for track work.
      Wed 4 Mar 08:00 to 12:00 EST, and 2 more times until 10 Mar 2026 · Metro
    Tue 10 Mar 07:00 EDT → me, in the thread and the channel
      🗓️ Reminder · Red Line: No service
      Buses replace trains for track work.
      Tue 10 Mar 08:00 to 12:00 EDT · Metro
    Tue 10 Mar 12:00 EDT → me, quiet edit
      ☑️ Red Line: Ended
      The announced time is over: Buses replace trains for track work.
      as of 12:00 EDT
    ");
}

#[test]
fn a_long_closure_is_announced_a_week_ahead_unless_it_misses_every_ride() {
    let received = |work| {
        Timeline::new("Mon 2 Mar 06:00", RED_MORNINGS)
            .lists(&[work])
            .until("Tue 17 Mar 12:00")
            .received()
    };
    assert_snapshot!(received(shuttles("Mon 16 Mar 05:00", "Fri 20 Mar 23:00")), @"
    Mon 9 Mar 07:00 EDT → me
      🗓️ Red Line: No service
      Buses replace trains for track work.
      Mon 16 Mar 05:00 to Fri 20 Mar 23:00 EDT · Metro
    Mon 16 Mar 07:00 EDT → me, in the thread and the channel
      ⛔ Reminder · Red Line: No service
      Buses replace trains for track work.
      Until Fri 20 Mar 23:00 EDT · Metro
    ");
    assert_eq!(
        received(shuttles("Sat 14 Mar 01:00", "Mon 16 Mar 04:00")),
        "nothing"
    );
}

#[test]
fn an_alert_with_900_periods_is_told_once_and_only_to_those_it_meets() {
    let mut work = shuttles("Mon 2 Mar 22:00", "Tue 3 Mar 02:00");
    let start = at("Mon 2 Mar 22:00");
    let end = at("Tue 3 Mar 02:00");
    let nights = (0..900).map(|day| SignedDuration::from_hours(24 * day));
    work.periods = nights
        .map(|shift| Period::between(start + shift, end + shift))
        .collect();
    let rows = [
        ("early", SLACK, RED_MORNINGS),
        ("late", SLACK, "when = ['daily 22:30-23:30']"),
        ("always", SLACK, RED),
    ];
    let mut t = Timeline::of("Mon 2 Mar 06:00", &rows);
    t.lists(&[work.clone()]).until("Thu 5 Mar 12:00");
    // Operators drop the nights that have passed.
    work.periods.drain(..3);
    assert_snapshot!(t.lists(&[work]).until("Thu 12 Mar 12:00").received(), @"
    Mon 2 Mar 16:00 EST → always
      🗓️ Planned · Red Line: No service
      Buses replace trains for track work.
      Mon 2 Mar 22:00 to Tue 3 Mar 02:00 EST, and 899 more times until 18 Aug 2028 · Metro
    Mon 2 Mar 22:00 EST → late
      ⛔ Red Line: No service
      Buses replace trains for track work.
      Until Tue 3 Mar 02:00 EST, and 899 more times until 18 Aug 2028 · Metro
    ");
}

#[test]
fn the_times_shown_are_those_that_meet_the_ride() {
    let work = shuttles("Mon 2 Mar 22:00", "Mon 2 Mar 23:00")
        .during(at("Tue 3 Mar 08:00"), at("Tue 3 Mar 12:00"));
    let mut t = Timeline::new("Mon 2 Mar 06:00", RED_MORNINGS);
    assert_snapshot!(t.lists(&[work]).until("Mon 2 Mar 12:00").received(), @"
    Mon 2 Mar 07:00 EST → me
      🗓️ Red Line: No service
      Buses replace trains for track work.
      Tue 3 Mar 08:00 to 12:00 EST · Metro
    ");
}

#[test]
fn a_pause_ends_on_its_date() {
    let mut t = Timeline::new(
        "Mon 2 Mar 06:00",
        &format!("{RED_MORNINGS}\npaused_until = '2026-03-04'"),
    );
    assert_snapshot!(t.lists(&[delay(10)]).until("Thu 5 Mar 12:00").received(), @"
    Wed 4 Mar 07:00 EST → me
      ⚠️ Red Line: Delays
      Delays of about 10 minutes due to a signal problem at Cedar.
      Metro
    ");
}

#[test]
fn the_operators_communication_period_holds_an_alert_back() {
    let mut work = shuttles("Mon 2 Mar 09:00", "Mon 2 Mar 12:00");
    work.communication = vec![Period::between(
        at("Mon 2 Mar 08:10"),
        at("Mon 2 Mar 12:00"),
    )];
    let mut t = Timeline::new("Mon 2 Mar 06:00", RED_MORNINGS);
    assert_snapshot!(t.lists(&[work]).until("Mon 2 Mar 11:00").received(), @"
    Mon 2 Mar 08:10 EST → me
      🗓️ Red Line: No service
      Buses replace trains for track work.
      Mon 2 Mar 09:00 to 12:00 EST · Metro
    ");
}
