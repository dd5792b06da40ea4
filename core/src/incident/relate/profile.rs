//! An alert made ready for comparing.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use jiff::Timestamp;

use super::aftermath::is_aftermath;
use super::mentions::Mentions;
use super::terms::{self, LABEL_TERMS, Shape, Term, Terms};
use super::vocabulary::Vocabulary;
use crate::incident::model::{REOPEN_WITHIN, Tracked};
use crate::transit::{Trouble, text};

/// How much a line and one of its branches count as sharing.
const MOVED_SCOPE: f32 = 0.5;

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
    /// Each two terms that follow each other in its header, as one term. Sorted.
    pub pairs: Vec<WeightedTerm>,
    // Most alerts are never compared closely enough to need these.
    mentions: OnceCell<Mentions>,
    trouble: OnceCell<Option<Trouble>>,
    is_aftermath: OnceCell<bool>,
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
        let weigh_pair = |pair: &[Term]| WeightedTerm {
            term: pair[0].followed_by(pair[1]),
            rarity: vocabulary.rarity(pair[0]) + vocabulary.rarity(pair[1]),
        };
        let mut pairs: Vec<WeightedTerm> = terms.header.windows(2).map(weigh_pair).collect();
        pairs.sort_by_key(|pair| pair.term);
        pairs.dedup_by_key(|pair| pair.term);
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
            pairs,
            mentions: OnceCell::new(),
            trouble: OnceCell::new(),
            is_aftermath: OnceCell::new(),
        }
    }

    pub fn mentions(&self) -> &Mentions {
        self.mentions
            .get_or_init(|| Mentions::of(&self.tracked.alert))
    }

    pub fn trouble(&self) -> Option<Trouble> {
        *self
            .trouble
            .get_or_init(|| Trouble::of(&self.tracked.alert))
    }

    pub fn is_aftermath(&self) -> bool {
        let read = || self.tracked.is_all_clear() || is_aftermath(&self.tracked.alert);
        *self.is_aftermath.get_or_init(read)
    }

    pub fn has_pair(&self, pair: &WeightedTerm) -> bool {
        self.pairs
            .binary_search_by_key(&pair.term, |own| own.term)
            .is_ok()
    }

    /// Whether each names a direction, and they are not the same.
    pub fn heads_away_from(&self, other: &Self) -> bool {
        are_disjoint(&self.mentions().headings, &other.mentions().headings)
    }

    /// Whether they have the same header, and it is more than a label.
    pub fn has_header_of(&self, other: &Self) -> bool {
        self.terms.header.len() >= LABEL_TERMS && self.terms.header == other.terms.header
    }

    /// Whether one's header names a route of the other, as when an alert moves from a line to one
    /// of its branches. The same words for another route are a twin instead.
    pub fn has_moved_from(&self, other: &Self) -> bool {
        let names_a_route = self.mentions_any(&other.routes) || other.mentions_any(&self.routes);
        names_a_route && self.tracked.wording != other.tracked.wording
    }

    pub fn names_a_line_of(&self, other: &Self) -> bool {
        !self.mentions().lines.is_disjoint(&other.mentions().lines)
    }

    /// From 0 to 1: how much of their routes, stops or trips they share.
    pub fn shared_scope(&self, other: &Self) -> f32 {
        let overlap = |ours: &BTreeSet<&str>, theirs: &BTreeSet<&str>| {
            let shared = ours.intersection(theirs).count();
            shared as f32 / (ours.len() + theirs.len() - shared).max(1) as f32
        };
        let names_route_of =
            |this: &Self, other: &Self| this.routes.is_empty() && this.mentions_any(&other.routes);
        if names_route_of(self, other) || names_route_of(other, self) {
            return 1.0;
        }
        if are_disjoint(&self.routes, &other.routes) {
            return MOVED_SCOPE * f32::from(self.has_moved_from(other));
        }
        overlap(&self.routes, &other.routes)
            .max(overlap(&self.stops, &other.stops))
            .max(overlap(&self.trips, &other.trips))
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

    /// From 0 to 1. A number that only one of them has is added detail, so each must have its own.
    pub fn other_numbers(&self, other: &Self) -> f32 {
        let rarest_own = |this: &Self, other: &Self| {
            let own = this.names().filter(|name| !other.has(name));
            rarest(own.filter(|name| name.term.shape == Shape::Number))
        };
        rarest_own(self, other).min(rarest_own(other, self))
    }

    fn mentions_any(&self, routes: &BTreeSet<&str>) -> bool {
        let header = text::fold(&self.tracked.alert.header);
        routes
            .iter()
            .any(|route| text::mentions(&header, &text::fold(route)))
    }
}

/// Both have some ids, and they share none. An empty set could mean any.
pub fn are_disjoint<T: Ord>(ours: &BTreeSet<T>, theirs: &BTreeSet<T>) -> bool {
    !ours.is_empty() && !theirs.is_empty() && ours.is_disjoint(theirs)
}

pub fn rarest<'a>(terms: impl Iterator<Item = &'a WeightedTerm>) -> f32 {
    terms.map(|weighted| weighted.rarity).fold(0.0, f32::max)
}
