//! A destination's subscriptions, their incidents, its threads and now -> the messages that it is owed.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};

use super::follow_up::{FollowUp, any_of};
use super::matching::Touch;
use super::rider::Rider;
use super::story::{Match, Matches};
use super::thread::Told;
use super::timing::Occasion;
use super::{Audience, Kind, Message, Placement, Reason, Situation, Story, Subject, Thread, Verdict, outage};
use crate::incident::{Ended, Ending, Incident, Tracked};

/// More new incidents than this at once make a briefing.
const BURST: usize = 3;
/// What fits in one message on every channel.
const BRIEFING_LINES: usize = 20;
const OLD_NOTICE: SignedDuration = SignedDuration::from_hours(14 * 24);

#[derive(Debug, Default)]
pub struct Plan<'a> {
    /// In the order to send them.
    pub messages: Vec<Message>,
    /// Threads that change with no message.
    pub notes: Vec<Thread>,
    pub verdicts: Vec<Verdict<'a>>,
    /// When the passing of time alone could make something due.
    pub look_again: Option<Timestamp>,
}

impl Plan<'_> {
    pub(super) fn look_again_by(&mut self, at: Option<Timestamp>) {
        self.look_again = self.look_again.into_iter().chain(at).min();
    }
}

pub fn plan(situation: Situation<'_>) -> Plan<'_> {
    let Situation { destination, world, now } = situation;
    let mut planner = Planner { situation, plan: Plan::default(), untold: Vec::new() };
    let mut operators: BTreeSet<&String> = destination.subscriptions.iter().map(|s| &s.spec.operator).collect();
    operators.extend(destination.threads.values().map(|thread| &thread.operator));
    operators.extend(world.keys().take(if destination.admin { usize::MAX } else { 0 }));

    for operator in operators.into_iter().filter_map(|id| world.get(id)) {
        let subscriptions = destination.subscriptions.iter().filter(|s| s.spec.operator == operator.id);
        let riders: Vec<Rider> = subscriptions.map(|subscription| Rider::new(subscription, operator, now)).collect();
        outage::plan(situation, operator, &riders, &mut planner.plan);
        for incident in operator.incidents.values() {
            let reason = planner.consider(incident, &riders);
            planner.plan.look_again_by(reason.lapses());
            planner.plan.verdicts.push(Verdict { incident: &incident.id, subscription: None, reason });
        }
    }
    planner.finish()
}

struct Planner<'a> {
    situation: Situation<'a>,
    plan: Plan<'a>,
    untold: Vec<Untold>,
}

/// An incident that is to be told for the first time, alone or in a briefing.
struct Untold {
    story: Story,
    occasion: Occasion,
    appearance: u64,
    before: Thread,
    told: Told,
}

impl<'a> Planner<'a> {
    fn consider(&mut self, incident: &'a Incident, riders: &[Rider<'a>]) -> Reason {
        let Situation { destination, now, .. } = self.situation;
        let thread = destination.threads.get(&incident.id);
        let told = thread.and_then(|thread| thread.told.as_ref());
        if told.is_none() && incident.ended_at.is_some() {
            return Reason::EndedUntold;
        }
        let is_muted = |id: &String| *id == incident.id;
        let muted = destination.muted.contains(&incident.id) || riders.iter().any(|r| r.spec.mute.iter().any(is_muted));
        let live = Matches::new(self.match_live(incident, riders), now);

        let never_confirmed = thread.is_none_or(|thread| thread.notified == 0);
        let (thread, told, matches, ended) = match (thread.zip(told), live) {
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
        let outcome = FollowUp { incident, thread, told, matches, ended, audience, muted, now }.decide();
        self.plan.messages.extend(outcome.messages);
        self.plan.notes.extend(outcome.note);
        outcome.reason
    }

    fn match_live<'r>(&mut self, incident: &'a Incident, riders: &'r [Rider<'a>]) -> Vec<Match<'r>> {
        let mut matches = Vec::new();
        for rider in riders {
            let mut verdict = None;
            for tracked in incident.live() {
                match rider.touch(&tracked.alert) {
                    Ok(touch) => {
                        matches.push(Match { tracked, rider, touch });
                        verdict = Some(Reason::Matches);
                    }
                    Err(mismatch) => verdict = verdict.or(Some(Reason::Mismatch(mismatch))),
                }
            }
            let about = |reason| Verdict { incident: &incident.id, subscription: Some(rider.id), reason };
            self.plan.verdicts.extend(verdict.map(about));
        }
        matches
    }

    fn first_telling(&mut self, incident: &Incident, matches: &Matches) -> Reason {
        let Situation { destination, now, .. } = self.situation;
        let occasion = match any_of(matches.iter().map(|m| m.rider.occasion(m.tracked, destination.audience, now))) {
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
            self.plan.notes.push(Thread { done: true, ..thread.clone() });
        }
        Reason::NothingMatches
    }

    fn finish(mut self) -> Plan<'a> {
        let Situation { destination, now, .. } = self.situation;
        let at_once = self.untold.iter().filter(|untold| untold.occasion == Occasion::AtOnce).count();
        let is_burst = destination.audience != Audience::Machine
            && (at_once > BURST || (at_once > 0 && self.untold.len() > BURST));
        self.untold.sort_by_key(|untold| {
            let story = &untold.story;
            let start = story.impact.and_then(|impact| impact.start);
            (Reverse((story.effect, story.severity)), start, Reverse(story.since))
        });
        let (briefed, alone): (Vec<_>, Vec<_>) =
            self.untold.into_iter().partition(|untold| is_burst || untold.occasion == Occasion::DailyBriefing);
        self.plan.messages.extend(alone.into_iter().map(|untold| first_message(untold, now)));
        if !briefed.is_empty() {
            self.plan.messages.push(briefing(briefed, now));
        }
        // Edits notify nobody and have a rate limit of their own, so they must not hold up anything else.
        self.plan.messages.sort_by_key(|message| message.kind == Kind::Edit);
        self.plan
    }
}

