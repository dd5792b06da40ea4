//! Says so when an operator's feed or timetable has been out of reach for long, or its feed has
//! frozen: silence must not read as good service.

use jiff::{SignedDuration, Timestamp};

use super::message::{Message, Outage, Placement, Plan, Subject, ThreadChange};
use super::reason::{Kind, Reason, best_answer};
use super::rider::Rider;
use super::situation::{Audience, OperatorView, Situation};
use super::thread::{Thread, Told};

const TELL_RIDERS_AFTER: SignedDuration = SignedDuration::from_mins(30);
const TELL_ADMINS_AFTER: SignedDuration = SignedDuration::from_mins(5);

/// An outage has a thread like an incident's, under this key.
fn thread_key(operator: &str) -> String {
    format!("feed:{operator}")
}

/// What stands for an outage in `Told::wording`. It is stored.
fn wording(outage: Outage) -> u64 {
    match outage {
        Outage::Failing => 0,
        Outage::NoTimetable => 1,
        Outage::Unwatched => 2,
        Outage::Frozen => 3,
    }
}

fn told_outage(told: &Told) -> Outage {
    let others = [Outage::NoTimetable, Outage::Unwatched, Outage::Frozen];
    let found = others.into_iter().find(|it| wording(*it) == told.wording);
    found.unwrap_or(Outage::Failing)
}

/// Why no fresh alerts come, and since when.
fn feed_outage(operator: &OperatorView) -> Option<(Outage, Timestamp)> {
    let starts = [operator.failing_since, operator.frozen_since];
    let since = starts.into_iter().flatten().min()?;
    let outage = if operator.is_unwatched {
        Outage::Unwatched
    } else if operator.frozen_since == Some(since) {
        Outage::Frozen
    } else {
        Outage::Failing
    };
    Some((outage, since))
}

pub fn plan(situation: Situation, operator: &OperatorView, riders: &[Rider], plan: &mut Plan) {
    let destination = situation.destination;
    let is_all_well = feed_outage(operator).is_none() && operator.timetable_failing_since.is_none();
    if is_all_well && destination.threads.is_empty() {
        return;
    }
    let key = thread_key(&operator.id);
    let stored = destination.threads.get(&key);
    let notices = Notices {
        operator,
        riders,
        before: stored
            .cloned()
            .unwrap_or_else(|| Thread::new(&operator.id, &key)),
        // Whoever took an operator out of the file knows that it is gone.
        is_admin: destination.admin && !operator.is_unwatched,
        audience: destination.audience,
        now: situation.now,
    };
    notices.plan(plan);
}

/// One destination's notices about one operator.
struct Notices<'a> {
    operator: &'a OperatorView,
    riders: &'a [Rider<'a>],
    before: Thread,
    is_admin: bool,
    audience: Audience,
    now: Timestamp,
}

impl Notices<'_> {
    fn plan(&self, plan: &mut Plan) {
        let told = self.before.told.as_ref().filter(|told| !told.cleared);
        let known = told.filter(|_| !self.before.unconfirmed);
        let known = known.map(|told| told_outage(told));

        // Whoever knows that no alerts come at all need not hear of the timetable too.
        if let Some((outage, since)) = feed_outage(self.operator) {
            let is_known = known.is_some_and(|known| known != Outage::NoTimetable);
            if is_known || self.tell_if_due(outage, since, plan) {
                return;
            }
        }
        let lacks_timetable = self.lacks_timetable(told.map(|told| told_outage(told)));
        if lacks_timetable
            && known != Some(Outage::NoTimetable)
            && let Some(since) = self.operator.timetable_failing_since
        {
            self.tell_if_due(Outage::NoTimetable, since, plan);
        }
        if let Some(told) = told
            && !lacks_timetable
            && feed_outage(self.operator).is_none()
        {
            self.tell_that_it_is_back(told, plan);
        }
    }

    fn lacks_timetable(&self, told: Option<Outage>) -> bool {
        // A rider who was told must not hear that it is back just because the feed named a route.
        let any_lack_counts = self.is_admin || told == Some(Outage::NoTimetable);
        (any_lack_counts && self.operator.awaits_network)
            || self.riders_hit_by(Outage::NoTimetable).next().is_some()
    }

    fn riders_hit_by(&self, outage: Outage) -> impl Iterator<Item = &Rider<'_>> {
        self.riders.iter().filter(move |rider| {
            outage != Outage::NoTimetable
                || self.operator.lacks_timetable_for(&rider.leg, &rider.filter)
        })
    }

    fn is_listening<'r>(&self, riders: impl Iterator<Item = &'r Rider<'r>>) -> Result<(), Reason> {
        if self.is_admin {
            return Ok(());
        }
        best_answer(riders.map(|rider| rider.is_listening(self.now)))
    }

    /// Gives whether a message was added.
    fn tell_if_due(&self, outage: Outage, since: Timestamp, plan: &mut Plan) -> bool {
        let delay = if self.is_admin {
            TELL_ADMINS_AFTER
        } else {
            TELL_RIDERS_AFTER
        };
        let due = since + delay;
        match self.is_listening(self.riders_hit_by(outage)) {
            Err(Reason::NothingMatches) => {}
            _ if self.now < due => plan.look_again_by(Some(due)),
            Err(reason) => plan.look_again_by(reason.lapses()),
            Ok(()) => {
                let message = self.message(Kind::FeedDown, outage, since);
                plan.messages.push(message);
                return true;
            }
        }
        false
    }

    /// A program that was told always hears the end, as it does of an incident.
    fn tell_that_it_is_back(&self, told: &Told, plan: &mut Plan) {
        let message = self.message(Kind::FeedRecovered, told_outage(told), told.at);
        if self.audience == Audience::Machine || self.is_listening(self.riders.iter()).is_ok() {
            plan.messages.push(message);
        } else {
            plan.notes.extend(message.if_sent(None));
        }
    }

    fn message(&self, kind: Kind, outage: Outage, failing_since: Timestamp) -> Message {
        let operator = self.operator;
        let is_back = kind == Kind::FeedRecovered;
        let told = Told {
            at: failing_since,
            wording: wording(outage),
            cleared: is_back,
            ..Told::default()
        };
        let before = self.before.clone();
        let after = Thread {
            told: Some(told.into()),
            notified: before.notified + 1,
            unconfirmed: false,
            done: is_back,
            ..before.clone()
        };
        let zone = self.riders.first().map_or(&operator.zone, |it| it.zone);
        Message {
            kind,
            at: self.now,
            placement: Placement::TopLevel,
            subject: Subject::Feed {
                operator: operator.id.clone(),
                operator_name: operator.name.clone(),
                zone: zone.clone(),
                failing_since,
                outage,
            },
            threads: vec![ThreadChange { before, after }],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stored_numbers_keep_their_meanings() {
        let told = |wording| {
            told_outage(&Told {
                wording,
                ..Told::default()
            })
        };
        let meanings = [
            Outage::Failing,
            Outage::NoTimetable,
            Outage::Unwatched,
            Outage::Frozen,
        ];
        assert_eq!([0, 1, 2, 3].map(told), meanings);
    }
}
