//! A rider's own train, as a webhook and the API give it.

use jiff::Timestamp;
use serde::Serialize;

use super::train;
use crate::commute::{Prospect, ProspectLeg};
use crate::live::Train;
use crate::transit::{Zone, text};

const ID_CHARS: usize = 200;

#[derive(Serialize)]
pub struct Trip<'a> {
    text: String,
    /// Null if there is no train to take.
    seconds_lost: Option<i64>,
    legs: Vec<Leg<'a>>,
    earlier: Option<Departure>,
}

#[derive(Serialize)]
struct Leg<'a> {
    operator: &'a str,
    from: String,
    to: String,
    planned: Departure,
    take: Option<Departure>,
}

/// With the keys of `linewatch departures --json`.
#[derive(Serialize)]
struct Departure {
    trip: String,
    route: String,
    state: &'static str,
    scheduled: Option<Timestamp>,
    expected: Option<Timestamp>,
    scheduled_arrival: Option<Timestamp>,
    expected_arrival: Option<Timestamp>,
}

impl<'a> Trip<'a> {
    pub fn new(prospect: &'a Prospect, zone: &Zone, now: Timestamp) -> Self {
        let leg = |leg: &'a ProspectLeg| Leg {
            operator: &leg.operator,
            from: text::shorten(&leg.from, ID_CHARS),
            to: text::shorten(&leg.to, ID_CHARS),
            planned: departure(&leg.planned),
            take: leg.take.as_ref().map(departure),
        };
        Self {
            text: train::prospect(prospect, zone, now),
            seconds_lost: prospect.arrival().map(|_| prospect.seconds_lost),
            legs: prospect.legs.iter().map(leg).collect(),
            earlier: prospect.earlier.as_ref().map(departure),
        }
    }
}

fn departure(train: &Train) -> Departure {
    let times = &train.times;
    Departure {
        trip: text::shorten(&train.trip, ID_CHARS),
        route: text::shorten(&train.route, ID_CHARS),
        state: times.state.name(),
        scheduled: times.scheduled,
        expected: times.expected,
        scheduled_arrival: times.scheduled_arrival,
        expected_arrival: times.expected_arrival,
    }
}
