//! A destination, what it cares about, and when.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp, civil};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::days_off::{DaysOff, PauseEnd};
use super::filter::Filter;
use super::late::Late;
use super::leg::{BadKey, Leg};
use super::level::Level;
use super::resolved::Resolved;
use super::routine::Way;
use super::taking::Taking;
use super::window::Window;
use super::written::Written;
use crate::transit::text::{NOT_PLAIN, has_command, is_command};
use crate::transit::{Effect, Language, Length, Network, Severity, Topic, Zone};

/// For each destination, from chat or the API.
pub const MAX_SUBSCRIPTIONS: usize = 20;
const MAX_LEGS: usize = 6;
const MAX_NAME_CHARS: usize = 40;
const MAX_DAYS_OFF: usize = 100;
const MAX_TAKING: usize = 20;
pub const DEFAULT_LEAD: Length = Length::seconds(30 * 60);
pub const DEFAULT_BRIEFING: civil::Time = civil::time(16, 0, 0, 0);

const TOPICS: &str =
    "it takes accessibility, parking, bikes and timetable; alerts about service are always told";
const EFFECTS: &str = "it must be no-effect, additional-service, accessibility-issue, stop-moved, \
    modified-service, detour, reduced-service, significant-delays or no-service";
const SEVERITIES: &str = "it must be info, warning or severe";

#[derive(Clone, Debug, PartialEq)]
pub struct Subscription {
    /// Threads and API clients keep it, so an edit leaves it as it is.
    pub id: String,
    pub spec: Spec,
    /// For each leg. It is empty until a name has been found.
    pub resolved: Vec<Resolved>,
}

/// What a subscription asks for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Written", into = "Written")]
pub struct Spec {
    pub destination: String,
    pub name: Option<String>,
    /// Never empty.
    pub legs: Vec<Leg>,
    pub when: Vec<Window>,
    /// When the legs are ridden in reverse.
    pub back: Vec<Window>,
    pub skip: Vec<DaysOff>,
    /// Each takes the place of the nearest of that day's times.
    pub taking: Vec<Taking>,
    /// When to say how the ride stands, on each day of travel.
    pub report_at: Option<civil::Time>,
    pub lead: Option<Length>,
    pub timezone: Option<Zone>,
    pub briefing_at: Option<civil::Time>,
    pub level: Option<Level>,
    /// See `late_for`.
    pub late: Option<Late>,
    pub accessibility: bool,
    pub include: Vec<Topic>,
    pub operator_wide: Option<bool>,
    pub min_effect: Option<Effect>,
    pub min_severity: Option<Severity>,
    pub exclude: Vec<String>,
    pub paused_until: Option<PauseEnd>,
    pub mute: Vec<String>,
    /// Which of the operator's translations is shown.
    pub language: Option<Language>,
}

impl Subscription {
    /// One whose names have not been looked up yet.
    pub fn new(id: impl Into<String>, spec: Spec) -> Self {
        Self {
            id: id.into(),
            spec,
            resolved: Vec::new(),
        }
    }

    /// Looks up the names of the operator's legs that have no ids yet. False if none was found.
    pub fn resolve_new_legs(&mut self, operator: &str, network: &Network) -> bool {
        let mut resolved = self.resolved.clone();
        resolved.resize_with(self.spec.legs.len(), Resolved::default);
        let mut has_found = false;
        for (leg, own) in self.spec.legs.iter().zip(&mut resolved) {
            if leg.operator == operator && own.is_empty() {
                *own = Filter::new(leg, network).resolved;
                has_found |= !own.is_empty();
            }
        }
        if has_found {
            self.resolved = resolved;
        }
        has_found
    }

    /// After an edit. A leg that is as it was keeps the ids that its names stood for.
    pub fn with_spec(&self, spec: Spec) -> Self {
        let kept = |leg: &Leg| {
            let index = self.spec.legs.iter().position(|own| own == leg)?;
            self.resolved.get(index).cloned()
        };
        let resolved = spec.legs.iter().map(|leg| kept(leg).unwrap_or_default());
        let mut resolved = Vec::from_iter(resolved);
        if resolved.iter().all(Resolved::is_empty) {
            resolved.clear();
        }
        Self {
            id: self.id.clone(),
            spec,
            resolved,
        }
    }
}

impl Spec {
    /// A digest of all that it says, by which a file declares it. It is stored: a migration that
    /// goes with a change to it must set the stored keys to null.
    pub fn content_key(&self) -> String {
        let with_defaults = Self {
            lead: Some(self.lead.unwrap_or(DEFAULT_LEAD)),
            briefing_at: Some(self.briefing_at.unwrap_or(DEFAULT_BRIEFING)),
            operator_wide: Some(self.operator_wide.unwrap_or(true)),
            ..self.clone()
        };
        let written = serde_json::to_vec(&with_defaults).unwrap_or_default();
        format!("{:016x}", xxh3_64(&written))
    }

    /// Whether adding `other` is a change to this one, and no second subscription: they have the
    /// same name, or else ask for the same alerts at the same times.
    pub fn is_same_commute(&self, other: &Self) -> bool {
        match self.name.as_ref().zip(other.name.as_ref()) {
            Some((own, other)) => own.to_lowercase() == other.to_lowercase(),
            None => self.identity() == other.identity(),
        }
    }

