//! Whether a new alert continues a known one. docs/relating.md explains the rule and how it was measured.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};

use super::profile::{Profile, Weighed, are_apart, is_all_clear};
use super::terms::Shape;
use crate::incident::Tracked;

// Points for and against. A link needs more than `NEEDED`.
const NEEDED: f32 = 5.5;
const LIKE_WORDS: f32 = 6.5;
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
    /// With the points to spare.
    Update(f32),
    /// The same words, routes and stops.
    Reissue,
}

pub fn link(new: &Profile, old: &Profile, now: Timestamp) -> Option<Link> {
    let same_dates = match (new.begins, old.begins) {
        (Some(ours), Some(theirs)) => ours.duration_since(theirs).abs() <= SAME_START,
        (ours, theirs) => ours == theirs || is_all_clear(new.tracked),
    };
    let is_elsewhere = are_apart(&new.routes, &old.routes)
        || are_apart(&new.stops, &old.stops)
        || are_apart(&new.trips, &old.trips);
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

/// The feed listed it until this poll.
pub fn has_just_left(tracked: &Tracked, now: Timestamp) -> bool {
    tracked
        .absence
        .is_some_and(|absence| absence.misses == 1 && absence.counted_at == now)
}

fn points(new: &Profile, old: &Profile, now: Timestamp) -> f32 {
    let words = (cosine(&new.head, &old.head, |w| old.head_says(w))
        + cosine(&new.all, &old.all, |w| old.says(w)))
        / 2.0;
    let shared_name = rarest(new.names().filter(|name| old.head_says(name)));
    // A name that only one of them has is added detail. It takes one on each side to disagree.
    let disagreement = |counts: fn(Shape) -> bool| {
        let own = |a: &Profile, b: &Profile| {
            rarest(a.names().filter(|w| counts(w.term.shape) && !b.says(w)))
        };
        own(new, old).min(own(old, new))
    };
    let half_hours = now.duration_since(old.tracked.changed_at).as_secs().max(0) as f32 / 1800.0;
    let age = if has_just_left(old.tracked, now) {
        half_hours.min(1.0)
    } else {
        half_hours
    };
    let all_clear = match (is_all_clear(old.tracked), is_all_clear(new.tracked)) {
        (true, _) => FOLLOWS_ALL_CLEAR,
        (false, true) => BRINGS_ALL_CLEAR,
        (false, false) => 0.0,
    };
    LIKE_WORDS * words
        + SAME_SCOPE * shared_scope(new, old)
        + SHARED_NAME * shared_name
        + OTHER_NAMES * disagreement(|_| true)
        + OTHER_NUMBERS * disagreement(|shape| shape == Shape::Number)
        + AGE * age.ln_1p()
        + all_clear
}

/// The same sentence about another station, line, trip or date.
fn swaps_a_name(new: &Profile, old: &Profile) -> bool {
    let only_names = |own: Vec<&Weighed>| {
        (1..=LONGEST_NAME).contains(&own.len())
            && own.iter().all(|weighed| weighed.term.shape != Shape::Plain)
    };
    let in_head =
        |a: &Profile, b: &Profile| only_names(a.head.iter().filter(|w| !b.head_says(w)).collect());
    let anywhere =
        |a: &Profile, b: &Profile| only_names(a.all.iter().filter(|w| !b.says(w)).collect());
    (in_head(new, old) && in_head(old, new)) || (anywhere(new, old) && anywhere(old, new))
}

/// From 0 to 1.
fn shared_scope(new: &Profile, old: &Profile) -> f32 {
    let overlap = |ours: &BTreeSet<&str>, theirs: &BTreeSet<&str>| {
        let shared = ours.intersection(theirs).count();
        shared as f32 / (ours.len() + theirs.len() - shared).max(1) as f32
    };
    let is_named = |a: &Profile, b: &Profile| {
        a.routes.is_empty() && !b.routes.is_empty() && a.mentions_any(&b.routes)
    };
    if is_named(new, old) || is_named(old, new) {
        return 1.0;
    }
    overlap(&new.routes, &old.routes)
        .max(overlap(&new.stops, &old.stops))
        .max(overlap(&new.trips, &old.trips))
}

fn cosine(ours: &[Weighed], theirs: &[Weighed], is_shared: impl Fn(&Weighed) -> bool) -> f32 {
    let total = |terms: &[Weighed]| terms.iter().map(|weighed| weighed.rarity).sum::<f32>();
    let shared: f32 = ours
        .iter()
        .filter(|weighed| is_shared(weighed))
        .map(|weighed| weighed.rarity)
        .sum();
    shared / (total(ours) * total(theirs)).sqrt().max(f32::EPSILON)
}

fn rarest<'a>(terms: impl Iterator<Item = &'a Weighed>) -> f32 {
    terms.map(|weighed| weighed.rarity).fold(0.0, f32::max)
}
