//! Whether a new alert reports a live one's trouble in other words.
//!
//! The two may share almost no word. If they were kept apart, the first would end as "no longer
//! reported" while the line is still shut.

use std::sync::LazyLock;

use jiff::{SignedDuration, Timestamp};

use super::profile::{Profile, are_disjoint};
use crate::incident::model::Tracked;
use crate::language::{self, Phrases};
use crate::transit::{Extent, Importance, Topic};

/// While both are listed, a text with no stretch must follow the other this soon.
const SOON: SignedDuration = SignedDuration::from_mins(30);
/// An alert that comes later than this after another has left does not take its place.
const LONGEST_GAP: SignedDuration = SignedDuration::from_mins(10);

static SUSPENDED: LazyLock<Phrases> = LazyLock::new(|| Phrases::of("reach.suspended"));
static RETURNS: LazyLock<Phrases> =
    LazyLock::new(|| Phrases::of_all(&["relate.returns", "resumed.again", "resumed.over"]));

#[derive(Clone, Copy, PartialEq)]
enum Places {
    SameStretch,
    Shared,
    /// One of the two names none, or neither does.
    Unsaid,
    Different,
}

pub fn is_rewording(new: &Profile, old: &Profile, now: Timestamp) -> bool {
    if !old.tracked.was_live_before(now) || are_on_other_days(new, old) || new.heads_away_from(old)
    {
        return false;
    }
    let places = compare_places(new, old);
    let takes_its_place = has_lately_left(old.tracked, now);
    let replaces_its_stretch = takes_its_place && places == Places::SameStretch;
    if !replaces_its_stretch && differ_in_routes_or_numbers(new, old) {
        return false;
    }
    let shares_a_place = matches!(places, Places::SameStretch | Places::Shared);
    let is_on_same_line = new.shared_scope(old) > 0.0 || new.names_a_line_of(old);
    if places == Places::Different || !(shares_a_place || is_on_same_line) {
        return false;
    }
    let is_soon = now.duration_since(old.tracked.changed_at) <= SOON;
    if speaks_of_a_return(new) {
        return old.trouble().is_some() && (takes_its_place || is_soon);
    }
    if is_advice(new) || is_advice(old) {
        return false;
    }
    if new.tracked.alert.topic != Topic::Service {
        return takes_its_place && shares_a_place;
    }
    // Planned work often has several notices at once.
    let names_a_day = !new.mentions().days.is_empty() || !old.mentions().days.is_empty();
    if names_a_day && !takes_its_place {
        return false;
    }
    let both_are_trouble = new.trouble().is_some() && old.trouble().is_some();
    let is_same_trouble = both_are_trouble && new.trouble() == old.trouble();
    match (takes_its_place, places) {
        (true, Places::SameStretch) => true,
        (true, Places::Shared) => both_are_trouble,
        (true, _) => is_same_trouble,
        (false, Places::SameStretch) => is_same_trouble,
        (false, Places::Shared) => is_same_trouble && is_soon && name_the_same_places(new, old),
        (false, _) => is_soon && suspends_the_line(new) && suspends_the_line(old),
    }
}

/// Whether it left the feed in this poll, or a poll or two ago.
pub fn has_lately_left(old: &Tracked, now: Timestamp) -> bool {
    let absence = old.absence.filter(|absence| absence.misses > 0);
    let left_at = absence.map(|absence| absence.since.unwrap_or(absence.counted_at));
    left_at.is_some_and(|left_at| now.duration_since(left_at) <= LONGEST_GAP)
}

/// A notice for a whole network shares a route with every other, and a number may be a train's.
fn differ_in_routes_or_numbers(new: &Profile, old: &Profile) -> bool {
    let both_have_routes = !new.routes.is_empty() && !old.routes.is_empty();
    (both_have_routes && new.routes != old.routes) || new.other_numbers(old) > 0.0
}

/// As a fact or not: "will resume" and "has not resumed" follow the trouble too.
fn speaks_of_a_return(profile: &Profile) -> bool {
    let header = &profile.tracked.alert.header;
    profile.tracked.is_all_clear() || RETURNS.is_in(&language::read(header))
}

fn suspends_the_line(profile: &Profile) -> bool {
    let alert = &profile.tracked.alert;
    let is_unbounded = alert.extent == Extent::Unsaid && profile.mentions().places.is_empty();
    is_unbounded && SUSPENDED.is_in(&language::read(&alert.header))
}

fn compare_places(new: &Profile, old: &Profile) -> Places {
    let ours = new.mentions();
    let theirs = old.mentions();
    let has_stretch = !ours.ends.is_empty() || !theirs.ends.is_empty();
    let names_the_ends = ours.ends.iter().all(|end| theirs.names(end))
        && theirs.ends.iter().all(|end| ours.names(end));
    if has_stretch && names_the_ends {
        Places::SameStretch
    } else if ours.shares_a_place_with(theirs) || !new.stops.is_disjoint(&old.stops) {
        Places::Shared
    } else if ours.places.is_empty() || theirs.places.is_empty() {
        Places::Unsaid
    } else {
        Places::Different
    }
}

/// Whether each names some place, and none that the other has.
pub fn name_other_places(new: &Profile, old: &Profile) -> bool {
    compare_places(new, old) == Places::Different
}

fn name_the_same_places(new: &Profile, old: &Profile) -> bool {
    let ours = new.mentions();
    let theirs = old.mentions();
    ours.places.iter().all(|place| theirs.names(place))
        && theirs.places.iter().all(|place| ours.names(place))
}

fn are_on_other_days(new: &Profile, old: &Profile) -> bool {
    are_disjoint(&new.mentions().days, &old.mentions().days)
}

fn is_advice(profile: &Profile) -> bool {
    profile.tracked.alert.importance == Importance::Advice
}
