//! How selectors, text and the timetable combine.

use jiff::civil::date;

use super::network::{TIMETABLE, alert_on, assert_reach, reach_of};
use crate::reach::{Place, Reach, Rule, TripCall};
use crate::transit::{Effect, Selector, Topic};

#[test]
fn text_that_is_not_certain_narrows_nothing() {
    assert_reach(
        "green",
        "green",
        &[
            "No trains between Brook Green and Nowhere",
            "No trains between Brook Green and Dover Street or Nowhere",
            "No trains between Ashby Road and Exchange",
            "No trains between New Harbour and Exchange",
            "No trains between Ivy Cross and Görres & Lind",
            "No trains to Harbour",
            "No service south of Exchange",
            "No trains except between Ashby and Exchange",
            "Trains terminate at Exchange",
            "Harbour trains are suspended",
            "The Harbour branch is closed",
            "Trains skip Nowhere and Dover Street",
            "Trains skip Dover Street, Nowhere and Exchange",
            "Trains skip all stations except Exchange",
            "Leaves lie thick between Ashby and Exchange",
            "Service is suspended due to flooding between Ashby and Brook Green",
            "Due to flooding between Ashby and Brook Green all trains are suspended",
            "Trains run between Ashby and Exchange on weekdays only",
            "Strike today\nDover Street is closed.",
            "Green Line suspended\nBuses replace trains between Ashby and Exchange.",
            "No trains between Ashby and Brook Green\nSevere delays on the rest of the line.",
            "No trains between Ashby and Brook Green\nAll other trains are cancelled.",
            "No trains between Ashby and Brook Green\nTrains run every 20 minutes.",
            "No trains between Ashby and Brook Green\nTrains terminate at Exchange.",
            "No trains between Ashby and Brook Green\nThere is a swan at Harbour too.",
            "No trains between Ashby and Brook Green\nOther trains are at sixes and sevens.",
            "Delays between Ashby and Brook Green. Good service on all other lines.",
            "Trains skip Dover Street\nService is suspended after 10 pm.",
            "Delays both ways after an Ashby-bound train broke down",
            "A broken-down northbound train is causing delays",
            "Northbound and southbound trains are delayed",
            "Eastbound trains are delayed",
            "Exchange-bound trains are delayed",
            "Inbound trains are delayed",
            "Trains to and from Ashby are delayed",
        ],
    );
    assert_reach(
        "gold",
        "gold",
        &["No trains between Mill Lane and Exchange"],
    );
}

#[test]
fn the_feed_tells_namesakes_apart() {
    let text = "No trains between Mill Lane and Exchange";
    assert_reach("gold@m2 gold@e", "gold via e m2", &[text]);
}

#[test]
fn a_stretch_covers_what_lies_between_the_listed_stops() {
    let texts = [
        "Engineering work",
        "Service is suspended",
        "No trains between Foo and Bar",
    ];
    assert_reach("green@b green@e", "green via b c d e", &texts);
    assert_reach("@b @d", "green via b c d", &texts);
}

#[test]
fn names_are_found_as_operators_shorten_them() {
    assert_reach(
        "green",
        "green via c d e f",
        &[
            "No trains between Saint Clares Hill and Fairview",
            "No trains between St. Clare and University",
        ],
    );
}

#[test]
fn each_clause_has_its_own_place_and_direction() {
    let text = "No trains between Ashby and Brook Green, and southbound trains skip Fairview";
    assert_reach("green", "green via a b; green>0 at f", &[text]);
    let text = "No trains between Fairview and Harbour / Ivy Cross";
    assert_reach("green", "green via f g h i", &[text]);
    let text = "Green Line: no trains between Ashby and Brook Green. Gold Line trains are late.";
    assert_reach("green gold", "gold; green via a b", &[text]);
}

#[test]
fn the_order_of_a_stretch_or_the_centre_can_give_the_direction() {
    assert_reach(
        "green",
        "green>0 via b c d",
        &[
            "Seaward-bound trains run express from Brook Green to Dover Street",
            "Inbound trains are suspended between Brook Green and Dover Street",
        ],
    );
    assert_reach(
        "green",
        "green>1 at b",
        &["Outbound trains skip Brook Green"],
    );
    assert_reach(
        "green",
        "green>0 at b",
        &["Exchange-bound trains skip Brook Green"],
    );
}

