//! A plan's findings in plain words. They come from `plan` itself, so an explanation cannot
//! disagree with what is sent.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jiff::Timestamp;

use super::subscription::describe_stored;
use super::{reach, title, when};
use crate::commute::{self, Kind, Mismatch, OperatorView, Reason, Situation, Spec};
use crate::incident::{Incident, Part};
use crate::reach::Place;
use crate::transit::{Topic, Zone, text};

/// For whoever runs linewatch, why nothing is sent to a destination.
pub fn suspension(cause: &str) -> String {
    format!("The destination is suspended: {cause}")
}

/// The conclusion, and then a line for each subscription to the incident's operator.
/// If the destination is suspended, `suspension` comes first, since it overrules all the rest.
pub fn why(situation: Situation, incident: &Incident, suspension: Option<String>) -> Vec<String> {
    let findings = finding_lines(situation, incident, suspension.is_some());
    let evidence = reach_lines(situation, incident);
    suspension
        .into_iter()
        .chain(findings)
        .chain(evidence)
        .collect()
}

/// What the incident's alerts touch, where anything more than their selectors decided that.
fn reach_lines(situation: Situation, incident: &Incident) -> Vec<String> {
    let Some(operator) = situation.world.get(&incident.operator) else {
        return Vec::new();
    };
    let mut lines = Vec::new();
    for tracked in incident.relevant_alerts() {
        let reach = tracked.reach_on(&operator.network);
        let own = reach::lines(&reach, &operator.network);
        let has_trips = reach.parts.iter().any(|part| part.trip.is_some());
        let says_more = has_trips || !reach.evidence.is_empty();
        if says_more && !own.iter().all(|line| lines.contains(line)) {
            lines.extend(own);
        }
    }
    lines
}

fn finding_lines(situation: Situation, incident: &Incident, is_suspended: bool) -> Vec<String> {
    let destination = situation.destination;
    let subscriptions: Vec<_> = destination
        .subscriptions
        .iter()
        .filter(|each| each.spec.follows(&incident.operator))
        .collect();
    let Some((operator, first)) = situation
        .world
        .get(&incident.operator)
        .zip(subscriptions.first())
    else {
        let operator = &incident.operator;
        return vec![format!(
            "Not told: there is no subscription to {operator} here."
        )];
    };
    let words = Words::new(incident, operator, &first.spec, situation.now);
    let thread = destination.threads.get(&incident.id);
    let told_at = thread.and_then(|thread| Some(thread.told.as_ref()?.at));

    let mut findings = commute::plan(situation).findings;
    findings.retain(|finding| finding.incident == incident.id);
    let mut lines = Vec::new();
    // With one subscription, its mismatch is the whole answer, and goes in the conclusion.
    let mut only_mismatch = None;
    for finding in &findings {
        let reason = match (&finding.reason, only_mismatch.take()) {
            (Reason::Mismatch(mismatch), _) if subscriptions.len() == 1 => {
                only_mismatch = Some(mismatch);
                "no match".to_owned()
            }
            (Reason::NothingMatches, Some(mismatch)) => words.mismatch(mismatch),
            (Reason::Owed(kind), _) if is_suspended => {
                format!("{} waits until sending is resumed", owed(kind))
            }
            (reason, _) => words.reason(reason),
        };
        let subscription = subscriptions
            .iter()
            .find(|each| Some(each.id.as_str()) == finding.subscription);
        if let Some(subscription) = subscription {
            let described = describe_stored(subscription, situation.world);
            lines.push(format!("• {described} — {reason}."));
            continue;
        }
        let conclusion = match (&finding.reason, told_at) {
            (Reason::Owed(_), _) if is_suspended => format!("Held back: {reason}."),
            (Reason::Owed(_), _) => format!("Due now: {reason}."),
            (_, Some(at)) => format!("Last told at {}; {reason}.", words.at(at)),
            (_, None) => format!("Not told: {reason}."),
        };
        lines.insert(0, conclusion);
    }
    lines
}

