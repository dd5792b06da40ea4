//! The decisions of `run` on a simulated clock, with memory for a database and every send a
//! success.

use std::collections::HashMap;
use std::time::Duration;

use jiff::Timestamp;

use crate::commute::trains::Judge;
use crate::commute::{Audience, Destination, Message, OperatorView, Posted, Situation};
use crate::delivery::{self, Among, Claim, Stop, Work};
use crate::incident::{FeedList, Poll, Sighting, add_reach, reconcile};
use crate::live::{LiveByOperator, LiveTimes, Published};
use crate::memory::Memory;
use crate::polling::{FeedDate, FetchError, Health};
use crate::transit::{FeedId, Snapshot, Timetable};

pub struct Simulation {
    pub store: Memory,
    /// By operator, that of each feed, and when the last was polled.
    health: HashMap<String, (Vec<(FeedId, Health)>, Timestamp)>,
    /// By operator.
    timetables: HashMap<String, Timetable>,
    /// By operator, what the last poll of its trip feeds said.
    predictions: HashMap<String, Vec<Published>>,
    /// By the operator of a ride's first leg.
    judges: HashMap<String, Judge>,
}

pub struct Sent {
    pub destination: String,
    pub message: Message,
}

impl Simulation {
    pub fn new(destinations: Vec<Destination>) -> Self {
        let mut store = Memory::default();
        for destination in destinations {
            store.add_destination(destination);
        }
        Self {
            store,
            health: HashMap::new(),
            timetables: HashMap::new(),
            predictions: HashMap::new(),
            judges: HashMap::new(),
        }
    }

    /// Its timetable has no schedule until `set_timetable` gives it one.
    pub fn add_operator(&mut self, operator: OperatorView) {
        let timetable = Timetable {
            network: operator.network.clone(),
            is_incomplete: operator.awaits_network,
            ..Timetable::default()
        };
        self.timetables.insert(operator.id.clone(), timetable);
        self.store.add_operator(operator);
    }

    /// A timetable has been loaded.
    pub fn set_timetable(&mut self, operator: &str, timetable: Timetable, now: Timestamp) {
        if let Some(ledger) = self.store.ledger(operator) {
            let mut changes = ledger.no_changes();
            add_reach(&mut changes, ledger, &timetable);
            self.store.save_changes(operator, &changes, now);
        }
        self.store
            .set_timetable(operator, timetable.network.clone());
        self.timetables.insert(operator.to_owned(), timetable);
    }

    /// Names the operator's feeds. Otherwise they become known as they are polled.
    pub fn set_feeds(&mut self, operator: &str, ids: &[FeedId], now: Timestamp) {
        let feeds = ids.iter().map(|id| (*id, Health::default())).collect();
        self.store.mark_reporting_as_due(now);
        self.health.insert(operator.to_owned(), (feeds, now));
    }

    /// As `poll_feed`, for an operator with one feed.
    pub fn poll(
        &mut self,
        operator: &str,
        snapshot: Option<&Snapshot>,
        poll: Poll,
    ) -> Vec<Sighting> {
        self.poll_feed(operator, FeedId::MAIN, snapshot, poll)
    }

    /// One poll, which failed if there is no snapshot. Send what was due before it first.
    pub fn poll_feed(
        &mut self,
        operator: &str,
        feed: FeedId,
        snapshot: Option<&Snapshot>,
        poll: Poll,
    ) -> Vec<Sighting> {
        let snapshot = snapshot.map(|it| Snapshot { feed, ..it.clone() });
        let snapshot = snapshot.as_ref();
        let outcome = snapshot
            .map(date_of)
            .ok_or_else(|| FetchError::new("the poll failed"));
        if self.health.is_empty() {
            self.store.mark_reporting_as_due(poll.at);
        }
        let (feeds, polled_at) = self.health.entry(operator.to_owned()).or_default();
        let index = feeds.iter().position(|(id, _)| *id == feed);
        let index = index.unwrap_or_else(|| {
            feeds.push((feed, Health::default()));
            feeds.len() - 1
        });
        let (_, health) = &mut feeds[index];
        health.record_poll(outcome, Duration::ZERO, poll.at);
        health.next_poll = Some(poll.at + poll.interval);
        *polled_at = poll.at;
        let worst = Health::of_operator(feeds.clone(), poll.at);
        self.store.set_health(operator, &worst);
        let list = FeedList {
            ids: feeds.iter().map(|(id, _)| *id).collect(),
            are_all_read: feeds.iter().all(|(_, it)| it.last_good_poll.is_some()),
        };
        self.store.set_feeds(operator, list);

        let mut sightings = Vec::new();
        if let Some((snapshot, ledger)) = snapshot.zip(self.store.ledger(operator)) {
            let mut changes = reconcile(ledger, snapshot, poll);
            if let Some(timetable) = self.timetables.get(operator) {
                add_reach(&mut changes, ledger, timetable);
            }
            self.store.save_changes(operator, &changes, poll.at);
            sightings = changes.sightings;
        }
        self.store.announce(poll.at);
        sightings
    }

