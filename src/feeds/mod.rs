//! Fetches operators' feeds and reads them into alerts and predictions.
//!
//! A format splits a body into entries, and hands each to a [`listing::Listing`] with a way to
//! decode it into a [`normal::Draft`]. Cleaning, ids, digests and warnings are the same for every
//! format.
//!
//! A format must return an error when the operator reports one, and when the list of alerts is
//! missing, since an empty snapshot ends incidents. CONTRIBUTING.md has the steps to add one.

mod bart;
mod body;
mod body_digest;
mod corrections;
mod detect;
mod digest_form;
mod element;
mod error;
mod fetch;
mod gtfs_rt;
mod interpreter;
mod json;
mod json_formats;
mod json_split;
mod listing;
mod local_time;
mod normal;
pub mod probe;
mod redirect;
mod respelling;
mod siri;
#[cfg(test)]
mod tests;
pub mod timetable;
mod trips;
mod wrong_body;
mod xml;

pub use body::is_packed;
pub use body_digest::body_digest;
pub use error::FeedError;
pub use fetch::{open, open_page, open_trips};
pub use interpreter::Interpreter;
pub use listing::Feed;
pub use siri::pages::may_have_pages;
pub use trips::{glance_at_trips, predict, read_trips};
