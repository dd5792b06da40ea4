//! What is owed about an incident that the destination has already heard of.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::message::{Message, Placement, Subject, ThreadChange};
use super::news::{self, Change};
use super::reason::{Kind, Reason, best_answer};
use super::situation::Audience;
use super::story::Matches;
use super::thread::{Thread, Told, Warned};
use super::timing;
use crate::incident::{Ended, Ending, Incident};
use crate::transit::Named;

/// States told within this time count as flapping when they come back.
const FLAP_MEMORY: SignedDuration = SignedDuration::from_hours(1);
/// How long a flapping state must stand before it is told again.
const FLAP_SETTLES: SignedDuration = SignedDuration::from_mins(15);
/// Stands for the all-clear among the wordings in `Thread::recent`.
const CLEARED: u64 = 0;

pub struct FollowUp<'a> {
    pub incident: &'a Incident,
    pub thread: &'a Thread,
    pub told: &'a Arc<Told>,
    /// The live alerts that match, or else the ended ones.
    pub matches: Matches<'a>,
    /// Set when no live alert matches.
    pub ended: Option<Ended>,
    pub audience: Audience,
    pub muted: bool,
    pub now: Timestamp,
}

pub struct Outcome {
    pub messages: Vec<Message>,
    /// The thread, when it changes with no message to carry it.
    pub note: Option<Thread>,
    pub reason: Reason,
}

struct Notification {
    kind: Kind,
    changes: Vec<Change>,
    told: Told,
    broadcast: bool,
}

