//! The parts that a sentence is read into.

use super::clock::Hours;
use super::day::{Day, Length};
use super::vocabulary::Cue;
use crate::commute::Week;
use crate::transit::{Language, Zone, name_key, text};

#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    Cue(Cue),
    Name(Name),
    /// By its id.
    Operator(String),
    /// One of the person's commutes, by its index: "#2", or its name.
    Commute(usize),
    /// A route, a stop's code, a time or a place in the list.
    Number(i64, Name),
    Hours(Hours),
    Weekly(Week),
    Day(Day),
    DayRange([Day; 2]),
    Length(Length),
    Zone(Zone),
    Language(Language),
    Comma,
    Dash,
    /// It looks like a time or a zone, and is none. The text says why.
    Unreadable(String),
}

/// Words that a timetable has, or that nothing else knows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Name {
    pub text: String,
    /// It is the whole name of a route.
    pub is_route: bool,
    pub is_station: bool,
}

impl Name {
    pub fn unknown(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            ..Self::default()
        }
    }

    pub fn is_known(&self) -> bool {
        self.is_route || self.is_station
    }

    /// Whether both are the same name, or one is short for the other.
    pub fn is_like(&self, other: &Self) -> bool {
        let is_each_a_stop = self.is_station && other.is_station;
        let (own, other) = (name_key(&self.text), name_key(&other.text));
        if is_each_a_stop {
            return own == other;
        }
        text::has_phrase(&own, &other) || text::has_phrase(&other, &own)
    }

    pub fn is_only_a_route(&self) -> bool {
        self.is_route && !self.is_station
    }
}

impl Item {
    pub fn is(&self, cue: Cue) -> bool {
        *self == Self::Cue(cue)
    }

    pub fn is_any(&self, cues: &[Cue]) -> bool {
        matches!(self, Self::Cue(cue) if cues.contains(cue))
    }

    pub fn name(&self) -> Option<&Name> {
        match self {
            Self::Name(name) | Self::Number(_, name) => Some(name),
            _ => None,
        }
    }

    pub fn is_days(&self) -> bool {
        matches!(self, Self::Weekly(_) | Self::Day(_) | Self::DayRange(_))
    }

    pub fn is_hours(&self) -> bool {
        matches!(self, Self::Hours(_))
    }

    pub fn hours(&self) -> Option<Hours> {
        if let Self::Hours(hours) = self {
            Some(*hours)
        } else {
            None
        }
    }

    pub fn length(&self) -> Option<Length> {
        if let Self::Length(length) = self {
            Some(*length)
        } else {
            None
        }
    }

    pub fn is_language(&self) -> bool {
        matches!(self, Self::Language(_))
    }

    pub fn is_unreadable(&self) -> bool {
        matches!(self, Self::Unreadable(_))
    }

    /// The days of the week that it is, or may be.
    pub fn as_weekly(&self) -> Option<Week> {
        match self {
            Self::Weekly(week) => Some(*week),
            Self::Day(day) => day.as_weekly(),
            Self::DayRange([first, last]) => Day::range_as_weekly(*first, *last),
            _ => None,
        }
    }

    /// Whether a sentence means the same without it.
    pub fn adds_nothing(&self) -> bool {
        use Cue::{And, But, Filler, Greeting, Polite, Thanks};
        matches!(self, Self::Comma | Self::Dash)
            || self.is_any(&[Filler, Polite, Greeting, Thanks, And, But])
    }
}
