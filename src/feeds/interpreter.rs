//! A feed's reader together with what its operator's settings and static GTFS add.

use linewatch_core::transit::Network;

use super::corrections::Corrections;
use crate::config::Reading;
use crate::feeds::{Feed, FeedError, Reader};

pub struct Interpreter {
    reader: Reader,
    corrections: Corrections,
}

impl Interpreter {
    pub fn new(reading: &Reading, network: &Network) -> Self {
        let timezone = reading.timezone.clone().or_else(|| network.zone());
        Self {
            reader: Reader::new(Reading {
                timezone,
                ..reading.clone()
            }),
            corrections: Corrections::new(reading.rules.clone(), network),
        }
    }

    pub fn read(&mut self, body: &[u8], _content_type: Option<&str>) -> Result<Feed, FeedError> {
        let mut feed = self.reader.read(body)?;
        self.corrections.apply(&mut feed.snapshot);
        Ok(feed)
    }
}
