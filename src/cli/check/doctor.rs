//! What is odd about a feed as a whole. The reader has already noted what is odd about single entries.

use std::collections::BTreeSet;

use jiff::Timestamp;
use linewatch_core::transit::{Entry, FROZEN_AFTER, Network, Snapshot, text};

pub fn examine(snapshot: &Snapshot, network: &Network, now: Timestamp) -> Vec<String> {
    let dropped = snapshot
        .entries
        .iter()
        .filter(|entry| matches!(entry, Entry::Dropped(_)))
        .count();
    let routes = snapshot.alerts().flat_map(|alert| alert.routes()).collect();
    let stops = snapshot.alerts().flat_map(|alert| alert.stops()).collect();
    let findings = [
        snapshot.generated_at.and_then(|at| clock(at, now)),
        (dropped > 0).then(|| format!("{}: left out by `drop`", text::count(dropped, "alert"))),
        unknown("route", routes, |id| {
            network.routes.is_empty() || network.routes.contains_key(id)
        }),
        unknown("stop", stops, |id| {
            network.stops.is_empty() || network.stops.contains_key(id)
        }),
    ];
    findings.into_iter().flatten().collect()
}

fn clock(generated_at: Timestamp, now: Timestamp) -> Option<String> {
    let age = now.duration_since(generated_at);
    if age > FROZEN_AFTER {
        Some(format!(
            "the feed's clock is {} old; if this is a live feed, it may be frozen",
            text::rough(age)
        ))
    } else {
        (age.as_mins() < -10).then(|| {
            format!(
                "the feed's clock is {} ahead; is its time zone right?",
                text::rough(-age)
            )
        })
    }
}

fn unknown(kind: &str, ids: BTreeSet<&str>, is_known: impl Fn(&str) -> bool) -> Option<String> {
    let unknown: Vec<&str> = ids.iter().copied().filter(|id| !is_known(id)).collect();
    (!unknown.is_empty()).then(|| {
        let (count, total, examples) = (unknown.len(), ids.len(), text::list(&unknown, 3));
        let share = (100 * count).div_ceil(total);
        format!(
            "{count} of {total} {kind} ids ({share}%) are unknown to the static GTFS: {examples}; see `{kind}_aliases`"
        )
    })
}
