//! What one destination has been told about one incident.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::trains::ToldTrip;
use crate::incident::Seen;
use crate::transit::{Effect, Period, Severity, is_default};

/// A notice has a thread too, under a key with a colon, which no incident's id has. The keys and
/// the meanings below are stored, and the store's pruning, renaming and log read the keys.
///
/// | Key | What `Told` holds |
/// |---|---|
/// | `feed:OPERATOR` | `at`: when the outage began. `wording`: 0 failing, 1 no timetable, 2 unwatched, 3 frozen. `cleared`: it is over |
/// | `lapse:OPERATOR` | `wording`: the timetable's last or first day, as in 20270104 |
/// | `names:OPERATOR` | `sentences`: the low 32 bits of the XXH3 of each missing name as typed |
/// | `report:SUBSCRIPTION` | `at`: when the last report was due |
/// | `hold:SERVICE:WORKSPACE` | `cleared`: sending has resumed. The workspace may be empty, and `operator` is |
/// | `trip:DIGEST:START` | `trip`, and in `last_end` when it expires. `START` is in Unix seconds |
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Thread {
    /// An incident's id, or a notice's key.
    pub incident: String,
    pub operator: String,
    /// What the matching alerts said when the destination was last notified.
    pub told: Option<Arc<Told>>,
    /// The first message, where it can be answered and edited.
    #[serde(skip_serializing_if = "is_default")]
    pub root: Option<Posted>,
    /// A digest of what the first message shows. It is kept apart from `told`, because a change
    /// that was only edited in must still be notified later.
    #[serde(skip_serializing_if = "is_default")]
    pub shown: Option<u64>,
    /// How many notifications are known to have arrived.
    pub notified: u32,
    /// A message may or may not have arrived, so the present state must be said again.
    #[serde(rename = "doubt", skip_serializing_if = "is_default")]
    pub unconfirmed: bool,
    /// The incident has ended and nothing more is owed.
    #[serde(skip_serializing_if = "is_default")]
    pub done: bool,
    /// What the last edit of the first message showed of an incident that has been changing.
    #[serde(skip_serializing_if = "is_default")]
    pub edited: Option<Seen>,
    /// Since when the incident has gone on only for other rides.
    #[serde(skip_serializing_if = "is_default")]
    pub off_the_ride_since: Option<Timestamp>,
}

/// Where a message ended up, in the channel's own terms.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Posted {
    pub conversation: String,
    pub id: String,
}

/// What a notification left its reader knowing. The text and effect are those of the lead alert.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Told {
    pub at: Timestamp,
    pub subscriptions: Vec<String>,
    pub alerts: Vec<ToldAlert>,
    pub header: String,
    /// The header as the reader saw it, if that was in another language.
    #[serde(skip_serializing_if = "is_default")]
    pub translated_header: Option<String>,
    pub wording: u64,
    /// Digests of the sentences, to lead an update with the new one.
    pub sentences: Vec<u32>,
    pub effect: Effect,
    #[serde(skip_serializing_if = "is_default")]
    pub severity: Severity,
    pub routes: Vec<String>,
    /// Digests of station ids: some alerts name hundreds.
    #[serde(skip_serializing_if = "is_default")]
    pub stations: Vec<u32>,
    pub impact: Option<Period>,
    #[serde(skip_serializing_if = "is_default")]
    pub last_end: Option<Timestamp>,
    #[serde(rename = "reach")]
    pub warned: Warned,
    /// Nothing that was told could have changed a plan, or it was briefed as an old notice. So a
    /// person is owed no all-clear.
    #[serde(rename = "folded", skip_serializing_if = "is_default")]
    pub ends_quietly: bool,
    /// It was then too slight to change a plan.
    #[serde(skip_serializing_if = "is_default")]
    pub is_slight: bool,
    /// It was an unplanned delay, which a rider expects to pass.
    #[serde(skip_serializing_if = "is_default")]
    pub is_passing: bool,
    /// The last notification was the all-clear.
    #[serde(skip_serializing_if = "is_default")]
    pub cleared: bool,
    /// Where this stands among the changes of an incident that has been changing.
    #[serde(skip_serializing_if = "is_default")]
    pub seen: Option<Seen>,
    /// In the thread of a rider's own train.
    #[serde(skip_serializing_if = "is_default")]
    pub trip: Option<Box<ToldTrip>>,
}

/// The version of an alert that was told.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToldAlert {
    pub id: String,
    pub revision: u32,
    pub wording: u64,
}

/// How much of the impact the rider was told of in a window that it falls in. The rest earns a
/// reminder.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Warned {
    /// Only a heads-up so far.
    #[default]
    NotYet,
    Until(Timestamp),
    ForGood,
}

impl Told {
    pub(super) fn shown_header(&self) -> &str {
        self.translated_header.as_ref().unwrap_or(&self.header)
    }

    pub(super) fn alert(&self, id: &str) -> Option<&ToldAlert> {
        self.alerts.iter().find(|alert| alert.id == id)
    }

    pub(super) fn has_subscription(&self, id: &str) -> bool {
        self.subscriptions.iter().any(|own| own == id)
    }

    pub(super) fn includes(&self, subscription: &str, alert: &str) -> bool {
        self.has_subscription(subscription) && self.alert(alert).is_some()
    }

    /// Whether the impact still lay ahead when it was told.
    pub(super) fn was_planned(&self) -> bool {
        self.impact.is_some_and(|impact| impact.start.is_some())
    }
}

impl Thread {
    pub fn new(operator: &str, incident: &str) -> Self {
        Self {
            incident: incident.to_owned(),
            operator: operator.to_owned(),
            ..Self::default()
        }
    }

    /// The same thread, made to edit its first message again.
    pub fn into_unshown(self) -> Self {
        Self {
            shown: None,
            done: false,
            ..self
        }
    }

    /// The same thread, made to say and show its present state again.
    pub fn into_unconfirmed(self) -> Self {
        Self {
            unconfirmed: true,
            ..self.into_unshown()
        }
    }

    /// Notes a notification that leaves the reader knowing `told`.
    pub(super) fn record(&mut self, mut told: Told) {
        told.ends_quietly &= self.told.as_ref().is_none_or(|before| before.ends_quietly);
        self.told = Some(Arc::new(told));
        self.notified += 1;
        self.unconfirmed = false;
    }
}
