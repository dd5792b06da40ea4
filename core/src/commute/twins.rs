//! One push for copies of a text that reach the feed a poll or two apart.
//!
//! The first is told at once. A later one may join its incident, or open another. A program gets
//! the events of both either way.

use jiff::{SignedDuration, Timestamp};

use super::matches::Matches;
use super::message::Plan;
use super::reason::Reason;
use super::situation::Destination;
use super::thread::{Thread, Told};
use crate::incident::{Incident, Tracked};

/// Twins also end a poll or two apart.
const END_TOGETHER: SignedDuration = SignedDuration::from_mins(3);

/// The same for the alerts of incidents that are twins.
#[derive(Clone, Debug, PartialEq)]
pub struct TwinKey {
    first_incident: String,
    wording: u64,
}

impl TwinKey {
    pub fn of(incident: &Incident, matches: &Matches) -> Self {
        let lead = matches.lead().tracked;
        Self {
            first_incident: first_incident(incident, lead).to_owned(),
            wording: lead.wording,
        }
    }
}

fn first_incident<'a>(incident: &'a Incident, tracked: &'a Tracked) -> &'a str {
    tracked.twin_of.as_deref().unwrap_or(&incident.id)
}

/// Whether an alert only repeats, within its incident, one that the reader was just told of.
pub fn repeats(told: &Told, tracked: &Tracked) -> bool {
    tracked.twin_of.is_some()
        && told.alert(tracked.first_id()).is_none()
        && tracked.wording == told.wording
        && tracked.alert.effect == told.effect
        && tracked.alert.severity <= told.severity
}

/// Fails while the thread of a twin speaks for this incident too.
pub fn check_no_twin_was_told(
    destination: &Destination,
    incident: &Incident,
    matches: &Matches,
    now: Timestamp,
) -> Result<(), Reason> {
    let lead = matches.lead().tracked;
    let incidents = &matches.lead().rider.operator.incidents;
    let is_unedited_twin = lead.twin_of.is_some() && lead.revision == 1;
    let hold = |thread: &Thread| {
        let told = thread.told.as_ref().filter(|_| thread.notified > 0)?;
        let says_the_same = told.wording == lead.wording && told.effect == lead.alert.effect;
        if !says_the_same && !is_unedited_twin {
            return None;
        }
        let other = incidents.get(&thread.incident)?;
        let is_twin = |each| first_incident(other, each) == first_incident(incident, lead);
        if !other.alerts.iter().any(is_twin) {
            return None;
        }
        // Once the other has ended or says something else, this one must speak for itself.
        let parted_at = other
            .ended_at
            .or((told.cleared || !says_the_same).then_some(told.at));
        match parted_at.map(|at| at + END_TOGETHER) {
            Some(until) if now < until => Some(Reason::Twin(Some(until))),
            Some(_) => lead.absence.map(|_| Reason::Twin(None)),
            None => Some(Reason::Twin(None)),
        }
    };
    destination
        .threads
        .values()
        .find_map(hold)
        .map_or(Ok(()), Err)
}

/// A message of this plan may be the one that parts a twin from another that is held back.
pub fn look_again_after_messages(plan: &mut Plan, now: Timestamp) {
    let mut reasons = plan.findings.iter().map(|finding| &finding.reason);
    if !plan.messages.is_empty() && reasons.any(|reason| *reason == Reason::Twin(None)) {
        plan.look_again_by(Some(now + END_TOGETHER));
    }
}
