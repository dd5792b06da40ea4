//! Where news of a rider's own train meets the operator's alerts about their ride.

use jiff::{SignedDuration, Timestamp};

use super::cancellations::{cancelled_trip, cancels};
use super::notice::{CancelledTrip, Notice, has_been_heard};
use crate::commute::matches::{Match, Matches};
use crate::commute::message::Plan;
use crate::commute::rider::Rider;
use crate::commute::situation::{Audience, Destination};
use crate::commute::thread::Thread;
use crate::commute::window::{Times, Window};
use crate::incident::{Incident, Tracked};
use crate::transit::Period;

/// A little longer than the usual `trip_interval`.
const WAIT_FOR_JUDGE: SignedDuration = SignedDuration::from_secs(40);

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
            cancelled
                .iter()
                .any(|(operator, CancelledTrip { trip, due })| {
                    **operator == rider.operator.id
                        && cancels(tracked, part, rider.operator, (trip, *due))
                })
        })
    };
    !cancelled.is_empty() && matches.iter().all(was_told)
}

/// A message about the rider's own train also says what to take instead. So an alert that only
/// cancels trips waits for the next judging of a named train. Gives the end of that wait.
pub fn awaited_until(matches: &Matches, audience: Audience, now: Timestamp) -> Option<Timestamp> {
    let until = |Match { rider, tracked, .. }: &Match| {
        let reach = rider.reach_of(tracked);
        let parts = reach.parts.iter();
        let mut touching = parts.filter(|it| rider.is_touched_by(it, &tracked.alert).is_ok());
        let only_cancels = touching.all(|part| cancelled_trip(tracked, part).is_some());
        let is_watched = rider.operator.has_trip_feed
            && rider.starts_after.is_zero()
            && rider.ride().is_some()
            && rider.spec.late_for(audience).is_some();
        let opened = rider.hours.filter(|it| it.open.is_some())?.replies_since?;
        let names_a_train = |it: &Window| matches!(it.times, Times::At(_));
        let is_named = rider.spec.windows(rider.way).iter().any(names_a_train);
        (only_cancels && is_watched && is_named)
            .then(|| tracked.first_seen.max(opened) + WAIT_FOR_JUDGE)
    };
    matches
        .iter()
        .map(until)
        .min()?
        .filter(|until| now < *until)
}

impl Notice<'_> {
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
    pub(super) fn was_told_by_an_alert(&self) -> bool {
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
    pub(super) fn incident_thread(&self) -> Option<&Thread> {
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
}