/// How many matching incidents are held back, a line for each reason, to explain an empty preview.
pub fn waiting(situation: Situation) -> Vec<String> {
    let destination = situation.destination;
    let mut counts = BTreeMap::<String, usize>::new();
    for finding in commute::plan(situation).findings {
        let is_below_level = matches!(finding.reason, Reason::BelowLevel(..));
        let is_held_back = is_below_level || finding.reason.lapses().is_some();
        if !is_held_back || destination.threads.contains_key(finding.incident) {
            continue;
        }
        let words = destination.subscriptions.iter().find_map(|each| {
            let mut operators = each
                .spec
                .operators()
                .filter_map(|id| situation.world.get(id));
            let operator = operators.find(|it| it.incidents.contains_key(finding.incident))?;
            let incident = operator.incidents.get(finding.incident)?;
            Some(Words::new(incident, operator, &each.spec, situation.now))
        });
        let Some(words) = words else { continue };
        let reason = match &finding.reason {
            Reason::Planned(_) | Reason::Embargoed(_) => "planned for later".to_owned(),
            Reason::MissesWindow(_) => "no impact in this window or the next".to_owned(),
            reason => words.reason(reason),
        };
        *counts.entry(reason).or_default() += 1;
    }
    let line = |(reason, count)| {
        let alerts = text::count(count, "matching alert");
        format!("{alerts} held back: {reason}.")
    };
    counts.into_iter().map(line).collect()
}

/// A line for each incident, with the id to ask by.
pub fn choices(incidents: &[Arc<Incident>]) -> String {
    let line = |incident: &Arc<Incident>| {
        let header = incident
            .lead()
            .map(|lead| text::shorten(&lead.alert.header, 120))
            .unwrap_or_default();
        let state = if incident.ended_at.is_some() {
            ", ended"
        } else {
            ""
        };
        format!("{} ({}{state}): {header}\n", incident.id, incident.operator)
    };
    incidents.iter().map(line).collect()
}

fn owed(kind: &Kind) -> &'static str {
    match kind {
        Kind::Update => "an update",
        Kind::Reminder => "a reminder",
        Kind::Cleared => "the all-clear",
        _ => "a first message",
    }
}

fn changing(part: Part) -> &'static str {
    match part {
        Part::Effect => "its effect keeps changing",
        Part::Severity => "its severity keeps changing",
        Part::Scope => "its routes or stops keep changing",
        Part::Times => "its times keep changing",
        Part::Header | Part::Description => "its words keep changing",
        Part::Number(_) => "a time, number or link in its text keeps changing",
        Part::Clock => "only a clock in its text has moved",
        Part::Presence => "it keeps coming and going",
    }
}

/// Puts reasons about one incident into words, with times in the reader's zone.
struct Words<'a> {
    incident: &'a Incident,
    operator: &'a OperatorView,
    zone: &'a Zone,
    now: Timestamp,
}

impl<'a> Words<'a> {
    fn new(
        incident: &'a Incident,
        operator: &'a OperatorView,
        spec: &'a Spec,
        now: Timestamp,
    ) -> Self {
        let zone = spec.timezone.as_ref().unwrap_or(&operator.zone);
        Self {
            incident,
            operator,
            zone,
            now,
        }
    }

    fn at(&self, at: Timestamp) -> String {
        when::moment(at, self.zone, self.now)
    }

