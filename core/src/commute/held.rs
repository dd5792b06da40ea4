//! Tells admins when a chat service refuses the app itself, and when sending there starts again.

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use super::message::{Message, Placement, Plan, Subject, ThreadChange};
use super::reason::Kind;
use super::situation::Situation;
use super::thread::{Thread, Told};

/// A refusal that the first trials do not meet again is not worth two messages.
const TELL_AFTER: SignedDuration = SignedDuration::from_secs(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Service {
    Slack,
    Teams,
}

impl Service {
    /// The `kind` of its destinations.
    pub fn kind(self) -> &'static str {
        match self {
            Self::Slack => "slack",
            Self::Teams => "teams",
        }
    }

    pub fn of_kind(kind: &str) -> Option<Self> {
        let mut all = [Self::Slack, Self::Teams].into_iter();
        all.find(|service| service.kind() == kind)
    }
}

/// The app in one Slack workspace or one Teams tenant.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Account {
    pub service: Service,
    /// The id of the workspace or tenant. Empty for the workspace of the file's `bot_token`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub workspace: String,
}

impl Account {
    /// What has been said of it is kept in a thread like an incident's, under this key.
    fn thread_key(&self) -> String {
        format!("hold:{}:{}", self.service.kind(), self.workspace)
    }

    fn of_thread_key(key: &str) -> Option<Self> {
        let (kind, workspace) = key.strip_prefix("hold:")?.split_once(':')?;
        Some(Self {
            service: Service::of_kind(kind)?,
            workspace: workspace.to_owned(),
        })
    }
}

/// An account in which sending is held.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct HeldAccount {
    #[serde(flatten)]
    pub account: Account,
    pub since: Timestamp,
    /// With the service's own code for it. In events, `cause` is kept for enums.
    #[serde(rename = "detail")]
    pub cause: String,
}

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
