//! How much an alert's words say is affected. Operators set "no service" on a lift or one trip as
//! readily as on a whole line.

use std::sync::LazyLock;

use crate::language::{self, Found, Phrases, Word};
use crate::transit::{Extent, text};

/// A cause that opens a sentence need not end at a comma: "Wegen Bauarbeiten ist der Aufzug ...".
const WORDS_OF_AN_OPENING_CAUSE: usize = 2;
/// From "from" to "to".
const MOST_WORDS_OF_A_PLACE: usize = 5;

#[derive(Clone, Copy, PartialEq)]
enum Sign {
    Cause,
    RunningAgain,
    Lift,
    Amenity,
    NoVehicles,
    Stopped,
    Closed,
    Cancelled,
    Skips,
    Stop,
    OneTrip,
    WholeRoute,
    Part,
    OneDirection,
}

static SIGNS: LazyLock<Phrases<Sign>> = LazyLock::new(|| {
    Phrases::with_meanings(&[
        ("wording.cause", Sign::Cause),
        ("resumed.again", Sign::RunningAgain),
        ("resumed.over", Sign::RunningAgain),
        ("resumed.normal", Sign::RunningAgain),
        ("resumed.returning", Sign::RunningAgain),
        ("wording.lift", Sign::Lift),
        ("wording.amenity", Sign::Amenity),
        ("wording.no_vehicles", Sign::NoVehicles),
        ("wording.stopped", Sign::Stopped),
        ("wording.closed", Sign::Closed),
        ("wording.cancelled", Sign::Cancelled),
        ("wording.skips", Sign::Skips),
        ("wording.stop", Sign::Stop),
        ("wording.one_trip", Sign::OneTrip),
        ("wording.whole_route", Sign::WholeRoute),
        ("wording.part", Sign::Part),
        ("wording.one_direction", Sign::OneDirection),
    ])
});
static RUNNING_AGAIN: LazyLock<Phrases> = LazyLock::new(|| {
    Phrases::of_all(&[
        "resumed.again",
        "resumed.over",
        "resumed.normal",
        "resumed.returning",
    ])
});
static DELAYS: LazyLock<Phrases> = LazyLock::new(|| Phrases::of("reach.delayed"));
static CONDITION: LazyLock<Phrases> = LazyLock::new(|| Phrases::of("wording.condition"));
static BETWEEN: LazyLock<Phrases> = LazyLock::new(|| Phrases::of("wording.between"));
static FROM: LazyLock<Phrases> = LazyLock::new(|| Phrases::of("wording.from"));
static TO: LazyLock<Phrases> = LazyLock::new(|| Phrases::of("wording.to"));
static AT: LazyLock<Phrases> = LazyLock::new(|| Phrases::of("wording.at"));
static ARTICLE: LazyLock<Phrases> = LazyLock::new(|| Phrases::of("wording.article"));
static DATE: LazyLock<Phrases> = LazyLock::new(|| Phrases::of("wording.date"));
static ROUTE: LazyLock<Phrases> = LazyLock::new(|| Phrases::of("wording.route"));

/// The header decides. Where it names no part, the first sentence of the description may.
pub fn extent(header: &str, description: Option<&str>) -> Extent {
    let header = Statement::read(header);
    let of_header = header.extent();
    if of_header != Extent::Unsaid || header.has(Sign::WholeRoute) {
        return of_header;
    }
    let opening = description.and_then(|description| text::sentences(description).next());
    let opening = Statement::read(opening.unwrap_or_default());
    match opening.extent() {
        // Advice names stops and stretches too.
        Extent::Part | Extent::Stops | Extent::Trips if !opening.reports_trouble() => {
            Extent::Unsaid
        }
        // "The 3 is suspended" is not about the stops that its replacement skips.
        Extent::Stops if header.has(Sign::NoVehicles) || header.has(Sign::Stopped) => {
            Extent::Unsaid
        }
        extent @ (Extent::Part | Extent::Stops | Extent::Trips) => extent,
        extent if !header.reports_trouble() && opening.reports_trouble() => extent,
        Extent::Resumed if !header.reports_trouble() && !DELAYS.is_in(&header.words) => {
            Extent::Resumed
        }
        _ => Extent::Unsaid,
    }
}

struct Statement<'a> {
    text: &'a str,
    words: Vec<Word>,
    /// For each word, whether it only gives the cause.
    is_cause: Vec<bool>,
    /// Those outside the cause.
    signs: Vec<Found<Sign>>,
}

impl<'a> Statement<'a> {
    fn read(text: &'a str) -> Self {
        let words = language::read(text);
        let mut signs: Vec<Found<Sign>> = SIGNS.find(&words).collect();
        let is_cause = words_of_causes(text, &words, &signs);
        signs.retain(|sign| !is_cause[sign.words.start]);
        Self {
            text,
            words,
            is_cause,
            signs,
        }
    }

