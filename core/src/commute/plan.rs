//! A destination's subscriptions, their incidents, its threads and now -> the messages that it is owed.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::ending::what_ended;
use super::follow_up::{FollowUp, any_of};
use super::rider::Rider;
use super::story::{Match, Matches};
use super::thread::Told;
use super::untold::{self, Untold};
use super::{Finding, Kind, Message, Reason, Situation, Thread, outage};
use crate::incident::Incident;

#[derive(Debug, Default)]
pub struct Plan<'a> {
    /// In the order to send them.
    pub messages: Vec<Message>,
    /// Threads that change with no message.
    pub notes: Vec<Thread>,
    pub findings: Vec<Finding<'a>>,
    /// When the passing of time alone could make something due.
    pub look_again: Option<Timestamp>,
}

impl Plan<'_> {
    pub(super) fn look_again_by(&mut self, at: Option<Timestamp>) {
        self.look_again = self.look_again.into_iter().chain(at).min();
    }
}

pub fn plan(situation: Situation<'_>) -> Plan<'_> {
    let Situation {
        destination,
        world,
        now,
    } = situation;
    let mut planner = Planner {
        situation,
        plan: Plan::default(),
        untold: Vec::new(),
    };
    let mut operators: BTreeSet<&String> = destination
        .subscriptions
        .iter()
        .map(|s| &s.spec.operator)
        .collect();
    operators.extend(destination.threads.values().map(|thread| &thread.operator));
    operators.extend(
        world
            .keys()
            .take(if destination.admin { usize::MAX } else { 0 }),
    );

    for operator in operators.into_iter().filter_map(|id| world.get(id)) {
        let subscriptions = destination
            .subscriptions
            .iter()
            .filter(|s| s.spec.operator == operator.id);
        let riders: Vec<Rider> = subscriptions
            .map(|subscription| Rider::new(subscription, operator, now))
            .collect();
        outage::plan(situation, operator, &riders, &mut planner.plan);
        for incident in operator.incidents.values() {
            let reason = planner.consider(incident, &riders);
            planner.plan.look_again_by(reason.lapses());
            if matches!(reason, Reason::Owed(kind) if kind != Kind::Cleared) {
                // What is told now may be a heads-up, whose reminder comes with a later window.
                planner.plan.look_again_by(
                    riders
                        .iter()
                        .filter_map(|rider| rider.hours?.next_opening())
                        .min(),
                );
            }
            planner.plan.findings.push(Finding {
                incident: &incident.id,
                subscription: None,
                reason,
            });
        }
    }
    planner.finish()
}

struct Planner<'a> {
    situation: Situation<'a>,
    plan: Plan<'a>,
    untold: Vec<Untold>,
}

impl<'a> Planner<'a> {
    fn consider(&mut self, incident: &'a Incident, riders: &[Rider<'a>]) -> Reason {
        let Situation {
            destination, now, ..
        } = self.situation;
        let thread = destination.threads.get(&incident.id);
        let told = thread.and_then(|thread| thread.told.as_ref());
        let is_muted = |id: &String| *id == incident.id;
        let muted = destination.muted.contains(&incident.id)
            || riders.iter().any(|r| r.spec.mute.iter().any(is_muted));
        let live = Matches::new(
            self.match_live(incident, riders, told.map(AsRef::as_ref)),
            now,
        );

        let never_confirmed = thread.is_none_or(|thread| thread.notified == 0);
        let (thread, told, matches, ended) = match (thread.zip(told), live) {
            (None, None) if riders.iter().any(|rider| was_for(rider, incident)) => {
                return Reason::EndedUntold;
            }
            (None, None) => return Reason::NothingMatches,
            (_, Some(_)) if never_confirmed && muted => return Reason::Muted,
            (_, Some(matches)) if never_confirmed => return self.first_telling(incident, &matches),
            (None, Some(matches)) => return self.first_telling(incident, &matches),
            (Some((thread, told)), Some(matches)) => (thread, told, matches, None),
            (Some((thread, told)), None) => match what_ended(incident, told, riders, now) {
                Some((matches, ended)) => (thread, told, matches, Some(ended)),
                None => return self.let_go(incident, thread),
            },
        };
        let audience = destination.audience;
        let follow_up = FollowUp {
            incident,
            thread,
            told,
            matches,
            ended,
            audience,
            muted,
            now,
        };
        let outcome = follow_up.decide();
        self.plan
            .look_again_by(outcome.reason.lapses().and_then(|_| follow_up.next_turn()));
        self.plan.messages.extend(outcome.messages);
        self.plan.notes.extend(outcome.note);
        outcome.reason
    }

    fn match_live<'r>(
        &mut self,
        incident: &'a Incident,
        riders: &'r [Rider<'a>],
        told: Option<&Told>,
    ) -> Vec<Match<'r>> {
        let mut matches = Vec::new();
        for rider in riders {
            let mut finding = None;
            for tracked in incident.telling() {
                let was_told = told.is_some_and(|told| told.includes(rider.id, &tracked.alert.id));
                let touch = if was_told {
                    rider.still_touches(&tracked.alert)
                } else {
                    rider.touch(&tracked.alert)
                };
                match touch {
                    Ok(touch) => {
                        matches.extend(tracked.ended.is_none().then_some(Match {
                            tracked,
                            rider,
                            touch,
                        }));
                        finding = Some(Reason::Matches);
                    }
                    Err(mismatch) => finding = finding.or(Some(Reason::Mismatch(mismatch))),
                }
            }
            let about = |reason| Finding {
                incident: &incident.id,
                subscription: Some(rider.id),
                reason,
            };
            self.plan.findings.extend(finding.map(about));
        }
        matches
    }

    fn first_telling(&mut self, incident: &Incident, matches: &Matches) -> Reason {
        let Situation {
            destination, now, ..
        } = self.situation;
        let occasion = match any_of(
            matches
                .iter()
                .map(|m| m.rider.occasion(m.tracked, destination.audience, now)),
        ) {
            Ok(occasion) => occasion,
            Err(reason) => return reason,
        };
        let thread = destination.threads.get(&incident.id).cloned();
        self.untold.push(Untold {
            story: matches.story(incident, None, now),
            occasion,
            appearance: matches.appearance(None),
            before: thread.unwrap_or_else(|| Thread::new(&incident.operator, &incident.id)),
            told: matches.told(now),
        });
        Reason::Owed(Kind::New)
    }

    /// The subscription that was told is gone, or our own settings now read the alert differently.
    fn let_go(&mut self, incident: &Incident, thread: &Thread) -> Reason {
        if incident.ended_at.is_some() && !thread.done {
            self.plan.notes.push(Thread {
                done: true,
                ..thread.clone()
            });
        }
        Reason::NothingMatches
    }

    fn finish(mut self) -> Plan<'a> {
        let Situation {
            destination, now, ..
        } = self.situation;
        self.plan
            .messages
            .extend(untold::messages(self.untold, destination.audience, now));
        // Edits notify nobody and have a rate limit of their own, so they must not hold up anything else.
        self.plan
            .messages
            .sort_by_key(|message| message.kind == Kind::Edit);
        self.plan
    }
}

fn was_for(rider: &Rider, incident: &Incident) -> bool {
    incident
        .alerts
        .iter()
        .any(|tracked| tracked.ended.is_some() && rider.touch(&tracked.alert).is_ok())
}
