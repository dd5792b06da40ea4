//! Which message about a rider's own train is owed, from the stored news and the ride's thread.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::confirm::{RideNews, Trouble};
use super::prospect::Prospect;
use super::watch::{self, AROUND_A_REPORT, NotWatched, THREAD_PREFIX, Watch, Watches};
use crate::commute::message::{Plan, ThreadChange};
use crate::commute::rider::Rider;
use crate::commute::situation::{Audience, Destination, Situation};
use crate::commute::thread::{Thread, Told};

const BETWEEN_NOTIFICATIONS: SignedDuration = SignedDuration::from_mins(10);
/// One failed poll is not worth an edit.
pub(super) const SHOW_STALE_AFTER: SignedDuration = SignedDuration::from_secs(90);

/// What a rider was last told of their train.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ToldTrip {
    pub trouble: Trouble,
    /// Set if it was told as cancelled.
    pub cancelled: Option<CancelledTrip>,
    /// The thread's first message is itself a reply, in an incident's thread.
    pub is_reply: bool,
    /// How often the ride has been told as recovered.
    pub recoveries: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CancelledTrip {
    /// Its id.
    pub trip: String,
    /// When it was to leave the rider's stop.
    pub due: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TripReason {
    NotWatched(NotWatched),
    Paused(Timestamp),
    /// No ride is open, or none has lost this much in two polls running.
    NothingToTell(SignedDuration),
    /// An alert has said that the train is cancelled.
    ToldByAlert,
    /// Nothing worth a message has changed since the notification at this time.
    UpToDate(Timestamp),
    /// The news waits for the least time between notifications.
    HeldUntil(Timestamp),
    NoLiveTimes,
    Over,
    Disrupted,
    Recovered,
}

/// What a plan concludes about one subscription's train. `why` puts it into words.
pub struct TripFinding<'a> {
    pub news: Option<&'a RideNews>,
    pub reason: TripReason,
}

/// One ride's news for one destination.
pub(super) struct Notice<'a> {
    pub situation: Situation<'a>,
    pub riders: &'a [Rider<'a>],
    pub watch: Watch,
    pub news: &'a RideNews,
    pub thread: Thread,
}

/// `riders` are those of one subscription.
fn notices<'a>(situation: Situation<'a>, riders: &'a [Rider<'a>]) -> Vec<Notice<'a>> {
    let Destination { rides, threads, .. } = situation.destination;
    let is_own = |news: &RideNews| riders.first().is_some_and(|it| it.id == news.subscription);
    if !rides.iter().any(is_own) {
        return Vec::new();
    }
    // News of a ride that has since been moved, skipped or paused has no watch.
    let watches = Watches::of(riders, situation.destination.audience).near;
    let notice = |watch: Watch| {
        let news = rides.iter().find(|it| is_own(it) && it.key == watch.key)?;
        let blank = || Thread::new(&watch.legs[0].operator, &watch.key);
        Some(Notice {
            situation,
            riders,
            news,
            thread: threads.get(&watch.key).cloned().unwrap_or_else(blank),
            watch,
        })
    };
    watches.into_iter().filter_map(notice).collect()
}

/// `riders` are those of all the destination's subscriptions, one after another.
pub fn plan(situation: Situation, riders: &[Rider], plan: &mut Plan) {
    let subscriptions = riders.chunk_by(|a, b| a.id == b.id);
    let mut all = Vec::from_iter(subscriptions.flat_map(|own| notices(situation, own)));
    // Of two subscriptions that hold the same ride, the one that tells sooner speaks for both.
    all.sort_by_key(|it| {
        (
            it.watch.key.clone(),
            it.watch.late.unwrap_or(SignedDuration::MAX),
        )
    });
    all.dedup_by(|a, b| a.watch.key == b.watch.key);
    for notice in all {
        // A report may just have told of it.
        let mut planned = plan.messages.iter().flat_map(|message| &message.threads);
        if !planned.any(|change| change.after.incident == notice.watch.key) {
            notice.plan(plan);
        }
    }
    for (key, thread) in &situation.destination.threads {
        let expires = thread.told.as_ref().and_then(|told| told.last_end);
        if key.starts_with(THREAD_PREFIX) && expires < Some(situation.now) {
            // A thread with nothing told is deleted.
            plan.notes.push(Thread::new(&thread.operator, key));
        }
    }
}

pub fn explain<'a>(situation: Situation<'a>, riders: &'a [Rider<'a>]) -> TripFinding<'a> {
    let without_news = |reason| TripFinding { news: None, reason };
    let late = match watch::check(riders, situation.destination.audience) {
        Ok(late) => late,
        Err(cause) => return without_news(TripReason::NotWatched(cause)),
    };
    if let Some(end) = riders[0].paused_until(situation.now) {
        return without_news(TripReason::Paused(end));
    }
    let notices = notices(situation, riders);
    match notices.iter().max_by_key(|notice| notice.news.at) {
        Some(latest) => TripFinding {
            news: Some(latest.news),
            reason: latest.decide(late),
        },
        None => without_news(TripReason::NothingToTell(late)),
    }
}

