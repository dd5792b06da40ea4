//! Reads a feed of trip updates, and lays it over a timetable.

use jiff::Timestamp;
use linewatch_core::live::{Predictor, Relationship, TripPoll, TripUpdate};
use linewatch_core::transit::{Agencies, Network, Schedule};

use super::body::{self, Content};
use super::error::FeedError;
use super::gtfs_rt::{self, TripEntity};
use super::respelling::Respelling;
use super::{normal, wrong_body};
use crate::config::{Reading, Rules};

const MAX_ENTITIES: usize = 500_000;

/// `reading` is the operator's, for its zone, its aliases and its limit on size.
pub fn predict(
    body: &[u8],
    reading: &Reading,
    network: &Network,
    schedule: &Schedule,
    now: Timestamp,
) -> Result<TripPoll, FeedError> {
    let body = body::unpack(body, reading.max_size)?;
    let zone = reading.zone(network).unwrap_or_default();
    let mut predictor = Predictor::new(network, schedule, &zone, now);
    let made_at = read_trips(&body, |update| {
        let respelling = Respelling {
            rules: &reading.rules,
            network,
        };
        let stops = respelling.stops_of(update);
        let update = TripUpdate {
            route_id: respelling.route_of(update, schedule),
            stops: stops.as_deref().unwrap_or(update.stops),
            ..*update
        };
        if is_of_own_agencies(&update, &reading.rules, network) {
            predictor.add(&update);
        }
    });
    let made_at = made_at.map_err(|error| error.without(&reading.secrets))?;
    let (predictions, tally) = predictor.finish();
    Ok(TripPoll {
        made_at,
        predictions,
        tally,
    })
}

/// With no timetable: the header's time, and how many trip updates can be read.
pub fn glance_at_trips(
    body: &[u8],
    reading: &Reading,
) -> Result<(Option<Timestamp>, usize), FeedError> {
    let mut count = 0;
    let made_at = read_trips(&body::unpack(body, reading.max_size)?, |update| {
        count += usize::from(*update != TripUpdate::default());
    });
    let made_at = made_at.map_err(|error| error.without(&reading.secrets))?;
    Ok((made_at, count))
}

/// Other agencies' trips are not counted as trips that the timetable lacks.
fn is_of_own_agencies(update: &TripUpdate, rules: &Rules, network: &Network) -> bool {
    let Some(shared) = &rules.shared_feed else {
        return true;
    };
    let is_added = matches!(update.relationship, Relationship::New | Relationship::Added);
    let stops = update.stops.iter().filter(|_| is_added);
    let names = (update.trip_id, update.route_id);
    Agencies::run_trip(&shared.agencies, network, names, stops.map(|it| it.stop_id))
}

/// Gives `each` the trip updates of a body in protobuf or JSON, and returns its header's time.
/// After an error, those that it gave are void.
///
/// A damaged entity costs only itself: it comes as an update that names no trip.
pub fn read_trips(
    body: &[u8],
    mut each: impl FnMut(&TripUpdate),
) -> Result<Option<Timestamp>, FeedError> {
    if body.starts_with(b"PK\x03\x04") {
        let kind = "a zip archive, not a trip feed; a timetable belongs under `gtfs`";
        return Err(FeedError::WrongKind(kind));
    }
    wrong_body::refuse_other_files(body)?;
    let mut entities = 0;
    let mut damaged = 0;
    let mut take = |entity: Option<TripEntity>| {
        entities += 1;
        match entity {
            _ if entities > MAX_ENTITIES => return Err(FeedError::TooManyEntries(MAX_ENTITIES)),
            Some(TripEntity::Update(update)) => each(&update),
            Some(TripEntity::Other) => {}
            None => {
                damaged += 1;
                each(&TripUpdate::default());
            }
        }
        Ok(())
    };
    let stamp = match Content::of(body, None).0 {
        Content::Binary(bytes) => gtfs_rt::read_binary_trips(bytes, &mut take)?,
        Content::Text(text) if text.trim_start().starts_with('{') => {
            gtfs_rt::read_json_trips(&text, &mut take)?
        }
        Content::Text(text) => return Err(other_text(&text)),
    };
    if damaged > 0 && damaged == entities {
        let problem = "none of the feed's trip updates is readable";
        return Err(FeedError::Unexpected(problem.to_owned()));
    }
    Ok(stamp.and_then(normal::instant))
}

fn other_text(text: &str) -> FeedError {
    match text.trim_start().chars().next() {
        Some('<') => wrong_body::html_page(text).unwrap_or(FeedError::WrongKind(
            "XML, and trip updates must be GTFS-Realtime",
        )),
        Some('[') => FeedError::NoHeader,
        _ => wrong_body::plain_text(text),
    }
}
