//! Removes what is known of alerts that the feed now shows to be for staff only.
//!
//! They do not end: an ending would be shown, and could be told as an all-clear.

use std::collections::HashSet;
use std::sync::Arc;

use super::ledger::{Erased, Ledger};
use super::model::{Incident, Tracked};
use crate::transit::{Entry, Snapshot};

/// The ledger without those alerts, and what that erased. `None` if it has none of them.
pub fn erase(ledger: &Ledger, snapshot: &Snapshot) -> Option<(Ledger, Erased)> {
    let ids = snapshot.entries.iter().filter_map(|entry| match entry {
        Entry::StaffOnly { id } => Some(id.as_str()),
        _ => None,
    });
    let ids: HashSet<&str> = ids.collect();
    if ids.is_empty() {
        return None;
    }
    let is_for_staff =
        |tracked: &Tracked| tracked.feed == snapshot.feed && ids.contains(&*tracked.alert.id);
    let all = ledger.incidents.values();
    let mut touched = all
        .filter(|it| it.alerts.iter().any(is_for_staff))
        .peekable();
    touched.peek()?;

    let mut cleaned = ledger.clone();
    let mut erased = Erased::default();
    for incident in touched {
        let id = &incident.id;
        let Some(rest) = public_part(incident, is_for_staff) else {
            cleaned.incidents.remove(id);
            erased.incidents.push(id.clone());
            continue;
        };
        for tracked in incident.alerts.iter().filter(|it| is_for_staff(it)) {
            let header = &tracked.alert.header;
            let is_public_too = rest.alerts.iter().any(|it| it.alert.header == *header);
            erased
                .headers
                .extend((!is_public_too).then(|| (id.clone(), header.clone())));
        }
        erased.parts_of.push(id.clone());
        cleaned.incidents.insert(id.clone(), Arc::new(rest));
    }
    Some((cleaned, erased))
}

/// `None` if nothing is left, or if what is left would read as the end of an open incident.
fn public_part(incident: &Incident, is_for_staff: impl Fn(&Tracked) -> bool) -> Option<Incident> {
    let mut rest = incident.clone();
    rest.alerts.retain(|tracked| !is_for_staff(tracked));
    if incident.live().any(&is_for_staff) {
        // For a rider who was told only of that alert, an earlier one would be the last word.
        rest.alerts.retain(|tracked| tracked.gone_at().is_none());
        rest.live().next()?;
    }
    (!rest.alerts.is_empty()).then_some(rest)
}
