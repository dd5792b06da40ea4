//! Gets one body of a feed, for the commands that run without the service.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};
use futures_util::TryStreamExt;
use linewatch_core::commute;
use linewatch_core::transit::{Length, Network, text};

use super::progress::Progress;
use super::static_gtfs;
use crate::config::{Cadence, Config, ConfigError, OperatorConfig, Reading, SecretUrl};
use crate::feeds::{self, Opened, Validators};
use crate::net;

const LONE_TIMEOUT: Length = Length::seconds(120);

/// One body of a feed.
#[derive(Default)]
pub struct Body {
    pub bytes: Vec<u8>,
    /// The `Content-Type` header that it came with.
    pub content_type: Option<String>,
}

pub fn operator<'a>(config: &'a Config, id: &str) -> Result<&'a Arc<OperatorConfig>, ConfigError> {
    config.operator(id).ok_or_else(|| {
        let hint = text::did_you_mean(
            id,
            config.operators.iter().map(|operator| operator.id.as_str()),
        );
        ConfigError(format!("the configuration has no operator \"{id}\"{hint}"))
    })
}

/// An operator that is nothing but a URL.
pub fn lone_operator(url: SecretUrl, reading: Reading) -> OperatorConfig {
    OperatorConfig {
        id: url.to_string(),
        name: url.to_string(),
        url,
        headers: BTreeMap::new(),
        interval: LONE_TIMEOUT,
        timeout: LONE_TIMEOUT,
        cadence: Cadence::default(),
        gtfs: None,
        budget: None,
        reading,
    }
}

/// The operator's static GTFS, if it has one. Names that it cannot place are logged.
pub async fn network(operator: &OperatorConfig, config: &Config) -> Result<Network> {
    let Some(gtfs) = &operator.gtfs else {
        return Ok(Network::default());
    };
    let network = static_gtfs::load(gtfs).await?;
    for problem in commute::name_problems(&config.subscriptions, &operator.id, &network) {
        tracing::warn!("{problem}");
    }
    Ok(network)
}

/// Stops one byte past the limit, which is enough for the reader to refuse it.
pub fn read_file(path: &Path, reading: &Reading) -> Result<Body> {
    let mut bytes = Vec::new();
    File::open(path)?
        .take(reading.max_size.0 as u64 + 1)
        .read_to_end(&mut bytes)?;
    Ok(Body {
        bytes,
        content_type: None,
    })
}

pub async fn download(operator: &OperatorConfig) -> Result<Body> {
    let fetch = async {
        let Opened::Body {
            mut chunks,
            content_type,
            ..
        } = feeds::open(&net::client()?, operator, &Validators::default()).await?
        else {
            bail!("the server sent no body");
        };
        let (mut body, mut progress) = (Vec::new(), Progress::default());
        while let Some(chunk) = chunks.try_next().await? {
            body.extend_from_slice(&chunk);
            progress.show(|| {
                format!(
                    "downloading from {}: {} KiB",
                    operator.url,
                    body.len() >> 10
                )
            });
        }
        Ok(Body {
            bytes: body,
            content_type,
        })
    };
    let timed_out = |_| anyhow!("timed out after {}", operator.timeout);
    tokio::time::timeout(operator.timeout.get(), fetch)
        .await
        .map_err(timed_out)?
}
