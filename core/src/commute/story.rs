//! The content of a message about one incident, and the same for all that is wrong on a ride.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use jiff::Timestamp;

use super::matches::{Match, Matches};
use super::rider::Rider;
use super::situation::OperatorView;
use super::subscription::Subscription;
use crate::incident::{Ending, Incident};
use crate::transit::{Effect, Named, Period, Severity, Topic, Zone};

/// What an incident's matching alerts say to one destination, with ids turned into names.
#[derive(Clone, Debug, PartialEq)]
pub struct Story {
    pub incident: String,
    pub revision: u32,
    pub operator: String,
    pub operator_name: String,
    pub zone: Zone,
    pub header: String,
    pub description: Option<String>,
    /// The headers of other listed alerts that say something else.
    pub also: Vec<String>,
    pub url: Option<String>,
    pub effect: Effect,
    pub severity: Severity,
    pub topic: Topic,
    /// The reader's own come first, here and in `stops`.
    pub routes: Vec<Named>,
    pub stops: Vec<Named>,
    /// It is about single trips, and not the whole route.
    pub only_trips: bool,
    /// What is left of the period that concerns the reader first.
    pub impact: Option<Period>,
    pub later_periods: usize,
    pub last_end: Option<Timestamp>,
    pub since: Timestamp,
    pub ending: Option<Ending>,
}

impl Story {
    pub(super) fn new(
        matches: &Matches,
        incident: &Incident,
        ending: Option<Ending>,
        now: Timestamp,
    ) -> Self {
        let lead = matches.lead().tracked;
        let rider = matches.lead().rider;
        let network = &*rider.operator.network;
        let selectors = || {
            matches
                .alerts()
                .flat_map(|tracked| &tracked.alert.selectors)
        };
        let routes = selectors().filter_map(|selector| network.service_of(selector).0);
        let stops = selectors().filter_map(|selector| selector.stop.as_deref());
        let stations = stops.map(|stop| network.station(stop));
        let other_headers = matches.other_headers();
        let started = lead.alert.periods.first().and_then(|period| period.start);
        let ahead = rider.periods_ahead(lead, now);
        Self {
            incident: incident.id.clone(),
            revision: incident.revision,
            operator: rider.operator.id.clone(),
            operator_name: rider.operator.name.clone(),
            zone: rider.zone.clone(),
            header: lead.alert.header.clone(),
            description: lead.alert.description.clone(),
            also: other_headers.into_iter().map(str::to_owned).collect(),
            url: lead.alert.url.clone(),
            effect: lead.alert.effect,
            severity: lead.alert.severity,
            topic: lead.alert.topic,
            routes: own_first(matches.routes(), routes, |id| network.route_name(id)),
            stops: own_first(matches.stations(), stations, |id| network.stop_name(id)),
            only_trips: matches.concern_only_trips(),
            impact: ahead.first().copied(),
            later_periods: ahead.len().saturating_sub(1),
            last_end: lead.firm_end(),
            since: started.map_or(incident.opened_at, |start| start.min(incident.opened_at)),
            ending,
        }
    }

    /// When the impact starts, if that is still ahead.
    pub fn start(&self) -> Option<Timestamp> {
        self.impact?.start
    }

    /// The effect that titles and orders messages: the operator's `effect`, or else the one that
    /// the header names.
    pub fn shown_effect(&self) -> Effect {
        if self.topic == Topic::Service {
            self.effect.or_named_in(&self.header)
        } else {
            self.effect
        }
    }
}

fn own_first<'a>(
    own: BTreeSet<&'a str>,
    all: impl Iterator<Item = &'a str>,
    name: impl Fn(&'a str) -> &'a str,
) -> Vec<Named> {
    let others: BTreeSet<&str> = all.filter(|id| !own.contains(id)).collect();
    own.into_iter()
        .chain(others)
        .map(|id| Named::new(id, name(id)))
        .collect()
}

/// What is wrong on a subscription's ride, whatever its windows and whatever it has been told.
/// What is in effect comes first, the worst leading, and then planned work by its start.
pub fn status(subscription: &Subscription, operator: &OperatorView, now: Timestamp) -> Vec<Story> {
    let rider = &Rider::new(subscription, operator, now);
    let mut stories = Vec::new();
    for incident in operator.incidents.values() {
        let matching = incident.live().filter_map(|tracked| {
            let overlap = rider.overlap(&tracked.alert).ok()?;
            Some(Match {
                tracked,
                rider,
                overlap,
            })
        });
        if let Some(matches) = Matches::new(matching.collect(), now) {
            stories.push(Story::new(&matches, incident, None, now));
        }
    }
    stories.retain(|story| story.impact.is_some());
    stories.sort_by_key(|story| (story.start(), Reverse((story.shown_effect(), story.since))));
    stories
}
