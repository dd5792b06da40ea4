//! The alerts of one incident that match a destination's subscriptions, taken together.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::Serialize;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use super::matching::Overlap;
use super::rider::Rider;
use super::thread::{Told, ToldAlert, Warned};
use crate::incident::{Ending, Incident, Tracked};
use crate::transit::{Alert, Language, text};

/// Bounds the size of a stored thread.
const MOST_SENTENCES: usize = 64;

/// One alert that matches one subscription.
pub struct Match<'a> {
    pub tracked: &'a Tracked,
    pub rider: &'a Rider<'a>,
    pub overlap: Overlap<'a>,
}

/// Never empty. The first is the lead: the one whose alert a message shows.
pub struct Matches<'a>(Vec<Match<'a>>);

impl<'a> Matches<'a> {
    pub fn new(mut matches: Vec<Match<'a>>, now: Timestamp) -> Option<Self> {
        // Of alerts that changed together, the one whose impact comes first leads, and after that
        // the one seen last.
        matches.reverse();
        matches.sort_by_key(|m| {
            let start = m.tracked.next_impact(now).map(|impact| impact.start);
            (Reverse(m.tracked.precedence()), start)
        });
        (!matches.is_empty()).then_some(Self(matches))
    }

    pub fn lead(&self) -> &Match<'a> {
        &self.0[0]
    }

    pub fn iter(&self) -> impl Iterator<Item = &Match<'a>> {
        self.0.iter()
    }

    pub fn alerts(&self) -> impl Iterator<Item = &'a Tracked> {
        self.iter().map(|m| m.tracked)
    }

    /// The language of the first subscription that asks for one.
    pub fn language(&self) -> Option<&'a Language> {
        self.iter().find_map(|m| m.rider.spec.language.as_ref())
    }

    pub fn concern_only_trips(&self) -> bool {
        self.alerts()
            .all(|tracked| tracked.alert.concerns_only_trips())
    }

    /// Whether none of them could change a plan.
    pub fn are_slight(&self) -> bool {
        self.alerts()
            .all(|tracked| !tracked.alert.importance.might_change_plans())
    }

    pub fn routes(&self) -> BTreeSet<&str> {
        self.iter()
            .flat_map(|m| m.overlap.routes.iter().map(|id| id.as_str()))
            .collect()
    }

    pub fn stations(&self) -> BTreeSet<&'a str> {
        self.iter()
            .flat_map(|m| m.overlap.stations.iter().copied())
            .collect()
    }

    pub fn told_alerts(&self) -> Vec<ToldAlert> {
        let version = |tracked: &Tracked| ToldAlert {
            id: tracked.first_id().to_owned(),
            revision: tracked.revision,
            wording: tracked.wording,
        };
        let mut all: Vec<ToldAlert> = self.alerts().map(version).collect();
        all.sort_by(|a, b| a.id.cmp(&b.id));
        all.dedup();
        all
    }

    /// What a notification sent now would leave the reader knowing.
    pub fn told(&self, incident: &Incident, now: Timestamp) -> Told {
        let lead = self.lead().tracked;
        let subscriptions: BTreeSet<&str> = self.iter().map(|m| m.rider.id).collect();
        let text = lead.alert.full_text();
        let sentences = text::sentences(&text).take(MOST_SENTENCES);
        let warned = self.iter().map(|m| m.rider.warned(m.tracked)).max();
        let shown = lead.alert.text_in(self.language());
        Told {
            trip: None,
            at: now,
            subscriptions: subscriptions.into_iter().map(str::to_owned).collect(),
            alerts: self.told_alerts(),
            header: lead.alert.header.clone(),
            translated_header: (shown.header != lead.alert.header).then(|| shown.header.to_owned()),
            wording: lead.wording,
            sentences: sentences.map(sentence_digest).collect(),
            effect: lead.alert.effect,
            severity: lead.alert.severity,
            routes: self.routes().into_iter().map(str::to_owned).collect(),
            stations: self.stations().into_iter().map(station_digest).collect(),
            impact: lead.next_impact(now),
            last_end: lead.firm_end(),
            warned: warned.unwrap_or(Warned::NotYet),
            ends_quietly: self.are_slight(),
            is_slight: self.are_slight(),
            is_passing: self.iter().all(|m| m.rider.expects_to_pass(m.tracked)),
            cleared: false,
            seen: incident.churn.seen(lead, now),
        }
    }

    /// A digest that changes when the first message would need an edit, but not with the clock or
    /// with new names. It is stored, so a release that changes it edits every open thread.
    pub fn appearance(&self, ending: Option<Ending>) -> u64 {
        if let Some(ending) = ending {
            return xxh3_64(&stored_name(ending));
        }
        let lead = self.lead().tracked;
        let end = lead.stated_end();
        let end = end.map_or(i64::MAX, Timestamp::as_second);
        let routes: BTreeSet<&str> = self.alerts().flat_map(|t| t.alert.routes()).collect();
        let mut digest = Xxh3Default::new();
        digest.update(&lead.wording.to_le_bytes());
        digest.update(&lead.revision.to_le_bytes());
        digest.update(&end.to_le_bytes());
        digest.update(&stored_name(lead.alert.effect));
        digest.update(&(routes.len() as u64).to_le_bytes());
        let other_headers = self.others().into_iter().map(|it| it.header.as_str());
        for part in routes.into_iter().chain(other_headers) {
            digest.update(part.as_bytes());
            digest.update(b"\0");
        }
        digest.digest()
    }

    /// The listed, live alerts with distinct headers, apart from the lead.
    pub fn others(&self) -> Vec<&'a Alert> {
        if self.0.len() == 1 {
            return Vec::new();
        }
        let mut seen = BTreeSet::from([text::fingerprint(&self.lead().tracked.alert.header)]);
        self.alerts()
            .skip(1)
            .filter(|tracked| tracked.absence.is_none() && tracked.ended.is_none())
            .map(|tracked| &*tracked.alert)
            .filter(|alert| seen.insert(text::fingerprint(&alert.header)))
            .collect()
    }
}

/// A variant's serde name. Its quotes set it apart from what follows in a digest.
fn stored_name(variant: impl Serialize) -> Vec<u8> {
    serde_json::to_vec(&variant).unwrap_or_default()
}

pub fn sentence_digest(sentence: &str) -> u32 {
    text::fingerprint(sentence) as u32
}

pub fn station_digest(id: &str) -> u32 {
    xxh3_64(id.as_bytes()) as u32
}
