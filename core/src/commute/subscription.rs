//! A destination, what it cares about, and when.

use jiff::{SignedDuration, Timestamp, civil};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::level::Level;
use super::resolved::Resolved;
use super::window::Window;
use crate::transit::{Effect, Language, Length, Severity, Topic, Zone, is_default};

pub const DEFAULT_LEAD: SignedDuration = SignedDuration::from_mins(30);
pub const DEFAULT_BRIEFING: civil::Time = civil::time(16, 0, 0, 0);

const TOPICS: &str =
    "it takes accessibility, parking, bikes and timetable; alerts about service are always told";
const EFFECTS: &str = "it must be no-effect, additional-service, accessibility-issue, stop-moved, \
    modified-service, detour, reduced-service, significant-delays or no-service";
const SEVERITIES: &str = "it must be info, warning or severe";

#[derive(Clone, Debug, PartialEq)]
pub struct Subscription {
    /// Threads and API clients keep it, so it never changes.
    pub id: String,
    pub spec: Spec,
    pub resolved: Resolved,
}

/// A subscription as it is written, in the file and in the API.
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
    pub level: Option<Level>,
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
    /// Which of the operator's translations is shown.
    #[serde(default, skip_serializing_if = "is_default")]
    pub language: Option<Language>,
}

impl Subscription {
    /// One whose names have not been looked up yet.
    pub fn new(id: impl Into<String>, spec: Spec) -> Self {
        Self {
            id: id.into(),
            spec,
            resolved: Resolved::default(),
        }
    }
}

impl Spec {
    /// The same for two subscriptions that ask for the same, so that adding one twice adds it once.
    /// It is stored: a migration that goes with a change to it must set the stored keys to null.
    pub fn content_key(&self) -> String {
        let meaning = (
            (&self.destination, &self.operator),
            (
                &self.routes,
                &self.stops,
                &self.from,
                &self.to,
                self.direction,
            ),
            (&self.when, &self.timezone, self.paused_until),
            self.lead.map_or(DEFAULT_LEAD, Length::signed),
            self.briefing_at.unwrap_or(DEFAULT_BRIEFING),
            self.operator_wide.unwrap_or(true),
            (self.accessibility, &self.include, &self.exclude, &self.mute),
            (self.min_effect, self.min_severity),
        );
        let mut written = serde_json::to_vec(&meaning).unwrap_or_default();
        if let Some(language) = &self.language {
            written.extend(format!("language={language}").bytes());
        }
        written.extend(self.level.map_or("", Level::name).bytes());
        format!("{:016x}", xxh3_64(&written))
    }

    /// One that names no routes, stops or ride has asked for everything.
    pub fn level_or_default(&self) -> Level {
        match self.level {
            Some(level) => level,
            None if self.has_filter() => Level::Normal,
            None => Level::Everything,
        }
    }

    pub fn ride(&self) -> Option<(&str, &str)> {
        self.from.as_deref().zip(self.to.as_deref())
    }

    /// Whether it shows where or when somebody travels.
    pub fn has_stops_or_times(&self) -> bool {
        self.ride().is_some() || !self.stops.is_empty() || !self.when.is_empty()
    }

    pub fn has_filter(&self) -> bool {
        !self.routes.is_empty() || !self.stops.is_empty() || self.from.is_some()
    }

    /// Whether there are times at which it is not to be told.
    pub fn has_windows(&self) -> bool {
        !self.when.is_empty() && !self.when.iter().any(Window::is_always)
    }

    /// If it names no zone itself, the first of its keys that holds a local time or date.
    pub fn key_that_needs_a_zone(&self) -> Option<&'static str> {
        let keys = [
            ("when", self.has_windows()),
            ("briefing_at", self.briefing_at.is_some()),
            ("paused_until", self.paused_until.is_some()),
        ];
        let (key, _) = keys.into_iter().find(|(_, is_set)| *is_set)?;
        self.timezone.is_none().then_some(key)
    }

    /// Whether it has windows and all are past. `check` allows that, so that a file that was
    /// valid stays valid.
    pub fn is_over(&self, operator_zone: Option<&Zone>, now: Timestamp) -> bool {
        let Some(zone) = self.timezone.as_ref().or(operator_zone) else {
            // They must then be past even in the zone that is furthest behind.
            return self.is_over(Some(&Zone::UTC), now - SignedDuration::from_hours(12));
        };
        !self.when.is_empty() && self.when.iter().all(|window| window.is_over(zone, now))
    }

    /// The first key that makes no sense, and why.
    pub fn check(&self) -> Result<(), (&'static str, &'static str)> {
        let refuse_if = |is_wrong: bool, key, why| if is_wrong { Err((key, why)) } else { Ok(()) };
        let has_blank = |names: &[String]| names.iter().any(|name| name.trim().is_empty());
        match (&self.from, &self.to) {
            (Some(_), None) => return Err(("from", "a ride needs `to` as well as `from`")),
            (None, Some(_)) => return Err(("to", "a ride needs `from` as well as `to`")),
            (Some(from), Some(to)) if from == to => {
                return Err(("to", "a ride must end at another stop than it starts"));
            }
            _ => {}
        }
        let is_no_direction = self.direction.is_some_and(|id| id > 1);
        refuse_if(
            is_no_direction,
            "direction",
            "it must be 0 or 1, as in the operator's GTFS",
        )?;
        let lead_is_too_long = self.lead.is_some_and(|lead| lead.signed().as_hours() >= 24);
        refuse_if(lead_is_too_long, "lead", "it must be under 24h")?;
        refuse_if(has_blank(&self.routes), "routes", "a name is blank")?;
        refuse_if(has_blank(&self.stops), "stops", "a name is blank")?;
        refuse_if(has_blank(&self.exclude), "exclude", "a word is blank")?;
        refuse_if(self.include.contains(&Topic::Service), "include", TOPICS)?;
        let effect_is_unstated = self.min_effect.is_some_and(|least| !least.is_stated());
        refuse_if(effect_is_unstated, "min_effect", EFFECTS)?;
        refuse_if(
            self.min_severity == Some(Severity::Unknown),
            "min_severity",
            SEVERITIES,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spec(keys: &str) -> Spec {
        toml::from_str(&format!("destination = 'me'\noperator = 'metro'\n{keys}")).unwrap()
    }

    fn key(keys: &str) -> String {
        spec(keys).content_key()
    }

    #[test]
    fn a_default_that_is_written_out_keeps_the_content_key() {
        for keys in [
            "lead = '30m'",
            "lead = '1800s'",
            "operator_wide = true",
            "briefing_at = '16:00'",
        ] {
            assert_eq!(key(keys), key(""), "{keys}");
        }
        for keys in [
            "lead = '0s'",
            "operator_wide = false",
            "briefing_at = '17:00'",
            "language = 'fr'",
            "level = 'major'",
        ] {
            assert_ne!(key(keys), key(""), "{keys}");
        }
    }

    #[test]
    fn every_key_counts_towards_the_content_key_which_stays_the_same_between_releases() {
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
        for line in every_key.lines().skip(1) {
            assert_ne!(key(line), key(""), "{line}");
        }
        assert_eq!(key(every_key), "2f37dd3308153788");
    }

    #[test]
    fn it_is_over_once_its_last_dated_window_has_closed_in_its_own_zone() {
        let is_over = |keys: &str| spec(keys).is_over(Some(&Zone::UTC), crate::fixtures::minute(0));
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
