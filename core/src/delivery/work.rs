//! The work on one claimed destination, as a state machine.
//!
//! For each message the caller runs `begin`, stores `take_write`, makes the request and hands its
//! result to `settle`. It ends with `release`, and stores one more write.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use xxhash_rust::xxh3::xxh3_128;

use super::bucket::Bucket;
use super::hold::Permission;
use super::label::{self, Label};
use super::progress::{Attempt, Claim, Event, LogEntry, Outcome, Progress, Waiting};
use super::send::{Content, Next, SendError};
use super::stop::Stop;
use crate::backoff::Backoff;
use crate::commute::{
    self, Audience, Destination, Kind, LegUpdate, Message, Placement, Posted, Situation, Thread,
};
use crate::message;

/// News goes stale, so the cap is short.
const RETRY: Backoff = Backoff {
    first: Duration::from_secs(1),
    cap: Duration::from_secs(300),
};

/// A refusal may last for good, so in the end it is tried less often.
const RETRY_AFTER_REFUSAL: Backoff = Backoff {
    first: Duration::from_secs(2),
    cap: Duration::from_secs(900),
};

/// A plan that no longer borrows what it was made from.
pub struct Prepared {
    messages: Vec<Message>,
    notes: Vec<Thread>,
    legs: Vec<LegUpdate>,
    pub look_again: Option<Timestamp>,
}

pub fn prepare(situation: Situation) -> Prepared {
    let mut plan = commute::plan(situation);
    if situation.destination.audience.reads_each_alone() {
        plan.messages.iter_mut().for_each(label::name_root);
    }
    let legs = commute::leg_updates(situation);
    // An alert on a route that a leg has just gained may not have marked the destination as due.
    let must_plan_again = legs.iter().any(|leg| leg.may_have_missed_news);
    Prepared {
        messages: plan.messages,
        notes: plan.notes,
        legs,
        look_again: if must_plan_again {
            Some(situation.now)
        } else {
            plan.look_again
        },
    }
}

/// One request to make.
pub enum Outgoing<'a> {
    Event(Arc<Event>),
    Card { message: &'a Message, plain: bool },
}

impl Outgoing<'_> {
    pub fn content(&self) -> Content {
        match self {
            Self::Event(event) => Content::Event {
                id: event.id.clone(),
                body: event.body.clone(),
            },
            Self::Card { message, plain } => Content::Card {
                card: Box::new(message::card(message)),
                placement: message.placement.clone(),
                label: Label::of(message),
                plain: *plain,
            },
        }
    }

    fn kind(&self) -> Kind {
        match self {
            Self::Event(event) => event.kind,
            Self::Card { message, .. } => message.kind,
        }
    }
}

/// What follows a request.
#[derive(Debug, PartialEq)]
pub enum After {
    NextMessage,
    /// The request has been changed to plain text, and is to be made again.
    SendAgain,
    /// The app itself was refused. The caller stores a hold, and passes it to `join_hold`.
    Hold {
        cause: String,
    },
    Stop(Stop),
}

pub struct Work {
    audience: Audience,
    /// Failed requests in a row.
    failures: u32,
    full_at: Option<Timestamp>,
    due_at: Option<Timestamp>,
    held_by: Option<i64>,
    waiting: Option<Waiting>,
    /// That of the plan.
    look_again: Option<Timestamp>,
    /// What the next write will carry. Settling one message and attempting the next share a write.
    unwritten: Progress,
}

impl Work {
    /// Also gives the destination to plan for, with every doubt noted in its threads.
    pub fn new(claim: Claim) -> (Self, Destination) {
        let mut destination = claim.destination;
        let mut unwritten = Progress {
            destination: destination.id.clone(),
            epoch: claim.epoch,
            step: 1,
            ..Progress::default()
        };
        match claim.attempt {
            Some(Attempt::Card(in_doubt)) => unwritten.add_threads(in_doubt.iter().cloned()),
            event => unwritten.attempt = event,
        }
        for incident in &claim.doubted {
            if let Some(thread) = destination.threads.get_mut(incident) {
                *thread = if claim.only_edits_doubted {
                    thread.clone().into_unshown()
                } else {
                    thread.clone().into_unconfirmed()
                };
                unwritten.add_threads([thread.clone()]);
            }
        }
        unwritten.doubts_taken_over = claim.doubted;
        let work = Self {
            audience: destination.audience,
            failures: claim.failures,
            full_at: claim.full_at,
            due_at: claim.due_at,
            held_by: claim.held_by,
            waiting: claim.waiting,
            look_again: None,
            unwritten,
        };
        (work, destination)
    }

