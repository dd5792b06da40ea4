//! An incident, and the alerts that it is made of.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::far_end;
use super::runs::Churn;
use crate::reach::Reach;
use crate::transit::{Alert, FeedId, Network, Period, Pool, is_default};

/// An alert that returns within this time continues its incident.
pub const REOPEN_WITHIN: SignedDuration = SignedDuration::from_mins(30);

/// One disruption, which the operator may publish as several alerts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Incident {
    pub id: String,
    pub operator: String,
    /// Rises with each change worth telling.
    pub revision: u32,
    pub opened_at: Timestamp,
    pub changed_at: Timestamp,
    pub ended_at: Option<Timestamp>,
    /// It has ended before, so a thread that is done may be owed another message.
    pub reopened: bool,
    /// In the order they were first seen, and never empty.
    pub alerts: Vec<Tracked>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub churn: Churn,
}

/// An alert, with what we have learnt by watching it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tracked {
    #[serde(deserialize_with = "Alert::deserialize_shared")]
    pub alert: Arc<Alert>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub feed: FeedId,
    /// `Alert::wording`, kept because every plan compares it.
    pub wording: u64,
    /// Rises when the operator changes something, and never when we do.
    pub revision: u32,
    pub first_seen: Timestamp,
    pub changed_at: Timestamp,
    pub end: EndWatch,
    /// Its stated start is the operator's "now", on a clock that is fast. It had begun by this time.
    #[serde(default, skip_serializing_if = "is_default")]
    pub begun_by: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub reissued: Option<Box<Reissued>>,
    /// An earlier version was about service, so riders who want only that may be following it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub was_about_service: bool,
    /// The incident of an alert with the same words that came a poll or two before it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub twin_of: Option<String>,
    /// While its text speaks of resuming, the last version that did not. An all-clear must cover
    /// all that this one reported.
    #[serde(rename = "trouble", default, skip_serializing_if = "is_default")]
    pub before_resuming: Option<Arc<Alert>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub absence: Option<Absence>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub ended: Option<Ended>,
    /// Whom it touches. `None` until the operator's owner has worked that out and stored it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reach: Option<Arc<Reach>>,
}

/// The operator has given the alert new ids.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reissued {
    pub first_id: String,
    pub times: u32,
}

/// How far the alert's stated end can be trusted, and when the operator last moved it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct EndWatch {
    pub trust: Trust,
    pub set_at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Trust {
    Firm,
    /// It looks like "now plus a while".
    Guessed,
    /// It has been seen to move with the clock.
    Sliding,
}

/// The feed no longer lists the alert.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Absence {
    pub misses: u32,
    /// How many misses end it.
    pub needed: u32,
    pub counted_at: Timestamp,
    /// When the first miss was counted, if that was before `counted_at`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub since: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ended {
    pub at: Timestamp,
    pub how: Ending,
}

/// Ordered from the weakest sign that service is normal again to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    /// Our configuration now drops it.
    Dropped,
    /// Its last period is over.
    Expired,
    /// It goes on, but no longer for one reader's ride. Never stored.
    Narrowed,
    /// It is missing from the feed.
    Withdrawn,
    /// The feed marks it closed.
    Closed,
    /// Another alert of the incident says that service has resumed.
    Superseded,
    /// Its text says that service has resumed.
    Resumed,
}

impl Incident {
    /// As `Arc::new`, but an equal incident that is in use is given instead.
    pub fn shared(&self) -> Arc<Self> {
        static INCIDENTS: LazyLock<Pool<Incident>> = LazyLock::new(Pool::default);
        INCIDENTS.share(xxh3_64(self.id.as_bytes()), self)
    }

    /// The route of each selector of each alert, ended or not. Some may repeat.
    pub fn named_routes(&self) -> impl Iterator<Item = &str> {
        let selectors = self.alerts.iter().flat_map(|each| &each.alert.selectors);
        selectors.filter_map(|selector| selector.route.as_deref())
    }

