//! What the two encodings of trip updates have in common.

use linewatch_core::live::{Relationship, StopRelationship, TripUpdate};

use crate::feeds::error::FeedError;

/// No trip of a timetable has more calls. An update with more is damaged.
pub const MAX_STOP_UPDATES: usize = 2_000;
/// `NONE`, as a `pickup_type` or a `drop_off_type`.
pub const NO_SERVICE_AT_STOP: u64 = 1;

pub enum TripEntity<'a> {
    Update(TripUpdate<'a>),
    /// A vehicle, an alert or the like.
    Other,
}

/// Gets each entity of a feed, or `None` for a damaged one. An error ends the reading.
pub type TakeTrip<'a> = &'a mut dyn FnMut(Option<TripEntity>) -> Result<(), FeedError>;

/// `None` for a value of a later specification, which may say that the trip does not run.
pub fn trip_relationship(number: u64) -> Option<Relationship> {
    Some(match number {
        0 => Relationship::Scheduled,
        1 => Relationship::Added,
        2 => Relationship::Unscheduled,
        3 => Relationship::Cancelled,
        5 => Relationship::Replacement,
        6 => Relationship::Duplicated,
        7 => Relationship::Deleted,
        8 => Relationship::New,
        _ => return None,
    })
}

/// Of a stop with a value of a later specification, nothing is known.
pub fn stop_relationship(number: u64) -> StopRelationship {
    match number {
        0 | 3 => StopRelationship::Scheduled,
        1 => StopRelationship::Skipped,
        _ => StopRelationship::NoData,
    }
}
