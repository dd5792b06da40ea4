//! Whole bodies and whole fetches.

mod encodings;
mod fetching;
mod json;
mod malformed;
mod reading;
mod support;
mod translations;
mod trips;
mod xml;
