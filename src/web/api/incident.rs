//! An incident as the API shows it.

use jiff::Timestamp;
use linewatch_core::incident::{self, EventKind, Tracked};
use linewatch_core::transit::{self, Effect, Link, Network, Severity, Topic};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::output::Time;

/// One disruption. Its text, effect and periods are those of the latest of its alerts.
/// All text is plain text.
#[derive(Serialize, ToSchema)]
pub struct Incident {
    id: String,
    operator: String,
    state: State,
    /// Rises with each event of its history.
    revision: u32,
    header: String,
    description: Option<String>,
    url: Option<String>,
    /// The links within its text.
    links: Vec<Link>,
    effect: Effect,
    severity: Severity,
    topic: Topic,
    routes: Vec<Named>,
    stops: Vec<Named>,
    /// When service is affected.
    periods: Vec<Period>,
    /// The feed's own ids for the alerts that it is made of. Of one that was reissued, the first
    /// and the latest.
    alert_ids: Vec<String>,
    opened_at: Time,
    updated_at: Time,
    ended_at: Option<Time>,
}

/// `planned` is open, but waiting for its next period to start.
#[derive(Clone, Copy, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    Active,
    Planned,
    Ended,
}

/// A route or a stop. With no timetable, its name is its id.
#[derive(Serialize, ToSchema)]
pub struct Named {
    id: String,
    name: String,
}

impl From<&transit::Named> for Named {
    fn from(named: &transit::Named) -> Self {
        Self {
            id: named.id.clone(),
            name: named.name.clone(),
        }
    }
}

/// A bound is null when it is not known, or is only the operator's guess.
#[derive(Serialize, ToSchema)]
struct Period {
    start: Option<Time>,
    end: Option<Time>,
}

#[derive(Serialize, ToSchema)]
pub struct IncidentWithHistory {
    #[serde(flatten)]
    pub incident: Incident,
    /// Oldest first.
    pub history: Vec<Event>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Event {
    revision: u32,
    at: Time,
    kind: EventKind,
    /// The header as it then stood.
    header: String,
    /// What changed, for people.
    note: String,
}

impl Incident {
    pub fn new(incident: &incident::Incident, network: &Network, now: Timestamp) -> Option<Self> {
        let lead = incident.lead()?;
        let named = |id: &str, name: &str| Named {
            id: id.to_owned(),
            name: name.to_owned(),
        };
        let route = |id| named(id, incident.route_name(id, network));
        let stop = |id| named(id, incident.stop_name(id, network));
        let periods = lead.impact().map(|period| Period {
            start: period.start.map(Time),
            end: period.end.map(Time),
        });
        let alert_ids = incident
            .alerts
            .iter()
            .flat_map(Tracked::ids)
            .map(str::to_owned);
        Some(Self {
            id: incident.id.clone(),
            operator: incident.operator.clone(),
            state: State::of(incident, now),
            revision: incident.revision,
            header: lead.alert.header.clone(),
            description: lead.alert.description.clone(),
            url: lead.alert.url.clone(),
            links: lead.alert.links.clone(),
            effect: lead.alert.effect,
            severity: lead.alert.severity,
            topic: lead.alert.topic,
            routes: incident.route_ids(network).into_iter().map(route).collect(),
            stops: incident.stop_ids().into_iter().map(stop).collect(),
            periods: periods.collect(),
            alert_ids: alert_ids.collect(),
            opened_at: Time(incident.opened_at),
            updated_at: Time(incident.changed_at),
            ended_at: incident.ended_at.map(Time),
        })
    }
}

impl State {
    pub fn of(incident: &incident::Incident, now: Timestamp) -> Self {
        let is_to_come = |tracked: &Tracked| {
            tracked
                .next_impact(now)
                .is_some_and(|period| period.start.is_some())
        };
        match incident.ended_at {
            Some(_) => Self::Ended,
            None if incident.live().all(is_to_come) => Self::Planned,
            None => Self::Active,
        }
    }
}
