//! Which clauses of a text say where the trouble is on one route.

use super::statement::{Certainty, Setting, Statement};
use super::text::{Clause, Cue, Mark, Role, Token, Trouble};
use super::track::Stations;
use crate::transit::Id;

pub fn statements<'c, 'a>(
    clauses: &'c [Clause<'a>],
    route: &Id,
    setting: &Setting,
) -> Vec<Statement<'c, 'a>> {
    let is_named = clauses
        .iter()
        .any(|clause| clause.routes().any(|id| id == route));
    let is_own = |clause: &&Clause| !is_named || !is_about_other_routes(clause, route);
    let own = || clauses.iter().filter(is_own);
    // Shuttles and extra calls are the news only when nothing else is.
    let is_news = |clause: &&Clause| match own().any(reports_trouble) {
        true => reports_trouble(clause) || (clause.is_in_header && clause.role == Role::Shuttle),
        false => matches!(clause.role, Role::Shuttle | Role::Trouble),
    };
    let read = |clause| Statement::read(clause, setting);
    let mut all: Vec<Statement> = own().filter(is_news).map(read).collect();

    // A shuttle may start beyond the stretch that it serves.
    let is_shuttle = |each: &Statement| each.clause.role == Role::Shuttle;
    if all
        .iter()
        .any(|each| !is_shuttle(each) && each.cuts_the_track())
    {
        all.retain(|each| !is_shuttle(each));
    }
    let adds_something = |index| !turns_back_at_a_cut(&all[index], &all) && !repeats(index, &all);
    let mut is_kept = Vec::from_iter((0..all.len()).map(adds_something)).into_iter();
    all.retain(|_| is_kept.next() == Some(true));
    all
}

fn reports_trouble(clause: &Clause) -> bool {
    match clause.role {
        Role::Trouble => clause.troubles().any(|each| each != Trouble::AlsoStops),
        Role::Runs => clause.says_only(),
        _ => false,
    }
}

/// As in "Note: no G trains between A and B", in an alert of the F. But in "Route 39 replaces
/// trains" and "diverted via the Q", the trouble is not that of the route that is named.
fn is_about_other_routes(clause: &Clause, route: &Id) -> bool {
    let is_cue = |token: &Token| matches!(token, Token::Cue(Cue::Trouble(_)));
    let Some(cue) = clause.tokens.iter().position(is_cue) else {
        return false;
    };
    let is_routes = |token: &Token| matches!(token, Token::Routes(_));
    let has_subject = clause.tokens[..cue].iter().any(is_routes);
    let denies_a_route = clause.tokens[cue..].starts_with(&[
        Token::Cue(Cue::Trouble(Trouble::Suspended)),
        Token::Mark(Mark::No),
    ]);
    let names_others = clause.routes().next().is_some() && clause.routes().all(|id| id != route);
    names_others
        && (has_subject || denies_a_route)
        && !clause.troubles().any(|each| each == Trouble::Replaced)
}

/// "Trains terminate at Elm" adds nothing to "no trains between Elm and Foundry".
fn turns_back_at_a_cut(statement: &Statement, all: &[Statement]) -> bool {
    if statement.troubles != [Trouble::TurnsBack] {
        return false;
    }
    let cuts = all.iter().filter(|other| other.cuts_the_track());
    let cut: Stations = cuts.flat_map(|other| other.stations.clone()).collect();
    let is_within_cut = match statement.certainty {
        Certainty::Everywhere => false,
        Certainty::Unplaced => true,
        _ => !statement.stations.is_empty() && statement.stations.is_subset(&cut),
    };
    !cut.is_empty() && is_within_cut
}

/// Whether a statement with no place of its own is about the place of another.
fn repeats(index: usize, all: &[Statement]) -> bool {
    let statement = &all[index];
    if statement.certainty != Certainty::Unplaced || has_own_subject(statement.clause) {
        return false;
    }
    let mut placed = all
        .iter()
        .enumerate()
        .filter(|(_, other)| other.certainty == Certainty::Placed && other.acts >= statement.acts);
    placed.any(|(other_index, other)| {
        let is_the_same = |trouble: &Trouble| other.is(*trouble);
        let is_its_result = |trouble: &Trouble| match trouble {
            Trouble::Closed | Trouble::Skipped | Trouble::Boarding => true,
            Trouble::Replaced | Trouble::Suspended => !other.is(Trouble::Thinned),
            _ => false,
        };
        statement.troubles.iter().all(is_the_same)
            || (other_index < index && statement.troubles.iter().all(is_its_result))
    })
}

/// "All trains", "southbound trains" and "no service in Manhattan" say something new.
fn has_own_subject(clause: &Clause) -> bool {
    let is_heading = |token: &Token| matches!(token, Token::Heading(_));
    let is_unknown_place = |pair: &[Token]| pair == [Token::Mark(Mark::At), Token::Name];
    clause.may_have_lost_its_place
        || clause.has(Mark::All)
        || clause.tokens.iter().any(is_heading)
        || clause.tokens.windows(2).any(is_unknown_place)
}
