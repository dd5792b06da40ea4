//! Polls an operator's trip feeds once, for the commands that run without the service.

use anyhow::{Context, Result, bail};
use futures_util::future::join_all;
use jiff::Timestamp;
use linewatch_core::live::{Published, TripPoll};
use linewatch_core::transit::{Timetable, text};

use super::source::{self, Body};
use crate::config::{OperatorConfig, Reading};
use crate::feeds;

/// The body of each, in their order.
pub async fn download_all(operator: &OperatorConfig) -> Vec<Result<Body>> {
    let indexes = 0..operator.trip_updates.len();
    join_all(indexes.map(|index| source::download_trips(operator, index))).await
}

/// Tells the feed from the operator's others, and holds no secret.
pub fn name(operator: &OperatorConfig, index: usize) -> String {
    match operator.trip_updates.as_slice() {
        [only] => format!("the trip feed at {}", only.location),
        several => format!("trip feed {} at {}", index + 1, several[index].location),
    }
}

pub fn predict(
    body: &Body,
    reading: &Reading,
    timetable: &Timetable,
    now: Timestamp,
) -> Result<TripPoll> {
    let schedule = timetable.schedule.as_deref();
    let schedule = schedule.context("there is no timetable (`gtfs`) to match its trips to")?;
    let network = &timetable.network;
    Ok(feeds::predict(
        &body.bytes,
        reading,
        network,
        schedule,
        now,
    )?)
}

/// An error says why the feed gives no live times.
pub fn fresh_predictions(
    body: Result<Body>,
    operator: &OperatorConfig,
    timetable: &Timetable,
    now: Timestamp,
) -> Result<Published> {
    let poll = predict(&body?, &operator.reading, timetable, now)?;
    if poll.tally.matched() == 0 && poll.tally.unmatched > 0 {
        bail!("the timetable has none of its trips");
    }
    let published = poll.published(now);
    if !published.is_fresh(now) {
        bail!(
            "it is {} old",
            text::rough(now.duration_since(published.as_of))
        );
    }
    Ok(published)
}
