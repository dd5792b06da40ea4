//! Copies of one text that arrive a poll or two apart.

use jiff::{SignedDuration, Timestamp};

use super::profile::Profile;
use super::terms::Terms;
use super::twins::first_twins;
use super::vocabulary::Vocabulary;
use crate::incident::model::{Incident, Tracked};

/// However seldom a feed is polled, a copy that comes later than this is news.
const LONGEST_GAP: SignedDuration = SignedDuration::from_mins(15);

/// For each newcomer, the incident of its first twin from the last two polls, if it has one.
pub fn late_twins(
    known: &[&Incident],
    newcomers: &[Tracked],
    interval: SignedDuration,
    now: Timestamp,
) -> Vec<Option<String>> {
    // Half an interval more allows for slow polls.
    let gap = (interval * 5 / 2).min(LONGEST_GAP);
    // A copy of an alert that has left the feed is its reissue.
    let is_recent = |tracked: &&Tracked| {
        tracked.absence.is_none() && now.duration_since(tracked.first_seen) <= gap
    };
    let mut recent: Vec<(&Incident, &Tracked)> = Vec::new();
    for incident in known {
        recent.extend(incident.live().filter(is_recent).map(|it| (*incident, it)));
    }
    if recent.is_empty() {
        return vec![None; newcomers.len()];
    }
    // Twins are told by their words, and not by how rare those are.
    let no_rarities = Vocabulary::default();
    let alerts = recent.iter().map(|(_, tracked)| *tracked).chain(newcomers);
    let profiles: Vec<Profile> = alerts
        .map(|tracked| Profile::new(tracked, Terms::of(&tracked.alert), &no_rarities, now))
        .collect();
    let first_incident = |position: usize| {
        let (incident, twin) = recent.get(position)?;
        Some(twin.twin_of.as_ref().unwrap_or(&incident.id).clone())
    };
    let firsts = first_twins(&profiles).into_iter().skip(recent.len());
    firsts.map(first_incident).collect()
}
