//! Rides between two stops: who is told of a stretch, a stop or a trip, and under what headline.

use std::sync::Arc;

use super::harness::*;
use crate::fixtures::{TimetableBuilder, alert};
use crate::transit::{Alert, Effect, Selector, Timetable};

const SOUTH: &str = "from = 'Ash'\nto = 'Birch'";
const THROUGH: &str = "from = 'Birch'\nto = 'Dogwood'";
const FROM_CEDAR: &str = "from = 'Cedar'\nto = 'Elm'";
const ALL_STOPS: &str = "ash 8:00, birch 8:05, cedar 8:10, dogwood 8:15, elm 8:20";

/// Each trip is an id and its calls, on the Red Line in direction 0.
fn timetable(trips: &[(&str, &str)]) -> Timetable {
    let mut builder = TimetableBuilder::on(network());
    for (id, calls) in trips {
        builder = builder.trip(id, "Red", 0, calls);
    }
    let (network, schedule) = builder.build();
    Timetable::new(network, Some(Arc::new(schedule)))
}

impl Timeline {
    fn loads(&mut self, trips: &[(&str, &str)]) -> &mut Self {
        self.simulation
            .set_timetable("metro", timetable(trips), self.now);
        self
    }

    /// Each message since the last call, as its destination and its first line.
    fn titles(&mut self) -> Vec<String> {
        let sent = std::mem::take(&mut self.sent);
        let title = |sent: crate::simulation::Sent| {
            let card = crate::message::card(&sent.message);
            format!("{}: {}", sent.destination, card.title)
        };
        sent.into_iter().map(title).collect()
    }
}

fn three_riders() -> Timeline {
    let riders = [
        ("south", SLACK, SOUTH),
        ("through", SLACK, THROUGH),
        ("cedar", SLACK, FROM_CEDAR),
    ];
    Timeline::of("Mon 2 Mar 07:00", &riders)
}

fn cancelled(trip: &str) -> Alert {
    let selector = Selector::route("Red").on_trip(trip);
    red("trip", Effect::NoService, "This train is cancelled").with_selectors(vec![selector])
}

#[test]
fn a_suspension_is_told_to_those_who_pass_and_its_headline_names_the_stretch() {
    let mut t = three_riders();
    let header = "No trains between Cedar and Elm";
    t.lists(&[red("a", Effect::NoService, header)]).run(1);
    assert_eq!(
        t.titles(),
        [
            "cedar: Red Line: No service between Cedar and Elm",
            "through: Red Line: No service between Cedar and Elm"
        ]
    );
}

#[test]
fn a_skipped_stop_is_told_only_to_those_who_use_it() {
    let mut t = three_riders();
    let header = "Trains are not stopping at Cedar";
    t.lists(&[red("a", Effect::NoService, header)]).run(1);
    assert_eq!(t.titles(), ["cedar: Red Line: Not stopping at Cedar"]);
}

#[test]
fn a_headline_names_no_stretch_that_only_the_listed_stops_suggest() {
    let mut t = three_riders();
    let ends = vec![stop_on("Red", "cedar"), stop_on("Red", "elm")];
    let works = red("a", Effect::NoService, "Engineering work").with_selectors(ends);
    let titles = t.lists(&[works]).run(1).titles();
    assert_eq!(titles.len(), 2);
    assert!(!titles.concat().contains("No service"), "{titles:?}");
}

#[test]
fn a_trip_is_told_to_those_whose_two_stops_and_times_it_serves() {
    let early = format!("{THROUGH}\nwhen = ['weekdays 06:30-07:30']");
    let on_it = format!("{THROUGH}\nwhen = ['weekdays 07:15-08:30']");
    let riders = [
        ("early", SLACK, early.as_str()),
        ("on-it", SLACK, on_it.as_str()),
        ("skipped", SLACK, FROM_CEDAR),
    ];
    let mut t = Timeline::of("Mon 2 Mar 07:20", &riders);
    let express = ("express", "birch 8:05, dogwood 8:12, elm 8:17");
    t.loads(&[("local", ALL_STOPS), express]);
    t.lists(&[cancelled("express")]).run(1);
    assert_eq!(t.titles(), ["on-it: Red Line: Trip cancelled"]);
}

