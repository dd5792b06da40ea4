//! What is owed about an incident that the destination has already heard of.

use std::sync::Arc;

use jiff::Timestamp;

use super::matches::{Match, Matches};
use super::message::{Message, Placement, Subject, ThreadChange};
use super::news::{self, Change};
use super::reason::{Kind, Reason, best_answer};
use super::situation::Audience;
use super::story::Story;
use super::thread::{Posted, Thread, Told, Warned};
use super::timing;
use crate::incident::{Allowance, Ended, Ending, Hold, Incident, Seen};
use crate::transit::Named;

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
    /// When an edit that is held back falls due.
    pub edit_due: Option<Timestamp>,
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
            off_the_ride_since: self.off_the_ride_since(),
            ..self.thread.clone()
        };
        if let Some(until) = self.may_return_until() {
            return Outcome {
                messages: Vec::new(),
                note: (thread != *self.thread).then_some(thread),
                reason: Reason::MayReturn(until),
                edit_due: None,
            };
        }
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
            Err(Reason::UpToDate(at)) => self.missing().unwrap_or(Reason::UpToDate(at)),
            Err(reason) => reason,
        };
        let edit_due = self.edit_held_until().filter(|_| messages.is_empty());
        if edit_due.is_none() {
            messages.extend(self.edit(&mut thread));
        }

        // An incident that reopens only on other lines stays over for this reader.
        let is_over =
            self.incident.ended_at.is_some() || (self.thread.done && self.ended.is_some());
        thread.done = is_over && reason.lapses().is_none();
        let mut note = None;
        match messages.last_mut().and_then(|last| last.threads.last_mut()) {
            Some(change) => change.after.done = thread.done,
            None if thread != *self.thread => note = Some(thread),
            None => {}
        }
        Outcome {
            messages,
            note,
            reason,
            edit_due,
        }
    }

    /// Why the changes since `seen` must wait, if they must.
    fn hold(&self, seen: Seen) -> Option<Hold> {
        let allowance = match self.audience {
            Audience::Machine => Allowance::PROGRAMS,
            _ => Allowance::PEOPLE,
        };
        let lead = self.matches.lead().tracked;
        self.incident.churn.hold(seen, lead, allowance, self.now)
    }

    /// Why there is no all-clear yet, if the feed lacks all the alerts that match.
    fn missing(&self) -> Option<Reason> {
        let lead = self.matches.lead().tracked;
        let absence = lead.absence.filter(|absence| absence.misses > 0)?;
        self.ended.is_none().then_some(Reason::Missing {
            polls: absence.misses,
            needed: absence.needed,
        })
    }

    fn edit_held_until(&self) -> Option<Timestamp> {
        let hold = self.hold(self.thread.edited?)?;
        let is_outdated = self.thread.shown? != self.appearance();
        (is_outdated && self.ended.is_none()).then_some(hold.until)
    }

    fn off_the_ride_since(&self) -> Option<Timestamp> {
        let ended = self.ended.filter(|ended| ended.how == Ending::Narrowed)?;
        Some(self.thread.off_the_ride_since.unwrap_or(ended.at))
    }

    /// Until when an ending is neither told nor shown, since a later poll may take it back.
    fn may_return_until(&self) -> Option<Timestamp> {
        let mut ended = self.ended?;
        ended.at = self.off_the_ride_since().unwrap_or(ended.at);
        let is_shown =
            self.editable_root().is_none() || self.thread.shown == Some(self.appearance());
        let is_known = self.thread.done || (self.told.cleared && is_shown);
        let until = self.incident.churn.believed_at(ended);
        (!is_known && until > self.now.max(ended.at)).then_some(until)
    }

    /// When a period next starts or ends, if a change is being held back. A change of times can
    /// stop being news at that moment.
    pub fn next_period_boundary(&self) -> Option<Timestamp> {
        if self.ended.is_some() || self.told.alerts == self.matches.told_alerts() {
            return None;
        }
        let impacts = self
            .matches
            .alerts()
            .filter_map(|tracked| tracked.next_impact(self.now));
        impacts
            .chain(self.told.impact)
            .flat_map(|period| [period.start, period.end])
            .flatten()
            .filter(|at| *at > self.now)
            .min()
    }

    /// The update or reminder that is owed about a live incident.
    fn update(&self, thread: &mut Thread) -> Result<Notification, Reason> {
        let lead = self.matches.lead().tracked;
        let changes = news::since(self.told, &self.matches, self.audience, self.now);
        if changes.is_empty() {
            let told = self.told_with_minor_changes();
            let reminder = self.reminder(&told);
            thread.told = Some(told);
            if reminder.is_ok() || !self.thread.unconfirmed {
                return reminder;
            }
        }
        let may_update = |m: &Match| {
            m.rider
                .may_update(m.tracked, self.told, self.audience, self.now)
        };
        best_answer(self.matches.iter().map(may_update))?;
        // "Reported again" is never held back, or the all-clear before it would stand as false.
        let may_wait = !self.told.cleared && !self.thread.unconfirmed;
        if let Some(hold) = self
            .hold(self.told.seen.unwrap_or_default())
            .filter(|_| may_wait)
        {
            return self.reminder(self.told).or(Err(Reason::Churn(hold)));
        }
        let mut told = self.matches.told(self.incident, self.now);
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

    /// What was told, updated with changes that are no news, such as a twin or a reissue.
    fn told_with_minor_changes(&self) -> Arc<Told> {
        let lead = self.matches.lead();
        let warned = match self.told.warned {
            Warned::Until(end) => timing::extend_warning(lead.tracked, end),
            other => other,
        };
        let is_same = self.told.alerts == self.matches.told_alerts()
            && self.told.has_subscription(lead.rider.id);
        if is_same && warned == self.told.warned {
            return self.told.clone();
        }
        let told = if is_same {
            Told::clone(self.told)
        } else {
            self.matches.told(self.incident, self.now)
        };
        // The reader still believes the effect and severity that they heard, so a return to those
        // is no news.
        let effect = if told.effect.is_stated() {
            told.effect
        } else {
            self.told.effect
        };
        let severity = told.severity.max(self.told.severity);
        Arc::new(Told {
            at: self.told.at,
            ends_quietly: self.told.ends_quietly,
            seen: self.told.seen,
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
            told: self.matches.told(self.incident, self.now),
            broadcast: true,
        })
    }

    fn all_clear(&self, ended: Ended) -> Result<Notification, Reason> {
        if self.told.cleared && !self.thread.unconfirmed {
            return Err(Reason::UpToDate(self.told.at));
        }
        // A thread that was closed with no all-clear gets none from a later plan either.
        if ended.how == Ending::Dropped || self.thread.done {
            return Err(Reason::EndedQuietly);
        }
        if self.audience != Audience::Machine {
            let was_a_trip = self.matches.concern_only_trips();
            if ended.how == Ending::Expired || was_a_trip || self.told.ends_quietly {
                return Err(Reason::EndedQuietly);
            }
            let may_clear = |m: &Match| {
                m.rider
                    .may_clear(self.told, ended.at, self.audience, self.now)
            };
            best_answer(self.matches.iter().map(may_clear))?;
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

    fn notify(&self, notification: Notification, thread: &mut Thread) -> Message {
        let before = thread.clone();
        thread.record(notification.told);
        let placement = match &thread.root {
            Some(root) => Placement::Reply {
                root: root.clone(),
                broadcast: notification.broadcast,
            },
            None => Placement::TopLevel,
        };
        if thread.root.is_none() || self.audience.reads_each_alone() {
            // It shows the present state itself, so no edit need follow.
            thread.shown = Some(self.appearance());
        }
        let change = ThreadChange {
            before,
            after: thread.clone(),
        };
        self.message(notification.kind, placement, notification.changes, change)
    }

    /// The quiet edit of the first message, if what that shows is out of date.
    fn edit(&self, thread: &mut Thread) -> Option<Message> {
        let root = self.editable_root()?.clone();
        let appearance = Some(self.appearance());
        let is_dropped_by_us = self.ending() == Some(Ending::Dropped);
        if thread.shown == appearance || is_dropped_by_us {
            return None;
        }
        let before = thread.clone();
        thread.shown = appearance;
        // Once it shows an ending, nothing holds back the edit that takes that back.
        let seen = self
            .incident
            .churn
            .seen(self.matches.lead().tracked, self.now);
        thread.edited = seen.filter(|_| self.ended.is_none());
        let change = ThreadChange {
            before,
            after: thread.clone(),
        };
        Some(self.message(Kind::Edit, Placement::Edit { root }, Vec::new(), change))
    }

    fn editable_root(&self) -> Option<&Posted> {
        let can_edit = self.audience != Audience::Replying;
        self.thread.root.as_ref().filter(|_| can_edit)
    }

    fn ending(&self) -> Option<Ending> {
        self.ended.map(|ended| ended.how)
    }

    fn appearance(&self) -> u64 {
        self.matches.appearance(self.ending())
    }

    fn message(
        &self,
        kind: Kind,
        placement: Placement,
        changes: Vec<Change>,
        thread: ThreadChange,
    ) -> Message {
        let story = Box::new(self.story(kind));
        let changes = changes.into_iter().map(|it| self.translated(it)).collect();
        Message {
            kind,
            at: self.now,
            placement,
            subject: Subject::Incident { story, changes },
            threads: vec![thread],
        }
    }

    fn story(&self, kind: Kind) -> Story {
        let mut story = Story::new(&self.matches, self.incident, self.ending(), self.now);
        let lead = self.matches.lead();
        if self.ended.is_some() && lead.tracked.ended.is_none() {
            // The alert goes on for other rides, so show what this reader was told.
            let network = &lead.rider.operator.network;
            let named = |id: &String| Named::new(id, self.incident.route_name(id, network));
            story.header = self.told.shown_header().to_owned();
            story.routes = self.told.routes.iter().map(named).collect();
        }
        story.is_read_alone = self.audience.reads_each_alone();
        // People need not read a header twice, but a program replaces its copy with each event.
        if kind == Kind::Update && self.audience != Audience::Machine && !story.is_read_alone {
            story.also.retain(|header| !self.was_told(header));
        }
        story
    }

    /// Changes are found in the main text, which this reader may not be shown.
    fn translated(&self, change: Change) -> Change {
        let lead = &self.matches.lead().tracked.alert;
        let shown = lead.text_in(self.matches.language());
        match change {
            Change::Header { .. } => Change::Header {
                was: self.told.shown_header().to_owned(),
            },
            Change::Details(_) if shown.description != lead.description.as_deref() => {
                Change::Details(Vec::new())
            }
            other => other,
        }
    }

    fn was_told(&self, header: &str) -> bool {
        let language = self.matches.language();
        self.matches
            .alerts()
            .filter(|tracked| tracked.alert.text_in(language).header == header)
            .any(|tracked| {
                self.told
                    .alerts
                    .iter()
                    .any(|told| told.wording == tracked.wording)
            })
    }
}
