//! Many small values in few allocations. A timetable has millions, and most fit in a byte.

use std::hash::Hash;
use std::ops::Range;

use foldhash::HashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Appends a number in as few bytes as it needs: seven bits to a byte, the lowest first.
pub fn pack(bytes: &mut Vec<u8>, mut number: u32) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

/// The values whose fields `pack` appended. Postcard has the same form.
pub fn unpack<T: DeserializeOwned>(mut bytes: &[u8]) -> impl Iterator<Item = T> {
    std::iter::from_fn(move || {
        let (value, rest) = postcard::take_from_bytes(bytes).ok()?;
        bytes = rest;
        Some(value)
    })
}

/// A list of byte strings or texts, laid end to end.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Slices {
    bytes: Box<[u8]>,
    ends: Box<[u32]>,
}

impl Slices {
    pub fn of<T: AsRef<[u8]>>(items: &[T]) -> Self {
        let total = items.iter().map(|item| item.as_ref().len()).sum();
        let mut bytes = Vec::with_capacity(total);
        let mut ends = Vec::with_capacity(items.len());
        for item in items {
            bytes.extend_from_slice(item.as_ref());
            ends.push(bytes.len() as u32);
        }
        Self {
            bytes: bytes.into(),
            ends: ends.into(),
        }
    }

    /// Empty if there is no such item.
    pub fn get(&self, index: u32) -> &[u8] {
        let item = range_of(&self.ends, index).and_then(|range| self.bytes.get(range));
        item.unwrap_or_default()
    }

    pub fn text(&self, index: u32) -> &str {
        str::from_utf8(self.get(index)).unwrap_or_default()
    }

    pub fn memory(&self) -> usize {
        self.bytes.len() + size_of_val(&*self.ends)
    }
}

/// As `Slices`, and stored alike. A text is had without checking its bytes again, which counts
/// where every call of thousands of trips is read at each poll.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Texts {
    joined: Box<str>,
    ends: Box<[u32]>,
}

impl Texts {
    pub fn of(items: &[&String]) -> Self {
        Self {
            joined: items.iter().map(|item| item.as_str()).collect(),
            ends: Slices::of(items).ends,
        }
    }

    /// Empty if there is no such item.
    pub fn text(&self, index: u32) -> &str {
        let item = range_of(&self.ends, index).and_then(|range| self.joined.get(range));
        item.unwrap_or_default()
    }

    pub fn memory(&self) -> usize {
        self.joined.len() + size_of_val(&*self.ends)
    }
}

fn range_of(ends: &[u32], index: u32) -> Option<Range<usize>> {
    let end_of = |index: u32| ends.get(index as usize).map(|end| *end as usize);
    let start = index.checked_sub(1).and_then(end_of).unwrap_or(0);
    Some(start..end_of(index)?)
}

/// Numbers distinct values in the order in which they first come.
#[derive(Debug, Default)]
pub struct Numbering<T>(HashMap<T, u32>);

impl<T: Hash + Eq> Numbering<T> {
    pub fn number<Q>(&mut self, value: &Q) -> u32
    where
        Q: ToOwned<Owned = T> + Hash + Eq + ?Sized,
        T: std::borrow::Borrow<Q>,
    {
        if let Some(number) = self.0.get(value) {
            return *number;
        }
        let number = self.0.len() as u32;
        self.0.insert(value.to_owned(), number);
        number
    }

    pub fn into_values(self) -> Vec<T> {
        let mut numbered = Vec::from_iter(self.0);
        numbered.sort_unstable_by_key(|(_, number)| *number);
        numbered.into_iter().map(|(value, _)| value).collect()
    }
}

impl<T: Hash + Eq + AsRef<[u8]>> Numbering<T> {
    pub fn into_slices(self) -> Slices {
        Slices::of(&self.into_values())
    }
}
