//! Whether a new alert continues a known one.
//!
//! `link` first rules out other dates, selectors, topics and names, and then adds up points. The
//! points were fitted by logistic regression on the first halves of the three large sets in
//! docs/accuracy.md, and rounded. The signals were chosen from the errors in those halves. The sets
//! have no stops, trips or periods, so only invented texts test those rules.

use jiff::{SignedDuration, Timestamp};

use super::profile::{Profile, WeightedTerm, are_disjoint, rarest};
use super::rewording::{has_lately_left, is_rewording, name_other_places};
use super::terms::Shape;
use crate::incident::model::Tracked;

// Points for and against. A link needs more than `NEEDED`.
const NEEDED: f32 = 3.6;
const SIMILAR_WORDS: f32 = 4.9;
const ONLY_ADDS_OR_DROPS_WORDS: f32 = 1.2;
const SAME_SCOPE: f32 = 1.8;
const KNOWN_NAMES: f32 = 1.5;
const AFTERMATH: f32 = 2.4;
const OTHER_TROUBLE: f32 = -1.8;
const OTHER_PLACES: f32 = -0.8;
const CLEARS_OTHER_PLACES: f32 = -3.0;
const OTHER_NUMBERS: f32 = -3.7;
const OTHER_DIRECTION: f32 = -2.4;
const FOLLOWS_ALL_CLEAR: f32 = -2.2;
/// Times the logarithm of the age in half hours.
const AGE: f32 = -0.3;
/// The same, and more of it the commoner the rarest name that they share.
const AGE_WITH_NO_SHARED_NAME: f32 = -2.2;

/// Starts further apart than this are other dates.
const SAME_START: SignedDuration = SignedDuration::from_mins(30);
/// More terms than this replaced is a rewording, not one name in place of another.
const LONGEST_NAME: usize = 6;
/// In a description of more terms than this, one name is a detail.
const SHORT_TEXT: usize = 30;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Link {
    /// With its points beyond those needed. A rewording may have too few.
    Update(f32),
    /// The same words, routes and stops.
    Reissue,
}

pub fn link(new: &Profile, old: &Profile, now: Timestamp) -> Option<Link> {
    let same_dates = match (new.begins, old.begins) {
        (Some(ours), Some(theirs)) => ours.duration_since(theirs).abs() <= SAME_START,
        (ours, theirs) => ours == theirs || new.tracked.is_all_clear(),
    };
    let is_elsewhere = (are_disjoint(&new.routes, &old.routes) && !new.has_moved_from(old))
        || are_disjoint(&new.stops, &old.stops)
        || are_disjoint(&new.trips, &old.trips);
    // A sentence added to the description may change the topic.
    let is_other_topic =
        new.tracked.alert.topic != old.tracked.alert.topic && !new.has_header_of(old);
    if !same_dates || is_elsewhere || is_other_topic {
        return None;
    }
    if new.tracked.wording == old.tracked.wording
        && new.tracked.alert.selectors == old.tracked.alert.selectors
    {
        return Some(Link::Reissue);
    }
    if new.routes.is_empty() && old.routes.is_empty() && name_other_lines(new, old) {
        return None;
    }
    if name_other_places(new, old) && are_disjoint(&new.mentions().causes, &old.mentions().causes) {
        return None;
    }
    let has_other_numbers = new.other_numbers(old) > 0.0;
    // A stretch may grow or shrink at one end.
    let keeps_a_place = || new.mentions().shares_a_place_with(old.mentions());
    if swaps_a_name(new, old) && (has_other_numbers || !keeps_a_place()) {
        return None;
    }
    let spare = points(new, old, now) - NEEDED;
    let is_update = spare > 0.0 || is_rewording(new, old, now);
    is_update.then_some(Link::Update(spare))
}

fn name_other_lines(new: &Profile, old: &Profile) -> bool {
    are_disjoint(&new.mentions().lines, &old.mentions().lines)
}

/// Whether this is the first poll that lacks it.
pub fn has_just_left(tracked: &Tracked, now: Timestamp) -> bool {
    tracked
        .absence
        .is_some_and(|absence| absence.misses == 1 && absence.counted_at == now)
}

fn points(new: &Profile, old: &Profile, now: Timestamp) -> f32 {
    let follows_all_clear = old.tracked.is_all_clear();
    let is_aftermath = new.is_aftermath() && !follows_all_clear;
    let is_other_trouble = new.trouble() != old.trouble() && !new.is_aftermath();
    let is_elsewhere = name_other_places(new, old);
    let is_within = |this: &Profile, other: &Profile| this.head.iter().all(|term| other.has(term));
    let only_adds_or_drops = is_within(new, old) || is_within(old, new);
    let shared_name = rarest(new.names().filter(|name| old.has_in_head(name)));
    let age = half_hours_since(old.tracked, now).ln_1p();
    SIMILAR_WORDS * similarity(new, old)
        + ONLY_ADDS_OR_DROPS_WORDS * f32::from(only_adds_or_drops)
        + SAME_SCOPE * new.shared_scope(old)
        + KNOWN_NAMES * share_of_known_names(new, old)
        + AFTERMATH * f32::from(is_aftermath)
        + OTHER_TROUBLE * f32::from(is_other_trouble)
        + OTHER_PLACES * f32::from(is_elsewhere)
        + CLEARS_OTHER_PLACES * f32::from(is_elsewhere && new.tracked.is_all_clear())
        + OTHER_NUMBERS * new.other_numbers(old)
        + OTHER_DIRECTION * f32::from(new.heads_away_from(old))
        + FOLLOWS_ALL_CLEAR * f32::from(follows_all_clear)
        + AGE * age
        + AGE_WITH_NO_SHARED_NAME * age * (1.0 - shared_name)
}

fn similarity(new: &Profile, old: &Profile) -> f32 {
    let of_heads = cosine(&new.head, &old.head, |term| old.has_in_head(term));
    let of_texts = cosine(&new.all, &old.all, |term| old.has(term));
    let of_pairs = cosine(&new.pairs, &old.pairs, |pair| old.has_pair(pair));
    (of_heads + of_texts + of_pairs) / 3.0
}

/// From 0 to 1: how many of the new alert's names the old one has, weighted by rarity.
fn share_of_known_names(new: &Profile, old: &Profile) -> f32 {
    let all: f32 = new.names().map(|name| name.rarity).sum();
    let unknown = new.names().filter(|name| !old.has(name));
    1.0 - unknown.map(|name| name.rarity).sum::<f32>() / all.max(f32::EPSILON)
}

/// An alert that leaves the feed as another comes is not old, however long it stood.
fn half_hours_since(old: &Tracked, now: Timestamp) -> f32 {
    let half_hours = now.duration_since(old.changed_at).as_secs().max(0) as f32 / 1800.0;
    if has_lately_left(old, now) && old.was_live_before(now) {
        half_hours.min(1.0)
    } else {
        half_hours
    }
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
    let is_short = new.all.len() <= SHORT_TEXT;
    (in_head(new, old) && in_head(old, new))
        || (is_short && anywhere(new, old) && anywhere(old, new))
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
