//! Whole bodies and whole fetches.

mod encodings;
mod fetching;
mod json;
mod malformed;
mod reading;
mod siri;
mod siri_scope;
mod support;
mod translations;
mod trips;
mod xml;