/// With no live alert matching, finds what the destination was told of and how it ended for them.
fn what_ended<'r>(
    incident: &'r Incident,
    told: &Told,
    riders: &'r [Rider],
    now: Timestamp,
) -> Option<(Matches<'r>, Ended)> {
    let said = |tracked: &Tracked| told.alerts.iter().find(|said| said.id == tracked.alert.id);
    if incident.live().any(|tracked| said(tracked).is_some_and(|said| said.revision == tracked.revision)) {
        return None;
    }
    let is_superseded = |t: &Tracked| said(t).is_some() && t.ended.is_some_and(|e| e.how == Ending::Superseded);
    let was_superseded = incident.alerts.iter().any(is_superseded);
    let mut matches = Vec::new();
    for rider in riders {
        let was_told = told.subscriptions.iter().any(|id| id == rider.id);
        for tracked in &incident.alerts {
            let is_the_all_clear = was_superseded && tracked.ended.is_some_and(|ended| ended.how == Ending::Resumed);
            match rider.touch(&tracked.alert) {
                Ok(touch) => matches.push(Match { tracked, rider, touch }),
                Err(_) if was_told && (said(tracked).is_some() || is_the_all_clear) => {
                    matches.push(Match { tracked, rider, touch: Touch::default() });
                }
                Err(_) => {}
            }
        }
    }
    let matches = Matches::new(matches, now)?;
    let lead = matches.lead().tracked;
    // A live alert here is one that the operator has narrowed, so that it no longer touches this ride.
    let ended = lead.ended.unwrap_or(Ended { at: lead.changed_at, how: Ending::Narrowed });
    Some((matches, ended))
}

impl Untold {
    fn step(self, folded: bool) -> (Story, (Thread, Thread)) {
        let mut after = Thread { shown: Some(self.appearance), done: false, ..self.before.clone() };
        let state = self.told.wording;
        after.record(Told { folded, ..self.told }, state);
        (self.story, (self.before, after))
    }
}

fn first_message(untold: Untold, now: Timestamp) -> Message {
    let (story, step) = untold.step(false);
    let subject = Subject::Incident { story: Box::new(story), changes: Vec::new() };
    Message { kind: Kind::New, at: now, placement: Placement::TopLevel, subject, steps: vec![step] }
}

fn briefing(briefed: Vec<Untold>, now: Timestamp) -> Message {
    let (mut stories, mut steps, mut old, mut beyond) = (Vec::new(), Vec::new(), 0, 0);
    for untold in briefed {
        let is_old = untold.occasion == Occasion::AtOnce
            && now.duration_since(untold.story.since) > OLD_NOTICE
            && !untold.story.effect.cuts_service();
        let is_beyond = !is_old && stories.len() == BRIEFING_LINES;
        old += usize::from(is_old);
        beyond += usize::from(is_beyond);
        let (story, step) = untold.step(is_old || is_beyond);
        stories.extend((!is_old && !is_beyond).then_some(story));
        steps.push(step);
    }
    let subject = Subject::Briefing { stories, old, beyond };
    Message { kind: Kind::Briefing, at: now, placement: Placement::TopLevel, subject, steps }
}
