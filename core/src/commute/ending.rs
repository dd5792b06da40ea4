//! How an incident ended for one destination, which can be before it ends for everyone.

use jiff::Timestamp;

use super::matching::Overlap;
use super::rider::Rider;
use super::story::{Match, Matches};
use super::thread::Told;
use crate::incident::{Ended, Ending, Incident, Tracked};

/// With no live alert matching, finds what the destination was told of and how it ended for them.
pub fn what_ended<'r>(
    incident: &'r Incident,
    told: &Told,
    riders: &'r [Rider],
    now: Timestamp,
) -> Option<(Matches<'r>, Ended)> {
    let said = |tracked: &Tracked| told.alerts.iter().find(|said| said.id == tracked.alert.id);
    if incident
        .live()
        .any(|tracked| said(tracked).is_some_and(|said| said.revision == tracked.revision))
    {
        return None;
    }
    let is_superseded =
        |t: &Tracked| said(t).is_some() && t.ended.is_some_and(|e| e.how == Ending::Superseded);
    let was_superseded = incident.alerts.iter().any(is_superseded);
    let mut matches = Vec::new();
    for rider in riders {
        let was_told = told.subscriptions.iter().any(|id| id == rider.id);
        for tracked in &incident.alerts {
            let is_the_all_clear = was_superseded
                && tracked
                    .ended
                    .is_some_and(|ended| ended.how == Ending::Resumed);
            match rider.overlap(&tracked.alert) {
                Ok(overlap) => matches.push(Match {
                    tracked,
                    rider,
                    overlap,
                }),
                Err(_) if was_told && (said(tracked).is_some() || is_the_all_clear) => {
                    matches.push(Match {
                        tracked,
                        rider,
                        overlap: Overlap::default(),
                    });
                }
                Err(_) => {}
            }
        }
    }
    let matches = Matches::new(matches, now)?;
    let lead = matches.lead().tracked;
    // A live alert here is one that the operator has narrowed, so that it no longer touches this ride.
    let ended = lead.ended.unwrap_or(Ended {
        at: lead.changed_at,
        how: Ending::Narrowed,
    });
    Some((matches, ended))
}
