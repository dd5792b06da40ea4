//! Commuters subscribe themselves. Slack and Teams share one command language and one set of handlers, and differ
//! only in transport and rendering.

mod commutes;
mod handlers;
mod questions;
mod subscribe;
mod suggest;
mod unsubscribe;

use linewatch_core::transit::Zone;

pub use commutes::Commute;
pub use linewatch_core::conversation::{Command, SubscribeRequest};
pub use suggest::NameKind;

use crate::store::StoredDestination;

pub const DATABASE_APOLOGY: &str =
    "I cannot reach my database just now. Please try again in a minute.";

/// Who is asking, and where. A transport builds it from a verified request alone, and handlers touch no other place.
#[derive(Clone, Debug)]
pub struct Caller {
    /// The person's own conversation with the bot, or else the channel.
    pub place: StoredDestination,
    pub is_personal: bool,
    pub timezone: Option<Zone>,
    /// What people type before a command: "/commute " or nothing.
    pub prefix: &'static str,
}

/// Plain text. It may hold feed text and what the person typed, so transports must not read markup in it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    pub text: String,
    /// What the caller changed, in words that follow their name. In a channel it is announced to everyone.
    pub change: Option<String>,
    /// The transport should offer its subscribe form.
    pub offers_form: bool,
}

impl From<String> for Reply {
    fn from(text: String) -> Self {
        Self {
            text,
            ..Self::default()
        }
    }
}
