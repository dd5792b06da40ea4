//! Sums up what a poll did to an incident: its revision, its end, and a line of history.

use jiff::{SignedDuration, Timestamp};

use super::{Ending, Event, EventKind, Incident, Tracked};

/// An incident that is reissued for months must not grow for ever.
const KEEP_GONE_ALERTS: SignedDuration = SignedDuration::from_hours(24);

/// Whether a plan could come out differently. A counted miss or a sliding end cannot make it.
pub fn matters_to_riders(before: Option<&Incident>, after: &Incident) -> bool {
    let same = |a: &Tracked, b: &Tracked| {
        (a.revision, a.wording, a.ended, a.firm_end())
            == (b.revision, b.wording, b.ended, b.firm_end())
            && (&a.alert.selectors, &a.alert.communication)
                == (&b.alert.selectors, &b.alert.communication)
    };
    before.is_none_or(|before| {
        before.alerts.len() != after.alerts.len()
            || !before
                .alerts
                .iter()
                .zip(&after.alerts)
                .all(|(a, b)| same(a, b))
    })
}

pub fn conclude(
    before: Option<&Incident>,
    incident: &mut Incident,
    now: Timestamp,
) -> Option<Event> {
    let is_over = incident.live().next().is_none();
    let (kind, note) = match before {
        None if is_over => (EventKind::Ended, "already over when first seen"),
        None => (EventKind::Opened, "first seen"),
        Some(before) if is_over && before.ended_at.is_none() => {
            (EventKind::Ended, describe_ending(incident))
        }
        Some(_) if is_over => return None,
        Some(before) if before.ended_at.is_some() => (EventKind::Reopened, "reported again"),
        Some(before) => (EventKind::Updated, describe_update(before, incident)?),
    };
    incident.revision += 1;
    incident.changed_at = now;
    incident.ended_at = is_over.then_some(now);
    incident.reopened |= kind == EventKind::Reopened;
    if !is_over {
        incident.alerts.retain(|tracked| {
            tracked
                .gone_at()
                .is_none_or(|at| now.duration_since(at) <= KEEP_GONE_ALERTS)
        });
    }
    let header = incident.lead()?.alert.header.clone();
    Some(Event {
        incident: incident.id.clone(),
        revision: incident.revision,
        at: now,
        kind,
        header,
        note: note.into(),
    })
}

fn describe_ending(incident: &Incident) -> &'static str {
    match incident
        .lead()
        .and_then(|lead| lead.ended)
        .map(|ended| ended.how)
    {
        Some(Ending::Dropped) => "dropped by the configuration",
        Some(Ending::Expired) => "its last period ended",
        Some(Ending::Closed) => "closed by the operator",
        Some(Ending::Resumed | Ending::Superseded) => "the operator says that service has resumed",
        Some(Ending::Withdrawn | Ending::Narrowed) | None => "no longer in the feed",
    }
}

fn describe_update(before: &Incident, after: &Incident) -> Option<&'static str> {
    let is_same =
        |a: &Tracked, b: &Tracked| a.alert.id == b.alert.id && a.first_seen == b.first_seen;
    let earlier = |new: &Tracked| before.alerts.iter().find(|old| is_same(old, new));
    if earlier(after.alerts.last()?).is_none() {
        return Some("a related alert joined");
    }
    let mut pairs = after
        .alerts
        .iter()
        .filter_map(|new| Some((earlier(new)?, new)));
    let (old, new) = pairs.find(|(old, new)| old.revision != new.revision)?;
    Some(if old.wording != new.wording {
        "the text changed"
    } else if (old.alert.effect, old.alert.severity) != (new.alert.effect, new.alert.severity) {
        "the effect changed"
    } else if old.alert.selectors != new.alert.selectors {
        "the routes or stops changed"
    } else {
        "the times changed"
    })
}
