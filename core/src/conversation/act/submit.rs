//! A commute from a form, and a form from a commute.

use super::{Change, add, check};
use crate::commute::{DAILY, DaysOff, Late, Leg, Spec, Subscription, Window};
use crate::conversation::form::Form;
use crate::conversation::grammar::{DaySet, Part, Schedule, Scope};
use crate::conversation::language::read_language;
use crate::conversation::read::{Cue, MAX_CHARS, Name, Sentence};
use crate::conversation::resolve::windows::{self, Reading};
use crate::conversation::resolve::{dates, legs};
use crate::conversation::talk::{Outcome, Stop, Talk};
use crate::transit::text;

/// Enough for all the days off that a commute may have.
const MOST_SKIP_BYTES: usize = 2_500;
const MOST_NAMES: usize = 50;

/// A field that was left as it was shown keeps all that it stood for.
pub fn submit(talk: Talk, form: &Form) -> Outcome<Change> {
    let is_replaced = |it: &Subscription| Some(&it.id) == form.replaces.as_ref();
    let index = talk.commutes.iter().position(is_replaced);
    if form.replaces.is_some() && index.is_none() {
        return Err(Stop::refuse("That commute is no longer here."));
    }
    check_size(form)?;
    let old = index.map(|at| &talk.commutes[at]);
    let shown = old.map(|old| filled_in(talk, old));
    let is_as_shown = |is_same: &dyn Fn(&Form) -> bool| shown.as_ref().is_some_and(is_same);
    let mut spec = old.map_or_else(|| add::new_spec(talk, Vec::new()), |old| old.spec.clone());

    if !is_as_shown(&|shown| scope(shown) == scope(form)) {
        spec.legs = legs_of(talk, form)?;
    }
    spec.timezone = filled(&form.timezone)
        .map(str::parse)
        .transpose()
        .map_err(at("timezone"))?;
    if !is_as_shown(&|shown| (&shown.when, &shown.back) == (&form.when, &form.back)) {
        windows_of(talk, &spec, &form.when).map_err(|stop| stop.about("when"))?;
        let back = filled(&form.back).map(|back| format!(", back {back}"));
        let both = form.when.clone() + &back.unwrap_or_default();
        [spec.when, spec.back] =
            windows_of(talk, &spec, &both).map_err(|stop| stop.about("back"))?;
    }
    spec.skip = days_off(talk, &spec, &form.skip).map_err(|stop| stop.about("skip"))?;
    spec.name = filled(&form.name).map(str::to_owned);
    spec.accessibility = form.accessibility;
    spec.level = form.level.or(spec.level.filter(|_| old.is_none()));
    match filled(&form.language) {
        Some(typed) => spec.language = read_language(typed).map_err(at("language"))?,
        None => drop(spec.language.take_if(|_| old.is_some())),
    }
    match filled(&form.late) {
        Some(typed) => spec.late = Some(read_late(typed).map_err(at("late"))?),
        None => drop(spec.late.take_if(|_| old.is_some())),
    }
    if let Some(old) = old {
        spec.drop_trains_of_changed_ways(&old.spec);
    }
    add::complete(talk, &mut spec)?;

    let mut change = Change::of(talk);
    match index {
        Some(at) => change.after[at] = talk.commutes[at].with_spec(spec),
        None => change = add::add_spec(talk, spec),
    }
    check(talk, &change.after)?;
    // A form has no buttons, and has a field for holidays.
    change.offer = None;
    Ok(change)
}

fn at(key: &'static str) -> impl Fn(String) -> Stop {
    move |why| Stop::Refuse(Some(key), why)
}

fn filled(field: &str) -> Option<&str> {
    Some(field.trim()).filter(|it| !it.is_empty())
}

/// A bare number is minutes.
fn read_late(typed: &str) -> Result<Late, String> {
    let is_a_number = typed.bytes().all(|it| it.is_ascii_digit());
    let unit = if is_a_number { "m" } else { "" };
    let late = format!("{typed}{unit}").parse::<Late>();
    late.map_err(|_| "Give a delay from 1m to 3h, such as \"5m\", or \"off\".".to_owned())
}

fn check_size(form: &Form) -> Outcome<()> {
    let texts = [
        &form.from,
        &form.to,
        &form.when,
        &form.back,
        &form.late,
        &form.language,
        &form.timezone,
    ];
    let mut texts = texts.into_iter().chain(&form.routes).chain(&form.via);
    let has_too_many = form.routes.len() + form.via.len() > MOST_NAMES;
    match has_too_many
        || form.skip.len() > MOST_SKIP_BYTES
        || texts.any(|it| it.chars().count() > MAX_CHARS)
    {
        true => Err(Stop::refuse(format!(
            "A field may have {MAX_CHARS} characters, and a commute {MOST_NAMES} names."
        ))),
        false => Ok(()),
    }
}

fn scope(form: &Form) -> Scope {
    let name = |typed: &String| filled(typed).map(Name::unknown);
    let part = Part {
        operator: Some(form.operator.trim().to_owned()),
        routes: form.routes.iter().filter_map(name).collect(),
        from: name(&form.from),
        via: form.via.iter().filter_map(name).collect(),
        to: name(&form.to),
        ..Part::default()
    };
    Scope { parts: vec![part] }
}

fn legs_of(talk: Talk, form: &Form) -> Outcome<Vec<Leg>> {
    let scope = scope(form);
    if talk
        .operators
        .iter()
        .all(|(id, _)| id != form.operator.trim())
    {
        return Err(Stop::refuse("I do not watch that operator.").about("operator"));
    }
    if scope.is_of_a_ride() && !scope.is_a_whole_ride() {
        let missing = if scope.from().is_none() { "from" } else { "to" };
        return Err(Stop::refuse("A ride needs both ends.").about(missing));
    }
    let options = legs::Options {
        is_step_free: form.accessibility,
        takes_unknown_names: true,
    };
    legs::legs(talk, &scope, options)
}

