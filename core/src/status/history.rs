//! What has touched a ride lately, with times that a claim for a refund can quote.
//!
//! It goes back no further than the store's retention. It lacks late trains, and an alert that was
//! edited so that it no longer touches the ride.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use crate::commute::Rider;
use crate::incident::Incident;
use crate::transit::Alert;

/// How far back, and how far ahead, a ride's page looks.
pub const HISTORY: SignedDuration = SignedDuration::from_hours(14 * 24);

/// A stretch of time in which an incident was in effect.
pub struct Past {
    pub incident: Arc<Incident>,
    /// The one that reported the trouble, and not the all-clear.
    pub alert: Arc<Alert>,
    pub start: Timestamp,
    pub end: Timestamp,
}

impl Past {
    /// Those that ended within `HISTORY`. Nightly work has one for each night, also while it goes on.
    pub(super) fn all_of(incident: &Arc<Incident>, rider: &Rider) -> Vec<Self> {
        let mut stretches = Vec::new();
        for tracked in incident
            .alerts
            .iter()
            .filter(|it| rider.overlap(it).is_ok())
        {
            let gone = tracked.ended.map_or(Timestamp::MAX, |ended| ended.at);
            stretches.extend(tracked.impact().map(|impact| {
                Self {
                    incident: incident.clone(),
                    alert: tracked
                        .before_resuming
                        .as_ref()
                        .unwrap_or(&tracked.alert)
                        .clone(),
                    start: impact.start.unwrap_or(tracked.first_seen),
                    end: impact.end.map_or(gone, |end| end.min(gone)),
                }
            }));
        }
        stretches.retain(|it| it.start <= it.end);
        stretches.sort_by_key(|it| it.start);
        stretches.dedup_by(|later, earlier| {
            let overlaps = later.start <= earlier.end;
            if overlaps {
                earlier.end = earlier.end.max(later.end);
            }
            overlaps
        });
        stretches.retain(|it| rider.now - HISTORY < it.end && it.end <= rider.now);
        stretches
    }
}
