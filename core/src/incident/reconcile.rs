//! Known incidents + a snapshot + now -> changes.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use jiff::Timestamp;

use super::change::Poll;
use super::feed_clock::{self, FeedClock};
use super::ledger::{Changes, Ledger};
use super::model::{Ended, Ending, Incident, Tracked};
use super::relate::{self, Sighting, Target, Vocabulary};
use super::{former_feeds, history, staff_only, successor};
use crate::transit::{Alert, Entry, FeedId, Snapshot};

const MISSES_TO_END: u32 = 3;
/// When most of a feed vanishes at once, a fault in the feed is likelier than so many recoveries.
const MISSES_AFTER_MASS_EXIT: u32 = 10;
const MASS_EXIT: usize = 5;

pub fn reconcile(ledger: &Ledger, snapshot: &Snapshot, poll: Poll) -> Changes {
    let clock = ledger.clock(snapshot.feed);
    let clock = clock.after(snapshot.generated_at, poll.at);
    if clock.behind_since.is_none() {
        return follow(ledger, snapshot, clock, poll);
    }
    let changes = match feed_clock::safe_part(ledger, snapshot) {
        Some(part) => follow(ledger, &part, clock, poll),
        None => Changes {
            feed: snapshot.feed,
            clock,
            ignored: true,
            ..Changes::default()
        },
    };
    Changes {
        look_again: Some(poll.at),
        ..changes
    }
}

fn follow(ledger: &Ledger, snapshot: &Snapshot, clock: FeedClock, poll: Poll) -> Changes {
    let (moved, taken_over) = former_feeds::take_over(ledger, snapshot, poll.at).unzip();
    let ledger = moved.as_ref().unwrap_or(ledger);
    let (cleaned, erased) = staff_only::erase(ledger, snapshot).unzip();
    let ledger = cleaned.as_ref().unwrap_or(ledger);
    let erased = erased.unwrap_or_default();
    let mut draft = Draft {
        feed: snapshot.feed,
        ledger,
        edited: BTreeMap::new(),
        poll,
    };
    for id in &erased.parts_of {
        draft.edit(&ledger.incidents[id]);
    }
    for id in taken_over.iter().flatten() {
        if let Some(incident) = ledger.incidents.get(id) {
            draft.edit(incident);
        }
    }
    for (id, index, dropped) in former_feeds::drop_the_rest(ledger, snapshot, poll.at) {
        draft.edit(&ledger.incidents[id]).alerts[index] = dropped;
    }
    let newcomers = draft.follow_known_alerts(snapshot);
    draft.spread_all_clears();
    let (sightings, vocabulary) = draft.admit(&newcomers, snapshot.generated_at);

    let mut changes = Changes {
        feed: snapshot.feed,
        sightings,
        vocabulary,
        clock,
        look_again: draft.look_again(),
        is_news: !erased.parts_of.is_empty(),
        erased,
        ..Changes::default()
    };
    for (id, mut incident) in draft.edited {
        let before = ledger.incidents.get(&id).map(Arc::as_ref);
        changes.is_news |= history::matters_to_riders(before, &incident);
        changes
            .events
            .extend(history::conclude(before, &mut incident, poll));
        changes.incidents.push(Arc::new(incident));
    }
    ledger.note_new_routes(&mut changes);
    changes
}

/// The ledger with this poll's edits laid over it. Only incidents that change are copied.
struct Draft<'a> {
    ledger: &'a Ledger,
    edited: BTreeMap<String, Incident>,
    feed: FeedId,
    poll: Poll,
}

impl<'a> Draft<'a> {
    fn known(&self) -> impl Iterator<Item = &'a Incident> + use<'a> {
        let now = self.poll.at;
        self.ledger
            .incidents
            .values()
            .map(Arc::as_ref)
            .filter(move |incident| incident.is_current(now))
    }

    /// A poll says nothing about the alerts of the operator's other feeds.
    fn alerts_of_this_feed(&self) -> impl Iterator<Item = &'a Tracked> + use<'a> {
        let feed = self.feed;
        let alerts = self.known().flat_map(|incident| &incident.alerts);
        alerts.filter(move |tracked| tracked.feed == feed)
    }

    fn edit(&mut self, incident: &Incident) -> &mut Incident {
        self.edited
            .entry(incident.id.clone())
            .or_insert_with(|| incident.clone())
    }

