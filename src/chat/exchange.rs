//! Who gives a command, and what they are told in return.

use linewatch_actors::ports::StoreError;
use linewatch_core::transit::Zone;

use crate::store::StoredDestination;

/// Who is asking, and where. It must be built from a verified request alone.
#[derive(Clone, Debug)]
pub struct Caller {
    /// The person's own conversation with the bot, or else the channel.
    pub destination: StoredDestination,
    pub is_personal: bool,
    pub timezone: Option<Zone>,
    /// What people type before a command, such as "/commute ".
    pub prefix: &'static str,
}

/// Plain text. It may hold feed text and what the person typed, so it must not be read as markup.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    /// The answer itself.
    pub main: String,
    /// Cautions and hints, which follow on lines of their own.
    pub notes: Vec<String>,
    /// What the caller changed, in words that follow their name, to be announced in a channel.
    pub change: Option<String>,
    /// The change shows where or when the caller travels, so it is announced without their name.
    pub is_anonymous: bool,
    /// Whether to offer the subscribe form too.
    pub offers_form: bool,
    /// For a refused subscription, the key to correct, such as "routes".
    pub key_at_fault: Option<&'static str>,
}

pub type Answer = Result<Reply, StoreError>;

impl Reply {
    pub fn new(main: impl Into<String>) -> Self {
        Self {
            main: main.into(),
            ..Self::default()
        }
    }

    pub fn changed(main: impl Into<String>, change: impl Into<String>) -> Self {
        Self {
            change: Some(change.into()),
            ..Self::new(main)
        }
    }

    pub fn with_form(main: String) -> Self {
        Self {
            offers_form: true,
            ..Self::new(main)
        }
    }

    /// The answer and its notes.
    pub fn text(&self) -> String {
        let mut lines = vec![self.main.clone()];
        lines.extend_from_slice(&self.notes);
        lines.join("\n")
    }
}
