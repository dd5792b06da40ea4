//! Reads the bodies of one feed, poll after poll, with its operator's settings and timetable.

use linewatch_core::transit::Network;

use super::body::{self, Content};
use super::corrections::Corrections;
use super::digest_form::DigestForm;
use super::error::FeedError;
use super::listing::{Feed, KnownEntries, Listing};
use super::{detect, wrong_body};
use crate::config::Reading;

/// Remembers the entries of the last good body, and decodes only those that differ.
pub struct Interpreter {
    reading: Reading,
    known: KnownEntries,
    /// The same, of a body that is also read in its digest form.
    known_in_digest_form: KnownEntries,
    corrections: Corrections,
}

impl Interpreter {
    pub fn new(reading: &Reading, network: &Network) -> Self {
        let timezone = reading.zone(network);
        Self {
            reading: Reading {
                timezone,
                ..reading.clone()
            },
            known: KnownEntries::default(),
            known_in_digest_form: KnownEntries::default(),
            corrections: Corrections::new(reading.rules.clone(), network),
        }
    }

    /// `content_type` is the HTTP header that the body came with. `network` is the one that it was
    /// made with, which it does not keep, so that the cache of timetables can drop it.
    pub fn read(
        &mut self,
        body: &[u8],
        content_type: Option<&str>,
        network: &Network,
    ) -> Result<Feed, FeedError> {
        let body = body::unpack(body, self.reading.max_size)?;
        wrong_body::refuse_other_files(&body)?;
        let (content, digest_form) = Content::of(&body, content_type);

        let mut listing = Listing::new(&self.reading, &self.known, digest_form);
        let format = detect::read(&content, &mut listing);
        let format = format.map_err(|error| error.without(&self.reading.secrets))?;
        if let Some(content) = Content::in_digest_form(&body, content_type) {
            let known = &self.known_in_digest_form;
            let mut for_ids = Listing::new(&self.reading, known, DigestForm::default());
            if detect::read(&content, &mut for_ids).is_ok() {
                self.known_in_digest_form = listing.identify_as(for_ids);
            }
        }
        let (mut feed, known) = listing.finish(format)?;
        self.known = known;
        self.corrections.apply(&mut feed.snapshot, network);
        Ok(feed)
    }
}
