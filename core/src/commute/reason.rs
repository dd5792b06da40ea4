//! The kinds of message that a destination can be owed, and the reasons why one is owed or not.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::level::Level;
use crate::incident::Hold;
use crate::transit::{Effect, Importance, Topic};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    New,
    Update,
    Reminder,
    Cleared,
    Briefing,
    /// The first message is rewritten, and nobody is notified.
    Edit,
    FeedDown,
    FeedRecovered,
    /// The timetable lacks a route or stop that a subscription names.
    NamesMissing,
    /// The timetable has run out, or has not begun.
    TimetableLapsed,
    /// How a ride stands, at the time that its rider asked for.
    Report,
    /// The rider's own train loses them time, or no longer does.
    Trip,
    /// A chat service refuses the app itself.
    SendingHeld,
    /// It no longer does.
    SendingResumed,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::New => "new",
            Self::Update => "update",
            Self::Reminder => "reminder",
            Self::Cleared => "cleared",
            Self::Briefing => "briefing",
            Self::Edit => "edit",
            Self::FeedDown => "feed-down",
            Self::FeedRecovered => "feed-recovered",
            Self::NamesMissing => "names-missing",
            Self::TimetableLapsed => "timetable-lapsed",
            Self::Report => "report",
            Self::Trip => "trip",
            Self::SendingHeld => "sending-held",
            Self::SendingResumed => "sending-resumed",
        }
    }
}

/// What a plan concluded about one incident. `why` puts it into words.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding<'a> {
    pub incident: &'a str,
    /// `None` for the conclusion about the destination as a whole.
    pub subscription: Option<&'a str>,
    pub reason: Reason,
}

/// A time in a variant is when it stops holding, except in `UpToDate`.
#[derive(Clone, Debug, PartialEq)]
pub enum Reason {
    Matches,
    Mismatch(Mismatch),
    NothingMatches,
    Muted,
    /// It matches, and is of too little importance for the subscription's level.
    BelowLevel(Level, Importance),
    /// The same words are told in the thread of another incident.
    Twin(Option<Timestamp>),
    /// It only cancels trains that messages about the rider's own train have told as cancelled.
    ToldAsTrip,
    /// It may be about to be told so.
    AwaitsTrip(Timestamp),
    Paused(Timestamp),
    /// The operator's communication period has not begun, or is over.
    Embargoed(Option<Timestamp>),
    WindowClosed(Option<Timestamp>),
    /// The timetable, which names the zone of the windows, is still loading.
    AwaitsZone(Option<Timestamp>),
    /// Its impact falls in neither this window nor the next.
    MissesWindow(Option<Timestamp>),
    /// The heads-up is given, and the reminder waits for the impact.
    AwaitsImpact(Option<Timestamp>),
    /// Planned work, which waits for the daily briefing or its own start.
    Planned(Timestamp),
    Night(Timestamp),
    /// The only changes are to parts that keep changing.
    Churn(Hold),
    /// It seems to be over, but may well be back with a later poll.
    MayReturn(Timestamp),
    /// The feed has lacked it for so many polls in a row, of those that would end it.
    Missing {
        polls: u32,
        needed: u32,
    },
    /// Its last period is over, though the feed has not yet confirmed it.
    Past,
    EndedUntold,
    EndedQuietly,
    /// Nothing worth a message has changed since the notification at this time.
    UpToDate(Timestamp),
    Owed(Kind),
}

/// Why an alert is not for a subscription. A later variant is a nearer miss, and when an alert's
/// selectors miss in several ways, the nearest is reported.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mismatch {
    OtherRoute,
    OperatorWide,
    OtherStop,
    /// It is about a trip that does not make the ride.
    OtherTrip,
    /// It acts at a stop that the ride only passes.
    StaysAboard,
    OtherDirection,
    /// It is about a trip that runs outside the windows.
    OtherTime,
    /// The feed has no selectors, and the text names none of the routes or stops.
    NotNamed,
    /// The timetable that could resolve the names has not loaded.
    AwaitsNames,
    Topic(Topic),
    MildEffect(Effect),
    LowSeverity,
    Excluded(String),
}

impl Reason {
    /// When the passing of time alone could change the answer.
    pub fn lapses(&self) -> Option<Timestamp> {
        match *self {
            Self::Paused(at) | Self::Planned(at) | Self::Night(at) | Self::MayReturn(at) => {
                Some(at)
            }
            Self::AwaitsTrip(at) => Some(at),
            Self::Churn(hold) => Some(hold.until),
            Self::Embargoed(at)
            | Self::WindowClosed(at)
            | Self::Twin(at)
            | Self::AwaitsZone(at)
            | Self::MissesWindow(at)
            | Self::AwaitsImpact(at) => at,
            _ => None,
        }
    }
}

/// Combines the answers of several subscriptions: the least `Ok` if there is one, or else the
/// reason that lapses first.
pub fn best_answer<T: Ord>(answers: impl Iterator<Item = Result<T, Reason>>) -> Result<T, Reason> {
    let lapses = |reason: &Reason| reason.lapses().unwrap_or(Timestamp::MAX);
    let best = answers.min_by(|a, b| a.as_ref().map_err(lapses).cmp(&b.as_ref().map_err(lapses)));
    best.unwrap_or(Err(Reason::NothingMatches))
}
