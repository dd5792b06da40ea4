//! Changes how a person is told. With no commute named, it holds for all.

use super::Change;
use crate::commute::{Audience, DEFAULT_LEAD, DaysOff, Late, Level, Spec};
use crate::conversation::grammar::{Setting, Target};
use crate::conversation::resolve::{commutes, windows};
use crate::conversation::talk::{Outcome, Stop, Talk};
use crate::transit::{Length, text};

pub fn set(talk: Talk, target: &Target, settings: &[Setting]) -> Outcome<Change> {
    let mut indexes = commutes::meant(talk, target)?;
    if settings.iter().any(|it| matches!(it, Setting::Name(_))) {
        indexes = vec![commutes::one(talk, &indexes)?];
    }
    let levels = indexes
        .iter()
        .map(|at| talk.commutes[*at].spec.level_or_default());
    let loudest = levels.max().unwrap_or(Level::Normal);
    // All move to one level, so that the dial has one position.
    let settled = |setting: &Setting| match setting {
        Setting::Quieter => Setting::Level(loudest.quieter()),
        Setting::Louder => Setting::Level(loudest.louder()),
        other => other.clone(),
    };
    let settings = Vec::from_iter(settings.iter().map(settled));
    let mut change = Change::of(talk);
    for spec in change.specs(&indexes) {
        apply_all(talk, &settings, spec)?;
        ensure_zone(talk, spec)?;
    }
    for setting in &settings {
        describe(talk, setting, &mut change);
        describe_late(talk, setting, &indexes, &mut change);
    }
    change
        .announcement
        .take_if(|_| settings.len() > 1 || target.is_said());
    Ok(change)
}

pub fn apply_all(talk: Talk, settings: &[Setting], spec: &mut Spec) -> Outcome<()> {
    settings
        .iter()
        .try_for_each(|setting| apply(talk, setting, spec))
}

fn apply(talk: Talk, setting: &Setting, spec: &mut Spec) -> Outcome<()> {
    let minutes = |minutes: i64| Some(Length::seconds(minutes * 60));
    match setting {
        Setting::Level(level) => spec.level = Some(*level),
        Setting::Quieter => spec.level = Some(spec.level_or_default().quieter()),
        Setting::Louder => spec.level = Some(spec.level_or_default().louder()),
        Setting::Language(language) => spec.language = language.clone(),
        Setting::Name(name) => spec.name = Some(name.clone()),
        Setting::Lifts(is_wanted) => spec.accessibility = *is_wanted,
        Setting::SkipsHolidays(is_skipped) => {
            spec.skip.retain(|days| *days != DaysOff::Holidays);
            spec.skip.extend(is_skipped.then_some(DaysOff::Holidays));
        }
        Setting::Zone(Some(zone)) => spec.timezone = Some(zone.clone()),
        Setting::Zone(None) => {
            let unknown = || Stop::refuse("Name the time zone, as in \"in Europe/Paris\".");
            spec.timezone = Some(talk.speaker.zone.clone().ok_or_else(unknown)?);
        }
        Setting::LeadMinutes(lead) => spec.lead = minutes(*lead),
        Setting::MoreLeadMinutes(more) => {
            spec.lead = minutes(spec.lead.unwrap_or(DEFAULT_LEAD).signed().as_mins() + more);
        }
        Setting::LateMinutes(late) => {
            let out_of_range = |_| Stop::refuse("Give a delay from 1 minute to 3 hours.");
            spec.late = Some(Late::after(Length::seconds(late * 60)).map_err(out_of_range)?);
        }
        Setting::NeverLate => spec.late = Some(Late::Off),
        Setting::UsualLate => spec.late = None,
        Setting::Report(None) => spec.report_at = None,
        Setting::Report(Some(hours)) => {
            spec.report_at = Some(windows::read_alone(talk, *hours, None, true)?.start());
        }
    }
    Ok(())
}

/// Times are the operator's. Only where it has no zone are they the speaker's.
pub fn ensure_zone(talk: Talk, spec: &mut Spec) -> Outcome<()> {
    let operator = talk
        .world
        .get(spec.home_operator())
        .filter(|it| it.lacks_zone);
    let Some(operator) = operator.filter(|_| spec.key_that_needs_a_zone().is_some()) else {
        return Ok(());
    };
    spec.timezone = talk.speaker.zone.clone();
    // A pause with no zone ends when its day first comes anywhere.
    if spec
        .key_that_needs_a_zone()
        .is_none_or(|key| key == "paused_until")
    {
        return Ok(());
    }
    Err(Stop::refuse(format!(
        "I do not know your time zone, or that of {}. Add it after the times, as in \
         \"in Europe/Paris\".",
        operator.name
    )))
}

pub fn level_in_words(level: Level, verb: &str) -> String {
    format!(
        "The level {verb} {}: I tell of {}.",
        level.name(),
        level.meaning()
    )
}

fn describe(talk: Talk, setting: &Setting, change: &mut Change) {
    let (headline, announcement) = match setting {
        Setting::Level(level) => {
            let hint = format!("All else waits for {}status.", talk.speaker.prefix);
            change
                .notes
                .extend((*level == Level::Major).then_some(hint));
            change.if_unchanged = Some(level_in_words(*level, "is already"));
            let announcement = format!("set this channel's level to {}.", level.name());
            (level_in_words(*level, "is now"), Some(announcement))
        }
        Setting::Language(Some(language)) => (
            format!(
                "Language set to {language}. Alerts come in it wherever the operator offers it. \
                 My own words stay in English."
            ),
            Some(format!("set this channel's language to {language}.")),
        ),
        Setting::Language(None) => (
            "Alerts come in the operator's main language.".to_owned(),
            Some("set this channel's alerts to the operator's main language.".to_owned()),
        ),
        Setting::Report(Some(_)) => (
            "On each day that you travel I will say how your ride stands, also when all is well."
                .to_owned(),
            None,
        ),
        _ => return,
    };
    change.headlines.push(headline);
    change.announcement = announcement;
}

fn describe_late(talk: Talk, setting: &Setting, indexes: &[usize], change: &mut Change) {
    if !matches!(
        setting,
        Setting::LateMinutes(_) | Setting::NeverLate | Setting::UsualLate
    ) {
        return;
    }
    let specs = || indexes.iter().map(|at| &change.after[*at].spec);
    let least = specs()
        .filter_map(|spec| spec.late_for(Audience::Threaded))
        .min();
    let mut headline = match least {
        Some(least) => format!(
            "I will tell you when live times show that you stand to lose {} or more.",
            text::count(least.as_mins() as usize, "minute")
        ),
        None => format!(
            "I will not tell you when your own train is late or cancelled. The operator's alerts \
             still come: to stop those too, say {0}pause or {0}unsubscribe.",
            talk.speaker.prefix
        ),
    };
    if least.is_some() && !specs().any(Spec::has_timed_ride) {
        headline += " That needs a commute with two stops and times, which this is not yet.";
    }
    let has_trip_feed = |id: &String| talk.world.get(id).is_some_and(|it| it.has_trip_feed);
    if least.is_some() && !specs().flat_map(Spec::operators).any(has_trip_feed) {
        headline += " But I get no live times from your operator, so only its alerts will come.";
    }
    change.if_unchanged = Some(format!("It is so already. {headline}"));
    change.headlines.push(headline);
}
