//! Which message about a rider's own train is owed, from the stored news and the ride's thread.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::cancellations::cancels;
use super::confirm::{RideNews, Trouble};
use super::prospect::Prospect;
use super::watch::{self, AROUND_A_REPORT, NotWatched, THREAD_PREFIX, Watch, Watches};
use crate::commute::matches::{Match, Matches};
use crate::commute::message::{Message, Placement, Plan, Subject, ThreadChange, TripNotice};
use crate::commute::reason::Kind;
use crate::commute::rider::Rider;
use crate::commute::situation::{Audience, Destination, Situation};
use crate::commute::thread::{Thread, Told};
use crate::incident::{Incident, Tracked};
use crate::transit::Period;

const BETWEEN_NOTIFICATIONS: SignedDuration = SignedDuration::from_mins(10);
/// One failed poll is not worth an edit.
const SHOW_STALE_AFTER: SignedDuration = SignedDuration::from_secs(90);

/// What a rider was last told of their train.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ToldTrip {
    pub trouble: Trouble,
    /// The trip's id and when it was due, if it was told as cancelled.
    pub cancelled: Option<(String, Timestamp)>,
    /// The thread's first message is itself a reply, in an incident's thread.
    pub is_reply: bool,
    /// How often the ride has been told as recovered.
    pub recoveries: u32,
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
struct Notice<'a> {
    situation: Situation<'a>,
    riders: &'a [Rider<'a>],
    watch: Watch,
    news: &'a RideNews,
    thread: Thread,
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
    for own in riders.chunk_by(|a, b| a.id == b.id) {
        for notice in notices(situation, own) {
            // Two subscriptions may hold the same ride, and a report may just have told of it.
            let mut planned = plan.messages.iter().flat_map(|message| &message.threads);
            if !planned.any(|change| change.after.incident == notice.watch.key) {
                notice.plan(plan);
            }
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

/// Whether these alerts only cancel trains that the rider's own threads have told as cancelled.
pub fn were_told_as_trips(destination: &Destination, plan: &Plan, matches: &Matches) -> bool {
    let planned = plan.messages.iter().flat_map(|message| &message.threads);
    let threads = destination
        .threads
        .values()
        .chain(planned.map(|it| &it.after));
    let heard = threads.filter(|thread| has_been_heard(thread));
    let told = heard.filter_map(|it| Some((&it.operator, it.told.as_ref()?.trip.as_ref()?)));
    let cancelled = told.filter_map(|(operator, told)| Some((operator, told.cancelled.as_ref()?)));
    let cancelled = Vec::from_iter(cancelled);
    let was_told = |Match { rider, tracked, .. }: &Match| {
        let reach = rider.reach_of(tracked);
        let parts = reach.parts.iter();
        let mut touching = parts.filter(|it| rider.is_touched_by(it, &tracked.alert).is_ok());
        touching.all(|part| {
            cancelled.iter().any(|(operator, (id, due))| {
                **operator == rider.operator.id
                    && cancels(tracked, part, rider.operator, (id, *due))
            })
        })
    };
    !cancelled.is_empty() && matches.iter().all(was_told)
}

/// False if only an alert has told of the train.
fn has_been_heard(thread: &Thread) -> bool {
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
    fn cancelled(&self) -> Option<(&str, Timestamp)> {
        let own = &self.news.prospect.legs.first()?.promised;
        let due = own
            .times
            .scheduled
            .filter(|_| own.times.state.is_cancelled())?;
        Some((&own.trip, due))
    }

    /// The open incidents on this ride that the destination was told of, and their threads.
    fn told_incidents(&self) -> impl Iterator<Item = (&Rider<'_>, &Incident, &Thread)> {
        let way = self.watch.occurrence.way;
        let riders = self.riders.iter().filter(move |rider| rider.way == way);
        riders.flat_map(|rider| {
            let threads = self.situation.destination.threads.values();
            threads.filter_map(move |thread| {
                thread.told.as_ref().filter(|told| !told.cleared)?;
                let incident = rider.operator.incidents.get(&thread.incident)?;
                Some((rider, incident.as_ref(), thread))
            })
        })
    }

    /// A program asked for both kinds of event, and gets both.
    fn was_told_by_an_alert(&self) -> bool {
        let is_for_people = self.situation.destination.audience != Audience::Machine;
        let Some(train) = self.cancelled().filter(|_| is_for_people) else {
            return false;
        };
        self.told_incidents().any(|(rider, incident, _)| {
            incident.live().any(|tracked| {
                let reach = rider.reach_of(tracked);
                let mut parts = reach.parts.iter();
                parts.any(|part| cancels(tracked, part, rider.operator, train))
            })
        })
    }

    /// That of the incident, told last, which could be the cause.
    fn incident_thread(&self) -> Option<&Thread> {
        let prospect = &self.news.prospect;
        let starts = prospect.own().scheduled.unwrap_or(self.news.at);
        let ride = Period::between(
            self.news.at.min(starts),
            prospect.arrival().unwrap_or(starts),
        );
        let touches = |rider: &Rider, tracked: &Tracked| {
            tracked.alert.importance.might_change_plans()
                && tracked.impact().any(|impact| impact.overlaps(ride))
                && rider.overlap(tracked).is_ok()
        };
        let causes = self.told_incidents().filter(|(rider, incident, thread)| {
            thread.root.is_some() && incident.live().any(|it| touches(rider, it))
        });
        let threads = causes.map(|(_, _, thread)| thread);
        threads.max_by_key(|thread| thread.told.as_ref().map(|told| told.at))
    }

    fn told_trip(&self) -> Option<&ToldTrip> {
        self.thread.told.as_ref()?.trip.as_deref()
    }

    fn thread_after(&self, is_recovered: bool, is_reply: bool) -> Thread {
        let recoveries = self.told_trip().map_or(0, |told| told.recoveries);
        let mut thread = self.thread.clone();
        thread.record(Told {
            at: self.situation.now,
            subscriptions: vec![self.news.subscription.clone()],
            last_end: Some(self.watch.expires()),
            cleared: is_recovered,
            trip: Some(Box::new(ToldTrip {
                trouble: self.news.prospect.trouble(),
                cancelled: self.cancelled().map(|(id, due)| (id.to_owned(), due)),
                is_reply,
                recoveries: recoveries + u32::from(is_recovered),
            })),
            ..Told::default()
        });
        thread
    }

    fn notification(&self, is_recovered: bool, late: SignedDuration) -> Message {
        // Neither Slack nor Teams has replies to a reply.
        let is_reply = self.told_trip().is_some_and(|told| told.is_reply);
        let own_root = self.thread.root.as_ref().filter(|_| !is_reply);
        let beside = self.incident_thread().filter(|_| own_root.is_none());
        let placement = match own_root.or(beside.and_then(|it| it.root.as_ref())) {
            Some(root) => Placement::Reply {
                root: root.clone(),
                broadcast: true,
            },
            None => Placement::TopLevel,
        };
        let mut after = self.thread_after(is_recovered, beside.is_some());
        if own_root.is_none() {
            // This message becomes the one that is edited.
            after.root = None;
            after.shown = Some(self.appearance());
        }
        let mut message = self.message(Kind::Trip, placement, late, [self.thread.clone(), after]);
        if let Subject::Trip(notice) = &mut message.subject {
            notice.is_update = self.thread.notified > 0;
            notice.beside = beside.cloned();
        }
        message
    }

    fn edit(&self, thread: Thread, late: SignedDuration) -> Option<Message> {
        let shown = Some(self.appearance());
        let root = thread.root.clone().filter(|_| thread.shown != shown)?;
        let after = Thread {
            shown,
            ..thread.clone()
        };
        Some(self.message(Kind::Edit, Placement::Edit { root }, late, [thread, after]))
    }

    fn shown_stale_since(&self) -> Option<Timestamp> {
        let is_lasting = |since: &Timestamp| *since + SHOW_STALE_AFTER <= self.situation.now;
        self.news.stale_since.filter(is_lasting)
    }

    fn appearance(&self) -> u64 {
        let shown = (&self.news.prospect, self.shown_stale_since());
        xxh3_64(&serde_json::to_vec(&shown).unwrap_or_default())
    }

    fn message(
        &self,
        kind: Kind,
        placement: Placement,
        late: SignedDuration,
        [before, after]: [Thread; 2],
    ) -> Message {
        let rider = &self.riders[0];
        let troubles = [self.news.confirmed, Some(self.news.prospect.trouble())];
        let notice = TripNotice {
            news: RideNews {
                stale_since: self.shown_stale_since(),
                ..self.news.clone()
            },
            name: rider.spec.name.clone(),
            zone: rider.zone.clone(),
            is_recovered: troubles.into_iter().flatten().all(|it| it.is_over(late)),
            is_update: false,
            beside: None,
        };
        Message {
            kind,
            at: self.situation.now,
            placement,
            subject: Subject::Trip(Box::new(notice)),
            threads: vec![ThreadChange { before, after }],
        }
    }
}
