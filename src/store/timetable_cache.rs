//! The networks or the schedules that a process holds, each once, by digest.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use tokio::sync::{Mutex, MutexGuard};
use xxhash_rust::xxh3::xxh3_64;

pub struct Parts<T> {
    held: HashMap<String, Held<T>>,
    /// Evicted, with their own bytes. One that somebody still uses is taken back, and not read twice.
    evicted: HashMap<String, (Weak<T>, usize)>,
    /// By operator, the digest that it last asked for.
    used_by: HashMap<String, String>,
    /// What a part has grown by since it was put.
    growth: fn(&T) -> usize,
    /// No part counts for more. Otherwise one country's timetable would evict everything else and
    /// be evicted by it, at every use.
    most_bytes: usize,
    bytes: usize,
}

struct Held<T> {
    part: Arc<T>,
    own_bytes: usize,
    counted_bytes: usize,
    last_use: u64,
}

impl<T> Parts<T> {
    pub fn new(growth: fn(&T) -> usize, most_bytes: usize) -> Self {
        Self {
            held: HashMap::new(),
            evicted: HashMap::new(),
            used_by: HashMap::new(),
            growth,
            most_bytes,
            bytes: 0,
        }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn get(&mut self, digest: &str, this_use: u64) -> Option<Arc<T>> {
        if !self.held.contains_key(digest) {
            let (part, bytes) = self.evicted.remove(digest)?;
            self.hold(digest, part.upgrade()?, bytes);
        }
        let held = self.held.get_mut(digest)?;
        let bytes = (held.own_bytes + (self.growth)(&held.part)).min(self.most_bytes);
        self.bytes = self.bytes + bytes - held.counted_bytes;
        held.counted_bytes = bytes;
        held.last_use = this_use;
        Some(held.part.clone())
    }

    /// Gives the copy to use, which is an earlier one if there is one.
    pub fn put(&mut self, digest: &str, part: Arc<T>, bytes: usize, this_use: u64) -> Arc<T> {
        self.get(digest, this_use).unwrap_or_else(|| {
            self.hold(digest, part.clone(), bytes);
            self.get(digest, this_use).unwrap_or(part)
        })
    }

    fn hold(&mut self, digest: &str, part: Arc<T>, own_bytes: usize) {
        let held = Held {
            part,
            own_bytes,
            counted_bytes: 0,
            last_use: 0,
        };
        self.held.insert(digest.to_owned(), held);
    }

    /// Evicts the operator's former one, unless another operator uses that.
    pub fn note_user(&mut self, operator: &str, digest: &str) -> Option<Arc<T>> {
        if self.used_by.get(operator).is_some_and(|it| it == digest) {
            return None;
        }
        let former = self
            .used_by
            .insert(operator.to_owned(), digest.to_owned())?;
        let is_used = self.used_by.values().any(|it| *it == former);
        if is_used { None } else { self.evict(&former) }
    }

    pub fn holds_for(&self, operator: &str, part: &Arc<T>) -> bool {
        let held = self.used_by.get(operator).and_then(|it| self.held.get(it));
        held.is_some_and(|held| Arc::ptr_eq(&held.part, part))
    }

    /// The one that was used longest ago, unless that is in `this_use`.
    pub fn evict_oldest(&mut self, this_use: u64) -> Option<Arc<T>> {
        let others = self.held.iter().filter(|(_, it)| it.last_use != this_use);
        let (digest, _) = others.min_by_key(|(_, it)| it.last_use)?;
        self.evict(&digest.clone())
    }

    fn evict(&mut self, digest: &str) -> Option<Arc<T>> {
        let (digest, held) = self.held.remove_entry(digest)?;
        self.bytes -= held.counted_bytes;
        self.evicted.retain(|_, (part, _)| part.strong_count() > 0);
        self.evicted
            .insert(digest, (Arc::downgrade(&held.part), held.own_bytes));
        Some(held.part)
    }
}

/// Lets a few parts be read from the store at once, and never one of them twice at once.
#[derive(Default)]
pub struct Turns([Mutex<()>; 4]);

impl Turns {
    pub async fn wait(&self, digest: &str) -> MutexGuard<'_, ()> {
        let index = xxh3_64(digest.as_bytes()) as usize % self.0.len();
        self.0[index].lock().await
    }
}
