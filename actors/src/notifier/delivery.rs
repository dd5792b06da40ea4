//! Sends one claimed destination what it is owed. `Work` decides; this does the waiting and the
//! I/O.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use linewatch_core::commute::{Destination, Kind, Message, World};
use linewatch_core::delivery::{After, Claim, Outgoing, Pace, Stop, Work};
use tokio::sync::watch;
use tokio::time::Instant;
use tracing::Instrument;

use super::clearance::Clearance;
use super::load::Load;
use super::planner::Planner;
use super::recorder::Recorder;
use crate::metrics::{METRICS, poll_id};
use crate::ports::{Channel, Ports};
use crate::restart::{HUNG_AFTER, Watchdog};
use crate::tasks::{catch_panic, retry_while_unavailable};

/// After this long the rest of a plan is made afresh, so that nothing stale is sent.
const PLAN_IS_FRESH_FOR: Duration = Duration::from_secs(1);
/// A destination that became due this soon after a poll was made due by that poll.
const ANNOUNCED_WITHIN: SignedDuration = SignedDuration::from_secs(5);

/// What all deliveries share.
pub struct Shared {
    pub ports: Ports,
    pub watchdog: Watchdog,
    pub recorder: Recorder,
    pub clearance: Clearance,
    pub load: Load,
    pub planner: Planner,
    pub lease: Duration,
    pub finishing: watch::Receiver<bool>,
}

struct Delivery {
    shared: Rc<Shared>,
    channel: Box<dyn Channel>,
    work: Work,
    due_at: Option<Timestamp>,
}

/// Why a delivery ends before its plan does.
enum Interruption {
    Stop(Stop),
    /// Another replica has taken the destination over.
    ClaimLost,
}

impl From<Stop> for Interruption {
    fn from(stop: Stop) -> Self {
        Self::Stop(stop)
    }
}

pub async fn run(shared: Rc<Shared>, claim: Claim, channel: Box<dyn Channel>, world: Arc<World>) {
    let due_at = claim.due_at;
    let (work, mut destination) = Work::new(claim);
    if let Some(own) = channel.hold_scope() {
        // Word of its own hold could arrive only once it was no longer true.
        let held = &mut destination.held_accounts;
        held.retain(|held| held.account != own.account);
    }
    let mut delivery = Delivery {
        shared,
        channel,
        work,
        due_at,
    };
    let sending = delivery.send_all(destination, world);
    let stop = match catch_panic(sending).await {
        Some(Ok(stop) | Err(Interruption::Stop(stop))) => stop,
        Some(Err(Interruption::ClaimLost)) => return,
        // The same plan is likely to panic again, perhaps after its request has gone out.
        None => {
            let cause = "the delivery panicked".to_owned();
            delivery.work.stop_after_fault(cause, delivery.now())
        }
    };
    delivery.log_failure(&stop);
    let now = delivery.now();
    delivery.work.release(stop, now);
    let _ = delivery.write().await;
}

impl Delivery {
    fn now(&self) -> Timestamp {
        self.shared.ports.now()
    }

    async fn send_all(
        &mut self,
        destination: Destination,
        world: Arc<World>,
    ) -> Result<Stop, Interruption> {
        if let Some(event) = self.work.unaccepted_event() {
            self.send(event, &Pace::default()).await?;
            return Ok(Stop::Done {
                look_again: Some(self.now()),
            });
        }
        let prepared = self
            .shared
            .planner
            .prepare(destination, world.clone(), &self.shared.ports)
            .await;
        let planned = Instant::now();
        let look_again = prepared.look_again;
        for message in self.work.adopt(prepared) {
            if planned.elapsed() > PLAN_IS_FRESH_FOR || *self.shared.finishing.borrow() {
                return Ok(Stop::Done {
                    look_again: Some(self.now()),
                });
            }
            self.send_message(&message, &world).await?;
        }
        Ok(Stop::Done { look_again })
    }

    async fn send_message(&mut self, message: &Message, world: &World) -> Result<(), Interruption> {
        let threads = message.threads.iter().map(|change| &change.before);
        let cause = threads
            .filter_map(|thread| world.get(&thread.operator)?.incidents.get(&thread.incident))
            .max_by_key(|incident| incident.changed_at);
        let span = tracing::debug_span!(
            "message",
            poll = cause.map(|incident| poll_id(&incident.operator, incident.changed_at))
        );
        let pace = self.channel.pace(&message.placement);
        self.get_clearance(&pace).await?;
        self.send(self.work.outgoing(message), &pace)
            .instrument(span)
            .await?;

        // A message that waited for a window, a token or a retry says nothing about our own speed.
        if let Some((incident, due_at)) = cause.zip(self.due_at)
            && due_at.duration_since(incident.changed_at) < ANNOUNCED_WITHIN
            && message.kind != Kind::Edit
        {
            let took = self.now().duration_since(incident.changed_at);
            METRICS.poll_to_message.observe(took.unsigned_abs());
        }
        Ok(())
    }

