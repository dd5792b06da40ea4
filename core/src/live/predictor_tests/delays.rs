use jiff::SignedDuration;

use super::support::{Scene, at, late, one_trip, stop, timed, timetable, trip};
use crate::live::StopRelationship::{NoData, Skipped};
use crate::live::{State, StopUpdate, TripUpdate};

#[track_caller]
fn assert_train(stops: &[StopUpdate], expected: &str) {
    assert_eq!(
        Scene::on(one_trip()).trains(&[trip("t", stops)]),
        [expected]
    );
}

#[test]
fn a_trip_of_which_nothing_is_said_is_not_on_time() {
    assert_eq!(Scene::on(one_trip()).trains(&[]), ["t Scheduled 07:42 - -"]);
    assert_train(&[], "t Scheduled 07:42 - -");
    assert_train(&[stop("elm-1"), stop("park")], "t Scheduled 07:42 - -");
    assert_train(&[late("elm-1", 0)], "t Live 07:42 07:42 08:00");
}

#[test]
fn a_delay_carries_forward_to_the_next_update_and_never_back() {
    assert_train(&[late("ash", 5)], "t Live 07:42 07:47 08:05");
    assert_train(
        &[late("ash", 5), late("oak", -1)],
        "t Live 07:42 07:47 07:59",
    );
    assert_train(&[late("ash", 5), stop("oak")], "t Live 07:42 07:47 08:05");
    assert_train(&[late("oak", 5)], "t Scheduled 07:42 - 08:05");
    assert_train(&[late("", 3).numbered(1)], "t Live 07:42 07:45 08:03");
}

#[test]
fn the_trips_own_delay_holds_until_its_first_update() {
    let stops = [late("oak", 1)];
    let update = TripUpdate {
        delay: Some(240),
        ..trip("t", &stops)
    };
    assert_eq!(
        Scene::on(one_trip()).trains(&[update]),
        ["t Live 07:42 07:46 08:01"]
    );
}

#[test]
fn a_time_beats_a_delay_unless_it_is_no_time() {
    let mut both = timed("elm-1", "07:44");
    both.departure.delay = Some(600);
    assert_train(&[both], "t Live 07:42 07:44 08:02");
    for absurd in [0, -1, i64::MIN, i64::MAX] {
        both.departure.time = Some(absurd);
        assert_train(&[both], "t Live 07:42 07:52 08:10");
    }
}

#[test]
fn a_train_that_waits_at_a_stop_carries_on_the_delay_that_it_leaves_with() {
    let waits = |id| {
        let mut update = late(id, 1);
        update.departure.delay = Some(360);
        update
    };
    assert_train(&[waits("elm-1")], "t Live 07:42 07:48 08:06");
    assert_train(&[late("ash", 0), waits("park")], "t Live 07:42 07:42 08:01");
}

#[test]
fn no_data_ends_a_delay_until_the_next_update() {
    let unknown = |id| late(id, 9).marked(NoData);
    assert_train(&[late("ash", 5), unknown("oak")], "t Live 07:42 07:47 -");
    assert_train(&[late("ash", 5), unknown("elm-1")], "t Scheduled 07:42 - -");
    assert_train(
        &[unknown("ash"), late("elm-1", -2)],
        "t Live 07:42 07:40 07:58",
    );
}

#[test]
fn a_skipped_stop_concerns_only_those_who_use_it() {
    let skipped = |id| late(id, 9).marked(Skipped);
    assert_train(
        &[late("ash", 5), skipped("oak")],
        "t Live 07:42 07:47 08:05",
    );
    assert_train(
        &[late("ash", 5), skipped("elm-1")],
        "t SkipsFirstStop 07:42 - -",
    );
    assert_train(
        &[late("ash", 5), skipped("park")],
        "t SkipsLastStop 07:42 07:47 -",
    );
    assert_train(
        &["elm-1", "oak", "park"].map(skipped),
        "t SkipsFirstStop 07:42 - -",
    );
}

#[test]
fn a_stop_may_take_nobody_on_or_let_nobody_off() {
    let no_pickup = |id| StopUpdate {
        no_pickup: true,
        ..late(id, 0)
    };
    let no_drop_off = |id| StopUpdate {
        no_drop_off: true,
        ..late(id, 0)
    };
    assert_train(
        &[no_drop_off("elm-1"), no_pickup("park")],
        "t Live 07:42 07:42 08:00",
    );
    assert_train(&[no_pickup("elm-1")], "t SkipsFirstStop 07:42 - -");
    assert_train(&[no_drop_off("park")], "t SkipsLastStop 07:42 - -");

    let express = timetable()
        .trip("a", "red", 0, "elm-1 7:42 no-pickup, park 8:00")
        .trip("b", "red", 0, "elm-1 7:52, park 8:10 no-drop-off");
    assert_eq!(Scene::on(express).trains(&[]), [""; 0]);
}

#[test]
fn a_train_never_arrives_before_it_leaves() {
    assert_train(
        &[late("elm-1", 20), late("park", 0)],
        "t Live 07:42 08:02 08:02",
    );
}

