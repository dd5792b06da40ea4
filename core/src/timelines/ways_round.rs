//! A way round a suspension: when one is offered, and when none may be.

use std::sync::Arc;

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::harness::*;
use crate::commute::{Kind, Rider, outlook};
use crate::fixtures::{TimetableBuilder, alert};
use crate::message;
use crate::transit::{Alert, Effect, Network, Period, Position, Timetable};

const RIDE: &str = "from = 'Ash'\nto = 'Elm'";
const BY_BUS: &str = "Route 7 to Market, then Route 9 to Elm";

/// A route both ways, with 5 minutes between stops and 10 between trips.
fn line(
    mut builder: TimetableBuilder,
    route: &str,
    stops: &str,
    hours: [&str; 2],
    days: &str,
) -> TimetableBuilder {
    let mut stops = Vec::from_iter(stops.split(' '));
    for direction in 0..2 {
        let call = |(index, stop): (usize, &&str)| format!("{stop} 8:{:02}", index * 5);
        let calls = Vec::from_iter(stops.iter().enumerate().map(call)).join(", ");
        let id = format!("{route} {calls}");
        builder = builder.trip(&id, route, direction, &calls);
        builder = builder.every(10, hours[0], hours[1]).on_days(days);
        stops.reverse();
    }
    builder
}

const ALL_WEEK: &str = "mon tue wed thu fri sat sun";
const ALL_DAY: [&str; 2] = ["5:00", "25:00"];

pub fn red_line() -> TimetableBuilder {
    let builder = TimetableBuilder::on(network());
    line(
        builder,
        "Red",
        "ash birch cedar dogwood elm",
        ALL_DAY,
        ALL_WEEK,
    )
}

/// Bus 9 runs by day, and not on Sundays.
fn town() -> TimetableBuilder {
    let builder = line(red_line(), "7", "ash market", ALL_DAY, ALL_WEEK);
    line(
        builder,
        "9",
        "market harbor elm",
        ["6:00", "20:00"],
        "mon tue wed thu fri sat",
    )
}

pub fn cut() -> Alert {
    red(
        "cut",
        Effect::NoService,
        "No trains between Birch and Dogwood.",
    )
}

fn on_bus(route: &str, effect: Effect, header: &str) -> Alert {
    alert(header, header).on_route(route).with_effect(effect)
}

impl Timeline {
    pub fn runs_on(mut self, builder: TimetableBuilder, edit: impl Fn(&mut Network)) -> Self {
        let (mut network, schedule) = builder.build();
        edit(&mut network);
        let timetable = Timetable::new(network, Some(Arc::new(schedule)));
        self.simulation.set_timetable("metro", timetable, self.now);
        self
    }

    /// What follows "Way round" in the messages, which must tell of something.
    fn way_round(&mut self) -> String {
        let received = self.notified();
        assert_ne!(received, "nothing");
        let way = received.split_once("Way round ").map(|(_, rest)| rest);
        let way = way.and_then(|it| it.split(" (about").next());
        way.unwrap_or("none").replace(" EST", "")
    }
}

fn offered_on(builder: TimetableBuilder, start: &str, keys: &str, alerts: &[Alert]) -> String {
    let mut t = Timeline::new(start, keys).runs_on(builder, |_| {});
    t.lists(alerts).run(2).way_round()
}

fn offered(start: &str, alerts: &[Alert]) -> String {
    offered_on(town(), start, RIDE, alerts)
}

