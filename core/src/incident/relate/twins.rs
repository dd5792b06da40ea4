//! Copies of one text that arrive together, one for each route or direction.

use std::collections::HashMap;

use super::profile::Profile;
use super::terms::{self, Shape};
use crate::transit::text;

/// A sentence this long with a name in it is about one event. "Stop closure" could be about any.
const NAMED_TERMS: usize = 5;
/// A sentence with no name has to be longer.
const UNNAMED_TERMS: usize = 7;
/// Keeps the work on any one incident small.
const MOST_TWINS: usize = 200;

/// For each alert, the position of the first of its twins, which may be its own.
pub fn first_twins(alerts: &[Profile]) -> Vec<usize> {
    let mut groups = HashMap::new();
    let mut first_twins = Vec::new();
    for (position, profile) in alerts.iter().enumerate() {
        let tracked = profile.tracked;
        // A vague text is the same event only on the same routes, or at the same stops.
        let is_specific = has_a_name(profile) && profile.all.len() >= NAMED_TERMS;
        let may_span_routes = is_specific || profile.all.len() >= UNNAMED_TERMS;
        let routes = (!may_span_routes).then_some(&profile.routes);
        let stops = (!is_specific).then_some(&profile.stops);
        let scope = (routes, stops, &profile.trips);
        let dates = (profile.begins, tracked.firm_end());
        let key = (tracked.wording, tracked.alert.effect, dates, scope);

        let new_group = Group {
            first: position,
            size: 0,
        };
        let group = groups.entry(key).or_insert(new_group);
        if group.size == MOST_TWINS {
            *group = new_group;
        }
        group.size += 1;
        first_twins.push(group.first);
    }
    first_twins
}

#[derive(Clone, Copy)]
struct Group {
    first: usize,
    size: usize,
}

/// The first word of a sentence has a capital anyway, so it does not count.
fn has_a_name(profile: &Profile) -> bool {
    let whole = profile.tracked.alert.full_text();
    let past_first_word = |sentence| terms::in_order(sentence).into_iter().skip(1);
    text::sentences(&whole)
        .flat_map(past_first_word)
        .any(|term| term.shape != Shape::Plain)
}
