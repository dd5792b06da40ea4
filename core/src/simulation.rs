//! The two decisions of `run`, on a simulated clock, with memory for a database and every send a success.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use jiff::Timestamp;

use crate::commute::{
    self, Audience, Destination, Message, OperatorView, Posted, Situation, World,
};
use crate::incident::{Ledger, Poll, Sighting, reconcile};
use crate::transit::Snapshot;

pub struct Simulation {
    ledgers: HashMap<String, Ledger>,
    world: World,
    /// Each with the time at which it is due.
    destinations: Vec<(Destination, Option<Timestamp>)>,
}

pub struct Sent {
    pub destination: String,
    pub message: Message,
}

impl Simulation {
    pub fn new(destinations: Vec<Destination>) -> Self {
        let destinations = destinations
            .into_iter()
            .map(|destination| (destination, None))
            .collect();
        Self {
            ledgers: HashMap::new(),
            world: World::new(),
            destinations,
        }
    }

    pub fn add_operator(&mut self, operator: OperatorView) {
        self.ledgers
            .insert(operator.id.clone(), Ledger::new(&operator.id));
        self.world.insert(operator.id.clone(), Arc::new(operator));
    }

    /// One poll, which failed if there is no snapshot. Send what was due before `at` first.
    pub fn poll(
        &mut self,
        operator: &str,
        snapshot: Option<&Snapshot>,
        poll: Poll,
    ) -> Vec<Sighting> {
        let at = poll.at;
        let (Some(ledger), Some(view)) =
            (self.ledgers.get_mut(operator), self.world.get_mut(operator))
        else {
            return Vec::new();
        };
        let view = Arc::make_mut(view);
        let mut is_news = view.failing_since.is_some() == snapshot.is_some();
        view.failing_since = snapshot.is_none().then(|| view.failing_since.unwrap_or(at));
        let mut sightings = Vec::new();
        if let Some(snapshot) = snapshot {
            let changes = reconcile(ledger, snapshot, poll);
            ledger.apply(&changes, at);
            view.incidents.extend(
                changes
                    .incidents
                    .into_iter()
                    .map(|incident| (incident.id.clone(), incident)),
            );
            (is_news, sightings) = (is_news || changes.is_news, changes.sightings);
        }
        if is_news {
            self.destinations
                .iter_mut()
                .for_each(|(_, due)| *due = Some(at));
        }
        sightings
    }

    /// Sends, each at its own time, all that falls due up to and including `until`.
    pub fn advance(&mut self, until: Timestamp) -> Vec<Sent> {
        let mut sent = Vec::new();
        while let Some(now) = self
            .destinations
            .iter()
            .filter_map(|(_, due)| *due)
            .min()
            .filter(|due| *due <= until)
        {
            for (destination, due) in self
                .destinations
                .iter_mut()
                .filter(|(_, due)| *due == Some(now))
            {
                let plan = commute::plan(Situation {
                    destination,
                    world: &self.world,
                    now,
                });
                *due = plan.look_again.filter(|again| *again > now);
                let (mut threads, id) = (plan.notes, destination.id.clone());
                for message in plan.messages {
                    let posted = Posted {
                        conversation: id.clone(),
                        id: format!("{now}/{}", sent.len()),
                    };
                    threads.extend(message.if_sent(
                        Some(&posted).filter(|_| destination.audience == Audience::Threaded),
                    ));
                    sent.push(Sent {
                        destination: id.clone(),
                        message,
                    });
                }
                destination.threads.extend(
                    threads
                        .into_iter()
                        .map(|thread| (thread.incident.clone(), thread)),
                );
            }
            self.forget_what_is_over();
        }
        sent
    }

    /// What a destination's plan would be made from.
    pub fn situation(&self, id: &str, now: Timestamp) -> Option<Situation<'_>> {
        let (destination, _) = self
            .destinations
            .iter()
            .find(|(destination, _)| destination.id == id)?;
        Some(Situation {
            destination,
            world: &self.world,
            now,
        })
    }

    /// As the store does: an ended incident is planned only while some thread about it is unfinished.
    fn forget_what_is_over(&mut self) {
        let threads = self
            .destinations
            .iter()
            .flat_map(|(destination, _)| destination.threads.values());
        let unfinished: HashSet<&String> = threads
            .filter(|thread| !thread.done)
            .map(|thread| &thread.incident)
            .collect();
        for view in self.world.values_mut() {
            Arc::make_mut(view)
                .incidents
                .retain(|id, incident| incident.ended_at.is_none() || unfinished.contains(id));
        }
        for (destination, _) in &mut self.destinations {
            let can_reopen = |operator, id| {
                self.ledgers
                    .get(operator)
                    .is_some_and(|l| l.incidents.contains_key(id))
            };
            let over = destination
                .threads
                .values()
                .filter(|t| t.done && !can_reopen(&t.operator, &t.incident));
            for id in over
                .map(|thread| thread.incident.clone())
                .collect::<Vec<_>>()
            {
                destination.threads.remove(&id);
            }
        }
    }
}