#[test]
fn the_message_offers_a_way_round_and_its_all_clear_does_not() {
    let mut t = Timeline::of("Mon 2 Mar 08:02", &[("me", FLAT, RIDE)]).runs_on(town(), |_| {});
    t.lists(&[cut()]).run(30).lists(&[]).run(10);
    assert_snapshot!(t.received(), @r"
    Mon 2 Mar 08:02 EST → me
      ⛔ Red Line: No service between Birch and Dogwood
      No trains between Birch and Dogwood.
      Way round from Ash at 08:05 EST: Route 7 to Market, then Route 9 to Elm (about 30 min).
      Metro
    Mon 2 Mar 08:34 EST → me
      ☑️ Red Line: No longer reported
      Metro no longer reports this: No trains between Birch and Dogwood.
      as of 08:34 EST
    ");
}

#[test]
fn a_webhook_gets_it_as_a_key() {
    let mut t = Timeline::of("Mon 2 Mar 08:00", &[("me", WEBHOOK, RIDE)]).runs_on(town(), |_| {});
    t.lists(&[cut()]).run(1).lists(&[]).run(10);
    let data = |index: usize| {
        let event: Value = serde_json::from_str(&message::event(&t.sent[index].message)).unwrap();
        event["data"].clone()
    };
    let way = &data(0)["ways_round"][0];
    assert_eq!(way["at"], "2026-03-02T13:00:00Z");
    assert_eq!(way.get("name"), Some(&Value::Null));
    assert_eq!(way["seconds"], 1800);
    assert_eq!(way["rides"][0]["route"], json!({"id": "7", "name": "7"}));
    assert_eq!(way["rides"][1]["to"], json!({"id": "elm", "name": "Elm"}));
    assert_eq!(data(1).get("ways_round"), None);
}

#[test]
fn only_what_runs_at_that_time_and_on_that_day_is_offered() {
    let by_bus = |time: &str| format!("from Ash at {time}: {BY_BUS}");
    assert_eq!(offered("Mon 2 Mar 19:00", &[cut()]), by_bus("19:00"));
    // The last 9 leaves Market at 19:50, before this rider can be there.
    assert_eq!(offered("Mon 2 Mar 19:45", &[cut()]), "none");
    assert_eq!(offered("Mon 2 Mar 04:00", &[cut()]), "none");
    assert_eq!(offered("Sun 1 Mar 12:00", &[cut()]), "none");

    let with_night_bus = || line(town(), "N1", "ash elm", ["24:00", "28:00"], "sun");
    let on = |start| offered_on(with_night_bus(), start, RIDE, &[cut()]);
    assert_eq!(on("Mon 2 Mar 01:00"), "from Ash at 01:00: Route N1 to Elm");
    assert_eq!(on("Mon 2 Mar 08:00"), by_bus("08:00"));
    assert_eq!(on("Tue 3 Mar 01:00"), "none");
}

#[test]
fn trips_that_turn_back_early_do_not_stand_for_the_whole_route() {
    let short_at_night = line(town(), "9", "market harbor", ["20:00", "24:00"], ALL_WEEK);
    assert_eq!(
        offered_on(short_at_night, "Mon 2 Mar 21:00", RIDE, &[cut()]),
        "none"
    );
}

#[test]
fn what_is_itself_closed_is_never_offered() {
    let with = |other: Alert| offered("Mon 2 Mar 08:00", &[cut(), other]);
    for header in [
        "Route 9 is suspended.",
        "No buses between Market and Harbor.",
        "Buses are not stopping at Market.",
    ] {
        assert_eq!(
            with(on_bus("9", Effect::NoService, header)),
            "none",
            "{header}"
        );
    }
    assert_eq!(
        with(on_bus("9", Effect::Unknown, "Route 9 is suspended.")),
        "none"
    );

    let suspended = || on_bus("9", Effect::NoService, "Route 9 is suspended.");
    let soon = suspended().during(at("Mon 2 Mar 08:10"), at("Mon 2 Mar 12:00"));
    assert_eq!(with(soon), "none");
    let mut other_way = suspended();
    other_way.selectors[0].direction = Some(1);
    for harmless in [
        other_way,
        suspended().during(at("Mon 2 Mar 15:00"), at("Mon 2 Mar 18:00")),
        on_bus("9", Effect::Delays, "Delays of 5 minutes."),
        on_bus("9", Effect::NoService, "Buses are not stopping at Harbor."),
    ] {
        let header = harmless.header.clone();
        assert!(with(harmless).ends_with(BY_BUS), "{header}");
    }
}

#[test]
fn the_open_ends_of_the_line_are_used_but_no_express_through_the_closure() {
    let builder = line(red_line(), "5", "birch market dogwood", ALL_DAY, ALL_WEEK);
    let builder = line(builder, "Red", "ash elm", ALL_DAY, ALL_WEEK);
    let builder = line(builder, "Red", "ash birch elm", ALL_DAY, ALL_WEEK);
    assert_eq!(
        offered_on(builder, "Mon 2 Mar 08:00", RIDE, &[cut()]),
        "from Ash at 08:00: Red Line to Birch, then Route 5 to Dogwood, then Red Line to Elm"
    );
}

#[test]
fn none_is_offered_where_the_ride_can_be_made_as_usual() {
    assert_eq!(offered("Mon 2 Mar 08:00", &[delay(25)]), "none");
    let to_the_end = "from = 'Ash'\nto = 'Birch'";
    for keys in [to_the_end, RED] {
        assert_eq!(
            offered_on(town(), "Mon 2 Mar 08:00", keys, &[cut()]),
            "none"
        );
    }
}

#[test]
fn it_is_for_the_time_and_the_way_of_the_next_ride_that_is_touched() {
    let keys = format!("{RIDE}\nwhen = ['weekdays 08:00']\nback = ['weekdays 17:30']");
    let at_time = |start: &str, alert: Alert| offered_on(town(), start, &keys, &[alert]);
    assert_eq!(
        at_time("Mon 2 Mar 07:35", cut()),
        format!("from Ash at 08:00: {BY_BUS}")
    );
    assert_eq!(
        at_time("Mon 2 Mar 17:05", cut()),
        "from Elm at 17:30: Route 9 to Market, then Route 7 to Ash"
    );
    let tomorrow = cut().during(at("Tue 3 Mar 01:00"), at("Tue 3 Mar 12:00"));
    assert_eq!(
        at_time("Mon 2 Mar 07:35", tomorrow),
        format!("from Ash at Tue 3 Mar 08:00: {BY_BUS}")
    );
}

#[test]
fn with_no_times_work_that_starts_at_night_is_met_by_day() {
    let work = cut().during(at("Tue 3 Mar 01:00"), at("Tue 3 Mar 23:00"));
    let expected = format!("from Ash at Tue 3 Mar 09:00: {BY_BUS}");
    assert_eq!(offered("Mon 2 Mar 17:00", &[work]), expected);
}

#[test]
fn a_commute_with_a_change_is_taken_from_end_to_end() {
    let keys = "legs = [{ from = 'Ash', to = 'Cedar' }, { from = 'Cedar', to = 'Harbor' }]";
    let builder = line(town(), "Blue", "harbor cedar airport", ALL_DAY, ALL_WEEK);
    assert_eq!(
        offered_on(builder, "Mon 2 Mar 08:00", keys, &[cut()]),
        "from Ash at 08:00: Route 7 to Market, then Route 9 to Harbor"
    );
}

#[test]
fn a_walk_is_named_and_a_step_free_rider_is_spared_the_steps() {
    let way = |keys: &str| {
        let builder = line(red_line(), "5", "market elm", ALL_DAY, ALL_WEEK);
        let mut t = Timeline::new("Mon 2 Mar 08:00", keys).runs_on(builder, |network| {
            network.stops.get_mut("ash").unwrap().position = Position::new(40.0, 8.0);
            let market = network.stops.get_mut("market").unwrap();
            market.position = Position::new(40.001, 8.0);
            market.step_free = Some(false);
        });
        t.lists(&[cut()]).run(2).way_round()
    };
    assert_eq!(
        way(RIDE),
        "from Ash at 08:00: walk to Market, then Route 5 to Elm"
    );
    assert_eq!(way(&format!("{RIDE}\naccessibility = true")), "none");
}

#[test]
fn a_way_round_that_comes_or_goes_sends_nothing_and_status_has_the_present_one() {
    let readers = [
        ("me", SLACK, RIDE),
        ("flat", FLAT, RIDE),
        ("hook", WEBHOOK, RIDE),
    ];
    let mut t = Timeline::of("Mon 2 Mar 18:00", &readers).runs_on(town(), |_| {});
    let status = |t: &Timeline| {
        let situation = t.situation("me");
        let now = situation.now;
        let riders = Rider::all_of(
            &situation.destination.subscriptions[0],
            situation.world,
            now,
        );
        let stories = outlook(&riders, |_| vec![Period::at(now)], true, now).stories;
        message::status_entry(&stories[0], 500, now).contains(BY_BUS)
    };
    let no_bus = on_bus("9", Effect::NoService, "Route 9 is suspended.");
    assert!(status(t.lists(&[cut()]).run(2)));
    assert!(!status(t.lists(&[cut(), no_bus]).run(2)));
    assert!(status(t.lists(&[cut()]).run(10)));
    assert!(!status(t.until("Mon 2 Mar 21:00")));
    let kinds = Vec::from_iter(t.sent.iter().map(|sent| sent.message.kind));
    assert_eq!(kinds, [Kind::New; 3]);
}

#[test]
fn the_report_before_leaving_has_it_unless_the_feed_is_down() {
    let keys = format!("{RIDE}\nwhen = ['weekdays 08:00']\nreport_at = '07:15'");
    let mut t = Timeline::new("Mon 2 Mar 07:00", &keys).runs_on(town(), |_| {});
    t.lists(&[cut()]).until("Mon 2 Mar 07:20");
    assert_eq!(t.way_round(), format!("from Ash at 08:00: {BY_BUS}"));
    t.until("Tue 3 Mar 06:00").received();
    assert_eq!(t.fails().until("Tue 3 Mar 07:20").way_round(), "none");
}
