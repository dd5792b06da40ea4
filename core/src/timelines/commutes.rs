//! A commute as one thing: its legs, its way back, its days off and single times.

use insta::assert_snapshot;
use jiff::civil::date;

use super::harness::{Timeline, WEBHOOK, delay, network, red};
use crate::commute::{Kind, Subject};
use crate::fixtures::alert;
use crate::message;
use crate::transit::{Alert, Effect, Network, Timetable};

/// With no times in the timetable, each hop counts as 3 minutes.
const WITH_A_CHANGE: &str = "
    legs = [{ from = 'Ash', to = 'Cedar' }, { from = 'Cedar', to = 'Airport' }]
    when = ['weekdays 08:00-09:00']";
const THERE_AND_BACK: &str = "
    from = 'Ash'
    to = 'Elm'
    when = ['weekdays 08:00-09:00']
    back = ['weekdays 17:00-18:00']";

fn blue() -> Alert {
    let header = "Delays of about 25 minutes due to a stalled train.";
    alert("blue", header)
        .on_route("Blue")
        .with_effect(Effect::Delays)
}

fn towards(direction: u8) -> Alert {
    let mut alert = red("one way", Effect::Delays, "Delays of about 25 minutes.");
    alert.selectors[0].direction = Some(direction);
    alert
}

/// When an alert that appears at `start`, and stays, is first told.
fn first_told_on(network: Network, keys: &str, start: &str, alert: &Alert) -> String {
    let mut t = Timeline::new(start, keys);
    t.simulation
        .set_timetable("metro", Timetable::new(network, None), t.now);
    t.lists(std::slice::from_ref(alert));
    for _ in 0..4 * 24 {
        if let Some((time, _)) = t.run(60).received().split_once(" EST") {
            return time.to_owned();
        }
    }
    "never".to_owned()
}

fn first_told(keys: &str, start: &str, alert: &Alert) -> String {
    first_told_on(network(), keys, start, alert)
}

