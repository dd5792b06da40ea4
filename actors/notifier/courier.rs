//! Works through what one claimed destination is owed: commit the attempt, send, settle.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use linewatch_core::commute::{
    self, Audience, Destination, Kind, Message, Posted, Situation, Subscription, World, interest,
};
use linewatch_core::message;
use tokio::sync::watch;
use tokio::time::Instant;
use tracing::Instrument;
use xxhash_rust::xxh3::xxh3_128;

use super::journal::Journal;
use super::pacer::Pacer;
use crate::actors::backoff::Backoff;
use crate::actors::keeper::{HUNG_AFTER, Pulse};
use crate::actors::ports::patiently;
use crate::actors::{Ports, contained, off_thread, poll_id};
use crate::channels::{self, Content, Next, Pace, SendError};
use crate::config::Config;
use crate::metrics::METRICS;
use crate::store::{Attempt, Claim, Delivery, Event, Outcome, Progress, Release};

/// News goes stale, so the cap is short.
const RETRY: Backoff = Backoff {
    first: Duration::from_secs(1),
    cap: Duration::from_secs(300),
};
/// After this long the rest of a plan is made afresh, so that what is sent is the present.
const PLAN_KEEPS: Duration = Duration::from_secs(1);
/// A plan over more incidents than this is made off the actors' thread.
const SMALL_WORLD: usize = 100;

const ANNOUNCED_WITHIN: jiff::SignedDuration = jiff::SignedDuration::from_secs(5);

/// What all couriers share.
pub struct Depot {
    pub ports: Ports,
    pub pulse: Pulse,
    pub journal: Journal,
    pub pacer: Pacer,
    pub finishing: watch::Receiver<bool>,
}

pub struct Courier {
    depot: Rc<Depot>,
    config: Arc<Config>,
    claim: Claim,
    /// What the next write will carry. Settling one message and attempting the next share a commit.
    unwritten: Progress,
}

/// Why a courier stops before the end of its plan.
enum Halt {
    Release(Release),
    /// Another replica has taken the destination over.
    Dispossessed,
}

impl Courier {
    pub fn new(depot: Rc<Depot>, config: Arc<Config>, mut claim: Claim) -> Self {
        let (destination, epoch) = (claim.destination.id.clone(), claim.epoch);
        let mut unwritten = Progress {
            destination,
            epoch,
            step: 1,
            ..Progress::default()
        };
        match claim.attempt.take() {
            Some(Attempt::Card(in_doubt)) => unwritten.keep(in_doubt),
            event => unwritten.attempt = event.map(Arc::new),
        }
        for incident in &claim.doubted {
            if let Some(thread) = claim.destination.threads.get_mut(incident) {
                *thread = thread.clone().into_unconfirmed();
                unwritten.threads.insert(incident.clone(), thread.clone());
            }
        }
        unwritten.absorbed = std::mem::take(&mut claim.doubted);
        Self {
            depot,
            config,
            claim,
            unwritten,
        }
    }

    pub async fn deliver(mut self, world: Arc<World>) {
        let span = tracing::info_span!("deliver", destination = %self.unwritten.destination);
        self.unwritten.release = match contained(self.work(world).instrument(span)).await {
            Some(Ok(look_again)) => Some(Release {
                due_at: look_again,
                ..Release::default()
            }),
            Some(Err(Halt::Release(release))) => Some(release),
            Some(Err(Halt::Dispossessed)) => return,
            None => Some(self.after_panic()),
        };
        let _ = self.commit().await;
    }

    async fn work(&mut self, world: Arc<World>) -> Result<Option<Timestamp>, Halt> {
        if let Some(Attempt::Event(event)) = self.unwritten.attempt.as_deref() {
            self.send_event(event.clone()).await?;
            return Ok(Some(self.now()));
        }
        let (destination, now) = (std::mem::take(&mut self.claim.destination), self.now());
        let is_small = world
            .values()
            .map(|operator| operator.incidents.len())
            .sum::<usize>()
            <= SMALL_WORLD;
        let was_too_narrow = self.refresh_interests(&destination, &world);
        let operators = world.clone();
        let decide = move || {
            let plan = commute::plan(Situation {
                destination: &destination,
                world: &world,
                now,
            });
            (plan.messages, plan.notes, plan.look_again)
        };
        let (messages, notes, look_again) = if is_small {
            decide()
        } else {
            off_thread(decide).await
        };
        self.unwritten.keep(notes);

        let planned = Instant::now();
        for message in messages {
            if planned.elapsed() > PLAN_KEEPS || *self.depot.finishing.borrow() {
                return Ok(Some(self.now()));
            }
            self.send_message(&message, &operators).await?;
        }
        Ok(if was_too_narrow {
            Some(now)
        } else {
            look_again
        })
    }

