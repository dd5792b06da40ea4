//! "Not today" and "Fewer like this", the buttons under an alert that change commutes.

use super::{Change, absence, settings};
use crate::commute::{Level, Rider};
use crate::conversation::grammar::{Absence, DaySet, Setting, Target};
use crate::conversation::question::Choice;
use crate::conversation::read::Day;
use crate::conversation::talk::{Asking, Outcome, Stop, Talk};
use crate::incident::Incident;
use crate::transit::Topic;

pub fn not_today(talk: Talk, incident: &Incident) -> Outcome<Change> {
    let today = Absence::Days(vec![DaySet::Day(Day::Offset(0))]);
    absence::change(talk, &touched(talk, incident)?, &today)
}

/// Turns the alert's topic off, or else sets the loudest level at which it would not notify.
pub fn fewer(talk: Talk, incident: &Incident) -> Outcome<Change> {
    let target = touched(talk, incident)?;
    let alert = &incident
        .lead()
        .ok_or_else(|| Stop::refuse("That alert is over."))?
        .alert;
    let mut change = Change::of(talk);
    for spec in change.specs(&target.indexes) {
        spec.accessibility &= alert.topic != Topic::Accessibility;
        spec.include.retain(|topic| *topic != alert.topic);
    }
    if change.after != talk.commutes {
        change
            .headlines
            .push(format!("No more {} notices.", alert.topic.label()));
        return Ok(change);
    }
    let levels = target
        .indexes
        .iter()
        .map(|at| talk.commutes[*at].spec.level_or_default());
    let present = levels.max().unwrap_or(Level::Normal);
    let holds_it_back = |level: &Level| {
        *level < present && (!level.notifies_of(alert.importance) || alert.topic != Topic::Service)
    };
    match Level::ALL.into_iter().rfind(holds_it_back) {
        Some(level) => settings::set(talk, &target, &[Setting::Level(level)]),
        None => {
            let choices = [
                Choice::saying("Mute it", format!("mute {}", incident.id)),
                Choice::no(),
            ];
            let question = "No quieter level would hold that one back. Shall I mute it?";
            Err(Stop::Ask(Asking::new(question, choices)))
        }
    }
}

fn touched(talk: Talk, incident: &Incident) -> Outcome<Target> {
    let is_touched = |at: &usize| {
        let riders = Rider::all_of(&talk.commutes[*at], talk.world, talk.now);
        riders.iter().any(|rider| rider.is_concerned_by(incident))
    };
    let indexes = Vec::from_iter((0..talk.commutes.len()).filter(is_touched));
    if indexes.is_empty() {
        return Err(Stop::refuse(
            "That alert touches no commute that can be changed here. You can still mute it.",
        ));
    }
    Ok(Target {
        indexes,
        ..Target::default()
    })
}
