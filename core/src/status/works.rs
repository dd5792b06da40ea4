//! Planned work as a calendar holds it: one entry for each period.

use std::sync::Arc;

use jiff::Timestamp;

use crate::commute::Rider;
use crate::incident::{Incident, Tracked};
use crate::transit::Alert;

pub struct Work {
    pub incident: Arc<Incident>,
    pub alert: Arc<Alert>,
    /// Its place among the incident's periods. With the incident's id, it names the entry.
    pub number: usize,
    pub start: Timestamp,
    pub end: Option<Timestamp>,
    /// The incident ended before this period began.
    pub is_cancelled: bool,
}

impl Work {
    /// None unless some period was announced before its start. The work then stays in the calendar
    /// while it goes on, and afterwards.
    pub(super) fn all_of(incident: &Arc<Incident>, rider: &Rider) -> Vec<Self> {
        let was_announced = |tracked: &&Tracked| {
            let mut starts = tracked.impact().filter_map(|period| period.start);
            starts.any(|start| start > incident.opened_at)
        };
        let alerts = incident.relevant_alerts().filter(was_announced);
        let mut periods = Vec::new();
        for tracked in alerts.filter(|it| rider.overlap(it).is_ok()) {
            let with_start = tracked.impact().filter_map(|it| Some((it.start?, it.end)));
            periods.extend(with_start.map(|(start, end)| (start, end, tracked)));
        }
        periods.sort_by_key(|(start, end, _)| (*start, *end));
        periods.dedup_by_key(|(start, end, _)| (*start, *end));

        let work = |(number, (start, end, tracked)): (usize, (_, Option<_>, &Tracked))| {
            let cut_short = incident.ended_at.filter(|ended| *ended > start);
            Self {
                incident: incident.clone(),
                alert: tracked.alert.clone(),
                number,
                start,
                end: end.into_iter().chain(cut_short).min(),
                is_cancelled: incident.ended_at.is_some_and(|ended| ended <= start),
            }
        };
        periods.into_iter().enumerate().map(work).collect()
    }
}
