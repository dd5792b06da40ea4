//! Joins the actors' ports to PostgreSQL, the feeds and the channels.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use jiff::Timestamp;
use linewatch_actors::ports::{
    AlertFeed, ArchiveBytes, BodyDigest, Channel, FetchedFile, NotRead, Opened, OperatorSettings,
    Parsed, Ports, Reader, Source,
};
use linewatch_core::commute::{Placement, Posted};
use linewatch_core::delivery::{Content, HoldScope, Pace, SendError};
use linewatch_core::live::TripPoll;
use linewatch_core::message;
use linewatch_core::polling::{FetchError, Validators};
use linewatch_core::transit::{Network, Schedule, Timetable, text};
use tokio::sync::watch;

use super::send_thread::SendThread;
use crate::channels::{self, Channels};
use crate::config::{Config, OperatorConfig, Target};
use crate::feeds::timetable::shared as timetable;
use crate::feeds::{self, Interpreter};
use crate::store::{Connect, Db, Replica};

/// What the actors reach feeds and destinations through.
#[derive(Clone)]
pub struct Outside {
    pub client: reqwest::Client,
    pub channels: Channels,
    pub send_thread: SendThread,
    pub configs: watch::Receiver<Arc<Config>>,
}

/// `is_alone` says that no other process can be using the database.
pub fn ports(db: Db, outside: Outside, is_alone: bool) -> anyhow::Result<Ports> {
    let configs = outside.configs.clone();
    let replica = Rc::new(Replica::new(
        db.clone(),
        configs,
        Box::new(outside),
        is_alone,
    )?);
    let db = Rc::new(db);
    // Whole milliseconds come back from PostgreSQL exactly as they went in.
    let clock =
        || Timestamp::from_millisecond(Timestamp::now().as_millisecond()).unwrap_or_default();
    Ok(Ports {
        leases: replica.clone(),
        outbox: replica,
        incidents: db.clone(),
        timetables: db.clone(),
        trips: db.clone(),
        holds: db.clone(),
        buckets: db,
        clock: Rc::new(clock),
    })
}

impl Connect for Outside {
    fn operator(&self, operator: &Arc<OperatorConfig>) -> OperatorSettings {
        OperatorSettings {
            interval: operator.interval,
            timeout: operator.timeout,
            cadence: operator.cadence,
            budget: operator.budget.clone(),
            timetable: timetable::settings(operator, &self.configs.borrow()),
            alert_feeds: (operator.feed_ids().into_iter())
                .zip(operator.alert_keys())
                .map(|(id, key)| AlertFeed { id, key })
                .collect(),
            trip_feeds: operator.trip_keys(),
            expects_others: !operator.agencies.is_empty(),
            source: Box::new(ConfiguredSource {
                operator: operator.clone(),
                client: self.client.clone(),
                configs: self.configs.clone(),
            }),
        }
    }

    fn channel(
        &self,
        config: &Arc<Config>,
        destination: String,
        target: Target,
    ) -> Box<dyn Channel> {
        Box::new(ConfiguredChannel {
            send_thread: self.send_thread.clone(),
            to: Arc::new(Addressee {
                channels: self.channels.clone(),
                config: config.clone(),
                destination,
                target,
            }),
        })
    }
}

struct ConfiguredSource {
    operator: Arc<OperatorConfig>,
    client: reqwest::Client,
    configs: watch::Receiver<Arc<Config>>,
}

#[async_trait(?Send)]
impl Source for ConfiguredSource {
    async fn open(&self, index: usize, validators: &Validators) -> Result<Opened, FetchError> {
        feeds::open(&self.client, &self.operator, index, validators).await
    }

    async fn open_page(&self, index: usize, requestor: u128) -> Result<Opened, FetchError> {
        feeds::open_page(&self.client, &self.operator, index, requestor).await
    }

    fn max_size(&self) -> usize {
        self.operator.reading.max_size.0
    }

    fn is_packed(&self, body: &[u8]) -> bool {
        feeds::is_packed(body)
    }

    fn digest(&self, body: &[u8]) -> BodyDigest {
        feeds::body_digest(body)
    }

