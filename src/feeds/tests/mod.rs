//! Whole bodies and whole fetches.

mod fetching;
mod json;
mod reading;
mod xml;

use linewatch_core::transit::Length;

use crate::config::{Cadence, OperatorConfig, Reading};

pub fn operator(url: &str) -> OperatorConfig {
    OperatorConfig {
        id: "metro".to_owned(),
        name: "Metro".to_owned(),
        url: url.to_owned().try_into().unwrap(),
        headers: [("x-api-key".to_owned(), "hunter2".to_owned().into())].into(),
        interval: Length::seconds(60),
        timeout: Length::seconds(20),
        gtfs: None,
        budget: None,
        cadence: Cadence::Steady,
        reading: Reading::default(),
    }
}
