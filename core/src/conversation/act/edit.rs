//! Changes one commute, for good or for some dates.

use jiff::civil::Date;

use super::days::{on_dates, skip};
use super::{Change, add, reroute, retime, times};
use crate::commute::{DaysOff, Spec, Window};
use crate::conversation::follow_up;
use crate::conversation::grammar::{DaySet, Edit, Target};
use crate::conversation::resolve::{commutes, dates, windows};
use crate::conversation::talk::{Outcome, Stop, Talk};

const MOST_DATES: usize = 14;

pub fn edit(talk: Talk, target: &Target, days: &[DaySet], edit: &Edit) -> Outcome<Change> {
    if let Edit::Times(retiming) = edit
        && let [day @ DaySet::Day(_)] = Vec::from_iter(retiming.schedule.days())[..]
        && !windows::is_every_week(talk)?
    {
        let mut retiming = retiming.clone();
        retiming
            .schedule
            .groups
            .iter_mut()
            .for_each(|group| group.days.clear());
        return self::edit(talk, target, &[day], &Edit::Times(retiming));
    }
    let mut candidates = commutes::meant(talk, target)?;
    let today = talk.today(&talk.commutes[candidates[0]].spec);
    let mut dates = dates::days_in(&dates::coming(talk, days, today)?);
    let is_a_ride = |spec: &Spec| spec.legs.iter().any(|leg| leg.ride().is_some());
    let is_for_them = |spec: &Spec| {
        !dates.is_empty() && Vec::from_iter(spec.when.iter().filter_map(Window::date)) == dates
    };
    let is_off = |spec: &Spec| {
        dates
            .iter()
            .any(|it| spec.skip.contains(&DaysOff::Between(*it, *it)))
    };
    let newest = talk
        .commutes
        .last()
        .filter(|_| follow_up::is_about_another_time(talk));
    let is_apt = |at: &usize| {
        let spec = &talk.commutes[*at].spec;
        let is_meant = match spec.is_one_off() {
            true => is_for_them(spec) || (dates.is_empty() && newest == Some(&talk.commutes[*at])),
            false => !is_off(spec),
        };
        is_meant && (is_a_ride(spec) || !matches!(edit, Edit::Route(_)))
    };
    if candidates.iter().any(is_apt) {
        candidates.retain(is_apt);
    }
    let index = commutes::one(talk, &candidates)?;
    let usual = &talk.commutes[index];
    // "Next week" is its days of travel.
    let is_usual = |date: &Date| usual.spec.when.iter().any(|it| it.days.contains(*date));
    if days.len() < dates.len() && dates.iter().any(is_usual) {
        dates.retain(is_usual);
    }
    if dates.len() > MOST_DATES {
        return Err(Stop::refuse(
            "That is too many dates. Change the commute, and change it back later.",
        ));
    }
    let is_for_dates = !dates.is_empty() && !usual.spec.is_one_off();
    let mut spec = if is_for_dates {
        on_dates(&usual.spec, &dates)
    } else {
        usual.spec.clone()
    };
    let unedited = spec.clone();
    match edit {
        Edit::Days(days, how) => times::change_days(talk, days, *how, &mut spec)?,
        Edit::Times(retiming) => retime::retime(talk, retiming, &mut spec)?,
        Edit::Shift(which, minutes) => times::shift(talk, *which, *minutes, &mut spec)?,
        Edit::DropTimes(which) => times::keep(*which, false, &mut spec)?,
        Edit::KeepTimes(which) => times::keep(*which, true, &mut spec)?,
        Edit::Route(rerouting) => spec.legs = reroute::legs(talk, usual, rerouting)?,
    }
    spec.drop_trains_of_changed_ways(&unedited);
    add::complete(talk, &mut spec)?;
    let mut change = Change::of(talk);
    if is_for_dates {
        skip(&mut change.after[index].spec, &dates);
        change.add(talk, spec);
        return Ok(change);
    }
    change.after[index] = usual.with_spec(spec);
    Ok(change)
}
