//! Feeds in memory. Each lists one alert until a test says otherwise.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use linewatch_core::transit::Network;
use serde_json::json;
use tokio::time::sleep;

use super::probe::Probe;
use crate::actors::ports::Fetch;
use crate::config::OperatorConfig;
use crate::feeds::{FetchError, Opened, Validators};

#[derive(Clone, Copy)]
pub enum Feed {
    Lists(&'static [&'static str]),
    NotModified,
    /// Its body never ends.
    Drips,
    Fails {
        retry_after: Option<Duration>,
    },
}

pub const ONE_ALERT: Feed = Feed::Lists(&["Trains are late"]);
pub const TWO_ALERTS: Feed =
    Feed::Lists(&["Trains are late", "Ferries are cancelled in high winds"]);

pub struct Feeds {
    probe: Rc<Probe>,
    feeds: RefCell<HashMap<String, Feed>>,
    timetable: RefCell<Result<Network, String>>,
}

impl Feeds {
    pub fn new(probe: Rc<Probe>) -> Self {
        Self {
            probe,
            feeds: RefCell::default(),
            timetable: RefCell::new(Ok(Network::default())),
        }
    }

    pub fn set(&self, operator: &str, feed: Feed) {
        self.feeds.borrow_mut().insert(operator.into(), feed);
    }

    pub fn set_timetable(&self, timetable: Result<Network, String>) {
        *self.timetable.borrow_mut() = timetable;
    }
}

#[async_trait(?Send)]
impl Fetch for Feeds {
    async fn timetable(&self, _: &crate::config::Gtfs) -> Result<Network, String> {
        self.probe.enter("timetable").await;
        self.timetable.borrow().clone()
    }

    async fn open(&self, operator: &OperatorConfig, _: &Validators) -> Result<Opened, FetchError> {
        let (probe, id) = (self.probe.clone(), operator.id.clone());
        probe.enter(&format!("fetch {id}")).await;
        let chunks = match self.feeds.borrow().get(&id).copied().unwrap_or(ONE_ALERT) {
            Feed::NotModified => return Ok(Opened::NotModified),
            Feed::Fails { retry_after } => {
                return Err(FetchError {
                    cause: "HTTP 503".into(),
                    retry_after,
                });
            }
            Feed::Drips => stream::repeat(()).then(|()| drip()).boxed_local(),
            Feed::Lists(headers) => stream::once(body(probe, id, headers)).boxed_local(),
        };
        Ok(Opened::Body {
            validators: Validators::default(),
            content_type: None,
            chunks,
        })
    }
}

async fn drip() -> Result<Bytes, FetchError> {
    sleep(Duration::from_millis(400)).await;
    Ok(" ".into())
}

async fn body(probe: Rc<Probe>, operator: String, headers: &[&str]) -> Result<Bytes, FetchError> {
    probe.enter(&format!("read {operator}")).await;
    let entity = |header| json!({"id": header, "alert": {"header_text": {"translation": [{"text": header}]}}});
    let header = json!({"gtfs_realtime_version": "2.0", "timestamp": probe.now().as_second()});
    Ok(
        json!({"header": header, "entity": headers.iter().map(entity).collect::<Vec<_>>()})
            .to_string()
            .into(),
    )
}