#[test]
fn a_platform_gives_its_direction_unless_the_text_says_otherwise() {
    assert_reach("green@d-1", "green>1 at d", &["Trains skip Dover Street"]);
    assert_reach(
        "green@d-1 green@d-0",
        "green at d",
        &["Trains skip Dover Street"],
    );
    assert_reach(
        "green@d-1",
        "green at d",
        &[
            "Trains skip Dover Street in both directions",
            "Southbound trains skip Dover Street",
        ],
    );
}

#[test]
fn a_stretch_of_a_bus_route_covers_both_sides_of_the_street() {
    let text = "No service between Quay Road North Side and Exchange";
    assert_reach("b8", "b8 via e q q2 r", &[text]);
}

#[test]
fn an_express_is_touched_by_a_stretch_that_it_passes() {
    let (network, _) = &*TIMETABLE;
    let alert = alert_on("green", "No trains between Brook Green and Dover Street");
    let Place::Track {
        passed_between,
        ends,
        ..
    } = &Reach::of(&alert, network, None).parts[0].place
    else {
        panic!("it is not on the track");
    };
    assert!(passed_between.contains(&["a".into(), "e".into()]));
    assert!(ends.iter().flatten().any(|end| end == "b"));
}

#[test]
fn the_effect_counts_where_the_text_says_nothing() {
    let with = |effect| reach_of(&alert_on("green@d", "Works").with_effect(effect));
    assert_eq!(with(Effect::StopMoved), "green at d");
    assert_eq!(with(Effect::NoService), "green via d");
    assert_eq!(with(Effect::Delays), "green");
}

#[test]
fn a_stop_that_the_timetable_lacks_narrows_nothing() {
    assert_reach("b9@gone", "b9; b9 at gone", &["The stop is closed"]);
}

#[test]
fn a_stop_that_is_only_the_cause_does_not_limit_a_suspension() {
    assert_reach(
        "green@d",
        "green",
        &["Service is suspended after a fire at Dover Street"],
    );
}

#[test]
fn a_lift_is_at_its_station_whichever_way() {
    let lift = |selectors| {
        let alert = alert_on(
            selectors,
            "Dover Street: no lift to the Ashby-bound platform",
        );
        reach_of(&alert.with_topic(Topic::Accessibility))
    };
    for selectors in ["green@d-1", "@d", "green", ""] {
        assert_eq!(lift(selectors), "green at d", "{selectors}");
    }
}

#[test]
fn a_trip_keeps_its_day_and_its_calls() {
    let (network, schedule) = &*TIMETABLE;
    let selector = Selector {
        start_date: Some(date(2026, 3, 2)),
        ..Selector::default().on_trip("green-2-0")
    };
    let alert = alert_on("green", "Cancelled").with_selectors(vec![selector]);
    let reach = Reach::of(&alert, network, Some(schedule));
    let trip = reach.parts[0].trip.as_ref().unwrap();
    assert_eq!(trip.date, Some(date(2026, 3, 2)));
    assert_eq!(trip.calls[1], TripCall("e".into(), Some(8 * 3600 + 60)));
    assert_eq!(reach_of(&alert), "green>0");
}

#[test]
fn a_trip_that_the_timetable_lacks_falls_back_to_its_route_and_stops() {
    let (network, schedule) = &*TIMETABLE;
    let mut alert = alert_on("green@d", "This train skips Dover Street");
    alert.selectors[0].trip = Some("extra".into());
    assert_eq!(reach_of(&alert), "green at d");
    let reach = Reach::of(&alert, network, Some(schedule));
    assert_eq!(reach.evidence[0].rule, Rule::UnknownTrip);
}

#[test]
fn thanks_apologies_and_the_time_of_reopening_widen_nothing() {
    assert_reach(
        "green",
        "green at b",
        &[
            "Trains skip Brook Green\nPlease listen to announcements on your train.",
            "Trains skip Brook Green\nRegular Green Line service will resume in the spring.",
            "Trains skip Brook Green\nWe apologise to anyone whose train this spoils.",
        ],
    );
}

#[test]
fn a_second_direction_or_a_blocked_track_is_not_dropped() {
    assert_reach(
        "gold",
        "gold",
        &[
            "Verspätungen Richtung Easton und in der Gegenrichtung",
            "Ritardi in direzione Easton e viceversa",
            "Retards vers Easton et Weston",
            "Exchange station closed. Trains cannot pass through.",
            "Bahnhof Exchange gesperrt, keine Durchfahrt möglich",
        ],
    );
}