    /// Updates every known alert, and returns the listed alerts that are not known.
    fn follow_known_alerts<'s>(&mut self, snapshot: &'s Snapshot) -> Vec<&'s Arc<Alert>> {
        let entries: HashMap<&str, &Entry> = snapshot
            .entries
            .iter()
            .filter_map(|entry| Some((entry.id()?, entry)))
            .collect();
        // An entry whose id cannot be read could be any alert that vanishes. Once as many have
        // vanished as there are such entries, the next to vanish is really missing.
        let without_id = snapshot
            .entries
            .iter()
            .filter(|entry| entry.id().is_none())
            .count();
        let accounted_for = self
            .alerts_of_this_feed()
            .filter(|tracked| tracked.ended.is_none() && tracked.is_perhaps_unreadable())
            .count();
        let needed = self.misses_needed(&entries);

        let mut known_ids = HashSet::new();
        for incident in self.known() {
            let needed = needed.max(incident.churn.misses_needed(self.poll));
            for (index, tracked) in incident.alerts.iter().enumerate() {
                if tracked.feed != self.feed || !tracked.is_current(self.poll.at) {
                    continue;
                }
                known_ids.insert(tracked.alert.id.as_str());
                let next = match entries.get(tracked.alert.id.as_str()) {
                    Some(Entry::Alert(alert)) => tracked.listed(alert, self.poll),
                    Some(Entry::Dropped(_)) => tracked.ended_as(Ending::Dropped, self.poll.at),
                    Some(Entry::Unreadable { .. } | Entry::Undecided { .. }) => {
                        tracked.unreadable()
                    }
                    Some(Entry::StaffOnly { .. }) => None,
                    Some(Entry::Cancelled { .. }) => tracked.cancelled(self.poll),
                    None if snapshot.is_partial => None,
                    None if without_id > 0 && tracked.is_perhaps_unreadable() => {
                        tracked.past_firm_end(self.poll.at)
                    }
                    None if without_id > accounted_for
                        && tracked.absence.is_none()
                        && tracked.ended.is_none() =>
                    {
                        Some(tracked.perhaps_unreadable(needed, self.poll.at))
                    }
                    None => tracked.missing(needed, self.poll),
                };
                if let Some(next) = next {
                    self.edit(incident).alerts[index] = next;
                }
            }
        }
        snapshot
            .alerts()
            .filter(|alert| !known_ids.contains(alert.id.as_str()))
            .collect()
    }

    fn misses_needed(&self, entries: &HashMap<&str, &Entry>) -> u32 {
        let listed_before = self
            .alerts_of_this_feed()
            .filter(|tracked| tracked.absence.is_none());
        let (stayed, vanished): (Vec<_>, Vec<_>) =
            listed_before.partition(|tracked| entries.contains_key(tracked.alert.id.as_str()));
        let is_mass_exit = vanished.len() >= MASS_EXIT && vanished.len() > stayed.len();
        if is_mass_exit {
            MISSES_AFTER_MASS_EXIT
        } else {
            MISSES_TO_END
        }
    }

    /// A known alert that has turned into an all-clear may speak for others in its incident.
    fn spread_all_clears(&mut self) {
        let now = self.poll.at;
        for incident in self
            .edited
            .values_mut()
            .filter(|incident| incident.alerts.len() > 1)
        {
            let fresh = incident
                .alerts
                .iter()
                .filter(|t| t.is_all_clear() && t.changed_at == now);
            for all_clear in fresh
                .map(|tracked| tracked.alert.clone())
                .collect::<Vec<_>>()
            {
                relate::supersede(incident, &all_clear, now);
            }
        }
    }

    /// Gives each alert with a new id its incident.
    fn admit(
        &mut self,
        newcomers: &[&Arc<Alert>],
        feed_time: Option<Timestamp>,
    ) -> (Vec<Sighting>, Option<Arc<Vocabulary>>) {
        if newcomers.is_empty() {
            return (Vec::new(), None);
        }
        let ledger = self.ledger;
        let now = self.poll.at;
        let mut newcomers: Vec<Tracked> = newcomers
            .iter()
            .map(|alert| Tracked {
                feed: self.feed,
                ..Tracked::first_seen(alert, now).by_feed_clock(feed_time)
            })
            .collect();
        newcomers.sort_by(|a, b| a.alert.id.cmp(&b.alert.id));
        self.forget_earlier_uses(&newcomers);
        let (continued, mut newcomers) = self.admit_successors(newcomers);
        if newcomers.is_empty() {
            return (continued, None);
        }
        let known: Vec<&Incident> = self
            .known()
            .map(|known| self.edited.get(&known.id).unwrap_or(known))
            .collect();
        let twins = relate::late_twins(&known, &newcomers, self.poll.interval, now);
        for (tracked, twin_of) in newcomers.iter_mut().zip(twins) {
            tracked.twin_of = twin_of;
        }
        let (assignments, vocabulary) = relate::assign(&known, &newcomers, &ledger.vocabulary, now);

        let mut sightings: Vec<Sighting> = Vec::new();
        for (mut tracked, assignment) in newcomers.into_iter().zip(assignments) {
            let alert = tracked.alert.clone();
            let incident = match assignment.target {
                Target::New(first) => match sightings
                    .get(first)
                    .and_then(|twin| self.edited.get_mut(&twin.incident))
                {
                    Some(incident) => {
                        incident.alerts.push(tracked);
                        incident
                    }
                    None => {
                        let incident = Incident::open(&ledger.operator, tracked);
                        self.edited.entry(incident.id.clone()).or_insert(incident)
                    }
                },
                Target::Known {
                    incident,
                    is_certain,
                    is_superseded,
                } => {
                    let incident = self.edit(&ledger.incidents[&incident]);
                    if is_certain && tracked.is_all_clear() {
                        relate::supersede(incident, &alert, now);
                    } else if is_superseded {
                        tracked.ended = Some(Ended {
                            at: now,
                            how: Ending::Superseded,
                        });
                    }
                    relate::keep_live_if_partial(incident, &mut tracked, now);
                    incident.add(tracked);
                    incident
                }
            };
            sightings.push(Sighting {
                alert: alert.id.clone(),
                incident: incident.id.clone(),
                relation: assignment.relation,
            });
        }
        sightings.extend(continued);
        (sightings, Some(Arc::new(vocabulary)))
    }

    /// Follows each known alert that a newcomer continues, and returns the other newcomers.
    fn admit_successors(&mut self, newcomers: Vec<Tracked>) -> (Vec<Sighting>, Vec<Tracked>) {
        let poll = self.poll;
        let mut places = Vec::new();
        let mut known = Vec::new();
        for incident in self.known() {
            let alerts = &self.edited.get(&incident.id).unwrap_or(incident).alerts;
            for (index, tracked) in alerts.iter().enumerate() {
                if tracked.feed == self.feed && successor::may_be_continued(tracked, poll.at) {
                    places.push((incident, index));
                    known.push(tracked);
                }
            }
        }
        let found = successor::find(&known, &newcomers, poll.at);

        let mut sightings = Vec::new();
        let mut others = Vec::new();
        for (new, position) in newcomers.into_iter().zip(found) {
            let Some((incident, index)) = position.map(|position| places[position]) else {
                others.push(new);
                continue;
            };
            let incident = self.edit(incident);
            let old = &mut incident.alerts[index];
            sightings.push(Sighting {
                alert: new.alert.id.clone(),
                incident: incident.id.clone(),
                relation: successor::relation(old, &new),
            });
            if old.is_away() {
                *old = old.reissued_as(&new.alert, poll);
            } else {
                incident.add(new);
            }
        }
        (sightings, others)
    }

    /// An incident keeps its long-gone alerts for a while, and one of their ids may be in use
    /// again.
    fn forget_earlier_uses(&mut self, sorted: &[Tracked]) {
        let feed = self.feed;
        let is_reused = |old: &Tracked| {
            let same_id = sorted.binary_search_by(|new| new.alert.id.cmp(&old.alert.id));
            old.feed == feed && same_id.is_ok()
        };
        for incident in self
            .known()
            .filter(|incident| incident.alerts.iter().any(is_reused))
        {
            self.edit(incident)
                .alerts
                .retain(|tracked| !is_reused(tracked));
        }
    }

    fn look_again(&self) -> Option<Timestamp> {
        let untouched = self
            .known()
            .filter(|incident| !self.edited.contains_key(&incident.id));
        let live = untouched
            .chain(self.edited.values())
            .flat_map(Incident::live)
            .filter(|tracked| tracked.feed == self.feed);
        live.filter_map(|tracked| {
            if tracked.absence.is_some() {
                Some(self.poll.at)
            } else {
                tracked.expiry()
            }
        })
        .min()
    }
}
