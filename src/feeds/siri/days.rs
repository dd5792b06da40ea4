//! The days of the week on which a SIRI situation holds.

use std::ops::RangeInclusive;

use super::values::word;
use crate::feeds::element::Element;

/// From Monday on. `None` if it holds on every day, or on a kind of day that we cannot place.
pub fn weekdays(situation: Element) -> Option<[bool; 7]> {
    let mut days = [false; 7];
    for repetitions in situation.all("Repetitions") {
        for written in repetitions.find_texts("DayType") {
            days[days_of(&written)?].fill(true);
        }
    }
    (days.contains(&true) && days.contains(&false)).then_some(days)
}

fn days_of(day_type: &str) -> Option<RangeInclusive<usize>> {
    Some(match word(day_type).as_str() {
        "monday" => 0..=0,
        "tuesday" => 1..=1,
        "wednesday" => 2..=2,
        "thursday" => 3..=3,
        "friday" => 4..=4,
        "saturday" => 5..=5,
        "sunday" => 6..=6,
        "weekdays" | "mondaytofriday" => 0..=4,
        "mondaytosaturday" => 0..=5,
        "weekends" => 5..=6,
        "everyday" => 0..=6,
        _ => return None,
    })
}
