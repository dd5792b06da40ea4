use jiff::{SignedDuration, Timestamp, ToSpan};
use proptest::prelude::*;
use proptest::{collection, option, sample};

use super::support::{Scene, at, late, one_trip, stop, timetable, trip, zone};
use crate::fixtures::seeded;
use crate::live::{
    Duplicate, Event, Relationship, State, StopRelationship, StopUpdate, TripUpdate,
};
use crate::transit::service_day_start;

const STOPS: [&str; 5] = ["ash", "elm-1", "oak", "park", "quay"];
const STOP_RELATIONSHIPS: [StopRelationship; 3] = [
    StopRelationship::Scheduled,
    StopRelationship::Skipped,
    StopRelationship::NoData,
];
const RELATIONSHIPS: [Relationship; 8] = [
    Relationship::Scheduled,
    Relationship::Added,
    Relationship::Unscheduled,
    Relationship::Cancelled,
    Relationship::Replacement,
    Relationship::Duplicated,
    Relationship::Deleted,
    Relationship::New,
];
/// An ordinary day, and the two on which the clocks change.
const DAYS: [&str; 3] = ["2027-01-04T00:00", "2027-03-14T00:00", "2027-11-07T00:00"];

fn minutes(count: i32) -> SignedDuration {
    SignedDuration::from_mins(count.into())
}

/// A trip's start, its minutes between stops, and the minutes between its runs if it has several.
type Plan = (i32, i32, Option<i32>);

fn planned(plans: &[Plan]) -> Scene {
    let clock = |minutes: i32| format!("{}:{:02}", minutes / 60, minutes % 60);
    let mut builder = timetable();
    for (number, &(start, hop, headway)) in plans.iter().enumerate() {
        let call = |(index, id)| format!("{id} {}", clock(start + index * hop));
        let calls = Vec::from_iter((0..).zip(STOPS).map(call)).join(",");
        builder = builder.trip(&format!("t{number}"), "red", 0, &calls);
        if let Some(headway) = headway {
            builder = builder.every(headway as u32, &clock(start), &clock(start + 3 * headway));
        }
    }
    Scene::on(builder)
}

fn any_event() -> impl Strategy<Value = Event> {
    let near = at("07:30").as_second();
    let time = || option::of(prop_oneof![9 => near - 90_000..near + 90_000, 1 => any::<i64>()]);
    let delay = option::of(prop_oneof![9 => -600..3_600, 1 => any::<i32>()]);
    (delay, time(), time()).prop_map(|(delay, time, scheduled_time)| Event {
        delay,
        time,
        scheduled_time,
    })
}

fn any_stop() -> impl Strategy<Value = StopUpdate<'static>> {
    let id = sample::select(&["", "ash", "elm-1", "elm-2", "oak", "park", "unknown"][..]);
    let relationship = sample::select(&STOP_RELATIONSHIPS[..]);
    let parts = (
        id,
        option::of(0..7u32),
        any_event(),
        any_event(),
        option::of(relationship),
    );
    parts.prop_map(
        |(id, sequence, arrival, departure, relationship)| StopUpdate {
            sequence,
            arrival,
            departure,
            ..stop(id).marked(relationship.unwrap_or_default())
        },
    )
}

