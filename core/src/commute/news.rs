//! What has changed since a destination was last notified.

use jiff::{SignedDuration, Timestamp};

use super::level::Level;
use super::matches::{Match, Matches, sentence_digest, station_digest};
use super::situation::Audience;
use super::thread::Told;
use super::twins;
use crate::incident::{FASTEST_CLOCK, Tracked};
use crate::transit::{Effect, Period, Severity, text};

/// Recurring work is often published a period at a time, so a last day that moves is no news while
/// it is further off than this.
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
    /// The header is the same, and these sentences are new. Empty if none can be pointed to.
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

/// The changes that are worth a notification.
pub fn since(told: &Told, matches: &Matches, audience: Audience, now: Timestamp) -> Vec<Change> {
    let mut changes = Vec::from_iter(told.cleared.then_some(Change::Back));
    let is_known = |tracked: &Tracked| {
        let version = told.alert(tracked.first_id());
        version.is_some_and(|version| version.revision == tracked.revision)
    };
    let changed: Vec<&Tracked> = matches
        .alerts()
        .filter(|tracked| !is_known(tracked))
        .filter(|tracked| audience == Audience::Machine || !twins::repeats(told, tracked))
        .collect();
    let Some(latest) = changed.first() else {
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
    changes.extend(scope_change(told, matches, audience));

    let has_known_words = |tracked: &Tracked| {
        let version = told.alert(tracked.first_id());
        let mut still_listed = matches
            .alerts()
            .filter(|t| is_known(t) && t.absence.is_none());
        tracked.wording == told.wording
            || version.is_some_and(|version| version.wording == tracked.wording)
            || still_listed.any(|other| other.wording == tracked.wording)
    };
    if let Some(reworded) = changed.iter().find(|tracked| !has_known_words(tracked)) {
        changes.push(text_change(told, reworded));
    }
    if audience != Audience::Machine && stays_slight(&changes, told, matches) {
        changes.clear();
    }
    changes
}

fn times_changed(told: &Told, latest: &Tracked, now: Timestamp) -> bool {
    let end_is_a_guess = latest.firm_end() != latest.alert.end();
    let means_now = |start: Timestamp| latest.begun_by.is_some() && start <= now + FASTEST_CLOCK;
    let comparable = |period: Period| Period {
        start: period.start.filter(|start| !means_now(*start)),
        end: period.end.filter(|_| !end_is_a_guess),
    };
    let expected = told.impact.and_then(|impact| impact.remaining(now));
    let next_moved =
        expected.is_some() && expected.map(comparable) != latest.next_impact(now).map(comparable);
    let last_moved = !end_is_a_guess && told.last_end != latest.firm_end();
    let is_far = |end: Option<Timestamp>| end.is_none_or(|end| end.duration_since(now) > FAR_OFF);
    let last_stays_far = is_far(told.last_end) && is_far(latest.firm_end());
    next_moved || (last_moved && !last_stays_far)
}

fn scope_change(told: &Told, matches: &Matches, audience: Audience) -> Option<Change> {
    let network = &*matches.lead().rider.operator.network;
    let routes = matches.routes();
    let lead = &matches.lead().tracked.alert;
    let more_routes: Vec<String> = routes
        .iter()
        .filter(|id| !told.routes.iter().any(|known| known == *id))
        .map(|id| lead.route_name(id, network).to_owned())
        .collect();
    let more_stops: Vec<String> = matches
        .stations()
        .into_iter()
        .filter(|id| !told.stations.contains(&station_digest(id)))
        .map(|id| lead.stop_name(id, network).to_owned())
        .collect();
    // Naming routes or stops where none were named narrows an alert, which is no news.
    if !more_routes.is_empty() && !told.routes.is_empty() {
        Some(Change::MoreRoutes(more_routes))
    } else if !more_stops.is_empty() && !told.stations.is_empty() {
        Some(Change::MoreStops(more_stops))
    } else if audience == Audience::Machine && routes.len() != told.routes.len() {
        Some(Change::FewerRoutes)
    } else {
        None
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
    Change::Details(added.map(str::to_owned).collect())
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
            let effect = latest.alert.effect;
            let header = &latest.alert.header;
            effect.or_named_in(header) > effect.or_named_in(was)
                || change.minutes(header).is_some_and(|(old, new)| new > old)
        }
        Change::FewerRoutes | Change::Details(_) => false,
    })
}

/// Whether a disruption that was too slight to change a plan still is, and has got no worse. People
/// then get only the quiet edit, unless they ask for everything.
fn stays_slight(changes: &[Change], told: &Told, matches: &Matches) -> bool {
    let wants_everything = |m: &Match| m.rider.spec.level_or_default() == Level::Everything;
    told.is_slight
        && matches.are_slight()
        && !is_for_the_worse(changes, told, matches.lead().tracked)
        && !matches.iter().any(wants_everything)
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
