//! Polls operators' feeds of alerts once, for the commands that run without the service.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use anyhow::{Result, anyhow};
use futures_util::future::join_all;
use linewatch_core::transit::{Network, Snapshot, text};
use tokio::sync::OnceCell;

use super::source::{self, Body};
use crate::config::OperatorConfig;
use crate::feeds::Interpreter;

type Download = Rc<OnceCell<Result<Body>>>;

/// One poll of some operators. A URL that they share is fetched once.
#[derive(Default)]
pub struct Round(RefCell<HashMap<String, Download>>);

impl Round {
    /// What each of the operator's `urls` lists.
    pub async fn poll(
        &self,
        operator: &OperatorConfig,
        network: &Network,
    ) -> Vec<Result<Snapshot>> {
        let poll = async |(index, key)| {
            let download: Download = self.0.borrow_mut().entry(key).or_default().clone();
            let body = download.get_or_init(|| source::download(operator, index));
            let body = body.await.as_ref().map_err(|error| anyhow!("{error:#}"))?;
            let mut reader = Interpreter::new(&operator.reading, network);
            Ok(body.read_with(&mut reader, network)?.snapshot)
        };
        join_all(operator.alert_keys().into_iter().enumerate().map(poll)).await
    }
}

/// Tells the feed from the operator's others, and holds no secret. `None` if it is the only one.
pub fn name(operator: &OperatorConfig, index: usize) -> Option<String> {
    let url = operator
        .urls
        .get(index)
        .filter(|_| operator.urls.len() > 1)?;
    Some(format!("feed {} at {url}", index + 1))
}

/// "3 alerts", with those that only a timetable can place.
pub fn count(snapshot: &Snapshot) -> String {
    let alerts = text::count(snapshot.alerts().count() + snapshot.undecided(), "alert");
    match snapshot.is_partial {
        true => format!("{alerts}, and more that were not fetched"),
        false => alerts,
    }
}