    fn extent(&self) -> Extent {
        let is_stopped = self.has(Sign::Stopped) || self.has(Sign::NoVehicles);
        let is_dropped = self.has(Sign::Cancelled) || self.has(Sign::Stopped);
        let is_shut = self.has(Sign::Closed) || is_dropped;
        let is_only_shut = is_shut && !self.has(Sign::NoVehicles);
        if self.is_about_facility(Sign::Lift) {
            Extent::Lift
        } else if self.says_resumed() {
            Extent::Resumed
        } else if self.has(Sign::WholeRoute) {
            Extent::Unsaid
        } else if self.is_about_facility(Sign::Amenity) {
            Extent::Amenity
        } else if self.has(Sign::Skips) {
            Extent::Stops
        } else if self.has(Sign::OneTrip) && self.has(Sign::Cancelled) && !is_stopped {
            Extent::Trips
        } else if self.has(Sign::Stop) && is_only_shut && !self.names_a_stretch() {
            Extent::Stops
        } else if self.names_a_part() || (is_stopped && self.has_place_after(&AT)) {
            Extent::Part
        } else if self.has(Sign::Closed) && !is_stopped && !ROUTE.is_in(&self.words) {
            Extent::Place
        } else {
            Extent::Unsaid
        }
    }

    fn position(&self, sign: Sign) -> Option<usize> {
        self.signs.iter().position(|found| found.meaning == sign)
    }

    fn has(&self, sign: Sign) -> bool {
        self.position(sign).is_some()
    }

    fn reports_trouble(&self) -> bool {
        self.signs.iter().any(|found| found.meaning.is_trouble())
    }

    /// Not so in "Escalator fire: no trains", or in "Elm station is closed, and so is its lift".
    fn is_about_facility(&self, facility: Sign) -> bool {
        let Some(position) = self.position(facility) else {
            return false;
        };
        let comes_first = |sign| self.position(sign).is_some_and(|other| other < position);
        let is_an_aside =
            comes_first(Sign::Stopped) || (comes_first(Sign::Stop) && comes_first(Sign::Closed));
        !is_an_aside && !self.has(Sign::NoVehicles) && !self.has(Sign::Skips)
    }

    fn says_resumed(&self) -> bool {
        let Some(found) = RUNNING_AGAIN.find(&self.words).next() else {
            return false;
        };
        // In "no trains while power is restored", it is part of the cause.
        let explains_trouble = self.is_cause[found.words.start] && self.reports_trouble();
        !explains_trouble && !CONDITION.is_in(&self.words[..found.words.start])
    }

    fn names_a_part(&self) -> bool {
        let is_direction = |found: &&Found<Sign>| found.meaning == Sign::OneDirection;
        let directions = self.signs.iter().filter(is_direction).count();
        directions == 1 || self.names_a_stretch()
    }

    fn names_a_stretch(&self) -> bool {
        let leads_to_a_place = |from: usize| {
            let mut following = (from..self.words.len()).take(MOST_WORDS_OF_A_PLACE);
            following.any(|at| TO.at(&self.words, at).is_some() && self.is_place(at + 1))
        };
        self.has(Sign::Part)
            || self.has_place_after(&BETWEEN)
            || self.places_after(&FROM).any(leads_to_a_place)
    }

    fn has_place_after(&self, preposition: &Phrases) -> bool {
        self.places_after(preposition).next().is_some()
    }

    fn places_after(&self, preposition: &Phrases) -> impl Iterator<Item = usize> {
        let found = preposition.find(&self.words);
        let outside_cause = found.filter(|found| !self.is_cause[found.words.start]);
        outside_cause
            .map(|found| found.words.end)
            .filter(|next| self.is_place(*next))
    }

    /// "Elm", "the Harbour" or "14 St", but not "10:00", "10 PM" or "Monday".
    fn is_place(&self, index: usize) -> bool {
        let Some(first) = self.words.get(index) else {
            return false;
        };
        let is_number = first.plain.starts_with(|sign: char| sign.is_ascii_digit());
        let is_article = ARTICLE.at(&self.words, index).is_some();
        self.is_name(index) || ((is_number || is_article) && self.is_name(index + 1))
    }

    fn is_name(&self, index: usize) -> bool {
        let is_capitalised =
            |word: &Word| self.text[word.span.start..].starts_with(char::is_uppercase);
        self.words.get(index).is_some_and(is_capitalised) && DATE.at(&self.words, index).is_none()
    }
}

impl Sign {
    fn is_trouble(self) -> bool {
        matches!(
            self,
            Self::NoVehicles | Self::Stopped | Self::Closed | Self::Cancelled | Self::Skips
        )
    }
}

/// A cause runs from a word such as "because" to the end of its clause.
fn words_of_causes(text: &str, words: &[Word], signs: &[Found<Sign>]) -> Vec<bool> {
    let starts_clause = |index: usize| {
        index.checked_sub(1).is_none_or(|before| {
            let gap = &text[words[before].span.end..words[index].span.start];
            gap.contains(' ') && gap.contains([',', '.', ':', ';', '-', '–'])
        })
    };
    let mut is_cause = Vec::with_capacity(words.len());
    let mut signs = signs.iter().peekable();
    let mut cause_ends = 0;
    for index in 0..words.len() {
        let sign = signs.next_if(|sign| sign.words.start == index);
        let is_trouble = sign.is_some_and(|sign| sign.meaning.is_trouble());
        let is_opening_cause = cause_ends != words.len();
        if starts_clause(index) || (is_trouble && is_opening_cause) {
            cause_ends = 0;
        }
        if let Some(cause) = sign.filter(|sign| sign.meaning == Sign::Cause) {
            cause_ends = if starts_clause(index) {
                cause.words.end + WORDS_OF_AN_OPENING_CAUSE
            } else {
                words.len()
            };
        }
        is_cause.push(index < cause_ends);
    }
    is_cause
}
