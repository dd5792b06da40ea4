//! The parts of gtfs-realtime.proto that alerts use.
//!
//! Strings are declared as bytes, so that one bad character does not make an alert unreadable.
//! A message that is marked `required` here reads as empty when it is absent.

use bytes::Bytes;
use linewatch_core::transit::{Effect, Severity};
use prost::Message;

/// The specification's values, which it numbers from 1.
pub const EFFECTS: [(&str, Effect); 11] = [
    ("NO_SERVICE", Effect::NoService),
    ("REDUCED_SERVICE", Effect::ReducedService),
    ("SIGNIFICANT_DELAYS", Effect::Delays),
    ("DETOUR", Effect::Detour),
    ("ADDITIONAL_SERVICE", Effect::AdditionalService),
    ("MODIFIED_SERVICE", Effect::ModifiedService),
    ("OTHER_EFFECT", Effect::Other),
    ("UNKNOWN_EFFECT", Effect::Unknown),
    ("STOP_MOVED", Effect::StopMoved),
    ("NO_EFFECT", Effect::Nothing),
    ("ACCESSIBILITY_ISSUE", Effect::AccessibilityIssue),
];
pub const SEVERITIES: [(&str, Severity); 4] = [
    ("UNKNOWN_SEVERITY", Severity::Unknown),
    ("INFO", Severity::Info),
    ("WARNING", Severity::Warning),
    ("SEVERE", Severity::Severe),
];
pub const DIFFERENTIAL: u64 = 1;

/// An alert with more selectors, periods or translations than this is unreadable.
pub const MAX_REPEATS: usize = 20_000;

/// A value from a later specification reads as unknown.
pub fn numbered<T: Copy + Default>(values: &[(&str, T)], number: u64) -> T {
    let found = (1..).zip(values).find(|(at, _)| *at == number);
    found.map(|(_, (_, value))| *value).unwrap_or_default()
}

#[derive(Message)]
pub struct FeedHeader {
    #[prost(bytes = "bytes", optional, tag = "1")]
    pub gtfs_realtime_version: Option<Bytes>,
    #[prost(uint64, tag = "2")]
    pub incrementality: u64,
    #[prost(uint64, optional, tag = "3")]
    pub timestamp: Option<u64>,
}

#[derive(Message)]
pub struct FeedEntity {
    #[prost(bytes = "bytes", optional, tag = "1")]
    pub id: Option<Bytes>,
    #[prost(bool, tag = "2")]
    pub is_deleted: bool,
    /// An [`Alert`], which is decoded once its lists are known to be within the limit.
    #[prost(bytes = "bytes", optional, tag = "5")]
    pub alert: Option<Bytes>,
}

impl FeedEntity {
    /// A trip update, a vehicle, a shape, a stop, trip modifications or an extension. An entity
    /// with neither these nor an alert is damaged.
    pub fn is_other_content(tag: u64) -> bool {
        matches!(tag, 3 | 4 | 6..=8 | 1000..=1999 | 9000..=9999)
    }
}

#[derive(Message)]
pub struct Alert {
    #[prost(message, repeated, tag = "1")]
    pub active_period: Vec<TimeRange>,
    #[prost(message, repeated, tag = "2")]
    pub communication_period: Vec<TimeRange>,
    #[prost(message, repeated, tag = "3")]
    pub impact_period: Vec<TimeRange>,
    #[prost(message, repeated, tag = "5")]
    pub informed_entity: Vec<EntitySelector>,
    #[prost(uint64, tag = "7")]
    pub effect: u64,
    #[prost(message, required, tag = "8")]
    pub url: TranslatedString,
    #[prost(message, required, tag = "10")]
    pub header_text: TranslatedString,
    #[prost(message, required, tag = "11")]
    pub description_text: TranslatedString,
    #[prost(uint64, tag = "14")]
    pub severity_level: u64,
}

impl Alert {
    /// The fields that hold a [`TranslatedString`], that of [`EffectDetail`] included.
    pub const TEXT_TAGS: [u64; 4] = [8, 10, 11, 18];
}

/// One more field of an alert. It is decoded apart, since the alert is of use without it.
#[derive(Message)]
pub struct EffectDetail {
    #[prost(message, required, tag = "18")]
    pub effect_detail: TranslatedString,
}

/// MTA's extension of an alert. It is decoded apart, since others use its number for other things.
#[derive(Message)]
pub struct MercuryExtension {
    #[prost(message, required, tag = "1001")]
    pub mercury_alert: MercuryAlert,
}

#[derive(Message)]
pub struct MercuryAlert {
    #[prost(bytes = "bytes", optional, tag = "3")]
    pub alert_type: Option<Bytes>,
}

#[derive(Message)]
pub struct TimeRange {
    #[prost(uint64, optional, tag = "1")]
    pub start: Option<u64>,
    #[prost(uint64, optional, tag = "2")]
    pub end: Option<u64>,
}

#[derive(Message)]
pub struct EntitySelector {
    #[prost(bytes = "bytes", tag = "1")]
    pub agency_id: Bytes,
    #[prost(bytes = "bytes", tag = "2")]
    pub route_id: Bytes,
    #[prost(int32, optional, tag = "3")]
    pub route_type: Option<i32>,
    #[prost(message, required, tag = "4")]
    pub trip: TripDescriptor,
    #[prost(bytes = "bytes", tag = "5")]
    pub stop_id: Bytes,
    #[prost(uint32, optional, tag = "6")]
    pub direction_id: Option<u32>,
}

#[derive(Message)]
pub struct TripDescriptor {
    #[prost(bytes = "bytes", tag = "1")]
    pub trip_id: Bytes,
    #[prost(bytes = "bytes", tag = "2")]
    pub start_time: Bytes,
    #[prost(bytes = "bytes", tag = "3")]
    pub start_date: Bytes,
    #[prost(bytes = "bytes", tag = "5")]
    pub route_id: Bytes,
    #[prost(uint32, optional, tag = "6")]
    pub direction_id: Option<u32>,
}

#[derive(Message)]
pub struct TranslatedString {
    #[prost(message, repeated, tag = "1")]
    pub translation: Vec<Translation>,
}

#[derive(Message)]
pub struct Translation {
    #[prost(bytes = "bytes", tag = "1")]
    pub text: Bytes,
    #[prost(bytes = "bytes", tag = "2")]
    pub language: Bytes,
}
