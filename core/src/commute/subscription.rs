//! A destination, what it cares about, and when. The same keys serve the file, the API and the database.

use jiff::{Timestamp, civil};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::Window;
use super::rider::DEFAULT_LEAD;
use super::timing::DEFAULT_BRIEFING;
use crate::transit::{Effect, Length, Severity, Topic, Zone, is_default};

const TOPICS: &str =
    "it takes accessibility, parking, bikes and timetable; alerts about service are always told";
const EFFECTS: &str = "it must be no-effect, additional-service, accessibility-issue, stop-moved, modified-service, \
    detour, reduced-service, significant-delays or no-service";
const SEVERITIES: &str = "it must be info, warning or severe";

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
        let spec = Spec {
            lead: spec.lead.filter(|lead| lead.signed() != DEFAULT_LEAD),
            briefing_at: spec.briefing_at.filter(|time| *time != DEFAULT_BRIEFING),
            operator_wide: spec.operator_wide.filter(|is_on| !*is_on),
            ..spec
        };
        let content = serde_json::to_vec(&spec).unwrap_or_default();
        Self {
            id: format!("{:016x}", xxh3_64(&content)),
            spec,
        }
    }
}

impl Spec {
    pub fn ride(&self) -> Option<(&str, &str)> {
        self.from.as_deref().zip(self.to.as_deref())
    }

    pub fn has_filter(&self) -> bool {
        !self.routes.is_empty() || !self.stops.is_empty() || self.from.is_some()
    }

    /// Whether it has windows and all are past. That is no fault in `check`: a file must not go bad with time.
    pub fn is_over(&self, operator_zone: &Zone, now: Timestamp) -> bool {
        let zone = self.timezone.as_ref().unwrap_or(operator_zone);
        !self.when.is_empty() && self.when.iter().all(|window| window.is_over(zone, now))
    }

    /// The first key that makes no sense, and why.
    pub fn check(&self) -> Result<(), (&'static str, &'static str)> {
        let has_blank = |names: &[String]| names.iter().any(|name| name.trim().is_empty());
        let faults = [
            (
                self.from.is_some() && self.to.is_none(),
                "from",
                "a ride needs `to` as well as `from`",
            ),
            (
                self.to.is_some() && self.from.is_none(),
                "to",
                "a ride needs `from` as well as `to`",
            ),
            (
                self.from.is_some() && self.from == self.to,
                "to",
                "a ride must end at another stop than it starts",
            ),
            (
                self.direction.is_some_and(|id| id > 1),
                "direction",
                "it must be 0 or 1, as in the operator's GTFS",
            ),
            (
                self.lead.is_some_and(|lead| lead.signed().as_hours() >= 24),
                "lead",
                "it must be under 24h",
            ),
            (has_blank(&self.routes), "routes", "a name is blank"),
            (has_blank(&self.stops), "stops", "a name is blank"),
            (has_blank(&self.exclude), "exclude", "a word is blank"),
            (self.include.contains(&Topic::Service), "include", TOPICS),
            (
                self.min_effect.is_some_and(|least| !least.is_stated()),
                "min_effect",
                EFFECTS,
            ),
            (
                self.min_severity == Some(Severity::Unknown),
                "min_severity",
                SEVERITIES,
            ),
        ];
        faults
            .into_iter()
            .find(|(is_wrong, ..)| *is_wrong)
            .map_or(Ok(()), |(_, key, why)| Err((key, why)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spec(keys: &str) -> Spec {
        toml::from_str(&format!("destination = 'me'\noperator = 'metro'\n{keys}")).unwrap()
    }

    fn id(keys: &str) -> String {
        Subscription::new(spec(keys)).id
    }

    #[test]
    fn a_default_that_is_written_out_keeps_the_id() {
        for keys in [
            "lead = '30m'",
            "lead = '1800s'",
            "operator_wide = true",
            "briefing_at = '16:00'",
        ] {
            assert_eq!(id(keys), id(""), "{keys}");
        }
        for keys in [
            "lead = '0s'",
            "operator_wide = false",
            "briefing_at = '17:00'",
        ] {
            assert_ne!(id(keys), id(""), "{keys}");
        }
    }

    #[test]
    fn ids_stay_the_same_between_releases() {
        let every_key = "
            routes = ['Red']
            stops = ['Cedar']
            from = 'Ash'
            to = 'Elm'
            direction = 1
            when = ['weekdays 07:30-09:30', '2027-01-09']
            lead = '90m'
            timezone = 'America/New_York'
            briefing_at = '17:15'
            accessibility = true
            include = ['parking']
            operator_wide = false
            min_effect = 'delays'
            min_severity = 'warning'
            exclude = ['ball game']
            paused_until = '2027-01-11'
            mute = ['7k2m9qd41xfe']";
        assert_eq!(id(every_key), "27350dd76ca92bf0");
    }

    #[test]
    fn it_is_over_once_its_last_dated_window_has_closed_in_its_own_zone() {
        let is_over = |keys: &str| spec(keys).is_over(&Zone::UTC, crate::fixtures::minute(0));
        assert!(is_over("when = ['2025-03-02', '2026-03-02 07:00-08:00']"));
        assert!(!is_over(
            "when = ['2026-03-02 07:00-08:00']\ntimezone = 'America/New_York'"
        ));
        for keys in ["", "when = ['2026-03-02']", "when = ['2025-03-02', 'sun']"] {
            assert!(!is_over(keys), "{keys}");
        }
    }

    #[test]
    fn values_that_choose_nothing_are_refused() {
        for (key, value) in [
            ("include", "['parking', 'service']"),
            ("min_effect", "'unknown'"),
            ("min_effect", "'other-effect'"),
            ("min_severity", "'unknown'"),
        ] {
            assert_eq!(
                spec(&format!("{key} = {value}"))
                    .check()
                    .map_err(|(key, _)| key),
                Err(key)
            );
        }
        assert_eq!(
            spec("include = ['bikes']\nmin_effect = 'no-effect'\nmin_severity = 'info'").check(),
            Ok(())
        );
    }
}