    pub fn destination(&self) -> &str {
        &self.unwritten.destination
    }

    pub fn failures(&self) -> u32 {
        self.failures
    }

    /// The last request, until it has been written.
    pub fn unwritten_request(&self) -> Option<&LogEntry> {
        self.unwritten.log_entry.as_ref()
    }

    /// An event that the webhook has not accepted yet. It goes before anything new is planned.
    pub fn unaccepted_event(&self) -> Option<Outgoing<'static>> {
        match &self.unwritten.attempt {
            Some(Attempt::Event(event)) => Some(Outgoing::Event(event.clone())),
            _ => None,
        }
    }

    /// Takes over what the plan changes with no message, and gives the messages.
    pub fn adopt(&mut self, prepared: Prepared) -> Vec<Message> {
        self.unwritten.add_threads(prepared.notes);
        self.unwritten.legs = prepared.legs;
        self.look_again = prepared.look_again;
        prepared.messages
    }

    pub fn outgoing<'a>(&self, message: &'a Message) -> Outgoing<'a> {
        if self.audience != Audience::Machine {
            return Outgoing::Card {
                message,
                plain: false,
            };
        }
        let body = message::event(message);
        // A restore takes the epoch back. The body holds the time, so no id stands for two events.
        let unique = format!("{} {} {body}", self.destination(), self.unwritten.epoch);
        Outgoing::Event(Arc::new(Event {
            id: format!("msg_{:032x}", xxh3_128(unique.as_bytes())),
            kind: message.kind,
            body,
            threads: message.if_sent(None),
        }))
    }

    /// The state of the destination's own bucket after a token is taken, or when there is one.
    pub fn own_token(&self, bucket: &Bucket, now: Timestamp) -> Result<Timestamp, Timestamp> {
        bucket.take(self.full_at.unwrap_or(now), now)
    }

    /// Takes the token that `own_token` offered.
    pub fn take_own_token(&mut self, full_at: Timestamp) {
        self.full_at = Some(full_at);
        self.unwritten.full_at = Some(full_at);
    }

    /// When a shared bucket has no token. One that was waiting for it already keeps its place.
    pub fn join_queue(&mut self, bucket: &Bucket, token_at: Timestamp, now: Timestamp) -> Stop {
        let kept = self.waiting.take().filter(|it| it.bucket == bucket.key);
        let waiting = kept.unwrap_or_else(|| Waiting {
            bucket: bucket.key.clone(),
            since: now,
        });
        Stop::Queued { waiting, token_at }
    }

    pub fn held_by(&self) -> Option<i64> {
        self.held_by
    }

    /// One that may not send keeps its place among those from whom the next trial is chosen.
    pub fn obey(&mut self, permission: Permission, now: Timestamp) -> Result<(), Stop> {
        match permission {
            Permission::Free => {}
            Permission::Trial(hold) => self.held_by = Some(hold),
            Permission::Held(hold) => return Err(self.join_hold(hold, self.due_at.unwrap_or(now))),
        }
        Ok(())
    }

    pub fn join_hold(&mut self, hold: i64, due_at: Timestamp) -> Stop {
        self.held_by = Some(hold);
        Stop::Held { due_at }
    }

    /// After a request has succeeded: the hold that this shows to be over.
    pub fn leave_hold(&mut self) -> Option<i64> {
        self.held_by.take()
    }

    /// Until it is settled, and for good if this process dies first, a card counts as perhaps told.
    pub fn begin(&mut self, outgoing: &Outgoing) {
        self.waiting = None;
        self.unwritten.attempt = Some(match outgoing {
            Outgoing::Event(event) => Attempt::Event(event.clone()),
            Outgoing::Card { message, .. } => Attempt::Card(message.if_unknown().into()),
        });
    }

    /// `jitter`, from 0 to 1, keeps destinations that failed together from retrying together.
    pub fn settle(
        &mut self,
        outgoing: &mut Outgoing,
        sent: Result<Option<Posted>, SendError>,
        now: Timestamp,
        jitter: f64,
    ) -> After {
        let kind = outgoing.kind();
        self.log(kind, sent.as_ref().err(), now);
        let error = match sent {
            Ok(posted) => return self.settle_success(outgoing, posted.as_ref()),
            Err(error) => error,
        };
        // An event stays in flight, so that it is retried as it is. A card is planned afresh.
        if let Outgoing::Card { message, plain } = outgoing {
            self.unwritten.attempt = None;
            if error.next == Next::PlainText && !*plain {
                *plain = true;
                return After::SendAgain;
            }
            if error.next == Next::RootGone && message.placement != Placement::TopLevel {
                self.unwritten.add_threads(message.if_root_is_gone());
                return After::Stop(Stop::Postponed { until: now });
            }
            let threads = if error.perhaps_arrived {
                message.if_unknown()
            } else {
                message.if_refused()
            };
            self.unwritten.add_threads(threads);
        }
        if error.next == Next::Hold {
            return After::Hold { cause: error.cause };
        }
        After::Stop(self.stop_after_failure(error, kind, now, jitter))
    }

    fn log(&mut self, kind: Kind, error: Option<&SendError>, now: Timestamp) {
        let threads = self.unwritten.attempt.iter().flat_map(Attempt::threads);
        let outcome = match error {
            None => Outcome::Sent,
            Some(error) if error.perhaps_arrived => Outcome::Unknown,
            Some(_) => Outcome::Refused,
        };
        self.unwritten.log_entry = Some(LogEntry {
            at: now,
            kind,
            incidents: threads.map(|thread| thread.incident.clone()).collect(),
            outcome,
            detail: error.map(|error| error.cause.clone()),
        });
    }

    fn settle_success(&mut self, outgoing: &Outgoing, posted: Option<&Posted>) -> After {
        self.failures = 0;
        self.unwritten.attempt = None;
        self.unwritten.add_threads(match outgoing {
            Outgoing::Event(event) => event.threads.clone(),
            Outgoing::Card { message, .. } => message.if_sent(posted),
        });
        After::NextMessage
    }

    fn stop_after_failure(
        &mut self,
        error: SendError,
        kind: Kind,
        now: Timestamp,
        jitter: f64,
    ) -> Stop {
        self.failures += 1;
        let jittered = |backoff: Backoff| {
            let wait = backoff.after(self.failures);
            wait.mul_f64(1.0 - jitter / 10.0).max(backoff.first)
        };
        let wait = match error.next {
            Next::Suspend => {
                return Stop::Suspended {
                    cause: error.cause,
                    at: now,
                };
            }
            Next::Wait(wait) => wait,
            Next::BackOffSlowly | Next::Hold => jittered(RETRY_AFTER_REFUSAL),
            Next::BackOff | Next::PlainText | Next::RootGone => jittered(RETRY),
        };
        Stop::Failed {
            cause: error.cause,
            retry_at: now + wait,
            is_throttled: matches!(error.next, Next::Wait(_)),
            holds_back_news: kind != Kind::Edit,
        }
    }

    /// For a fault of our own, which must not be met again at once.
    pub fn stop_after_fault(&mut self, cause: String, now: Timestamp) -> Stop {
        self.failures += 1;
        Stop::Failed {
            cause,
            retry_at: now + RETRY.after(self.failures),
            is_throttled: false,
            holds_back_news: true,
        }
    }

    pub fn release(&mut self, stop: Stop, now: Timestamp) {
        // The plan was not carried out, so its timer may be due again at once.
        let timer = self.look_again.map(|at| at.max(now + RETRY.first));
        let mut release = stop.into_release(self.failures, timer);
        release.held_by = self.held_by;
        self.unwritten.release = Some(release);
    }

    /// Everything since the last write.
    pub fn take_write(&mut self) -> Progress {
        let next = Progress {
            destination: self.unwritten.destination.clone(),
            epoch: self.unwritten.epoch,
            step: self.unwritten.step + 1,
            attempt: self.unwritten.attempt.clone(),
            ..Progress::default()
        };
        std::mem::replace(&mut self.unwritten, next)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_is_tried_again_at_growing_intervals_and_never_given_up() {
        let now = Timestamp::UNIX_EPOCH;
        let (mut work, _) = Work::new(Claim::default());
        let mut next_wait = || {
            let error = SendError::refused(Next::BackOffSlowly, "HTTP 404");
            match work.stop_after_failure(error, Kind::New, now, 0.0) {
                Stop::Failed { retry_at, .. } => retry_at.as_second(),
                stop => panic!("{stop:?}"),
            }
        };
        let waits: Vec<i64> = (0..1000).map(|_| next_wait()).collect();
        assert_eq!(waits[..10], [2, 4, 8, 16, 32, 64, 128, 256, 512, 900]);
        assert_eq!(waits[999], 900);
    }
}
