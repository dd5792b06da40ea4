//! Other days and other times for a commute.

use jiff::SignedDuration;

use super::Change;
use super::days::{on_days, on_days_of, single_days};
use crate::commute::{Days, Leg, Spec, Times, Way, Window};
use crate::conversation::grammar::{DaySet, DaysChange, Group, Target, Which};
use crate::conversation::resolve::commutes;
use crate::conversation::resolve::windows::{half_of, joined};
use crate::conversation::talk::{Outcome, Stop, Talk};

/// A commute's times, one way on one day each.
pub type Entries = Vec<(Way, Window)>;
/// One of a commute's times, on whatever days.
pub type Timing = (Way, Times);

pub fn entries(spec: &Spec) -> Entries {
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

pub fn store(entries: &Entries, spec: &mut Spec) {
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
    spec.drop_trains_with_no_usual_times();
}

pub fn days_of(spec: &Spec) -> Vec<Days> {
    let mut days = Vec::from_iter(entries(spec).into_iter().map(|(_, window)| window.days));
    days.sort_by(|own, other| other.cmp(own));
    days.dedup();
    days
}

pub fn timings(entries: &Entries) -> Vec<Timing> {
    let mut timings = Vec::from_iter(entries.iter().map(|(way, window)| (*way, window.times)));
    timings.sort();
    timings.dedup();
    timings
}

pub fn label((way, times): Timing) -> String {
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

pub fn move_to_days(days: &[Days], spec: &mut Spec) {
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
