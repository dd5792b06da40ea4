//! The pages of a feed that answers in parts, for the commands that run without the service.

use anyhow::Result;
use jiff::Timestamp;
use linewatch_core::delivery::Bucket;
use linewatch_core::polling::{CutShort, FetchError, PAGING_TIME, Pages};
use linewatch_core::transit::Network;

use super::source::Body;
use crate::config::OperatorConfig;
use crate::feeds::{self, Feed, Interpreter};

/// Adds its pages to a body that is only a part. `download` gets the next one for a requestor.
pub async fn fetch(
    body: &mut Body,
    operator: &OperatorConfig,
    download: impl AsyncFn(u128) -> Result<Body>,
) -> Result<(), FetchError> {
    let content_type = body.content_type.as_deref();
    let max_size = operator.reading.max_size;
    if !feeds::may_have_pages(&body.bytes, content_type, max_size) {
        return Ok(());
    }
    let network = Network::default();
    let mut reader = Interpreter::new(&operator.reading, &network);
    let first = reader.read(&body.bytes, content_type, &network)?;
    let mut pages = Pages::after(first.snapshot, first.digest, max_size.0);
    let requestor = fastrand::u128(..);
    let mut pace = Pace::after_one_call(operator.budget.as_ref());
    while !pages.is_whole() {
        pace.wait().await.map_err(FetchError::new)?;
        let downloaded = download(requestor).await;
        let bytes = downloaded
            .map_err(|it| it.downcast().unwrap_or_else(FetchError::new))?
            .bytes;
        let page = reader.read(&bytes, content_type, &network)?;
        let outcome = pages.add(page.snapshot, page.digest, bytes.len());
        body.pages.push(bytes);
        outcome.map_err(FetchError::new)?;
    }
    Ok(())
}

/// `first` is what the body itself says. If the last page is missing, that is a warning.
pub fn join(first: Feed, body: &Body, reader: &mut Interpreter, network: &Network) -> Feed {
    if !first.snapshot.is_partial {
        return first;
    }
    let mut warnings = first.warnings;
    // The limit on size was kept when they were fetched.
    let mut pages = Pages::after(first.snapshot, first.digest, usize::MAX);
    for (index, bytes) in body.pages.iter().enumerate() {
        let Ok(page) = reader.read(bytes, body.content_type.as_deref(), network) else {
            break;
        };
        // The first page repeats the body.
        let own = page.warnings.iter().filter(|_| index > 0);
        warnings.extend(own.map(|warning| format!("page {}: {warning}", index + 1)));
        if pages.add(page.snapshot, page.digest, bytes.len()).is_err() || pages.is_whole() {
            break;
        }
    }
    if !pages.is_whole() {
        let cause = body.paging_problem.as_ref().map(|it| format!(": {it}"));
        let cause = cause.unwrap_or_default();
        warnings.push(format!(
            "this is only a part of the feed, which says `MoreData`{cause}"
        ));
    }
    let (snapshot, digest) = pages.finish();
    Feed {
        snapshot,
        digest,
        warnings,
        ..first
    }
}

/// Keeps to the budget within one poll. What other processes take from it is not known here.
struct Pace<'a> {
    budget: Option<&'a Bucket>,
    full_at: Timestamp,
    latest: Timestamp,
}

impl<'a> Pace<'a> {
    fn after_one_call(budget: Option<&'a Bucket>) -> Self {
        let now = Timestamp::now();
        Self {
            budget,
            full_at: budget.map_or(now, |budget| now + budget.period),
            latest: now + PAGING_TIME,
        }
    }

    async fn wait(&mut self) -> Result<(), CutShort> {
        loop {
            let now = Timestamp::now();
            let taken = self.budget.map_or(Ok(now), |it| it.take(self.full_at, now));
            match taken {
                Ok(full_at) if now <= self.latest => {
                    self.full_at = full_at;
                    return Ok(());
                }
                Err(token_at) if token_at <= self.latest => {
                    tokio::time::sleep(token_at.duration_since(now).unsigned_abs()).await;
                }
                _ => return Err(CutShort::TooSlow),
            }
        }
    }
}
