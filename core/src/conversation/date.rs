//! The day that a pause ends, as people type it.

use jiff::civil::Date;
use jiff::{Span, ToSpan};

const ADVICE: &str = "A pause covers all subscriptions here, for whole days. \
    Try \"pause until monday\", \"pause until 9 jan\" or \"pause for 2 weeks\".";

/// Always after `today`, and within a year of it.
pub fn read_date(typed: &str, today: Date) -> Result<Date, String> {
    let lower = typed.to_lowercase();
    let is_filler = |word: &&str| {
        [
            "until", "till", "til", "to", "for", "next", "the", "this", "of", "morning", ",",
        ]
        .contains(word)
    };
    let words = lower
        .split_whitespace()
        .filter(|word| !is_filler(word))
        .map(plain);
    let wanted = words.collect::<Vec<_>>().join(" ");
    if wanted.is_empty() {
        return Err(format!("Until when? {ADVICE}"));
    }
    let wanted = if wanted == "week" {
        "monday".to_owned()
    } else {
        wanted
    };
    let year = today.series(1.day()).skip(1).take(366);
    let spellings = [
        "%A", "%a", "%-d %b", "%-d %B", "%b %-d", "%B %-d", "%Y-%m-%d",
    ];
    let is_meant = |date: &Date| {
        spellings
            .iter()
            .any(|pattern| date.strftime(pattern).to_string().to_lowercase() == wanted)
    };
    let length = if ["tomorrow", "today"].contains(&wanted.as_str()) {
        Some(1.day())
    } else {
        wanted.parse::<Span>().ok()
    };
    let counted = length.and_then(|length| today.checked_add(length).ok());
    let found = year
        .into_iter()
        .find(|date| Some(*date) == counted || is_meant(date));
    found.ok_or_else(|| format!("\"{typed}\" is not a day in the coming year. {ADVICE}"))
}

fn plain(word: &str) -> &str {
    let ordinal = ["st", "nd", "rd", "th"]
        .iter()
        .find_map(|ending| word.strip_suffix(ending));
    match word {
        "a" | "one" => "1",
        "two" => "2",
        "three" => "3",
        "tues" | "thur" | "thurs" | "sept" => &word[..3],
        _ => ordinal
            .filter(|number| number.parse::<u8>().is_ok())
            .unwrap_or(word),
    }
}
