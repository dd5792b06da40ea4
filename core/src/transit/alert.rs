//! One entry of a feed in our normal form, and the snapshot of a whole poll.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::effect::{Effect, Severity};
use super::extent::Extent;
use super::importance::{Importance, Stated};
use super::period::Period;
use super::signs::Reading;
use super::text;
use super::topic::Topic;
use super::translation::{Language, Link, Translation};

/// For `skip_serializing_if`: stored alerts and threads leave out what is at its default.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Alert {
    /// Unique within a snapshot.
    pub id: String,
    /// Plain text on one line, never blank.
    pub header: String,
    #[serde(skip_serializing_if = "is_default")]
    pub description: Option<String>,
    /// Always http or https.
    #[serde(skip_serializing_if = "is_default")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub links: Vec<Link>,
    /// The tag of the main text's language. It is kept only beside `translations`.
    #[serde(skip_serializing_if = "is_default")]
    pub language: String,
    /// The text in the feed's other languages. It is only shown: no decision reads it.
    #[serde(skip_serializing_if = "is_default")]
    pub translations: Vec<Translation>,
    pub effect: Effect,
    #[serde(skip_serializing_if = "is_default")]
    pub severity: Severity,
    #[serde(skip_serializing_if = "is_default")]
    pub topic: Topic,
    #[serde(skip_serializing_if = "is_default")]
    pub importance: Importance,
    #[serde(skip_serializing_if = "is_default")]
    pub extent: Extent,
    /// The feed itself marks it as over.
    #[serde(skip_serializing_if = "is_default")]
    pub closed: bool,
    /// Alternatives, sorted. None at all means the whole operator, unless `scope_in_text`.
    pub selectors: Vec<Selector>,
    /// Stretches that the feed names by their ends. Their stops are among the selectors too.
    #[serde(skip_serializing_if = "is_default")]
    pub sections: Vec<Section>,
    /// What the feed itself calls the routes, by id. A timetable's names come first.
    #[serde(skip_serializing_if = "is_default")]
    pub route_names: BTreeMap<Id, String>,
    /// The same for stops.
    #[serde(skip_serializing_if = "is_default")]
    pub stop_names: BTreeMap<Id, String>,
    /// The format has no selectors, so only the text says what is affected.
    #[serde(skip_serializing_if = "is_default")]
    pub scope_in_text: bool,
    /// When service is affected: sorted and disjoint. Empty means for as long as it is listed.
    pub periods: Vec<Period>,
    /// When riders may be told. Empty means at any time.
    #[serde(skip_serializing_if = "is_default")]
    pub communication: Vec<Period>,
    /// When the message lapses. That says nothing of when the trouble ends, so it is never shown.
    #[serde(skip_serializing_if = "is_default")]
    pub valid_until: Option<Timestamp>,
    /// The feed says that the end is only a guess.
    #[serde(skip_serializing_if = "is_default")]
    pub estimated_end: bool,
    /// A digest of the entry as the feed sent it. While it stays the same, a difference in the
    /// other fields comes from how we read the entry, and is no edit by the operator.
    pub source: u64,
    /// The `wording` of the text before we tidied it for riders, where that differs. So tidying it
    /// in another way is no edit by the operator.
    #[serde(skip_serializing_if = "is_default")]
    pub untidied_wording: Option<u64>,
}

/// What a reader is shown of an alert.
#[derive(Clone, Copy, Debug)]
pub struct Text<'a> {
    pub header: &'a str,
    pub description: Option<&'a str>,
    pub url: Option<&'a str>,
    pub links: &'a [Link],
}

/// A string of 16 bytes, which holds most ids with no allocation. Selectors are most of what is
/// kept in memory.
pub type Id = lean_string::LeanString;

