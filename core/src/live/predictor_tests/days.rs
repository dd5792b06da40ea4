use super::support::{Scene, at, late, one_trip, stop, timed, timetable, trip};
use crate::fixtures::TimetableBuilder;
use crate::live::Relationship::Cancelled;
use crate::live::StopRelationship::Skipped;

fn night_trip() -> TimetableBuilder {
    timetable().trip("n", "red", 0, "elm 24:05, park 24:25")
}

#[test]
fn after_midnight_an_update_is_about_yesterdays_trip() {
    let scene = Scene::on(night_trip()).at("00:01");
    let by_delay = [late("elm", 2)];
    let by_time = [timed("elm", "00:07")];
    for update in [
        trip("n", &by_delay),
        trip("n", &by_delay).dated("20270103"),
        trip("n", &by_time),
        trip("n", &by_time).dated("20270103"),
    ] {
        assert_eq!(scene.trains(&[update]), ["n Live 00:05 00:07 00:27"]);
    }
    let tonights = trip("n", &by_delay).dated("20270104");
    assert_eq!(scene.trains(&[tonights]), ["n Scheduled 00:05 - -"]);
}

#[test]
fn the_calendars_date_gives_way_to_times_and_to_a_day_without_the_trip() {
    let stops = [timed("elm", "00:07")];
    let update = trip("n", &stops).dated("20270104");
    assert_eq!(
        Scene::on(night_trip()).at("00:01").trains(&[update]),
        ["n Live 00:05 00:07 00:27"]
    );

    let on_sundays = Scene::on(night_trip().on_days("sun")).at("00:01");
    let cancelled = trip("n", &[]).dated("20270104").marked(Cancelled);
    assert_eq!(on_sundays.trains(&[cancelled]), ["n Cancelled 00:05 - -"]);
}

#[test]
fn before_midnight_an_update_may_be_about_tomorrows_trip() {
    let scene = Scene::on(timetable().trip("e", "red", 0, "elm 0:10, park 0:30")).at("23:55");
    assert_eq!(
        scene.trains(&[trip("e", &[late("elm", 1)])]),
        ["e Live 00:10 00:11 00:31"]
    );
}

#[test]
fn tomorrows_skipped_stop_leaves_today_alone() {
    let stops = [stop("elm-1").marked(Skipped)];
    let updates = [trip("t", &stops).dated("20270105")];
    assert_eq!(
        Scene::on(one_trip()).trains(&updates),
        ["t Scheduled 07:42 - -"]
    );
    let next_day = Scene::on(one_trip()).at("2027-01-05T07:30");
    assert_eq!(next_day.trains(&updates), ["t SkipsFirstStop 07:42 - -"]);
}

#[test]
fn a_trip_that_does_not_run_today_matches_nothing() {
    let scene = Scene::on(one_trip().on_days("sun tue"));
    let stops = [timed("elm-1", "07:44")];
    let updates = [
        trip("t", &stops),
        trip("t", &stops).dated("20270104"),
        trip("t", &[]).dated("20270104"),
    ];
    assert_eq!(scene.tally(&updates).unmatched, 3);
    assert_eq!(scene.trains(&updates), [""; 0]);
}

#[test]
fn when_the_clocks_go_forward_the_day_starts_the_evening_before() {
    let timetable = timetable()
        .trip("sun", "red", 0, "elm 0:30, park 0:50")
        .on_days("sun")
        .trip("sat", "red", 0, "elm 25:50, park 26:10")
        .on_days("sat");
    let scene = Scene::on(timetable).at("2027-03-13T23:15");
    let stops = [late("elm", 1)];
    let expected = ["sun Live 23:30 23:31 23:51", "sat Live 01:50 01:51 03:11"];
    assert_eq!(
        scene.trains(&[trip("sun", &stops), trip("sat", &stops)]),
        expected
    );
}

#[test]
fn when_the_clocks_go_back_an_hour_comes_twice() {
    let timetable = timetable()
        .trip("first", "red", 0, "elm 0:30, park 1:10")
        .trip("second", "red", 0, "elm 1:30, park 2:10");
    let scene = Scene::on(timetable).at("2027-11-07T01:20-04:00");
    let stops = [timed("elm", "2027-11-07T01:33-05:00")];
    let expected = ["first Scheduled 01:30 - -", "second Live 01:30 01:33 02:13"];
    assert_eq!(scene.trains(&[trip("second", &stops)]), expected);
}

#[test]
fn a_trip_that_began_days_ago_is_still_listed() {
    let sleeper = timetable().trip("s", "red", 0, "ash 9:00, elm 103:42, park 104:00");
    let scene = Scene::on(sleeper.on_days("thu"));
    let stops = [late("ash", 60)];
    assert_eq!(
        scene.trains(&[trip("s", &stops).dated("20261231")]),
        ["s Live 07:42 08:42 09:00"]
    );
}

#[test]
fn the_first_trains_are_sought_for_a_week_and_a_cancelled_one_does_not_count() {
    let scene = Scene::on(one_trip().on_days("mon wed sat")).at("07:42");
    let live = scene.live(&[trip("t", &[]).dated("20270106").marked(Cancelled)]);
    let leaving = |count| {
        let trains = scene
            .board(&live)
            .first_trains(&scene.ride, scene.now, count);
        Vec::from_iter(trains.iter().map(|it| it.leaves()))
    };
    let all = ["2027-01-06T07:42", "2027-01-09T07:42", "2027-01-11T07:42"].map(at);
    assert_eq!(leaving(1), all[..2]);
    assert_eq!(leaving(9), all);
}
