//! The content of a message about one incident, and the same for all that is wrong on a ride.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::Serialize;

use super::headline::{Headline, Scope};
use super::matches::{Match, Matches};
use super::rider::Rider;
use super::way_round::WayRound;
use crate::incident::{Ending, Incident, Tracked};
use crate::transit::{Alert, Effect, Extent, Link, Named, Network, Period, Severity, Topic, Zone};

/// What an incident's matching alerts say to one destination, with ids turned into names.
#[derive(Clone, Debug, PartialEq)]
pub struct Story {
    pub incident: String,
    pub revision: u32,
    pub operator: String,
    pub operator_name: String,
    pub zone: Zone,
    pub headline: Headline,
    /// The texts are in the reader's language, where the operator offers it.
    pub header: String,
    pub description: Option<String>,
    /// The headers of other listed alerts that say something else.
    pub also: Vec<String>,
    pub url: Option<String>,
    pub links: Vec<Link>,
    /// The operator's `effect`.
    pub effect: Effect,
    shown_effect: Effect,
    pub severity: Severity,
    pub topic: Topic,
    /// The reader's own come first, here and in `stops`.
    pub routes: Vec<Named>,
    pub stops: Vec<Named>,
    /// For a commute with changes, the legs that it touches.
    pub legs: Vec<TouchedLeg>,
    /// If it is about one route, and others have that route's name, what tells it from them.
    pub long_route_name: Option<String>,
    /// What is left of the period that concerns the reader first.
    pub impact: Option<Period>,
    pub later_periods: usize,
    pub last_end: Option<Timestamp>,
    pub since: Timestamp,
    pub ending: Option<Ending>,
    /// For an all-clear, the headers of the other incidents on the reader's ride.
    pub still_standing: Vec<String>,
    /// For a suspension, at most one for each of the reader's commutes.
    pub ways_round: Vec<WayRound>,
    /// The earlier messages are not in view, so an update says all that still holds.
    pub is_read_alone: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TouchedLeg {
    pub subscription: String,
    /// The subscription's.
    pub name: Option<String>,
    /// Its index in the subscription's `legs`.
    pub leg: usize,
    /// Its two stops, in the order of riding, if it is a ride.
    pub from: Option<Named>,
    pub to: Option<Named>,
}

impl TouchedLeg {
    /// A leg that is touched both ways is given the way that it is ridden next.
    fn all_of(matches: &Matches) -> Vec<Self> {
        let is_touched = |found: &&Match| !found.overlap.touches.is_empty();
        let touched = matches.iter().filter(is_touched).map(|found| found.rider);
        let mut riders = Vec::from_iter(touched.filter(|rider| rider.spec.legs.len() > 1));
        riders.sort_by_key(|rider| {
            let next = rider.hours.map(|it| (it.open.is_none(), it.next_opening()));
            (rider.id, rider.index, next)
        });
        riders.dedup_by_key(|rider| (rider.id, rider.index));
        let leg = |rider: &Rider| {
            let (from, to) = rider.ride_ends().map(|[from, to]| (from, to)).unzip();
            Self {
                subscription: rider.id.to_owned(),
                name: rider.spec.name.clone(),
                leg: rider.index,
                from,
                to,
            }
        };
        riders.into_iter().map(leg).collect()
    }
}

impl Story {
    /// A graver story has the greater one.
    pub(super) fn gravity(&self) -> (Effect, Severity) {
        (self.shown_effect(), self.severity)
    }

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
        let routes = matches.alerts().flat_map(|it| it.route_ids(network));
        let stops = selectors().filter_map(|selector| selector.stop.as_deref());
        let stations = stops.map(|stop| network.station(stop));
        let routes = own_first(matches.routes(), routes, |id| {
            incident.route_name(id, network)
        });
        let stops = own_first(matches.stations(), stations, |id| {
            incident.stop_name(id, network)
        });
        let long_route_name = match routes.as_slice() {
            [only] => network.distinguishing_name(&only.id),
            _ => None,
        };
        let said = lead.reach_on(network).said;
        let language = matches.language();
        let text = lead.alert.text_in(language);
        let header = match lead.alert.extent {
            Extent::NoText => with_names(text.header, &lead.alert, network),
            _ => text.header.to_owned(),
        };
        let others = matches.others().into_iter();
        let also = others.map(|alert| alert.text_in(language).header.to_owned());
        let started = lead.alert.periods.first().and_then(|period| period.start);
        let ahead = rider.periods_ahead(lead, now);
        Self {
            incident: incident.id.clone(),
            revision: incident.revision,
            operator: rider.operator.id.clone(),
            operator_name: rider.operator.name.clone(),
            zone: rider.zone.clone(),
            headline: Headline::of(&lead.alert, Scope::of_match(matches.lead()), said),
            header,
            description: text.description.map(str::to_owned),
            also: also.collect(),
            url: text.url.map(str::to_owned),
            links: text.links.to_vec(),
            effect: lead.alert.effect,
            shown_effect: lead.alert.shown_effect(),
            severity: lead.alert.severity,
            topic: lead.alert.topic,
            routes,
            stops,
            legs: TouchedLeg::all_of(matches),
            long_route_name: long_route_name.map(str::to_owned),
            impact: ahead.first().copied(),
            later_periods: ahead.len().saturating_sub(1),
            last_end: lead.firm_end(),
            since: started.map_or(incident.opened_at, |start| start.min(incident.opened_at)),
            ending,
            still_standing: Vec::new(),
            is_read_alone: false,
            ways_round: Vec::new(),
        }
    }

