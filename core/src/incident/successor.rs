//! Finds the new ids that are only the next version of a known alert.
//!
//! Some feeds give an alert a new id at each poll, or make the id from a text that holds a clock.
//! Such an alert is followed as one. Links that are less certain are left to `relate`.

use std::collections::{BTreeSet, HashMap};

use jiff::{SignedDuration, Timestamp};

use super::model::{Ending, Tracked};
use super::outline::{Number, Outline, digest_of, is_present_time, time_of_day};
use super::relate::{Relation, are_disjoint};

/// A version that lasted less than this was hardly a disruption of its own.
const SHORT_LIVED: SignedDuration = SignedDuration::from_mins(4);
/// A feed that issues an alert over and over does so at least this often.
const NEXT_ISSUE: SignedDuration = SignedDuration::from_mins(10);
/// Starts further apart than this are other dates.
const SAME_START: SignedDuration = SignedDuration::from_mins(30);
/// Fewer words than these could be about any event.
const TELLING_HEADER: usize = 4;
const TELLING_TEXT: usize = 6;
/// An alert that has changed its id this often is expected to do so again.
const OFTEN: u32 = 2;
/// The share of words that such an alert keeps, unless its selectors identify it.
const SHARED_WORDS: f32 = 0.35;
/// Bounds the work for each new id.
const MOST_COMPARED: usize = 32;
const ROUNDS: usize = 5;

/// Whether a new id could continue this alert: it is missing, or its text has just told the time.
pub fn may_be_continued(old: &Tracked, now: Timestamp) -> bool {
    let tells_the_time = || {
        let text = old.alert.full_text();
        let mut clocks = text.split_whitespace().filter_map(time_of_day);
        clocks.any(|clock| is_present_time(clock, old.changed_at))
    };
    let is_fresh = old.changed_at < now && now.duration_since(old.changed_at) <= NEXT_ISSUE;
    match old.ending() {
        None => old.is_away() || (is_fresh && tells_the_time()),
        // A notice that it is over may be issued again and again too.
        Some(Ending::Resumed | Ending::Closed | Ending::Expired) => old
            .absence
            .is_some_and(|absence| absence.misses == 1 && absence.counted_at == now),
        Some(_) => false,
    }
}

/// For each newcomer, the position in `known` of the alert that it continues.
pub fn find(known: &[&Tracked], newcomers: &[Tracked], now: Timestamp) -> Vec<Option<usize>> {
    let mut found = vec![None; newcomers.len()];
    if known.is_empty() {
        return found;
    }
    let olds: Vec<Version> = known.iter().copied().map(Version::of).collect();
    let news: Vec<Version> = newcomers.iter().map(Version::of).collect();
    let mut is_taken = vec![false; olds.len()];
    // The closest likeness is tried first, so that few are left for the loosest.
    for round in 0..ROUNDS {
        let mut alike: HashMap<u32, Vec<usize>> = HashMap::new();
        for (position, old) in olds.iter().enumerate().rev() {
            if !is_taken[position] {
                alike.entry(old.keys[round]).or_default().push(position);
            }
        }
        let mut pairs = Vec::new();
        for (newcomer, new) in news.iter().enumerate() {
            if found[newcomer].is_some() {
                continue;
            }
            let positions = alike.get(&new.keys[round]).into_iter().flatten();
            for &position in positions.take(MOST_COMPARED) {
                if new.continues(&olds[position], now) {
                    pairs.push((new.likeness(&olds[position]), newcomer, position));
                }
            }
        }
        pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, newcomer, position) in pairs {
            if found[newcomer].is_none() && !is_taken[position] {
                found[newcomer] = Some(position);
                is_taken[position] = true;
            }
        }
    }
    found
}

/// What a newcomer is to the alert that it continues.
pub fn relation(old: &Tracked, new: &Tracked) -> Relation {
    let alert = old.alert.id.clone();
    if old.wording == new.wording && old.alert.selectors == new.alert.selectors {
        Relation::Reissue { alert }
    } else if old.is_away() {
        Relation::Replacement { alert }
    } else {
        let after = new.first_seen.duration_since(old.changed_at);
        Relation::Update { alert, after }
    }
}

struct Version<'a> {
    tracked: &'a Tracked,
    header: Outline,
    description: Outline,
    words: BTreeSet<u32>,
    /// A digest of the words that say what has happened, with any number that is no time of day.
    gist: u32,
    /// What two versions must share to be compared in each round.
    keys: [u32; ROUNDS],
}

impl<'a> Version<'a> {
    fn of(tracked: &'a Tracked) -> Self {
        let alert = &tracked.alert;
        let header = Outline::of(&alert.header);
        let description = Outline::of(alert.description.as_deref().unwrap_or_default());
        let without_clocks = header.numbers.iter().filter(|it| it.clock.is_none());
        let numbers: Vec<u32> = without_clocks.map(|number| number.value).collect();
        let gist = if header.words.len() >= TELLING_HEADER {
            digest_of(&(&header.words, &numbers))
        } else {
            digest_of(&(&header.words, &numbers, &description.words))
        };
        let keys = [
            digest_of(&(tracked.wording, &alert.selectors)),
            digest_of(&(gist, &alert.selectors)),
            digest_of(&(&header.words, &alert.selectors)),
            gist,
            0,
        ];
        let words = header.words.iter().chain(&description.words);
        Self {
            tracked,
            words: words.copied().collect(),
            header,
            description,
            gist,
            keys,
        }
    }

