//! What narrows a SIRI situation, and ids that the timetable spells otherwise.

use jiff::{SignedDuration, Timestamp};
use linewatch_core::fixtures::{TimetableBuilder, seeded};
use linewatch_core::transit::{Alert, Id, Network, Selector, Zone};
use proptest::prelude::*;

use super::support::first_alert;
use crate::config::Reading;
use crate::feeds::Interpreter;

const ZONE: &str = "Europe/Oslo";
const DAYS: [&str; 7] = [
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
];

/// The feed's clock is at noon on Monday 4 January 2027.
fn situation(inside: &str, network: &Network) -> Alert {
    let body = format!(
        "<Siri><ResponseTimestamp>2027-01-04T12:00:00</ResponseTimestamp>\
         <PtSituationElement><Summary>Works</Summary>{inside}</PtSituationElement></Siri>"
    );
    let reading = Reading {
        timezone: ZONE.parse().ok(),
        ..Reading::default()
    };
    let feed = Interpreter::new(&reading, network).read(body.as_bytes(), None, network);
    first_alert(&feed.unwrap())
}

fn affecting(affects: &str) -> Alert {
    situation(&tag("Affects", affects), &Network::default())
}

fn tag(name: &str, inside: &str) -> String {
    format!("<{name}>{inside}</{name}>")
}

fn all_lines(mode: &str) -> String {
    tag(
        "AffectedNetwork",
        &(tag("VehicleMode", mode) + "<AllLines/>"),
    )
}

fn line(id: &str, inside: &str) -> String {
    tag("AffectedLine", &(tag("LineRef", id) + inside))
}

fn section(first: &str, last: &str) -> String {
    let ends = tag("FirstQuayRef", first) + &tag("LastStopPlaceRef", last);
    tag("AffectedSection", &tag("IndirectSectionRef", &ends))
}

fn repeating(period: &str, days: &[&str]) -> Alert {
    let days = String::from_iter(days.iter().map(|day| tag("DayType", day)));
    let inside = tag("ValidityPeriod", period) + &tag("Repetitions", &days);
    situation(&inside, &Network::default())
}

#[test]
fn all_lines_of_a_mode_are_a_route_type_and_an_unknown_mode_narrows_nothing() {
    let route_types = |affects: &str| {
        let alert = affecting(affects);
        assert!(!alert.scope_in_text);
        Vec::from_iter(alert.selectors.iter().map(|it| it.route_type))
    };
    assert_eq!(route_types(&all_lines("busService")), [Some(3)]);
    assert_eq!(
        route_types(&(all_lines("UNDERGROUND") + &line("7", ""))),
        [Some(1), None]
    );
    assert_eq!(
        route_types(&(all_lines("tram") + &all_lines("hovercraft"))),
        []
    );
}

#[test]
fn all_lines_at_a_stop_are_that_stop() {
    let stop = tag("AffectedStopPoint", &tag("StopPointRef", "Q"));
    assert_eq!(
        affecting(&(all_lines("bus") + &stop)).selectors,
        [Selector::stop("Q")]
    );
}

#[test]
fn all_lines_beside_one_lines_stop_are_no_more_than_that() {
    let at_quay = tag("StopPointRef", "Q") + &tag("Lines", &line("7", ""));
    let stops = tag("StopPoints", &tag("AffectedStopPoint", &at_quay));
    let alert = affecting(&(all_lines("all") + &stops));
    assert_eq!(Vec::from_iter(alert.stops()), ["Q"]);
}

#[test]
fn only_one_known_direction_narrows_a_line() {
    let way = |code| tag("Direction", &tag("DirectionRef", code));
    let selectors = |affects: String| affecting(&affects).selectors;
    assert_eq!(
        selectors(line("7", &way("0"))),
        [Selector::route("7").in_direction(0)]
    );
    for both in [
        line("7", &way("outbound")),
        line("7", &(way("0") + &way("1"))),
        line("7", &way("0")) + &line("7", &way("1")),
    ] {
        assert_eq!(selectors(both), [Selector::route("7")]);
    }
}

#[test]
fn a_section_is_kept_unless_another_of_its_line_has_only_an_id() {
    let sections = tag("Sections", &section("a", "c"));
    let under_a_route = tag("Routes", &tag("AffectedRoute", &sections));
    for inside in [sections, under_a_route] {
        let alert = affecting(&line("7", &inside));
        assert_eq!(alert.sections[0].stops, ["a", "c"].map(Id::from));
        assert_eq!(
            alert.selectors,
            Vec::from_iter(alert.sections[0].selectors())
        );
    }
    let bare = tag("AffectedSection", &tag("SectionRef", "s1"));
    let alert = affecting(&line("7", &tag("Sections", &(section("a", "c") + &bare))));
    assert_eq!(
        (alert.selectors, alert.sections),
        (vec![Selector::route("7")], vec![])
    );
}

#[test]
fn ids_become_the_timetables_but_a_stop_only_if_it_is_on_the_line() {
    let (network, _) = TimetableBuilder::default()
        .trip("t1", "C01", 0, "41 8:00, 42 8:05")
        .trip("t2", "C02", 0, "51 8:00, 52 8:05")
        .build();
    let sections = tag(
        "Sections",
        &section("X:StopPoint:Q:41:", "X:StopPoint:Q:52:"),
    );
    let alert = situation(&tag("Affects", &line("X:Line::C01:", &sections)), &network);
    assert_eq!(Vec::from_iter(alert.routes()), ["C01"]);
    assert_eq!(
        alert.sections[0].stops,
        ["41", "X:StopPoint:Q:52:"].map(Id::from)
    );
    assert_eq!(
        alert.selectors,
        Vec::from_iter(alert.sections[0].selectors())
    );
}

#[test]
fn days_that_cannot_be_placed_or_never_come_narrow_nothing() {
    let period = tag("StartTime", "2027-01-04T05:00:00") + &tag("EndTime", "2027-01-07T00:00:00");
    let whole = repeating(&period, &[]).periods;
    for days in [
        &["monday", "publicHoliday"][..],
        &["everyDay"],
        &["weekends"],
    ] {
        assert_eq!(repeating(&period, days).periods, whole, "{days:?}");
    }
    assert_eq!(
        repeating(&period, &["MONDAY", "wednesday"]).periods.len(),
        2
    );
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_situation_holds_on_its_days_in_the_operators_zone_however_old_it_is(
        days in prop::sample::subsequence(&DAYS[..], 1..7),
        start_year in 2015..2028,
        hours_on in 0..24 * 700_i64,
    ) {
        let alert = repeating(&tag("StartTime", &format!("{start_year}-01-02T05:00:00")), &days);
        let now: Timestamp = "2027-01-04T12:00:00Z".parse().unwrap();
        let at = now + SignedDuration::from_hours(hours_on);
        let weekday = ZONE.parse::<Zone>().unwrap().local(at).weekday();
        let holds = alert.periods.iter().any(|period| period.contains(at));
        prop_assert_eq!(holds, days.contains(&DAYS[weekday.to_monday_zero_offset() as usize]));
        prop_assert_eq!(alert.end(), None);
    }
}
