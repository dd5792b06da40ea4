//! GTFS-Realtime service alerts, in both encodings.

mod binary;
mod extensions;
mod json;
mod json_alert;
mod schema;

pub use binary::{read as read_binary, split_stamp};
pub use json::read as read_json;

pub const NAME: &str = "gtfs-rt";
