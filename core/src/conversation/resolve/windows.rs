//! The windows of a new commute: which days, which half of the day, and which way.

use jiff::civil::{Date, Time};

use super::dates;
use crate::commute::{Days, Times, WEEKDAYS, Way, Week, Window};
use crate::conversation::grammar::{DaySet, Group, Schedule, Slot};
use crate::conversation::question::Gap;
use crate::conversation::read::{Day, Half, Hours};
use crate::conversation::talk::{Outcome, Stop, Talk};

/// A second time that is closer than this to the first may be another train the same way.
const SHORTEST_STAY_MINUTES: i64 = 3 * 60;
const LONGEST_STAY_MINUTES: i64 = 16 * 60;
const MOST_DATES: usize = 31;

/// What decides how a schedule is read.
#[derive(Clone, Copy)]
pub struct Reading {
    pub is_a_ride: bool,
    /// For times with no days.
    pub usual_days: Week,
    /// Whether "Friday" is every Friday. With `None`, it asks.
    pub is_weekly: Option<bool>,
    pub today: Date,
}

/// Those of the way out, and those of the way back.
pub fn windows(talk: Talk, schedule: &Schedule, reading: Reading) -> Outcome<[Vec<Window>; 2]> {
    if schedule.is_vague {
        let examples: &[&str] = match schedule.lone_half {
            Some(Half::Pm) => &["4-7pm", "5-6pm", "6-7pm"],
            _ => &["6-10am", "7-8am", "8-9am"],
        };
        return Err(Stop::lacks(
            Gap::When,
            "At what times, by the clock?",
            examples,
        ));
    }
    let mut out: Vec<Window> = Vec::new();
    let mut back: Vec<Window> = Vec::new();
    for (index, group) in schedule.groups.iter().enumerate() {
        let days = days(talk, group, schedule.groups.len(), reading)?;
        let is_said_twice = |day: &Days| out.iter().any(|it| share_a_day(it.days, *day));
        if group.slots.is_empty() && days.iter().any(is_said_twice) {
            return Err(Stop::refuse("Give the days once, before their times."));
        }
        // In "mon-thu 8am, fri 9am, back 5pm", the way back is for all the days.
        let is_on_weekdays = days
            .iter()
            .any(|it| share_a_day(*it, Days::Weekly(WEEKDAYS)));
        let is_for_all = index + 1 == schedule.groups.len() && back.is_empty() && is_on_weekdays;
        let ways_back = group.slots.iter().filter(|it| it.way == Some(Way::Back));
        if !group.except.is_empty() && group.slots.len() > 2 && ways_back.count() > 1 {
            return Err(Stop::refuse(
                "Give the usual times first, and then change that day.",
            ));
        }
        let leaves = out.last().map(|window| window.times);
        for (way, times) in times(talk, &group.slots, leaves, reading)? {
            let on = |days: &Days| Window { days: *days, times };
            match way {
                Way::Back if reading.is_a_ride && is_for_all && has_way_out(group) => {
                    back.extend(out.iter().map(|window| on(&window.days)));
                }
                Way::Back if reading.is_a_ride => back.extend(days.iter().map(on)),
                _ => out.extend(days.iter().map(on)),
            }
        }
    }
    let lacks_way_back = schedule.lone_way == Some(Way::Back) && back.is_empty();
    if reading.is_a_ride && lacks_way_back {
        return Err(match schedule.slots().next() {
            Some(_) => Stop::lacks(
                Gap::Back,
                "When do you come back?",
                &["4-5pm", "5-6pm", "6-7pm"],
            ),
            None => when(),
        });
    }
    Ok([out, joined(back)])
}

pub fn when() -> Stop {
    let question = "When do you travel? Say, for example, \"weekdays 8-9am and back 5-6pm\".";
    Stop::lacks(
        Gap::When,
        question,
        &["weekdays 7-9am and back 4-7pm", "weekdays", "any time"],
    )
}

fn has_way_out(group: &Group) -> bool {
    group.slots.len() > 1
}

