//! What one destination has been told about one incident.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::transit::{Effect, Period, Severity, is_default};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Thread {
    pub incident: String,
    pub operator: String,
    /// What the matching alerts said when the destination was last notified.
    pub told: Option<Arc<Told>>,
    /// The first message, where it can be answered and edited.
    #[serde(skip_serializing_if = "is_default")]
    pub root: Option<Posted>,
    /// A digest of what the first message shows. Apart from `told`, so that a quiet edit uses up no news.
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
    /// The states told lately, to notice flapping.
    #[serde(skip_serializing_if = "is_default")]
    pub recent: Vec<(u64, Timestamp)>,
}

/// Where a message ended up, in the channel's own terms.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Posted {
    pub conversation: String,
    pub id: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Told {
    pub at: Timestamp,
    pub subscriptions: Vec<String>,
    pub alerts: Vec<ToldAlert>,
    pub header: String,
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
    /// It was only counted in a briefing, so its end is nothing to the reader.
    #[serde(rename = "folded", skip_serializing_if = "is_default")]
    pub only_counted: bool,
    /// The last notification was the all-clear.
    #[serde(skip_serializing_if = "is_default")]
    pub cleared: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToldAlert {
    pub id: String,
    pub revision: u32,
    pub wording: u64,
}

/// How much of the impact the rider has been warned of as it arrived.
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
    pub(super) fn includes(&self, subscription: &str, alert: &str) -> bool {
        self.subscriptions.iter().any(|id| id == subscription)
            && self.alerts.iter().any(|said| said.id == alert)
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

    /// The same thread, made to say and show its present state again.
    pub fn into_unconfirmed(self) -> Self {
        Self {
            unconfirmed: true,
            shown: None,
            done: false,
            ..self
        }
    }
}
