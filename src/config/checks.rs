//! The checks that need the whole file, because one table refers to another.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use linewatch_core::commute::Spec;
use linewatch_core::message;
use linewatch_core::transit::text;

use super::error::Fault;
use super::model::Config;
use super::operator::OperatorConfig;

pub fn check(config: &Config) -> Result<(), Fault> {
    check_settings(config)?;
    for (index, destination) in config.destinations.iter().enumerate() {
        config
            .check_credentials(&destination.target)
            .and_then(|()| destination.target.check_new_secret())
            .map_err(|fault| fault.in_entry("destinations", index))?;
    }
    let operator_ids = config.operators.iter().map(|each| each.id.as_str());
    let operators = unique_ids("operators", operator_ids)?;
    let destination_ids = config.destinations.iter().map(|each| each.id.as_str());
    let destinations = unique_ids("destinations", destination_ids)?;
    let old_ids = config.operators.iter().map(|it| &it.renamed_from);
    check_renames("operators", old_ids, &operators)?;
    let old_ids = config.destinations.iter().map(|it| &it.renamed_from);
    check_renames("destinations", old_ids, &destinations)?;

    for (index, spec) in config.subscriptions.iter().enumerate() {
        check_operators(spec, &operators)
            .and_then(|()| check_destination(spec, &destinations))
            .and_then(|()| check_subscription(spec, config))
            .map_err(|fault| fault.in_entry("subscriptions", index))?;
    }
    check_budgets_agree(&config.operators)
}

fn check_settings(config: &Config) -> Result<(), Fault> {
    let in_table = |table| move |fault: Fault| fault.in_table(table);
    config.server.check().map_err(in_table("server"))?;
    config.cluster.check().map_err(in_table("cluster"))?;
    config.database.check().map_err(in_table("database"))?;
    let slack = config.slack.check(&config.server, &config.database);
    slack.map_err(in_table("slack"))?;
    if let Some(teams) = &config.teams {
        teams.check().map_err(in_table("teams"))?;
    }
    Ok(())
}

fn unique_ids<'a>(
    list: &str,
    ids: impl Iterator<Item = &'a str>,
) -> Result<HashSet<&'a str>, Fault> {
    let mut seen = HashSet::new();
    for (index, id) in ids.enumerate() {
        if !seen.insert(id) {
            return Err(Fault::new("id", format!("\"{id}\" is used twice")).in_entry(list, index));
        }
    }
    Ok(seen)
}

fn check_renames<'a>(
    list: &str,
    old_ids: impl Iterator<Item = &'a Option<String>>,
    ids: &HashSet<&str>,
) -> Result<(), Fault> {
    let mut seen = HashSet::new();
    for (index, old) in old_ids.enumerate() {
        let Some(old) = old else { continue };
        let problem = if let Err(fault) = Fault::check_id(old) {
            fault.problem
        } else if ids.contains(old.as_str()) {
            format!("\"{old}\" is still an id in [[{list}]]; it must be one that is no longer used")
        } else if !seen.insert(old) {
            format!("two tables are renamed from \"{old}\", and only one can have its data")
        } else {
            continue;
        };
        return Err(Fault::new("renamed_from", problem).in_entry(list, index));
    }
    Ok(())
}

fn why_unknown(noun: &str, id: &str, known: &HashSet<&str>) -> Option<String> {
    (!known.contains(id)).then(|| {
        let hint = text::did_you_mean(id, known.iter().copied());
        format!("no [[{noun}s]] table has the id \"{id}\"{hint}")
    })
}

fn check_destination(spec: &Spec, known: &HashSet<&str>) -> Result<(), Fault> {
    let problem = why_unknown("destination", &spec.destination, known);
    problem.map_or(Ok(()), |problem| Err(Fault::new("destination", problem)))
}

fn check_operators(spec: &Spec, known: &HashSet<&str>) -> Result<(), Fault> {
    for (index, id) in spec.operators().enumerate() {
        if let Some(problem) = why_unknown("operator", id, known) {
            return Err(Fault::in_subscription(
                &spec.key_of_leg(index, "operator"),
                problem,
            ));
        }
    }
    Ok(())
}

fn check_subscription(spec: &Spec, config: &Config) -> Result<(), Fault> {
    spec.check()
        .map_err(|(key, why)| Fault::in_subscription(&key, why))?;
    if let Some(operator) = config.operator(spec.home_operator())
        && operator.reading.timezone.is_none()
        && operator.gtfs.is_empty()
        && let Some(key) = spec.key_that_needs_a_zone()
    {
        return Err(Fault::new(key, message::no_zone(&operator.id)));
    }
    for (index, leg) in spec.legs.iter().enumerate() {
        let id = &leg.operator;
        let has_timetable = config.operator(id).is_some_and(|it| !it.gtfs.is_empty());
        if leg.ride().is_some() && !has_timetable {
            let remedy = match config
                .operator(id)
                .and_then(|it| it.missing_gtfs_key.as_ref())
            {
                Some(key) => format!("that of {id} needs a key in {key}"),
                None => format!("give the operator {id} a `gtfs`"),
            };
            let problem = format!("`from` and `to` need a timetable; {remedy}");
            return Err(Fault::in_subscription(
                &spec.key_of_leg(index, "from"),
                problem,
            ));
        }
    }
    Ok(())
}

/// Operators that name the same budget share one bucket, so they must give it the same size.
pub fn check_budgets_agree(operators: &[Arc<OperatorConfig>]) -> Result<(), Fault> {
    let mut first_users = HashMap::new();
    for (index, operator) in operators.iter().enumerate() {
        let Some(budget) = &operator.budget else {
            continue;
        };
        let first = first_users.entry(&budget.key).or_insert(operator);
        if first.budget != operator.budget {
            let problem = format!(
                "{} has the budget \"{}\" too; give both the same `calls` and `per`",
                first.id, budget.key
            );
            return Err(Fault::new("budget", problem).in_entry("operators", index));
        }
    }
    Ok(())
}
