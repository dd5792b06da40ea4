//! Times the judging of watched rides after a poll of the trip feed, on an invented network.
//!
//! `benches/run watched_rides` runs it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};
use linewatch_core::commute::trains::{Follower, Judge};
use linewatch_core::commute::{Audience, Leg, OperatorView, Spec, Subscription, World};
use linewatch_core::fixtures::{TimetableBuilder, minute};
use linewatch_core::live::{LiveByOperator, LiveTimes, Predictor, Published, TripUpdate};
use linewatch_core::transit::{Network, Schedule, Zone};
use xxhash_rust::xxh3::xxh3_64;

/// As in the binary.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const OPERATOR: &str = "metro";
const ROUTES: usize = 100;
const STOPS: usize = 30;
/// One every 8 minutes from 5:00, which makes 5,000 trips.
const TRIPS_OF_A_ROUTE: usize = 50;
const POLLS: usize = 11;

/// How many seconds late a trip is, from a number that is the trip's own.
type Delay = fn(usize) -> usize;
const MORNINGS: [(&str, Delay); 2] = [
    ("1 train in 50 is 20 minutes late", |own| {
        if own % 50 == 0 { 1200 } else { own % 180 }
    }),
    ("every train is up to 30 minutes late", |own| own % 1800),
];

/// The same at every run.
fn random(seed: impl std::fmt::Debug) -> usize {
    xxh3_64(format!("{seed:?}").as_bytes()) as usize
}

/// Each route ends at the first stop of the next.
fn stop(route: usize, index: usize) -> String {
    format!(
        "s{}",
        (route * (STOPS - 1) + index) % (ROUTES * (STOPS - 1))
    )
}

fn timetable() -> (Network, Schedule) {
    let mut builder = TimetableBuilder::default();
    for route in 0..ROUTES {
        for number in 0..TRIPS_OF_A_ROUTE {
            let call = |index| {
                let at = 300 + route % 8 + number * 8 + index * 2;
                format!("{} {}:{:02}", stop(route, index), at / 60, at % 60)
            };
            let calls = Vec::from_iter((0..STOPS).map(call)).join(", ");
            builder = builder.trip(&format!("{route}-{number}"), &route.to_string(), 0, &calls);
        }
    }
    builder.build()
}

/// Half name a train, and half give an hour. One in four changes trains.
fn follower(number: usize) -> Follower {
    let route = random((number, "route")) % ROUTES;
    let from = random((number, "from")) % (STOPS - 1);
    let to = from + 1 + random((number, "to")) % (STOPS - 1 - from);
    let leg = |route, from, to| Leg {
        from: Some(stop(route, from)),
        to: Some(stop(route, to)),
        ..Leg::on(OPERATOR)
    };
    let legs = match random((number, "legs")) % 4 {
        0 => vec![leg(route, from, STOPS - 1), leg(route + 1, 0, to)],
        _ => vec![leg(route, from, to)],
    };
    let start = 5 + random((number, "time")) % 25;
    let when = match number % 2 {
        0 => format!("daily 8:{start:02}"),
        _ => format!("daily 08:{start:02}-09:{start:02}"),
    };
    let spec = Spec {
        legs,
        when: vec![when.parse().unwrap()],
        ..Spec::default()
    };
    Follower {
        subscription: Subscription::new(number.to_string(), spec),
        audience: Audience::Threaded,
    }
}

fn live(
    network: &Network,
    schedule: &Arc<Schedule>,
    delay: Delay,
    now: Timestamp,
) -> LiveByOperator {
    let mut predictor = Predictor::new(network, schedule, &Zone::UTC, now);
    for trip in schedule.trips() {
        predictor.add(&TripUpdate {
            trip_id: trip.id(),
            delay: Some(delay(random(trip.id())) as i32),
            ..TripUpdate::default()
        });
    }
    let published = Published {
        as_of: now,
        predictions: Arc::new(predictor.finish().0),
    };
    let times = LiveTimes {
        schedule: schedule.clone(),
        feeds: vec![published],
    };
    [(OPERATOR.to_owned(), times)].into()
}

/// All that an owner does for its rides in one poll, and how many rides' news that changed.
fn poll(
    judge: &mut Judge,
    world: &World,
    live: &LiveByOperator,
    now: Timestamp,
) -> (Duration, usize) {
    let started = Instant::now();
    judge.operators_near(world, now);
    assert!(!judge.wanted_feeds(world, live, now).is_empty());
    let changed = judge.judge(world, live, now).len();
    (started.elapsed(), changed)
}

fn main() {
    let (network, schedule) = timetable();
    let network = Arc::new(network);
    let schedule = Arc::new(schedule);
    let view = OperatorView {
        id: OPERATOR.into(),
        network: network.clone(),
        has_trip_feed: true,
        ..OperatorView::default()
    };
    let world = World::from([(OPERATOR.to_owned(), Arc::new(view))]);
    for rides in [10_000, 100_000] {
        for (morning, delay) in MORNINGS {
            let mut judge = Judge::default();
            judge.follow((0..rides).map(follower).collect(), Vec::new());
            let mut polls = Vec::new();
            for number in 0..POLLS + 2 {
                let now = minute(0) + SignedDuration::from_secs(number as i64);
                let live = live(&network, &schedule, delay, now);
                polls.push(poll(&mut judge, &world, &live, now));
            }
            let later = &mut polls.split_off(2);
            later.sort();
            println!(
                "{rides} rides, {morning}: {:.1?} a poll (median), and {:.0?} for the first. \
                 {} were stored when the delays were confirmed, and {} in the {POLLS} polls after.",
                later[POLLS / 2].0,
                polls[0].0,
                polls[1].1,
                later.iter().map(|(_, changed)| changed).sum::<usize>(),
            );
        }
    }
}