    /// One poll of all the operator's trip feeds, with nothing for those that failed. Send what was
    /// due before it first. Gives how many rides' news it changed.
    pub fn poll_trips(&mut self, operator: &str, feeds: Vec<Published>, now: Timestamp) -> usize {
        if self
            .predictions
            .insert(operator.to_owned(), feeds)
            .is_none()
        {
            self.store.note_trip_feed(operator);
        }
        let live = self.live_times();
        let world = self.store.world();
        // The rides that start where there is no trip feed have no polls of their own.
        let homes = world
            .values()
            .filter(|it| it.id == operator || !it.has_trip_feed);
        let mut changed = Vec::new();
        for home in homes {
            let judge = self.judges.entry(home.id.clone()).or_default();
            let (followers, stored) = self.store.followers(&home.id);
            judge.follow(followers, stored);
            judge.operators_near(world, now);
            changed.extend(judge.judge(world, &live, now));
        }
        self.store.save_rides(&changed, now);
        changed.len()
    }

    pub fn live_times(&self) -> LiveByOperator {
        let live = |(id, timetable): (&String, &Timetable)| {
            let live = LiveTimes {
                schedule: timetable.schedule.clone()?,
                feeds: self.predictions.get(id).cloned().unwrap_or_default(),
            };
            Some((id.clone(), live))
        };
        self.timetables.iter().filter_map(live).collect()
    }

    /// Forgets all that is not stored, as a restart or a takeover does.
    #[cfg(test)]
    pub fn restart(&mut self) {
        self.judges.clear();
    }

    /// Sends, each at its own time, all that falls due up to and including `until`.
    pub fn advance(&mut self, until: Timestamp) -> Vec<Sent> {
        let mut sent = Vec::new();
        while let Some(now) = self.store.next_due(Among::All).filter(|due| *due <= until) {
            for claim in self.store.claim(usize::MAX, Among::All, now) {
                self.deliver(claim, now, &mut sent);
            }
            self.store.forget_what_is_over();
        }
        sent
    }

    fn deliver(&mut self, claim: Claim, now: Timestamp, sent: &mut Vec<Sent>) {
        let (mut work, destination) = Work::new(claim);
        let world = self.store.world();
        let prepared = delivery::prepare(Situation {
            destination: &destination,
            world,
            now,
        });
        // The clock stands still here, so a second plan at `now` would be the same one.
        let look_again = prepared.look_again.filter(|at| *at > now);
        for message in work.adopt(prepared) {
            let posted = (destination.audience == Audience::Threaded).then(|| Posted {
                conversation: destination.id.clone(),
                id: format!("{now}/{}", sent.len()),
            });
            let mut outgoing = work.outgoing(&message);
            work.begin(&outgoing);
            work.settle(&mut outgoing, Ok(posted), now, 0.0);
            sent.push(Sent {
                destination: destination.id.clone(),
                message,
            });
        }
        work.release(Stop::Done { look_again }, now);
        self.store.record(&work.take_write());
    }

    /// By operator, with what its timetable adds where health is shown.
    pub fn health(&self) -> HashMap<String, Health> {
        let all = self.health.clone().into_iter();
        let worst = all.map(|(id, (feeds, at))| (id, Health::of_operator(feeds, at)));
        let mut shown = HashMap::from_iter(worst);
        for (id, health) in &mut shown {
            if let Some(operator) = self.store.world().get(id) {
                let days = operator.network.service_days;
                health.lacks_timetable = operator.awaits_network;
                health.timetable_days = days.map(|days| (days, operator.zone.clone()));
            }
        }
        shown
    }

    /// What a destination's plan would be made from.
    pub fn situation(&self, id: &str, now: Timestamp) -> Option<Situation<'_>> {
        self.store.situation(id, now)
    }
}

fn date_of(snapshot: &Snapshot) -> Option<FeedDate> {
    let sources = snapshot.alerts().map(|alert| alert.source);
    let entries = sources.fold(0, u64::wrapping_add);
    FeedDate::new(snapshot.generated_at, snapshot.built_at, entries)
}
