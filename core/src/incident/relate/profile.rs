//! An alert made ready for comparing.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::terms::{self, Shape, Term, Terms};
use super::vocabulary::Vocabulary;
use crate::incident::model::{REOPEN_WITHIN, Tracked};
use crate::transit::text;

/// A term, with its rarity in the operator's vocabulary as its weight.
#[derive(Clone, Copy)]
pub struct WeightedTerm {
    pub term: Term,
    pub rarity: f32,
}

pub struct Profile<'a> {
    pub tracked: &'a Tracked,
    pub terms: Terms,
    /// `terms.head` and `terms.all`, with their weights.
    pub head: Vec<WeightedTerm>,
    pub all: Vec<WeightedTerm>,
    pub routes: BTreeSet<&'a str>,
    pub stops: BTreeSet<&'a str>,
    pub trips: BTreeSet<&'a str>,
    /// When it next affects service: now if it does or just did, and `None` if that is long past.
    pub begins: Option<Timestamp>,
}

impl<'a> Profile<'a> {
    pub fn new(
        tracked: &'a Tracked,
        terms: Terms,
        vocabulary: &Vocabulary,
        now: Timestamp,
    ) -> Self {
        let weigh = |&term: &Term| WeightedTerm {
            term,
            rarity: vocabulary.rarity(term),
        };
        let alert = &tracked.alert;
        let next = tracked.next_impact(now - REOPEN_WITHIN);
        Self {
            tracked,
            head: terms.head.iter().map(weigh).collect(),
            all: terms.all.iter().map(weigh).collect(),
            terms,
            routes: alert.routes(),
            stops: alert.stops(),
            trips: alert
                .selectors
                .iter()
                .filter_map(|selector| selector.trip.as_deref())
                .collect(),
            begins: next.map(|period| period.start.map_or(now, |start| start.max(now))),
        }
    }

    pub fn has(&self, weighted: &WeightedTerm) -> bool {
        terms::contains(&self.terms.all, weighted.term.digest)
    }

    pub fn has_in_head(&self, weighted: &WeightedTerm) -> bool {
        terms::contains(&self.terms.head, weighted.term.digest)
    }

    /// The names and numbers in its head.
    pub fn names(&self) -> impl Iterator<Item = &WeightedTerm> {
        self.head
            .iter()
            .filter(|weighted| weighted.term.shape != Shape::Plain)
    }

    pub fn mentions_any(&self, routes: &BTreeSet<&str>) -> bool {
        let header = text::fold(&self.tracked.alert.header);
        routes
            .iter()
            .any(|route| text::mentions(&header, &text::fold(route)))
    }
}

/// Both have some ids, and they share none. An empty set could mean any.
pub fn are_disjoint(ours: &BTreeSet<&str>, theirs: &BTreeSet<&str>) -> bool {
    !ours.is_empty() && !theirs.is_empty() && ours.is_disjoint(theirs)
}