/// The train for the report that is due at `at`. Trouble that the report tells is not told again.
pub fn for_report(
    situation: Situation,
    riders: &[Rider],
    at: Timestamp,
) -> Option<(Prospect, Option<ThreadChange>)> {
    let is_fresh = |notice: &Notice| {
        notice.news.at >= at - AROUND_A_REPORT
            && notice.news.stale_since.is_none()
            && notice.news.prospect.ends() >= situation.now
    };
    let fresh = notices(situation, riders).into_iter().filter(is_fresh);
    let notice = fresh.min_by_key(|notice| notice.watch.occurrence.start)?;
    let prospect = &notice.news.prospect;
    let is_trouble = |late| prospect.trouble().reaches(late);
    let is_for_people = situation.destination.audience != Audience::Machine;
    let is_untold = is_for_people && notice.thread.told.is_none();
    let change = (is_untold && notice.watch.late.is_some_and(is_trouble)).then(|| ThreadChange {
        before: notice.thread.clone(),
        after: notice.thread_after(false, false),
    });
    Some((prospect.clone(), change))
}

/// False if only an alert has told of the train.
pub(super) fn has_been_heard(thread: &Thread) -> bool {
    thread.notified > 0 || thread.unconfirmed
}

impl Notice<'_> {
    fn plan(&self, plan: &mut Plan) {
        let Some(late) = self.watch.late else {
            return;
        };
        let mut thread = self.thread.clone();
        match self.decide(late) {
            TripReason::HeldUntil(at) => plan.look_again_by(Some(at)),
            TripReason::NoLiveTimes if self.shown_stale_since().is_none() => {
                plan.look_again_by(self.news.stale_since.map(|at| at + SHOW_STALE_AFTER));
            }
            TripReason::ToldByAlert => {
                thread = self.thread_after(false, false);
                thread.notified = self.thread.notified;
                plan.notes.push(thread.clone());
            }
            reason @ (TripReason::Disrupted | TripReason::Recovered) => {
                let message = self.notification(reason == TripReason::Recovered, late);
                thread = message.threads[0].after.clone();
                plan.messages.push(message);
            }
            TripReason::NothingToTell(_) if thread.told.is_some() && !has_been_heard(&thread) => {
                plan.notes
                    .push(Thread::new(&thread.operator, &thread.incident));
            }
            _ => {}
        }
        plan.messages.extend(self.edit(thread, late));
    }

    fn decide(&self, late: SignedDuration) -> TripReason {
        let now = self.situation.now;
        let prospect = &self.news.prospect;
        let Some(confirmed) = self.news.confirmed.filter(|_| self.news.is_open) else {
            return TripReason::NothingToTell(late);
        };
        if self.news.stale_since.is_some() {
            return TripReason::NoLiveTimes;
        }
        if now > prospect.ends() {
            return TripReason::Over;
        }
        let current = prospect.trouble();
        let is_bad = confirmed.reaches(late) && current.reaches(late);
        let is_good = confirmed.is_over(late) && current.is_over(late);
        let disrupted = match self.was_told_by_an_alert() {
            true => TripReason::ToldByAlert,
            false => TripReason::Disrupted,
        };
        let told = self.thread.told.as_ref();
        let Some((told, trip)) = told.and_then(|told| Some((told, told.trip.as_ref()?))) else {
            return if is_bad {
                disrupted
            } else {
                TripReason::NothingToTell(late)
            };
        };
        let up_to_date = TripReason::UpToDate(told.at);
        let not_before = told.at + BETWEEN_NOTIFICATIONS;
        let in_turn = |reason| {
            if now < not_before {
                TripReason::HeldUntil(not_before)
            } else {
                reason
            }
        };
        let has_left = prospect.own().leaves() <= now;
        let grew = |it: Trouble| it.lost() >= trip.trouble.lost() + late;
        let shrank = |it: Trouble| it.lost() + late <= trip.trouble.lost();
        let runs_after_all = trip.trouble.is_missing && !confirmed.is_missing;

        if is_good {
            // The alert's own all-clear tells whoever heard only of that.
            let knows = told.cleared && !self.thread.unconfirmed;
            return match trip.recoveries {
                _ if !has_been_heard(&self.thread) => TripReason::NothingToTell(late),
                _ if knows || has_left => up_to_date,
                0 => TripReason::Recovered,
                _ => in_turn(TripReason::Recovered),
            };
        }
        if self.thread.unconfirmed || (current.is_missing && !trip.trouble.is_missing) {
            return disrupted;
        }
        let is_worse = (told.cleared && is_bad) || (grew(confirmed) && grew(current));
        let is_better = runs_after_all || (shrank(confirmed) && shrank(current));
        if is_worse || (is_better && !has_left) {
            return in_turn(TripReason::Disrupted);
        }
        up_to_date
    }

    /// The trip's id and when it was due, if it is cancelled.
    pub(super) fn cancelled(&self) -> Option<(&str, Timestamp)> {
        let own = &self.news.prospect.legs.first()?.planned;
        let due = own
            .times
            .scheduled
            .filter(|_| own.times.state.is_cancelled())?;
        Some((&own.trip, due))
    }

    pub(super) fn told_trip(&self) -> Option<&ToldTrip> {
        self.thread.told.as_ref()?.trip.as_deref()
    }

    pub(super) fn thread_after(&self, is_recovered: bool, is_reply: bool) -> Thread {
        let recoveries = self.told_trip().map_or(0, |told| told.recoveries);
        let mut thread = self.thread.clone();
        thread.record(Told {
            at: self.situation.now,
            subscriptions: vec![self.news.subscription.clone()],
            last_end: Some(self.watch.expires()),
            cleared: is_recovered,
            trip: Some(Box::new(ToldTrip {
                trouble: self.news.prospect.trouble(),
                cancelled: self.cancelled().map(|(id, due)| CancelledTrip {
                    trip: id.to_owned(),
                    due,
                }),
                is_reply,
                recoveries: recoveries + u32::from(is_recovered),
            })),
            ..Told::default()
        });
        thread
    }
}
