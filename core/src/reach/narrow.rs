//! Places the trouble on one target, from the stops that the feed lists and what the text says.

use super::choose;
use super::model::{Reach, Rule};
use super::statement::{Acts, Certainty, Setting, Statement};
use super::targets::Target;
use super::text::{Clause, Mark, Role, Token, Trouble, places};
use super::track::Stations;
use crate::transit::{Effect, Id};

/// Where some of the trouble is.
pub struct Finding {
    pub acts: Acts,
    /// As the text has it.
    pub direction: Option<u8>,
    /// Empty if it acts along the route.
    pub stations: Stations,
    pub cut: Option<[Id; 2]>,
}

pub struct Narrowing<'n, 'a> {
    pub target: &'n Target,
    pub route: &'n Id,
    pub effect: Effect,
    pub clauses: &'n [Clause<'a>],
    pub setting: Setting<'n>,
    /// Takes the evidence.
    pub reach: &'n mut Reach,
    pub found: Vec<Finding>,
}

impl Narrowing<'_, '_> {
    pub fn run(mut self) -> Vec<Finding> {
        let statements = choose::statements(self.clauses, self.route, &self.setting);
        let rest_runs_well = self.clauses.iter().find(|clause| {
            clause.role == Role::RunsWell
                && clause.has(Mark::RestOfLine)
                && !clause.has(Mark::Except)
        });
        for statement in &statements {
            self.add_statement(statement, rest_runs_well.is_some());
        }
        let tells_of_a_delay = statements.iter().any(|each| each.is(Trouble::Delayed));
        match rest_runs_well {
            Some(clause) if tells_of_a_delay => self.reach.note(Rule::RestRunsWell, clause.quote),
            None if self.effect == Effect::Delays && !tells_of_a_delay => {
                self.add_whole_route(None, Rule::DelaySpreads, "");
            }
            _ => {}
        }
        if statements.is_empty() {
            self.add_as_listed();
        } else {
            self.add_other_listed_stops();
        }
        self.add_what_other_clauses_say(!statements.is_empty());
        self.found
    }

    fn add(&mut self, acts: Acts, direction: Option<u8>, stations: Stations) {
        self.found.push(Finding {
            acts,
            direction,
            stations,
            cut: None,
        });
    }

    fn add_statement(&mut self, statement: &Statement, rest_runs_well: bool) {
        let quote = statement.clause.quote;
        let direction = statement.direction;
        if direction.is_some() && self.target.whole.direction.is_none() {
            self.reach.note(Rule::Direction, quote);
        }
        let acts = match statement.acts {
            Acts::AlongTheRoute if !rest_runs_well => {
                return self.add_whole_route(direction, Rule::DelaySpreads, quote);
            }
            Acts::AtStops if self.effect != Effect::Detour => Acts::AtStops,
            _ => Acts::OnTheTrack,
        };
        let stations = match statement.certainty {
            Certainty::Placed => statement.stations.clone(),
            Certainty::Unplaced if self.lists_the_place(statement, acts) => self.listed_as(acts),
            Certainty::Unsure if self.lists_what_is_unsure(statement, acts) => {
                let stations = &statement.stations | self.setting.listed;
                self.setting.track.between(&stations)
            }
            Certainty::Unsure => return self.add_whole_route(direction, Rule::Unsure, quote),
            _ => return self.add_whole_route(direction, Rule::WholeRoute, quote),
        };
        let rule = match acts {
            Acts::AtStops => Rule::AtStops,
            _ if statement.clause.role == Role::Runs => Rule::RunsOnly,
            _ => Rule::OnTheTrack,
        };
        self.reach.note(rule, quote);
        let cut = statement.cut.clone();
        self.found.push(Finding {
            acts,
            direction,
            stations,
            cut: cut.filter(|_| statement.cuts_the_track()),
        });
    }

    /// Whether the feed's stops are the place of a statement that names none.
    fn lists_the_place(&self, statement: &Statement, acts: Acts) -> bool {
        let listed = self.setting.listed;
        if acts == Acts::AtStops {
            return !listed.is_empty();
        }
        let causes = self.clauses.iter().filter(|each| each.role == Role::Cause);
        let of_causes: Stations = causes
            .flat_map(|each| self.setting.named_in(each))
            .collect();
        !self.target.is_listed_whole
            && !listed.is_subset(&of_causes)
            && !statement.is(Trouble::TurnsBack)
    }

    /// When the text has a name that we cannot find, the feed's stops may say the same.
    fn lists_what_is_unsure(&self, statement: &Statement, acts: Acts) -> bool {
        let clause = statement.clause;
        let is_open_ended = clause.has(Mark::Beyond)
            || clause.has(Mark::Except)
            || clause.role == Role::Runs
            || statement.is(Trouble::TurnsBack);
        let names_streets =
            statement.troubles == [Trouble::Diverted] && !self.target.is_listed_whole;
        let needed = if acts == Acts::AtStops || names_streets {
            1
        } else {
            2
        };
        !is_open_ended && self.setting.listed.len() >= needed
    }

