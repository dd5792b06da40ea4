//! Tells admins when a chat service refuses the app itself, and when sending there starts again.

use jiff::{SignedDuration, Timestamp};

use super::account::Account;
use super::message::{Message, Placement, Plan, Subject, ThreadChange};
use super::reason::Kind;
use super::situation::Situation;
use super::thread::{Thread, Told};

/// A refusal that the first trials do not meet again is not worth two messages.
const TELL_AFTER: SignedDuration = SignedDuration::from_secs(5);

pub fn plan(situation: Situation, plan: &mut Plan) {
    let Situation {
        destination, now, ..
    } = situation;
    if !destination.admin {
        return;
    }
    for held in &destination.held_accounts {
        let key = held.account.thread_key();
        let stored = destination.threads.get(&key).cloned();
        let before = stored.unwrap_or_else(|| Thread::new("", &key));
        let due = held.since + TELL_AFTER;
        if now < due {
            plan.look_again_by(Some(due));
        } else if !was_told_of_a_hold(&before) || before.unconfirmed {
            let subject = Subject::Held(held.clone());
            plan.messages
                .push(message(Kind::SendingHeld, subject, before, now));
        }
    }
    for (key, thread) in &destination.threads {
        let mut all_held = destination.held_accounts.iter();
        if let Some(account) = Account::of_thread_key(key)
            && was_told_of_a_hold(thread)
            && all_held.all(|held| held.account != account)
        {
            let subject = Subject::Resumed(account);
            let resumed = message(Kind::SendingResumed, subject, thread.clone(), now);
            plan.messages.push(resumed);
        }
    }
}

fn was_told_of_a_hold(thread: &Thread) -> bool {
    thread.told.as_ref().is_some_and(|told| !told.cleared)
}

fn message(kind: Kind, subject: Subject, before: Thread, now: Timestamp) -> Message {
    let is_over = kind == Kind::SendingResumed;
    let told = Told {
        at: now,
        cleared: is_over,
        ..Told::default()
    };
    let after = Thread {
        told: Some(told.into()),
        unconfirmed: false,
        done: is_over,
        ..before.clone()
    };
    Message {
        kind,
        at: now,
        placement: Placement::TopLevel,
        subject,
        threads: vec![ThreadChange { before, after }],
    }
}
