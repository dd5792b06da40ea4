use jiff::civil::date;

use super::support::{Scene, at, late, one_trip, stop, timed, timetable, trip};
use crate::live::Relationship::{
    Added, Cancelled, Deleted, Duplicated, New, Replacement, Unscheduled,
};
use crate::live::StopRelationship::Skipped;
use crate::live::{Duplicate, State, StopUpdate, TripUpdate};

const UNTOUCHED: &str = "t Scheduled 07:42 - -";

#[test]
fn a_cancelled_trip_is_shown_so_and_a_deleted_one_is_not_shown() {
    let scene = Scene::on(one_trip());
    let stops = [late("ash", 5)];
    let update = trip("t", &stops);
    assert_eq!(
        scene.trains(&[update.marked(Cancelled)]),
        ["t Cancelled 07:42 - -"]
    );
    assert_eq!(scene.trains(&[update.marked(Deleted)]), [""; 0]);
    assert_eq!(
        scene.trains(&[update.marked(Cancelled).dated("20270105")]),
        [UNTOUCHED]
    );
}

#[test]
fn an_alert_cancels_a_trip_on_its_day_whatever_the_trip_feed_says() {
    let scene = Scene::on(one_trip());
    let live = scene.live(&[trip("t", &[late("ash", 0)])]);
    for (day, state) in [
        (None, State::Cancelled),
        (Some(date(2027, 1, 4)), State::Cancelled),
        (Some(date(2027, 1, 5)), State::Live),
    ] {
        let board = scene.board(&live).with_cancelled(vec![("t", day)]);
        assert_eq!(board.next_trains(&scene.ride, scene.now)[0].state, state);
    }
}

#[test]
fn a_new_trip_is_listed_once_however_it_is_sent() {
    let scene = Scene::on(one_trip());
    let stops = [
        timed("elm-2", "07:47"),
        timed("unknown", "07:50"),
        timed("park", "08:05"),
    ];
    let new = trip("x", &stops).routed("red").marked(New);
    let bare = trip("x", &stops).marked(Added);
    for updates in [
        &[new][..],
        &[bare],
        &[bare, new],
        &[new, new],
        &[bare, bare],
    ] {
        assert_eq!(scene.trains(updates), [UNTOUCHED, "x Added - 07:47 08:05"]);
    }
    assert_eq!(scene.riding("park", "elm").trains(&[new]), [""; 0]);
}

#[test]
fn added_trips_with_no_ids_are_not_taken_for_one() {
    let first = [timed("elm", "07:47"), timed("park", "08:05")];
    let second = [timed("elm", "07:57"), timed("park", "08:15")];
    let updates = [&first, &second, &first].map(|stops| trip("", stops).marked(Added));
    let expected = [UNTOUCHED, " Added - 07:47 08:05", " Added - 07:57 08:15"];
    assert_eq!(Scene::on(one_trip()).trains(&updates), expected);
}

#[test]
fn a_new_trip_may_give_its_own_timetable_and_skip_a_stop() {
    let scene = Scene::on(one_trip());
    let due = |id, time| {
        let mut update = late(id, 2);
        update.arrival.scheduled_time = Some(at(time).as_second());
        update
    };
    let mut stops = [due("elm", "07:45"), due("park", "08:03")];
    assert_eq!(
        scene.trains(&[trip("x", &stops).marked(New)])[1],
        "x Added 07:45 07:47 08:05"
    );
    stops[1].relationship = Skipped;
    assert_eq!(scene.trains(&[trip("x", &stops).marked(New)]), [UNTOUCHED]);
}

#[test]
fn an_empty_train_on_a_route_that_the_timetable_lacks_is_never_offered() {
    let scene = Scene::on(one_trip());
    let stops = [timed("elm", "07:47"), timed("park", "08:05")];
    for relationship in [Unscheduled, Added, New] {
        let updates = [trip("x", &stops).routed("NR").marked(relationship)];
        assert_eq!(scene.trains(&updates), [UNTOUCHED]);
        assert_eq!(scene.tally(&updates).unmatched, 1);
    }
}

#[test]
fn a_copy_is_shifted_and_then_delayed_and_its_original_still_runs() {
    let scene = Scene::on(one_trip());
    let stops = [late("ash", 2)];
    let duplicate = Duplicate {
        trip_id: "copy",
        start_date: Some(date(2027, 1, 4)),
        start_time: Some(7 * 3600 + 45 * 60),
    };
    let copy = TripUpdate {
        duplicate,
        ..trip("t", &stops).marked(Duplicated)
    };
    let expected = [UNTOUCHED, "copy Added 07:52 07:54 08:12"];
    assert_eq!(scene.trains(&[copy]), expected);

    let times = [timed("elm", "07:54"), timed("park", "08:12")];
    for twin in [trip("copy", &times), trip("t", &times).starting("7:45:00")] {
        assert_eq!(scene.trains(&[twin.marked(Added), copy]), expected);
    }
    let at_weekends = Scene::on(one_trip().on_days("sat sun"));
    assert_eq!(at_weekends.trains(&[copy]), expected[1..]);
}

