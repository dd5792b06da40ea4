//! GTFS-Realtime service alerts, in both encodings.

mod binary;
mod extensions;
mod json;
mod json_alert;
mod wire;

pub use binary::split_stamp;

use linewatch_core::transit::{Effect, Severity};

use super::FeedError;
use super::body::{self, Content};
use super::listing::Listing;

pub const NAME: &str = "gtfs-rt";

/// The specification's values, which it numbers from 1.
const EFFECTS: [(&str, Effect); 11] = [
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
const SEVERITIES: [(&str, Severity); 4] = [
    ("UNKNOWN_SEVERITY", Severity::Unknown),
    ("INFO", Severity::Info),
    ("WARNING", Severity::Warning),
    ("SEVERE", Severity::Severe),
];
const DIFFERENTIAL: u64 = 1;

/// An alert with more selectors, periods or translations than this is unreadable.
const MAX_REPEATS: usize = 20_000;

pub fn read(content: &Content, listing: &mut Listing) -> Result<(), FeedError> {
    match content {
        Content::Binary(bytes) => binary::read(bytes, listing),
        Content::Text(text) if text.trim_start().starts_with('{') => json::read(text, listing),
        Content::Text(text) => Err(body::refuse(text)),
    }
}

/// A value from a later specification reads as unknown.
fn numbered<T: Copy + Default>(values: &[(&str, T)], number: u64) -> T {
    (1..)
        .zip(values)
        .find(|(at, _)| *at == number)
        .map(|(_, (_, value))| *value)
        .unwrap_or_default()
}
