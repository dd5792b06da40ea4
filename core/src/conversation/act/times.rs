//! Other days and other times for a commute.

use jiff::SignedDuration;

use super::Change;
use super::edit::{is_near, minutes_apart, on_days, on_days_of, single_days};
use crate::commute::{Days, Leg, Spec, Times, Way, Window};
use crate::conversation::grammar::{DaySet, DaysChange, Group, Retiming, Slot, Target, Which};
use crate::conversation::resolve::commutes;
use crate::conversation::resolve::windows::{self, half_of, joined};
use crate::conversation::talk::{Outcome, Stop, Talk};

const NEARLY_AS_NEAR_MINUTES: i64 = 90;

/// A commute's times, one way on one day each.
type Entries = Vec<(Way, Window)>;
/// One of a commute's times, on whatever days.
type Timing = (Way, Times);

fn entries(spec: &Spec) -> Entries {
    let out = if spec.when.is_empty() {
        &[Window::ALWAYS][..]
    } else {
        &spec.when
    };
    let all = out
        .iter()
        .map(|it| (Way::Out, *it))
        .chain(spec.back.iter().map(|it| (Way::Back, *it)));
    let by_day = |(way, window): (Way, Window)| {
        single_days(window.days)
            .into_iter()
            .map(move |days| (way, Window { days, ..window }))
    };
    all.flat_map(by_day).collect()
}

fn store(entries: &Entries, spec: &mut Spec) {
    let of = |way: Way| {
        joined(
            entries
                .iter()
                .filter(|it| it.0 == way)
                .map(|it| it.1)
                .collect(),
        )
    };
    (spec.when, spec.back) = (of(Way::Out), of(Way::Back));
}

fn days_of(spec: &Spec) -> Vec<Days> {
    let mut days = Vec::from_iter(entries(spec).into_iter().map(|(_, window)| window.days));
    days.sort_by(|own, other| other.cmp(own));
    days.dedup();
    days
}

fn timings(entries: &Entries) -> Vec<Timing> {
    let mut timings = Vec::from_iter(entries.iter().map(|(way, window)| (*way, window.times)));
    timings.sort();
    timings.dedup();
    timings
}

fn label((way, times): Timing) -> String {
    match way {
        Way::Out => format!("The way out, now {times}"),
        Way::Back => format!("The way back, now {times}"),
    }
}

fn weekdays(sets: &[DaySet]) -> Outcome<Vec<Days>> {
    let group = Group {
        days: sets.to_vec(),
        ..Group::default()
    };
    let mixed = || Stop::refuse("Give dates or days of the week, not both.");
    Ok(single_days(Days::Weekly(group.week().ok_or_else(mixed)?)))
}

fn move_to_days(days: &[Days], spec: &mut Spec) {
    let out = if spec.when.is_empty() {
        &[Window::ALWAYS][..]
    } else {
        &spec.when
    };
    spec.when = on_days(out, days);
    spec.back = on_days_of(&spec.back, &spec.when);
}

pub fn drop_days(
    talk: Talk,
    target: &Target,
    mut indexes: Vec<usize>,
    sets: &[DaySet],
) -> Outcome<Change> {
    let dropped = weekdays(sets)?;
    indexes.retain(|at| {
        days_of(&talk.commutes[*at].spec)
            .iter()
            .any(|it| dropped.contains(it))
    });
    let mut change = Change::of(talk);
    change.if_unchanged =
        Some("There are no times on those days, so nothing has changed.".to_owned());
    for index in commutes::one_or_all(talk, target, indexes)?
        .into_iter()
        .rev()
    {
        let spec = &mut change.after[index].spec;
        let mut left = entries(spec);
        left.retain(|(_, window)| !dropped.contains(&window.days));
        store(&left, spec);
        super::settings::ensure_zone(talk, spec)?;
        if spec.when.is_empty() {
            talk.confirm("That leaves no days. Shall I remove it?", "Remove it")?;
            change.after.remove(index);
        }
    }
    Ok(change)
}