impl FollowUp<'_> {
    pub fn decide(&self) -> Outcome {
        let mut thread = Thread {
            done: false,
            ..self.thread.clone()
        };
        let decision = match self.ended {
            _ if self.muted && self.audience != Audience::Machine => Err(Reason::Muted),
            Some(ended) => self.all_clear(ended),
            None if self.muted => Err(Reason::Muted),
            None => self.update(&mut thread),
        };
        let mut messages = Vec::new();
        let reason = match decision {
            Ok(notification) => {
                let reason = Reason::Owed(notification.kind);
                messages.push(self.notify(notification, &mut thread));
                reason
            }
            Err(reason) => reason,
        };
        messages.extend(self.edit(&mut thread));

        // An incident that reopens only on other lines stays over for this reader.
        let is_over =
            self.incident.ended_at.is_some() || (self.thread.done && self.ended.is_some());
        thread.done = is_over && reason.lapses().is_none();
        match messages
            .last_mut()
            .and_then(|message| message.threads.last_mut())
        {
            Some(ThreadChange { after, .. }) => {
                after.done = thread.done;
                Outcome {
                    messages,
                    note: None,
                    reason,
                }
            }
            None => Outcome {
                messages,
                note: (thread != *self.thread).then_some(thread),
                reason,
            },
        }
    }

    /// News of changed times that is being held can turn into no news when a period starts or ends.
    pub fn next_period_boundary(&self) -> Option<Timestamp> {
        let is_behind = self.ended.is_none() && self.told.alerts != self.matches.told_alerts();
        let ahead = self
            .matches
            .iter()
            .filter_map(|m| m.tracked.next_impact(self.now))
            .chain(self.told.impact);
        let turns = ahead
            .flat_map(|period| [period.start, period.end])
            .flatten();
        turns.filter(|at| is_behind && *at > self.now).min()
    }

    fn update(&self, thread: &mut Thread) -> Result<Notification, Reason> {
        let lead = self.matches.lead().tracked;
        let changes = news::since(self.told, &self.matches, self.audience, self.now);
        if changes.is_empty() {
            let told = self.caught_up();
            let reminder = self.reminder(&told);
            thread.told = Some(told);
            if reminder.is_ok() || !self.thread.unconfirmed {
                return reminder;
            }
        }
        best_answer(self.matches.iter().map(|m| {
            m.rider
                .may_update(m.tracked, self.told, self.audience, self.now)
        }))?;
        // "It is back" is never held: the all-clear before it would stand as a false one.
        if !self.told.cleared && lead.wording != self.told.wording {
            self.has_settled(lead.wording, 2, lead.changed_at)?;
        }
        let mut told = self.matches.told(self.now);
        if !changes.contains(&Change::Times) {
            told.warned = told.warned.max(self.told.warned);
        }
        let broadcast = news::is_for_the_worse(&changes, self.told, lead);
        Ok(Notification {
            kind: Kind::Update,
            changes,
            told,
            broadcast,
        })
    }

    /// What was told, brought up to date with changes that are no news, such as a twin or a reissue.
    fn caught_up(&self) -> Arc<Told> {
        let lead = self.matches.lead();
        let warned = match self.told.warned {
            Warned::Until(end) => timing::run_from(lead.tracked, end),
            other => other,
        };
        let is_same = self.told.alerts == self.matches.told_alerts()
            && self.told.subscriptions.iter().any(|id| id == lead.rider.id);
        if is_same && warned == self.told.warned {
            return self.told.clone();
        }
        let told = if is_same {
            Told::clone(self.told)
        } else {
            self.matches.told(self.now)
        };
        // The reader still believes the effect and severity that they heard, so a return to those is no news.
        let effect = if told.effect.is_stated() {
            told.effect
        } else {
            self.told.effect
        };
        let severity = told.severity.max(self.told.severity);
        Arc::new(Told {
            at: self.told.at,
            only_counted: self.told.only_counted,
            warned,
            effect,
            severity,
            ..told
        })
    }

    fn reminder(&self, told: &Told) -> Result<Notification, Reason> {
        let mut answers = self
            .matches
            .iter()
            .filter_map(|m| m.rider.reminder(m.tracked, told.warned, self.now))
            .peekable();
        if answers.peek().is_none() {
            return Err(Reason::UpToDate(told.at));
        }
        best_answer(answers)?;
        Ok(Notification {
            kind: Kind::Reminder,
            changes: Vec::new(),
            told: self.matches.told(self.now),
            broadcast: true,
        })
    }

    fn all_clear(&self, ended: Ended) -> Result<Notification, Reason> {
        if self.told.cleared && !self.thread.unconfirmed {
            return Err(Reason::UpToDate(self.told.at));
        }
        // An ending that was let pass stays so, however often it is planned again.
        if ended.how == Ending::Dropped || self.thread.done {
            return Err(Reason::EndedQuietly);
        }
        if self.audience != Audience::Machine {
            let was_a_trip = self
                .matches
                .iter()
                .all(|m| m.tracked.alert.concerns_only_trips());
            if ended.how == Ending::Expired || was_a_trip || self.told.only_counted {
                return Err(Reason::EndedQuietly);
            }
            best_answer(self.matches.iter().map(|m| {
                m.rider
                    .may_clear(self.told, ended.at, self.audience, self.now)
            }))?;
            // Saying it again after a doubt is a correction, and no flap.
            if !self.told.cleared {
                self.has_settled(CLEARED, 1, ended.at)?;
            }
        }
        let told = Told {
            at: self.now,
            cleared: true,
            ..Told::clone(self.told)
        };
        Ok(Notification {
            kind: Kind::Cleared,
            changes: Vec::new(),
            told,
            broadcast: false,
        })
    }

    /// Holds back a state that has lately been told `allowed` times, until it has stood for a while.
    fn has_settled(&self, state: u64, allowed: usize, since: Timestamp) -> Result<(), Reason> {
        let lately = self
            .thread
            .recent
            .iter()
            .filter(|(told, at)| *told == state && since.duration_since(*at) < FLAP_MEMORY);
        let settles = since + FLAP_SETTLES;
        let is_flapping =
            self.audience != Audience::Machine && lately.count() >= allowed && self.now < settles;
        if is_flapping {
            Err(Reason::Flapping(settles))
        } else {
            Ok(())
        }
    }

    fn notify(&self, notification: Notification, thread: &mut Thread) -> Message {
        let Notification {
            kind,
            changes,
            told,
            broadcast,
        } = notification;
        let before = thread.clone();
        let state = if told.cleared { CLEARED } else { told.wording };
        thread.record(told, state);
        let placement = match &thread.root {
            Some(root) => Placement::Reply {
                root: root.clone(),
                broadcast,
            },
            None => {
                thread.shown = Some(self.appearance());
                Placement::TopLevel
            }
        };
        self.message(
            kind,
            placement,
            changes,
            ThreadChange {
                before,
                after: thread.clone(),
            },
        )
    }

    fn edit(&self, thread: &mut Thread) -> Option<Message> {
        let root = thread.root.clone()?;
        let appearance = Some(self.appearance());
        let is_ours = self.ended.is_some_and(|ended| ended.how == Ending::Dropped);
        if thread.shown == appearance || is_ours {
            return None;
        }
        let before = thread.clone();
        thread.shown = appearance;
        Some(self.message(
            Kind::Edit,
            Placement::Edit { root },
            Vec::new(),
            ThreadChange {
                before,
                after: thread.clone(),
            },
        ))
    }

    fn appearance(&self) -> u64 {
        self.matches.appearance(self.ended.map(|ended| ended.how))
    }

    fn message(
        &self,
        kind: Kind,
        placement: Placement,
        changes: Vec<Change>,
        change: ThreadChange,
    ) -> Message {
        let mut story =
            self.matches
                .story(self.incident, self.ended.map(|ended| ended.how), self.now);
        if self.ended.is_some() && self.matches.lead().tracked.ended.is_none() {
            // The alert lives on elsewhere. What is over is what this reader was told.
            story.header.clone_from(&self.told.header);
            let network = &self.matches.lead().rider.operator.network;
            story.routes = self
                .told
                .routes
                .iter()
                .map(|id| Named::new(id, network.route_name(id)))
                .collect();
        }
        // People need not read a header twice, but a program replaces its copy with each event.
        if kind == Kind::Update && self.audience != Audience::Machine {
            let is_told = |header: &String| {
                let mut same_header = self
                    .matches
                    .iter()
                    .filter(|m| m.tracked.alert.header == *header);
                same_header.any(|m| {
                    self.told
                        .alerts
                        .iter()
                        .any(|said| said.wording == m.tracked.wording)
                })
            };
            story.also.retain(|header| !is_told(header));
        }
        let subject = Subject::Incident {
            story: Box::new(story),
            changes,
        };
        Message {
            kind,
            at: self.now,
            placement,
            subject,
            threads: vec![change],
        }
    }
}

impl Thread {
    /// Notes a notification that leaves the reader knowing `told`.
    pub(super) fn record(&mut self, told: Told, state: u64) {
        self.recent
            .retain(|(_, at)| told.at.duration_since(*at) < FLAP_MEMORY);
        self.recent.drain(..self.recent.len().saturating_sub(15));
        self.recent.push((state, told.at));
        self.told = Some(Arc::new(told));
        self.notified += 1;
        self.unconfirmed = false;
    }
}
