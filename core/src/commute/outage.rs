//! Says so when an operator's feed has been failing for long: silence must not read as good service.

use jiff::{SignedDuration, Timestamp};

use super::reason::best_answer;
use super::rider::Rider;
use super::thread::Told;
use super::{
    Audience, Kind, Message, OperatorView, Placement, Plan, Reason, Situation, Subject, Thread,
    ThreadChange,
};

const TELL_RIDERS_AFTER: SignedDuration = SignedDuration::from_mins(30);
const TELL_ADMINS_AFTER: SignedDuration = SignedDuration::from_mins(5);

/// An outage has a thread like an incident's, under this key.
fn thread_key(operator: &str) -> String {
    format!("feed:{operator}")
}

pub fn plan(situation: Situation, operator: &OperatorView, riders: &[Rider], plan: &mut Plan) {
    let Situation {
        destination, now, ..
    } = situation;
    if operator.failing_since.is_none() && destination.threads.is_empty() {
        return;
    }
    let key = thread_key(&operator.id);
    let before = destination
        .threads
        .get(&key)
        .cloned()
        .unwrap_or_else(|| Thread::new(&operator.id, &key));
    let told_of = before
        .told
        .as_ref()
        .filter(|told| !told.cleared)
        .map(|told| told.at);
    // Whoever took an operator out of the file knows that it is gone.
    let is_admin = destination.admin && !operator.is_unwatched;
    let is_listening = match destination.audience {
        _ if is_admin => Ok(()),
        Audience::Machine => Err(Reason::NothingMatches),
        _ => best_answer(riders.iter().map(|rider| rider.is_listening(now))),
    };

    let (kind, failing_since) = match (operator.failing_since, told_of) {
        (Some(since), told_of) if told_of.is_none() || before.unconfirmed => {
            (Kind::FeedDown, since)
        }
        (None, Some(since)) => (Kind::FeedRecovered, since),
        _ => return,
    };
    let due = failing_since
        + if is_admin {
            TELL_ADMINS_AFTER
        } else {
            TELL_RIDERS_AFTER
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
    match is_listening {
        Err(Reason::NothingMatches) if !is_back => {}
        Err(_) if is_back => plan.notes.push(after),
        _ if !is_back && now < due => plan.look_again_by(Some(due)),
        Err(reason) => plan.look_again_by(reason.lapses()),
        Ok(()) => plan.messages.push(notice(
            kind,
            operator,
            riders,
            failing_since,
            ThreadChange { before, after },
            now,
        )),
    }
}

fn notice(
    kind: Kind,
    operator: &OperatorView,
    riders: &[Rider],
    failing_since: Timestamp,
    step: ThreadChange,
    at: Timestamp,
) -> Message {
    let zone = riders
        .first()
        .map_or(&operator.zone, |rider| rider.zone)
        .clone();
    let subject = Subject::Feed {
        operator: operator.id.clone(),
        operator_name: operator.name.clone(),
        zone,
        failing_since,
    };
    Message {
        kind,
        at,
        placement: Placement::TopLevel,
        subject,
        threads: vec![step],
    }
}