    /// New names can move a subscription to other routes. If so, a change may have passed it by just now.
    fn refresh_interests(&mut self, destination: &Destination, world: &World) -> bool {
        let mut was_too_narrow = false;
        for Subscription { id, spec } in &destination.subscriptions {
            let (Some(operator), Some(stored)) =
                (world.get(&spec.operator), destination.interests.get(id))
            else {
                continue;
            };
            let keys = interest::of_subscription(spec, operator);
            if keys != *stored {
                was_too_narrow |= !interest::is_any(stored);
                self.unwritten.interests.insert(id.clone(), keys);
            }
        }
        was_too_narrow
    }

    async fn send_message(&mut self, message: &Message, world: &World) -> Result<(), Halt> {
        let incidents = message
            .threads
            .iter()
            .map(|change| &change.before)
            .filter_map(|t| world.get(&t.operator)?.incidents.get(&t.incident));
        let cause = incidents.max_by_key(|incident| incident.changed_at);
        let span = tracing::info_span!("message", destination = %self.unwritten.destination, poll = cause.map(|it| poll_id(&it.operator, it.changed_at)));
        if self.claim.target.audience() == Audience::Machine {
            self.send_event(self.event(message))
                .instrument(span)
                .await?;
        } else {
            self.send_card(message).instrument(span).await?;
        }
        // A message that waited for a window, a token or a retry says nothing about our own speed.
        let made_it_due = |polled: &Timestamp| {
            self.claim
                .due_at
                .is_some_and(|due| due.duration_since(*polled) < ANNOUNCED_WITHIN)
        };
        if let Some(polled) = cause
            .map(|it| it.changed_at)
            .filter(made_it_due)
            .filter(|_| message.kind != Kind::Edit)
        {
            METRICS
                .poll_to_message
                .observe(self.now().duration_since(polled).unsigned_abs());
        }
        Ok(())
    }

    fn event(&self, message: &Message) -> Event {
        let (body, threads) = (message::event(message), message.if_sent(None));
        let digest = xxh3_128(
            format!("{} {} {body}", self.unwritten.destination, self.claim.epoch).as_bytes(),
        );
        Event {
            id: format!("msg_{digest:032x}"),
            kind: message.kind,
            body,
            threads,
        }
    }

    async fn send_event(&mut self, event: Event) -> Result<(), Halt> {
        let (content, kind) = (
            Content::Event {
                id: event.id.clone(),
                body: event.body.clone(),
            },
            event.kind,
        );
        let incidents = event
            .threads
            .iter()
            .map(|thread| thread.incident.clone())
            .collect();
        self.unwritten.attempt = Some(Arc::new(Attempt::Event(event)));
        if let Err(error) = self.send(&content, kind, incidents).await? {
            return Err(self.give_way(error, kind, &[]).await);
        }
        if let Some(Attempt::Event(accepted)) =
            self.unwritten.attempt.take().map(Arc::unwrap_or_clone)
        {
            self.unwritten.keep(accepted.threads);
        }
        Ok(())
    }

    async fn send_card(&mut self, message: &Message) -> Result<(), Halt> {
        let paces = channels::pacing(
            &self.unwritten.destination,
            &self.claim.target,
            &message.placement,
        );
        if paces.iter().any(|pace| pace.shared) && self.unwritten.delivery.is_some() {
            // Waiting for a token must not leave the last message unsettled.
            self.commit().await?;
        }
        self.claim.full_at = self
            .depot
            .pacer
            .take(&paces, self.claim.full_at)
            .await
            .map_err(|token_at| self.come_back(token_at))?;
        self.unwritten.full_at = self.claim.full_at;
        let mut plain = false;
        loop {
            // Until it is settled, and for good if we die first, the message counts as perhaps told.
            self.unwritten.attempt = Some(Arc::new(Attempt::Card(message.if_unknown())));
            let content = Content::Card {
                card: message::card(message),
                placement: message.placement.clone(),
                plain,
            };
            let sent = self
                .send(&content, message.kind, message.incidents())
                .await?;
            self.unwritten.attempt = None;
            let error = match sent {
                Ok(posted) => {
                    self.unwritten.keep(message.if_sent(posted.as_ref()));
                    return Ok(());
                }
                Err(error) => error,
            };
            match error.next {
                Next::PlainText if !plain => plain = true,
                Next::RootGone if message.placement != commute::Placement::TopLevel => {
                    self.unwritten.keep(message.if_root_is_gone());
                    return Err(self.come_back(self.now()));
                }
                _ => {
                    self.unwritten.keep(if error.perhaps_arrived {
                        message.if_unknown()
                    } else {
                        message.if_refused()
                    });
                    return Err(self.give_way(error, message.kind, &paces).await);
                }
            }
        }
    }

