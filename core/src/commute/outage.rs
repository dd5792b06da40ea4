//! Says so when an operator's feed has been failing for long: silence must not read as good
//! service.

use jiff::SignedDuration;

use super::message::{Message, Placement, Plan, Subject, ThreadChange};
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

pub fn plan(situation: Situation, operator: &OperatorView, riders: &[Rider], plan: &mut Plan) {
    let destination = situation.destination;
    let now = situation.now;
    if operator.failing_since.is_none() && destination.threads.is_empty() {
        return;
    }
    let key = thread_key(&operator.id);
    let stored = destination.threads.get(&key);
    let before = stored
        .cloned()
        .unwrap_or_else(|| Thread::new(&operator.id, &key));
    let told_down = before.told.as_ref().filter(|told| !told.cleared);
    let (kind, failing_since) = match (operator.failing_since, told_down) {
        (Some(since), None) => (Kind::FeedDown, since),
        (Some(since), Some(_)) if before.unconfirmed => (Kind::FeedDown, since),
        (None, Some(told)) => (Kind::FeedRecovered, told.at),
        _ => return,
    };
    let is_back = kind == Kind::FeedRecovered;
    let told = Told {
        at: failing_since,
        cleared: is_back,
        ..Told::default()
    };
    let after = Thread {
        told: Some(told.into()),
        notified: before.notified + 1,
        unconfirmed: false,
        done: is_back,
        ..before.clone()
    };

    // Whoever took an operator out of the file knows that it is gone.
    let is_admin = destination.admin && !operator.is_unwatched;
    let is_listening = match destination.audience {
        _ if is_admin => Ok(()),
        Audience::Machine => Err(Reason::NothingMatches),
        _ => best_answer(riders.iter().map(|rider| rider.is_listening(now))),
    };
    let delay = if is_admin {
        TELL_ADMINS_AFTER
    } else {
        TELL_RIDERS_AFTER
    };
    let due = failing_since + delay;
    match is_listening {
        Err(_) if is_back => plan.notes.push(after),
        Err(Reason::NothingMatches) => {}
        _ if !is_back && now < due => plan.look_again_by(Some(due)),
        Err(reason) => plan.look_again_by(reason.lapses()),
        Ok(()) => plan.messages.push(Message {
            kind,
            at: now,
            placement: Placement::TopLevel,
            subject: Subject::Feed {
                operator: operator.id.clone(),
                operator_name: operator.name.clone(),
                zone: riders
                    .first()
                    .map_or(&operator.zone, |rider| rider.zone)
                    .clone(),
                failing_since,
            },
            threads: vec![ThreadChange { before, after }],
        }),
    }
}
