//! A rider's own train, as a webhook gets it.

use jiff::Timestamp;
use serde::Serialize;

use super::departure::ShownDeparture;
use super::train;
use crate::commute::{Prospect, ProspectLeg};
use crate::live::Train;
use crate::transit::{Named, Zone, text};

const ID_CHARS: usize = 200;
const NAME_CHARS: usize = 80;

#[derive(Serialize)]
pub struct Trip<'a> {
    text: String,
    /// Null if there is no train to take.
    seconds_lost: Option<i64>,
    legs: Vec<Leg<'a>>,
    earlier: Option<ShownDeparture>,
}

#[derive(Serialize)]
struct Leg<'a> {
    operator: &'a str,
    from: Named,
    to: Named,
    planned: ShownDeparture,
    take: Option<ShownDeparture>,
}

impl<'a> Trip<'a> {
    pub fn new(prospect: &'a Prospect, zone: &Zone, now: Timestamp) -> Self {
        let departure =
            |train: &Train| ShownDeparture::new(train, zone).shortened(ID_CHARS, NAME_CHARS);
        let leg = |leg: &'a ProspectLeg| Leg {
            operator: &leg.operator,
            from: stop(&leg.from),
            to: stop(&leg.to),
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

fn stop(stop: &Named) -> Named {
    Named {
        id: text::shorten(&stop.id, ID_CHARS),
        name: text::shorten(&stop.name, NAME_CHARS),
    }
}
