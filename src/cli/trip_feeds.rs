//! Polls an operator's trip feeds once, for the commands that run without the service.

use anyhow::{Context, Result};
use futures_util::future::join_all;
use jiff::Timestamp;
use linewatch_core::live::TripPoll;
use linewatch_core::transit::Timetable;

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