#[test]
fn a_message_names_the_leg_that_it_touches() {
    let mut t = Timeline::new("Mon 2 Mar 08:00", WITH_A_CHANGE);
    assert_snapshot!(t.lists(&[blue()]).run(10).received(), @"
    Mon 2 Mar 08:00 EST → me
      ⚠️ Blue Line: Delays
      Delays of about 25 minutes due to a stalled train.
      On your ride: Cedar to Airport · Metro
    ");
}

#[test]
fn one_incident_on_two_legs_is_one_message_and_one_all_clear() {
    let mut t = Timeline::new("Mon 2 Mar 08:00", WITH_A_CHANGE);
    t.lists(&[blue().on_route("Red")])
        .run(10)
        .lists(&[])
        .run(10);
    assert_snapshot!(t.notified(), @"
    Mon 2 Mar 08:00 EST → me
      ⚠️ Blue Line and Red Line: Delays
      Delays of about 25 minutes due to a stalled train.
      On your ride: Ash to Cedar and Cedar to Airport · Metro
    Mon 2 Mar 08:12 EST → me, in the thread
      ☑️ Blue Line and Red Line: No longer reported
      Metro no longer reports this: Delays of about 25 minutes due to a stalled train.
      as of 08:12 EST
    ");
}

#[test]
fn a_webhook_gets_the_legs_as_data() {
    let keys = format!("{WITH_A_CHANGE}\nname = 'work'");
    let mut t = Timeline::of("Mon 2 Mar 08:00", &[("me", WEBHOOK, &keys)]);
    t.lists(&[blue()]).run(1);
    let event: serde_json::Value =
        serde_json::from_str(&message::event(&t.sent[0].message)).unwrap();
    let expected = serde_json::json!([{
        "subscription": keys,
        "name": "work",
        "leg": 1,
        "from": {"id": "cedar", "name": "Cedar"},
        "to": {"id": "airport", "name": "Airport"},
    }]);
    assert_eq!(event["data"]["legs"], expected);
}

#[test]
fn the_way_back_is_watched_in_the_other_direction() {
    let told = |direction| first_told(THERE_AND_BACK, "Mon 2 Mar 06:00", &towards(direction));
    assert_eq!(told(0), "Mon 2 Mar 07:30");
    assert_eq!(told(1), "Mon 2 Mar 16:30");
    let in_the_evening = first_told(THERE_AND_BACK, "Mon 2 Mar 17:00", &towards(0));
    assert_eq!(in_the_evening, "Tue 3 Mar 07:30");
}

#[test]
fn a_stated_direction_is_reversed_on_the_way_back() {
    let keys = "routes = ['Red']\ndirection = 0\nwhen = ['08:00-09:00']\nback = ['17:00-18:00']";
    assert_eq!(
        first_told(keys, "Mon 2 Mar 06:00", &towards(1)),
        "Mon 2 Mar 16:30"
    );
}

#[test]
fn a_leg_on_the_way_back_is_named_as_it_is_ridden() {
    let keys = format!("{WITH_A_CHANGE}\nback = ['weekdays 17:00-18:00']");
    let mut t = Timeline::new("Mon 2 Mar 17:00", &keys);
    t.lists(&[blue()]).run(1);
    let Subject::Incident { story, .. } = &t.sent[0].message.subject else {
        panic!("{:?}", t.sent[0].message);
    };
    let ends = story
        .legs
        .iter()
        .filter_map(|leg| leg.from.as_ref().zip(leg.to.as_ref()));
    let rides = Vec::from_iter(ends.map(|(from, to)| [&from.name, &to.name]));
    assert_eq!(rides, [["Airport", "Cedar"]]);
}

#[test]
fn a_later_leg_is_watched_for_as_long_as_the_ride_takes() {
    // The first leg takes 6 minutes, the change 10, and the second leg 3.
    let told = |start, alert: Alert| first_told(WITH_A_CHANGE, start, &alert);
    assert_eq!(told("Mon 2 Mar 09:18", blue()), "Mon 2 Mar 09:18");
    assert_eq!(told("Mon 2 Mar 09:20", blue()), "Tue 3 Mar 07:30");
    assert_eq!(told("Mon 2 Mar 09:18", delay(25)), "Tue 3 Mar 07:30");
}

#[test]
fn a_way_back_that_is_earlier_than_the_way_out_is_on_the_next_day() {
    let night_shift =
        "from = 'Ash'\nto = 'Elm'\nwhen = ['fri 21:00-22:00']\nback = ['fri 06:00-07:00']";
    let told = |keys: &str| first_told(keys, "Fri 6 Mar 04:00", &towards(1));
    assert_eq!(told(night_shift), "Sat 7 Mar 05:30");
    assert_eq!(
        told(&format!("{night_shift}\nskip = ['2026-03-07']")),
        "Sat 7 Mar 05:30"
    );
    assert_eq!(
        told(&format!("{night_shift}\nskip = ['2026-03-06']")),
        "never"
    );
}

#[test]
fn a_day_off_removes_both_ways() {
    let told = |days: &str| {
        let keys = format!("{THERE_AND_BACK}\nskip = ['{days}']");
        first_told(&keys, "Mon 2 Mar 06:00", &delay(25))
    };
    assert_eq!(told("2026-03-02"), "Tue 3 Mar 07:30");
    assert_eq!(told("2026-03-02..2026-03-04"), "Thu 5 Mar 07:30");
}

#[test]
fn with_no_windows_a_day_off_is_a_pause() {
    let keys = "routes = ['Red']\nskip = ['2026-03-02']";
    assert_eq!(
        first_told(keys, "Mon 2 Mar 08:00", &delay(25)),
        "Tue 3 Mar 00:00"
    );
}

#[test]
fn a_holiday_is_off_only_for_those_who_skip_them() {
    let told = |keys: &str| {
        let mut network = network();
        network.holidays.insert(date(2026, 3, 2));
        first_told_on(network, keys, "Mon 2 Mar 06:00", &delay(25))
    };
    assert_eq!(told(THERE_AND_BACK), "Mon 2 Mar 07:30");
    assert_eq!(
        told(&format!("{THERE_AND_BACK}\nskip = ['holidays']")),
        "Tue 3 Mar 07:30"
    );
}

#[test]
fn a_single_time_is_watched_from_its_lead_until_the_nearest_train_has_arrived() {
    // That train leaves within 15 minutes, and takes 12.
    let keys = "from = 'Ash'\nto = 'Elm'\nwhen = ['weekdays 7:42']";
    let told = |start| first_told(keys, start, &delay(25));
    assert_eq!(told("Mon 2 Mar 06:00"), "Mon 2 Mar 07:12");
    assert_eq!(told("Mon 2 Mar 08:08"), "Mon 2 Mar 08:08");
    assert_eq!(told("Mon 2 Mar 08:10"), "Tue 3 Mar 07:12");
}

#[test]
fn what_was_told_on_the_way_out_is_not_told_again_on_the_way_back() {
    let mut t = Timeline::new("Mon 2 Mar 08:00", THERE_AND_BACK);
    t.lists(&[delay(25)]).until("Mon 2 Mar 17:30");
    t.lists(&[]).run(10);
    let kinds = t.sent.iter().map(|sent| sent.message.kind);
    let notifying = Vec::from_iter(kinds.filter(|kind| *kind != Kind::Edit));
    assert_eq!(notifying, [Kind::New, Kind::Cleared]);
}

#[test]
fn another_train_moves_the_window_of_its_day_alone() {
    let keys = "from = 'Ash'\nto = 'Elm'\nwhen = ['weekdays 07:42']\ntaking = ['2026-03-02 09:30']";
    let first_message = |start: &str| {
        let mut t = Timeline::new(start, keys);
        t.lists(&[delay(25)]).run(180);
        t.received().lines().next().unwrap().to_owned()
    };
    assert_eq!(first_message("Mon 2 Mar 07:00"), "Mon 2 Mar 09:00 EST → me");
    assert_eq!(first_message("Tue 3 Mar 07:00"), "Tue 3 Mar 07:12 EST → me");
}
