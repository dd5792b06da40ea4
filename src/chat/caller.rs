//! Who is speaking, and where.

use linewatch_core::conversation::Speaker;

use crate::store::{Participant, StoredDestination};

/// It must be built from a verified request alone, and never from a button's or a form's values.
#[derive(Clone, Debug)]
pub struct Caller {
    /// The person's own conversation with the bot, or else the channel.
    pub destination: StoredDestination,
    /// `slack:TEAM:USER` or `teams:TENANT:USER`, the same wherever they speak.
    pub person: String,
    pub speaker: Speaker,
}

impl Caller {
    pub(super) fn participant(&self) -> Participant<'_> {
        Participant {
            place: &self.destination,
            person: &self.person,
            is_personal: self.speaker.is_personal,
        }
    }
}
