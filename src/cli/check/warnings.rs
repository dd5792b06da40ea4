//! What is odd about a feed as a whole. The reader warns of what is odd about single entries.

use std::collections::BTreeSet;

use jiff::Timestamp;
use linewatch_core::message;
use linewatch_core::transit::{Entry, FROZEN_AFTER, Network, Snapshot, text};

use crate::config::Rules;

pub fn about(snapshot: &Snapshot, rules: &Rules, network: &Network, now: Timestamp) -> Vec<String> {
    let mut warnings = Vec::new();
    warnings.extend(snapshot.generated_at.and_then(|at| wrong_clock(at, now)));

    let entries = snapshot.entries.iter();
    let dropped = entries.filter(|it| matches!(it, Entry::Dropped(_))).count();
    if dropped > 0 {
        let alerts = text::count(dropped, "alert");
        let keys = match (&rules.shared_feed, rules.drop.is_empty()) {
            (None, _) => "`drop`",
            (Some(_), true) => "`agencies`",
            (Some(_), false) => "`agencies` or `drop`",
        };
        warnings.push(format!("{alerts}: left out by {keys}"));
    }
    if snapshot.undecided() > 0 {
        let alerts = text::count(snapshot.undecided(), "alert");
        warnings.push(format!(
            "{alerts}: left out, since only the timetable tells which agency is meant"
        ));
    }
    if !network.routes.is_empty() {
        let ids = snapshot.alerts().flat_map(|alert| alert.routes()).collect();
        let is_known = |id: &str| network.routes.contains_key(id);
        warnings.extend(unknown_ids("route", ids, is_known));
    }
    if !network.stops.is_empty() {
        let ids = snapshot.alerts().flat_map(|alert| alert.stops()).collect();
        let is_known = |id: &str| network.stops.contains_key(id);
        warnings.extend(unknown_ids("stop", ids, is_known));
    }
    warnings.extend(message::timetable_warnings(network, now));
    warnings
}

fn wrong_clock(generated_at: Timestamp, now: Timestamp) -> Option<String> {
    let age = now.duration_since(generated_at);
    let problem = if age > FROZEN_AFTER {
        let age = text::rough(age);
        format!("{age} old; if this is a live feed, it may be frozen")
    } else if age.as_mins() < -10 {
        format!("{} ahead; is its time zone right?", text::rough(-age))
    } else {
        return None;
    };
    Some(format!("the feed's clock is {problem}"))
}

fn unknown_ids(kind: &str, ids: BTreeSet<&str>, is_known: impl Fn(&str) -> bool) -> Option<String> {
    let total = ids.len();
    let unknown: Vec<&str> = ids.into_iter().filter(|id| !is_known(id)).collect();
    if unknown.is_empty() {
        return None;
    }
    let count = unknown.len();
    let percent = (100 * count).div_ceil(total);
    let examples = text::list(&unknown, 3);
    Some(format!(
        "{count} of {total} {kind} ids ({percent}%) are unknown to the timetable: {examples}; \
         see `{kind}_aliases`"
    ))
}
