//! An alert made ready for comparing.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::terms::{self, Shape, Term, Terms};
use super::vocabulary::Vocabulary;
use crate::incident::{Ending, REOPEN_WITHIN, Tracked};
use crate::transit::text;

#[derive(Clone, Copy)]
pub struct Weighed {
    pub term: Term,
    pub rarity: f32,
}

pub struct Profile<'a> {
    pub tracked: &'a Tracked,
    pub terms: Terms,
    pub head: Vec<Weighed>,
    pub all: Vec<Weighed>,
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
        let weigh = |terms: &[Term]| {
            terms
                .iter()
                .map(|&term| Weighed {
                    term,
                    rarity: vocabulary.rarity(term),
                })
                .collect()
        };
        let alert = &tracked.alert;
        let next = tracked.next_impact(now - REOPEN_WITHIN);
        Self {
            tracked,
            head: weigh(&terms.head),
            all: weigh(&terms.all),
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

    pub fn says(&self, weighed: &Weighed) -> bool {
        terms::contains(&self.terms.all, weighed.term.digest)
    }

    pub fn head_says(&self, weighed: &Weighed) -> bool {
        terms::contains(&self.terms.head, weighed.term.digest)
    }

    /// The names and numbers in its head.
    pub fn names(&self) -> impl Iterator<Item = &Weighed> {
        self.head
            .iter()
            .filter(|weighed| weighed.term.shape != Shape::Plain)
    }

    pub fn mentions_any(&self, routes: &BTreeSet<&str>) -> bool {
        let header = text::fold(&self.tracked.alert.header);
        routes
            .iter()
            .any(|route| text::mentions(&header, &text::fold(route)))
    }
}

pub fn is_all_clear(tracked: &Tracked) -> bool {
    tracked
        .ended
        .is_some_and(|ended| ended.how == Ending::Resumed)
}

/// Both name some, and none is the same.
pub fn are_apart(ours: &BTreeSet<&str>, theirs: &BTreeSet<&str>) -> bool {
    !ours.is_empty() && !theirs.is_empty() && ours.is_disjoint(theirs)
}