    pub fn open(operator: &str, first: Tracked) -> Self {
        let now = first.first_seen;
        Self {
            id: short_id(&format!("{operator}\n{}\n{now}", first.id_among_feeds())),
            operator: operator.to_owned(),
            revision: 0,
            opened_at: now,
            changed_at: now,
            ended_at: None,
            reopened: false,
            alerts: vec![first],
            churn: Churn::default(),
        }
    }

    /// Adds an alert. If another has had its id, threads know it by that id from now on.
    pub(super) fn add(&mut self, mut new: Tracked) {
        for other in &mut self.alerts {
            if other.first_id() != new.first_id() {
                continue;
            }
            if other.feed != new.feed {
                // Both go on, and threads must tell them apart.
                let first_id = format!("{}@{}", new.first_id(), new.feed.0);
                new.reissued = Some(Box::new(Reissued { first_id, times: 0 }));
            } else if other.reissued.take().is_some() {
                new.revision = other.revision + 1;
            }
        }
        self.alerts.push(new);
    }

    pub fn live(&self) -> impl Iterator<Item = &Tracked> {
        self.alerts.iter().filter(|tracked| tracked.ended.is_none())
    }

    /// The live alerts, or all of them once it is over.
    pub fn relevant_alerts(&self) -> impl Iterator<Item = &Tracked> {
        self.alerts
            .iter()
            .filter(|tracked| tracked.ended.is_none() || self.ended_at.is_some())
    }

    /// The routes that its relevant alerts name.
    pub fn route_ids<'a>(&'a self, network: &'a Network) -> BTreeSet<&'a str> {
        self.relevant_alerts()
            .flat_map(|tracked| tracked.route_ids(network))
            .collect()
    }

    /// The stops that its relevant alerts name.
    pub fn stop_ids(&self) -> BTreeSet<&str> {
        let alerts = self.relevant_alerts();
        alerts.flat_map(|tracked| tracked.alert.stops()).collect()
    }

    /// The timetable's name for a route, else the feed's, else its id.
    pub fn route_name<'a>(&'a self, id: &'a str, network: &'a Network) -> &'a str {
        let mut alerts = self.alerts.iter().rev().map(|tracked| &tracked.alert);
        let naming = alerts.find(|alert| alert.route_names.contains_key(id));
        naming.map_or_else(|| network.route_name(id), |it| it.route_name(id, network))
    }

    /// The same for a stop.
    pub fn stop_name<'a>(&'a self, id: &'a str, network: &'a Network) -> &'a str {
        let mut alerts = self.alerts.iter().rev().map(|tracked| &tracked.alert);
        let naming = alerts.find(|alert| alert.stop_names.contains_key(id));
        naming.map_or_else(|| network.stop_name(id), |it| it.stop_name(id, network))
    }

    /// The alert to show for the incident: see `Tracked::precedence`.
    pub fn lead(&self) -> Option<&Tracked> {
        self.alerts
            .iter()
            .rev()
            .max_by_key(|tracked| tracked.precedence())
    }

    /// When the last of its alerts had both ended and left the feed.
    pub fn gone_at(&self) -> Option<Timestamp> {
        let mut latest = self.opened_at;
        for tracked in &self.alerts {
            latest = latest.max(tracked.gone_at()?);
        }
        Some(latest)
    }

    /// Whether a later snapshot could still continue it.
    pub fn is_current(&self, now: Timestamp) -> bool {
        self.alerts.iter().any(|tracked| tracked.is_current(now))
    }
}

