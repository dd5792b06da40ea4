//! A store in memory, for one replica that owns everything.
//!
//! It follows the same rules as the SQL, so simulations and the actors' tests need no database. The
//! one difference is that news marks every destination as due. A test of the store shows that the
//! SQL leaves out only those that are owed nothing.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use jiff::Timestamp;

use crate::commute::trains::Follower;
use crate::commute::{
    Destination, OperatorView, RideNews, Situation, Spec, Thread, World, interest,
};
use crate::delivery::{Among, Attempt, Claim, Progress};
use crate::incident::{Changes, FeedList, Ledger};
use crate::polling::Health;
use crate::transit::Network;

#[derive(Default)]
pub struct Memory {
    ledgers: HashMap<String, Ledger>,
    world: World,
    /// There is news, and the destinations have not been marked as due yet.
    has_unannounced: bool,
    /// In the order in which they were added, which is the order of their claims.
    destinations: Vec<Row>,
}

#[derive(Default)]
struct Row {
    destination: Destination,
    is_claimed: bool,
    epoch: i64,
    due_at: Option<Timestamp>,
    not_before: Option<Timestamp>,
    full_at: Option<Timestamp>,
    failures: u32,
    suspended: Option<String>,
    attempt: Option<Attempt>,
}

impl Row {
    fn waiting_since(&self, among: Among) -> Option<Timestamp> {
        let is_left_out = among == Among::Working && self.not_before.is_some();
        self.due_at
            .filter(|_| !self.is_claimed && self.suspended.is_none() && !is_left_out)
    }

    fn mark_due(&mut self, at: Option<Timestamp>) {
        let earliest = self.due_at.into_iter().chain(at).min();
        self.due_at = earliest.map(|at| at.max(self.not_before.unwrap_or(at)));
    }

    fn claim(&mut self) -> Claim {
        self.is_claimed = true;
        self.epoch += 1;
        let mut destination = self.destination.clone();
        for thread in self.attempt.iter().flat_map(Attempt::threads_in_doubt) {
            destination
                .threads
                .insert(thread.incident.clone(), thread.clone());
        }
        Claim {
            destination,
            epoch: self.epoch,
            due_at: self.due_at.take(),
            full_at: self.full_at,
            failures: self.failures,
            attempt: self.attempt.clone(),
            ..Claim::default()
        }
    }

    fn record(&mut self, progress: &Progress) {
        let Destination {
            threads,
            subscriptions,
            interests,
            ..
        } = &mut self.destination;
        threads.extend(progress.threads.clone());
        threads.retain(|_, thread| thread.told.is_some());
        for leg in &progress.legs {
            interests.insert(leg.subscription.clone(), leg.interest.clone());
            if let Some(own) = subscriptions
                .iter_mut()
                .find(|each| each.id == leg.subscription)
            {
                own.resolved.clone_from(&leg.resolved);
            }
        }
        self.attempt = progress.attempt.clone();
        self.full_at = progress.full_at.or(self.full_at);
        if let Some(release) = &progress.release {
            self.is_claimed = false;
            self.failures = release.failures;
            self.not_before = release.not_before;
            self.suspended = release.suspended.clone();
            self.mark_due(release.due_at);
            // There is no queue here: all who wait come back for each token.
            self.mark_due(release.waiting.as_ref().map(|(_, token_at)| *token_at));
        }
    }
}

impl Memory {
    pub fn add_destination(&mut self, mut destination: Destination) {
        for subscription in &destination.subscriptions {
            let keys = vec![interest::ANY.to_owned()];
            destination.interests.insert(subscription.id.clone(), keys);
        }
        self.destinations.push(Row {
            destination,
            ..Row::default()
        });
    }

    pub fn add_operator(&mut self, operator: OperatorView) {
        self.ledgers
            .insert(operator.id.clone(), Ledger::new(&operator.id));
        self.world.insert(operator.id.clone(), Arc::new(operator));
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    pub fn ledger(&self, operator: &str) -> Option<&Ledger> {
        self.ledgers.get(operator)
    }

    /// What a destination's plan would be made from.
    pub fn situation(&self, id: &str, now: Timestamp) -> Option<Situation<'_>> {
        let destination = &self.row(id)?.destination;
        Some(Situation {
            destination,
            world: &self.world,
            now,
        })
    }

    pub fn is_claimed(&self, id: &str) -> bool {
        self.row(id).is_some_and(|row| row.is_claimed)
    }

    fn row(&self, id: &str) -> Option<&Row> {
        self.destinations
            .iter()
            .find(|row| row.destination.id == id)
    }

    pub fn save_changes(&mut self, operator: &str, changes: &Changes, now: Timestamp) {
        if let Some(ledger) = self.ledgers.get_mut(operator) {
            ledger.apply(changes, now);
        }
        self.edit_operator(operator, changes.is_news, |view| {
            for id in &changes.erased.incidents {
                view.incidents.remove(id);
            }
            for incident in &changes.incidents {
                view.note_routes(incident.named_routes());
                view.incidents.insert(incident.id.clone(), incident.clone());
            }
        });
    }

    pub fn set_feeds(&mut self, operator: &str, feeds: FeedList) {
        if let Some(ledger) = self.ledgers.get_mut(operator) {
            ledger.feeds = Some(feeds);
        }
    }

    pub fn set_health(&mut self, operator: &str, health: &Health) {
        let is_news = self.world.get(operator).is_some_and(|view| {
            view.failing_since != health.failing_since || view.frozen_since != health.frozen_since()
        });
        if is_news {
            self.edit_operator(operator, true, |view| {
                view.failing_since = health.failing_since;
                view.frozen_since = health.frozen_since();
            });
        }
    }