#[test]
fn a_new_timetable_tells_those_it_brings_in_and_clears_nobody() {
    let mut t = three_riders();
    t.loads(&[("local", ALL_STOPS), ("short", "ash 9:00, birch 9:05")]);
    t.lists(&[cancelled("short")]).run(1);
    assert_eq!(t.titles(), ["south: Red Line: Trip cancelled"]);

    t.loads(&[("local", ALL_STOPS), ("short", "cedar 9:00, elm 9:10")]);
    assert_eq!(t.run(30).titles(), ["cedar: Red Line: Trip cancelled"]);
    let mut incidents = t.situation("south").world["metro"].incidents.values();
    assert!(incidents.all(|incident| incident.revision == 1));
}

#[test]
fn a_route_that_only_sets_down_at_the_first_stop_is_not_part_of_the_ride() {
    let coach = "ash 8:00, birch 8:05 no-pickup, dogwood 8:15";
    let (network, _) = TimetableBuilder::on(network())
        .trip("local", "Red", 0, ALL_STOPS)
        .trip("coach", "7", 0, coach)
        .build();
    let riders = [("south", SLACK, SOUTH), ("through", SLACK, THROUGH)];
    let mut t = Timeline::of("Mon 2 Mar 07:00", &riders);
    let timetable = Timetable::new(network, None);
    t.simulation.set_timetable("metro", timetable, t.now);
    let delay = alert("a", "Buses are late").on_route("7");
    let delay = delay.with_effect(Effect::Delays);
    assert_eq!(
        t.lists(&[delay]).run(1).titles(),
        ["south: Route 7: Delays"]
    );
}

#[test]
fn a_route_that_is_only_advice_is_neither_told_nor_in_the_title() {
    let riders = [("blue", SLACK, "routes = ['Blue']"), ("red", SLACK, RED)];
    let mut t = Timeline::of("Mon 2 Mar 07:00", &riders);
    // As a feed with no selectors is read: each route whose name is in the header.
    let item = Alert {
        scope_in_text: true,
        effect: Effect::Delays,
        ..alert("a", "Red Line: severe delays. Use the Blue Line")
            .on_route("Blue")
            .on_route("Red")
    };
    assert_eq!(t.lists(&[item]).run(1).titles(), ["red: Red Line: Delays"]);
}

#[test]
fn a_headline_takes_the_headers_word_where_the_feed_states_no_effect() {
    for (header, title) in [
        (
            "Trains are suspended between Cedar and Elm",
            "No service between Cedar and Elm",
        ),
        ("Trains skip Cedar", "Not stopping at Cedar"),
        ("Some trains are cancelled", "Disruption"),
        ("Trains are running late", "Delays"),
        ("Trains may be busy", "Service alert"),
    ] {
        let mut t = Timeline::new("Mon 2 Mar 07:00", FROM_CEDAR);
        let titles = t
            .lists(&[red("a", Effect::Unknown, header)])
            .run(1)
            .titles();
        assert_eq!(titles, [format!("me: Red Line: {title}")]);
    }
}

#[test]
fn a_stretch_with_fewer_trains_is_never_named_as_one_with_none() {
    let mut t = Timeline::new("Mon 2 Mar 07:00", SOUTH);
    let header =
        "No trains between Cedar and Elm. Trains run every 20 minutes between Ash and Birch";
    let titles = t
        .lists(&[red("a", Effect::NoService, header)])
        .run(1)
        .titles();
    assert_eq!(titles, ["me: Red Line: Partly suspended"]);
}

#[test]
fn an_entry_of_a_list_is_kept_though_the_header_has_its_words() {
    let mut t = Timeline::new("Mon 2 Mar 07:00", RED);
    let alert = Alert {
        description: Some("Affected trips:\n4:30 from Ash\n5:30 from Elm".into()),
        ..red(
            "a",
            Effect::NoService,
            "The 4:30 from Ash and one more are cancelled",
        )
    };
    let received = t.lists(&[alert]).run(1).received();
    assert!(received.contains("trips:\n  4:30 from Ash"), "{received}");
}