    fn add_whole_route(&mut self, direction: Option<u8>, rule: Rule, quote: &str) {
        // Where no place is named at all, the selectors say as much.
        let names_a_place = |clause: &Clause| {
            matches!(clause.role, Role::Trouble | Role::Runs) && clause.stations().next().is_some()
        };
        if rule == Rule::Unsure
            || !self.setting.listed.is_empty()
            || self.clauses.iter().any(names_a_place)
        {
            self.reach.note(rule, quote);
        }
        self.add(Acts::AlongTheRoute, direction, Stations::new());
    }

    /// Feeds often list only the ends of a stretch.
    fn listed_as(&mut self, acts: Acts) -> Stations {
        let listed = self.setting.listed;
        if acts == Acts::AtStops || self.target.is_section {
            return listed.clone();
        }
        let stations = self.setting.track.between(listed);
        if stations.len() > listed.len() {
            self.reach.note(Rule::BetweenListedStops, "");
        }
        stations
    }

    /// The selectors as they are.
    fn add_as_listed(&mut self) {
        let acts = match self.effect {
            _ if self.setting.listed.is_empty() => Acts::AlongTheRoute,
            Effect::StopMoved => Acts::AtStops,
            _ if self.target.is_listed_whole => Acts::AlongTheRoute,
            _ => Acts::OnTheTrack,
        };
        let stations = match acts {
            Acts::AlongTheRoute => Stations::new(),
            _ => self.listed_as(acts),
        };
        self.add(acts, None, stations);
    }

    fn is_covered(&self, station: &Id) -> bool {
        let covers =
            |found: &Finding| found.acts == Acts::AlongTheRoute || found.stations.contains(station);
        self.found.iter().any(covers)
    }

    /// Adds stations as more of the trouble that was found.
    fn add_more(&mut self, mut stations: Stations) {
        stations.retain(|station| !self.is_covered(station));
        if stations.is_empty() {
            return;
        }
        let acts = self.found.iter().map(|found| found.acts).max();
        let first = self.found.first().and_then(|found| found.direction);
        let direction = first.filter(|_| self.found.iter().all(|found| found.direction == first));
        self.add(acts.unwrap_or(Acts::OnTheTrack), direction, stations);
    }

    /// A stop that the feed lists is affected too, unless the text names it only as advice.
    fn add_other_listed_stops(&mut self) {
        let mut others = self.setting.listed.clone();
        others.retain(|station| !self.is_covered(station));
        // If the text's places are none of the feed's, we may have misread them.
        if others.len() == self.setting.listed.len() && !others.is_empty() {
            self.add_as_listed();
            return;
        }
        for clause in self.clauses {
            if clause.is_advice() || matches!(clause.role, Role::Runs | Role::Cause) {
                let unharmed = self.setting.named_in(clause);
                if !others.is_disjoint(&unharmed) {
                    self.reach.note(Rule::OnlyInAdvice, clause.quote);
                    others = &others - &unharmed;
                }
            }
        }
        self.add_more(others);
    }

    /// A sentence that no rule knows may say anything of the service and stations that it names.
    fn add_what_other_clauses_say(&mut self, has_narrowed: bool) {
        let is_other = |clause: &&Clause| matches!(clause.role, Role::Unknown | Role::Listed);
        for clause in self.clauses.iter().filter(is_other) {
            let mut named = self.setting.named_in(clause);
            if !places(clause).stretches.is_empty() {
                named = self.setting.track.between(&named);
            }
            if clause.says_everywhere() {
                self.add_whole_route(None, Rule::WholeRoute, clause.quote);
            } else if has_narrowed
                && clause.role == Role::Unknown
                && self.may_say_more(clause, &named)
            {
                self.reach.note(Rule::Unsure, clause.quote);
                self.add_as_listed();
            }
            self.add_more(named);
        }
    }

    fn may_say_more(&self, clause: &Clause, named: &Stations) -> bool {
        if !named.is_empty() {
            return named.iter().any(|station| !self.is_covered(station));
        }
        let is_same_sentence = |other: &&Clause| other.sentence == clause.sentence;
        let mut sentence = self.clauses.iter().filter(is_same_sentence);
        if sentence.any(|other| !matches!(other.role, Role::Unknown | Role::Cause)) {
            return false;
        }
        let mut routes = clause.routes().peekable();
        if routes.peek().is_some() && routes.all(|route| route != self.route) {
            return false;
        }
        let is_unknown_word = |token: &Token| matches!(token, Token::Name | Token::Other);
        let speaks_of_service = |token: &Token| match token {
            Token::Mark(mark) => mark.is_a_kind_of_route() || *mark == Mark::ServiceNoun,
            token => matches!(token, Token::Routes(_)),
        };
        let is_main_news = clause.sentence == 0
            || (!clause.follows_advice && clause.tokens.iter().any(speaks_of_service));
        is_main_news && clause.tokens.iter().any(is_unknown_word)
    }
}