pub fn change_days(talk: Talk, sets: &[DaySet], how: DaysChange, spec: &mut Spec) -> Outcome<()> {
    let mut days = weekdays(sets)?;
    let usual = days_of(spec);
    let is_within = days.iter().all(|day| usual.contains(day));
    let covers_all = usual.iter().all(|day| days.contains(day));
    let is_added = match how {
        DaysChange::Add => true,
        DaysChange::Only => false,
        DaysChange::Unsaid if covers_all => false,
        DaysChange::Unsaid if is_within => {
            talk.confirm("Only on those days from now on?", "Only those days")?;
            false
        }
        DaysChange::Unsaid => {
            let options = [("As well", true), ("Only those days", false)];
            let options = options.map(|(label, is_added)| (label.to_owned(), is_added));
            talk.pick("Those days as well, or only those?", options.into())?
        }
    };
    days.extend(usual.into_iter().filter(|_| is_added));
    move_to_days(&days, spec);
    Ok(())
}

pub fn retime(talk: Talk, retiming: &Retiming, spec: &mut Spec) -> Outcome<()> {
    let groups = &retiming.schedule.groups;
    let mut named = Vec::new();
    for group in groups
        .iter()
        .filter(|it| !it.days.is_empty() || !it.except.is_empty())
    {
        let mixed = || Stop::refuse("Give dates or days of the week, not both.");
        named.push(single_days(Days::Weekly(group.week().ok_or_else(mixed)?)));
    }
    let usual = days_of(spec);
    let mut days = named.concat();
    let leaves_days_out = !days.is_empty() && usual.iter().any(|day| !days.contains(day));
    let keeps_others = match retiming.change {
        Some(DaysChange::Only) => days.is_empty(),
        Some(DaysChange::Unsaid) if leaves_days_out && days.len() > 1 => {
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
    if retiming.is_bare && *spec != before {
        let times = crate::message::describe_times(spec);
        talk.confirm(
            "Shall I change your commute's times?",
            &format!("Make it {times}"),
        )?;
    }
    Ok(())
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
    slot: Slot,
    retiming: &Retiming,
    usual: &[Timing],
    is_a_ride: bool,
) -> Outcome<(Vec<Timing>, Timing)> {
    let Some(mut hours) = slot.hours else {
        return Err(Stop::refuse("Give a time."));
    };
    let starts_at = |old: crate::conversation::read::Hours, (_, times): &Timing| {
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

fn is_meant(which: Which, (way, times): Timing) -> bool {
    which.way.is_none_or(|own| own == way) && which.half.is_none_or(|own| own == half_of(times))
}

pub fn shift(talk: Talk, which: Which, minutes: i64, spec: &mut Spec) -> Outcome<()> {
    let mut entries = entries(spec);
    let mut meant = timings(&entries);
    meant.retain(|timing| is_meant(which, *timing) && !timing.1.is_all_day());
    if meant.is_empty() || minutes.abs() > 12 * 60 {
        return Err(Stop::refuse("Give the new time, as in \"make it 8:15\"."));
    }
    if meant.len() > 1 && !which.is_all {
        let mut options = Vec::from_iter(meant.iter().map(|it| (label(*it), vec![*it])));
        options.push(("All of them".to_owned(), meant));
        meant = talk.pick("Which time moves?", options)?;
    }
    let moved = |time: jiff::civil::Time| time.wrapping_add(SignedDuration::from_mins(minutes));
    for (_, window) in entries
        .iter_mut()
        .filter(|(way, it)| meant.contains(&(*way, it.times)))
    {
        window.times = match window.times {
            Times::At(time) => Times::At(moved(time)),
            Times::Between(start, end) => Times::Between(moved(start), moved(end)),
        };
    }
    store(&entries, spec);
    Ok(())
}

/// Keeps only the times that are meant, or only the others.
pub fn keep(which: Which, is_kept: bool, spec: &mut Spec) -> Outcome<()> {
    let mut entries = entries(spec);
    let has_times = entries.iter().all(|(_, window)| !window.times.is_all_day());
    entries.retain(|(way, window)| is_meant(which, (*way, window.times)) == is_kept);
    if entries.is_empty() || !has_times {
        return Err(Stop::refuse(
            "Give the times that you want, as in \"make it 7-9am\".",
        ));
    }
    store(&entries, spec);
    if spec.when.is_empty() {
        spec.when = std::mem::take(&mut spec.back);
        spec.legs = spec.legs.iter().rev().map(Leg::reversed).collect();
    }
    Ok(())
}
