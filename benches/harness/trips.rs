//! Times one poll of a trip feed, for the scenario `trips` of `benches/run`.
//!
//! Its arguments are a timetable, a feed, and a file with two stop ids on each line. It is an
//! example to Cargo, since building a benchmark would also replace the `dist` binary.

use std::fs;
use std::hint::black_box;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use jiff::SignedDuration;
use linewatch::config::{Reading, Size};
use linewatch::feeds;
use linewatch_core::live::{Board, LiveTimes, State};
use linewatch_core::transit::{Passage, Ride, Zone};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use serde_json::json;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const RUNS: usize = 11;
/// A ride's trains are those that are due within this.
const AHEAD: SignedDuration = SignedDuration::from_mins(15);

fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [gtfs, feed, rides] = arguments.as_slice() else {
        bail!("give a timetable, a trip feed and a file of rides");
    };
    let timetable = feeds::timetable::read_path(gtfs.as_ref())?;
    let network = &*timetable.network;
    let schedule = timetable.schedule.clone().context("it has no schedule")?;
    let body = fs::read(feed)?;
    let now = feeds::read_trips(&body, |_| ())?.context("the feed has no time")?;
    let reading = Reading {
        max_size: Size(body.len()),
        ..Reading::default()
    };

    // Which trains a ride has does not change from poll to poll.
    let mut watched = Vec::new();
    for line in fs::read_to_string(rides)?.lines() {
        let (from, to) = line.split_once(' ').context("a ride needs two stops")?;
        let ride = Ride {
            origins: [from.to_owned()].into(),
            destinations: [to.to_owned()].into(),
            ..Ride::default()
        };
        let passages = schedule.passages(network, &Zone::UTC, &ride, now..now + AHEAD);
        watched.push((ride, passages));
    }

    let predict = || feeds::predict(&body, &reading, network, &schedule, now);
    let poll = || {
        let live = LiveTimes {
            schedule: Arc::clone(&schedule),
            feeds: vec![predict()?.published(now)],
        };
        Ok(sum_of_live_times(
            &Board::new(network, &live, &Zone::UTC, now),
            &watched,
        ))
    };
    let figures = json!({
        "decode": milliseconds(|| Ok(feeds::read_trips(&body, |it| _ = black_box(it))?))?,
        "predict": milliseconds(|| Ok(predict()?))?,
        "poll": milliseconds(poll)?,
        "matched": predict()?.tally.matched(),
        "sum": poll()?,
    });
    println!("{figures}");
    Ok(())
}

/// It shows that both sides of the comparison found the same.
fn sum_of_live_times(board: &Board, watched: &[(Ride, Vec<Passage>)]) -> i64 {
    let departures = watched
        .iter()
        .flat_map(|(ride, passages)| board.departures(ride, passages));
    let live = departures.filter(|it| it.state == State::Live);
    let times = live.flat_map(|it| [it.expected, it.expected_arrival]);
    times.flatten().map(|at| at.as_second()).sum()
}

/// Of CPU, as the median of several runs.
fn milliseconds<T>(work: impl Fn() -> Result<T>) -> Result<f64> {
    let microseconds = || -> Result<i64> {
        let usage = getrusage(UsageWho::RUSAGE_SELF)?;
        Ok((usage.user_time() + usage.system_time()).num_microseconds())
    };
    let mut times = Vec::new();
    for _ in 0..RUNS {
        let before = microseconds()?;
        black_box(work()?);
        times.push(microseconds()? - before);
    }
    times.sort_unstable();
    Ok(times[RUNS / 2] as f64 / 1000.0)
}