    /// Takes a token from both buckets, or from neither.
    async fn get_clearance(&mut self, pace: &Pace) -> Result<(), Interruption> {
        let own = pace
            .own
            .as_ref()
            .map(|bucket| self.work.own_token(bucket, self.now()));
        let own = own.transpose().map_err(|until| Stop::Postponed { until })?;
        // The last message must not stay unsettled while this waits for the store.
        if pace.shared.is_some() && self.work.unwritten_request().is_some() {
            self.write().await?;
        }
        let clearance = &self.shared.clearance;
        if let Some(scope) = self.channel.hold_scope() {
            clearance.check_hold(&scope, &mut self.work).await?;
        }
        if let Some(bucket) = &pace.shared {
            clearance.take_token(bucket, &mut self.work).await?;
        }
        if let Some(full_at) = own {
            self.work.take_own_token(full_at);
        }
        Ok(())
    }

    async fn send(&mut self, mut outgoing: Outgoing<'_>, pace: &Pace) -> Result<(), Interruption> {
        let stop = loop {
            self.work.begin(&outgoing);
            let content = outgoing.content();
            self.write_and_confirm_claim().await?;
            let deadline = self.shared.watchdog.expect_within(HUNG_AFTER);
            let sent = self.shared.load.watch(self.channel.send(content)).await;
            drop(deadline);
            let now = self.now();
            let after = self.work.settle(&mut outgoing, sent, now, fastrand::f64());
            self.log_request();
            match after {
                After::NextMessage => {
                    self.shared.clearance.end_hold(&mut self.work).await;
                    return Ok(());
                }
                After::SendAgain => {}
                After::Hold { cause } => break self.hold(cause).await,
                After::Stop(stop) => break stop,
            }
        };
        // A service that finds fault with the channel has accepted the token.
        let has_one_token = self
            .channel
            .hold_scope()
            .is_some_and(|it| it.holds_everyone());
        if has_one_token && matches!(stop, Stop::Suspended { .. }) {
            self.shared.clearance.end_hold(&mut self.work).await;
        }
        if let Stop::Failed {
            retry_at,
            is_throttled: true,
            ..
        } = stop
            && let Some(bucket) = &pace.shared
        {
            self.shared.clearance.pause(bucket, retry_at).await;
        }
        Err(Interruption::Stop(stop))
    }

    async fn hold(&mut self, cause: String) -> Stop {
        let clearance = &self.shared.clearance;
        if let Some(scope) = self.channel.hold_scope()
            && let Some(stop) = clearance.hold(&scope, &cause, &mut self.work).await
        {
            return stop;
        }
        self.work.stop_after_fault(cause, self.now())
    }

    /// After a write that took long, or a freeze of this process, the claim may have another owner.
    async fn write_and_confirm_claim(&mut self) -> Result<(), Interruption> {
        loop {
            let started = Instant::now();
            self.write().await?;
            if started.elapsed() < self.shared.lease / 2 {
                return Ok(());
            }
        }
    }

    async fn write(&mut self) -> Result<(), Interruption> {
        let Err(refused) = self.shared.recorder.write(self.work.take_write()).await else {
            return Ok(());
        };
        if let Some(incidents) = refused.perhaps_told() {
            let outbox = &self.shared.ports.outbox;
            let _ = retry_while_unavailable(async || {
                outbox.report_late_send(&refused, incidents).await
            })
            .await;
        }
        Err(Interruption::ClaimLost)
    }

    fn log_request(&self) {
        if let Some(request) = self.work.unwritten_request() {
            METRICS.count_send(self.channel.kind(), request.outcome.name());
            tracing::debug!(
                destination = self.work.destination(),
                kind = request.kind.name(),
                incidents = ?request.incidents,
                outcome = ?request.outcome,
                detail = request.detail,
                "sent a message"
            );
        }
    }

    fn log_failure(&self, stop: &Stop) {
        if !matches!(stop, Stop::Suspended { .. } | Stop::Failed { .. }) {
            return;
        }
        let _span =
            tracing::info_span!("deliver", destination = %self.work.destination()).entered();
        let failures = self.work.failures();
        match stop {
            Stop::Suspended { cause, .. } => tracing::error!(
                %cause,
                "the destination is suspended; once it is mended, run `linewatch resume {}`",
                self.work.destination()
            ),
            // Ever more seldom, so that a long outage does not fill the log.
            Stop::Failed {
                cause, retry_at, ..
            } if failures.is_power_of_two() => {
                let wait = retry_at.duration_since(self.now()).as_secs_f64();
                tracing::warn!(
                    %cause,
                    failures,
                    "a message could not be sent; trying again in {wait:.0}s"
                );
            }
            _ => {}
        }
    }
}
