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
    let mut families = HashMap::new();
    let mut first_twins = Vec::new();
    for (at, profile) in alerts.iter().enumerate() {
        let tracked = profile.tracked;
        let (across_routes, across_stops) = reach(profile);
        let routes = (!across_routes).then_some(&profile.routes);
        let stops = (!across_stops).then_some(&profile.stops);
        let dates = (profile.begins, tracked.firm_end());
        let key = (
            tracked.wording,
            tracked.alert.effect as u8,
            dates,
            routes,
            stops,
            &profile.trips,
        );
        let (first, size) = families.entry(key).or_insert((at, 0));
        if *size == MOST_TWINS {
            (*first, *size) = (at, 0);
        }
        *size += 1;
        first_twins.push(*first);
    }
    first_twins
}

/// Whether the text says enough to be the same event on other routes, and at other stops.
fn reach(profile: &Profile) -> (bool, bool) {
    let whole = profile.tracked.alert.full_text();
    let past_first_word = |sentence| terms::in_order(sentence).into_iter().skip(1);
    let has_name = text::sentences(&whole)
        .flat_map(past_first_word)
        .any(|t| t.shape != Shape::Plain);
    let is_specific = has_name && profile.all.len() >= NAMED_TERMS;
    (
        is_specific || profile.all.len() >= UNNAMED_TERMS,
        is_specific,
    )
}
