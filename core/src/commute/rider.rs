//! A subscription as it stands at one moment: its ids resolved, and its windows placed in time.

use jiff::civil::Time;
use jiff::{SignedDuration, Timestamp};

use super::{Filter, OperatorView, Spec, Subscription};
use crate::transit::{Period, Zone};

pub const DEFAULT_LEAD: SignedDuration = SignedDuration::from_mins(30);
/// Someone told on their way in still wants to hear how it ended.
const REPLIES_AFTER_WINDOW: SignedDuration = SignedDuration::from_hours(1);

pub struct Rider<'a> {
    pub id: &'a str,
    pub spec: &'a Spec,
    pub operator: &'a OperatorView,
    pub filter: Filter,
    pub zone: &'a Zone,
    /// `None` for a subscription that can be told at any time.
    pub hours: Option<Hours>,
    pub pause_ends: Option<Timestamp>,
}

/// Windows with their lead.
#[derive(Clone, Copy, Debug, Default)]
pub struct Hours {
    /// What is left of the open window.
    pub open: Option<Period>,
    pub next: Option<Period>,
    /// When the window began that is open, or closed less than an hour ago.
    pub replies_since: Option<Timestamp>,
}

impl<'a> Rider<'a> {
    pub fn new(subscription: &'a Subscription, operator: &'a OperatorView, now: Timestamp) -> Self {
        let spec = &subscription.spec;
        let zone = spec.timezone.as_ref().unwrap_or(&operator.zone);
        let has_windows =
            !spec.when.is_empty() && !spec.when.iter().any(|window| window.is_always());
        Self {
            id: &subscription.id,
            spec,
            operator,
            filter: Filter::new(spec, &operator.network),
            zone,
            hours: has_windows.then(|| Hours::new(spec, zone, now)),
            pause_ends: spec
                .paused_until
                .and_then(|date| zone.first_instant(date.to_datetime(Time::midnight()))),
        }
    }

    pub fn paused_until(&self, now: Timestamp) -> Option<Timestamp> {
        self.pause_ends.filter(|end| *end > now)
    }
}

impl Hours {
    fn new(spec: &Spec, zone: &Zone, now: Timestamp) -> Self {
        let mut hours = Self::default();
        for window in &spec.when {
            let lead = spec.lead.map_or(DEFAULT_LEAD, |lead| lead.signed());
            let lead = if window.is_all_day() {
                SignedDuration::ZERO
            } else {
                lead
            };
            for occurrence in window.occurrences(zone, now) {
                if let Period {
                    start: Some(start),
                    end: Some(end),
                } = occurrence
                {
                    hours.add(start.checked_sub(lead).unwrap_or(start), end, now);
                }
            }
        }
        hours
    }

    fn add(&mut self, start: Timestamp, end: Timestamp, now: Timestamp) {
        if start > now {
            self.next = self
                .next
                .into_iter()
                .chain([Period::between(start, end)])
                .min();
        } else if now.duration_since(end) < REPLIES_AFTER_WINDOW {
            self.replies_since = self.replies_since.into_iter().chain([start]).min();
            if now < end {
                self.open = self.open.max(Some(Period::between(now, end)));
            }
        }
    }

    pub fn next_opening(self) -> Option<Timestamp> {
        self.next.and_then(|next| next.start)
    }
}
