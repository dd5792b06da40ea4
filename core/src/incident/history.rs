//! Sums up what a poll did to an incident: its revision, its end, and an event for its history.

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::change::Poll;
use super::churn::Watched;
use super::model::{Ending, Incident, Tracked};

/// An incident that is reissued for months must not grow for ever.
const KEEP_GONE_ALERTS: SignedDuration = SignedDuration::from_hours(24);
/// Nor must one that gains an alert at each poll. This many are kept for the same routes and stops.
const MOST_GONE_ALERTS: usize = 5;

/// One revision of an incident. `message::HistoryLine` puts it into words.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub incident: String,
    pub revision: u32,
    pub at: Timestamp,
    pub header: String,
    pub cause: Cause,
    /// It and the event before it are both churn, so the history need keep only this one.
    pub replaces_previous: bool,
}

/// Why an incident got a new revision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    FirstSeen,
    OverWhenFirstSeen,
    Ended(Ending),
    ReportedAgain,
    AlertJoined,
    TextChanged,
    EffectChanged,
    ScopeChanged,
    TimesChanged,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum EventKind {
    Opened,
    Updated,
    Reopened,
    Ended,
}

impl Event {
    pub fn kind(&self) -> EventKind {
        match self.cause {
            Cause::FirstSeen => EventKind::Opened,
            Cause::OverWhenFirstSeen | Cause::Ended(_) => EventKind::Ended,
            Cause::ReportedAgain => EventKind::Reopened,
            Cause::AlertJoined
            | Cause::TextChanged
            | Cause::EffectChanged
            | Cause::ScopeChanged
            | Cause::TimesChanged => EventKind::Updated,
        }
    }
}

/// Whether a destination may now be owed a message. A counted miss or a sliding end is no news.
pub fn matters_to_riders(before: Option<&Incident>, after: &Incident) -> bool {
    let Some(before) = before else {
        return true;
    };
    let differs = |(old, new): (&Tracked, &Tracked)| {
        old.revision != new.revision
            || old.wording != new.wording
            || old.ended != new.ended
            || old.begun_by != new.begun_by
            || old.firm_end() != new.firm_end()
            || old.alert.selectors != new.alert.selectors
            || old.alert.communication != new.alert.communication
    };
    before.alerts.len() != after.alerts.len()
        || before.alerts.iter().zip(&after.alerts).any(differs)
}

/// If the poll changed something worth a new revision, gives `incident` one and returns its event.
pub fn conclude(before: Option<&Incident>, incident: &mut Incident, poll: Poll) -> Option<Event> {
    let now = poll.at;
    let watched = before.map_or(Watched::News, |before| {
        incident.churn.watch(&before.alerts, &incident.alerts, poll)
    });
    let is_over = incident.live().next().is_none();
    let cause = match before {
        None if is_over => Cause::OverWhenFirstSeen,
        None => Cause::FirstSeen,
        Some(before) if is_over && before.ended_at.is_none() => {
            let ending = incident.lead().and_then(Tracked::ending);
            Cause::Ended(ending.unwrap_or(Ending::Withdrawn))
        }
        Some(_) if is_over => return None,
        Some(before) if before.ended_at.is_some() => Cause::ReportedAgain,
        Some(before) => cause_of_update(before, incident)?,
    };
    incident.revision += 1;
    incident.changed_at = now;
    incident.ended_at = is_over.then_some(now);
    incident.reopened |= cause == Cause::ReportedAgain;
    if !is_over {
        forget_gone_alerts(&mut incident.alerts, now);
    }
    let is_a_copy = watched == Watched::Nothing && cause == Cause::AlertJoined;
    let mut replaces_previous = false;
    if watched == Watched::Churn || is_a_copy {
        replaces_previous = incident.churn.history_line + 1 == incident.revision;
        incident.churn.history_line = incident.revision;
    }
    Some(Event {
        incident: incident.id.clone(),
        revision: incident.revision,
        at: now,
        header: incident.lead()?.alert.header.clone(),
        cause,
        replaces_previous,
    })
}

fn forget_gone_alerts(alerts: &mut Vec<Tracked>, now: Timestamp) {
    let mut later_ones = HashMap::new();
    let mut is_kept = Vec::new();
    for tracked in alerts.iter().rev() {
        is_kept.push(tracked.gone_at().is_none_or(|gone| {
            let count = later_ones.entry(&tracked.alert.selectors).or_insert(0);
            *count += 1;
            *count <= MOST_GONE_ALERTS && now.duration_since(gone) <= KEEP_GONE_ALERTS
        }));
    }
    alerts.retain(|_| is_kept.pop().unwrap_or(true));
}

fn cause_of_update(before: &Incident, after: &Incident) -> Option<Cause> {
    let is_same = |a: &Tracked, b: &Tracked| a.identity() == b.identity();
    let earlier = |new: &Tracked| before.alerts.iter().find(|old| is_same(old, new));
    if earlier(after.alerts.last()?).is_none() {
        return Some(Cause::AlertJoined);
    }
    let (old, new) = after
        .alerts
        .iter()
        .filter_map(|new| Some((earlier(new)?, new)))
        .find(|(old, new)| old.revision != new.revision)?;
    Some(if old.wording != new.wording {
        Cause::TextChanged
    } else if old.alert.effect != new.alert.effect || old.alert.severity != new.alert.severity {
        Cause::EffectChanged
    } else if old.alert.selectors != new.alert.selectors {
        Cause::ScopeChanged
    } else {
        Cause::TimesChanged
    })
}
