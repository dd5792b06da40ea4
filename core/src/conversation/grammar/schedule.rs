//! Which times go with which days, and which of them are the way back.

use crate::commute::{Way, Week};
use crate::conversation::read::{Cue, Day, Half, Hours, Item, Pick, Sentence};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DaySet {
    Weekly(Week),
    Day(Day),
    Range([Day; 2]),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Schedule {
    pub groups: Vec<Group>,
    /// A way that was named, and got no time.
    pub lone_way: Option<Way>,
    /// The same for "mornings".
    pub lone_half: Option<Half>,
    /// It speaks of a part of the day, as in "rush hour", and gives no time.
    pub is_vague: bool,
}

/// Times that share their days.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Group {
    pub days: Vec<DaySet>,
    pub except: Vec<DaySet>,
    pub slots: Vec<Slot>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Slot {
    /// `None` is the whole day.
    pub hours: Option<Hours>,
    pub way: Option<Way>,
    pub half: Option<Half>,
}

impl DaySet {
    pub fn of(item: &Item) -> Option<Self> {
        match item {
            Item::Weekly(week) => Some(Self::Weekly(*week)),
            Item::Day(day) => Some(Self::Day(*day)),
            Item::DayRange(ends) => Some(Self::Range(*ends)),
            _ => None,
        }
    }

    /// The days of the week that it is, or may be.
    pub fn as_weekly(self) -> Option<Week> {
        match self {
            Self::Weekly(week) => Some(week),
            Self::Day(day) => day.as_weekly(),
            Self::Range([first, last]) => Day::range_as_weekly(first, last),
        }
    }

    pub fn is_weekly(self) -> bool {
        matches!(self, Self::Weekly(_))
    }

    pub fn is_dated(self) -> bool {
        self.as_weekly().is_none()
    }

    /// "Friday" becomes "this Friday".
    pub fn as_dated(self) -> Self {
        let dated = |day| match day {
            Day::Weekday(weekday, Pick::Bare) => Day::Weekday(weekday, Pick::This),
            Day::Weekend(Pick::Bare) => Day::Weekend(Pick::This),
            other => other,
        };
        match self {
            Self::Day(day) => Self::Day(dated(day)),
            Self::Range([first, last]) => Self::Range([dated(first), last]),
            weekly => weekly,
        }
    }
}

impl Group {
    /// Its days less its exceptions, if all are days of the week. With no days, it is every day.
    pub fn week(&self) -> Option<Week> {
        let weeks = |sets: &[DaySet]| {
            sets.iter()
                .map(|it| it.as_weekly())
                .collect::<Option<Vec<_>>>()
        };
        let (days, except) = (weeks(&self.days)?, weeks(&self.except)?);
        let has = |weeks: &[Week], day: usize| weeks.iter().any(|week| week[day]);
        Some(std::array::from_fn(|day| {
            (days.is_empty() || has(&days, day)) && !has(&except, day)
        }))
    }
}

impl Schedule {
    pub fn slots(&self) -> impl Iterator<Item = &Slot> {
        self.groups.iter().flat_map(|group| &group.slots)
    }

    pub fn days(&self) -> impl Iterator<Item = DaySet> {
        self.groups
            .iter()
            .flat_map(|group| group.days.iter().copied())
    }

    /// Takes the days and times out of the sentence. `None` if they can be grouped in two ways.
    pub fn take(sentence: &mut Sentence) -> Option<Self> {
        let mut items = Vec::new();
        let mut rest: Vec<Item> = Vec::new();
        for item in with_numbers_as_hours(&sentence.items) {
            let is_a_time = item.is_hours() || item.is_days();
            let is_a_start_date = matches!(item, Item::Day(_));
            let introduces = |last: &mut Item| {
                last.is_any(&[Cue::At, Cue::About, Cue::Between])
                    || (last.is(Cue::From) && !is_a_start_date)
                    || (last.is(Cue::Not) && item.is_days() && !items.is_empty())
            };
            if is_a_time && rest.pop_if(introduces).is_some_and(|it| it.is(Cue::Not)) {
                items.push(Item::Cue(Cue::Except));
            }
            let is_a_joint = item == Item::Comma || item.is(Cue::And);
            if is_a_joint {
                items.push(Item::Comma);
            }
            match is_a_time || item.is_any(&OF_TIMES) {
                true => items.push(item),
                false => rest.push(item),
            }
        }
        sentence.items = rest;
        read(&items)
    }
}

#[rustfmt::skip]
const OF_TIMES: [Cue; 10] = [
    Cue::Out, Cue::Back, Cue::Home, Cue::Morning, Cue::Evening, Cue::Night, Cue::RushHour,
    Cue::AllDay, Cue::Except, Cue::Every,
];

pub fn way_of(item: &Item) -> Option<Way> {
    match item {
        Item::Cue(Cue::Out) => Some(Way::Out),
        Item::Cue(Cue::Back | Cue::Home) => Some(Way::Back),
        _ => None,
    }
}

pub fn half_of(item: &Item) -> Option<Half> {
    match item {
        Item::Cue(Cue::Morning) => Some(Half::Am),
        Item::Cue(Cue::Evening | Cue::Night) => Some(Half::Pm),
        _ => None,
    }
}

/// The 5 of "back 5" and of "5 in the evening" is a time.
fn with_numbers_as_hours(items: &[Item]) -> Vec<Item> {
    let mut read = items.to_vec();
    for (index, item) in items.iter().enumerate() {
        let Item::Number(number, name) = item else {
            continue;
        };
        let before = index.checked_sub(1).map(|it| &items[it]);
        let follows_a_cue = before.is_some_and(|it| {
            way_of(it).is_some() || it.is_any(&[Cue::MakeIt, Cue::InsteadOf]) || it.is_days()
        });
        let has_half = items.get(index + 1).and_then(half_of).is_some();
        let hours = Hours::of_number(*number);
        let may_be_a_route = name.is_route && before.is_none_or(Item::is_days);
        if (follows_a_cue || has_half) && !may_be_a_route && !hours.readings().is_empty() {
            read[index] = Item::Hours(hours);
        }
    }
    read
}

fn read(items: &[Item]) -> Option<Schedule> {
    let mut schedule = Schedule::default();
    let slots = slots(items, &mut schedule);
    let is_a_slot = |item: &Item| item.is_hours() || item.is(Cue::AllDay);
    let first = items.iter().find(|item| item.is_days() || is_a_slot(item));
    let days_come_first = first.is_none_or(Item::is_days);

    let mut slots = slots.into_iter();
    let mut group = Group::default();
    let mut is_excepting = false;
    for (index, item) in items.iter().enumerate() {
        let next = items[index + 1..].iter().find(|it| half_of(it).is_none());
        is_excepting |= item.is(Cue::Except);
        if let Some(days) = DaySet::of(item) {
            let has_own_times = next.is_some_and(is_a_slot) && !group.slots.is_empty();
            if is_excepting && !(has_own_times && items[index - 1] == Item::Comma) {
                group.except.push(days);
                // In "weekdays 8am except friday 9am", Friday has another time.
                if !has_own_times {
                    continue;
                }
            }
            let starts_a_group = match days_come_first {
                true => !group.slots.is_empty(),
                false => has_own_times && !group.days.is_empty() && !has_days_after(items, index),
            };
            if starts_a_group {
                schedule.groups.push(std::mem::take(&mut group));
            }
            is_excepting = false;
            group.days.push(days);
        } else if is_a_slot(item) {
            if !days_come_first && !group.days.is_empty() && has_days_after(items, index) {
                schedule.groups.push(std::mem::take(&mut group));
            }
            is_excepting = false;
            group.slots.extend(slots.next());
        }
    }
    let has_lone_except = items.iter().any(|it| it.is(Cue::Except))
        && schedule
            .groups
            .iter()
            .chain([&group])
            .all(|it| it.except.is_empty());
    if group != Group::default() {
        schedule.groups.push(group);
    }
    (!has_lone_except).then_some(schedule)
}

fn has_days_after(items: &[Item], index: usize) -> bool {
    let rest = items[index + 1..]
        .iter()
        .take_while(|it| !it.is(Cue::Except));
    rest.into_iter().any(Item::is_days)
}

/// A slot for each time, with the way and the half of the day that are said beside it.
fn slots(items: &[Item], schedule: &mut Schedule) -> Vec<Slot> {
    let is_a_slot = |item: &Item| item.is_hours() || item.is(Cue::AllDay);
    let mut slots = Vec::new();
    // What is said before the first time, between two, and after the last.
    let gaps = Vec::from_iter(items.split(is_a_slot));
    for item in items.iter().filter(|item| is_a_slot(item)) {
        let hours = if let Item::Hours(hours) = item {
            Some(*hours)
        } else {
            None
        };
        slots.push(Slot {
            hours,
            ..Slot::default()
        });
    }
    for (index, gap) in gaps.iter().enumerate() {
        let joint = gap.iter().position(|item| *item == Item::Comma);
        for (place, item) in gap.iter().enumerate() {
            // "8 in the morning, back 5": up to a comma, words are about the time before them.
            let is_before_joint = joint.is_some_and(|joint| place < joint);
            let is_last = index == slots.len();
            if let Some(half) = half_of(item) {
                let leads = gaps[0].iter().any(|it| half_of(it).is_some());
                let looks_back = is_last || is_before_joint || (joint.is_none() && !leads);
                let own = if looks_back {
                    index.saturating_sub(1)
                } else {
                    index
                };
                match slots.get_mut(own) {
                    // After midnight, "at night" is in the morning.
                    Some(slot) if item.is(Cue::Night) && !is_evening(slot) => {}
                    Some(slot) => slot.half = Some(half),
                    None => schedule.lone_half = Some(half),
                }
            } else if let Some(way) = way_of(item) {
                let looks_back = is_last || (is_before_joint && way == Way::Out);
                let own = if looks_back {
                    index.saturating_sub(1)
                } else {
                    index
                };
                let is_a_round_trip = is_last && slots.len() == 1 && joint.is_some();
                match slots.get_mut(own) {
                    Some(slot) if !is_a_round_trip => slot.way = slot.way.max(Some(way)),
                    _ => schedule.lone_way = schedule.lone_way.max(Some(way)),
                }
            }
        }
    }
    let is_vague = schedule.lone_half.is_some() || items.iter().any(|it| it.is(Cue::RushHour));
    schedule.is_vague = is_vague && slots.is_empty();
    slots
}

fn is_evening(slot: &Slot) -> bool {
    let readings = slot.hours.map(Hours::readings).unwrap_or_default();
    readings.iter().any(|it| it.start().hour() >= 17)
}
