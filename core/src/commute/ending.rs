//! How an incident ended for one destination, which can be before it ends for everyone.

use jiff::Timestamp;

use super::matches::{Match, Matches};
use super::matching::Overlap;
use super::rider::Rider;
use super::thread::Told;
use crate::incident::{Ended, Ending, Incident, Tracked};

/// For a told incident with no matching live alert: the alerts that the destination was told of,
/// and how they ended for it. `None` if it is only our settings or its subscriptions that changed.
pub fn what_ended<'r>(
    incident: &'r Incident,
    told: &Told,
    riders: &'r [Rider],
    now: Timestamp,
) -> Option<(Matches<'r>, Ended)> {
    let is_as_told = |tracked: &Tracked| {
        let version = told.alert(tracked.first_id());
        version.is_some_and(|version| version.revision == tracked.revision)
    };
    if incident.live().any(is_as_told) {
        return None;
    }
    let was_told = |tracked: &Tracked| told.alert(tracked.first_id()).is_some();
    let was_superseded = incident
        .alerts
        .iter()
        .any(|tracked| was_told(tracked) && tracked.ending() == Some(Ending::Superseded));

    let mut matches = Vec::new();
    for rider in riders {
        for tracked in &incident.alerts {
            let is_the_all_clear = was_superseded && tracked.is_all_clear();
            let counts_anyway =
                told.has_subscription(rider.id) && (was_told(tracked) || is_the_all_clear);
            let overlap = match rider.overlap(tracked) {
                Ok(overlap) => overlap,
                Err(_) if counts_anyway => Overlap::default(),
                Err(_) => continue,
            };
            matches.push(Match {
                tracked,
                rider,
                overlap,
            });
        }
    }
    let matches = Matches::new(matches, now)?;
    let lead = matches.lead().tracked;
    // If the lead is still live, the operator has narrowed it to other rides.
    let ended = lead.ended.unwrap_or(Ended {
        at: lead.changed_at,
        how: Ending::Narrowed,
    });
    Some((matches, ended))
}