/// With no stops.
fn any_trip() -> impl Strategy<Value = TripUpdate<'static>> {
    let id = sample::select(&["", "t0", "t1", "x_t0", "unknown"][..]);
    let date = sample::select(&["", "20270103", "20270104", "00000101", "99991231"][..]);
    let start = || option::of(prop_oneof![Just(7 * 3600), 0..744 * 3600]);
    let parts = (
        id,
        date,
        sample::select(&RELATIONSHIPS[..]),
        start(),
        start(),
        any::<Option<i32>>(),
    );
    parts.prop_map(
        |(id, date, relationship, start_time, copy_start, delay)| TripUpdate {
            start_time,
            delay,
            duplicate: Duplicate {
                start_time: copy_start,
                ..Duplicate::default()
            },
            ..trip(id, &[]).routed("red").dated(date).marked(relationship)
        },
    )
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_stop_has_the_last_delay_before_it_that_no_data_has_not_ended(
        said in collection::vec(option::of((sample::select(&STOP_RELATIONSHIPS[..]), -5..30)), 5),
        of_trip in option::of(0..30),
    ) {
        let update = |(id, said): (&'static str, &Option<_>)| {
            said.map(|(relationship, delay)| late(id, delay).marked(relationship))
        };
        let stops = Vec::from_iter(STOPS.into_iter().zip(&said).filter_map(update));
        let delay_at = |call: usize| {
            let mut earlier = said[..=call].iter().rev().flatten();
            match earlier.find(|(kind, _)| *kind != StopRelationship::Skipped) {
                Some((StopRelationship::Scheduled, delay)) => Some(*delay),
                Some(_) => None,
                None => of_trip,
            }
        };
        let skips = |call: usize| matches!(said[call], Some((StopRelationship::Skipped, _)));

        let scene = Scene::on(one_trip());
        let delay = of_trip.map(|minutes| minutes * 60);
        let live = scene.live(&[TripUpdate { delay, ..trip("t", &stops) }]);
        let train = scene.board(&live).next_trains(&scene.ride, scene.now)[0];
        prop_assert_eq!(train.state.makes_the_ride(), !skips(1) && !skips(3));
        if train.state.makes_the_ride() {
            let leaves = delay_at(1).map(|delay| at("07:42") + minutes(delay));
            let arrives = delay_at(3).map(|delay| at("08:00") + minutes(delay));
            prop_assert_eq!(train.expected, leaves);
            prop_assert_eq!(train.expected_arrival, arrives.and(arrives.max(leaves)));
            prop_assert_eq!(train.state == State::Live, leaves.is_some());
        }
    }

    #[test]
    fn the_index_finds_the_runs_that_a_search_of_every_day_finds(
        plans in collection::vec((0..1_800, 0..900, option::weighted(0.3, 1..300)), 1..6),
        day in sample::select(&DAYS[..]),
        from in -1_500..1_500,
        length in 0..1_500,
    ) {
        let scene = planned(&plans);
        let range = at(day) + minutes(from)..at(day) + minutes(from + length);
        let mut expected: Vec<Timestamp> = Vec::new();
        for offset in -6..4 {
            let date = zone().local(at(day)).date() + offset.days();
            let origin = service_day_start(date, &zone()).unwrap();
            for &(start, hop, headway) in &plans {
                let shifts = headway.map_or(vec![0], |it| vec![0, it, 2 * it]);
                expected.extend(shifts.iter().map(|shift| origin + minutes(start + hop + shift)));
            }
        }
        expected.retain(|leaves| range.contains(leaves));
        expected.sort();
        let found = scene.schedule.passages(&scene.network, &zone(), &scene.ride, range);
        prop_assert_eq!(Vec::from_iter(found.iter().map(|it| it.leaves)), expected);
    }

    #[test]
    fn every_way_to_name_a_run_and_its_delay_says_the_same(
        start in 0..1_700,
        delay in -9..200,
        day in sample::select(&DAYS[..]),
        [has_id, has_date, has_time, has_sequence] in any::<[bool; 4]>(),
    ) {
        let date = zone().local(at(day)).date();
        let due = service_day_start(date, &zone()).unwrap() + minutes(start + 5);
        let mut scene = planned(&[(start, 5, None)]);
        scene.now = due - minutes(10);
        let mut stops = [if has_sequence { stop("").numbered(2) } else { stop("elm-1") }];
        match has_time {
            true => stops[0].departure.time = Some((due + minutes(delay)).as_second()),
            false => stops[0].departure.delay = Some(delay * 60),
        }
        let live = scene.live(&[TripUpdate {
            start_date: has_date.then_some(date),
            start_time: Some(start * 60),
            ..trip(if has_id { "t0" } else { "" }, &stops).routed("red")
        }]);
        let train = scene.board(&live).next_trains(&scene.ride, scene.now)[0];
        prop_assert_eq!(train.scheduled, Some(due));
        prop_assert_eq!(train.expected_arrival, Some(due + minutes(delay + 10)));
    }

    #[test]
    fn whatever_a_feed_says_trains_are_in_order_and_arrive_after_they_leave(
        trips in collection::vec((any_trip(), collection::vec(any_stop(), 0..6)), 0..6),
    ) {
        let scene = planned(&[(420, 20, None), (420, 5, Some(30))]);
        let updates = Vec::from_iter(trips.iter().map(|(trip, stops)| TripUpdate { stops, ..*trip }));
        prop_assert_eq!(scene.tally(&updates).total(), updates.len());
        let live = scene.live(&updates);
        let trains = scene.board(&live).next_trains(&scene.ride, scene.now);
        prop_assert!(trains.is_sorted_by_key(|it| it.leaves()));
        for train in trains {
            prop_assert!(train.leaves() > scene.now);
            prop_assert!(train.expected_arrival.is_none_or(|at| at >= train.leaves()), "{train:?}");
            prop_assert!(train.state != State::Live || train.expected.is_some());
        }
    }
}
