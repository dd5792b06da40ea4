//! An incident's history in words: why it changed, and why each alert belongs to it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::incident::{Cause, Ending, Event, EventKind, Relation};
use crate::transit::text;

/// An event as it is stored and shown.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HistoryLine {
    pub incident: String,
    pub revision: u32,
    pub at: Timestamp,
    pub kind: EventKind,
    pub header: String,
    /// What happened, in words. It is only ever shown.
    pub note: String,
    /// The store is to delete the line before this one.
    #[serde(default)]
    pub replaces_previous: bool,
}

impl From<&Event> for HistoryLine {
    fn from(event: &Event) -> Self {
        Self {
            incident: event.incident.clone(),
            revision: event.revision,
            at: event.at,
            kind: event.kind(),
            header: event.header.clone(),
            note: cause(event.cause).to_owned(),
            replaces_previous: event.replaces_previous,
        }
    }
}

pub fn cause(cause: Cause) -> &'static str {
    match cause {
        Cause::FirstSeen => "first seen",
        Cause::OverWhenFirstSeen => "already over when first seen",
        Cause::Ended(Ending::Dropped) => "dropped by the configuration",
        Cause::Ended(Ending::Expired) => "its last period ended",
        Cause::Ended(Ending::Closed) => "closed by the operator",
        Cause::Ended(Ending::Resumed | Ending::Superseded) => {
            "the operator says that service has resumed"
        }
        Cause::Ended(Ending::Withdrawn | Ending::Narrowed) => "no longer in the feed",
        Cause::ReportedAgain => "reported again",
        Cause::AlertJoined => "a related alert joined",
        Cause::TextChanged => "the text changed",
        Cause::EffectChanged => "the effect changed",
        Cause::ScopeChanged => "the routes or stops changed",
        Cause::TimesChanged => "the times changed",
    }
}

pub fn relation(relation: &Relation) -> String {
    match relation {
        Relation::Unrelated => "a new id, like no known alert".to_owned(),
        Relation::Twin { alert } => {
            format!("a twin of alert {alert}: the same words at the same time")
        }
        Relation::Reissue { alert } => {
            format!("a reissue of alert {alert}: the same words, routes and stops")
        }
        Relation::FollowsAllClear { alert, after } => {
            let after = text::rough(*after);
            format!("follows the all-clear {alert}: much the same words, {after} later")
        }
        Relation::Replacement { alert } => {
            format!("replaces alert {alert}: like words, as that left the feed")
        }
        Relation::Update { alert, after } => {
            let after = text::rough(*after);
            format!("an update of alert {alert}: like words about the same place, {after} later")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::minute;

    #[test]
    fn an_update_is_stored_with_what_changed() {
        for (cause, note) in [
            (Cause::AlertJoined, "a related alert joined"),
            (Cause::TextChanged, "the text changed"),
            (Cause::EffectChanged, "the effect changed"),
            (Cause::ScopeChanged, "the routes or stops changed"),
            (Cause::TimesChanged, "the times changed"),
        ] {
            let event = Event {
                incident: "a".into(),
                revision: 2,
                at: minute(0),
                header: "Delays".into(),
                cause,
                replaces_previous: false,
            };
            let line = HistoryLine::from(&event);
            assert_eq!(line.kind, EventKind::Updated);
            assert_eq!(line.note, note);
        }
    }
}
