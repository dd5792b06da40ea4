//! The modes that a text with no selectors is about: "all buses", "all services but the 7".

use std::collections::BTreeSet;

use super::model::{Part, Reach, Rule};
use super::text::{Clause, Mark, Role, Token};
use crate::transit::{Id, Mode, Network};

/// On a larger network, "all but the 7" is stored as "all".
const MOST_ROUTES: usize = 500;

/// Adds "all buses" and "all services", and a bare "trams" where nothing narrower is named.
pub fn add_modes(
    clauses: &[&Clause],
    routes: &BTreeSet<Id>,
    names_stations: bool,
    network: &Network,
    reach: &mut Reach,
) {
    let mode_of = |id: &Id| Mode::of(network.routes.get(id.as_str())?.route_type?);
    let named_modes: BTreeSet<Option<Mode>> = routes.iter().map(mode_of).collect();
    let has_trouble = clauses.iter().any(|clause| clause.role == Role::Trouble);
    let is_said = |clause: &&&Clause| match clause.role {
        Role::Cause => false,
        Role::RunsWell => !has_trouble || clause.has(Mark::Except),
        _ => true,
    };
    let said = || clauses.iter().filter(is_said);
    let may_name_a_place =
        said().any(|clause| clause.is_in_header && clause.tokens.contains(&Token::Name));
    let names_nothing = routes.is_empty() && !names_stations && !may_name_a_place;
    for clause in said() {
        let mut modes = modes_of_all(clause);
        let is_wider = clause.has(Mark::Including) || !spared_routes(clause).is_empty();
        if !clause.has(Mark::WholeNetwork) && !is_wider {
            // In "Route 12: all buses are diverted", they are all of that route's.
            let is_of_a_named_route = |mode: &Option<Mode>| {
                !routes.is_empty()
                    && (mode.is_none() || named_modes.contains(&None) || named_modes.contains(mode))
            };
            let is_of_named_routes = modes.iter().any(is_of_a_named_route);
            if is_of_named_routes || clause.stations().next().is_some() {
                modes.clear();
            }
        }
        // With no timetable, nobody knows which routes are trains, so "a train" would touch all.
        let knows_modes = !network.routes.is_empty();
        if modes.is_empty() && names_nothing && knows_modes && clause.is_in_header {
            modes = modes_in(clause);
            if modes.is_empty() && clause.role == Role::Trouble {
                modes.push(None);
            }
        }
        for mode in modes {
            reach.note(Rule::NamedInText, clause.quote);
            reach
                .parts
                .extend(parts_of(mode, &spared_routes(clause), network));
        }
    }
}

fn parts_of(mode: Option<Mode>, spared: &[&Id], network: &Network) -> Vec<Part> {
    let whole = Part {
        mode,
        ..Part::default()
    };
    if spared.is_empty() || !(1..=MOST_ROUTES).contains(&network.routes.len()) {
        return vec![whole];
    }
    let is_touched = |id: &&String| {
        whole.may_be_about(id, network) && !spared.iter().any(|own| own.as_str() == id.as_str())
    };
    let part = |id: &String| Part {
        route: Some(id.into()),
        ..Part::default()
    };
    network.routes.keys().filter(is_touched).map(part).collect()
}

/// The 7 of "all buses are suspended except the 7".
pub fn spared_routes<'c>(clause: &'c Clause) -> Vec<&'c Id> {
    if clause.role != Role::Trouble || modes_of_all(clause).is_empty() {
        return Vec::new();
    }
    let tokens = clause.tokens.iter();
    let excepted = tokens.skip_while(|token| **token != Token::Mark(Mark::Except));
    let lists = excepted.filter_map(|token| match token {
        Token::Routes(routes) => Some(routes),
        _ => None,
    });
    lists.take(1).flatten().collect()
}

/// "Only the U2 is running" is about all the others.
pub fn says_only_some_run(clause: &Clause) -> bool {
    let is_routes = |token: &Token| matches!(token, Token::Routes(_));
    let only = clause
        .tokens
        .iter()
        .position(|it| *it == Token::Mark(Mark::Only));
    let first_routes = clause.tokens.iter().position(is_routes);
    let is_of_routes = only
        .zip(first_routes)
        .is_some_and(|(only, at)| (only..only + 4).contains(&at));
    is_of_routes && !matches!(clause.role, Role::Trouble | Role::Listed | Role::Cause)
}

/// What "all" is said of. `None` stands for every mode.
pub fn modes_of_all(clause: &Clause) -> Vec<Option<Mode>> {
    let is_vehicle = |token: &Token| match token {
        Token::Mark(mark) => mark.is_a_kind_of_route() || *mark == Mark::ServiceNoun,
        _ => false,
    };
    let says_all = clause.tokens.iter().enumerate().any(|(index, token)| {
        *token == Token::Mark(Mark::All)
            && clause.tokens[index + 1..].iter().take(2).any(is_vehicle)
    });
    if !says_all && !clause.has(Mark::WholeNetwork) {
        return Vec::new();
    }
    let modes = modes_in(clause);
    if modes.is_empty() { vec![None] } else { modes }
}

fn modes_in(clause: &Clause) -> Vec<Option<Mode>> {
    let mut modes = BTreeSet::new();
    for (index, token) in clause.tokens.iter().enumerate() {
        // "Metro trains" are not the railway's.
        let has_own_mode =
            index > 0 && matches!(clause.tokens[index - 1], Token::Mark(Mark::Mode(_)));
        match token {
            Token::Mark(Mark::Mode(mode)) => modes.extend([*mode]),
            Token::Mark(Mark::Train) if !has_own_mode => modes.extend([Mode::Metro, Mode::Rail]),
            _ => {}
        }
    }
    modes.into_iter().map(Some).collect()
}
