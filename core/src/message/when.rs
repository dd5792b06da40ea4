//! Times in the reader's zone. Never "today" or "tomorrow", since a message may be read days later.

use jiff::Timestamp;

use crate::commute::Story;
use crate::transit::{Period, Zone, text};

/// "14:30 EST" on the day of `now`, else "Mon 4 Jan 05:00 EST", with the year when it is far off.
pub fn moment(at: Timestamp, zone: &Zone, now: Timestamp) -> String {
    let local = zone.local(at);
    let pattern = if local.date() == zone.local(now).date() {
        "%H:%M %Z"
    } else if at.duration_since(now).as_hours().abs() < 24 * 180 {
        "%a %-d %b %H:%M %Z"
    } else if local.hour() < 5 {
        // An end in the small hours is that of the day before, which the date alone would hide.
        "%-d %b %Y %H:%M"
    } else {
        "%-d %b %Y"
    };
    local.strftime(pattern).to_string()
}

/// When a period is, or `None` if it has begun and has no known end.
pub fn period(period: Period, zone: &Zone, now: Timestamp) -> Option<String> {
    match (period.start, period.end) {
        (None, None) => None,
        (None, Some(end)) => Some(format!("Until {}", moment(end, zone, now))),
        (Some(start), None) => Some(format!("From {}", moment(start, zone, now))),
        (Some(start), Some(end)) => Some(format!(
            "{} to {}",
            zone.local(start).strftime("%a %-d %b %H:%M"),
            moment(end, zone, start)
        )),
    }
}

pub fn of_story(story: &Story, now: Timestamp) -> Option<String> {
    let first = period(story.impact?, &story.zone, now)?;
    if story.later_periods == 0 {
        return Some(first);
    }
    let more = text::count(story.later_periods, "more time");
    Some(match story.last_end {
        Some(end) => {
            let last_day = story.zone.local(end).strftime("%-d %b %Y").to_string();
            format!("{first}, and {more} until {last_day}")
        }
        None => format!("{first}, and {more}"),
    })
}
