//! Decides which messages a destination is owed now, from its subscriptions, its threads and the
//! operators' incidents.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::ending::what_ended;
use super::follow_up::FollowUp;
use super::matches::{Match, Matches};
use super::message::Plan;
use super::reason::{Finding, Kind, Reason, best_answer};
use super::rider::Rider;
use super::situation::{Audience, Destination, OperatorView, Situation};
use super::story::Story;
use super::thread::{Thread, Told};
use super::twins::{self, TwinKey};
use super::untold::{self, Untold};
use super::{held, lapse, missing_names, order, outage, report, standing, trains, way_round};
use crate::incident::Incident;

pub fn plan(situation: Situation<'_>) -> Plan<'_> {
    let mut planner = Planner {
        destination: situation.destination,
        now: situation.now,
        plan: Plan::default(),
        untold: Vec::new(),
    };
    let mut all_riders = Vec::new();
    for subscription in &situation.destination.subscriptions {
        let riders = Rider::all_of(subscription, situation.world, situation.now);
        report::plan(situation, &riders, &mut planner.plan);
        all_riders.extend(riders);
    }
    report::forget_unwanted(situation, &mut planner.plan);
    trains::plan(situation, &all_riders, &mut planner.plan);
    held::plan(situation, &mut planner.plan);
    for operator in operators_to_plan(situation) {
        let own = all_riders.extract_if(.., |rider| rider.operator.id == operator.id);
        let riders: Vec<Rider> = own.collect();
        outage::plan(situation, operator, &riders, &mut planner.plan);
        lapse::plan(situation, operator, &mut planner.plan);
        missing_names::plan(situation, operator, &riders, &mut planner.plan);
        for incident in operator.incidents.values() {
            planner.add_incident(incident, &riders);
        }
    }
    let mut plan = planner.finish();
    standing::add_to_all_clears(&mut plan.messages, situation);
    way_round::add_to_messages(&mut plan.messages, situation);
    plan
}

/// Those that the destination subscribes to or has threads about. For an admin, all of them.
fn operators_to_plan(situation: Situation<'_>) -> impl Iterator<Item = &OperatorView> {
    let destination = situation.destination;
    let mut ids = BTreeSet::new();
    for subscription in &destination.subscriptions {
        ids.extend(subscription.spec.operators());
    }
    ids.extend(destination.threads.values().map(|thread| &thread.operator));
    if destination.admin {
        ids.extend(situation.world.keys());
    }
    ids.into_iter()
        .filter_map(move |id| situation.world.get(id).map(AsRef::as_ref))
}

struct Planner<'a> {
    destination: &'a Destination,
    now: Timestamp,
    plan: Plan<'a>,
    /// First messages are kept back until the end, because several may make one briefing.
    untold: Vec<Untold>,
}

