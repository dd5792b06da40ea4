//! Keeps each alert's stored reach in step with the alert, the timetable and the rules.

use std::collections::HashSet;
use std::sync::Arc;

use super::ledger::{Changes, Ledger};
use super::model::{Incident, Tracked};
use crate::reach::{Basis, Reach};
use crate::transit::{Snapshot, Timetable};

/// Adds to `changes` each reach that is missing or out of date. A new reach may be news to some
/// destinations, but it is no revision: the operator has changed nothing.
pub fn add_reach(changes: &mut Changes, ledger: &Ledger, timetable: &Timetable) {
    // Names cannot be looked up yet, and a reach that was stored earlier is better than a guess.
    if changes.ignored || (timetable.is_incomplete && timetable.network.routes.is_empty()) {
        return;
    }
    let is_outdated = |incident: &Incident| {
        let mut alerts = incident.alerts.iter();
        alerts.any(|tracked| lacks_reach(tracked, timetable))
    };
    let mut outdated: Vec<_> = ledger.incidents.values().collect();
    outdated.retain(|incident| is_outdated(incident));
    if !outdated.is_empty() {
        let changed = changes.incidents.iter().map(|incident| &incident.id);
        let handled: HashSet<&String> = changed.chain(&changes.erased.incidents).collect();
        outdated.retain(|incident| !handled.contains(&incident.id));
    }
    changes.incidents.extend(outdated.into_iter().cloned());

    for incident in changes.incidents.iter_mut().filter(|it| is_outdated(it)) {
        let before = ledger.incidents.get(&incident.id);
        let alerts = Arc::make_mut(incident).alerts.iter_mut().enumerate();
        for (index, tracked) in alerts.filter(|(_, it)| lacks_reach(it, timetable)) {
            let mut reach = Reach {
                basis: Basis::of(timetable),
                ..Reach::of(
                    &tracked.alert,
                    &timetable.network,
                    timetable.schedule.as_deref(),
                )
            };
            reach.parts.shrink_to_fit();
            reach.evidence.shrink_to_fit();
            let earlier = before.and_then(|before| before.alerts.get(index)?.reach.as_ref());
            changes.is_news |= earlier.is_none_or(|earlier| earlier.parts != reach.parts);
            tracked.reach = Some(Arc::new(reach));
        }
    }
}

/// A timetable that cannot be read whole replaces no reach, and one that has ended is left alone.
fn lacks_reach(tracked: &Tracked, timetable: &Timetable) -> bool {
    let may_replace = tracked.ended.is_none() && !timetable.is_incomplete;
    let is_outdated = |reach: &Reach| may_replace && reach.basis != Basis::of(timetable);
    tracked.reach.as_deref().is_none_or(is_outdated)
}

/// Only trips are looked up in the schedule, which is large and need not be read for other alerts.
pub fn needs_schedule(ledger: &Ledger, snapshot: &Snapshot) -> bool {
    let known = ledger.incidents.values().flat_map(|it| &it.alerts);
    let mut alerts = snapshot.alerts().chain(known.map(|tracked| &tracked.alert));
    alerts.any(|alert| alert.selectors.iter().any(|it| it.trip.is_some()))
}