impl Tracked {
    /// The stored reach, or else one that is worked out now, with no schedule.
    pub fn reach_on(&self, network: &Network) -> Cow<'_, Reach> {
        match &self.reach {
            Some(reach) => Cow::Borrowed(reach),
            None => Cow::Owned(Reach::of(&self.alert, network, None)),
        }
    }

    /// The routes that it names: in its selectors, directly or by a trip, or else in its text.
    pub fn route_ids<'a>(&'a self, network: &'a Network) -> BTreeSet<&'a str> {
        if let Some(reach) = self.reach.as_ref().filter(|_| self.alert.scope_in_text) {
            return reach.routes();
        }
        let selectors = self.alert.selectors.iter();
        selectors
            .filter_map(|selector| network.service_of(selector).0)
            .collect()
    }

    /// The id that threads know it by, whatever the feed calls it now.
    pub fn first_id(&self) -> &str {
        let reissued = self.reissued.as_ref();
        reissued.map_or(&self.alert.id, |reissued| &reissued.first_id)
    }

    /// An id is unique only within its feed.
    fn id_among_feeds(&self) -> String {
        match self.feed {
            FeedId::MAIN => self.alert.id.clone(),
            FeedId(feed) => format!("{}@{feed}", self.alert.id),
        }
    }

    /// Its first id, if that differs, and its present one.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        let first = Some(self.first_id()).filter(|first| *first != self.alert.id);
        first.into_iter().chain([self.alert.id.as_str()])
    }

    /// Finds it again in another revision of its incident.
    pub(super) fn identity(&self) -> (&str, Timestamp) {
        (self.first_id(), self.first_seen)
    }

    /// It has ended, or the last poll lacked it.
    pub(super) fn is_away(&self) -> bool {
        self.ended.is_some() || self.absence.is_some_and(|absence| absence.misses > 0)
    }

    /// Whether an entry with this id would still be this alert.
    pub fn is_current(&self, now: Timestamp) -> bool {
        self.gone_at()
            .is_none_or(|gone| now.duration_since(gone) <= REOPEN_WITHIN)
    }

    pub fn ending(&self) -> Option<Ending> {
        self.ended.map(|ended| ended.how)
    }

    /// Its own text says that service has resumed.
    pub fn is_all_clear(&self) -> bool {
        self.ending() == Some(Ending::Resumed)
    }

    /// When it had both ended and left the feed.
    pub fn gone_at(&self) -> Option<Timestamp> {
        Some(self.ended?.at.max(self.absence?.counted_at))
    }

    /// The periods of impact, with an end that is only a guess left open.
    pub fn impact(&self) -> impl Iterator<Item = Period> + '_ {
        let periods = if self.alert.periods.is_empty() {
            &[Period::ALWAYS]
        } else {
            self.alert.periods.as_slice()
        };
        periods.iter().enumerate().map(move |(index, period)| {
            let is_guess = index + 1 == periods.len() && self.firm_end().is_none();
            Period {
                start: self.begun_by.filter(|_| index == 0).or(period.start),
                end: period.end.filter(|_| !is_guess),
            }
        })
    }

    /// What is left of the present period, or else the next one.
    pub fn next_impact(&self, now: Timestamp) -> Option<Period> {
        self.impact().find_map(|period| period.remaining(now))
    }

    /// What is left of its periods.
    pub(super) fn schedule(&self, now: Timestamp) -> Vec<Period> {
        let periods = self.impact();
        periods.filter_map(|period| period.remaining(now)).collect()
    }

    /// The end of its last period, unless that is a guess.
    pub fn stated_end(&self) -> Option<Timestamp> {
        self.alert.end().filter(|_| self.end.trust == Trust::Firm)
    }

    /// The same, unless it is so far off that it stands for no end.
    pub fn firm_end(&self) -> Option<Timestamp> {
        let is_meant = |_: &Timestamp| !far_end::stands_for_no_end(&self.alert, self.end.set_at);
        self.stated_end().filter(is_meant)
    }

    /// Of several alerts, the greatest is shown: live before ended, the last to end, listed before
    /// missing, the last to change, and then the worst.
    pub fn precedence(&self) -> impl Ord + use<> {
        let ending = self.ended.map(|ended| (ended.at, ended.how));
        (
            self.ended.is_none(),
            ending,
            self.absence.is_none(),
            self.changed_at,
            self.alert.effect,
        )
    }
}

/// Twelve characters that are easy to read out and type. Replays give the same ids as a live run.
fn short_id(seed: &str) -> String {
    const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
    let digest = xxh3_64(seed.as_bytes());
    (0..12)
        .map(|place| char::from(ALPHABET[(digest >> (5 * place)) as usize % 32]))
        .collect()
}