pub fn share_a_day(own: Days, other: Days) -> bool {
    match (own, other) {
        (Days::Weekly(own), Days::Weekly(other)) => (0..7).any(|day| own[day] && other[day]),
        _ => own == other,
    }
}

/// Weekly windows with the same times become one.
pub fn joined(windows: Vec<Window>) -> Vec<Window> {
    let mut joined: Vec<Window> = Vec::new();
    for window in windows {
        let is_alike = |it: &&mut Window| it.times == window.times && it.date() == window.date();
        match (joined.iter_mut().find(is_alike), window.days) {
            (
                Some(Window {
                    days: Days::Weekly(week),
                    ..
                }),
                Days::Weekly(more),
            ) => {
                *week = std::array::from_fn(|day| week[day] || more[day]);
            }
            (Some(_), _) => {}
            (None, _) => joined.push(window),
        }
    }
    joined
}

fn days(talk: Talk, group: &Group, groups: usize, reading: Reading) -> Outcome<Vec<Days>> {
    let is_weekly = match (&group.days[..], reading.is_weekly) {
        (days, _) if days.iter().any(|it| it.is_dated()) => false,
        (days, _) if days.is_empty() || days.iter().any(|it| it.is_weekly()) => true,
        (_, Some(is_weekly)) => is_weekly,
        ([DaySet::Day(Day::Weekday(..))], None) if groups == 1 => is_every_week(talk)?,
        _ => true,
    };
    if !is_weekly && group.except.is_empty() {
        let dated = Vec::from_iter(group.days.iter().map(|it| it.as_dated()));
        let days = dates::days_in(&dates::coming(talk, &dated, reading.today)?);
        return match days.len() {
            ..=MOST_DATES => Ok(days.into_iter().map(Days::Dated).collect()),
            _ => Err(Stop::refuse(
                "That is too many dates. Give days of the week instead.",
            )),
        };
    }
    let mut group = group.clone();
    if group.days.is_empty() && (group.except.is_empty() || !group.slots.is_empty()) {
        group.days.push(DaySet::Weekly(reading.usual_days));
    }
    match group.week() {
        Some(week) if week.contains(&true) => Ok(vec![Days::Weekly(week)]),
        Some(_) => Err(Stop::refuse("That leaves no days.")),
        None => Err(Stop::refuse(
            "\"Except\" takes days of the week. For a date, say \"off tomorrow\" afterwards.",
        )),
    }
}

pub fn is_every_week(talk: Talk) -> Outcome<bool> {
    let options = [("Just this once", false), ("Every week", true)];
    let options = options.map(|(label, is_weekly)| (label.to_owned(), is_weekly));
    talk.pick("Just this once, or every week?", options.into())
}

/// `leaves` is the way out of an earlier group of days.
fn times(
    talk: Talk,
    slots: &[Slot],
    leaves: Option<Times>,
    reading: Reading,
) -> Outcome<Vec<(Way, Times)>> {
    let mut slots = slots.to_vec();
    if slots.is_empty() {
        return Ok(vec![(Way::Out, Times::ALL_DAY)]);
    }
    // In "there and back, 8am and 5pm", the word comes early.
    if let [first, second] = &mut slots[..]
        && first.way == Some(Way::Back)
    {
        match second.way {
            None => first.way = None,
            Some(Way::Back) => first.way = Some(Way::Out),
            Some(Way::Out) => {}
        }
    }
    if let [only] = &slots[..]
        && only.way == Some(Way::Back)
        && leaves.is_none()
        && reading.is_a_ride
    {
        return Err(Stop::lacks(
            Gap::Back,
            "When do you come back?",
            &["4-5pm", "5-6pm", "6-7pm"],
        ));
    }
    slots.sort_by_key(|slot| slot.way == Some(Way::Back) && reading.is_a_ride);
    let is_way_said = slots.iter().any(|slot| slot.way == Some(Way::Back));
    if reading.is_a_ride && !is_way_said && slots.len() > 2 {
        return Err(Stop::refuse(
            "Say \"back\" before the times of the way back.",
        ));
    }
    let mut found: Vec<(Way, Times)> = Vec::new();
    for slot in &slots {
        let first = found.first().map(|(_, times)| *times);
        let last_way = found.last().map(|(way, _)| *way);
        let may_be_back =
            reading.is_a_ride && first.is_some() && !is_way_said && slot.way.is_none();
        let is_back = slot.way.or(last_way) == Some(Way::Back);
        let after = first.or(leaves).filter(|_| is_back || may_be_back);
        let is_a_day_out = first.is_none() && slots.len() > 1 && (reading.is_a_ride || is_way_said);
        let times = match (slot.hours, after) {
            (None, _) => Times::ALL_DAY,
            (Some(hours), Some(out)) => read_after(talk, hours, slot.half, out)?,
            (Some(hours), None) => {
                let is_morning = is_a_day_out || (hours.has_minutes() && first.is_none());
                read_alone(talk, hours, slot.half, is_morning)?
            }
        };
        let way = match after {
            Some(out) if may_be_back => second_way(talk, out, times)?,
            _ if is_back => Way::Back,
            _ => Way::Out,
        };
        found.push((way, times));
    }
    Ok(found)
}