#[test]
fn a_train_has_left_a_dropped_stop_once_its_time_there_is_past() {
    let scene = Scene::on(one_trip()).at("07:40");
    let trains = |stops: &[StopUpdate]| scene.trains(&[trip("t", stops)]);
    assert_eq!(trains(&[late("oak", -3)]), [""; 0]);
    assert_eq!(
        trains(&[late("oak", -3), stop("park").marked(Skipped)]),
        [""; 0]
    );
    assert_eq!(trains(&[late("oak", -1)]), ["t Scheduled 07:42 - 07:59"]);
    let not_dropped = [stop("elm-1").marked(NoData), late("oak", -3)];
    assert_eq!(trains(&not_dropped), ["t Scheduled 07:42 - 07:57"]);

    let live = scene.live(&[trip("t", &[late("oak", -3)])]);
    let board = scene.board(&live);
    let passages = board.passages(&scene.ride, at("07:00")..at("08:00"));
    let left = board.departures(&scene.ride, &passages)[0];
    assert_eq!((left.state, left.leaves()), (State::Left, at("07:39")));
}

#[test]
fn another_platform_is_the_same_call() {
    let assigned = StopUpdate {
        assigned_stop_id: "elm-2",
        ..late("", 2)
    };
    for moved in [
        late("elm-2", 2),
        late("elm-2", 2).numbered(2),
        assigned.numbered(2),
        assigned,
    ] {
        assert_train(&[moved], "t Live 07:42 07:44 08:02");
    }
}

#[test]
fn the_id_is_trusted_over_a_sequence_that_names_another_station() {
    assert_train(&[late("elm-1", 2).numbered(4)], "t Live 07:42 07:44 08:02");
    assert_train(&[late("elm-1", 2).numbered(99)], "t Live 07:42 07:44 08:02");
    assert_train(
        &[late("not-in-the-timetable", 2).numbered(2)],
        "t Live 07:42 07:44 08:02",
    );
}

#[test]
fn an_odd_stop_costs_only_itself() {
    let expected = "t Live 07:42 07:43 08:03";
    assert_train(
        &[late("ash", 1), late("unknown", 9), late("oak", 3)],
        expected,
    );
    assert_train(&[late("oak", 3), late("ash", 1)], expected);
    assert_train(&[late("ash", 9), late("ash", 1), late("oak", 3)], expected);
}

#[test]
fn the_two_visits_of_a_loop_are_told_apart() {
    let calls = "hub 7:40, mill 7:50, hub 8:00, park 8:10";
    let scene = Scene::on(timetable().trip("t", "loop", 0, calls)).riding("mill", "park");
    let trains = |stops: &[StopUpdate]| scene.trains(&[trip("t", stops)]);
    assert_eq!(
        trains(&[late("hub", 2).numbered(1)]),
        ["t Live 07:50 07:52 08:12"]
    );
    assert_eq!(
        trains(&[late("hub", 2).numbered(3)]),
        ["t Scheduled 07:50 - 08:12"]
    );
    assert_eq!(
        trains(&[late("hub", 2), stop("mill"), late("hub", 5)]),
        ["t Live 07:50 07:52 08:15"]
    );
    assert_eq!(
        trains(&[timed("hub", "08:02"), stop("park")]),
        ["t Scheduled 07:50 - 08:12"]
    );
    assert_eq!(trains(&[timed("hub", "08:02")]), ["t Scheduled 07:50 - -"]);
}

#[test]
fn a_loop_is_ridden_the_shortest_way_as_often_as_it_goes_round() {
    let calls = "hub 7:40, mill 7:50, hub 8:00, mill 8:10, park 8:20";
    let scene = Scene::on(timetable().trip("t", "loop", 0, calls)).riding("hub", "mill");
    assert_eq!(
        scene.trains(&[]),
        ["t Scheduled 07:40 - -", "t Scheduled 08:00 - -"]
    );
    assert_eq!(
        scene.riding("hub", "park").trains(&[]),
        ["t Scheduled 08:00 - -"]
    );
}

#[test]
fn trains_come_in_the_order_in_which_they_are_expected() {
    let timetable = one_trip()
        .trip("before", "red", 0, "elm-1 7:20, park 7:38")
        .trip("after", "blue", 0, "elm-2 10:00, park 10:18");
    let mut scene = Scene::on(timetable);
    let stops = [[late("elm-1", 30)], [late("elm-2", -140)]];
    let updates = [trip("before", &stops[0]), trip("after", &stops[1])];
    let expected = [
        "after Live 10:00 07:40 07:58",
        "t Scheduled 07:42 - -",
        "before Live 07:20 07:50 08:08",
    ];
    assert_eq!(scene.trains(&updates), expected);
    scene.ride.routes.insert("red".into());
    assert_eq!(scene.trains(&updates), expected[1..]);
}

#[test]
fn a_feed_over_five_minutes_old_is_no_live_data() {
    let scene = Scene::on(one_trip());
    let mut live = scene.live(&[trip("t", &[late("ash", 5)])]);
    for (age, state) in [(300, State::Live), (301, State::Scheduled)] {
        live.feeds[0].as_of = scene.now - SignedDuration::from_secs(age);
        let board = scene.board(&live);
        assert_eq!(board.has_live_data(), state == State::Live);
        assert_eq!(board.next_trains(&scene.ride, scene.now)[0].state, state);
    }
}
