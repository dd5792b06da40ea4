//! Each operator's routes and stops, kept so that a restart or an outage of their source costs nothing.

use std::io::{BufReader, BufWriter, Write};
use std::sync::Arc;

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use jiff::Timestamp;
use linewatch_core::transit::Network;

use super::db::{Columns, Result};
use super::{Db, Lease, StoreError};

#[derive(Clone, Debug)]
pub struct StoredNetwork {
    pub network: Arc<Network>,
    pub source: String,
    pub fetched_at: Timestamp,
}

impl Db {
    pub async fn load_network(&self, operator: &str) -> Result<Option<StoredNetwork>> {
        let rows = self
            .rows("SELECT * FROM networks WHERE operator = $1", &[&operator])
            .await?;
        let Some(row) = rows.first() else {
            return Ok(None);
        };
        let body: Vec<u8> = row.value("body")?;
        let network = off_thread(move || {
            Ok(serde_json::from_reader(BufReader::new(GzDecoder::new(
                &*body,
            )))?)
        })
        .await?;
        Ok(Some(StoredNetwork {
            network,
            source: row.value("source")?,
            fetched_at: row.value("fetched_at")?,
        }))
    }

    /// Subscriptions by name may match differently now, so this counts as a change to announce.
    pub async fn save_network(&self, lease: &Lease, stored: &StoredNetwork) -> Result<()> {
        let network = stored.network.clone();
        let body = off_thread(move || {
            let mut body = BufWriter::new(GzEncoder::new(Vec::new(), Compression::fast()));
            serde_json::to_writer(&mut body, &network)?;
            body.flush()?;
            body.into_inner()?.finish()
        });
        let sql = "
            WITH owned AS (UPDATE operators SET unannounced = '{*}' WHERE id = $1 AND epoch = $2 RETURNING id)
            INSERT INTO networks SELECT id, $3, $4, $5 FROM owned
            ON CONFLICT (operator) DO UPDATE SET source = $3, fetched_at = $4, body = $5";
        self.rows(
            sql,
            &[
                &lease.operator,
                &lease.epoch,
                &stored.source,
                &stored.fetched_at,
                &body.await?,
            ],
        )
        .await
        .map(drop)
    }
}

async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> std::io::Result<T> + Send + 'static,
) -> Result<T> {
    let outcome = tokio::task::spawn_blocking(work)
        .await
        .map_err(std::io::Error::from)
        .and_then(|outcome| outcome);
    outcome.map_err(|error| StoreError::Refused(format!("the stored static GTFS: {error}")))
}