    pub fn set_timetable(&mut self, operator: &str, network: Arc<Network>) {
        self.edit_operator(operator, true, |view| {
            view.network = network;
            view.awaits_network = false;
            view.timetable_failing_since = None;
        });
    }

    pub fn note_timetable_not_loaded(&mut self, operator: &str, now: Timestamp) {
        self.edit_operator(operator, true, |view| {
            view.awaits_network = view.network.routes.is_empty();
            view.timetable_failing_since.get_or_insert(now);
        });
    }

    pub fn note_timetable_error(&mut self, operator: &str) {
        self.edit_operator(operator, true, |view| view.has_timetable_error = true);
    }

    fn edit_operator(&mut self, id: &str, is_news: bool, edit: impl FnOnce(&mut OperatorView)) {
        if let Some(view) = self.world.get_mut(id) {
            edit(Arc::make_mut(view));
        }
        self.has_unannounced |= is_news;
    }

    /// The subscriptions whose first leg is the operator's, and the news of their rides.
    pub fn followers(&self, operator: &str) -> (Vec<Follower>, Vec<RideNews>) {
        let mut followers = Vec::new();
        let mut news = Vec::new();
        for Row { destination, .. } in &self.destinations {
            let all = destination.subscriptions.iter();
            for subscription in all.filter(|it| it.spec.home_operator() == operator) {
                let rides = destination.rides.iter();
                news.extend(
                    rides
                        .filter(|it| it.subscription == subscription.id)
                        .cloned(),
                );
                followers.push(Follower {
                    subscription: subscription.clone(),
                    audience: destination.audience,
                });
            }
        }
        (followers, news)
    }

    /// Marks their destinations as due.
    pub fn save_rides(&mut self, changed: &[RideNews], now: Timestamp) {
        for row in self.destinations.iter_mut().filter(|_| !changed.is_empty()) {
            for news in changed {
                let Destination {
                    subscriptions,
                    rides,
                    ..
                } = &mut row.destination;
                if subscriptions.iter().any(|it| it.id == news.subscription) {
                    rides.retain(|it| {
                        (&it.subscription, &it.key) != (&news.subscription, &news.key)
                    });
                    rides.push(news.clone());
                    row.mark_due(Some(now));
                }
            }
        }
    }

    /// Replaces a subscription's keys, as an edit in chat or the API does.
    pub fn edit_subscription(&mut self, id: &str, edit: impl Fn(&mut Spec), now: Timestamp) {
        for row in &mut self.destinations {
            let mut all = row.destination.subscriptions.iter_mut();
            if let Some(subscription) = all.find(|it| it.id == id) {
                edit(&mut subscription.spec);
                row.mark_due(Some(now));
            }
        }
    }

    pub fn note_trip_feed(&mut self, operator: &str) {
        self.edit_operator(operator, false, |view| view.has_trip_feed = true);
    }

    pub fn has_unannounced(&self) -> bool {
        self.has_unannounced
    }

    /// Marks the destinations as due if there is news.
    pub fn announce(&mut self, now: Timestamp) {
        if std::mem::take(&mut self.has_unannounced) {
            for row in &mut self.destinations {
                row.mark_due(Some(now));
            }
        }
    }

    /// A report is owed with no news, so its destination must be planned once to learn when.
    pub fn mark_reporting_as_due(&mut self, now: Timestamp) {
        for row in &mut self.destinations {
            let subscriptions = &row.destination.subscriptions;
            if subscriptions.iter().any(|it| it.spec.report_at.is_some()) {
                row.mark_due(Some(now));
            }
        }
    }

    pub fn next_due(&self, among: Among) -> Option<Timestamp> {
        self.destinations
            .iter()
            .filter_map(|row| row.waiting_since(among))
            .min()
    }

    pub fn claim(&mut self, limit: usize, among: Among, now: Timestamp) -> Vec<Claim> {
        let rows = self.destinations.iter_mut();
        let is_due = |row: &&mut Row| row.waiting_since(among).is_some_and(|since| since <= now);
        let mut due = Vec::from_iter(rows.filter(is_due));
        due.sort_by_key(|row| row.not_before.is_some());
        due.into_iter().take(limit).map(Row::claim).collect()
    }

    pub fn release_all_but(&mut self, working_on: &[String], now: Timestamp) {
        for row in &mut self.destinations {
            if row.is_claimed && !working_on.contains(&row.destination.id) {
                row.is_claimed = false;
                row.epoch += 1;
                row.due_at = Some(now);
            }
        }
    }

    /// False if the claim is no longer the writer's.
    pub fn record(&mut self, progress: &Progress) -> bool {
        let mut rows = self.destinations.iter_mut();
        let row = rows.find(|row| row.destination.id == progress.destination);
        let owned = row.filter(|row| row.epoch == progress.epoch);
        owned.map(|row| row.record(progress)).is_some()
    }

    /// An ended incident is planned only while some thread about it is unfinished, and a finished
    /// thread is kept only while its incident could reopen.
    pub fn forget_what_is_over(&mut self) {
        let threads = self
            .destinations
            .iter()
            .flat_map(|row| row.destination.threads.values());
        let unfinished: HashSet<&String> = threads
            .filter(|thread| !thread.done)
            .map(|thread| &thread.incident)
            .collect();
        for view in self.world.values_mut() {
            let incidents = &mut Arc::make_mut(view).incidents;
            incidents.retain(|id, incident| incident.ended_at.is_none() || unfinished.contains(id));
        }
        let could_reopen = |thread: &Thread| {
            let ledger = self.ledgers.get(&thread.operator);
            ledger.is_some_and(|ledger| ledger.incidents.contains_key(&thread.incident))
        };
        for row in &mut self.destinations {
            row.destination
                .threads
                .retain(|_, thread| !thread.done || could_reopen(thread));
        }
    }
}