impl<'a> Planner<'a> {
    fn add_incident(&mut self, incident: &'a Incident, riders: &[Rider<'a>]) {
        let reason = self.decide(incident, riders);
        self.plan.look_again_by(reason.lapses());
        if matches!(reason, Reason::Owed(kind) if kind != Kind::Cleared) {
            // What is told now may be a heads-up, whose reminder comes with a later window.
            for hours in riders.iter().filter_map(|rider| rider.hours) {
                self.plan.look_again_by(hours.next_opening());
            }
        }
        self.plan.findings.push(Finding {
            incident: &incident.id,
            subscription: None,
            reason,
        });
    }

    fn decide(&mut self, incident: &'a Incident, riders: &[Rider<'a>]) -> Reason {
        let thread = self.destination.threads.get(&incident.id);
        let told = thread.and_then(|thread| thread.told.as_ref());
        let muted = self.destination.muted.contains(&incident.id)
            || riders
                .iter()
                .any(|rider| rider.spec.mute.contains(&incident.id));
        let live = self.match_live_alerts(incident, riders, told.map(AsRef::as_ref));

        let nothing_has_arrived = thread.is_none_or(|thread| thread.notified == 0);
        let (thread, told, matches, ended) = match (thread.zip(told), live) {
            (None, None) => return why_never_told(incident, riders, self.destination.audience),
            (_, Some(_)) if nothing_has_arrived && muted => return Reason::Muted,
            (Some((thread, told)), Some(matches)) if !nothing_has_arrived => {
                (thread, told, matches, None)
            }
            (_, Some(matches)) => return self.add_first_message(incident, &matches),
            (Some((thread, told)), None) => match what_ended(incident, told, riders, self.now) {
                Some((matches, ended)) => (thread, told, matches, Some(ended)),
                None => return self.close_unmatched_thread(incident, thread),
            },
        };
        self.add_follow_up(&FollowUp {
            incident,
            thread,
            told,
            matches,
            ended,
            audience: self.destination.audience,
            muted,
            now: self.now,
        })
    }

    /// Also adds a finding for each subscription: that it matches, or else its nearest mismatch.
    fn match_live_alerts<'r>(
        &mut self,
        incident: &'a Incident,
        riders: &'r [Rider<'a>],
        told: Option<&Told>,
    ) -> Option<Matches<'r>> {
        let mut matches = Vec::new();
        for legs in riders.chunk_by(|a, b| a.id == b.id) {
            let mut reason = None;
            let alerts = || incident.relevant_alerts();
            for (rider, tracked) in legs.iter().flat_map(|it| alerts().map(move |t| (it, t))) {
                let was_told = told.is_some_and(|told| told.includes(rider.id, tracked.first_id()));
                let overlap = if was_told {
                    rider.overlap_once_told(tracked)
                } else {
                    rider.overlap(tracked)
                };
                match (overlap, &reason) {
                    (Ok(overlap), _) => {
                        reason = Some(Reason::Matches);
                        matches.extend(tracked.ended.is_none().then_some(Match {
                            tracked,
                            rider,
                            overlap,
                        }));
                    }
                    (Err(_), Some(Reason::Matches)) => {}
                    (Err(miss), Some(Reason::Mismatch(nearer))) if *nearer >= miss => {}
                    (Err(miss), _) => reason = Some(Reason::Mismatch(miss)),
                }
            }
            self.plan.findings.extend(reason.map(|reason| Finding {
                incident: &incident.id,
                subscription: Some(legs[0].id),
                reason,
            }));
        }
        Matches::new(matches, self.now)
    }

    fn add_first_message(&mut self, incident: &Incident, matches: &Matches) -> Reason {
        let audience = self.destination.audience;
        let answers = matches.iter().map(|m| {
            m.rider.meets_level(&m.tracked.alert, audience)?;
            m.rider.urgency(m.tracked, audience, self.now)
        });
        let urgency = match best_answer(answers) {
            Ok(urgency) => urgency,
            Err(reason) => return reason,
        };
        let twin_key = TwinKey::of(incident, matches);
        if audience != Audience::Machine {
            if trains::were_told_as_trips(self.destination, &self.plan, matches) {
                return Reason::ToldAsTrip;
            }
            if let Some(until) = trains::awaited_until(matches, audience, self.now) {
                return Reason::AwaitsTrip(until);
            }
            if self.untold.iter().any(|other| other.twin_key == twin_key) {
                return Reason::Twin(None);
            }
            let alone =
                twins::check_no_twin_was_told(self.destination, incident, matches, self.now);
            if let Err(reason) = alone {
                return reason;
            }
        }
        let thread = self.destination.threads.get(&incident.id).cloned();
        self.untold.push(Untold {
            twin_key,
            story: Story::new(matches, incident, None, self.now),
            urgency,
            has_waited: matches.iter().any(|m| m.rider.was_away_for(m.tracked)),
            appearance: matches.appearance(None),
            before: thread.unwrap_or_else(|| Thread::new(&incident.operator, &incident.id)),
            told: matches.told(incident, self.now),
        });
        Reason::Owed(Kind::New)
    }

    fn add_follow_up(&mut self, follow_up: &FollowUp) -> Reason {
        let outcome = follow_up.decide();
        if outcome.reason.lapses().is_some() {
            self.plan.look_again_by(follow_up.next_period_boundary());
        }
        self.plan.look_again_by(outcome.edit_due);
        self.plan.messages.extend(outcome.messages);
        self.plan.notes.extend(outcome.note);
        outcome.reason
    }

    /// For a thread whose subscription is gone, or whose alert our own settings now read
    /// differently. No all-clear is owed, and the thread is done once the incident ends.
    fn close_unmatched_thread(&mut self, incident: &Incident, thread: &Thread) -> Reason {
        if incident.ended_at.is_some() && !thread.done {
            self.plan.notes.push(Thread {
                done: true,
                ..thread.clone()
            });
        }
        Reason::NothingMatches
    }

    fn finish(self) -> Plan<'a> {
        let mut plan = self.plan;
        let first_messages = untold::messages(self.untold, self.destination.audience, self.now);
        plan.messages.extend(first_messages);
        twins::look_again_after_messages(&mut plan, self.now);
        order::sort(&mut plan.messages);
        plan
    }
}

fn why_never_told(incident: &Incident, riders: &[Rider], audience: Audience) -> Reason {
    let mut answers = Vec::new();
    for tracked in incident.alerts.iter().filter(|it| it.ended.is_some()) {
        let matching = riders.iter().filter(|it| it.overlap(tracked).is_ok());
        answers.extend(matching.map(|rider| rider.meets_level(&tracked.alert, audience)));
    }
    best_answer(answers.into_iter()).map_or_else(|reason| reason, |()| Reason::EndedUntold)
}
