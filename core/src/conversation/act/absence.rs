//! Days off and pauses. With no commute named, they hold for all.

use jiff::civil::{Date, DateTime};
use jiff::{SignedDuration, Timestamp, ToSpan};

use super::{Change, days, settings, times};
use crate::commute::{DaysOff, PauseEnd, Rider, Spec, Subscription};
use crate::conversation::grammar::{Absence, DaySet, End, Target};
use crate::conversation::question::Gap;
use crate::conversation::read::{Hours, Length};
use crate::conversation::resolve::dates::{self, Span};
use crate::conversation::resolve::{commutes, windows};
use crate::conversation::talk::{Outcome, Stop, Talk};
use crate::message;
use crate::transit::{Zone, text};

const DAY_FORMAT: &str = "%A %-d %B";
const LONGEST_DAYS: i32 = 731;
/// An all-clear may follow a window by this long.
const AFTER_A_WINDOW: SignedDuration = SignedDuration::from_hours(1);

pub fn change(talk: Talk, target: &Target, absence: &Absence) -> Outcome<Change> {
    let indexes = commutes::meant(talk, target)?;
    let first = &talk.commutes[indexes[0]].spec;
    let zone = talk.context.zone_of(first).or(talk.speaker.zone.as_ref());
    let now = zone.unwrap_or(&Zone::UTC).local(talk.now);
    let now = now.date().to_datetime(now.time());
    let mut change = match absence {
        Absence::Days(days) | Absence::UnclearDays(days) => {
            let is_unclear = matches!(absence, Absence::UnclearDays(_));
            if days.iter().any(|it| it.is_weekly()) || (is_unclear && windows::is_every_week(talk)?)
            {
                return times::drop_days(talk, target, indexes, days);
            }
            days_off(talk, &indexes, &dates::coming(talk, days, now.date())?)?
        }
        Absence::Span { start, end } => {
            let start = dates::coming(talk, start.as_slice(), now.date())?;
            let start = start.first().map_or(now.date(), |[first, _]| *first);
            let end = end_of(talk, end, start, now)?;
            match PauseEnd(end)
                .whole_day()
                .and_then(|day| day.yesterday().ok())
            {
                _ if start == now.date() => pause(talk, &indexes, PauseEnd(end))?,
                Some(last) => days_off(talk, &indexes, &[[start, last]])?,
                None => return Err(Stop::refuse("Days off that start later are whole days.")),
            }
        }
        Absence::Arrived => arrived(talk, &indexes),
        Absence::Resume => resume(talk, &indexes, now.date()),
        Absence::Present(days) => present(talk, &indexes, days, now.date())?,
    };
    change.announcement.take_if(|_| target.is_said());
    Ok(change)
}

/// The first moment at which they are told again.
fn end_of(talk: Talk, end: &End, start: Date, now: DateTime) -> Outcome<DateTime> {
    let span = |day: &DaySet| match day {
        DaySet::Day(day) => dates::end_from(talk, *day, start, now.date()),
        _ => Err(Stop::refuse("Name the day on which you are back.")),
    };
    let after = |days: i64| start.saturating_add(days.min(LONGEST_DAYS.into()).days());
    let end = match end {
        End::Unsaid | End::Before(None, None) => {
            let examples = ["until tomorrow", "until Monday", "for 2 weeks"];
            return Err(Stop::lacks(Gap::Until, "Until when?", &examples));
        }
        End::Before(Some(day), None) => span(day)?[0].into(),
        End::Before(Some(day), Some(hours)) => {
            span(day)?[0].to_datetime(windows::read_alone(talk, *hours, None, true)?.start())
        }
        End::Before(None, Some(hours)) => next_such_time(*hours, now),
        End::After(day) => span(day)?[1].saturating_add(1.day()).into(),
        End::Length(Length::Days(days)) => after(*days).into(),
        End::Length(Length::Months(months)) => {
            start.saturating_add(months.min(&24).months()).into()
        }
        End::Length(Length::Minutes(minutes)) => now
            .date()
            .at(now.hour(), now.minute(), 0, 0)
            .saturating_add(minutes.minutes()),
    };
    if end <= now.max(start.into()) {
        return Err(Stop::refuse(format!(
            "{} is not in the future.",
            PauseEnd(end)
        )));
    }
    if end.date() >= after(LONGEST_DAYS.into()) {
        return Err(Stop::refuse("A pause may last two years at most."));
    }
    Ok(end)
}

fn next_such_time(hours: Hours, now: DateTime) -> DateTime {
    let on = |day: Date| {
        hours
            .readings()
            .into_iter()
            .map(move |it| day.to_datetime(it.start()))
    };
    let coming = on(now.date()).chain(on(now.date().saturating_add(1.day())));
    coming.filter(|at| *at > now).min().unwrap_or(now)
}

fn days_off(talk: Talk, indexes: &[usize], spans: &[Span]) -> Outcome<Change> {
    let mut change = Change::of(talk);
    let days = Vec::from_iter(
        spans
            .iter()
            .map(|[first, last]| DaysOff::Between(*first, *last)),
    );
    for spec in change.specs(indexes) {
        spec.drop_days_off_before(talk.today(spec));
        spec.skip.extend(&days);
        spec.skip.sort();
        spec.skip.dedup();
        settings::ensure_zone(talk, spec)?;
    }
    let days = text::list(&Vec::from_iter(days.into_iter().map(message::days_off)), 6);
    change.headlines.push(format!("Alerts are off for {days}."));
    change.announcement = Some(format!("turned this channel's alerts off for {days}."));
    change.if_unchanged = Some(format!("Alerts are already off for {days}."));
    Ok(change)
}

