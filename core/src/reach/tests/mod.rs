//! Alerts in each language, on an invented network.

mod languages;
mod large;
mod network;
mod no_selectors;
mod properties;
mod rules;
mod sections;
