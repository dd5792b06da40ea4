//! Ends that a feed writes because its format wants one, such as "a year from now" or 2050.

use jiff::{SignedDuration, Timestamp};

use crate::transit::{Alert, Effect};

const DAY: SignedDuration = SignedDuration::from_hours(24);
/// Nobody schedules work that ends further off than this.
const DAYS_OF_THE_LONGEST_WORK: i64 = 5 * 365 - 1;
const DAYS_OF_THE_LONGEST_DELAY: i64 = 360;
/// A feed's clock, and the time it takes us to see an alert, put "now" this far out.
const SLACK: SignedDuration = SignedDuration::from_mins(10);

/// `set_at` is when the alert was first seen with its present end.
pub fn stands_for_no_end(alert: &Alert, set_at: Timestamp) -> bool {
    let Some((last, end)) = alert.periods.last().zip(alert.end()) else {
        return false;
    };
    let ahead = end.duration_since(set_at);
    let length = end.duration_since(last.start.map_or(set_at, |start| start.max(set_at)));
    let most_days = match alert.effect {
        Effect::Delays => DAYS_OF_THE_LONGEST_DELAY,
        _ => DAYS_OF_THE_LONGEST_WORK,
    };
    // People choose round times, so an odd one that repeats the start was computed from it.
    let repeats_start = last.start.is_some_and(|start| {
        let is_odd = start.as_second() % (15 * 60) != 0;
        let span = end.duration_since(start);
        is_odd && is_whole_days(span, SignedDuration::ZERO) && is_about_whole_years(span)
    });
    let is_half_a_year = (180..=184).contains(&days(ahead + SLACK)) && is_whole_days(ahead, SLACK);
    let follows_the_clock = is_about_whole_years(ahead) || is_half_a_year;
    days(length) > most_days || repeats_start || (follows_the_clock && last.has_started(set_at))
}

fn days(span: SignedDuration) -> i64 {
    span.as_secs() / DAY.as_secs()
}

fn is_whole_days(span: SignedDuration, slack: SignedDuration) -> bool {
    (span + slack).as_secs() % DAY.as_secs() <= 2 * slack.as_secs()
}

/// From a day less, for an end at midnight, to a day more, for a leap year.
fn is_about_whole_years(span: SignedDuration) -> bool {
    let days = days(span + DAY);
    days >= 365 && days % 365 <= 2
}
