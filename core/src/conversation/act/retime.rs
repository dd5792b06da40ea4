//! Which of a commute's times a new one replaces.

use super::days::{is_near, minutes_apart, single_days};
use super::times::{Entries, Timing, days_of, entries, label, move_to_days, store, timings};
use crate::commute::{Days, Spec, Times, Way, Window};
use crate::conversation::grammar::{DaysChange, Retiming, Slot};
use crate::conversation::read::Hours;
use crate::conversation::resolve::windows::{self, half_of};
use crate::conversation::talk::{Outcome, Stop, Talk};

/// Another reading that is no further off than this beyond the nearest makes a question.
const NEARLY_AS_NEAR_MINUTES: i64 = 90;
const LONG_MINUTES: i64 = 5 * 60;

pub fn retime(talk: Talk, retiming: &Retiming, spec: &mut Spec) -> Outcome<()> {
    let groups = &retiming.schedule.groups;
    let usual = days_of(spec);
    let mut named = Vec::new();
    for group in groups
        .iter()
        .filter(|it| !it.days.is_empty() || !it.except.is_empty())
    {
        let mixed = || Stop::refuse("Give dates or days of the week, not both.");
        let mut days = single_days(Days::Weekly(group.week().ok_or_else(mixed)?));
        days.retain(|day| !group.days.is_empty() || usual.contains(day));
        named.push(days);
    }
    let mut days = named.concat();
    let leaves_days_out = !days.is_empty() && usual.iter().any(|day| !days.contains(day));
    let keeps_others = match retiming.change {
        _ if !leaves_days_out => true,
        // Its first times are all its times.
        _ if spec.when.is_empty() => false,
        Some(DaysChange::Only) if days.len() > 1 => false,
        Some(change)
            if change == DaysChange::Only || (change == DaysChange::Unsaid && days.len() > 1) =>
        {
            let options = [("Keep them", true), ("Drop them", false)];
            let options = options.map(|(label, is_kept)| (label.to_owned(), is_kept));
            talk.pick("What about the other days?", options.into())?
        }
        _ => true,
    };
    days.extend(usual.iter().filter(|_| keeps_others));
    let is_a_new_day = |day: &Days| !usual.contains(day);
    let before = spec.clone();
    move_to_days(&days, spec);
    let mut entries = entries(spec);
    for (index, group) in groups.iter().enumerate() {
        let days = named.get(index).unwrap_or(&days);
        let has_only_new_days = days.iter().all(is_a_new_day);
        if has_only_new_days && keeps_others {
            // "Also Saturdays at 10" says all that there is to say about Saturdays.
            entries.retain(|(_, window)| !days.contains(&window.days));
        }
        for (place, slot) in group.slots.iter().enumerate() {
            let is_second = place == 1 && group.slots.iter().all(|it| it.way.is_none());
            if is_second && are_close(&group.slots[0], slot) {
                return Err(Stop::refuse(
                    "Give one new time, or say \"back\" before the second.",
                ));
            }
            let way = slot.way.or(is_second.then_some(Way::Back));
            let way = way.or((group.slots.len() > 1 || has_only_new_days).then_some(Way::Out));
            put(
                talk,
                Slot { way, ..*slot },
                retiming,
                days,
                spec,
                &mut entries,
            )?;
        }
    }
    store(&entries, spec);
    // "I work 9 to 5" gives hours of work, and not of travel.
    let is_long = |spec: &Spec| {
        spec.when.iter().any(|it| matches!(it.times, Times::Between(start, end) if windows::minutes_between(start, end) >= LONG_MINUTES))
    };
    let is_odd = retiming.is_bare || (is_long(spec) && !is_long(&before));
    if is_odd && *spec != before && !before.when.is_empty() {
        let times = crate::message::describe_times(spec);
        talk.confirm(
            "Shall I change your commute's times?",
            &format!("Make it {times}"),
        )?;
    }
    Ok(())
}

fn are_close(first: &Slot, second: &Slot) -> bool {
    let reading = |slot: &Slot| Some(*windows::readings(slot.hours?, slot.half).first()?);
    let both = reading(first).zip(reading(second));
    both.is_some_and(|(first, second)| {
        windows::minutes_between(first.start(), second.start()) < 3 * 60
    })
}

