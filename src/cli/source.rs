//! Gets one body of a feed, for the commands that run without the service.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail};
use futures_util::TryStreamExt;
use linewatch_actors::ports::Opened;
use linewatch_core::polling::{Cadence, FetchError, Validators};
use linewatch_core::transit::{Length, Network, Timetable};

use super::config_file::OptionalConfigFile;
use super::{pages, terminal, timetable, zones};
use crate::config::{Config, ConfigError, OperatorConfig, Reading, SecretUrl};
use crate::feeds::{self, Feed, Interpreter};
use crate::net;

/// For a URL on the command line, which has no `timeout` key.
const URL_TIMEOUT: Length = Length::seconds(120);

/// One body of a feed.
#[derive(Default)]
pub struct Body {
    pub bytes: Vec<u8>,
    /// The `Content-Type` header that it came with.
    pub content_type: Option<String>,
    /// If it is only a part of the feed, the pages that were then fetched.
    pub pages: Vec<Vec<u8>>,
    /// Why the last of them did not come.
    pub paging_problem: Option<FetchError>,
}

impl Body {
    /// `network` is the one that `reader` was made with.
    pub fn read_with(&self, reader: &mut Interpreter, network: &Network) -> Result<Feed> {
        let first = reader.read(&self.bytes, self.content_type.as_deref(), network)?;
        Ok(pages::join(first, self, reader, network))
    }
}

pub fn operator<'a>(config: &'a Config, id: &str) -> Result<&'a Arc<OperatorConfig>, ConfigError> {
    config.operator(id).ok_or_else(|| {
        let hint = config.suggest_operator(id);
        ConfigError(format!("the configuration has no operator \"{id}\"{hint}"))
    })
}

/// Looks in the configuration, and then in the catalog. `sought` is all that `id` might have named.
pub fn find_operator(
    file: &OptionalConfigFile,
    id: &str,
    sought: &str,
) -> Result<OperatorConfig, ConfigError> {
    let config = file.load_operators()?;
    if let Some(operator) = config.operator(id) {
        return Ok(OperatorConfig::clone(operator));
    }
    let listed = config.catalog.operator(id);
    let listed = listed.map(|found| found.map(Arc::unwrap_or_clone));
    listed.unwrap_or_else(|| {
        let hint = config.suggest_operator(id);
        Err(ConfigError(format!(
            "there is no {sought} \"{id}\" (see `linewatch operators WORD`){hint}"
        )))
    })
}

/// An operator with default settings, for a URL on the command line.
pub fn operator_for_url(url: SecretUrl, reading: Reading) -> OperatorConfig {
    OperatorConfig {
        renamed_from: None,
        id: url.to_string(),
        name: url.to_string(),
        urls: vec![url],
        agencies: Vec::new(),
        headers: BTreeMap::new(),
        interval: URL_TIMEOUT,
        timeout: URL_TIMEOUT,
        cadence: Cadence::default(),
        gtfs: Vec::new(),
        trip_updates: Vec::new(),
        trip_interval: URL_TIMEOUT,
        missing_trip_key: None,
        missing_gtfs_key: None,
        credit: None,
        budget: None,
        reading,
    }
}

/// The operator's timetable, if it has one. Subscribed names that it lacks are logged.
pub async fn timetable(operator: &OperatorConfig, config: &Config) -> Result<Timetable> {
    if operator.gtfs.is_empty() {
        return Ok(Timetable::default());
    }
    let loaded = timetable::load_own(operator).await?;
    let network = &loaded.network;
    zones::check(config, operator, network)?;
    for problem in config.name_problems(&operator.id, network) {
        terminal::without_progress(|| tracing::warn!("{problem}"));
    }
    Ok(loaded)
}

/// Stops one byte past the limit, which is enough for the reader to refuse it.
pub fn read_file(path: &Path, reading: &Reading) -> Result<Body> {
    let mut bytes = Vec::new();
    File::open(path)?
        .take(reading.max_size.0 as u64 + 1)
        .read_to_end(&mut bytes)?;
    Ok(Body {
        bytes,
        ..Body::default()
    })
}

/// Of the feed at `index` in the operator's `urls`.
pub async fn download(operator: &OperatorConfig, index: usize) -> Result<Body> {
    let client = net::client()?;
    let none = Validators::default();
    let place = operator.urls.get(index).map(ToString::to_string);
    let place = place.unwrap_or_default();
    let opening = feeds::open(&client, operator, index, &none);
    let mut body = within(operator.timeout, receive(opening, place.clone())).await?;
    let download_page = async |requestor| {
        let opening = feeds::open_page(&client, operator, index, requestor);
        within(operator.timeout, receive(opening, place.clone())).await
    };
    body.paging_problem = pages::fetch(&mut body, operator, download_page).await.err();
    Ok(body)
}

/// Of the feed at `index` in the operator's `trip_updates`.
pub async fn download_trips(operator: &OperatorConfig, index: usize) -> Result<Body> {
    let client = net::client()?;
    let none = Validators::default();
    let opening = feeds::open_trips(&client, operator, index, &none);
    let place = operator.trip_updates[index].location.to_string();
    within(operator.timeout, receive(opening, place)).await
}

async fn within(timeout: Length, download: impl Future<Output = Result<Body>>) -> Result<Body> {
    match tokio::time::timeout(timeout.get(), download).await {
        Ok(body) => body,
        Err(_) => bail!("timed out after {timeout}"),
    }
}

async fn receive(
    opening: impl Future<Output = Result<Opened, FetchError>>,
    place: String,
) -> Result<Body> {
    let opened = opening.await?;
    let Opened::Body {
        mut chunks,
        content_type,
        ..
    } = opened
    else {
        bail!("the server sent no body");
    };
    let progress = terminal::download_progress(format!("downloading from {place}"));
    let mut bytes = Vec::new();
    while let Some(chunk) = chunks.try_next().await? {
        bytes.extend_from_slice(&chunk);
        progress.set_position(bytes.len() as u64);
    }
    Ok(Body {
        bytes,
        content_type,
        ..Body::default()
    })
}
