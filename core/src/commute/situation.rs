//! Everything that a plan is made from.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use jiff::Timestamp;

use super::account::HeldAccount;
use super::filter::Filter;
use super::interest;
use super::leg::Leg;
use super::resolved::Resolved;
use super::rider::Rider;
use super::routine::Way;
use super::subscription::{Spec, Subscription};
use super::thread::Thread;
use super::trains::RideNews;
use super::way_round::WayFinder;
use crate::incident::Incident;
use crate::transit::{Network, SeenRoutes, Zone};

/// What kind of reader is at the other end, and what the channel can do for them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Audience {
    /// People, where messages can be answered and edited.
    Threaded,
    /// People, where a message is sent and that is that.
    #[default]
    Flat,
    /// People, where a message takes the place of the last one about its incident, as on a phone.
    Replacing,
    /// People, where messages can be answered and never edited, as in mail.
    Replying,
    /// A program.
    Machine,
}

impl Audience {
    /// Whether each message is read without the earlier ones in view. Such a channel does not name
    /// its messages, so we do.
    pub fn reads_each_alone(self) -> bool {
        matches!(self, Self::Replacing | Self::Replying)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Destination {
    pub id: String,
    pub audience: Audience,
    /// It hears of every operator's failing feed, and sooner than riders do.
    pub admin: bool,
    /// For an admin, the accounts in which sending is held.
    pub held_accounts: Vec<HeldAccount>,
    pub subscriptions: Vec<Subscription>,
    /// By incident.
    pub threads: BTreeMap<String, Thread>,
    pub muted: BTreeSet<String>,
    /// What the operators' owners have stored of its subscriptions' own trains.
    pub rides: Vec<RideNews>,
    /// By subscription, the keys that the store has for marking it due.
    pub interests: BTreeMap<String, Vec<String>>,
}

#[derive(Clone, Debug, Default)]
pub struct OperatorView {
    pub id: String,
    pub name: String,
    pub zone: Zone,
    /// Neither the file nor a timetable names its zone. `zone` is then UTC, which serves to show
    /// times, and never to read them.
    pub lacks_zone: bool,
    /// Empty when there is no timetable.
    pub network: Arc<Network>,
    /// A timetable is configured, and has not been loaded yet.
    pub awaits_network: bool,
    /// Since when its timetable has not loaded, or has been left out of the file. An earlier one
    /// may still be in use.
    pub timetable_failing_since: Option<Timestamp>,
    /// An attempt to load it has ended in an error, and is not just slow.
    pub has_timetable_error: bool,
    pub has_trip_feed: bool,
    /// It has no feed of alerts, so only live times can say that a ride is all right.
    pub has_no_alerts: bool,
    /// It keeps some agencies of a shared feed, and needs its timetable to tell their alerts.
    pub has_agencies: bool,
    pub seen_routes: Arc<SeenRoutes>,
    pub failing_since: Option<Timestamp>,
    /// Its feed answers, but the feed's own clock has stood still since then.
    pub frozen_since: Option<Timestamp>,
    /// No replica polls it, as when it has left the file.
    pub is_unwatched: bool,
    /// Its feed has never been polled, its poll is minutes overdue, as after a start, or what polls
    /// find cannot be stored.
    pub awaits_poll: bool,
    pub way_finder: WayFinder,
    /// Every open incident, and the ended ones that a thread may still need. By id.
    pub incidents: BTreeMap<String, Arc<Incident>>,
}

impl OperatorView {
    /// The zone that a subscription's windows, pause and briefing are in, if one is known.
    pub fn zone_of<'a>(&'a self, spec: &'a Spec) -> Option<&'a Zone> {
        let own = (!self.lacks_zone).then_some(&self.zone);
        spec.timezone.as_ref().or(own)
    }

    /// A leg's names as this operator's ids.
    pub fn filter(&self, leg: &Leg, way: Way, resolved: Resolved) -> Filter {
        let filter = Filter::of(leg, way, resolved, &self.network);
        filter.with_ids_as_names(&self.network, &self.seen_routes)
    }

    /// Its timetable or its first poll is still to come, and neither has failed.
    pub fn is_starting(&self) -> bool {
        let awaits_timetable = self.awaits_network && !self.has_timetable_error;
        awaits_timetable || (self.awaits_poll && self.failing_since.is_none())
    }

    /// Whether its alerts have stopped coming.
    pub fn is_out_of_reach(&self) -> bool {
        self.failing_since.is_some() || self.frozen_since.is_some() || self.is_unwatched
    }

    pub fn note_routes<'a>(&mut self, ids: impl IntoIterator<Item = &'a str>) {
        for id in ids {
            if !self.seen_routes.contains(id) {
                Arc::make_mut(&mut self.seen_routes).add(id);
            }
        }
    }

    /// Whether a subscription may miss alerts because there is no timetable. A route that the feed
    /// has named is followed without one, and only a ride cannot do without one altogether.
    pub fn lacks_timetable_for(&self, leg: &Leg, filter: &Filter) -> bool {
        if self.awaits_network {
            self.has_agencies || leg.has_stops() || !filter.unseen_routes.is_empty()
        } else {
            leg.ride().is_some() && self.network.stops.is_empty()
        }
    }
}

/// By operator id.
pub type World = HashMap<String, Arc<OperatorView>>;

#[derive(Clone, Copy)]
pub struct Situation<'a> {
    pub destination: &'a Destination,
    pub world: &'a World,
    pub now: Timestamp,
}

/// What is stored with a subscription's legs, when a plan finds it out of date.
#[derive(Clone, Debug, PartialEq)]
pub struct LegUpdate {
    pub subscription: String,
    pub interest: Vec<String>,
    pub resolved: Vec<Resolved>,
    /// Its routes have changed, so an alert on a new one may not have marked it as due.
    pub may_have_missed_news: bool,
}

/// A new timetable can change the ids that a leg's names stand for, and so the routes it follows.
pub fn leg_updates(situation: Situation) -> Vec<LegUpdate> {
    let subscriptions = situation.destination.subscriptions.iter();
    subscriptions
        .filter_map(|subscription| leg_update(situation, subscription))
        .collect()
}

fn leg_update(situation: Situation, subscription: &Subscription) -> Option<LegUpdate> {
    let stored = situation.destination.interests.get(&subscription.id)?;
    let riders = Rider::all_of(subscription, situation.world, situation.now);
    let out = riders.iter().filter(|rider| rider.way == Way::Out);
    let mut resolved = Vec::from_iter(out.map(|rider| rider.filter.resolved.clone()));
    if resolved.len() != subscription.spec.legs.len() {
        return None;
    }
    if resolved.iter().all(Resolved::is_empty) {
        resolved.clear();
    }
    let mut keys = interest::of_riders(&riders);
    if keys != *stored && has_open_thread(situation.destination, &subscription.id) {
        // An all-clear may be owed on a route that the leg no longer follows.
        keys = interest::union(&keys, stored);
    }
    let keys_changed = keys != *stored;
    (keys_changed || resolved != subscription.resolved).then(|| LegUpdate {
        subscription: subscription.id.clone(),
        interest: keys,
        resolved,
        may_have_missed_news: keys_changed && !interest::is_any(stored),
    })
}

fn has_open_thread(destination: &Destination, subscription: &String) -> bool {
    let open = destination.threads.values().filter(|thread| !thread.done);
    open.filter_map(|thread| thread.told.as_ref())
        .any(|told| told.subscriptions.contains(subscription))
}
