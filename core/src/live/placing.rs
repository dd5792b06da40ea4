//! Which of a trip's calls each stop update is about.

use super::update::StopUpdate;
use crate::transit::{Call, Network, published_id};

#[derive(Clone, Copy)]
pub(super) struct Placed<'u> {
    /// An index into the trip's calls.
    pub call: usize,
    pub stop: &'u StopUpdate<'u>,
}

/// In the feed's order. An update that fits no call costs only itself.
pub(super) fn place<'u>(
    stops: &'u [StopUpdate<'u>],
    calls: &[Call],
    network: &Network,
) -> Vec<Placed<'u>> {
    let mut placed = Vec::with_capacity(stops.len());
    let mut next = 0;
    for (index, stop) in stops.iter().enumerate() {
        let found = match stop.sequence {
            Some(sequence) => by_sequence(stop, sequence, calls, next, network),
            None if placed.is_empty() => first_by_id(&stops[index..], calls, network),
            None => by_id(stop, calls, next, network),
        };
        if let Some(call) = found {
            placed.push(Placed { call, stop });
            next = call + 1;
        }
    }
    placed
}

/// Puts them in the order of the calls. Of two updates of one call, the last counts.
pub(super) fn put_in_order(placed: &mut Vec<Placed>) {
    if !placed.is_sorted_by(|a, b| a.call < b.call) {
        placed.reverse();
        placed.sort_by_key(|it| it.call);
        placed.dedup_by_key(|it| it.call);
    }
}

/// `next` is the call after that of the last update.
fn by_sequence(
    stop: &StopUpdate,
    sequence: u32,
    calls: &[Call],
    next: usize,
    network: &Network,
) -> Option<usize> {
    let numbered = match calls.get(next) {
        Some(call) if call.sequence == sequence => Some(next),
        _ => calls.binary_search_by_key(&sequence, |it| it.sequence).ok(),
    };
    let fits = |index: &usize| {
        let own = calls[*index].stop;
        own == stop.stop_id
            || stop.stop_id.is_empty()
            || !stop.assigned_stop_id.is_empty()
            || !network.stops.contains_key(stop.stop_id)
            || network.station(own) == network.station(stop.stop_id)
    };
    // Where the sequence and the id name different stations, the id is trusted.
    numbered
        .filter(fits)
        .or_else(|| by_id(stop, calls, next, network))
}

/// Looks ahead first, which tells a loop's two visits apart. Another platform will do.
fn by_id(stop: &StopUpdate, calls: &[Call], next: usize, network: &Network) -> Option<usize> {
    let id = stop.id()?;
    let ahead = next..calls.len();
    let at_its_station = || {
        let station = network.station(id);
        let mut all = ahead.clone().chain(0..next);
        all.find(|index| network.station(calls[*index].stop) == station)
    };
    let exact = ahead.clone().find(|index| calls[*index].stop == id);
    let as_published = || {
        ahead
            .clone()
            .find(|index| published_id(calls[*index].stop) == id)
    };
    exact.or_else(at_its_station).or_else(as_published)
}

/// For the first of `stops`. Nothing before it says which of two visits is meant, and the wrong one
/// would make a bus late by a whole loop. So it is the last visit that the other updates can follow.
fn first_by_id(stops: &[StopUpdate], calls: &[Call], network: &Network) -> Option<usize> {
    let (stop, later) = stops.split_first()?;
    let first = by_id(stop, calls, 0, network)?;
    let visits = (first..calls.len()).filter(|index| calls[*index].stop == calls[first].stop);
    if visits.clone().count() == 1 {
        return Some(first);
    }
    let can_be_followed = |visit: &usize| {
        let mut rest = calls[visit + 1..].iter();
        later
            .iter()
            .all(|it| rest.any(|call| published_id(call.stop) == it.stop_id))
    };
    let best = visits.rev().find(can_be_followed).unwrap_or(first);
    (!later.is_empty()).then_some(best)
}
