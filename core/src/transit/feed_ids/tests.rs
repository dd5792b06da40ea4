use proptest::prelude::*;

use crate::fixtures::seeded;
use crate::transit::{Network, Pattern, Route, Stop};

/// Each route is an id, a short name, a route type and its stations.
fn network(routes: &[(&str, &str, i32, &str)], stops: &[&str]) -> Network {
    let mut network = Network::default();
    network
        .agencies
        .insert("CITY BUS".into(), "City Bus".into());
    for (id, short_name, route_type, stations) in routes {
        let pattern = Pattern {
            stations: stations.split(' ').map(str::to_owned).collect(),
            ..Pattern::default()
        };
        let route = Route {
            short_name: (*short_name).into(),
            long_name: format!("Line of {id}"),
            route_type: Some(*route_type),
            patterns: vec![pattern],
            ..Route::default()
        };
        network.routes.insert((*id).into(), route);
    }
    let stops = stops.iter().map(|id| ((*id).to_owned(), Stop::default()));
    network.stops.extend(stops);
    network
}

fn town() -> Network {
    let routes = [
        ("CAP:C01", "1", 1, "a b"),
        ("r-301", "C", 1, "c d"),
        ("u6-summer", "U6", 1, "e f"),
        ("u6-winter", "U6", 401, "f g"),
        ("tram-4", "4", 0, "h i"),
        ("bus-4", "4", 3, "h j"),
        ("north-9", "9", 3, "k l"),
        ("south-9", "9", 3, "m n"),
        ("EAST:Line:70", "75", 3, "o p"),
        ("12", "30", 3, "q r"),
        ("r12", "12", 3, "s t"),
    ];
    let stops = [
        "CAP:410",
        "CAP:monomodalStopPlace:431",
        "NAT:Quay:5",
        "77",
        "A:8",
        "B:8",
    ];
    network(&routes, &stops)
}

#[test]
fn a_route_is_found_by_its_code_or_its_name() {
    let network = town();
    for (written, expected) in [
        ("OLD:Line::C01:", "CAP:C01"),
        ("OLD:Line:C01:LOC", "CAP:C01"),
        ("C01", "CAP:C01"),
        ("cap:c01", "CAP:C01"),
        ("Live:Line::C:CITY", "r-301"),
        ("u6", "u6-summer u6-winter"),
        ("EAST:Line::70:", "EAST:Line:70"),
        ("CITY BUS_r12", "r12"),
        ("line of r12", "r12"),
        ("12", "12"),
    ] {
        let found = network.routes_spelt(written, |_| true);
        assert_eq!(found.join(" "), expected, "{written}");
    }
}

#[test]
fn a_spelling_that_fits_two_lines_or_another_operators_is_left_alone() {
    let network = town();
    let two_lines = ["4", "9", "Live:Line::12:CITY"];
    let of_others = ["WEST:Line:70", "EAST:Line:75", "OTHER:C01", "COACH_r12", ""];
    for written in two_lines.into_iter().chain(of_others) {
        assert_eq!(
            network.routes_spelt(written, |_| true),
            [""; 0],
            "{written}"
        );
    }
    let is_a_tram = |route: &Route| route.route_type == Some(0);
    assert_eq!(network.routes_spelt("4", is_a_tram), ["tram-4"]);
}

#[test]
fn a_stop_is_found_by_its_code() {
    let network = town();
    for (written, expected) in [
        ("OLD:StopPoint:Q:410:", Some("CAP:410")),
        ("OLD:StopArea:SP:431:", Some("CAP:monomodalStopPlace:431")),
        ("Live:StopArea:SP:77:CITY", Some("77")),
        ("CITY BUS_77", Some("77")),
        ("NAT:StopPlace:5", None),
        ("EAST:StopPoint:5", None),
        ("8", None),
        ("de:08111:6118:77:1", None),
    ] {
        assert_eq!(network.stop_spelt(written), expected, "{written}");
    }
}

#[test]
fn a_subscription_may_use_the_feeds_spelling() {
    let network = town();
    assert_eq!(network.find_routes("OLD:Line::C01:"), Ok(vec!["CAP:C01"]));
    let stations = network.find_stations("OLD:StopPoint:Q:410:").unwrap();
    assert_eq!(Vec::from_iter(stations), ["CAP:410"]);
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn what_is_found_is_in_the_timetable_and_stands_for_itself(
        written in "((CAP|EAST|Line|Quay|C01|70|77|4|U6|é|CITY BUS|)[:_]?){1,6}",
    ) {
        let network = town();
        for id in network.routes_spelt(&written, |_| true) {
            prop_assert!(network.routes.contains_key(id));
            prop_assert_eq!(network.routes_spelt(id, |_| true), [id]);
        }
        if let Some(id) = network.stop_spelt(&written) {
            prop_assert!(network.stops.contains_key(id));
        }
    }
}
