//! A new commute.

use super::read_back::who_is;
use super::{Change, days, settings};
use crate::commute::{DAILY, Days, DaysOff, Leg, Spec, Subscription, WEEKDAYS, Window};
use crate::conversation::grammar::{Relation, Request, Setting, Verb};
use crate::conversation::question::Choice;
use crate::conversation::resolve::windows::{self, Reading};
use crate::conversation::resolve::{commutes, legs};
use crate::conversation::talk::{Asking, Outcome, Stop, Talk};
use crate::message;
use crate::transit::text;

pub fn add(talk: Talk, request: &Request) -> Outcome<Change> {
    let options = legs::Options {
        is_step_free: request.settings.contains(&Setting::Lifts(true)),
        takes_unknown_names: request.verb == Verb::Subscribe,
    };
    let mut spec = new_spec(talk, legs::legs(talk, &request.scope, options)?);
    settings::apply_all(talk, &request.settings, &mut spec)?;
    [spec.when, spec.back] = windows_of(talk, request, &spec).map_err(|stop| stop.about("when"))?;
    if let Some(index) = replaced(talk, request, &spec)? {
        return replace(talk, index, request, spec);
    }
    // A follower of routes may well want them at any time, and a rider seldom does.
    let lacks_times = request.schedule.groups.is_empty()
        || (spec.is_one_off() && request.schedule.slots().count() == 0);
    if lacks_times && (request.verb == Verb::None || (request.is_once && !spec.is_one_off())) {
        return Err(windows::when());
    }
    if request.is_once && !spec.is_one_off() {
        return Err(Stop::lacks(
            crate::conversation::question::Gap::When,
            "On which day?",
            &["today", "tomorrow"],
        ));
    }
    complete(talk, &mut spec)?;
    Ok(add_spec(talk, spec))
}

/// It starts with the level and the language of those that there are, and a `late` that all share.
pub fn new_spec(talk: Talk, legs: Vec<Leg>) -> Spec {
    let earlier = || talk.commutes.iter().map(|it| &it.spec);
    let late = earlier().find_map(|spec| spec.late);
    Spec {
        late: late.filter(|_| earlier().all(|spec| spec.late == late)),
        destination: talk.destination.to_owned(),
        legs,
        level: earlier().filter_map(|spec| spec.level).max(),
        language: earlier().find_map(|spec| spec.language.clone()),
        ..Spec::default()
    }
}

fn windows_of(talk: Talk, request: &Request, spec: &Spec) -> Outcome<[Vec<Window>; 2]> {
    let is_subscribe = request.verb == Verb::Subscribe;
    let reading = Reading {
        is_a_ride: request.scope.is_a_whole_ride(),
        usual_days: if is_subscribe { DAILY } else { WEEKDAYS },
        is_weekly: Some(!request.is_once).filter(|_| is_subscribe || request.is_once),
        today: talk.today(spec),
    };
    windows::windows(talk, &request.schedule, reading)
}

/// Gives it a zone if it needs one, and refuses what could never be told.
pub fn complete(talk: Talk, spec: &mut Spec) -> Outcome<()> {
    if spec.when == [Window::ALWAYS] {
        spec.when.clear();
    }
    spec.drop_trains_with_no_usual_times();
    settings::ensure_zone(talk, spec).map_err(|stop| stop.about("when"))?;
    if spec.is_over(
        talk.world.get(spec.home_operator()).map(|it| &it.zone),
        talk.now,
    ) {
        let windows = message::describe_times(spec);
        let why = format!("That is in the past: {windows}. Check the date and its year.");
        return Err(Stop::refuse(why).about("when"));
    }
    for operator in spec.operators().filter_map(|id| talk.world.get(id)) {
        let problems = spec.name_problems(&operator.id, &operator.network);
        if let Some((key, why)) = problems.first() {
            let key = if key == "back" { "back" } else { "to" };
            return Err(Stop::refuse(text::as_sentence(&why.with_advice(legs::advice))).about(key));
        }
    }
    Ok(())
}

pub fn add_spec(talk: Talk, mut spec: Spec) -> Change {
    let mut change = Change::of(talk);
    let prefix = talk.speaker.prefix;
    let is_paused = |it: &Subscription| {
        let end = it
            .spec
            .paused_until
            .and_then(|end| end.instant(talk.context.zone_of(&it.spec)));
        end > Some(talk.now)
    };
    if let Some(same) = change
        .after
        .iter_mut()
        .find(|it| it.spec.is_same_commute(&spec))
    {
        let description = commutes::describe(talk, same);
        let mut text = format!("{} already subscribed to {description}.", who_is(talk));
        text.extend(is_paused(same).then(|| format!("\nTo end the pause, say {prefix}resume.")));
        change.if_unchanged = Some(text);
        let kept = same.spec.clone();
        if kept.legs != spec.legs {
            same.resolved.clear();
        }
        same.spec = Spec {
            name: spec.name.or(kept.name),
            timezone: spec.timezone.or(kept.timezone),
            skip: if spec.skip.is_empty() {
                kept.skip
            } else {
                spec.skip
            },
            report_at: spec.report_at.or(kept.report_at),
            late: spec.late.or(kept.late),
            taking: kept.taking,
            paused_until: kept.paused_until,
            ..spec
        };
        return change;
    }
    if talk.commutes.iter().any(is_paused) {
        let note =
            format!("This one starts now. Earlier ones stay paused, until you say {prefix}resume.");
        change.notes.push(note);
    }
    // Single trips would otherwise fill the list.
    change
        .after
        .retain(|it| !it.spec.is_over(talk.context.zone_of(&it.spec), talk.now));
    change.offer = holidays(talk, &mut spec);
    change.notes.extend(other_zone(talk, &spec));
    change.add(talk, spec);
    change
}

