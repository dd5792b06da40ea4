//! A plan's findings in plain words. The findings come from the function that decides, so they cannot disagree.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jiff::Timestamp;

use super::{describe, title, when};
use crate::commute::{self, Kind, Mismatch, OperatorView, Reason, Situation};
use crate::incident::Incident;
use crate::transit::{Topic, Zone, text};

/// The conclusion, and then a line for each subscription to the incident's operator.
/// `suspension` says that the destination is suspended. It comes first, since it overrules all the rest.
pub fn why(situation: Situation, incident: &Incident, suspension: Option<String>) -> Vec<String> {
    let findings = verdict_lines(situation, incident, suspension.is_some());
    suspension.into_iter().chain(findings).collect()
}

fn verdict_lines(situation: Situation, incident: &Incident, is_suspended: bool) -> Vec<String> {
    let Situation {
        destination,
        world,
        now,
    } = situation;
    let own: Vec<_> = destination
        .subscriptions
        .iter()
        .filter(|each| each.spec.operator == incident.operator)
        .collect();
    let (Some(operator), Some(first)) = (world.get(&incident.operator), own.first()) else {
        return vec![format!(
            "Not told: there is no subscription to {} here.",
            incident.operator
        )];
    };
    let words = Words {
        incident,
        operator,
        zone: first.spec.timezone.as_ref().unwrap_or(&operator.zone),
        now,
    };
    let told = destination
        .threads
        .get(&incident.id)
        .and_then(|thread| thread.told.as_ref());
    let due = if is_suspended { "Held back" } else { "Due now" };
    let (mut lines, mut only_miss) = (Vec::new(), None);
    for finding in commute::plan(situation)
        .findings
        .into_iter()
        .filter(|finding| finding.incident == incident.id)
    {
        let reason = match (&finding.reason, only_miss.take()) {
            // With one subscription, its miss is the whole answer.
            (Reason::Mismatch(mismatch), _) if own.len() == 1 => {
                only_miss = Some(words.mismatch(mismatch));
                "no match".to_owned()
            }
            (Reason::NothingMatches, Some(miss)) => miss,
            (Reason::Owed(kind), _) if is_suspended => {
                format!("{} waits until sending is resumed", owed(kind))
            }
            (reason, _) => words.reason(reason),
        };
        match (
            own.iter()
                .find(|each| Some(each.id.as_str()) == finding.subscription),
            told,
        ) {
            (Some(each), _) => lines.push(format!(
                "• {} — {reason}.",
                describe(&each.spec, Some(operator))
            )),
            (None, _) if matches!(finding.reason, Reason::Owed(_)) => {
                lines.insert(0, format!("{due}: {reason}."))
            }
            (None, Some(told)) => {
                lines.insert(0, format!("Last told at {}; {reason}.", words.at(told.at)))
            }
            (None, None) => lines.insert(0, format!("Not told: {reason}.")),
        }
    }
    lines
}

/// How many matching incidents are held back, a line for each reason, so that "nothing now" explains itself.
pub fn waiting(situation: Situation) -> Vec<String> {
    let Situation {
        destination,
        world,
        now,
    } = situation;
    let mut counts = BTreeMap::<String, usize>::new();
    for finding in commute::plan(situation).findings {
        let held = destination.subscriptions.iter().find_map(|each| {
            let operator = world.get(&each.spec.operator)?;
            let incident = operator.incidents.get(finding.incident)?;
            Some(Words {
                incident,
                operator,
                zone: each.spec.timezone.as_ref().unwrap_or(&operator.zone),
                now,
            })
        });
        let is_waiting = finding.reason.lapses().is_some()
            && !destination.threads.contains_key(finding.incident);
        let reason = match (held, &finding.reason) {
            (Some(_), Reason::Planned(_) | Reason::Embargoed(_)) if is_waiting => {
                "planned for later".to_owned()
            }
            (Some(_), Reason::MissesWindow(_)) if is_waiting => {
                "no impact in this window or the next".to_owned()
            }
            (Some(words), reason) if is_waiting => words.reason(reason),
            _ => continue,
        };
        *counts.entry(reason).or_default() += 1;
    }
    counts
        .iter()
        .map(|(reason, count)| {
            format!(
                "{} held back: {reason}.",
                text::count(*count, "matching alert")
            )
        })
        .collect()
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

struct Words<'a> {
    incident: &'a Incident,
    operator: &'a OperatorView,
    zone: &'a Zone,
    now: Timestamp,
}

impl Words<'_> {
    fn at(&self, at: Timestamp) -> String {
        when::moment(at, self.zone, self.now)
    }

    fn reason(&self, reason: &Reason) -> String {
        match reason {
            Reason::Matches => "it matches".into(),
            Reason::Mismatch(mismatch) => self.mismatch(mismatch),
            Reason::NothingMatches => "no subscription matches it".into(),
            Reason::Muted => "it is muted".into(),
            Reason::Paused(end) => format!("alerts are paused until {}", self.at(*end)),
            Reason::Embargoed(Some(at)) => format!(
                "the operator asks that riders hear of it from {}",
                self.at(*at)
            ),
            Reason::Embargoed(None) => "the operator no longer wants riders told of it".into(),
            Reason::WindowClosed(Some(at)) => {
                format!("your window is closed, and next opens at {}", self.at(*at))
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
            Reason::Flapping(at) => {
                format!(
                    "it keeps changing back and forth, so it must stand until {}",
                    self.at(*at)
                )
            }
            Reason::Past => "its announced time is over".into(),
            Reason::EndedUntold => "it ended before it was due to be told".into(),
            Reason::EndedQuietly => "it has ended in a way that needs no message".into(),
            Reason::UpToDate(_) => "nothing worth a message has changed since".into(),
            Reason::Owed(kind) => format!("{} is on its way", owed(kind)),
        }
    }

    fn mismatch(&self, mismatch: &Mismatch) -> String {
        let network = &*self.operator.network;
        let selectors = || {
            self.incident
                .alerts
                .iter()
                .flat_map(|tracked| &tracked.alert.selectors)
        };
        let routes: BTreeSet<&str> = selectors()
            .filter_map(|s| Some(network.route_name(network.service_of(s).0?)))
            .collect();
        let stops: BTreeSet<&str> = selectors()
            .filter_map(|s| Some(network.stop_name(s.stop.as_deref()?)))
            .collect();
        let elsewhere = |names: BTreeSet<&str>| match Vec::from_iter(names).as_slice() {
            [] => "it affects other services than yours".to_owned(),
            [only] => format!("it affects {only}, which is not on your ride"),
            several => format!(
                "it affects {}, which are not on your ride",
                text::list(several, 4)
            ),
        };
        match mismatch {
            Mismatch::OtherRoute if routes.len() == 1 => {
                elsewhere([title::route(routes.first().unwrap_or(&"")).as_str()].into())
            }
            Mismatch::OtherRoute if !routes.is_empty() => elsewhere(routes),
            Mismatch::OtherRoute | Mismatch::OtherStop => elsewhere(stops),
            Mismatch::OtherDirection => "it affects the other direction".into(),
            Mismatch::OperatorWide => {
                "it is for the whole operator, and such notices are turned off".into()
            }
            Mismatch::NotNamed => "its text names none of your routes or stops".into(),
            Mismatch::AwaitsNames => {
                "no id matches, and the operator's route and stop names are still being loaded"
                    .into()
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
