//! What is wrong with a subscription that a request gives.

use linewatch_core::commute::{OperatorView, Spec};
use linewatch_core::conversation::NotStarted;
use linewatch_core::message;

use super::admin::Admin;
use super::problem::{Problem, Result};
use super::{destinations, operators};

/// If an edit leaves the ride as it was `before`, its names are not checked again: a station that
/// has been renamed since is followed by its id.
pub async fn check(app: &Admin, spec: &Spec, before: Option<&Spec>) -> Result<()> {
    spec.check()
        .map_err(|(key, problem)| Problem::invalid(&key, problem))?;
    let is_same_ride = before.is_some_and(|before| {
        before.legs == spec.legs && (spec.back.is_empty() || !before.back.is_empty())
    });
    destinations::lookup(app, &spec.destination)
        .await?
        .ok_or_else(|| no_destination(spec))?;
    if !is_same_ride {
        check_operators(app, spec).await?;
    }
    let world = app
        .db
        .load_world(spec.operators().cloned().collect())
        .await?;
    let view_of = |id: &str| world.get(id).map(AsRef::as_ref);
    if !is_same_ride {
        for index in 0..spec.legs.len() {
            check_leg(app, spec, index, view_of(&spec.legs[index].operator))?;
        }
    }
    check_zone(app, spec, view_of(spec.home_operator()))
}

pub fn no_destination(spec: &Spec) -> Problem {
    let not_found = Problem::not_found("destination", &spec.destination);
    Problem::invalid("destination", &not_found.to_string())
}

/// It starts those of the catalog.
async fn check_operators(app: &Admin, spec: &Spec) -> Result<()> {
    let config = app.config();
    for (index, id) in spec.operators().enumerate() {
        let key = spec.key_of_leg(index, "operator");
        let Some(unknown) = operators::why_unknown(app, id).await? else {
            continue;
        };
        if config.on_demand(id).is_none() {
            let elsewhere = config.directory().map(|_| config.catalog.suggestion(id));
            let problem =
                elsewhere.map(|hint| format!("{unknown}. The catalog has none either{hint}"));
            return Err(Problem::invalid(&key, &problem.unwrap_or(unknown)));
        }
        match app.db.ask_for_operator(&config, id, None).await? {
            Ok(()) => {}
            Err(NotStarted::Unusable(why)) => return Err(Problem::invalid(&key, &why)),
            Err(_) => {
                let most = config.catalog.max_running;
                let why = format!(
                    "{most} operators of the catalog run already, which is the limit; raise \
                     `max_running` in [catalog]"
                );
                return Err(Problem::invalid(&key, &why));
            }
        }
    }
    Ok(())
}

fn check_leg(app: &Admin, spec: &Spec, index: usize, view: Option<&OperatorView>) -> Result<()> {
    let leg = &spec.legs[index];
    let id = &leg.operator;
    // An operator that is only in another replica's file is known from the database alone.
    let has_timetable = match app.config().operator(id) {
        Some(operator) => !operator.gtfs.is_empty(),
        None => view.is_some_and(|view| view.awaits_network || !view.network.stops.is_empty()),
    };
    if leg.ride().is_some() && !has_timetable {
        let problem =
            format!("`from` and `to` need a timetable, and the operator {id} has no `gtfs`");
        return Err(Problem::invalid(&spec.key_of_leg(index, "from"), &problem));
    }
    let problems = view.map(|view| spec.name_problems(id, &view.network));
    match problems.unwrap_or_default().first() {
        Some((key, problem)) => Err(Problem::invalid(key, &problem.to_string())),
        None => Ok(()),
    }
}

fn check_zone(app: &Admin, spec: &Spec, home: Option<&OperatorView>) -> Result<()> {
    let config = app.config();
    let configured = config.operator(spec.home_operator());
    let lacks_zone = home.is_none_or(|view| view.lacks_zone)
        && configured.is_none_or(|operator| operator.reading.timezone.is_none());
    match spec.key_that_needs_a_zone().filter(|_| lacks_zone) {
        Some(key) => Err(Problem::invalid(
            key,
            &message::no_zone(spec.home_operator()),
        )),
        None => Ok(()),
    }
}
