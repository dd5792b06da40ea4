//! The vocabulary of transit: alerts, periods, selectors, routes and stops. Pure.

mod agencies;
#[cfg(test)]
mod agencies_tests;
mod alert;
pub mod calendar;
mod directory;
mod effect;
mod extent;
mod feed_ids;
mod footprint;
mod hubs;
mod importance;
mod lookup;
mod mode;
mod names;
mod network;
mod period;
mod places;
mod published_names;
mod reused_ids;
mod running;
pub mod schedule;
mod seen_routes;
mod sharing;
mod signs;
mod spellings;
pub mod text;
mod time;
mod timetable;
mod topic;
#[cfg(test)]
mod topic_tests;
mod translation;
mod trouble;

pub use agencies::{Agencies, Share};
pub use alert::{Alert, Entry, FROZEN_AFTER, FeedId, Id, Section, Selector, Snapshot, Text};
pub use calendar::{Lapse, ServiceDays, service_day_start};
pub use directory::{Directory, Found, Listing, MissingKey, NamedBy};
pub use effect::{Effect, Severity};
pub use extent::Extent;
pub use importance::Importance;
pub use lookup::{NameError, Named};
pub use mode::Mode;
pub use names::{fits_id, is_part_of, key as name_key};
pub use network::{Network, Pattern, Position, Route, StationChange, Stop};
pub use period::Period;
pub use places::{Likeness, METRES_A_SECOND, Namesakes, ONE_PLACE_METRES};
pub use reused_ids::{ReusedIds, id_in_archive, published_id};
pub use running::{RunningDays, Spell};
pub use schedule::{Call, Passage, Ride, Run, Schedule, Trip};
pub use seen_routes::SeenRoutes;
pub(crate) use sharing::Pool;
pub use spellings::{Fit, Spelling};
pub use time::{Length, PLAUSIBLE_SECONDS, Zone};
pub use timetable::Timetable;
pub use topic::Topic;
pub use translation::{Language, Link, Translation};
pub use trouble::Trouble;

pub use alert::is_default;
