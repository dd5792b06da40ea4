use super::support::{Scene, late, one_trip, stop, timetable, trip};
use crate::live::Relationship::Cancelled;
use crate::live::{Tally, TripUpdate};

const LATE: &str = "Live 07:42 07:44 08:02";

/// The trips that have live times.
fn live_trips(scene: &Scene, updates: &[TripUpdate]) -> Vec<String> {
    let mut trains = scene.trains(updates);
    trains.retain(|train| !train.contains("Scheduled"));
    trains
}

#[test]
fn with_no_id_or_an_unknown_one_a_trip_is_found_by_its_start() {
    let scene = Scene::on(one_trip());
    let stops = [late("elm-1", 2)];
    for id in ["", "renumbered"] {
        let update = trip(id, &stops).routed("red").starting("7:35:00");
        assert_eq!(live_trips(&scene, &[update]), [format!("t {LATE}")]);
        assert_eq!(scene.tally(&[update]).by_start, 1);
        let wrong = [
            update.routed("blue"),
            update.starting("7:36:00"),
            TripUpdate {
                direction: Some(1),
                ..update
            },
            trip(id, &stops),
        ];
        assert_eq!(scene.tally(&wrong).unmatched, 4);
    }
}

#[test]
fn a_start_that_fits_two_trips_needs_a_direction_or_the_order_of_the_stops() {
    let scene = Scene::on(one_trip().trip("back", "red", 1, "quay 7:35, park 7:45, elm-2 8:00"));
    let vague = trip("", &[])
        .routed("red")
        .starting("7:35:00")
        .marked(Cancelled);
    assert_eq!(scene.tally(&[vague]).unmatched, 1);
    let outbound = TripUpdate {
        direction: Some(0),
        ..vague
    };
    assert_eq!(live_trips(&scene, &[outbound]), ["t Cancelled 07:42 - -"]);

    let stops = [late("elm", 2), stop("park")];
    let in_order = trip("", &stops).routed("red").starting("7:35:00");
    assert_eq!(live_trips(&scene, &[in_order]), [format!("t {LATE}")]);
}

#[test]
fn a_trip_that_calls_at_none_of_the_stops_is_not_the_one_that_starts_then() {
    let scene = Scene::on(one_trip().trip("branch", "red", 0, "fir 9:00, yew 9:10"));
    let stops = [late("fir", 2)];
    let update = trip("", &stops).routed("red").starting("7:35:00");
    assert_eq!(scene.tally(&[update]).unmatched, 1);
}

#[test]
fn a_surer_match_outranks_another_in_either_order() {
    let scene = Scene::on(one_trip());
    let stops = [late("elm-1", 2)];
    let by_id = trip("t", &stops);
    let by_start = trip("", &[])
        .routed("red")
        .starting("7:35:00")
        .marked(Cancelled);
    for updates in [[by_id, by_start], [by_start, by_id]] {
        assert_eq!(live_trips(&scene, &updates), [format!("t {LATE}")]);
    }
}

#[test]
fn an_id_may_have_a_prefix_on_either_side_if_the_route_is_the_same() {
    let scene = Scene::on(one_trip().trip("winter_12", "red", 0, "elm 9:00, park 9:10"));
    let matched = |id, route| scene.tally(&[trip(id, &[]).routed(route)]).by_similar_id == 1;
    assert!(matched("metro_t", "red") && matched("metro:t", "red") && matched("12", "red"));
    assert!(!matched("metro_t", "blue") && !matched("12", "blue") && !matched("2", "red"));
}

fn new_york() -> Scene {
    let timetable = timetable()
        .trip(
            "weekday_045500_2..S07R",
            "2",
            1,
            "ash 7:35, elm 7:42, oak 7:50, park 8:00",
        )
        .on_days("mon")
        .trip(
            "sunday_045500_2..S07R",
            "2",
            1,
            "ash 7:35, elm 7:42, park 8:00",
        )
        .on_days("sun")
        .trip(
            "weekday_046200_7..S97R",
            "7",
            1,
            "elm 7:42, oak 7:50, park 8:00",
        )
        .trip("weekday_046200_7..S98R", "7X", 1, "elm 7:42, park 8:00");
    Scene::on(timetable)
}

#[test]
fn new_yorks_ids_match_with_their_path_with_another_or_with_none() {
    let stops = [late("elm", 2)];
    for id in ["045500_2..S07R", "045500_2..S01X", "045500_2..S"] {
        let trains = live_trips(&new_york(), &[trip(id, &stops).routed("2")]);
        assert_eq!(trains, [format!("weekday_045500_2..S07R {LATE}")], "{id}");
    }
    let northbound = trip("045500_2..N", &stops).routed("2").starting("7:35:00");
    let later = trip("045550_2..S07R", &stops).routed("2");
    assert_eq!(
        new_york().tally(&[northbound, later]),
        Tally {
            unmatched: 2,
            ..Tally::default()
        }
    );
}

#[test]
fn the_id_with_the_right_path_outranks_one_with_another() {
    let stops = [[late("elm", 9)], [late("elm", 2)]];
    let updates = [
        trip("045500_2..S01X", &stops[0]),
        trip("045500_2..S07R", &stops[1]),
    ];
    assert_eq!(
        live_trips(&new_york(), &updates),
        [format!("weekday_045500_2..S07R {LATE}")]
    );
}

#[test]
fn a_local_and_an_express_that_start_together_are_told_apart_by_stops_or_route() {
    let local = [late("elm", 2), stop("oak"), stop("park")];
    let express = [late("elm", 2), stop("park")];
    for (update, path) in [
        (trip("046200_7..S", &local), "97R"),
        (trip("046200_7..S", &express), "98R"),
        (trip("046200_7X..S", &express[..1]).routed("7X"), "98R"),
    ] {
        assert_eq!(
            live_trips(&new_york(), &[update]),
            [format!("weekday_046200_7..S{path} {LATE}")]
        );
    }
    assert_eq!(
        new_york()
            .tally(&[trip("046200_7..S", &express[1..])])
            .unmatched,
        1
    );
}
