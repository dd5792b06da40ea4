//! Loads and validates the configuration file.

mod alert_feeds;
mod budget;
pub mod catalog;
#[cfg(test)]
mod catalog_tests;
pub mod channel;
mod checks;
mod credit;
mod destination;
mod environment;
mod error;
mod feed_keys;
mod format;
mod known_secrets;
mod load;
mod location;
mod mail;
pub mod mapping;
mod model;
mod name_problems;
mod operator;
mod pieces;
mod rules;
mod secret;
mod settings;
mod size;
mod slack;
mod teams;
#[cfg(test)]
mod tests;
mod timetable_file;
mod trip_feed;

pub use catalog::Catalog;
pub use channel::DestinationKind;
pub use credit::Credit;
pub use destination::{DestinationConfig, Installation, Target};
pub use error::{ConfigError, Fault};
pub use format::Format;
pub use known_secrets::KnownSecrets;
pub use load::{Part, load, load_part, parse, without_file};
pub use location::Location;
pub use mail::{Encryption, Mail, MailAddress, Relay};
pub use mapping::Mapping;
pub use model::Config;
pub use operator::{OperatorConfig, Reading};
pub use rules::{Rules, SharedFeed};
pub use secret::{Secret, SecretUrl};
pub use settings::{Cluster, Database, Server};
pub use size::Size;
pub use slack::Slack;
pub use teams::Teams;
pub use timetable_file::TimetableFile;
pub use trip_feed::TripFeed;
