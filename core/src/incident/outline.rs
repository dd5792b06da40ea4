//! A text taken apart into its words and its numbers, to tell what an edit has changed.

use std::collections::HashMap;
use std::hash::Hasher;

use jiff::Timestamp;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use crate::transit::text;

#[derive(Debug, Default)]
pub struct Outline {
    /// Digests of the words that hold no digit, in order.
    pub words: Vec<u32>,
    pub numbers: Vec<Number>,
}

/// A link, or words in a row that each hold a digit, such as "2027-01-04 12:07".
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number {
    /// A digest of the word before it, which finds it again in the next version of the text.
    pub place: u32,
    pub value: u32,
    /// Minutes after midnight, if it holds a time of day.
    pub clock: Option<i64>,
    /// Its value, if it is a number of minutes.
    pub minutes: Option<u32>,
}

impl Outline {
    pub fn of(text: &str) -> Self {
        let text = text.to_lowercase();
        let mut outline = Self::default();
        let mut times_used = HashMap::new();
        // The last word, if it held a digit.
        let mut last_digits: Option<&str> = None;
        for piece in text.split_whitespace() {
            let is_link = piece.contains("://");
            let clock = time_of_day(piece).filter(|_| !is_link);
            let words = text::words(piece).filter(|_| !is_link);
            for word in words.chain(is_link.then_some(piece)) {
                if !is_link && !word.contains(char::is_numeric) {
                    outline.add_word(word, last_digits.take());
                    continue;
                }
                if last_digits.is_none() {
                    outline.start_number(&mut times_used);
                }
                outline.extend_number(word, clock);
                last_digits = Some(word);
            }
        }
        outline
    }

    fn add_word(&mut self, word: &str, digits_before: Option<&str>) {
        if let Some((number, digits)) = self.numbers.last_mut().zip(digits_before)
            && word.starts_with("min")
        {
            number.minutes = digits.parse().ok();
        }
        self.words.push(digest(word));
    }

    fn start_number(&mut self, times_used: &mut HashMap<u32, u32>) {
        let word_before = self.words.last().copied().unwrap_or_default();
        let count = times_used.entry(word_before).or_default();
        *count += 1;
        self.numbers.push(Number {
            place: word_before.wrapping_add(*count),
            value: 0,
            clock: None,
            minutes: None,
        });
    }

    fn extend_number(&mut self, word: &str, clock: Option<i64>) {
        let Some(number) = self.numbers.last_mut() else {
            return;
        };
        number.value = digest_of(&(number.place, number.value, word));
        // A date such as "4.01." comes first, and may look like a time.
        number.clock = clock.or(number.clock);
        number.minutes = word
            .split_once("min")
            .and_then(|(digits, _)| digits.parse().ok());
    }

    /// Whether the two differ in the values of their numbers at most.
    pub fn has_words_of(&self, other: &Self) -> bool {
        let place = |number: &Number| number.place;
        let places = self.numbers.iter().map(place);
        self.words == other.words && places.eq(other.numbers.iter().map(place))
    }

    /// The old and the new form of each number that is in both, and has changed.
    pub fn changed_numbers(&self, newer: &Self) -> Vec<(Number, Number)> {
        let by_place: HashMap<u32, &Number> =
            self.numbers.iter().map(|old| (old.place, old)).collect();
        let pairs = newer.numbers.iter();
        pairs
            .filter_map(|new| Some((**by_place.get(&new.place)?, *new)))
            .filter(|(old, new)| old.value != new.value)
            .collect()
    }
}

impl Number {
    /// How much later its time of day is than that of `earlier`, on a 12-hour clock too.
    pub fn minutes_after(&self, earlier: &Self) -> Option<i64> {
        Some((self.clock? - earlier.clock?).rem_euclid(12 * 60))
    }

    pub fn tells_the_time(&self, now: Timestamp) -> bool {
        self.clock.is_some_and(|clock| is_present_time(clock, now))
    }
}

/// Whether a time of day is within two minutes of `now` in some time zone.
pub fn is_present_time(clock: i64, now: Timestamp) -> bool {
    (clock - now.as_second() / 60 + 2).rem_euclid(30) <= 4
}

/// The first "12:07", "12h07", "12u07" or "12.07" in a piece of text, as minutes after midnight.
pub fn time_of_day(piece: &str) -> Option<i64> {
    let is_digit = |c: char| c.is_ascii_digit();
    let time_at = |(at, _): (usize, &str)| {
        let before = &piece[..at];
        let after = &piece[at + 1..];
        let hour = &before[before.trim_end_matches(is_digit).len()..];
        let minute = &after[..after.len() - after.trim_start_matches(is_digit).len()];
        if hour.len() > 2 || minute.len() != 2 {
            return None;
        }
        let hour: i64 = hour.parse().ok()?;
        let minute: i64 = minute.parse().ok()?;
        (hour <= 24 && minute < 60).then_some(hour * 60 + minute)
    };
    let first_with = |marks: &[char]| piece.match_indices(marks).find_map(time_at);
    let is_a_date = piece.trim_end_matches('.').matches('.').count() > 1;
    let with_full_stop = || first_with(&['.']).filter(|_| !is_a_date);
    first_with(&[':', 'h', 'u']).or_else(with_full_stop)
}

fn digest(word: &str) -> u32 {
    xxh3_64(word.as_bytes()) as u32
}

/// These digests are stored only while an alert keeps changing. If a release computed others, one
/// more change would count as new.
pub fn digest_of(value: &impl std::hash::Hash) -> u32 {
    let mut digest = Xxh3Default::new();
    value.hash(&mut digest);
    digest.finish() as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_of_day_is_read_as_each_language_writes_it() {
        for piece in [
            "12:07",
            "(12h07)",
            "12.07",
            "12u07,",
            "2027-01-04t12:07:33z",
        ] {
            assert_eq!(time_of_day(piece), Some(727), "{piece}");
        }
        for piece in ["1207", "12:7", "312:07", "12:75", "04.01.2027,", "h", "é:é"] {
            assert_eq!(time_of_day(piece), None, "{piece}");
        }
    }

    #[test]
    fn numbers_are_found_again_by_the_word_before_them() {
        let old = Outline::of("Delays of 10 minutes. Updated 4/1 12:07, see https://a.example/x");
        let new = Outline::of("Long delays of 25min. Updated 4/1 12:08, see https://a.example/y");
        let changed = old.changed_numbers(&new);
        let read: Vec<_> = changed
            .iter()
            .map(|(old, new)| (old.minutes, new.minutes, new.clock))
            .collect();
        let link = (None, None, None);
        assert_eq!(
            read,
            [(Some(10), Some(25), None), (None, None, Some(728)), link]
        );
        assert!(!old.has_words_of(&new));
    }
}
