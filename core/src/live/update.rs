//! One trip update as a feed states it, in either encoding. An absent text is empty.

use jiff::civil::Date;

use crate::transit::PLAUSIBLE_SECONDS;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TripUpdate<'a> {
    pub trip_id: &'a str,
    pub route_id: &'a str,
    pub direction: Option<u8>,
    pub start_date: Option<Date>,
    /// In seconds of the service day.
    pub start_time: Option<i32>,
    pub relationship: Relationship,
    /// Of the whole trip, in seconds.
    pub delay: Option<i32>,
    pub duplicate: Duplicate<'a>,
    pub stops: &'a [StopUpdate<'a>],
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Relationship {
    #[default]
    Scheduled,
    Added,
    Unscheduled,
    Cancelled,
    Replacement,
    Duplicated,
    Deleted,
    New,
}

/// From `trip_properties`: the copy that a duplicated trip makes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Duplicate<'a> {
    pub trip_id: &'a str,
    pub start_date: Option<Date>,
    pub start_time: Option<i32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct StopUpdate<'a> {
    pub sequence: Option<u32>,
    pub stop_id: &'a str,
    pub assigned_stop_id: &'a str,
    pub arrival: Event,
    pub departure: Event,
    pub relationship: StopRelationship,
    /// `stop_time_properties` says that nobody is taken on.
    pub no_pickup: bool,
    pub no_drop_off: bool,
}

impl<'a> StopUpdate<'a> {
    /// The stop that it names, if any.
    pub(super) fn id(&self) -> Option<&'a str> {
        let ids = [self.stop_id, self.assigned_stop_id];
        ids.into_iter().find(|id| !id.is_empty())
    }
}

/// An unscheduled stop counts as scheduled, since only its times matter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StopRelationship {
    #[default]
    Scheduled,
    Skipped,
    NoData,
}

/// In seconds. The times are POSIX.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Event {
    pub delay: Option<i32>,
    pub time: Option<i64>,
    pub scheduled_time: Option<i64>,
}

impl Event {
    /// Some feeds write 0 or -1 for a time that they do not have.
    pub(super) fn known_time(self) -> Option<i64> {
        self.time.filter(|time| PLAUSIBLE_SECONDS.contains(time))
    }

    pub(super) fn known_scheduled_time(self) -> Option<i64> {
        self.scheduled_time
            .filter(|time| PLAUSIBLE_SECONDS.contains(time))
    }

    /// A time outranks a delay.
    pub(super) fn delay_from(self, scheduled: i64) -> Option<i32> {
        match self.known_time() {
            Some(time) => i32::try_from(time - scheduled).ok(),
            None => self.delay,
        }
    }
}
