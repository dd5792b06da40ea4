//! Fetches operators' feeds and reads them into alerts.
//!
//! A format splits a body into entries and hands each to a [`listing::Listing`], with a way to decode it into a
//! [`normal::Draft`]. Cleaning, ids, digests and warnings are the same for every format.

mod body;
mod error;
mod fetch;
mod gtfs_rt;
mod listing;
mod normal;
mod reader;
mod redirect;
#[cfg(test)]
mod tests;

pub use error::{FeedError, FetchError};
pub use fetch::{Opened, Validators, open};
pub use reader::{Feed, Reader};
