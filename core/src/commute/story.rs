//! What the alerts that match one destination say, taken together.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::Serialize;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use super::matching::Overlap;
use super::rider::Rider;
use super::thread::{Told, ToldAlert, Warned};
use crate::incident::{Ending, Incident, Tracked};
use crate::transit::{Effect, Named, Period, Severity, Topic, Zone, text};

/// One alert that touches one rider.
pub struct Match<'a> {
    pub tracked: &'a Tracked,
    pub rider: &'a Rider<'a>,
    pub overlap: Overlap<'a>,
}

/// The content of a message, with ids turned into names.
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
    /// The effect as a reader takes it, which titles and orders messages. `effect` stays the operator's own.
    pub fn shown_effect(&self) -> Effect {
        if self.topic == Topic::Service {
            self.effect.or_named_in(&self.header)
        } else {
            self.effect
        }
    }
}

/// Matches, the one that speaks for them first. Never empty.
pub struct Matches<'a>(Vec<Match<'a>>);

impl<'a> Matches<'a> {
    pub fn new(mut matches: Vec<Match<'a>>, now: Timestamp) -> Option<Self> {
        // Of alerts that changed together, the one whose impact comes first speaks.
        matches.reverse();
        matches.sort_by(|a, b| {
            let start = |m: &Match| m.tracked.next_impact(now).map(|impact| impact.start);
            b.tracked
                .precedence()
                .cmp(&a.tracked.precedence())
                .then(start(a).cmp(&start(b)))
        });
        (!matches.is_empty()).then_some(Self(matches))
    }

    pub fn lead(&self) -> &Match<'a> {
        &self.0[0]
    }

    pub fn iter(&self) -> impl Iterator<Item = &Match<'a>> {
        self.0.iter()
    }

    pub fn routes(&self) -> BTreeSet<&'a str> {
        self.iter()
            .flat_map(|m| m.overlap.routes.iter().copied())
            .collect()
    }

    pub fn stations(&self) -> BTreeSet<&'a str> {
        self.iter()
            .flat_map(|m| m.overlap.stations.iter().copied())
            .collect()
    }

    pub fn told_alerts(&self) -> Vec<ToldAlert> {
        let said = |t: &Tracked| ToldAlert {
            id: t.alert.id.clone(),
            revision: t.revision,
            wording: t.wording,
        };
        let mut all: Vec<ToldAlert> = self.iter().map(|m| said(m.tracked)).collect();
        all.sort_by(|a, b| a.id.cmp(&b.id));
        all.dedup();
        all
    }

    pub fn told(&self, now: Timestamp) -> Told {
        let lead = self.lead().tracked;
        let subscriptions: BTreeSet<&str> = self.iter().map(|m| m.rider.id).collect();
        Told {
            at: now,
            subscriptions: subscriptions.into_iter().map(str::to_owned).collect(),
            alerts: self.told_alerts(),
            header: lead.alert.header.clone(),
            wording: lead.wording,
            sentences: text::sentences(&lead.alert.full_text())
                .take(64)
                .map(sentence_digest)
                .collect(),
            effect: lead.alert.effect,
            severity: lead.alert.severity,
            routes: self.routes().into_iter().map(str::to_owned).collect(),
            stations: self.stations().into_iter().map(station_digest).collect(),
            impact: lead.next_impact(now),
            last_end: lead.firm_end(),
            warned: self
                .iter()
                .map(|m| m.rider.warned(m.tracked))
                .max()
                .unwrap_or(Warned::NotYet),
            only_counted: false,
            cleared: false,
        }
    }

    /// Changes when the first message would need an edit, but not with the clock or with new names.
    /// It is stored, so a release that changes it edits every open thread.
    pub fn appearance(&self, ending: Option<Ending>) -> u64 {
        let lead = self.lead().tracked;
        let mut digest = Xxh3Default::new();
        if let Some(ending) = ending {
            digest.update(&stored_name(ending));
        } else {
            digest.update(&lead.wording.to_le_bytes());
            digest.update(&lead.revision.to_le_bytes());
            digest.update(
                &lead
                    .firm_end()
                    .map_or(i64::MAX, Timestamp::as_second)
                    .to_le_bytes(),
            );
            digest.update(&stored_name(lead.alert.effect));
            let routes: BTreeSet<&str> =
                self.iter().flat_map(|m| m.tracked.alert.routes()).collect();
            digest.update(&(routes.len() as u64).to_le_bytes());
            for part in routes.into_iter().chain(self.other_headers()) {
                digest.update(part.as_bytes());
                digest.update(b"\0");
            }
        }
        digest.digest()
    }

    fn other_headers(&self) -> Vec<&'a str> {
        if self.0.len() == 1 {
            return Vec::new();
        }
        let mut seen = BTreeSet::from([text::fingerprint(&self.lead().tracked.alert.header)]);
        let listed = self
            .iter()
            .skip(1)
            .map(|m| m.tracked)
            .filter(|t| t.absence.is_none() && t.ended.is_none());
        listed
            .map(|t| t.alert.header.as_str())
            .filter(|header| seen.insert(text::fingerprint(header)))
            .collect()
    }

    pub fn story(&self, incident: &Incident, ending: Option<Ending>, now: Timestamp) -> Story {
        let Match {
            tracked: lead,
            rider,
            ..
        } = *self.lead();
        let network = &*rider.operator.network;
        let selectors = || self.iter().flat_map(|m| &m.tracked.alert.selectors);
        let routes = selectors().filter_map(|selector| network.service_of(selector).0);
        let stations =
            selectors().filter_map(|selector| Some(network.station(selector.stop.as_deref()?)));
        let started = lead.alert.periods.first().and_then(|period| period.start);
        let ahead = rider.periods_ahead(lead, now);
        Story {
            incident: incident.id.clone(),
            revision: incident.revision,
            operator: rider.operator.id.clone(),
            operator_name: rider.operator.name.clone(),
            zone: rider.zone.clone(),
            header: lead.alert.header.clone(),
            description: lead.alert.description.clone(),
            also: self
                .other_headers()
                .into_iter()
                .map(str::to_owned)
                .collect(),
            url: lead.alert.url.clone(),
            effect: lead.alert.effect,
            severity: lead.alert.severity,
            topic: lead.alert.topic,
            routes: own_first(self.routes(), routes, |id| network.route_name(id)),
            stops: own_first(self.stations(), stations, |id| network.stop_name(id)),
            only_trips: self.iter().all(|m| m.tracked.alert.concerns_only_trips()),
            impact: ahead.first().copied(),
            later_periods: ahead.len().saturating_sub(1),
            last_end: lead.firm_end(),
            since: started.map_or(incident.opened_at, |start| start.min(incident.opened_at)),
            ending,
        }
    }
}

/// In quotes, which set it apart from what follows.
fn stored_name(variant: impl Serialize) -> Vec<u8> {
    serde_json::to_vec(&variant).unwrap_or_default()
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

pub fn sentence_digest(sentence: &str) -> u32 {
    text::fingerprint(sentence) as u32
}

pub fn station_digest(id: &str) -> u32 {
    xxh3_64(id.as_bytes()) as u32
}