fn pause(talk: Talk, indexes: &[usize], end: PauseEnd) -> Outcome<Change> {
    let mut change = Change::of(talk);
    for spec in change.specs(indexes) {
        spec.paused_until = Some(end);
        settings::ensure_zone(talk, spec)?;
    }
    let zone = talk.context.zone_of(&change.after[indexes[0]].spec);
    let Some(when) = describe_end(end, zone, talk.now) else {
        return Err(Stop::refuse(format!(
            "I do not know your time zone, and {} has already begun in some. Name a later day, or \
             give your zone first, as in \"in Europe/Paris\".",
            end.0.strftime(DAY_FORMAT)
        )));
    };
    let prefix = talk.speaker.prefix;
    change.headlines.push(format!(
        "Paused. Alerts start again on {when}, or when you say {prefix}resume."
    ));
    change.announcement = Some(format!("paused this channel's alerts until {when}."));
    change.if_unchanged = Some(format!("Alerts are already paused until {when}."));
    Ok(change)
}

/// `None` if, for lack of a zone, the pause would be over already.
fn describe_end(end: PauseEnd, zone: Option<&Zone>, now: Timestamp) -> Option<String> {
    let mut named = end.0.strftime(DAY_FORMAT).to_string();
    named.extend(
        end.whole_day()
            .is_none()
            .then(|| end.0.strftime(" at %H:%M").to_string()),
    );
    if let Some(zone) = zone {
        return Some(format!("{named} ({})", zone.label()));
    }
    let earliest = Zone::UTC.local(end.instant(None).filter(|end| *end > now)?);
    Some(format!(
        "{} at {} (UTC), so that no time zone misses any of {named}",
        earliest.strftime(DAY_FORMAT),
        earliest.strftime("%H:%M")
    ))
}

/// Pauses each commute whose window is open, until that is over.
fn arrived(talk: Talk, indexes: &[usize]) -> Change {
    let end_of_window = |commute: &Subscription| {
        let riders = Rider::all_of(commute, talk.world, talk.now);
        let hours = || riders.iter().filter_map(|rider| rider.hours);
        let closes = hours().filter_map(|it| it.open?.end).max()?;
        let next = hours().filter_map(|it| it.next_opening()).min();
        let end = (closes + AFTER_A_WINDOW).min(next.unwrap_or(Timestamp::MAX));
        let local = riders.first()?.zone.local(end);
        Some(PauseEnd(local.date().at(
            local.time().hour(),
            local.time().minute(),
            0,
            0,
        )))
    };
    let mut change = Change::of(talk);
    for index in indexes {
        let spec = &mut change.after[*index].spec;
        spec.paused_until = spec.paused_until.max(end_of_window(&talk.commutes[*index]));
    }
    change
        .headlines
        .push("Good. No more alerts for this ride.".to_owned());
    change.if_unchanged = Some(format!(
        "Good. None of your times is under way, so nothing has changed. For some quiet, say \
         {}pause for 2 hours.",
        talk.speaker.prefix
    ));
    change
}

/// Ends a pause, and the days off that are under way.
fn resume(talk: Talk, indexes: &[usize], today: Date) -> Change {
    let mut change = Change::of(talk);
    let has_begun = |days: &DaysOff| matches!(days, DaysOff::Between(first, _) if *first <= today);
    let mut later = Vec::new();
    for spec in change.specs(indexes) {
        spec.paused_until = None;
        spec.skip.retain(|days| !has_begun(days));
        later.extend(
            spec.skip
                .iter()
                .filter(|days| **days != DaysOff::Holidays)
                .copied(),
        );
    }
    let mut text = "Alerts are on again.".to_owned();
    change.headlines.push(text.clone());
    if let Some(days @ DaysOff::Between(first, _)) = later.into_iter().min() {
        let (days, prefix) = (message::days_off(days), talk.speaker.prefix);
        text +=
            &format!(" You are still off {days}. To change that, say {prefix}going in on {first}.");
    }
    change.if_unchanged = Some(text);
    change.announcement = Some("resumed this channel's alerts.".to_owned());
    change
}

/// Takes the dates out of the days off. On a day with no times, the usual ones are added.
fn present(talk: Talk, indexes: &[usize], days: &[DaySet], today: Date) -> Outcome<Change> {
    let dates = dates::days_in(&dates::coming(talk, days, today)?);
    let mut change = Change::of(talk);
    for spec in change.specs(indexes) {
        dates.iter().for_each(|date| unskip(spec, *date, today));
    }
    let runs_on = |date: Date, it: &Subscription| {
        it.spec.when.is_empty() || it.spec.when.iter().any(|window| window.days.contains(date))
    };
    let mut extra = dates.clone();
    extra.retain(|date| !indexes.iter().any(|at| runs_on(*date, &talk.commutes[*at])));
    if !extra.is_empty() {
        let usual = &talk.commutes[commutes::one(talk, indexes)?].spec;
        change.add(talk, days::on_dates(usual, &extra));
    }
    change.if_unchanged = Some("I am already watching then, so nothing has changed.".to_owned());
    Ok(change)
}

fn unskip(spec: &mut Spec, date: Date, today: Date) {
    if let Some(end) = spec.paused_until.take_if(|end| end.0 > date.into()) {
        let last = end.0.date().saturating_sub(1.day()).max(today);
        spec.skip.push(DaysOff::Between(today, last));
    }
    let without = |days: DaysOff| match days {
        DaysOff::Between(first, last) if (first..=last).contains(&date) => {
            let sides = [
                (first, date.saturating_sub(1.day())),
                (date.saturating_add(1.day()), last),
            ];
            let sides = sides.into_iter().filter(|(first, last)| first <= last);
            sides
                .map(|(first, last)| DaysOff::Between(first, last))
                .collect()
        }
        other => vec![other],
    };
    spec.skip = spec.skip.iter().copied().flat_map(without).collect();
}
