//! Which parts of an incident's alerts a poll has changed.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use jiff::Timestamp;

use super::model::Tracked;
use super::outline::{Outline, digest_of};
use super::runs::Part;

/// Changes to further numbers in one text are not followed one by one.
const MOST_NUMBERS: usize = 8;
/// A number of minutes that moves by less in one edit may be a counter, and is no new estimate.
const DELAY_STEP: u32 = 5;
/// A time of day that moves by more minutes than this may be a new estimate, and not a clock.
const CLOCK_STEP: i64 = 5;

#[derive(Debug, Default)]
pub struct Difference {
    /// For each part that has changed, digests of what it has gained: words, stops, a value.
    pub gained: BTreeMap<Part, BTreeSet<u32>>,
    /// The same for what all parts have lost.
    pub lost: Vec<u32>,
    pub gained_routes: BTreeSet<u32>,
    /// A new estimate of the delay, in minutes.
    pub delay: Option<u32>,
    /// The pairs of wordings that are already compared, since twins share theirs.
    compared: HashSet<(u64, u64)>,
}

impl Difference {
    /// Adds what differs between two versions of an alert.
    pub fn add(&mut self, old: &Tracked, new: &Tracked, now: Timestamp) {
        if old.wording != new.wording && self.compared.insert((old.wording, new.wording)) {
            self.add_text(Part::Header, &old.alert.header, &new.alert.header, now);
            let old_text = old.alert.description.as_deref().unwrap_or_default();
            let new_text = new.alert.description.as_deref().unwrap_or_default();
            self.add_text(Part::Description, old_text, new_text, now);
        }
        self.add_values(Part::Effect, &[old.alert.effect], &[new.alert.effect]);
        self.add_values(Part::Severity, &[old.alert.severity], &[new.alert.severity]);
        self.add_values(Part::Times, &old.schedule(now), &new.schedule(now));
        if old.alert.selectors != new.alert.selectors {
            self.add_values(Part::Scope, &old.alert.selectors, &new.alert.selectors);
            let old_routes = old.alert.routes();
            let new_routes = new.alert.routes();
            let gained = new_routes.difference(&old_routes);
            self.gained_routes.extend(gained.map(digest_of));
            let lost = old_routes.difference(&new_routes);
            self.lost.extend(lost.map(digest_of));
        }
    }

    fn add_text(&mut self, part: Part, old: &str, new: &str, now: Timestamp) {
        let old = Outline::of(old);
        let new = Outline::of(new);
        if !old.has_words_of(&new) {
            self.gained.entry(part).or_default();
            self.add_values(part, &old.words, &new.words);
        }
        for (old, new) in old.changed_numbers(&new).into_iter().take(MOST_NUMBERS) {
            let is_a_tick = new
                .minutes_after(&old)
                .is_some_and(|moved| moved <= CLOCK_STEP);
            let part = if is_a_tick && new.tells_the_time(now) {
                Part::Clock
            } else {
                Part::Number(new.place)
            };
            self.add_values(part, &[old.value], &[new.value]);
            if let Some((old, new)) = old.minutes.zip(new.minutes)
                && old.abs_diff(new) >= DELAY_STEP
            {
                self.delay = self.delay.max(Some(new));
            }
        }
    }

    fn add_values<T: std::hash::Hash + PartialEq>(&mut self, part: Part, old: &[T], new: &[T]) {
        if old == new {
            return;
        }
        let digests = |values: &[T]| -> BTreeSet<u32> {
            let kind = std::mem::discriminant(&part);
            values.iter().map(|it| digest_of(&(kind, it))).collect()
        };
        let old = digests(old);
        let new = digests(new);
        let gained = self.gained.entry(part).or_default();
        gained.extend(new.difference(&old));
        self.lost.extend(old.difference(&new));
    }
}
