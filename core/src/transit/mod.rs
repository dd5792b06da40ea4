//! The vocabulary of transit: alerts, periods, selectors, routes and stops. Pure.

mod alert;
pub mod calendar;
mod effect;
mod lookup;
mod names;
mod network;
mod period;
pub mod schedule;
mod seen_routes;
mod sharing;
pub mod text;
mod time;
mod topic;

pub use alert::{Alert, Entry, FROZEN_AFTER, FeedId, Id, Selector, Snapshot, Translation};
pub use calendar::{Lapse, ServiceDays, service_day_start};
pub use effect::{Effect, Severity};
pub use lookup::{NameError, Named};
pub use names::{fits_id, is_part_of, key as name_key};
pub use network::{Network, Pattern, Position, Route, Stop};
pub use period::Period;
pub use schedule::{Call, Schedule, Trip};
pub use seen_routes::SeenRoutes;
pub use time::{Length, Zone};
pub use topic::Topic;

pub use alert::is_default;
