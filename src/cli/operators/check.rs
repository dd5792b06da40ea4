//! `linewatch operators --check`: tries entries, one request at a time for each host.

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use futures_util::stream::{self, StreamExt};
use indicatif::ProgressBar;
use jiff::Timestamp;
use linewatch_core::transit::{Listing, MissingKey, text};
use reqwest::Client;
use tokio::time::{sleep, timeout};

use super::pacing::{Budgets, Host, Response};
use super::report::{self, Finding, Outcome};
use super::requests::{self, Kind, Request, Use};
use crate::cli::{source, terminal};
use crate::config::{Catalog, Location, OperatorConfig, SecretUrl};
use crate::feeds::probe::{self, Answer, Body, Extent};
use crate::net;

const HOSTS_AT_ONCE: usize = 8;

struct Checker {
    client: Client,
    budgets: RefCell<Budgets>,
    progress: ProgressBar,
}

pub async fn run(catalog: &Catalog, found: &[&Listing]) -> Result<()> {
    let (operators, mut findings) = configure(catalog, found);
    let mut hosts = Vec::from_iter(requests::by_host(&operators).into_values());
    // The host with the most requests decides how long it all takes.
    hosts.sort_by_key(|requests| std::cmp::Reverse(requests.len()));
    let checker = Checker {
        client: net::client()?,
        budgets: RefCell::default(),
        progress: terminal::step_progress("trying URL".into(), hosts.iter().map(Vec::len).sum()),
    };
    let checks = stream::iter(&hosts).map(|requests| checker.try_host(requests));
    findings.extend(checks.buffer_unordered(HOSTS_AT_ONCE).concat().await);
    drop(checker);

    let failing = report::write(findings)?;
    ensure!(
        failing == 0,
        "{} failed the check",
        text::count(failing, "operator")
    );
    Ok(())
}

/// The operators that can be tried, and findings on whatever cannot.
fn configure(catalog: &Catalog, found: &[&Listing]) -> (Vec<Arc<OperatorConfig>>, Vec<Finding>) {
    let mut operators = Vec::new();
    let mut findings = Vec::new();
    for listing in found {
        let finding = |kind, outcome| Finding {
            operator: listing.id.clone(),
            kind,
            number: None,
            host: "-".to_owned(),
            outcome,
        };
        let lacking = |kind, key: &Option<MissingKey>| {
            let why = format!("it needs a key in {}", key.as_ref()?);
            Some(finding(kind, Outcome::Skipped(why)))
        };
        match catalog.operator(&listing.id) {
            Some(Ok(operator)) => {
                findings.extend(lacking(Some(Kind::Timetable), &operator.missing_gtfs_key));
                findings.extend(lacking(Some(Kind::Trips), &operator.missing_trip_key));
                operators.push(operator);
            }
            Some(Err(error)) => {
                let skipped = lacking(None, &listing.missing_key);
                findings.push(skipped.unwrap_or_else(|| finding(None, Outcome::Fails(error.0))));
            }
            None => {}
        }
    }
    (operators, findings)
}

impl Checker {
    async fn try_host(&self, requests: &[Request]) -> Vec<Finding> {
        let mut host = Host::default();
        let mut findings = Vec::new();
        for request in requests {
            let body = match &request.location {
                Location::Url(url) => self.fetch(url, request, &mut host).await,
                Location::Path(path) => read_file(path, &request.uses[0]),
            };
            for used in &request.uses {
                findings.push(Finding {
                    operator: used.operator.id.clone(),
                    kind: Some(used.kind),
                    number: used.number,
                    host: request.location.to_string(),
                    outcome: match &body {
                        Ok(body) => report::judge(body, used, Timestamp::now()),
                        Err(outcome) => outcome.clone(),
                    },
                });
            }
            self.progress.inc(1);
        }
        findings
    }

    /// The error is the outcome for everyone who uses the URL.
    async fn fetch(
        &self,
        url: &SecretUrl,
        request: &Request,
        host: &mut Host,
    ) -> Result<Body, Outcome> {
        sleep(host.pause().map_err(Outcome::Skipped)?).await;
        if let Some(budget) = request.budget() {
            let wait = self.budgets.borrow_mut().reserve(budget, Timestamp::now());
            sleep(wait.map_err(Outcome::Skipped)?).await;
        }
        let Use { operator, kind, .. } = &request.uses[0];
        let extent = match kind {
            Kind::Timetable => Extent::Start,
            Kind::Alerts | Kind::Trips => Extent::Whole(operator.reading.max_size),
        };
        let asking = probe::probe(&self.client, url, &request.headers, extent);
        let (response, body) = match timeout(operator.timeout.get(), asking).await {
            Ok(Ok(Answer::Body(body))) => (Response::Answered, Ok(body)),
            Ok(Ok(Answer::Refused {
                status,
                asks_to_wait,
            })) => {
                let response = if asks_to_wait {
                    Response::AskedToWait
                } else {
                    Response::Answered
                };
                (response, Err(format!("HTTP {status}")))
            }
            Ok(Err(error)) => (Response::Silent, Err(error.to_string())),
            Err(_) => (
                Response::Silent,
                Err(format!("timed out after {}", operator.timeout)),
            ),
        };
        host.note(response);
        body.map_err(Outcome::Fails)
    }
}

fn read_file(path: &Path, used: &Use) -> Result<Body, Outcome> {
    if used.kind == Kind::Timetable && path.is_dir() {
        return Err(Outcome::Works("a folder".to_owned()));
    }
    match source::read_file(path, &used.operator.reading) {
        Ok(read) => Ok(Body {
            bytes: read.bytes,
            content_type: None,
        }),
        Err(error) => Err(Outcome::Fails(format!("the file cannot be read: {error}"))),
    }
}