    fn reason(&self, reason: &Reason) -> String {
        match reason {
            Reason::Matches => "it matches".into(),
            Reason::Mismatch(mismatch) => self.mismatch(mismatch),
            Reason::NothingMatches => "no subscription matches it".into(),
            Reason::Muted => "it is muted".into(),
            Reason::BelowLevel(level, importance) => format!(
                "it reads as {}, and your level, {}, tells of {}",
                importance.label(),
                level.name(),
                level.meaning()
            ),
            Reason::Twin(_) => "a message about another alert has the same words".into(),
            Reason::AwaitsTrip(_) => "it waits a moment for word of what to take instead".into(),
            Reason::ToldAsTrip => "a message about your own train has told of it".into(),
            Reason::Paused(end) => format!("alerts are paused until {}", self.at(*end)),
            Reason::Embargoed(Some(at)) => format!(
                "the operator asks that riders hear of it from {}",
                self.at(*at)
            ),
            Reason::Embargoed(None) => "the operator no longer wants riders told of it".into(),
            Reason::WindowClosed(Some(at)) => {
                format!("your window is closed, and next opens at {}", self.at(*at))
            }
            Reason::AwaitsZone(_) => {
                "the timetable, which gives your times their zone, is loading".into()
            }
            Reason::WindowClosed(None) => "your last window is over".into(),
            Reason::MissesWindow(_) => {
                "its impact does not fall in your present or next window".into()
            }
            Reason::AwaitsImpact(_) => "a reminder will follow when it reaches your ride".into(),
            Reason::Planned(_) => {
                "it is planned work, and waits for the last daily briefing before it, or its start"
                    .into()
            }
            Reason::Night(at) => format!(
                "it is not urgent at night, so the news waits until {}",
                self.at(*at)
            ),
            Reason::Churn(hold) => format!(
                "{}, so the update waits until {}, or longer if that goes on",
                changing(hold.part),
                self.at(hold.until)
            ),
            Reason::MayReturn(at) => format!(
                "it seems to be over but may come back, so it must stay away until {}",
                self.at(*at)
            ),
            Reason::Missing { polls, needed } => format!(
                "the feed has lacked it for {}, and it may come back, so the all-clear waits for \
                 {needed} in a row",
                text::count(*polls as usize, "poll")
            ),
            Reason::Past => "its announced time is over".into(),
            Reason::EndedUntold => "it ended before it was due to be told".into(),
            Reason::EndedQuietly => "it has ended in a way that needs no message".into(),
            Reason::UpToDate(_) => "nothing worth a message has changed since".into(),
            Reason::Owed(kind) => format!("{} is on its way", owed(kind)),
        }
    }

    fn mismatch(&self, mismatch: &Mismatch) -> String {
        let network = &*self.operator.network;
        let mut routes = BTreeSet::new();
        let mut stops = BTreeSet::new();
        let alerts = self.incident.relevant_alerts();
        let reaches: Vec<_> = alerts.map(|tracked| tracked.reach_on(network)).collect();
        let mut stretch = None;
        for part in reaches.iter().flat_map(|reach| &reach.parts) {
            routes.extend(part.route.as_ref().map(|id| network.route_name(id)));
            stops.extend(part.place.stations().map(|id| network.stop_name(id)));
            if let Place::Track {
                ends: Some(ends),
                stations,
                ..
            } = &part.place
            {
                stretch = Some((
                    ends.each_ref().map(|id| network.stop_name(id)),
                    stations.len(),
                ));
            }
        }
        let routes = Vec::from_iter(routes);
        let stops = Vec::from_iter(stops);
        match mismatch {
            Mismatch::OtherRoute => match routes.as_slice() {
                [] => not_on_your_ride(&stops),
                [only] => not_on_your_ride(&[&title::route(only)]),
                several => not_on_your_ride(several),
            },
            Mismatch::OtherStop => match stretch {
                Some(([first, last], length)) if length == stops.len() => {
                    not_on_your_ride(&[&format!("the stretch from {first} to {last}")])
                }
                _ => not_on_your_ride(&stops),
            },
            Mismatch::OtherTrip => "it is about a trip that does not make your ride".into(),
            Mismatch::StaysAboard => {
                let stops = text::list(&stops, 4);
                format!("it affects those who board or leave at {stops}, and you stay aboard")
            }
            Mismatch::OtherTime => "it is about a trip that runs outside your times".into(),
            Mismatch::OtherDirection => "it affects the other direction".into(),
            Mismatch::OperatorWide => {
                "it is for the whole operator, and such notices are turned off".into()
            }
            Mismatch::NotNamed => "its text names none of your routes or stops".into(),
            Mismatch::AwaitsNames => {
                "no id matches, and the timetable, which has the names, has not loaded".into()
            }
            Mismatch::Topic(topic @ Topic::Accessibility) => {
                format!("{} notices are not turned on", topic.label())
            }
            Mismatch::Topic(topic) => format!("{} notices are not included", topic.label()),
            Mismatch::MildEffect(effect) => {
                format!(
                    "its effect, {}, is below your threshold",
                    effect.label().to_lowercase()
                )
            }
            Mismatch::LowSeverity => "its severity is below your threshold".into(),
            Mismatch::Excluded(phrase) => format!("it says \"{phrase}\", which you exclude"),
        }
    }
}

fn not_on_your_ride(names: &[&str]) -> String {
    let list = text::list(names, 4);
    match names.len() {
        0 => "it affects other services than yours".to_owned(),
        1 => format!("it affects {list}, which is not on your ride"),
        _ => format!("it affects {list}, which are not on your ride"),
    }
}
