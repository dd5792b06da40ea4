//! What has changed since a destination was last notified.

use jiff::{SignedDuration, Timestamp};

use super::Audience;
use super::story::{Matches, sentence_digest, station_digest};
use super::thread::Told;
use crate::incident::Tracked;
use crate::transit::{Effect, Period, Severity, text};

/// Recurring work is often published a period at a time. A far-off last day that moves is no news.
const FAR_OFF: SignedDuration = SignedDuration::from_hours(7 * 24);

/// In the order that an update leads with them.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    /// The all-clear was sent, and the operator reports it again.
    Back,
    Effect {
        was: Effect,
    },
    MoreSevere,
    Times,
    MoreRoutes(Vec<String>),
    MoreStops(Vec<String>),
    FewerRoutes,
    Header {
        was: String,
    },
    /// The header stands, and these sentences are new. None, if some were only taken out.
    Details(Vec<String>),
}

impl Change {
    /// The old and the new number of minutes, if that is what changed in a header.
    pub fn minutes(&self, header: &str) -> Option<(u32, u32)> {
        let Self::Header { was } = self else {
            return None;
        };
        minutes(was)
            .zip(minutes(header))
            .filter(|(old, new)| old != new)
    }
}

pub fn since(told: &Told, matches: &Matches, audience: Audience, now: Timestamp) -> Vec<Change> {
    let mut changes = Vec::from_iter(told.cleared.then_some(Change::Back));
    let is_known = |t: &Tracked| {
        told.alerts
            .iter()
            .any(|said| said.id == t.alert.id && said.revision == t.revision)
    };
    let fresh: Vec<&Tracked> = matches
        .iter()
        .map(|m| m.tracked)
        .filter(|tracked| !is_known(tracked))
        .collect();
    let Some(latest) = fresh.first() else {
        return changes;
    };

    if latest.alert.effect != told.effect && latest.alert.effect.is_stated() {
        changes.push(Change::Effect { was: told.effect });
    }
    if latest.alert.severity > told.severity.max(Severity::Info) {
        changes.push(Change::MoreSevere);
    }
    if times_changed(told, latest, now) {
        changes.push(Change::Times);
    }
    changes.extend(scope_changes(told, matches, audience));

    let is_told = |tracked: &Tracked| {
        let mut still_listed = matches
            .iter()
            .map(|m| m.tracked)
            .filter(|t| is_known(t) && t.absence.is_none());
        tracked.wording == told.wording
            || told
                .alerts
                .iter()
                .any(|said| said.id == tracked.alert.id && said.wording == tracked.wording)
            || still_listed.any(|other| other.wording == tracked.wording)
    };
    changes.extend(
        fresh
            .iter()
            .find(|tracked| !is_told(tracked))
            .map(|tracked| text_change(told, tracked)),
    );
    changes
}

fn times_changed(told: &Told, latest: &Tracked, now: Timestamp) -> bool {
    let end_is_a_guess = latest.firm_end() != latest.alert.end();
    let comparable = |period: Period| Period {
        end: period.end.filter(|_| !end_is_a_guess),
        ..period
    };
    let expected = told.impact.and_then(|impact| impact.remaining(now));
    let next_moved =
        expected.is_some() && expected.map(comparable) != latest.next_impact(now).map(comparable);
    let is_far = |end: Option<Timestamp>| end.is_none_or(|end| end.duration_since(now) > FAR_OFF);
    let last_moved = !end_is_a_guess && told.last_end != latest.firm_end();
    next_moved || (last_moved && !(is_far(told.last_end) && is_far(latest.firm_end())))
}

fn scope_changes(told: &Told, matches: &Matches, audience: Audience) -> Vec<Change> {
    let network = &*matches.lead().rider.operator.network;
    let routes = matches.routes();
    let more_routes = routes
        .iter()
        .filter(|id| !told.routes.iter().any(|known| known == *id));
    let more_routes: Vec<String> = more_routes
        .map(|id| network.route_name(id).to_owned())
        .collect();
    let more_stops = matches
        .stations()
        .into_iter()
        .filter(|id| !told.stations.contains(&station_digest(id)));
    let more_stops: Vec<String> = more_stops
        .map(|id| network.stop_name(id).to_owned())
        .collect();
    // Naming routes or stops where none were named narrows an alert down, which is not worth a ping.
    if !more_routes.is_empty() && !told.routes.is_empty() {
        vec![Change::MoreRoutes(more_routes)]
    } else if !more_stops.is_empty() && !told.stations.is_empty() {
        vec![Change::MoreStops(more_stops)]
    } else if audience == Audience::Machine && routes.len() != told.routes.len() {
        vec![Change::FewerRoutes]
    } else {
        Vec::new()
    }
}

fn text_change(told: &Told, latest: &Tracked) -> Change {
    if text::fingerprint(&latest.alert.header) != text::fingerprint(&told.header) {
        return Change::Header {
            was: told.header.clone(),
        };
    }
    let sentences = text::sentences(latest.alert.description.as_deref().unwrap_or_default());
    let added = sentences.filter(|sentence| !told.sentences.contains(&sentence_digest(sentence)));
    Change::Details(added.take(4).map(str::to_owned).collect())
}

/// Whether the whole channel should see the update, and not just those who follow the thread.
pub fn is_for_the_worse(changes: &[Change], told: &Told, latest: &Tracked) -> bool {
    changes.iter().any(|change| match change {
        Change::Back | Change::MoreSevere | Change::MoreRoutes(_) | Change::MoreStops(_) => true,
        Change::Effect { was } => latest.alert.effect > *was,
        Change::Times => told
            .last_end
            .is_some_and(|end| latest.firm_end().is_none_or(|new_end| new_end > end)),
        Change::Header { was } => {
            let (effect, header) = (latest.alert.effect, &latest.alert.header);
            effect.or_named_in(header) > effect.or_named_in(was)
                || change.minutes(header).is_some_and(|(old, new)| new > old)
        }
        Change::FewerRoutes | Change::Details(_) => false,
    })
}

/// The largest number of minutes that a header gives.
fn minutes(header: &str) -> Option<u32> {
    let folded = text::fold(header);
    let words: Vec<&str> = folded.split(' ').collect();
    words
        .windows(2)
        .filter(|pair| pair[1].starts_with("min"))
        .filter_map(|pair| pair[0].parse().ok())
        .max()
}
