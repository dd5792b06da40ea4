//! A trip update in JSON, with names in snake_case, camelCase or PascalCase.
//!
//! A feed has too many values to make a tree of them, so these types borrow from its text.

use std::borrow::Cow;
use std::fmt;

use linewatch_core::live::{Duplicate, Event, StopUpdate, TripUpdate};
use linewatch_core::transit::calendar::{parse_service_date, parse_service_time};
use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::json;
use super::trip_schema::{
    MAX_STOP_UPDATES, NO_SERVICE_AT_STOP, TakeTrip, TripEntity, stop_relationship,
    trip_relationship,
};
use crate::feeds::error::FeedError;

/// The names of the specification's enums, with their numbers.
const TRIP_RELATIONSHIPS: [(&str, u64); 9] = [
    ("SCHEDULED", 0),
    ("ADDED", 1),
    ("UNSCHEDULED", 2),
    ("CANCELED", 3),
    ("CANCELLED", 3),
    ("REPLACEMENT", 5),
    ("DUPLICATED", 6),
    ("DELETED", 7),
    ("NEW", 8),
];
const STOP_RELATIONSHIPS: [(&str, u64); 4] = [
    ("SCHEDULED", 0),
    ("SKIPPED", 1),
    ("NO_DATA", 2),
    ("UNSCHEDULED", 3),
];
const SERVICE_AT_STOP: [(&str, u64); 1] = [("NONE", NO_SERVICE_AT_STOP)];

/// Returns the header's time.
pub fn read(text: &str, take: TakeTrip) -> Result<Option<u64>, FeedError> {
    let (stamp, entities) = json::split(text)?;
    for entity in entities {
        read_entity(entity, take)?;
    }
    Ok(stamp)
}

fn read_entity(text: &str, take: TakeTrip) -> Result<(), FeedError> {
    let Ok(entity) = serde_json::from_str::<Entity>(text) else {
        return take(None);
    };
    let is_deleted = entity.is_deleted.0 == "true";
    match &entity.trip_update {
        Some(update) if !is_deleted => {
            let stops = Vec::from_iter(update.stop_time_update.0.iter().map(Stop::stated));
            take(update.stated(&stops).map(TripEntity::Update))
        }
        _ => take(Some(TripEntity::Other)),
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Entity<'a> {
    #[serde(borrow, alias = "isDeleted", alias = "IsDeleted")]
    is_deleted: Scalar<'a>,
    #[serde(borrow, alias = "tripUpdate", alias = "TripUpdate")]
    trip_update: Option<Update<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Update<'a> {
    #[serde(borrow, alias = "Trip")]
    trip: Option<Trip<'a>>,
    // 511.org names its lists in the plural.
    #[serde(borrow, alias = "stopTimeUpdate", alias = "StopTimeUpdate")]
    #[serde(
        alias = "stop_time_updates",
        alias = "stopTimeUpdates",
        alias = "StopTimeUpdates"
    )]
    stop_time_update: Stops<'a>,
    #[serde(borrow, alias = "Delay")]
    delay: Scalar<'a>,
    #[serde(borrow, alias = "tripProperties", alias = "TripProperties")]
    trip_properties: Option<Trip<'a>>,
}

/// A `TripDescriptor`, or `TripProperties`, whose names are among its own.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Trip<'a> {
    #[serde(borrow, alias = "tripId", alias = "TripId")]
    trip_id: Scalar<'a>,
    #[serde(borrow, alias = "routeId", alias = "RouteId")]
    route_id: Scalar<'a>,
    #[serde(borrow, alias = "directionId", alias = "DirectionId")]
    direction_id: Scalar<'a>,
    #[serde(borrow, alias = "startDate", alias = "StartDate")]
    start_date: Scalar<'a>,
    #[serde(borrow, alias = "startTime", alias = "StartTime")]
    start_time: Scalar<'a>,
    #[serde(borrow, alias = "scheduleRelationship", alias = "ScheduleRelationship")]
    schedule_relationship: Scalar<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Stop<'a> {
    #[serde(borrow, alias = "stopSequence", alias = "StopSequence")]
    stop_sequence: Scalar<'a>,
    #[serde(borrow, alias = "stopId", alias = "StopId")]
    stop_id: Scalar<'a>,
    #[serde(borrow, alias = "Arrival")]
    arrival: Option<Times<'a>>,
    #[serde(borrow, alias = "Departure")]
    departure: Option<Times<'a>>,
    #[serde(borrow, alias = "scheduleRelationship", alias = "ScheduleRelationship")]
    schedule_relationship: Scalar<'a>,
    #[serde(borrow, alias = "stopTimeProperties", alias = "StopTimeProperties")]
    stop_time_properties: Option<StopProperties<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Times<'a> {
    #[serde(borrow, alias = "Delay")]
    delay: Scalar<'a>,
    #[serde(borrow, alias = "Time")]
    time: Scalar<'a>,
    #[serde(borrow, alias = "scheduledTime", alias = "ScheduledTime")]
    scheduled_time: Scalar<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StopProperties<'a> {
    #[serde(borrow, alias = "assignedStopId", alias = "AssignedStopId")]
    assigned_stop_id: Scalar<'a>,
    #[serde(borrow, alias = "pickupType", alias = "PickupType")]
    pickup_type: Scalar<'a>,
    #[serde(borrow, alias = "dropOffType", alias = "DropOffType")]
    drop_off_type: Scalar<'a>,
}