/// The fields that are set must all apply.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Selector {
    #[serde(skip_serializing_if = "is_default")]
    pub agency: Option<Id>,
    #[serde(skip_serializing_if = "is_default")]
    pub route: Option<Id>,
    #[serde(skip_serializing_if = "is_default")]
    pub route_type: Option<i32>,
    #[serde(skip_serializing_if = "is_default")]
    pub direction: Option<u8>,
    #[serde(skip_serializing_if = "is_default")]
    pub trip: Option<Id>,
    #[serde(skip_serializing_if = "is_default")]
    pub stop: Option<Id>,
    /// The service day on which the trip is meant.
    #[serde(skip_serializing_if = "is_default")]
    pub start_date: Option<Date>,
    /// When the trip leaves its first stop, in seconds of the service day. It tells apart the runs
    /// of a trip that has a frequency.
    #[serde(skip_serializing_if = "is_default")]
    pub start_time: Option<i32>,
}

/// A stretch of a route, with all that lies on it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct Section {
    pub route: Id,
    #[serde(skip_serializing_if = "is_default")]
    pub direction: Option<u8>,
    /// One end, any stops that choose a branch, and the other end.
    pub stops: Vec<Id>,
}

impl Section {
    pub fn selectors(&self) -> impl Iterator<Item = Selector> {
        self.stops.iter().map(|stop| Selector {
            direction: self.direction,
            stop: Some(stop.clone()),
            ..Selector::route(self.route.clone())
        })
    }
}

impl Selector {
    /// The same for every run of its trip.
    pub fn on_any_run(&self) -> Self {
        Self {
            start_date: None,
            start_time: None,
            ..self.clone()
        }
    }

    pub fn route(id: impl Into<Id>) -> Self {
        Self {
            route: Some(id.into()),
            ..Self::default()
        }
    }

    pub fn stop(id: impl Into<Id>) -> Self {
        Self {
            stop: Some(id.into()),
            ..Self::default()
        }
    }
}

impl Alert {
    /// With its topic and importance worked out. Some feeds state the topic themselves.
    pub fn judged(self, stated_topic: Option<Topic>) -> Self {
        let description = self.description.as_deref().unwrap_or_default();
        let reading = Reading::of(&self.header, description);
        let topic = stated_topic.unwrap_or_else(|| Topic::of(self.effect, &reading, description));
        let stated = Stated {
            effect: self.effect,
            severity: self.severity,
            topic,
        };
        Self {
            topic,
            importance: Importance::of(stated, &reading, &self.full_text()),
            ..self
        }
    }

    /// Whether it tells of delays, and neither its effect nor its header of anything worse.
    pub fn is_mainly_a_delay(&self) -> bool {
        let description = self.description.as_deref().unwrap_or_default();
        let reading = Reading::of(&self.header, description);
        let is_delay = self.effect == Effect::Delays || reading.speaks_of_delay();
        is_delay && !self.effect.is_lasting() && !reading.header.stops_the_ride()
    }

    pub fn routes(&self) -> BTreeSet<&str> {
        self.selectors
            .iter()
            .filter_map(|selector| selector.route.as_deref())
            .collect()
    }

    pub fn stops(&self) -> BTreeSet<&str> {
        self.selectors
            .iter()
            .filter_map(|selector| selector.stop.as_deref())
            .collect()
    }

    pub fn concerns_only_trips(&self) -> bool {
        !self.selectors.is_empty()
            && self
                .selectors
                .iter()
                .all(|selector| selector.trip.is_some())
    }

    /// The effect that orders messages: the operator's `effect`, or else the one that the header
    /// names.
    pub fn shown_effect(&self) -> Effect {
        if self.topic == Topic::Service {
            self.effect.or_named_in(&self.header)
        } else {
            self.effect
        }
    }

    /// When the last period ends, if it does.
    pub fn end(&self) -> Option<Timestamp> {
        self.periods.last().and_then(|period| period.end)
    }

    pub fn full_text(&self) -> String {
        match &self.description {
            Some(description) => format!("{}\n{description}", self.header),
            None => self.header.clone(),
        }
    }