/// The first commute on weekdays is asked about holidays, and later ones do as it does.
fn holidays(talk: Talk, spec: &mut Spec) -> Option<Asking> {
    let is_on_weekdays = |spec: &Spec| spec.when.iter().any(|it| it.days == Days::Weekly(WEEKDAYS));
    if !is_on_weekdays(spec) || spec.skip.contains(&DaysOff::Holidays) {
        return None;
    }
    if let Some(earlier) = talk.commutes.iter().find(|it| is_on_weekdays(&it.spec)) {
        spec.skip.extend(
            earlier
                .spec
                .skip
                .iter()
                .find(|it| **it == DaysOff::Holidays),
        );
        return None;
    }
    let holidays = &talk.world.get(spec.home_operator())?.network.holidays;
    let next = holidays.range(talk.today(spec)..).next()?;
    let question = format!(
        "Shall I skip holidays? The next is {}.",
        message::day(*next)
    );
    Some(Asking::new(
        &question,
        [Choice::sentence("Skip holidays"), Choice::no()],
    ))
}

/// For someone whose own clock shows another time.
fn other_zone(talk: Talk, spec: &Spec) -> Option<String> {
    let own = talk
        .speaker
        .zone
        .as_ref()
        .filter(|_| spec.has_windows() && spec.timezone.is_none())?;
    let operators = talk.context.zone_of(spec)?;
    let differs = own.local(talk.now).time() != operators.local(talk.now).time();
    let prefix = talk.speaker.prefix;
    differs.then(|| format!("Those are the operator's times. For your own, say {prefix}in {own}."))
}

/// The commute that the new one takes the place of, if any.
fn replaced(talk: Talk, request: &Request, new: &Spec) -> Outcome<Option<usize>> {
    let is_a_ride = |spec: &Spec| spec.legs.iter().any(|leg| leg.ride().is_some());
    let is_alike = |at: &usize| {
        let old = &talk.commutes[*at].spec;
        is_a_ride(old) == is_a_ride(new) && !old.is_one_off()
    };
    let mut alike = Vec::from_iter((0..talk.commutes.len()).filter(is_alike));
    let has_its_legs = |at: &usize| talk.commutes[*at].spec.legs == new.legs;
    if alike.iter().any(has_its_legs) {
        alike.retain(has_its_legs);
    }
    let is_near = |old: &Window| {
        let is_near = |new: &Window| {
            days::is_near(old.times, new.times) && windows::share_a_day(old.days, new.days)
        };
        new.when.iter().any(is_near)
    };
    match request.relation {
        Relation::Replaces(Some(index)) if index < talk.commutes.len() => return Ok(Some(index)),
        Relation::Replaces(Some(_)) => return Err(Stop::refuse("There is no such commute here.")),
        _ if alike.is_empty() => return Ok(None),
        Relation::Replaces(None) => return commutes::one(talk, &alike).map(Some),
        Relation::Besides => return Ok(None),
        _ if new.is_one_off() || talk.commutes.iter().any(|it| it.spec.is_same_commute(new)) => {
            return Ok(None);
        }
        Relation::Unsaid => {
            alike.retain(|at| has_its_legs(at) && talk.commutes[*at].spec.when.iter().any(is_near))
        }
        Relation::PerhapsReplaces => {}
    }
    let replacing = |at: &usize| (format!("Replace {}", commutes::label(talk, *at)), Some(*at));
    let mut options = Vec::from_iter(alike.iter().map(replacing));
    options.push(("Add it as another".to_owned(), None));
    talk.pick("Does that replace a commute that you have?", options)
}

/// What the sentence does not speak of stays as it was.
fn replace(talk: Talk, index: usize, request: &Request, mut new: Spec) -> Outcome<Change> {
    let mut change = Change::of(talk);
    let old = &mut change.after[index];
    if new.is_one_off() && !old.spec.is_one_off() {
        let dates = Vec::from_iter(new.when.iter().filter_map(Window::date));
        let usual = days::on_dates(&old.spec, &dates);
        if request.schedule.slots().next().is_none() {
            (new.when, new.back) = (usual.when, usual.back);
        }
        complete(talk, &mut new)?;
        days::skip(&mut old.spec, &dates);
        change.add(talk, new);
        return Ok(change);
    }
    let is_reversed = new
        .legs
        .iter()
        .rev()
        .map(Leg::reversed)
        .eq(old.spec.legs.iter().cloned());
    let is_kept = |it: &Window| new.when.iter().any(|own| own.days == it.days);
    let loses_days = request.schedule.days().count() == 1 && !old.spec.when.iter().all(is_kept);
    if is_reversed || (loses_days && request.has_instead) {
        talk.confirm(
            "Shall that replace the whole commute, on all its days?",
            "Replace all of it",
        )?;
    }
    settings::apply_all(talk, &request.settings, &mut old.spec)?;
    if !request.schedule.groups.is_empty() {
        let keeps_days = request.schedule.days().next().is_none() && !old.spec.when.is_empty();
        let old_days = Vec::from_iter(old.spec.when.iter().map(|it| it.days));
        let on_old_days = |windows: Vec<Window>| match keeps_days {
            true => {
                windows::joined(Vec::from_iter(windows.iter().flat_map(|it| {
                    old_days.iter().map(|days| Window { days: *days, ..*it })
                })))
            }
            false => windows,
        };
        let loses_back = new.back.is_empty() && !old.spec.back.is_empty();
        old.spec.when = on_old_days(new.when);
        old.spec.back = match loses_back {
            true => days::on_days_of(&old.spec.back, &old.spec.when),
            false => on_old_days(new.back),
        };
    }
    old.spec.legs = new.legs;
    old.resolved.clear();
    complete(talk, &mut old.spec)?;
    Ok(change)
}
