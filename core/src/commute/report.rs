//! The message before leaving, which says how the ride stands also when all is well.

use jiff::{SignedDuration, Timestamp, ToSpan};

use super::message::{Message, Placement, Plan, Subject, ThreadChange};
use super::reason::Kind;
use super::rider::Rider;
use super::routine::{Occurrence, Way};
use super::situation::Situation;
use super::subscription::Subscription;
use super::thread::{Thread, Told};
use super::{trains, verdict};
use crate::transit::Period;

/// A report that could not be sent for this long is left out.
const LATEST: SignedDuration = SignedDuration::from_hours(1);
const WAIT_FOR_POLL: SignedDuration = SignedDuration::from_secs(5);
const LONGEST_WAIT_FOR_POLL: SignedDuration = SignedDuration::from_mins(5);
const DAYS_AHEAD: usize = 400;
/// What has been said is kept in a thread like an incident's, under this and the subscription's id.
const THREAD_PREFIX: &str = "report:";

/// `riders` are those of one subscription.
pub fn plan(situation: Situation, riders: &[Rider], plan: &mut Plan) {
    let now = situation.now;
    let Some(first) = riders.first().filter(|it| it.spec.report_at.is_some()) else {
        return;
    };
    let key = format!("{THREAD_PREFIX}{}", first.id);
    let before = situation.destination.threads.get(&key).cloned();
    let before = before.unwrap_or_else(|| Thread::new(&first.operator.id, &key));
    let confirmed = before.told.as_ref().filter(|_| !before.unconfirmed);
    let last_sent = confirmed.map(|told| told.at);
    let is_unsent = |at: Timestamp| at + LATEST > now && Some(at) > last_sent;
    let mut due = reports(first).filter(|(at, _)| is_unsent(*at));
    let Some((at, travels)) = due.next() else {
        return;
    };
    if at > now {
        return plan.look_again_by(Some(at));
    }
    // After a start, what is stored may be hours old, and the first poll is moments away.
    let awaits_poll = riders.iter().any(|rider| rider.operator.awaits_poll);
    let is_reachable = !riders.iter().any(|rider| rider.operator.is_out_of_reach());
    if awaits_poll && is_reachable && now < at + LONGEST_WAIT_FOR_POLL {
        return plan.look_again_by(Some(now + WAIT_FOR_POLL));
    }
    plan.look_again_by(due.next().map(|(next, _)| next));

    let periods_of = |rider: &Rider| {
        let own = travels.iter().filter(|travel| travel.way == rider.way);
        let watched = own.map(|travel| rider.watched_during(*travel));
        let mut periods = Vec::from_iter(watched.filter_map(|it| it.remaining(now)));
        periods
            .iter_mut()
            .for_each(|it| it.start = it.start.or(Some(now)));
        // What is wrong now may well last until they leave.
        periods.extend((rider.way == Way::Out).then(|| Period::at(now)));
        periods
    };
    let legs_out = riders.iter().filter(|rider| rider.way == Way::Out).count();
    let has_fresh_feeds = legs_out == first.spec.legs.len() && !awaits_poll;
    let (train, told_train) = trains::for_report(situation, riders, at).unzip();
    let outlook = verdict::outlook(riders, periods_of, has_fresh_feeds, now);
    let outlook = outlook.with_train(train, first.spec);
    let told = Told {
        at,
        ..Told::default()
    };
    let after = Thread {
        told: Some(told.into()),
        unconfirmed: false,
        ..before.clone()
    };
    let ends = first
        .ride_names()
        .zip(riders[..legs_out.max(1)].last().and_then(Rider::ride_names));
    plan.messages.push(Message {
        kind: Kind::Report,
        at: now,
        placement: Placement::TopLevel,
        subject: Subject::Report {
            subscription: first.id.to_owned(),
            name: first.spec.name.clone(),
            ride: ends.map(|([from, _], [_, to])| [from, to]),
            outlook: Box::new(outlook),
            zone: first.zone.clone(),
        },
        threads: Vec::from_iter(
            [ThreadChange { before, after }]
                .into_iter()
                .chain(told_train.flatten()),
        ),
    });
}

/// From yesterday on, the time of each report and the travels that it is about. On a day with none
/// still to come there is no report.
pub(super) fn reports<'a>(
    rider: &'a Rider,
) -> impl Iterator<Item = (Timestamp, Vec<Occurrence>)> + 'a {
    let yesterday = rider.zone.local(rider.now).date().saturating_sub(1.day());
    let days = yesterday.series(1.day()).take(DAYS_AHEAD);
    days.filter_map(|day| {
        let routine = rider.routine?;
        let at = routine
            .zone
            .first_instant(day.to_datetime(rider.spec.report_at?))?;
        let mut travels = routine.on(day);
        travels.retain(|travel| travel.end >= at);
        let is_paused = rider.paused_until(at).is_some();
        (!travels.is_empty() && !is_paused).then_some((at, travels))
    })
}

/// A thread with nothing told is deleted.
pub fn forget_unwanted(situation: Situation, plan: &mut Plan) {
    let destination = situation.destination;
    for (key, thread) in &destination.threads {
        let Some(id) = key.strip_prefix(THREAD_PREFIX) else {
            continue;
        };
        let wants_it = |each: &Subscription| each.id == id && each.spec.report_at.is_some();
        if !destination.subscriptions.iter().any(wants_it) {
            plan.notes.push(Thread::new(&thread.operator, key));
        }
    }
}