fn read(talk: Talk, typed: &str) -> Sentence {
    Sentence::read(typed, talk.names()).without_filler()
}

fn windows_of(talk: Talk, spec: &Spec, typed: &str) -> Outcome<[Vec<Window>; 2]> {
    let mut sentence = read(talk, typed);
    let schedule = Schedule::take(&mut sentence).filter(|_| sentence.has_only(&[]));
    let unreadable = || {
        let typed = text::shorten(typed, 60);
        Stop::refuse(format!(
            "I cannot read \"{typed}\". Write it as \"weekdays 7:30-9:30\"."
        ))
    };
    let reading = Reading {
        is_a_ride: spec.legs.iter().all(|leg| leg.ride().is_some()),
        usual_days: DAILY,
        is_weekly: Some(true),
        today: talk.today(spec),
    };
    windows::windows(talk, &schedule.ok_or_else(unreadable)?, reading)
}

fn days_off(talk: Talk, spec: &Spec, typed: &str) -> Outcome<Vec<DaysOff>> {
    let mut sentence = read(talk, &typed.replace("..", " to "));
    let holidays = sentence.take(&[Cue::Holidays]).then_some(DaysOff::Holidays);
    let days = sentence.take_each(DaySet::of);
    if !sentence.has_only(&[]) {
        return Err(Stop::refuse(
            "Write days off as \"holidays, 5 Jan, 1 Feb to 7 Feb\".",
        ));
    }
    let spans = dates::any(talk, &days, talk.today(spec))?.into_iter();
    Ok(spans
        .map(|[first, last]| DaysOff::Between(first, last))
        .chain(holidays)
        .collect())
}

pub fn filled_in(talk: Talk, commute: &Subscription) -> Form {
    let spec = &commute.spec;
    let shown = |leg: &Leg, stop: &Option<String>| {
        let typed = stop.clone().unwrap_or_default();
        let network = talk.world.get(&leg.operator).map(|it| &it.network);
        // An id is stored for a stop that has namesakes.
        let is_an_id = |it: &&std::sync::Arc<crate::transit::Network>| {
            it.stops.contains_key(&typed) && it.stop_name(&typed) != typed
        };
        network.filter(is_an_id).map_or(typed.clone(), |it| {
            it.place_with_routes(&[typed.clone()].into())
        })
    };
    let written = |window: &Window| match window.times.is_all_day() {
        true => format!("{window} all day"),
        false => window.to_string(),
    };
    let listed = |windows: &[Window]| Vec::from_iter(windows.iter().map(written)).join(", ");
    let ends = Vec::from_iter(spec.legs.iter().map(|leg| shown(leg, &leg.to)));
    let (to, via) = ends
        .split_last()
        .map_or((String::new(), &[][..]), |(to, via)| (to.clone(), via));
    let mut spec = spec.clone();
    spec.drop_days_off_before(talk.today(&spec));
    Form {
        replaces: Some(commute.id.clone()),
        name: spec.name.clone().unwrap_or_default(),
        operator: spec.home_operator().to_owned(),
        routes: spec
            .legs
            .first()
            .map(|leg| leg.routes.clone())
            .unwrap_or_default(),
        from: spec
            .legs
            .first()
            .map(|leg| shown(leg, &leg.from))
            .unwrap_or_default(),
        via: via.to_vec(),
        to,
        when: listed(&spec.when),
        back: listed(&spec.back),
        skip: Vec::from_iter(spec.skip.iter().copied().map(String::from)).join(", "),
        level: spec.level,
        late: spec.late.iter().map(ToString::to_string).collect(),
        language: spec.language.iter().map(ToString::to_string).collect(),
        timezone: spec.timezone.iter().map(ToString::to_string).collect(),
        accessibility: spec.accessibility,
    }
}

/// As much of a form as a sentence that was not understood gives.
pub fn begun(talk: Talk, sentence: &Sentence) -> Form {
    let mut rest = sentence.without_filler();
    let schedule = Schedule::take(&mut rest).unwrap_or_default();
    let scope = Scope::take(&mut rest).unwrap_or_default();
    let known = |name: Option<&Name>| name.filter(|it| it.is_station).map(|it| it.text.clone());
    let routes = Vec::from_iter(
        scope
            .parts
            .iter()
            .flat_map(|it| &it.routes)
            .filter(|it| it.is_route),
    );
    let (from, to) = (known(scope.from()), known(scope.to()));
    let has_a_name = |operator: &&crate::commute::OperatorView| {
        let network = &operator.network;
        from.iter().any(|it| network.has_station_named(it))
            || routes.iter().any(|it| network.has_route_named(&it.text))
    };
    let named = scope.parts.first().and_then(|part| part.operator.clone());
    let operator = named.or_else(|| Some(talk.operator_views().find(has_a_name)?.id.clone()));
    let spec = add::new_spec(talk, vec![Leg::on(operator.unwrap_or_default())]);
    let reading = Reading {
        is_a_ride: scope.is_of_a_ride(),
        usual_days: crate::commute::WEEKDAYS,
        is_weekly: Some(true),
        today: talk.today(&spec),
    };
    let [when, back] = windows::windows(talk, &schedule, reading).unwrap_or_default();
    Form {
        replaces: None,
        routes: routes.iter().map(|it| it.text.clone()).collect(),
        from: from.unwrap_or_default(),
        to: to.unwrap_or_default(),
        ..filled_in(talk, &Subscription::new("", Spec { when, back, ..spec }))
    }
}
