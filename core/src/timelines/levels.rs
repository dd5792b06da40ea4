//! What each level notifies of, and which all-clears notify.

use insta::assert_snapshot;

use super::harness::{FLAT, RED, Reader, SLACK, Timeline, WEBHOOK, at, delay, red, stop_on};
use crate::commute::Kind;
use crate::transit::{Alert, Effect, Topic};

const MAJOR: &str = "routes = ['Red']\nlevel = 'major'";

fn kinds(t: &Timeline) -> Vec<Kind> {
    t.sent.iter().map(|sent| sent.message.kind).collect()
}

fn suspension() -> Alert {
    red("cut", Effect::Unknown, "No trains between Ash and Cedar.")
}

/// The ids of the alerts that notify, each when listed alone.
fn notified_of(reader: Reader, keys: &str) -> String {
    let access = |id, header| red(id, Effect::Unknown, header).with_topic(Topic::Accessibility);
    let alerts = [
        suspension(),
        red("unclear", Effect::Unknown, "Police are at Cedar."),
        delay(10),
        red("survey", Effect::Other, "Take our survey."),
        access("lift", "Ash: lift out of order."),
        access("escalator", "Ash: escalator out of order."),
    ];
    let notifies = |alert: &&Alert| {
        let mut t = Timeline::of("Mon 2 Mar 08:00", &[("me", reader, keys)]);
        !t.lists(&[Alert::clone(alert)]).run(1).sent.is_empty()
    };
    let ids = alerts.iter().filter(notifies).map(|it| it.id.as_str());
    Vec::from_iter(ids).join(" ")
}

#[test]
fn each_level_notifies_of_its_own() {
    let all = "cut unclear delay survey lift escalator";
    for (keys, expected) in [
        ("level = 'major'", "cut unclear"),
        ("level = 'major'\naccessibility = true", "cut unclear lift"),
        ("", "cut unclear delay"),
        ("accessibility = true", "cut unclear delay lift escalator"),
        ("level = 'everything'", all),
        ("min_effect = 'no-effect'", "cut unclear delay survey"),
        ("level = 'normal'\nmin_effect = 'no-service'", "cut unclear"),
    ] {
        assert_eq!(notified_of(FLAT, &format!("{RED}\n{keys}")), expected);
    }
    assert_eq!(notified_of(FLAT, ""), all);
    assert_eq!(notified_of(FLAT, "level = 'normal'"), "cut unclear delay");
}

#[test]
fn a_webhook_has_no_level_unless_it_sets_one() {
    assert_eq!(notified_of(WEBHOOK, RED), "cut unclear delay survey");
    assert_eq!(notified_of(WEBHOOK, MAJOR), "cut unclear");
}

