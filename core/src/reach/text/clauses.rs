//! Cuts sentences into clauses, each with one role: the trouble, its cause, or advice.

use std::ops::Range;

use super::sentences::{Sentence, sentences};
use super::vocabulary::{Cue, Mark, Token, Trouble};
use crate::transit::{Alert, Id, Network, Spelling};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Role {
    /// No rule knows it.
    #[default]
    Unknown,
    Trouble,
    Cause,
    Advice,
    /// Where replacement buses run.
    Shuttle,
    /// Where the usual service still runs.
    Runs,
    RunsWell,
    /// A list of the stops or routes that are affected.
    Listed,
}

#[derive(Clone, Debug, Default)]
pub struct Clause<'a> {
    pub role: Role,
    pub tokens: Vec<Token<'a>>,
    pub quote: &'a str,
    pub is_in_header: bool,
    /// Advice has come before it.
    pub follows_advice: bool,
    /// Counts through the whole text.
    pub sentence: usize,
    /// Its sentence says "in both directions".
    pub is_both_ways: bool,
    /// It follows a cause that names a station, with no sign of where the cause ends.
    pub may_have_lost_its_place: bool,
}

impl<'a> Clause<'a> {
    pub fn has(&self, mark: Mark) -> bool {
        self.tokens.contains(&Token::Mark(mark))
    }

    pub fn troubles(&self) -> impl Iterator<Item = Trouble> {
        self.tokens.iter().filter_map(|token| match token {
            Token::Cue(Cue::Trouble(trouble)) => Some(*trouble),
            _ => None,
        })
    }

    pub fn stations(&self) -> impl Iterator<Item = &'a Spelling> {
        self.tokens.iter().filter_map(|token| match token {
            Token::Station(station) => Some(*station),
            _ => None,
        })
    }

    pub fn routes(&self) -> impl Iterator<Item = &Id> {
        self.tokens.iter().flat_map(|token| match token {
            Token::Routes(routes) => routes.as_slice(),
            _ => &[],
        })
    }

    pub fn says_everywhere(&self) -> bool {
        self.has(Mark::RestOfLine) || self.has(Mark::WholeLine) || self.has(Mark::WholeNetwork)
    }

    /// Whether "only" is said of its stations, and not, as in "on weekdays only", of a time.
    pub fn says_only(&self) -> bool {
        let is_station = |token: &Token| matches!(token, Token::Station(_));
        let last = self.tokens.iter().rposition(is_station).unwrap_or(0);
        let mut up_to_next_word = self.tokens.iter().take(last + 2);
        up_to_next_word.any(|token| *token == Token::Mark(Mark::Only))
    }

    /// Whether what it names is unharmed by being named.
    pub fn is_advice(&self) -> bool {
        matches!(self.role, Role::Advice | Role::RunsWell)
    }
}

pub fn clauses<'a>(alert: &'a Alert, network: &'a Network) -> Vec<Clause<'a>> {
    let header = sentences(&alert.header, network);
    let header_length = header.len();
    let description = alert.description.as_deref().unwrap_or_default();
    let mut all: Vec<Clause> = Vec::new();
    // A heading such as "Travel alternatives:" gives its role to the lines under it.
    let mut heading = None;
    let mut has_advised = false;
    for (number, sentence) in header
        .into_iter()
        .chain(sentences(description, network))
        .enumerate()
    {
        let mut clauses = Cutter::new(&sentence, number == 0).cut();
        let is_both_ways = clauses.iter().any(|clause| clause.has(Mark::BothWays));
        for clause in &mut clauses {
            clause.sentence = number;
            clause.is_in_header = number < header_length;
            clause.is_both_ways = is_both_ways;
            clause.follows_advice = has_advised;
            has_advised |= matches!(clause.role, Role::Advice | Role::Shuttle);
            match clause.role {
                Role::Unknown => clause.role = heading.unwrap_or_default(),
                _ => heading = None,
            }
        }
        if sentence.line.trim_end().ends_with([':', '?']) {
            let role = clauses.last().map(|clause| clause.role);
            heading = role.map(|role| match role {
                Role::Trouble => Role::Listed,
                other => other,
            });
        }
        all.extend(clauses);
    }
    all
}

/// A clause while it is being cut: indexes into the sentence's tokens.
#[derive(Default)]
struct Draft {
    role: Role,
    tokens: Vec<usize>,
    /// The position in `tokens` of the last comma or "and" since the last cue.
    boundary: Option<usize>,
    may_have_lost_its_place: bool,
}

struct Cutter<'s, 'a> {
    sentence: &'s Sentence<'a>,
    is_first: bool,
    done: Vec<Draft>,
    open: Draft,
}

impl<'s, 'a> Cutter<'s, 'a> {
    fn new(sentence: &'s Sentence<'a>, is_first: bool) -> Self {
        Self {
            is_first,
            sentence,
            done: Vec::new(),
            open: Draft::default(),
        }
    }

    fn token(&self, index: usize) -> Option<&'s Token<'a>> {
        self.sentence.tokens.get(index).map(|(token, _)| token)
    }

