//! The places, lines, directions, causes and days that an alert names, read with no timetable.

use std::collections::BTreeSet;

use lean_string::LeanString;

use super::names::{Place, ROLES, Reader, Role};
use crate::language;
use crate::transit::{Alert, text};

/// Text past this many words is advice and boilerplate.
const MOST_WORDS: usize = 200;

/// What the header names. Where it names no place, line or direction, the description may.
#[derive(Default)]
pub struct Mentions {
    /// The ends of its stretches.
    pub ends: BTreeSet<Place>,
    /// Those, and the other places.
    pub places: BTreeSet<Place>,
    pub lines: BTreeSet<LeanString>,
    /// Such as "northbound".
    pub headings: BTreeSet<LeanString>,
    /// The first word after "towards", or before "-bound".
    pub destinations: BTreeSet<LeanString>,
    /// The words after "due to".
    pub causes: BTreeSet<LeanString>,
    pub days: BTreeSet<LeanString>,
    /// Each word of the header and of the first sentence after it.
    words: BTreeSet<LeanString>,
}

impl Mentions {
    pub fn of(alert: &Alert) -> Self {
        let description = alert.description.as_deref().unwrap_or_default();
        let mut mentions = Self::in_text(&alert.header);
        let opening = Self::in_text(text::sentences(description).next().unwrap_or_default());
        if mentions.places.is_empty() {
            mentions.places = opening.places;
            mentions.ends = opening.ends;
        }
        if mentions.lines.is_empty() {
            mentions.lines = opening.lines;
        }
        if mentions.headings.is_empty() && mentions.destinations.is_empty() {
            mentions.headings = opening.headings;
            mentions.destinations = opening.destinations;
        }
        mentions.words.extend(opening.words);
        mentions
    }

    /// Whether it has the name, in any role.
    pub fn names(&self, place: &Place) -> bool {
        place.iter().all(|word| self.has_word(word))
    }

    pub fn has_word(&self, word: &LeanString) -> bool {
        self.words.contains(word)
    }

    pub fn shares_a_place_with(&self, other: &Self) -> bool {
        self.places.iter().any(|place| other.names(place))
            || other.places.iter().any(|place| self.names(place))
    }

    fn in_text(text: &str) -> Self {
        let mut words = language::read(text);
        words.truncate(MOST_WORDS);
        let reader = Reader::new(text, &words);
        let mut mentions = Self::default();
        for found in ROLES.find(&words) {
            mentions.note(&reader, found.meaning, found.words.start, found.words.end);
        }
        for at in 0..words.len() {
            mentions.note_stretch(reader.dashed_stretch(at));
        }
        mentions.words = words.into_iter().map(|word| word.plain).collect();
        mentions
    }

    /// Notes what stands round the words `start..end`, which have this role.
    fn note(&mut self, reader: &Reader, role: Role, start: usize, end: usize) {
        let word = |at: usize| reader.words.get(at).map(|word| word.plain.clone());
        match role {
            Role::Between => self.note_stretch(reader.stretch(end, &[Role::And])),
            Role::From => self.note_stretch(reader.stretch(end, &[Role::To, Role::At])),
            Role::At => self.places.extend(reader.place_after(end)),
            Role::StopNoun => {
                let before = reader.place_before(start);
                self.places.extend(before.or(reader.place_after(end)));
            }
            Role::RouteNoun => {
                let beside = start.checked_sub(1).into_iter().chain([end]);
                let names = beside.filter(|at| reader.could_name_a_line(*at, start));
                self.lines.extend(names.filter_map(word));
            }
            Role::Heading(heading) => self.headings.extend([heading.into()]),
            Role::Towards => self.destinations.extend(word(reader.name_start(end))),
            Role::Bound => self
                .destinations
                .extend(start.checked_sub(1).and_then(word)),
            Role::Cause => self.causes.extend(reader.cause(end)),
            Role::Day => self.days.extend(word(start)),
            Role::To | Role::And | Role::BothWays | Role::NoPlace => {}
        }
    }

    fn note_stretch(&mut self, stretch: Option<[Place; 2]>) {
        for end in stretch.into_iter().flatten() {
            self.ends.insert(end.clone());
            self.places.insert(end);
        }
    }
}
