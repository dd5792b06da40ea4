//! Planned work as a calendar holds it: one entry for each period.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;

use crate::commute::Rider;
use crate::incident::{Incident, Tracked};
use crate::transit::Alert;

pub struct Work {
    pub incident: Arc<Incident>,
    pub alert: Arc<Alert>,
    /// Work with one period goes by its incident, so that postponing it moves the entry that people
    /// have. Each of several goes by its day, so that adding or dropping another day leaves it alone.
    /// Periods have no ids of their own, so going from one to several, or back, replaces the entry.
    pub id: String,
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

        let has_several = periods.len() > 1;
        let mut on_each_day = HashMap::new();
        let work = |(start, end, tracked): (_, Option<_>, &Tracked)| {
            let day = rider.zone.local(start).date();
            let number: &mut u32 = on_each_day.entry(day).or_default();
            *number += 1;
            let id = match has_several {
                true => format!("{}-{day}-{number}", incident.id),
                false => incident.id.clone(),
            };
            let cut_short = incident.ended_at.filter(|ended| *ended > start);
            Self {
                incident: incident.clone(),
                alert: tracked.alert.clone(),
                id,
                start,
                end: end.into_iter().chain(cut_short).min(),
                is_cancelled: incident.ended_at.is_some_and(|ended| ended <= start),
            }
        };
        periods.into_iter().map(work).collect()
    }
}
