//! Keeps an operator's static GTFS fresh in the background. Polling never waits for a download.

use std::sync::Arc;
use std::time::Duration;

use jiff::SignedDuration;
use linewatch_core::commute;
use linewatch_core::transit::{Network, text};
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until};
use xxhash_rust::xxh3::xxh3_64;

use super::Links;
use crate::actors::backoff::Backoff;
use crate::actors::notifier::Announce;
use crate::actors::ports::patiently;
use crate::config::{Gtfs, OperatorConfig};
use crate::store::{Lease, StoredNetwork};

const REFRESH_AFTER: SignedDuration = SignedDuration::from_hours(24);
const RETRY: Backoff = Backoff {
    first: Duration::from_secs(5),
    cap: Duration::from_secs(3600),
};

/// `None` until the database has been asked, and an empty network until there is a real one.
pub type Names = watch::Receiver<Option<Arc<Network>>>;

pub struct Timetable {
    lease: Lease,
    gtfs: Gtfs,
    links: Links,
    names: watch::Sender<Option<Arc<Network>>>,
}

impl Timetable {
    pub fn new(
        lease: &Lease,
        config: &OperatorConfig,
        links: &Links,
    ) -> Option<(Box<Self>, Names)> {
        let (gtfs, (names, receiver)) = (config.gtfs.clone()?, watch::channel(None));
        Some((
            Box::new(Self {
                lease: lease.clone(),
                gtfs,
                links: links.clone(),
                names,
            }),
            receiver,
        ))
    }

    pub async fn keep_fresh(mut self) {
        let store = self.links.ports.store.clone();
        let stored = patiently(async || store.load_network(&self.lease.operator).await)
            .await
            .ok()
            .flatten();
        // A file on this machine is cheap to read, and may have been replaced.
        let is_current = |stored: &&StoredNetwork| {
            matches!(self.gtfs, Gtfs::Url(_)) && stored.source == self.source()
        };
        let left = stored
            .as_ref()
            .filter(is_current)
            .map(|s| (s.fetched_at + REFRESH_AFTER).duration_since(self.links.ports.now()));
        let mut due = Instant::now()
            + left
                .and_then(|left| left.try_into().ok())
                .unwrap_or_default();
        self.names.send_replace(Some(
            stored.map(|stored| stored.network).unwrap_or_default(),
        ));
        self.review_subscriptions();

        let mut failures = 0;
        loop {
            tokio::select! {
                () = sleep_until(due) => match self.refresh().await {
                    Ok(()) => (failures, due) = (0, Instant::now() + REFRESH_AFTER.unsigned_abs()),
                    Err(cause) => {
                        failures += 1;
                        let wait = RETRY.after(failures);
                        tracing::warn!(operator = %self.lease.operator, %cause, "the static GTFS could not be loaded; trying again in {wait:?}");
                        due = Instant::now() + wait;
                        continue;
                    }
                },
                Ok(()) = self.links.config.changed() => {}
            }
            self.review_subscriptions();
        }
    }

    async fn refresh(&self) -> Result<(), String> {
        let ports = &self.links.ports;
        let _turn = self.links.permits.timetable().await;
        let network = Arc::new(ports.fetch.timetable(&self.gtfs).await?);
        let stored = StoredNetwork {
            network,
            source: self.source(),
            fetched_at: ports.now(),
        };
        patiently(async || ports.store.save_network(&self.lease, &stored).await)
            .await
            .map_err(|error| error.to_string())?;
        let (routes, stops) = (stored.network.routes.len(), stored.network.stops.len());
        tracing::info!(operator = %self.lease.operator, routes, stops, "loaded the static GTFS");
        self.names.send_replace(Some(stored.network));
        self.links.notifier.ask(|| Announce).await;
        Ok(())
    }

    /// A name that matches nothing must never be met with silence.
    fn review_subscriptions(&self) {
        let (operator, config) = (&self.lease.operator, self.links.config.borrow().clone());
        let network = self.names.borrow().clone().unwrap_or_default();
        let waiting = config
            .subscriptions
            .iter()
            .filter(|each| each.spec.operator == *operator && each.spec.has_filter());
        match waiting.count() {
            0 => {}
            count if network.routes.is_empty() => {
                let count = text::count(count, "subscription");
                tracing::info!(%operator, "any name in {count} waits for the static GTFS; ids work already");
            }
            _ => {
                for problem in commute::name_problems(&config.subscriptions, operator, &network) {
                    tracing::warn!(%operator, "{problem}");
                }
            }
        }
    }

    /// A digest, since a URL may hold a key.
    fn source(&self) -> String {
        let place = match &self.gtfs {
            Gtfs::Url(url) => url.expose().as_str().as_bytes(),
            Gtfs::Path(path) => path.as_os_str().as_encoded_bytes(),
        };
        format!("{:08x}", xxh3_64(place) as u32)
    }
}