pub fn second_way(talk: Talk, first: Times, second: Times) -> Outcome<Way> {
    let is_later = second.start() > first.start();
    if is_later && minutes_between(first.start(), second.start()) >= SHORTEST_STAY_MINUTES {
        return Ok(Way::Back);
    }
    let options = [
        ("The way back", Way::Back),
        ("The same way again", Way::Out),
    ];
    let options = options.map(|(label, way)| (label.to_owned(), way));
    talk.pick(&format!("Which way do you go at {second}?"), options.into())
}

/// Going forward, past midnight if need be.
pub fn minutes_between(earlier: Time, later: Time) -> i64 {
    later.duration_since(earlier).as_mins().rem_euclid(24 * 60)
}

/// All that the hours could mean in that half of the day.
pub fn readings(hours: Hours, half: Option<Half>) -> Vec<Times> {
    let mut readings = hours.readings();
    if readings.len() > 1 {
        readings.retain(|times| half.is_none_or(|half| half == half_of(*times)));
    }
    readings
}

pub fn half_of(times: Times) -> Half {
    if times.start().hour() < 12 {
        Half::Am
    } else {
        Half::Pm
    }
}

/// With `is_morning`, an hour at which people go to work is taken to be one.
pub fn read_alone(
    talk: Talk,
    hours: Hours,
    half: Option<Half>,
    is_morning: bool,
) -> Outcome<Times> {
    let readings = readings(hours, half);
    let usual = readings
        .iter()
        .find(|it| (5..=12).contains(&it.start().hour()));
    match usual.filter(|_| is_morning) {
        Some(times) => Ok(*times),
        None => choose(talk, readings),
    }
}

/// For a way back.
pub fn read_after(talk: Talk, hours: Hours, half: Option<Half>, out: Times) -> Outcome<Times> {
    let all = readings(hours, half);
    let stay = |times: &Times| minutes_between(out.start(), times.start());
    let is_likely =
        |times: &&Times| (SHORTEST_STAY_MINUTES..=LONGEST_STAY_MINUTES).contains(&stay(times));
    let is_soon = |times: &Times| (1..SHORTEST_STAY_MINUTES).contains(&stay(times));
    match Vec::from_iter(all.iter().filter(is_likely))[..] {
        [only] if !all.iter().any(is_soon) => Ok(*only),
        _ => choose(talk, all),
    }
}

fn choose(talk: Talk, readings: Vec<Times>) -> Outcome<Times> {
    let Some(first) = readings.first() else {
        return Err(Stop::refuse("Those times do not fit that part of the day."));
    };
    let question = format!(
        "Is {} in the morning or evening?",
        first.start().strftime("%-I:%M")
    );
    let label = |times: Times| match times.start().hour() {
        ..12 => (format!("{times} in the morning"), times),
        12..17 => (format!("{times} in the afternoon"), times),
        _ => (format!("{times} in the evening"), times),
    };
    talk.pick(&question, readings.into_iter().map(label).collect())
}