    /// When the impact starts, if that is still ahead.
    pub fn start(&self) -> Option<Timestamp> {
        self.impact?.start
    }

    /// See `Alert::shown_effect`.
    pub fn shown_effect(&self) -> Effect {
        self.shown_effect
    }
}

/// A header that was made from an alert's ids, with names in their place.
fn with_names(header: &str, alert: &Alert, network: &Network) -> String {
    let routes = alert.routes();
    let stops = alert.stops();
    let mut is_past_routes = false;
    let mut words = Vec::new();
    for word in header.split(' ') {
        let id = word.trim_end_matches(',');
        is_past_routes |= id.starts_with("stop");
        let name = match is_past_routes {
            true if stops.contains(id) => alert.stop_name(id, network),
            false if routes.contains(id) => alert.route_name(id, network),
            _ => id,
        };
        words.push(word.replacen(id, name, 1));
    }
    words.join(" ")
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

/// What is wrong on the riders' legs, whatever their windows and whatever they have been told.
/// What is in effect comes first, the worst leading, and then planned work by its start.
pub fn touching(
    riders: &[Rider],
    now: Timestamp,
    is_wanted: impl Fn(&Rider, &Tracked) -> bool,
) -> Vec<Story> {
    let operators = riders
        .iter()
        .map(|rider| (&rider.operator.id, rider.operator));
    let operators = BTreeMap::from_iter(operators).into_values();
    let mut stories = Vec::new();
    for incident in operators.flat_map(|operator| operator.incidents.values()) {
        let mut matches = Vec::new();
        for rider in riders
            .iter()
            .filter(|it| it.operator.id == incident.operator)
        {
            for tracked in incident.live().filter(|it| is_wanted(rider, it)) {
                matches.extend(rider.overlap(tracked).ok().map(|overlap| Match {
                    tracked,
                    rider,
                    overlap,
                }));
            }
        }
        if let Some(matches) = Matches::new(matches, now) {
            stories.push(Story::new(&matches, incident, None, now));
        }
    }
    stories.retain(|story| story.impact.is_some());
    stories.sort_by_key(|story| (story.start(), Reverse((story.shown_effect(), story.since))));
    stories
}