/// Puts one new time in the place of the old one that it is meant for, or beside the others.
fn put(
    talk: Talk,
    slot: Slot,
    retiming: &Retiming,
    days: &[Days],
    spec: &Spec,
    entries: &mut Entries,
) -> Outcome<()> {
    let is_a_ride = spec.legs.iter().all(|leg| leg.ride().is_some());
    let mut on_those_days = entries.clone();
    on_those_days.retain(|(_, window)| days.contains(&window.days));
    let usual = timings(&on_those_days);
    let (old, new) = match slot.hours {
        Some(_) => replacement(talk, slot, retiming, &usual, is_a_ride)?,
        None => (usual, (Way::Out, Times::ALL_DAY)),
    };
    entries.retain(|(way, window)| {
        !(days.contains(&window.days) && old.contains(&(*way, window.times)))
    });
    let (way, times) = new;
    entries.extend(days.iter().map(|days| (way, Window { days: *days, times })));
    Ok(())
}

/// The times that go, and the one that comes.
fn replacement(
    talk: Talk,
    mut slot: Slot,
    retiming: &Retiming,
    usual: &[Timing],
    is_a_ride: bool,
) -> Outcome<(Vec<Timing>, Timing)> {
    let Some(mut hours) = slot.hours else {
        return Err(Stop::refuse("Give a time."));
    };
    let starts_at = |old: Hours, (_, times): &Timing| {
        old.readings().iter().any(|it| it.start() == times.start())
    };
    let mut old = retiming.old;
    // With a train at 7:42, "7:42 to 8:15" is a change of train and no range.
    if let Some([first, second]) = hours
        .ends()
        .filter(|_| hours.is_joined_by_to && old.is_none())
        && usual
            .iter()
            .any(|it| matches!(it.1, Times::At(_)) && starts_at(first, it))
    {
        (old, hours) = (Some(first), second);
    }
    let readings = windows::readings(hours, slot.half);
    let leaves = usual
        .iter()
        .find(|(_, times)| !times.is_all_day())
        .map(|(_, times)| *times);
    // "I leave at 6pm" may be about leaving work.
    let is_near_one = |way: Way| {
        let mut own = usual.iter().filter(|it| it.0 == way);
        own.any(|(_, old)| readings.iter().any(|new| is_near(*old, *new)))
    };
    if slot.way == Some(Way::Out) && is_near_one(Way::Back) && !is_near_one(Way::Out) {
        let options = [("The way out", Way::Out), ("The way back", Way::Back)];
        let options = options.map(|(label, way)| (label.to_owned(), way));
        slot.way = Some(talk.pick("Which way is that?", options.into())?);
    }
    let fits = |timing: &&Timing| {
        let is_its_way = slot.way.is_none_or(|way| match is_a_ride {
            true => way == timing.0,
            false => (way == Way::Out) == (Some(timing.1) == leaves.or(Some(timing.1))),
        });
        is_its_way
            && (slot.way.is_some() || slot.half.is_none_or(|half| half == half_of(timing.1)))
            && old.is_none_or(|old| starts_at(old, timing))
    };
    let fitting = Vec::from_iter(usual.iter().filter(fits).copied());
    if old.is_some() && fitting.is_empty() {
        return Err(Stop::refuse("That is not one of the commute's times."));
    }
    let mut near = Vec::new();
    for timing in fitting.iter().filter(|(_, times)| !times.is_all_day()) {
        near.extend(
            readings
                .iter()
                .filter(|it| is_near(**it, timing.1))
                .map(|it| (*timing, *it)),
        );
    }
    let nearest = near
        .iter()
        .map(|(old, new)| minutes_apart(old.1, *new))
        .min();
    near.retain(|(old, new)| Some(minutes_apart(old.1, *new) - NEARLY_AS_NEAR_MINUTES) <= nearest);
    let is_added =
        retiming.change == Some(DaysChange::Add) && slot.way.is_none() && leaves.is_some();
    if !near.is_empty() {
        let options = near
            .into_iter()
            .map(|(old, new)| (format!("{} to {new}", label(old)), (old, new)));
        let (old, new) = talk.pick("Which time changes?", options.collect())?;
        return Ok((Vec::from_iter((!is_added).then_some(old)), (old.0, new)));
    }
    let is_back =
        slot.way == Some(Way::Back) || (slot.way.is_none() && (is_added || fitting.is_empty()));
    let new = match leaves.filter(|_| is_back) {
        Some(out) => windows::read_after(talk, hours, slot.half, out)?,
        None => windows::read_alone(
            talk,
            hours,
            slot.half,
            hours.has_minutes() && usual.len() < 2,
        )?,
    };
    if !is_added && !fitting.is_empty() {
        let options = fitting.iter().map(|old| (label(*old), *old));
        let old = talk.pick("Which time changes?", options.collect())?;
        return Ok((vec![old], (old.0, new)));
    }
    let way = match leaves {
        Some(out) if is_a_ride && slot.way.is_none() => windows::second_way(talk, out, new)?,
        _ => slot.way.filter(|_| is_a_ride).unwrap_or(Way::Out),
    };
    Ok((Vec::new(), (way, new)))
}