    fn reader(&self, network: &Network) -> Box<dyn Reader> {
        Box::new(FeedReader(Interpreter::new(
            &self.operator.reading,
            network,
        )))
    }

    async fn fetch_timetable_file(
        &self,
        index: usize,
        known: &Validators,
    ) -> Result<FetchedFile, FetchError> {
        timetable::fetch(&self.client, &self.operator, index, known).await
    }

    async fn read_timetable(&self, files: Vec<Option<ArchiveBytes>>) -> Result<Timetable, NotRead> {
        timetable::read(&self.operator, files).await
    }

    /// One with no trip feed keeps pace with those that its rides may go on with.
    fn trip_interval(&self) -> Option<Duration> {
        if !self.operator.trip_updates.is_empty() {
            return Some(self.operator.trip_interval.get());
        }
        let config = self.configs.borrow();
        let others = config.operators.iter();
        let with_trips = others.filter(|other| !other.trip_updates.is_empty());
        let on_demand = config
            .catalog
            .on_demand
            .then_some(self.operator.trip_interval);
        let intervals = with_trips.map(|other| other.trip_interval).chain(on_demand);
        intervals.map(|interval| interval.get()).min()
    }

    async fn open_trips(&self, index: usize, known: &Validators) -> Result<Opened, FetchError> {
        feeds::open_trips(&self.client, &self.operator, index, known).await
    }

    fn predict(
        &self,
        body: &[u8],
        network: &Network,
        schedule: &Schedule,
        now: Timestamp,
    ) -> Result<TripPoll, FetchError> {
        Ok(feeds::predict(
            body,
            &self.operator.reading,
            network,
            schedule,
            now,
        )?)
    }

    fn check_configured_names(&self, network: &Network) {
        let operator = &self.operator.id;
        let config = self.configs.borrow().clone();
        if !network.routes.is_empty() {
            let own = config
                .subscriptions
                .iter()
                .filter(|spec| spec.home_operator() == operator);
            let mut keys = own.filter_map(|spec| spec.key_that_needs_a_zone());
            if let (None, Some(key)) = (self.operator.reading.zone(network), keys.next()) {
                let problem = message::no_zone(operator);
                tracing::error!(%operator, "a subscription's `{key}` cannot be kept: {problem}");
            }
            for problem in config.name_problems(operator, network) {
                tracing::warn!(%operator, "{problem}");
            }
            return;
        }
        let own = config
            .subscriptions
            .iter()
            .filter(|spec| spec.follows(operator));
        let waiting = own.filter(|spec| spec.has_filter()).count();
        if waiting > 0 {
            let waiting = text::count(waiting, "subscription");
            tracing::info!(
                %operator,
                "any name in {waiting} waits for the timetable; ids work already"
            );
        }
    }
}

struct FeedReader(Interpreter);

impl Reader for FeedReader {
    fn read(
        &mut self,
        body: &[u8],
        content_type: Option<&str>,
        network: &Network,
    ) -> Result<Parsed, FetchError> {
        let feed = self.0.read(body, content_type, network)?;
        Ok(Parsed {
            snapshot: feed.snapshot,
            digest: feed.digest,
        })
    }
}

struct ConfiguredChannel {
    send_thread: SendThread,
    to: Arc<Addressee>,
}

struct Addressee {
    channels: Channels,
    /// The configuration that `target` came from.
    config: Arc<Config>,
    destination: String,
    target: Target,
}

#[async_trait(?Send)]
impl Channel for ConfiguredChannel {
    fn kind(&self) -> &'static str {
        self.to.target.kind()
    }

    fn pace(&self, placement: &Placement) -> Pace {
        channels::pace(&self.to.destination, &self.to.target, placement)
    }

    fn hold_scope(&self) -> Option<HoldScope> {
        channels::hold_scope(&self.to.config, &self.to.destination, &self.to.target)
    }

    async fn send(&self, content: Content) -> Result<Option<Posted>, SendError> {
        let to = self.to.clone();
        let send = async move {
            to.channels
                .send(&to.config, &to.destination, &to.target, &content)
                .await
        };
        self.send_thread.run(send).await
    }
}