#[test]
fn a_copy_with_no_properties_has_only_its_live_times() {
    let stops = [timed("elm-1", "07:55")];
    let copy = trip("t", &stops).starting("7:35:00").marked(Duplicated);
    assert_eq!(
        Scene::on(one_trip()).trains(&[copy, copy]),
        [UNTOUCHED, "t Added - 07:55 08:13"]
    );
}

#[test]
fn an_added_trip_with_a_timetabled_id_and_only_delays_is_a_copy() {
    let stops = [late("", 1).numbered(1)];
    let added = trip("t", &stops).starting("7:45:00").marked(Added);
    assert_eq!(
        Scene::on(one_trip()).trains(&[added]),
        [UNTOUCHED, "t Added - 07:53 08:11"]
    );
}

#[test]
fn a_replacement_voids_the_calls_of_its_trip() {
    let scene = Scene::on(one_trip().trip("other", "red", 0, "fir 20:00, park 20:10"));
    let trains = |stops: &[StopUpdate]| scene.trains(&[trip("t", stops).marked(Replacement)]);
    let whole = [
        timed("fir", "07:40"),
        timed("elm", "07:47"),
        timed("park", "08:20"),
    ];
    assert_eq!(trains(&whole), ["t Live 07:42 07:47 08:20"]);
    assert_eq!(trains(&whole[..2]), ["t SkipsLastStop 07:42 - -"]);
    assert_eq!(trains(&whole[2..]), ["t SkipsFirstStop 07:42 - -"]);
    assert_eq!(trains(&[stop("elm"), stop("park")]), [UNTOUCHED]);

    let replacement = trip("t", &whole).marked(Replacement);
    assert_eq!(
        scene.riding("fir", "park").trains(&[replacement]),
        ["t Added - 07:40 08:20"]
    );
}

#[test]
fn the_runs_of_a_frequency_trip_are_told_apart_by_their_starts() {
    let ferry = timetable().trip("f", "ferry", 0, "ash 0:00, elm 0:05, park 0:15");
    let scene = Scene::on(ferry.every(20, "7:30", "8:30"));
    let stops = [late("ash", 4)];
    let updates = [
        trip("f", &stops).starting("7:30:00"),
        trip("", &[])
            .routed("ferry")
            .starting("7:50:00")
            .marked(Cancelled),
        trip("f", &stops),
    ];
    let expected = [
        "f Live 07:35 07:39 07:49",
        "f Cancelled 07:55 - -",
        "f Scheduled 08:15 - -",
    ];
    assert_eq!(scene.trains(&updates), expected);
    assert_eq!(scene.tally(&updates).unmatched, 1);

    let between = trip("f", &stops).starting("7:32:00");
    assert_eq!(
        scene.trains(&[between])[..2],
        ["f Scheduled 07:35 - -", "f Added - 07:41 07:51"]
    );
}

#[test]
fn where_only_a_headway_is_kept_a_vehicle_takes_the_place_of_the_nearest_run() {
    let bus = timetable().trip("b", "bus", 0, "elm 0:00, park 0:10");
    let scene = Scene::on(bus.every(20, "7:40", "8:20").roughly());
    let stops = ["07:44", "07:49", "08:30"].map(|time| [timed("elm", time)]);
    let updates = [
        trip("b", &stops[0]).starting("7:43:00").marked(Unscheduled),
        trip("b", &stops[1]).starting("7:48:00").marked(Unscheduled),
        trip("b", &stops[2]).starting("0:00:01").marked(Unscheduled),
    ];
    let expected = [
        "b Live 07:40 07:44 07:54",
        "b Added - 07:49 07:59",
        "b Scheduled 08:00 - -",
        "b Added - 08:30 08:40",
    ];
    assert_eq!(scene.trains(&updates), expected);
}

#[test]
fn copies_past_the_limit_count_as_unmatched() {
    let calls = Vec::from_iter((0..2_000).map(|number| format!("s{number} 8:00")));
    let scene = Scene::on(timetable().trip("t", "red", 0, &calls.join(",")));
    let tally = scene.tally(&[trip("t", &[]).marked(Duplicated); 251]);
    assert_eq!((tally.added, tally.unmatched), (250, 1));
}
