//! What a check asks for: each URL once, with everyone who uses it.

use std::collections::BTreeMap;
use std::sync::Arc;

use linewatch_core::delivery::Bucket;

use crate::config::{Location, OperatorConfig, Secret};

/// In the order in which they are tried, so that a small budget goes to alerts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Alerts,
    Timetable,
    Trips,
}

/// One of an operator's URLs.
pub struct Use {
    pub operator: Arc<OperatorConfig>,
    pub kind: Kind,
    /// Its place in the operator's list of that kind, from 1. `None` for the only one.
    pub number: Option<usize>,
}

pub struct Request {
    pub location: Location,
    pub headers: BTreeMap<String, Secret>,
    /// Never empty.
    pub uses: Vec<Use>,
}

impl Request {
    pub fn budget(&self) -> Option<&Bucket> {
        self.uses.iter().find_map(|it| it.operator.budget.as_ref())
    }
}

/// By host. Files have the host "".
pub fn by_host(operators: &[Arc<OperatorConfig>]) -> BTreeMap<String, Vec<Request>> {
    let mut hosts: BTreeMap<String, Vec<Request>> = BTreeMap::new();
    for kind in [Kind::Alerts, Kind::Timetable, Kind::Trips] {
        for new in operators.iter().flat_map(|it| requests_of(it, kind)) {
            let host = new.location.url().map_or("", |url| url.host());
            let requests = hosts.entry(host.to_owned()).or_default();
            let is_same =
                |it: &&mut Request| it.location == new.location && it.headers == new.headers;
            match requests.iter_mut().find(is_same) {
                Some(earlier) => earlier.uses.extend(new.uses),
                None => requests.push(new),
            }
        }
    }
    hosts
}

fn requests_of(operator: &Arc<OperatorConfig>, kind: Kind) -> Vec<Request> {
    let places: Vec<_> = match kind {
        Kind::Alerts => {
            let urls = operator.urls.iter().cloned();
            urls.map(|url| (Location::Url(url), &operator.headers))
                .collect()
        }
        Kind::Timetable => {
            let files = operator.gtfs.iter();
            files.map(|it| (it.location.clone(), &it.headers)).collect()
        }
        Kind::Trips => {
            let feeds = operator.trip_updates.iter();
            feeds.map(|it| (it.location.clone(), &it.headers)).collect()
        }
    };
    let has_several = places.len() > 1;
    let mut requests = Vec::new();
    for (number, (location, headers)) in (1..).zip(places) {
        let used = Use {
            operator: operator.clone(),
            kind,
            number: has_several.then_some(number),
        };
        requests.push(Request {
            location,
            headers: headers.clone(),
            uses: vec![used],
        });
    }
    requests
}