#[test]
fn what_grows_past_the_level_is_told_then_and_followed_to_its_end() {
    let mut t = Timeline::of("Mon 2 Mar 08:00", &[("me", FLAT, MAJOR)]);
    t.lists(&[delay(10)]).run(10);
    assert_eq!(kinds(&t), []);
    assert_snapshot!(t.why().lines().next().unwrap(), @"
    Not told: it reads as a lesser disruption, and your level, major, tells of what stops the ride or adds 20 minutes to it.
    ");
    assert_eq!(t.status().len(), 1);

    t.lists(&[delay(25)]).run(30).lists(&[delay(5)]).run(30);
    t.lists(&[]).run(10);
    assert_eq!(kinds(&t), [Kind::New, Kind::Update, Kind::Cleared]);
}

#[test]
fn the_end_of_a_short_delay_is_a_quiet_edit_for_people() {
    let kinds_for = |reader, minutes: &[u32]| {
        let mut t = Timeline::of("Mon 2 Mar 08:00", &[("me", reader, RED)]);
        for minutes in minutes {
            t.lists(&[delay(*minutes)]).run(30);
        }
        kinds(t.lists(&[]).run(10))
    };
    assert_eq!(kinds_for(SLACK, &[5]), [Kind::New, Kind::Edit]);
    assert_eq!(kinds_for(FLAT, &[5]), [Kind::New]);
    assert_eq!(kinds_for(WEBHOOK, &[5]), [Kind::New, Kind::Cleared]);
    assert_eq!(kinds_for(FLAT, &[10]), [Kind::New, Kind::Cleared]);
    assert_eq!(kinds_for(FLAT, &[5, 25, 5]).last(), Some(&Kind::Cleared));
}

#[test]
fn a_short_delay_that_stays_short_is_a_quiet_edit_unless_it_grows() {
    let kinds_for = |reader, keys: &str, minutes: [u32; 2]| {
        let mut t = Timeline::of("Mon 2 Mar 08:00", &[("me", reader, keys)]);
        t.lists(&[delay(minutes[0])]).run(30);
        kinds(t.lists(&[delay(minutes[1])]).run(30))
    };
    assert_eq!(kinds_for(SLACK, RED, [8, 5]), [Kind::New, Kind::Edit]);
    let told = [Kind::New, Kind::Update];
    assert_eq!(kinds_for(FLAT, RED, [5, 8]), told);
    assert_eq!(kinds_for(FLAT, RED, [15, 5]), told);
    assert_eq!(kinds_for(WEBHOOK, RED, [8, 5]), told);
    assert_eq!(kinds_for(FLAT, "level = 'everything'", [8, 5]), told);
}

#[test]
fn a_morning_delay_that_is_dated_for_the_day_gets_no_all_clear_in_the_evening() {
    let kinds_for = |reader, alert: Alert, end| {
        let keys = format!("{RED}\nwhen = ['daily 08:00-09:00', 'daily 17:00-18:00']");
        let mut t = Timeline::of("Mon 2 Mar 08:00", &[("me", reader, &keys)]);
        t.lists(&[alert.during(at("Mon 2 Mar 00:00"), at(end))]);
        t.until("Mon 2 Mar 12:00").lists(&[]);
        kinds(t.until("Mon 2 Mar 17:30"))
    };
    let midnight = "Tue 3 Mar 00:00";
    assert_eq!(kinds_for(FLAT, delay(25), midnight), [Kind::New]);
    let cleared = [Kind::New, Kind::Cleared];
    assert_eq!(kinds_for(FLAT, delay(25), "Mon 2 Mar 20:00"), cleared);
    assert_eq!(kinds_for(FLAT, suspension(), midnight), cleared);
    assert_eq!(kinds_for(WEBHOOK, delay(25), midnight), cleared);
}

#[test]
fn a_window_that_opens_on_two_incidents_makes_one_push() {
    let kinds_from = |reader, start| {
        let keys = format!("{RED}\nwhen = ['daily 08:00-09:00']");
        let way_back = format!("{RED}\nwhen = ['daily 17:00-18:00']");
        let mut t = Timeline::of(start, &[("me", reader, &keys), ("me", reader, &way_back)]);
        kinds(t.lists(&[delay(15), suspension()]).until("Mon 2 Mar 08:30"))
    };
    assert_eq!(kinds_from(FLAT, "Mon 2 Mar 07:00"), [Kind::Briefing]);
    assert_eq!(kinds_from(FLAT, "Mon 2 Mar 08:10"), [Kind::New; 2]);
    assert_eq!(kinds_from(WEBHOOK, "Mon 2 Mar 07:00"), [Kind::New; 2]);
}

#[test]
fn a_broken_lift_is_major_only_where_a_step_free_rider_boards_or_leaves() {
    let keys = "from = 'Ash'\nto = 'Cedar'\naccessibility = true\nlevel = 'major'";
    let is_told = |stop: &&str| {
        let lift = red("lift", Effect::Unknown, "Lift out of order.")
            .with_topic(Topic::Accessibility)
            .with_selectors(vec![stop_on("Red", stop)]);
        let mut t = Timeline::of("Mon 2 Mar 08:00", &[("me", FLAT, keys)]);
        !t.lists(&[lift]).run(1).sent.is_empty()
    };
    let stops = ["ash", "birch", "cedar", "elm"].into_iter();
    assert_eq!(Vec::from_iter(stops.filter(is_told)), ["ash", "cedar"]);
}

#[test]
fn an_all_clear_says_what_still_stands_though_the_level_held_it_back() {
    let others = [
        delay(15),
        red("survey", Effect::Other, "Take our survey."),
        crate::fixtures::alert("blue", "No trains to the Airport.").on_route("Blue"),
    ];
    let mut t = Timeline::of("Mon 2 Mar 08:00", &[("me", FLAT, MAJOR)]);
    t.lists(&[&others[..], &[suspension()]].concat()).run(10);
    t.received();
    t.lists(&others).run(10);
    assert_snapshot!(t.received(), @"
    Mon 2 Mar 08:12 EST → me
      ☑️ Red Line: No longer reported
      Metro no longer reports this: No trains between Ash and Cedar.
      Still reported: Delays of about 15 minutes due to a signal problem at Cedar.
      as of 08:12 EST
    ");
}