    fn cut(mut self) -> Vec<Clause<'a>> {
        for (index, (token, _)) in self.sentence.tokens.iter().enumerate() {
            match token {
                Token::Cue(Cue::Aside) if !self.is_first => {
                    self.meet_other(Role::Advice);
                    self.open.tokens.extend(index..self.sentence.tokens.len());
                    break;
                }
                Token::Cue(cue) => self.meet_cue(*cue),
                Token::Mark(mark) => self.meet_mark(*mark, index),
                _ => {}
            }
            self.open.tokens.push(index);
        }
        let mut drafts = std::mem::take(&mut self.done);
        drafts.push(std::mem::take(&mut self.open));
        drafts
            .iter()
            .filter_map(|draft| self.finish(draft))
            .collect()
    }

    fn meet_mark(&mut self, mark: Mark, index: usize) {
        let open = &self.open;
        let follows_a_boundary = open.boundary.is_some_and(|at| at + 1 == open.tokens.len());
        let is_station = |index| matches!(self.token(index), Some(Token::Station(_)));
        let is_in_a_list = index > 0 && is_station(index - 1) && is_station(index + 1);
        let is_boundary = match mark {
            Mark::Break => true,
            Mark::Comma | Mark::And => !is_in_a_list,
            Mark::Verb => open.role == Role::Cause && open.boundary.is_none(),
            _ => false,
        };
        if is_boundary {
            self.open.boundary = Some(open.tokens.len());
        }
        // "No trains between A and B due to a fault, or between C and D."
        if mark == Mark::Between && follows_a_boundary && self.open.role == Role::Cause {
            self.return_from_cause(Role::Trouble);
        }
    }

    fn meet_cue(&mut self, cue: Cue) {
        match cue {
            Cue::Trouble(trouble) => self.meet_trouble(trouble),
            Cue::Because => {
                self.open.boundary = None;
                self.start(Role::Cause);
            }
            Cue::Causes => {
                if self.open.role == Role::Unknown {
                    self.open.role = Role::Cause;
                }
                self.open.boundary = None;
                self.start(Role::Unknown);
            }
            Cue::Advice => self.meet_other(Role::Advice),
            Cue::RunsWell => self.meet_other(Role::RunsWell),
            Cue::Listed => self.meet_other(Role::Listed),
            Cue::Shuttle => self.meet_other(Role::Shuttle),
            Cue::Runs => self.meet_other(Role::Runs),
            Cue::Harmless | Cue::Calls | Cue::Aside => {}
        }
    }

    fn meet_trouble(&mut self, trouble: Trouble) {
        // Advice says where and how often other services run, in these same words.
        let may_describe_advice = matches!(
            trouble,
            Trouble::TurnsBack | Trouble::Thinned | Trouble::AlsoStops | Trouble::Boarding
        );
        let has_boundary = self.open.boundary.is_some();
        match self.open.role {
            Role::Advice | Role::Shuttle if may_describe_advice => return,
            Role::Runs if trouble == Trouble::TurnsBack => return,
            Role::Cause => self.end_cause_with_trouble(),
            Role::Advice | Role::RunsWell => self.start(Role::Trouble),
            Role::Trouble | Role::Shuttle | Role::Runs if has_boundary => self.start(Role::Trouble),
            _ => {}
        }
        self.open.role = Role::Trouble;
        self.open.boundary = None;
    }

    fn end_cause_with_trouble(&mut self) {
        if self.return_from_cause(Role::Unknown) {
            return;
        }
        let is_station = |i: &usize| matches!(self.token(*i), Some(Token::Station(_)));
        let opens_sentence = self.done.iter().all(|draft| draft.tokens.is_empty());
        let is_unsure = opens_sentence && self.open.tokens.iter().any(is_station);
        self.start(Role::Trouble);
        self.open.may_have_lost_its_place = is_unsure;
    }

    fn meet_other(&mut self, role: Role) {
        let says_what_runs = matches!(role, Role::Shuttle | Role::Runs);
        let has_boundary = self.open.boundary.is_some();
        match self.open.role {
            Role::Unknown => {
                // The route of "Red Line: use buses" is no part of the advice.
                let is_route = |i: &usize| matches!(self.token(*i), Some(Token::Routes(_)));
                let may_be_affected = role == Role::Advice || (self.is_first && !says_what_runs);
                if may_be_affected && self.open.tokens.iter().any(is_route) {
                    self.start(role);
                }
                self.open.role = role;
                self.open.boundary = None;
            }
            Role::Advice | Role::Shuttle if says_what_runs => {}
            Role::Trouble if says_what_runs && !has_boundary => {}
            Role::Runs if role == Role::Runs && !has_boundary => {}
            Role::Cause => match self.return_from_cause(Role::Unknown) {
                true => self.open.role = role,
                false => self.start(role),
            },
            _ => self.start(role),
        }
    }

    /// Starts a clause at the last boundary, or here if there is none.
    fn start(&mut self, role: Role) {
        let at = self.open.boundary.take().unwrap_or(self.open.tokens.len());
        let next = Draft {
            role,
            tokens: self.open.tokens.split_off(at),
            ..Draft::default()
        };
        self.done.push(std::mem::replace(&mut self.open, next));
    }

    /// Goes on with the clause that a cause interrupted, if it has this role.
    fn return_from_cause(&mut self, role: Role) -> bool {
        let fits = |draft: &mut Draft| draft.role == role && !draft.tokens.is_empty();
        let Some(mut interrupted) = self.done.pop_if(fits) else {
            return false;
        };
        self.start(role);
        interrupted.tokens.append(&mut self.open.tokens);
        self.open = interrupted;
        true
    }

    fn finish(&self, draft: &Draft) -> Option<Clause<'a>> {
        let all = &self.sentence.tokens;
        let mut spans = draft.tokens.iter().map(|index| &all[*index].1);
        let first: &Range<usize> = spans.find(|span| !span.is_empty())?;
        let last = spans.next_back().unwrap_or(first);
        Some(Clause {
            role: draft.role,
            tokens: draft.tokens.iter().map(|i| all[*i].0.clone()).collect(),
            quote: &self.sentence.line[first.start..last.end],
            may_have_lost_its_place: draft.may_have_lost_its_place,
            ..Clause::default()
        })
    }
}