    /// A digest of the words alone: case, spacing and punctuation do not move it.
    pub fn wording(&self) -> u64 {
        self.untidied_wording
            .unwrap_or_else(|| text::fingerprint(&self.full_text()))
    }

    /// Each part in the nearest form of the language that the operator offers, else the main text.
    pub fn text_in(&self, language: Option<&Language>) -> Text<'_> {
        let distance = |tag: &str| Language::distance(tag, language?.as_str());
        let of_main = distance(&self.language).unwrap_or(u8::MAX);
        let is_nearer =
            |it: &&Translation| distance(&it.language).is_some_and(|own| own <= of_main);
        let mut offered: Vec<&Translation> = self.translations.iter().filter(is_nearer).collect();
        offered.sort_by_key(|translation| distance(&translation.language));

        let header = offered.iter().find_map(|it| it.header.as_deref());
        let description = offered.iter().find_map(|it| it.description.as_deref());
        let url = offered.iter().find_map(|it| it.url.as_deref());
        let with_links = offered.iter().find(|it| !it.links.is_empty());
        Text {
            header: header.unwrap_or(&self.header),
            description: description.or(self.description.as_deref()),
            url: url.or(self.url.as_deref()),
            links: with_links.map_or(&self.links, |it| &it.links),
        }
    }
}

/// A feed whose own clock stands still for longer than this is frozen.
pub const FROZEN_AFTER: SignedDuration = SignedDuration::from_hours(1);

/// Tells the feeds of one operator apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FeedId(pub i32);

impl FeedId {
    /// The feed of an operator that has just one, wherever it moves. Each of several has an id
    /// that comes from its URL.
    pub const MAIN: Self = Self(0);
    /// Stands in for the feed of an operator that publishes no alerts.
    pub const NONE: Self = Self(-1);
}

/// What one good poll listed.
#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    pub feed: FeedId,
    /// The feed's own clock.
    pub generated_at: Option<Timestamp>,
    /// The date of an RSS or Atom feed. It may be that of the newest entry, and go back when that
    /// one leaves, so it does not put snapshots in order.
    pub built_at: Option<Timestamp>,
    pub entries: Vec<Entry>,
    /// The feed has more than this, so an alert that is left out may well go on.
    pub is_partial: bool,
}

#[derive(Clone, Debug)]
pub enum Entry {
    Alert(Arc<Alert>),
    /// Listed, but left out by the operator's `drop` rules or its `agencies`.
    Dropped(Arc<Alert>),
    /// Listed in a shared feed, and only the timetable, which has not loaded, can tell whose it is.
    Undecided {
        id: String,
    },
    /// Listed, but damaged. Its alert does not count as gone.
    Unreadable {
        id: Option<String>,
    },
    /// Listed, but not meant for the public. Nothing of it is kept.
    StaffOnly {
        id: String,
    },
    /// The feed withdraws the alert with this id.
    Cancelled {
        id: String,
    },
}

impl Entry {
    pub fn id(&self) -> Option<&str> {
        match self {
            Self::Alert(alert) | Self::Dropped(alert) => Some(&alert.id),
            Self::Unreadable { id } => id.as_deref(),
            Self::StaffOnly { id } | Self::Cancelled { id } | Self::Undecided { id } => Some(id),
        }
    }
}

impl Snapshot {
    /// How many of its entries are unreadable.
    pub fn unreadable(&self) -> usize {
        let is_unreadable = |entry: &&Entry| matches!(entry, Entry::Unreadable { .. });
        self.entries.iter().filter(is_unreadable).count()
    }

    pub fn undecided(&self) -> usize {
        let is_undecided = |entry: &&Entry| matches!(entry, Entry::Undecided { .. });
        self.entries.iter().filter(is_undecided).count()
    }

    pub fn alerts(&self) -> impl Iterator<Item = &Arc<Alert>> {
        self.entries.iter().filter_map(|entry| match entry {
            Entry::Alert(alert) => Some(alert),
            _ => None,
        })
    }
}
