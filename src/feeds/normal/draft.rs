//! What a format hands over for one alert, and what can be wrong with it.

use std::collections::BTreeMap;

use jiff::Timestamp;
use linewatch_core::transit::{Effect, Id, Section, Selector, Severity, Topic};

use super::repetition::Repetition;

/// An alert as a format found it, with nothing cleaned or checked.
#[derive(Debug, Default)]
pub struct Draft {
    pub id: Option<String>,
    pub header: Vec<TaggedText>,
    pub description: Vec<TaggedText>,
    pub url: Vec<TaggedText>,
    pub effect: Effect,
    pub severity: Severity,
    /// The feed says that it is over.
    pub closed: bool,
    /// Not meant for the public. Only its id leaves the reader.
    pub staff_only: bool,
    pub selectors: Vec<Selector>,
    pub sections: Vec<Section>,
    /// What the feed calls its routes and stops, by id.
    pub route_names: BTreeMap<Id, String>,
    pub stop_names: BTreeMap<Id, String>,
    /// When it holds: the usual place for a format's times, as in `json_formats/cta.rs`. With no
    /// periods at all, it holds for as long as it is listed.
    pub active: Vec<Span>,
    /// When service is affected. If there are any, they count in place of `active`.
    pub impact: Vec<Span>,
    /// When riders may be told. They also stand in if `impact` and `active` are both empty.
    pub communication: Vec<Span>,
    /// Within its periods, it holds only on some days.
    pub repetition: Option<Repetition>,
    /// When the message lapses, which says nothing of when the trouble ends.
    pub valid_until: Option<Timestamp>,
    /// A time was left open, because it has no offset and the operator has no zone.
    pub has_time_without_zone: bool,
    /// A digest of the entry as it was sent. When it moves, the operator has edited the alert.
    pub source: u64,
    /// `None` leaves it to be worked out from the effect and the header.
    pub topic: Option<Topic>,
    pub estimated_end: bool,
    /// The entry has no selectors, so only its text says what is affected.
    pub scope_in_text: bool,
}

/// A header, description or link in one language.
#[derive(Debug, Default)]
pub struct TaggedText {
    pub text: String,
    /// A BCP 47 tag, or empty.
    pub language: String,
}

/// For a format that does not say which language a text is in.
pub fn untagged(texts: impl IntoIterator<Item = String>) -> Vec<TaggedText> {
    let tagged = |text| TaggedText {
        text,
        language: String::new(),
    };
    texts.into_iter().map(tagged).collect()
}

/// A period as written, supposedly in POSIX seconds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Span {
    pub start: Option<u64>,
    pub end: Option<u64>,
}

/// Something wrong with an entry, which was worked around.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Oddity {
    Unreadable,
    NoId,
    SharedId,
    NoHeader,
    BadUrl,
    Milliseconds,
    AbsurdTime,
    EndBeforeStart,
    TimeWithoutZone,
    StaffOnly,
}

impl Oddity {
    pub fn label(self) -> &'static str {
        match self {
            Self::Unreadable => "unreadable",
            Self::NoId => "no id, so one was made from the content",
            Self::SharedId => "a duplicate id, so a suffix was added",
            Self::NoHeader => "no header, so one was made",
            Self::BadUrl => "a link that is too long or not http(s), which was left out",
            Self::Milliseconds => "a time in milliseconds, which was converted",
            Self::AbsurdTime => "a time of zero or in the far past or future, which was left open",
            Self::EndBeforeStart => {
                "a period that does not end after it starts, which was repaired"
            }
            Self::TimeWithoutZone => {
                "a local time in no known zone, which was left open; set the operator's `timezone`"
            }
            Self::StaffOnly => "not meant for the public, and left out",
        }
    }
}
