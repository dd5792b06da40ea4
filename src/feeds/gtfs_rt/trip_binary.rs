//! A trip update in protobuf. Its texts stay in the body, so nothing is allocated for a trip.
//!
//! The numbers are the tags of gtfs-realtime.proto. `None` means that the entity is damaged.

use linewatch_core::live::{Duplicate, Event, StopUpdate, TripUpdate};
use linewatch_core::transit::calendar::{parse_service_date, parse_service_time};

use super::binary;
use super::schema::FeedEntity;
use super::trip_schema::{
    MAX_STOP_UPDATES, NO_SERVICE_AT_STOP, TakeTrip, TripEntity, stop_relationship,
    trip_relationship,
};
use super::wire::Value::{Bytes, Number};
use super::wire::next_field;
use crate::feeds::error::FeedError;

/// Returns the header's time.
pub fn read(body: &[u8], take: TakeTrip) -> Result<Option<u64>, FeedError> {
    let mut stops = Vec::new();
    binary::each_entity(body, |entity| take(read_entity(entity, &mut stops)))
}

/// `stops` is room for the stop updates, which serves trip after trip.
fn read_entity<'s, 'a>(
    mut entity: &'a [u8],
    stops: &'s mut Vec<StopUpdate<'a>>,
) -> Option<TripEntity<'s>> {
    let mut update = None;
    let mut is_deleted = false;
    let mut holds_other_content = false;
    while !entity.is_empty() {
        match next_field(&mut entity)? {
            (2, Number(flag)) => is_deleted = flag != 0,
            (3, Bytes(message)) => update = Some(message),
            (tag, _) => holds_other_content |= tag == 5 || FeedEntity::is_other_content(tag),
        }
    }
    match update {
        Some(message) if !is_deleted => trip_update(message, stops).map(TripEntity::Update),
        _ => (is_deleted || holds_other_content).then_some(TripEntity::Other),
    }
}

fn trip_update<'s, 'a>(
    mut message: &'a [u8],
    stops: &'s mut Vec<StopUpdate<'a>>,
) -> Option<TripUpdate<'s>> {
    let mut update = TripUpdate::default();
    stops.clear();
    while !message.is_empty() {
        match next_field(&mut message)? {
            (1, Bytes(descriptor)) => read_descriptor(descriptor, &mut update)?,
            (2, Bytes(_)) if stops.len() == MAX_STOP_UPDATES => return None,
            (2, Bytes(stop)) => {
                stops.push(StopUpdate::default());
                read_stop(stop, stops.last_mut()?)?;
            }
            (5, Number(delay)) => update.delay = Some(delay as i32),
            (6, Bytes(properties)) => update.duplicate = duplicate(properties)?,
            _ => {}
        }
    }
    update.stops = stops;
    Some(update)
}

fn read_descriptor<'a>(mut message: &'a [u8], update: &mut TripUpdate<'a>) -> Option<()> {
    while !message.is_empty() {
        match next_field(&mut message)? {
            (1, Bytes(id)) => update.trip_id = text(id),
            (2, Bytes(time)) => update.start_time = parse_service_time(text(time)),
            (3, Bytes(date)) => update.start_date = parse_service_date(text(date)),
            (4, Number(number)) => update.relationship = trip_relationship(number)?,
            (5, Bytes(id)) => update.route_id = text(id),
            (6, Number(direction)) => update.direction = direction.try_into().ok(),
            _ => {}
        }
    }
    Some(())
}

fn duplicate(mut message: &[u8]) -> Option<Duplicate<'_>> {
    let mut copy = Duplicate::default();
    while !message.is_empty() {
        match next_field(&mut message)? {
            (1, Bytes(id)) => copy.trip_id = text(id),
            (2, Bytes(date)) => copy.start_date = parse_service_date(text(date)),
            (3, Bytes(time)) => copy.start_time = parse_service_time(text(time)),
            _ => {}
        }
    }
    Some(copy)
}

fn read_stop<'a>(mut message: &'a [u8], stop: &mut StopUpdate<'a>) -> Option<()> {
    while !message.is_empty() {
        match next_field(&mut message)? {
            (1, Number(sequence)) => stop.sequence = sequence.try_into().ok(),
            (2, Bytes(event)) => read_event(event, &mut stop.arrival)?,
            (3, Bytes(event)) => read_event(event, &mut stop.departure)?,
            (4, Bytes(id)) => stop.stop_id = text(id),
            (5, Number(number)) => stop.relationship = stop_relationship(number),
            (6, Bytes(properties)) => read_stop_properties(properties, stop)?,
            _ => {}
        }
    }
    Some(())
}

#[inline(always)]
fn read_event(mut message: &[u8], event: &mut Event) -> Option<()> {
    while !message.is_empty() {
        match next_field(&mut message)? {
            (1, Number(delay)) => event.delay = Some(delay as i32),
            (2, Number(time)) => event.time = Some(time as i64),
            (4, Number(time)) => event.scheduled_time = Some(time as i64),
            _ => {}
        }
    }
    Some(())
}

fn read_stop_properties<'a>(mut message: &'a [u8], stop: &mut StopUpdate<'a>) -> Option<()> {
    while !message.is_empty() {
        match next_field(&mut message)? {
            (1, Bytes(id)) => stop.assigned_stop_id = text(id),
            (3, Number(kind)) => stop.no_pickup = kind == NO_SERVICE_AT_STOP,
            (4, Number(kind)) => stop.no_drop_off = kind == NO_SERVICE_AT_STOP,
            _ => {}
        }
    }
    Some(())
}

/// An id that is not UTF-8 reads as one that no timetable has.
fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap_or("\u{fffd}")
}
