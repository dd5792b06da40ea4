//! Whether a new alert continues a known one. docs/relating.md explains and measures the rule.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};

use super::profile::{Profile, WeightedTerm, are_disjoint};
use super::terms::Shape;
use crate::incident::model::Tracked;

// Points for and against. A link needs more than `NEEDED`.
const NEEDED: f32 = 5.5;
const SIMILAR_WORDS: f32 = 6.5;
const SAME_SCOPE: f32 = 2.7;
const SHARED_NAME: f32 = 3.0;
const BRINGS_ALL_CLEAR: f32 = 2.5;
const OTHER_NAMES: f32 = -2.5;
const OTHER_NUMBERS: f32 = -3.0;
const FOLLOWS_ALL_CLEAR: f32 = -4.5;
/// Times the logarithm of the age in half hours.
const AGE: f32 = -1.3;

/// Starts further apart than this are other dates.
const SAME_START: SignedDuration = SignedDuration::from_mins(30);
/// More terms than this replaced is a rewording, not one name in place of another.
const LONGEST_NAME: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Link {
    /// With its points beyond those needed.
    Update(f32),
    /// The same words, routes and stops.
    Reissue,
}

pub fn link(new: &Profile, old: &Profile, now: Timestamp) -> Option<Link> {
    let same_dates = match (new.begins, old.begins) {
        (Some(ours), Some(theirs)) => ours.duration_since(theirs).abs() <= SAME_START,
        (ours, theirs) => ours == theirs || new.tracked.is_all_clear(),
    };
    let is_elsewhere = are_disjoint(&new.routes, &old.routes)
        || are_disjoint(&new.stops, &old.stops)
        || are_disjoint(&new.trips, &old.trips);
    if !same_dates || is_elsewhere || new.tracked.alert.topic != old.tracked.alert.topic {
        return None;
    }
    if new.tracked.wording == old.tracked.wording
        && new.tracked.alert.selectors == old.tracked.alert.selectors
    {
        return Some(Link::Reissue);
    }
    let spare = points(new, old, now) - NEEDED;
    (spare > 0.0 && !swaps_a_name(new, old)).then_some(Link::Update(spare))
}

/// Whether this is the first poll that lacks it.
pub fn has_just_left(tracked: &Tracked, now: Timestamp) -> bool {
    tracked
        .absence
        .is_some_and(|absence| absence.misses == 1 && absence.counted_at == now)
}

fn points(new: &Profile, old: &Profile, now: Timestamp) -> f32 {
    let head_similarity = cosine(&new.head, &old.head, |term| old.has_in_head(term));
    let text_similarity = cosine(&new.all, &old.all, |term| old.has(term));
    let words = (head_similarity + text_similarity) / 2.0;
    let shared_name = rarest(new.names().filter(|name| old.has_in_head(name)));
    // A name that only one of them has is added detail. They disagree only if each has one.
    let disagreement = |counts: fn(Shape) -> bool| {
        let rarest_own = |this: &Profile, other: &Profile| {
            let own = this.names().filter(|name| !other.has(name));
            rarest(own.filter(|name| counts(name.term.shape)))
        };
        rarest_own(new, old).min(rarest_own(old, new))
    };
    let half_hours = now.duration_since(old.tracked.changed_at).as_secs().max(0) as f32 / 1800.0;
    let age = if has_just_left(old.tracked, now) {
        half_hours.min(1.0)
    } else {
        half_hours
    };
    let all_clear = match (old.tracked.is_all_clear(), new.tracked.is_all_clear()) {
        (true, _) => FOLLOWS_ALL_CLEAR,
        (false, true) => BRINGS_ALL_CLEAR,
        (false, false) => 0.0,
    };
    SIMILAR_WORDS * words
        + SAME_SCOPE * shared_scope(new, old)
        + SHARED_NAME * shared_name
        + OTHER_NAMES * disagreement(|_| true)
        + OTHER_NUMBERS * disagreement(|shape| shape == Shape::Number)
        + AGE * age.ln_1p()
        + all_clear
}

/// Whether it is the same sentence about another station, line, trip or date.
fn swaps_a_name(new: &Profile, old: &Profile) -> bool {
    let is_one_name = |own: Vec<&WeightedTerm>| {
        (1..=LONGEST_NAME).contains(&own.len())
            && own
                .iter()
                .all(|weighted| weighted.term.shape != Shape::Plain)
    };
    let in_head = |this: &Profile, other: &Profile| {
        let own = this.head.iter().filter(|term| !other.has_in_head(term));
        is_one_name(own.collect())
    };
    let anywhere = |this: &Profile, other: &Profile| {
        let own = this.all.iter().filter(|term| !other.has(term));
        is_one_name(own.collect())
    };
    (in_head(new, old) && in_head(old, new)) || (anywhere(new, old) && anywhere(old, new))
}

/// From 0 to 1: how much of their routes, stops or trips they share.
fn shared_scope(new: &Profile, old: &Profile) -> f32 {
    let overlap = |ours: &BTreeSet<&str>, theirs: &BTreeSet<&str>| {
        let shared = ours.intersection(theirs).count();
        shared as f32 / (ours.len() + theirs.len() - shared).max(1) as f32
    };
    let names_route_of = |this: &Profile, other: &Profile| {
        this.routes.is_empty() && !other.routes.is_empty() && this.mentions_any(&other.routes)
    };
    if names_route_of(new, old) || names_route_of(old, new) {
        return 1.0;
    }
    overlap(&new.routes, &old.routes)
        .max(overlap(&new.stops, &old.stops))
        .max(overlap(&new.trips, &old.trips))
}

fn cosine(
    ours: &[WeightedTerm],
    theirs: &[WeightedTerm],
    is_shared: impl Fn(&WeightedTerm) -> bool,
) -> f32 {
    let total = |terms: &[WeightedTerm]| terms.iter().map(|weighted| weighted.rarity).sum::<f32>();
    let shared: f32 = ours
        .iter()
        .filter(|weighted| is_shared(weighted))
        .map(|weighted| weighted.rarity)
        .sum();
    shared / (total(ours) * total(theirs)).sqrt().max(f32::EPSILON)
}

fn rarest<'a>(terms: impl Iterator<Item = &'a WeightedTerm>) -> f32 {
    terms.map(|weighted| weighted.rarity).fold(0.0, f32::max)
}
