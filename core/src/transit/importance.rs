//! How much an alert matters to a rider whose ride it touches.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::effect::{Effect, Severity};
use super::signs::{Reading, Sign, Signs};
use super::topic::Topic;
use crate::language::{self, Phrases, Word};

/// A delay of this many minutes may change a rider's plans.
const NOTABLE_MINUTES: u32 = 10;
const MAJOR_MINUTES: u32 = 20;
/// A larger number of hours is a time of day, as in "jusqu'à 18 heures".
const MOST_HOURS: u32 = 3;

/// From the least to the most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Importance {
    /// Advice or publicity.
    Advice,
    /// A delay too short to change anybody's plans.
    Slight,
    /// It changes the ride or its time.
    Moderate,
    /// Neither its effect nor its words say. It is told at every level.
    #[default]
    Unclear,
    /// The ride cannot be made as usual, or takes 20 minutes more.
    Major,
}

/// What the operator has stated besides the words.
#[derive(Clone, Copy)]
pub(super) struct Stated {
    pub effect: Effect,
    pub severity: Severity,
    pub topic: Topic,
}

impl Importance {
    /// If not, a person who was told of it is owed no all-clear.
    pub fn might_change_plans(self) -> bool {
        self > Self::Slight
    }

    pub(super) fn of(stated: Stated, reading: &Reading, text: &str) -> Self {
        let only_escalators = reading.header.has(Sign::Escalator)
            && !reading.header.has(Sign::Lift)
            && !reading.has_any(&[Sign::StepFree]);
        match stated.topic {
            Topic::Service => Self::to_service(stated, reading, text),
            Topic::Accessibility if !only_escalators => Self::Major,
            _ => Self::Moderate,
        }
    }

    fn to_service(stated: Stated, reading: &Reading, text: &str) -> Self {
        let effect = stated.effect;
        let stops_the_ride = matches!(effect, Effect::NoService | Effect::Detour)
            || reading.header.stops_the_ride()
            || reading.description.stops_the_ride();
        if stops_the_ride {
            return Self::Major;
        }
        let is_delay = effect == Effect::Delays || reading.speaks_of_delay();
        let delay = is_delay.then(|| Self::of_delay(stated.severity, reading, text));
        let is_change = matches!(effect, Effect::StopMoved | Effect::ReducedService)
            || reading.has_any(&[Sign::Changed, Sign::PassageClosed])
            || (effect == Effect::ModifiedService && is_delay);
        let change = is_change.then(|| Self::Moderate.unless_severe(stated.severity));
        // Somebody needs the lift, whatever else the alert is about.
        let access = reading.header.has_any(&[Sign::Lift, Sign::StepFree]);
        if let Some(known) = delay.max(change).max(access.then_some(Self::Unclear)) {
            return known;
        }
        let says_advice = effect == Effect::Nothing || reads_as_advice(&reading.header);
        // Feeds have no effect for a change of fares, and give it as one of service.
        let is_modified = effect == Effect::ModifiedService && !reading.header.has(Sign::Fares);
        let may_matter = is_modified || reading.touches_service();
        match stated.severity {
            Severity::Severe => Self::Major,
            _ if says_advice && !may_matter => Self::Advice,
            Severity::Info => Self::Moderate,
            _ => Self::Unclear,
        }
    }

    fn of_delay(severity: Severity, reading: &Reading, text: &str) -> Self {
        let is_called_short = reading.has_any(&[Sign::ShortDelay]);
        match longest_minutes(text) {
            Some(MAJOR_MINUTES..) => Self::Major,
            _ if reading.has_any(&[Sign::LongDelay]) => Self::Major,
            Some(NOTABLE_MINUTES..) => Self::Moderate,
            Some(_) if severity == Severity::Severe => Self::Moderate,
            Some(_) => Self::Slight,
            None if is_called_short => Self::Slight.unless_severe(severity),
            None => Self::Moderate.unless_severe(severity),
        }
    }

    fn unless_severe(self, severity: Severity) -> Self {
        if severity == Severity::Severe {
            Self::Major
        } else {
            self
        }
    }
}

/// "Works this weekend: download our app" is about the works.
fn reads_as_advice(header: &Signs) -> bool {
    if header.has(Sign::Fault) {
        header.first_facility == Some(Sign::Amenity)
    } else {
        header.has_any(&[Sign::Advice, Sign::Fares])
    }
}

/// Each with its length in minutes. A frequency or a walk counts for nothing.
static UNITS: LazyLock<Phrases<u32>> = LazyLock::new(|| {
    Phrases::with_meanings(&[
        ("level.not_a_delay", 0),
        ("level.minutes", 1),
        ("level.hours", 60),
    ])
});

/// The longest length of time that a text gives in figures.
fn longest_minutes(text: &str) -> Option<u32> {
    let words: Vec<Word> = language::read(text)
        .into_iter()
        .flat_map(part_number_from_unit)
        .collect();
    let lengths = UNITS.find(&words).filter_map(|found| {
        let number: u32 = words[found.words.start].plain.parse().ok()?;
        let is_a_length = found.meaning == 1 || (found.meaning > 1 && number <= MOST_HOURS);
        is_a_length.then(|| number * found.meaning)
    });
    lengths.max()
}

/// "20min" becomes "20" and "min", and "1h30" becomes "1" and "h".
fn part_number_from_unit(word: Word) -> Vec<Word> {
    let is_digit = |character: char| character.is_ascii_digit();
    let rest = word.plain.trim_start_matches(is_digit);
    let number = &word.plain[..word.plain.len() - rest.len()];
    let parts = [number, rest.trim_end_matches(is_digit)].into_iter();
    let as_word = |part: &str| Word {
        plain: part.into(),
        span: word.span.clone(),
    };
    parts.filter(|part| !part.is_empty()).map(as_word).collect()
}
