//! A destination, what it cares about, and when. The same keys serve the file, the API and the database.

use jiff::civil;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::Window;
use crate::transit::{Effect, Length, Severity, Topic, Zone, is_default};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Subscription {
    pub id: String,
    pub spec: Spec,
}

/// Keys at their default are left out when stored, so that a key added later leaves every id as it was.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spec {
    pub destination: String,
    pub operator: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub routes: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub stops: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub from: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub to: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub direction: Option<u8>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub when: Vec<Window>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub lead: Option<Length>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub timezone: Option<Zone>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub briefing_at: Option<civil::Time>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub accessibility: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub include: Vec<Topic>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub operator_wide: Option<bool>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub min_effect: Option<Effect>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub min_severity: Option<Severity>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub exclude: Vec<String>,
    /// The first day on which it is told again.
    #[serde(default, skip_serializing_if = "is_default")]
    pub paused_until: Option<civil::Date>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub mute: Vec<String>,
}

impl Subscription {
    /// Keyed by its content, so that replicas agree on it and adding it twice adds it once.
    pub fn new(spec: Spec) -> Self {
        let content = serde_json::to_vec(&spec).unwrap_or_default();
        Self { id: format!("{:016x}", xxh3_64(&content)), spec }
    }
}

impl Spec {
    pub fn ride(&self) -> Option<(&str, &str)> {
        self.from.as_deref().zip(self.to.as_deref())
    }

    pub fn has_filter(&self) -> bool {
        !self.routes.is_empty() || !self.stops.is_empty() || self.from.is_some()
    }

    /// The first key that makes no sense, and why.
    pub fn check(&self) -> Result<(), (&'static str, &'static str)> {
        let has_blank = |names: &[String]| names.iter().any(|name| name.trim().is_empty());
        let faults = [
            (self.from.is_some() && self.to.is_none(), "from", "a ride needs `to` as well as `from`"),
            (self.to.is_some() && self.from.is_none(), "to", "a ride needs `from` as well as `to`"),
            (self.from.is_some() && self.from == self.to, "to", "a ride must end at another stop than it starts"),
            (self.direction.is_some_and(|id| id > 1), "direction", "it must be 0 or 1, as in the operator's GTFS"),
            (self.lead.is_some_and(|lead| lead.signed().as_hours() >= 24), "lead", "it must be under 24h"),
            (has_blank(&self.routes), "routes", "a name is blank"),
            (has_blank(&self.stops), "stops", "a name is blank"),
            (has_blank(&self.exclude), "exclude", "a word is blank"),
        ];
        faults.into_iter().find(|(is_wrong, ..)| *is_wrong).map_or(Ok(()), |(_, key, why)| Err((key, why)))
    }
}
