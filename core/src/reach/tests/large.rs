//! Alerts that list many routes and many stops apart.

use super::network::TIMETABLE;
use crate::fixtures::alert;
use crate::reach::{Place, Reach};
use crate::transit::{Alert, Network, Selector};

fn listing(routes: &[String], stops: &[String]) -> Alert {
    let routes = routes.iter().map(|id| Selector::route(id.as_str()));
    let stops = stops.iter().map(|id| Selector::stop(id.as_str()));
    Alert {
        selectors: routes.chain(stops).collect(),
        ..alert("snow", "Snow routes are in effect.")
    }
}

fn numbered(prefix: &str, count: usize) -> Vec<String> {
    (0..count)
        .map(|number| format!("{prefix}{number}"))
        .collect()
}

#[test]
fn a_reach_is_no_larger_than_its_alert_and_leaves_out_no_route_or_stop() {
    let alert = listing(&numbered("r", 400), &numbered("s", 4000));
    for network in [&Network::default(), &TIMETABLE.0] {
        for reach in [
            Reach::of(&alert, network, None),
            Reach::widest(&alert, network),
        ] {
            let stations = || reach.parts.iter().flat_map(|part| part.place.stations());
            assert!(stations().count() < 2 * alert.selectors.len());
            assert_eq!(reach.routes().len(), 400);
            assert!(stations().any(|id| id == "s3999"));
        }
    }
}

#[test]
fn a_route_among_hundreds_is_placed_by_its_own_stops() {
    let stops = ["b", "c", "d", "w", "m1", "p", "q"].map(String::from);
    let green_among = |others| {
        let routes = [vec!["green".to_owned()], numbered("r", others)].concat();
        let mut parts = Reach::of(&listing(&routes, &stops), &TIMETABLE.0, None).parts;
        let is_off_the_route = |place: &Place| place.stations().any(|id| id == "w");
        parts.retain(|it| it.route.as_deref() == Some("green") && !is_off_the_route(&it.place));
        parts
    };
    assert_ne!(green_among(1), []);
    assert_eq!(green_among(400), green_among(1));
}
