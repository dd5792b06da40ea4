//! GTFS-Realtime service alerts and trip updates, in both encodings.

mod binary;
mod extensions;
mod json;
mod json_alert;
mod schema;
mod trip_binary;
mod trip_json;
mod trip_schema;
mod wire;

pub use binary::{read as read_binary, split_stamp};
pub use json::read as read_json;
pub use trip_binary::read as read_binary_trips;
pub use trip_json::read as read_json_trips;
pub use trip_schema::TripEntity;
