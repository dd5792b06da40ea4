//! About how many bytes a network takes, with what the allocator and the maps add.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::names::Names;
use super::network::{Network, Pattern, Route, Stop};
use super::running::RunningDays;
use super::spellings::Spellings;

/// The entries that a node of a B-tree has room for.
const NODE_ENTRIES: usize = 11;
/// For each route or stop, in the indexes of other spellings of ids.
const ROUTE_INDEX_BYTES: usize = 600;
const STOP_INDEX_BYTES: usize = 80;

/// The allocator's sizes are 8, then steps of 16, then steps of about an eighth.
pub(super) fn allocation(bytes: usize) -> usize {
    match bytes {
        0 => 0,
        1..=8 => 8,
        9..=128 => bytes.next_multiple_of(16),
        _ => bytes + bytes / 8,
    }
}

pub(super) fn text(text: &str) -> usize {
    allocation(text.len())
}

pub(super) fn list<T>(list: &Vec<T>) -> usize {
    allocation(list.capacity() * size_of::<T>())
}

fn texts(texts: &Vec<String>) -> usize {
    list(texts) + texts.iter().map(|it| text(it)).sum::<usize>()
}

/// For a tree that was collected, whose nodes are full.
pub(super) fn tree<T>(entries: usize) -> usize {
    let nodes = if entries <= NODE_ENTRIES {
        entries.min(1)
    } else {
        entries / 10 + 2
    };
    nodes * allocation(NODE_ENTRIES * size_of::<T>() + 16)
}

pub(super) fn set(set: &BTreeSet<String>) -> usize {
    tree::<String>(set.len()) + set.iter().map(|it| text(it)).sum::<usize>()
}

pub(super) fn map<T>(map: &BTreeMap<String, T>, value: impl Fn(&T) -> usize) -> usize {
    let entries = map.iter().map(|(key, it)| text(key) + value(it));
    tree::<(String, T)>(map.len()) + entries.sum::<usize>()
}

pub(super) fn hash_map<T>(map: &HashMap<String, T>) -> usize {
    let slots = map.capacity() * 8 / 7 * (size_of::<(String, T)>() + 1);
    slots + map.keys().map(|it| text(it)).sum::<usize>()
}

impl Network {
    /// Without its indexes. It visits all of the network.
    pub fn memory(&self) -> usize {
        let services = self.services.iter().map(|(route, _)| text(route));
        let changes = self.changes.iter().map(|it| text(&it.from) + text(&it.to));
        size_of::<Self>()
            + map(&self.agencies, |name| text(name))
            + map(&self.routes, route)
            + map(&self.stops, stop)
            + hash_map(&self.trips)
            + list(&self.services)
            + services.sum::<usize>()
            + list(&self.changes)
            + changes.sum::<usize>()
            + list(&self.calendars)
            + self
                .calendars
                .iter()
                .map(RunningDays::memory)
                .sum::<usize>()
    }

    /// Of the indexes that have been built so far. It is quick.
    pub fn index_memory(&self) -> usize {
        self.names.get().map_or(0, Names::memory)
            + self.spellings.get().map_or(0, Spellings::memory)
            + self
                .route_index
                .get()
                .map_or(0, |_| self.routes.len() * ROUTE_INDEX_BYTES)
            + self
                .stop_index
                .get()
                .map_or(0, |_| self.stops.len() * STOP_INDEX_BYTES)
    }

    /// Gives back the room that its lists took while they grew.
    pub fn shrink_to_fit(&mut self) {
        self.changes.shrink_to_fit();
        self.services.shrink_to_fit();
        for route in self.routes.values_mut() {
            route.patterns.shrink_to_fit();
            for pattern in &mut route.patterns {
                pattern.stations.shrink_to_fit();
                pattern.headsigns.shrink_to_fit();
                pattern.seconds.shrink_to_fit();
                pattern.spells.shrink_to_fit();
            }
            // Collecting fills the nodes, which inserting one by one leaves half empty.
            route.platforms = std::mem::take(&mut route.platforms).into_iter().collect();
        }
        self.stops = std::mem::take(&mut self.stops).into_iter().collect();
    }
}

fn optional(written: &Option<String>) -> usize {
    written.as_deref().map_or(0, text)
}

fn route(route: &Route) -> usize {
    text(&route.short_name)
        + text(&route.long_name)
        + optional(&route.agency)
        + optional(&route.colour)
        + map(&route.platforms, |_| 0)
        + list(&route.patterns)
        + route.patterns.iter().map(pattern).sum::<usize>()
}

fn pattern(pattern: &Pattern) -> usize {
    texts(&pattern.stations)
        + texts(&pattern.headsigns)
        + list(&pattern.no_pickup)
        + list(&pattern.no_drop_off)
        + list(&pattern.seconds)
        + list(&pattern.spells)
}

fn stop(stop: &Stop) -> usize {
    text(&stop.name) + optional(&stop.parent) + optional(&stop.code)
}