    pub(super) fn identity(&self) -> String {
        fn as_set<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
            Vec::from_iter(BTreeSet::from_iter(items))
        }
        let essentials = Self {
            legs: self.legs.iter().map(Leg::normalised).collect(),
            when: as_set(self.when.iter().copied().filter(|_| self.has_windows())),
            back: as_set(self.back.iter().copied()),
            include: as_set(self.include.iter().copied()),
            exclude: as_set(self.exclude.iter().map(|word| word.to_lowercase())),
            timezone: self.timezone.clone().filter(|_| self.has_windows()),
            name: None,
            skip: Vec::new(),
            taking: Vec::new(),
            report_at: None,
            level: None,
            late: None,
            paused_until: None,
            mute: Vec::new(),
            language: None,
            ..self.clone()
        };
        essentials.content_key()
    }

    /// That of the first leg, whose zone and holidays are the subscription's.
    pub fn home_operator(&self) -> &str {
        self.legs.first().map_or("", |leg| &leg.operator)
    }

    /// Some may repeat.
    pub fn operators(&self) -> impl Iterator<Item = &String> {
        self.legs.iter().map(|leg| &leg.operator)
    }

    /// Each but the home operator, once.
    pub fn other_operators(&self) -> Vec<&str> {
        let mut others = BTreeSet::from_iter(self.operators().map(String::as_str));
        others.remove(self.home_operator());
        Vec::from_iter(others)
    }

    pub fn follows(&self, operator: &str) -> bool {
        self.operators().any(|own| own == operator)
    }

    /// A key of a leg as it was written: "from", or "legs[1].from".
    pub fn key_of_leg(&self, index: usize, key: &str) -> String {
        match self.legs.len() {
            1 => key.to_owned(),
            _ => format!("legs[{index}].{key}"),
        }
    }

    pub fn windows(&self, way: Way) -> &[Window] {
        match way {
            Way::Out => &self.when,
            Way::Back => &self.back,
        }
    }

    /// One that names no routes, stops or ride has asked for everything.
    pub fn level_or_default(&self) -> Level {
        match self.level {
            Some(level) => level,
            None if self.has_filter() => Level::Normal,
            None => Level::Everything,
        }
    }

    /// Whether it shows where or when somebody travels.
    pub fn has_stops_or_times(&self) -> bool {
        self.legs.iter().any(Leg::has_stops) || !self.when.is_empty()
    }

    pub fn has_filter(&self) -> bool {
        self.legs.iter().any(Leg::has_filter)
    }

    /// Whether it is for certain dates only.
    pub fn is_one_off(&self) -> bool {
        !self.when.is_empty() && self.when.iter().all(|window| window.date().is_some())
    }

    /// Whether there are times at which it is not to be told.
    pub fn has_windows(&self) -> bool {
        !self.when.is_empty() && !self.when.iter().any(Window::is_always)
    }

    /// Whether it says enough to tell which trains are ridden: two stops, and times of day.
    pub fn has_timed_ride(&self) -> bool {
        let has_times = self.when.iter().any(|window| !window.times.is_all_day());
        self.has_windows() && has_times && self.legs.iter().any(|leg| leg.ride().is_some())
    }

    /// If it names no zone itself, the first of its keys that holds a local time or date.
    pub fn key_that_needs_a_zone(&self) -> Option<&'static str> {
        let keys = [
            ("when", self.has_windows()),
            ("skip", !self.skip.is_empty()),
            ("report_at", self.report_at.is_some()),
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
        // A way back may fall on the day after its date.
        let yesterday = now - SignedDuration::from_hours(24);
        !self.when.is_empty()
            && self.when.iter().all(|window| window.is_over(zone, now))
            && self
                .back
                .iter()
                .all(|window| window.is_over(zone, yesterday))
    }

    /// The first key that makes no sense, and why.
    pub fn check(&self) -> Result<(), (String, &'static str)> {
        for (index, leg) in self.legs.iter().enumerate() {
            let in_leg = |(key, why)| (self.key_of_leg(index, key), why);
            leg.check().map_err(in_leg)?;
        }
        self.check_own_keys()
            .map_err(|(key, why)| (key.to_owned(), why))
    }

    fn check_own_keys(&self) -> Result<(), BadKey> {
        let refuse_if = |is_wrong: bool, key, why| if is_wrong { Err((key, why)) } else { Ok(()) };
        let has_blank = |names: &[String]| names.iter().any(|name| name.trim().is_empty());
        refuse_if(self.legs.len() > MAX_LEGS, "legs", "there may be 6 at most")?;
        let is_bad_name = |name: &String| {
            let length = name.trim().chars().count();
            !(1..=MAX_NAME_CHARS).contains(&length) || name.contains(is_command)
        };
        let has_bad_name = self.name.as_ref().is_some_and(is_bad_name);
        refuse_if(
            has_bad_name,
            "name",
            "it must be 1 to 40 characters, on one line",
        )?;
        let lacks_way_out = !self.back.is_empty() && !self.has_windows();
        refuse_if(
            lacks_way_out,
            "back",
            "a way back needs the times of the way out in `when`",
        )?;
        refuse_if(
            self.skip.len() > MAX_DAYS_OFF,
            "skip",
            "there may be 100 entries at most",
        )?;
        refuse_if(
            self.taking.len() > MAX_TAKING,
            "taking",
            "there may be 20 entries at most",
        )?;
        refuse_if(
            self.taking.iter().any(|it| self.lacks_usual_times(it)),
            "taking",
            "it needs the usual times of that way, in `when` or `back`",
        )?;
        let lead_is_too_long = self.lead.is_some_and(|lead| lead.signed().as_hours() >= 24);
        refuse_if(lead_is_too_long, "lead", "it must be under 24h")?;
        refuse_if(has_command(&self.exclude), "exclude", NOT_PLAIN)?;
        refuse_if(has_command(&self.mute), "mute", NOT_PLAIN)?;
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