impl Update<'_> {
    fn stated<'s>(&'s self, stops: &'s [StopUpdate]) -> Option<TripUpdate<'s>> {
        let trip = self.trip.as_ref()?;
        let duplicate = self.trip_properties.as_ref().map(|copy| Duplicate {
            trip_id: &copy.trip_id.0,
            start_date: parse_service_date(&copy.start_date.0),
            start_time: parse_service_time(&copy.start_time.0),
        });
        Some(TripUpdate {
            trip_id: &trip.trip_id.0,
            route_id: &trip.route_id.0,
            direction: trip.direction_id.number(),
            start_date: parse_service_date(&trip.start_date.0),
            start_time: parse_service_time(&trip.start_time.0),
            relationship: trip_relationship(trip.schedule_relationship.of(&TRIP_RELATIONSHIPS))?,
            delay: self.delay.number(),
            duplicate: duplicate.unwrap_or_default(),
            stops,
        })
    }
}

impl Stop<'_> {
    fn stated(&self) -> StopUpdate<'_> {
        let mut stop = StopUpdate {
            sequence: self.stop_sequence.number(),
            stop_id: &self.stop_id.0,
            arrival: self.arrival.as_ref().map(Times::stated).unwrap_or_default(),
            departure: self
                .departure
                .as_ref()
                .map(Times::stated)
                .unwrap_or_default(),
            relationship: stop_relationship(self.schedule_relationship.of(&STOP_RELATIONSHIPS)),
            ..StopUpdate::default()
        };
        if let Some(properties) = &self.stop_time_properties {
            stop.assigned_stop_id = &properties.assigned_stop_id.0;
            stop.no_pickup = properties.pickup_type.of(&SERVICE_AT_STOP) == NO_SERVICE_AT_STOP;
            stop.no_drop_off = properties.drop_off_type.of(&SERVICE_AT_STOP) == NO_SERVICE_AT_STOP;
        }
        stop
    }
}

impl Times<'_> {
    fn stated(&self) -> Event {
        Event {
            delay: self.delay.number(),
            time: self.time.number(),
            scheduled_time: self.scheduled_time.number(),
        }
    }
}

/// A value as text, since numbers come as strings and ids as numbers. Null is empty.
#[derive(Default)]
struct Scalar<'a>(Cow<'a, str>);

impl Scalar<'_> {
    fn number<T: TryFrom<i64>>(&self) -> Option<T> {
        if self.0.is_empty() {
            return None;
        }
        let fraction = || self.0.parse::<f64>().ok().filter(|it| it.is_finite());
        let whole = self.0.parse().ok().or_else(|| Some(fraction()? as i64))?;
        T::try_from(whole).ok()
    }

    /// The number of an enum's value. An absent one is 0, and an unknown one is no value's.
    fn of(&self, names: &[(&str, u64)]) -> u64 {
        if self.0.is_empty() {
            return 0;
        }
        let named = names
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(&self.0));
        let number = named.map(|(_, number)| *number).or_else(|| self.number());
        number.unwrap_or(u64::MAX)
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Scalar<'a> {
    fn deserialize<D: Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
        let written = <&RawValue>::deserialize(value)?.get();
        let quoted = written
            .strip_prefix('"')
            .and_then(|it| it.strip_suffix('"'));
        Ok(Self(match quoted {
            Some(text) if !text.contains('\\') => text.into(),
            Some(_) => Cow::Owned(serde_json::from_str(written).map_err(D::Error::custom)?),
            None if written == "null" => Cow::default(),
            None => written.into(),
        }))
    }
}

/// A list, which may be null or written as its only item.
#[derive(Default)]
struct Stops<'a>(Vec<Stop<'a>>);

impl<'de: 'a, 'a> Deserialize<'de> for Stops<'a> {
    fn deserialize<D: Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
        value.deserialize_any(StopsVisitor)
    }
}

struct StopsVisitor;

impl<'de> Visitor<'de> for StopsVisitor {
    type Value = Stops<'de>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a list of stop updates")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Stops::default())
    }

    fn visit_map<A: MapAccess<'de>>(self, only: A) -> Result<Self::Value, A::Error> {
        let stop = Stop::deserialize(MapAccessDeserializer::new(only))?;
        Ok(Stops(vec![stop]))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let mut stops = Vec::new();
        while let Some(stop) = items.next_element()? {
            if stops.len() == MAX_STOP_UPDATES {
                return Err(A::Error::custom("too many stop updates"));
            }
            stops.push(stop);
        }
        Ok(Stops(stops))
    }
}
