//! What an alert with no selectors is about: the routes, stops and modes that its text names.

use std::collections::BTreeSet;

use super::model::{Part, Reach, Rule};
use super::named_modes::{add_modes, modes_of_all, says_only_some_run, spared_routes};
use super::targets::{self, Target};
use super::text::{Clause, Mark, Role, Token};
use crate::transit::{Alert, Fit, Id, Network, Selector, Topic};

pub fn of_text(
    alert: &Alert,
    clauses: &[Clause],
    network: &Network,
    reach: &mut Reach,
) -> Vec<Target> {
    let names_something =
        |clause: &Clause| clause.routes().next().is_some() || clause.stations().next().is_some();
    let mut relevant: Vec<&Clause> = clauses
        .iter()
        .filter(|clause| !clause.is_advice())
        .collect();
    let covers_all = relevant
        .iter()
        .any(|clause| !modes_of_all(clause).is_empty());
    if !covers_all && !relevant.iter().any(|clause| names_something(clause)) {
        // Only the advice says whom it is for.
        relevant = clauses.iter().collect();
    }
    if network.routes.is_empty() || network.stops.is_empty() {
        let quotes: Vec<&str> = relevant.iter().map(|clause| clause.quote).collect();
        reach.unplaced_text = Some(quotes.join("\n"));
    }

    // A route that only runs the shuttle, or where the fault lies, matters if no other is named.
    let is_main = |clause: &&Clause| !matches!(clause.role, Role::Shuttle | Role::Runs);
    let main: Vec<&Clause> = relevant.iter().copied().filter(is_main).collect();
    let mut routes = named_routes(&main, reach);
    if routes.is_empty() {
        routes = named_routes(&relevant, reach);
    }
    let stations = named_stations(alert, &relevant, &routes, network, reach);
    if routes.is_empty() && stations.is_empty() && !covers_all {
        // These were found by name alone, so they include streets and stations named like a route.
        routes.extend(alert.routes().into_iter().map(Id::from));
    }
    if alert.topic != Topic::Service && !stations.is_empty() {
        // A lift is of use to the riders of every route at its station.
        routes.clear();
    }
    add_modes(&main, &routes, !stations.is_empty(), network, reach);
    if let Some(clause) = clauses
        .iter()
        .find(|it| it.is_in_header && says_only_some_run(it))
    {
        reach.note(Rule::NamedInText, clause.quote);
        reach.parts.push(Part::default());
    }

    let stops: Vec<Selector> = stations.into_iter().map(Selector::stop).collect();
    let mut targets = targets::of_lone_stops(&Vec::from_iter(&stops), network, reach);
    targets.extend(routes.into_iter().map(|route| Target {
        whole: Part {
            route: Some(route),
            ..Part::default()
        },
        is_listed_whole: true,
        ..Target::default()
    }));
    targets
}

fn named_routes(clauses: &[&Clause], reach: &mut Reach) -> BTreeSet<Id> {
    let mut routes = BTreeSet::new();
    for clause in clauses {
        let before = routes.len();
        let spared = spared_routes(clause);
        routes.extend(clause.routes().filter(|id| !spared.contains(id)).cloned());
        if routes.len() > before {
            reach.note(Rule::NamedInText, clause.quote);
        }
    }
    routes
}

/// The stations that stand for all their routes, because no route of theirs is named.
fn named_stations(
    alert: &Alert,
    clauses: &[&Clause],
    routes: &BTreeSet<Id>,
    network: &Network,
    reach: &mut Reach,
) -> BTreeSet<Id> {
    let is_about_service = alert.topic == Topic::Service;
    if !is_about_service && let Some(title) = clauses.first().and_then(|first| title_station(first))
    {
        reach.note(Rule::NamedInText, clauses[0].quote);
        return title;
    }
    let sentences_with_routes: BTreeSet<usize> = clauses
        .iter()
        .filter(|clause| clause.routes().next().is_some())
        .map(|clause| clause.sentence)
        .collect();
    let covers_all = clauses
        .iter()
        .any(|clause| !modes_of_all(clause).is_empty());
    let mut stations = BTreeSet::new();
    for clause in clauses {
        let is_for_other_routes =
            clause.role == Role::Trouble && !sentences_with_routes.contains(&clause.sentence);
        if (is_about_service && !routes.is_empty() && !is_for_other_routes)
            || (covers_all && clause.role == Role::Cause)
        {
            continue;
        }
        for name in clause.stations() {
            let best_fit = name.stations.iter().map(|(fit, _)| *fit).min();
            let best = name
                .stations
                .iter()
                .filter(|(fit, _)| Some(*fit) == best_fit);
            let is_on_a_named_route = name
                .stations
                .iter()
                .any(|(_, id)| network.routes_at(id).any(|route| routes.contains(route)));
            let is_a_guess = best_fit == Some(Fit::Start) && clause.role != Role::Trouble;
            let is_covered = is_about_service && is_on_a_named_route;
            if !is_covered && !is_a_guess {
                stations.extend(best.map(|(_, id)| id.clone()));
                reach.note(Rule::NamedInText, clause.quote);
            }
        }
    }
    stations
}

/// "Spadina: lift out of service to the Finch platform" is about Spadina alone.
fn title_station(clause: &Clause) -> Option<BTreeSet<Id>> {
    let mut tokens = clause
        .tokens
        .iter()
        .filter(|token| **token != Token::Mark(Mark::StopNoun));
    let (Token::Station(name), Token::Mark(Mark::Break)) = (tokens.next()?, tokens.next()?) else {
        return None;
    };
    let best_fit = name.stations.iter().map(|(fit, _)| *fit).min();
    let best = name
        .stations
        .iter()
        .filter(|(fit, _)| Some(*fit) == best_fit);
    Some(best.map(|(_, id)| id.clone()).collect())
}
