//! Why a plan came out as it did.

use jiff::Timestamp;

use super::Kind;
use crate::transit::{Effect, Topic};

#[derive(Clone, Debug, PartialEq)]
pub struct Finding<'a> {
    pub incident: &'a str,
    /// `None` for the conclusion about the destination as a whole.
    pub subscription: Option<&'a str>,
    pub reason: Reason,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Reason {
    Matches,
    Mismatch(Mismatch),
    NothingMatches,
    Muted,
    Paused(Timestamp),
    /// The operator's communication period has not begun, or is over.
    Embargoed(Option<Timestamp>),
    WindowClosed(Option<Timestamp>),
    /// Its impact falls in neither this window nor the next.
    MissesWindow(Option<Timestamp>),
    /// The heads-up is given, and the reminder waits for the impact.
    AwaitsImpact(Option<Timestamp>),
    /// Planned work, which waits for the daily briefing or its own start.
    Planned(Timestamp),
    Night(Timestamp),
    Flapping(Timestamp),
    /// Its last period is over, though the feed has not yet confirmed it.
    Past,
    EndedUntold,
    EndedQuietly,
    UpToDate(Timestamp),
    Owed(Kind),
}

/// Ordered from the furthest miss to the nearest, which explains best.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mismatch {
    OtherRoute,
    OperatorWide,
    OtherStop,
    OtherDirection,
    NotNamed,
    AwaitsNames,
    Topic(Topic),
    MildEffect(Effect),
    LowSeverity,
    Excluded(String),
}

impl Reason {
    /// When the passing of time alone could overturn it.
    pub fn lapses(&self) -> Option<Timestamp> {
        match *self {
            Self::Paused(at) | Self::Planned(at) | Self::Night(at) | Self::Flapping(at) => Some(at),
            Self::Embargoed(at)
            | Self::WindowClosed(at)
            | Self::MissesWindow(at)
            | Self::AwaitsImpact(at) => at,
            _ => None,
        }
    }
}
