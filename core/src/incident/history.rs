//! Sums up what a poll did to an incident: its revision, its end, and an event for its history.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::model::{Ending, Incident, Tracked};

/// An incident that is reissued for months must not grow for ever.
const KEEP_GONE_ALERTS: SignedDuration = SignedDuration::from_hours(24);

/// One revision of an incident. `message::HistoryLine` puts it into words.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub incident: String,
    pub revision: u32,
    pub at: Timestamp,
    pub header: String,
    pub cause: Cause,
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
            || old.firm_end() != new.firm_end()
            || old.alert.selectors != new.alert.selectors
            || old.alert.communication != new.alert.communication
    };
    before.alerts.len() != after.alerts.len()
        || before.alerts.iter().zip(&after.alerts).any(differs)
}

/// If the poll changed something worth a new revision, gives `incident` one and returns its event.
pub fn conclude(
    before: Option<&Incident>,
    incident: &mut Incident,
    now: Timestamp,
) -> Option<Event> {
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
        let is_recent = |gone: Timestamp| now.duration_since(gone) <= KEEP_GONE_ALERTS;
        incident
            .alerts
            .retain(|tracked| tracked.gone_at().is_none_or(is_recent));
    }
    Some(Event {
        incident: incident.id.clone(),
        revision: incident.revision,
        at: now,
        header: incident.lead()?.alert.header.clone(),
        cause,
    })
}

fn cause_of_update(before: &Incident, after: &Incident) -> Option<Cause> {
    let is_same =
        |a: &Tracked, b: &Tracked| a.alert.id == b.alert.id && a.first_seen == b.first_seen;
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