    /// Commits, then makes the one request, and logs it for the next write.
    async fn send(
        &mut self,
        content: &Content,
        kind: Kind,
        incidents: Vec<String>,
    ) -> Result<Result<Option<Posted>, SendError>, Halt> {
        // A commit that took long, or a freeze after it, is no proof that the claim is still ours.
        loop {
            let asked = Instant::now();
            self.commit().await?;
            if asked.elapsed() < self.config.cluster.lease.get() / 2 {
                break;
            }
        }
        let _deadline = self.depot.pulse.expect_within(HUNG_AFTER);
        let sent = self
            .depot
            .ports
            .send
            .send(
                &self.config,
                &self.unwritten.destination,
                &self.claim.target,
                content,
            )
            .await;
        let (outcome, detail) = match &sent {
            Ok(_) => (Outcome::Sent, None),
            Err(error) if error.perhaps_arrived => (Outcome::Unknown, Some(error.cause.clone())),
            Err(error) => (Outcome::Refused, Some(error.cause.clone())),
        };
        METRICS.count_send(self.claim.target.kind(), outcome.name());
        tracing::debug!(
            kind = kind.name(),
            ?incidents,
            ?outcome,
            detail,
            "sent a message"
        );
        self.claim.failures = if sent.is_ok() { 0 } else { self.claim.failures };
        self.unwritten.delivery = Some(Delivery {
            at: self.now(),
            kind,
            incidents,
            outcome,
            detail,
        });
        Ok(sent)
    }

    async fn give_way(
        &mut self,
        SendError { next, cause, .. }: SendError,
        kind: Kind,
        paces: &[Pace],
    ) -> Halt {
        let (now, failures) = (self.now(), self.claim.failures + 1);
        let destination = &self.unwritten.destination;
        let wait = match next {
            Next::Suspend => {
                tracing::error!(%cause, "the destination is suspended; once it is mended, run `linewatch resume {destination}`");
                return Halt::Release(Release {
                    due_at: Some(now),
                    not_before: None,
                    failures,
                    suspended: Some(cause),
                });
            }
            Next::Wait(wait) => {
                self.depot.pacer.hold(paces, now + wait).await;
                wait
            }
            Next::BackOff | Next::PlainText | Next::RootGone => RETRY
                .after(failures)
                .mul_f64(1.0 - fastrand::f64() / 10.0)
                .max(RETRY.first),
        };
        if failures.is_power_of_two() {
            tracing::warn!(%cause, failures, "a message could not be sent; trying again in {}s", wait.as_secs());
        }
        // An edit that has to wait must not hold up news.
        let not_before = (kind != Kind::Edit).then_some(now + wait);
        Halt::Release(Release {
            due_at: Some(now + wait),
            not_before,
            failures,
            suspended: None,
        })
    }

    /// The same plan is likely to panic again, perhaps after its request has gone out, so it must not come straight back.
    fn after_panic(&self) -> Release {
        let (destination, failures) = (&self.unwritten.destination, self.claim.failures + 1);
        let wait = RETRY.after(failures);
        tracing::error!(%destination, failures, "a delivery panicked; trying again in {}s", wait.as_secs());
        let at = Some(self.now() + wait);
        Release {
            due_at: at,
            not_before: at,
            failures,
            suspended: None,
        }
    }

    fn come_back(&self, at: Timestamp) -> Halt {
        Halt::Release(Release {
            due_at: Some(at),
            failures: self.claim.failures,
            ..Release::default()
        })
    }

    async fn commit(&mut self) -> Result<(), Halt> {
        let Progress {
            destination,
            epoch,
            step,
            attempt,
            ..
        } = &self.unwritten;
        let next = Progress {
            destination: destination.clone(),
            epoch: *epoch,
            step: step + 1,
            attempt: attempt.clone(),
            ..Progress::default()
        };
        let Err(refused) = self
            .depot
            .journal
            .write(std::mem::replace(&mut self.unwritten, next))
            .await
        else {
            return Ok(());
        };
        if let Some(late) = refused
            .delivery
            .as_ref()
            .filter(|delivery| delivery.outcome != Outcome::Refused)
        {
            let _ = patiently(async || {
                self.depot
                    .ports
                    .store
                    .cast_doubt(&refused, late.incidents.clone())
                    .await
            })
            .await;
        }
        Err(Halt::Dispossessed)
    }

    fn now(&self) -> Timestamp {
        self.depot.ports.now()
    }
}