    fn continues(&self, old: &Self, now: Timestamp) -> bool {
        let ours = &self.tracked.alert;
        let theirs = &old.tracked.alert;
        let starts_apart = self.start(now).duration_since(old.start(now)).abs();
        if ours.topic != theirs.topic || starts_apart > SAME_START || self.has_other_trips(old) {
            return false;
        }
        if self.tracked.ending() != old.tracked.ending() {
            return false;
        }
        if !old.tracked.is_away() {
            return ours.selectors == theirs.selectors && self.only_tells_the_time(old, now);
        }
        let age = now.duration_since(old.tracked.changed_at);
        let was_short_lived = age < SHORT_LIVED && old.words.len() >= TELLING_TEXT;
        let is_elsewhere = are_disjoint(&ours.routes(), &theirs.routes())
            || are_disjoint(&ours.stops(), &theirs.stops());
        if is_elsewhere {
            // Two servers may agree on the words and on nothing else.
            let is_unsettled = age < NEXT_ISSUE || old.is_often_reissued();
            let is_telling = old.words.len() >= TELLING_TEXT;
            return is_unsettled && is_telling && self.gist == old.gist;
        }
        let has_same_words = self.header.has_words_of(&old.header)
            && self.description.words == old.description.words;
        self.tracked.wording == old.tracked.wording
            || (has_same_words && self.clock_has_moved_on(old, now))
            || (was_short_lived && self.has_header_of(old, has_same_words, now))
            || self.is_expected_after(old, age)
    }

    /// Whether a clock has kept time, and the header names no other route or train by its number.
    fn clock_has_moved_on(&self, old: &Self, now: Timestamp) -> bool {
        let in_header = old.header.changed_numbers(&self.header);
        let in_description = old.description.changed_numbers(&self.description);
        let keeps_time = |pair: &(Number, Number)| old.keeps_time(pair, now);
        let is_time = |pair: &(Number, Number)| keeps_time(pair) || pair.1.minutes.is_some();
        in_header.iter().all(is_time) && in_header.iter().chain(&in_description).any(keeps_time)
    }

    fn only_tells_the_time(&self, old: &Self, now: Timestamp) -> bool {
        let mut changed = old.header.changed_numbers(&self.header);
        changed.extend(old.description.changed_numbers(&self.description));
        self.header.has_words_of(&old.header)
            && self.description.has_words_of(&old.description)
            && !changed.is_empty()
            && changed.iter().all(|(_, new)| new.tells_the_time(now))
    }

    /// Whether the header is the same but for a counter or a clock. A time of day that has jumped
    /// is that of another departure.
    fn has_header_of(&self, old: &Self, has_same_words: bool, now: Timestamp) -> bool {
        let is_other_departure =
            |pair: &(Number, Number)| pair.1.clock.is_some() && !old.keeps_time(pair, now);
        let changed = old.header.changed_numbers(&self.header);
        self.header.has_words_of(&old.header)
            && (has_same_words || self.header.words.len() >= TELLING_HEADER)
            && !changed.iter().any(is_other_departure)
    }

    /// Whether `old` keeps changing its id, and this is near enough to be its next one.
    fn is_expected_after(&self, old: &Self, age: SignedDuration) -> bool {
        let selectors = &self.tracked.alert.selectors;
        let is_near = if selectors.is_empty() {
            age < NEXT_ISSUE && self.shared_words(old) >= SHARED_WORDS
        } else {
            *selectors == old.tracked.alert.selectors || self.shared_words(old) >= SHARED_WORDS
        };
        old.is_often_reissued() && is_near
    }

    fn is_often_reissued(&self) -> bool {
        let reissued = self.tracked.reissued.as_ref();
        reissued.is_some_and(|reissued| reissued.times >= OFTEN)
    }

    /// Whether a number of this version is a clock, which its next form has moved on to `now`.
    fn keeps_time(&self, (old, new): &(Number, Number), now: Timestamp) -> bool {
        let Some(moved) = new.minutes_after(old) else {
            return false;
        };
        let elapsed = now.duration_since(self.tracked.changed_at).as_mins();
        (moved - elapsed).abs() <= 3 || (moved < 30 && new.tells_the_time(now))
    }

    fn likeness(&self, old: &Self) -> f32 {
        let has_same_scope = self.tracked.alert.selectors == old.tracked.alert.selectors;
        let changed_numbers = old.header.changed_numbers(&self.header).len();
        self.shared_words(old) + f32::from(has_same_scope) - 0.01 * changed_numbers as f32
    }

    fn shared_words(&self, other: &Self) -> f32 {
        let shared = self.words.intersection(&other.words).count();
        shared as f32 / (self.words.len() + other.words.len() - shared).max(1) as f32
    }

    fn has_other_trips(&self, other: &Self) -> bool {
        let trips = |version: &Self| -> BTreeSet<&'a str> {
            let selectors = version.tracked.alert.selectors.iter();
            selectors.filter_map(|it| it.trip.as_deref()).collect()
        };
        are_disjoint(&trips(self), &trips(other))
    }

    /// When it next affects service, which is `now` if it does.
    fn start(&self, now: Timestamp) -> Timestamp {
        let impact = self.tracked.next_impact(now);
        impact.and_then(|period| period.start).unwrap_or(now)
    }
}
