//! Reads the bodies of one feed, poll after poll.

use linewatch_core::transit::Snapshot;

use super::listing::{Listing, Memory};
use super::{FeedError, body, detect};
use crate::config::Reading;

#[derive(Clone, Debug)]
pub struct Feed {
    pub format: &'static str,
    pub snapshot: Snapshot,
    /// Covers the entries as they were sent, but not their order, the feed's timestamp or our settings.
    pub digest: u64,
    pub warnings: Vec<String>,
}

/// Remembers the entries of the last good body, and decodes only those that differ.
pub struct Reader {
    reading: Reading,
    memory: Memory,
}

impl Reader {
    pub fn new(reading: Reading) -> Self {
        Self {
            reading,
            memory: Memory::default(),
        }
    }

    pub fn read(&mut self, body: &[u8]) -> Result<Feed, FeedError> {
        let unpacked = body::unpack(body, self.reading.max_size)?;
        let mut listing = Listing::new(&self.reading, &self.memory);
        let format = detect::read(&unpacked, &mut listing)?;
        let (feed, memory) = listing.finish(format)?;
        self.memory = memory;
        Ok(feed)
    }
}
