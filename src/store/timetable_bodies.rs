//! The bytes that a network and a schedule are stored as.

use std::io::{self, BufReader, BufWriter, Read, Write};
use std::sync::Arc;

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use linewatch_actors::ports::StoreError;
use linewatch_core::transit::{Network, Schedule};

use super::db::Result;
use super::records;

pub(super) fn encode_schedule(schedule: &Schedule) -> io::Result<Vec<u8>> {
    let mut body = GzEncoder::new(Vec::new(), Compression::fast());
    body.write_all(&schedule.to_bytes())?;
    body.finish()
}

pub(super) fn decode_schedule(
    version: i32,
    body: &[u8],
) -> std::result::Result<Arc<Schedule>, String> {
    records::check_version::<Schedule>(version)?;
    let mut bytes = Vec::new();
    let unpacked = GzDecoder::new(body).read_to_end(&mut bytes);
    unpacked.map_err(|error| error.to_string())?;
    Schedule::from_bytes(&bytes).map(Arc::new)
}

pub(super) fn encode(network: &Network) -> io::Result<Vec<u8>> {
    let mut body = BufWriter::new(GzEncoder::new(Vec::new(), Compression::fast()));
    serde_json::to_writer(&mut body, network)?;
    body.into_inner()?.finish()
}

pub(super) fn decode(version: i32, body: &[u8]) -> std::result::Result<Arc<Network>, String> {
    records::check_version::<Network>(version)?;
    let json = BufReader::new(GzDecoder::new(body));
    let mut network: Network = serde_json::from_reader(json).map_err(|error| error.to_string())?;
    network.shrink_to_fit();
    Ok(Arc::new(network))
}

pub(super) async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    let work = || {
        let outcome = work();
        // A quiet service would otherwise hold what coding a timetable has freed.
        mimalloc::collect(true);
        outcome
    };
    tokio::task::spawn_blocking(work).await.map_err(refused)
}

pub(super) fn refused(error: impl std::fmt::Display) -> StoreError {
    StoreError::Refused(format!("the timetable: {error}"))
}
