//! Judges the rides that start with one operator. For each poll, call `operators_near`, load their
//! schedules, call `wanted_feeds`, poll those, and call `judge`.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Weak};

use jiff::{SignedDuration, Timestamp};

use super::cancellations::boards;
use super::confirm::RideNews;
use super::tracker::Tracker;
use super::watch::Watches;
use crate::commute::rider::Rider;
use crate::commute::situation::{Audience, World};
use crate::commute::subscription::Subscription;
use crate::live::{LiveByOperator, Stage, StageKey};
use crate::transit::{Network, Schedule, Zone};

/// So that the watches of a subscription whose next ride is far off are still renewed.
const LOOK_AGAIN_WITHIN: SignedDuration = SignedDuration::from_hours(12);

#[derive(Clone, Debug, PartialEq)]
pub struct Follower {
    pub subscription: Subscription,
    pub audience: Audience,
}

#[derive(Default)]
pub struct Judge {
    followed: Vec<Followed>,
    /// Those of all the followers' legs.
    operators: BTreeSet<String>,
    /// By operator, what the watches were made from.
    views: HashMap<String, (Weak<Network>, Zone, bool)>,
    /// By operator, what the courses were made from.
    schedules: HashMap<String, Weak<Schedule>>,
    stages: HashMap<StageKey, Arc<Stage>>,
}

struct Followed {
    follower: Follower,
    trackers: Vec<Tracker>,
    /// Stored news that no tracker holds.
    stored: Vec<RideNews>,
    look_again: Timestamp,
}

impl Judge {
    /// Replaces the followers. One that was followed before keeps what is known of its rides.
    pub fn follow(&mut self, followers: Vec<Follower>, stored: Vec<RideNews>) {
        let by_id = |it: Followed| (it.follower.subscription.id.clone(), it);
        let mut known: HashMap<String, Followed> = self.followed.drain(..).map(by_id).collect();
        let mut news: HashMap<String, Vec<RideNews>> = HashMap::new();
        for each in stored {
            news.entry(each.subscription.clone())
                .or_default()
                .push(each);
        }
        self.operators.clear();
        for follower in followers {
            let Subscription { id, spec, .. } = &follower.subscription;
            if !spec.has_timed_ride() {
                continue;
            }
            self.operators.extend(spec.operators().cloned());
            let before = known.remove(id);
            let unchanged = before.as_ref().filter(|it| it.follower == follower);
            self.followed.push(Followed {
                look_again: unchanged.map_or(Timestamp::MIN, |it| it.look_again),
                trackers: before.map(|it| it.trackers).unwrap_or_default(),
                stored: news.remove(id).unwrap_or_default(),
                follower,
            });
        }
    }

    /// Those that `world` must hold.
    pub fn operators(&self) -> &BTreeSet<String> {
        &self.operators
    }

    /// Those of the rides that may be open now.
    pub fn operators_near(&mut self, world: &World, now: Timestamp) -> BTreeSet<String> {
        let has_changed = self.note_views(world);
        for followed in &mut self.followed {
            if has_changed || now >= followed.look_again {
                followed.renew_watches(world, now);
            }
            followed.trackers.retain(|it| it.may_be_open(now));
        }
        self.stages.retain(|_, stage| Arc::strong_count(stage) > 1);
        self.operators_of(|_| true)
    }

    /// The operators whose trip feeds an open watch needs. `live` needs only their schedules.
    pub fn wanted_feeds(
        &mut self,
        world: &World,
        live: &LiveByOperator,
        now: Timestamp,
    ) -> BTreeSet<String> {
        self.find_courses(world, live, now);
        let mut wanted = self.operators_of(|tracker| tracker.purpose(now).is_some());
        wanted.retain(|id| world.get(id).is_some_and(|it| it.has_trip_feed));
        wanted
    }

    /// Gives the news that has changed, which is to be stored.
    pub fn judge(&mut self, world: &World, live: &LiveByOperator, now: Timestamp) -> Vec<RideNews> {
        self.find_courses(world, live, now);
        let boards = boards(world, live, now);
        let mut changed = Vec::new();
        for followed in &mut self.followed {
            let id = &followed.follower.subscription.id;
            for tracker in &mut followed.trackers {
                changed.extend(tracker.judge(id, &boards, now));
            }
        }
        changed
    }

    fn operators_of(&self, counts: impl Fn(&Tracker) -> bool) -> BTreeSet<String> {
        let trackers = self.followed.iter().flat_map(|it| &it.trackers);
        let legs = trackers
            .filter(|it| counts(it))
            .flat_map(|it| &it.watch.legs);
        let mut ids = BTreeSet::new();
        ids.extend(legs.map(|leg| &leg.operator));
        ids.into_iter().cloned().collect()
    }

    /// Says whether any operator has another network, zone or trip feed than before.
    fn note_views(&mut self, world: &World) -> bool {
        let mut has_changed = false;
        for view in self.operators.iter().filter_map(|id| world.get(id)) {
            let network = Arc::downgrade(&view.network);
            let is_same = self
                .views
                .get(&view.id)
                .is_some_and(|(own, zone, has_feed)| {
                    own.ptr_eq(&network) && *zone == view.zone && *has_feed == view.has_trip_feed
                });
            has_changed |= !is_same;
            let seen = (network, view.zone.clone(), view.has_trip_feed);
            self.views.insert(view.id.clone(), seen);
        }
        has_changed
    }

    fn find_courses(&mut self, world: &World, live: &LiveByOperator, now: Timestamp) {
        let mut has_changed = false;
        for (id, live) in live {
            let schedule = Arc::downgrade(&live.schedule);
            let before = self.schedules.insert(id.clone(), schedule.clone());
            has_changed |= before.is_some_and(|before| !before.ptr_eq(&schedule));
        }
        if has_changed {
            self.stages.clear();
        }
        let boards = boards(world, live, now);
        for tracker in self.followed.iter_mut().flat_map(|it| &mut it.trackers) {
            // A course names trips by their place in one schedule.
            if has_changed {
                tracker.forget_course();
            }
            tracker.find_course(&boards, |key| {
                let stage = self.stages.entry(key);
                (stage.or_insert_with_key(|key| Stage::new(key.clone()).into())).clone()
            });
        }
    }
}

impl Followed {
    fn renew_watches(&mut self, world: &World, now: Timestamp) {
        let riders = Rider::all_of(&self.follower.subscription, world, now);
        let watches = Watches::of(&riders, self.follower.audience);
        let at_the_latest = now + LOOK_AGAIN_WITHIN;
        self.look_again = watches
            .look_again
            .map_or(at_the_latest, |at| at.min(at_the_latest));
        let mut before = std::mem::take(&mut self.trackers);
        for watch in watches.near {
            let same = before.extract_if(.., |it| it.watch.key == watch.key).next();
            let stored = self.stored.extract_if(.., |it| it.key == watch.key).next();
            self.trackers.push(match same {
                Some(tracker) => tracker.with_watch(watch),
                None => Tracker::new(watch, stored),
            });
        }
        // A ride that is paused or skipped may be taken up again, and its news is still stored.
        self.stored
            .extend(before.into_iter().filter_map(|it| it.into_news(now)));
    }
}
