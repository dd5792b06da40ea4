//! Fetches the pages of a feed whose answer was only a part.

use std::sync::Arc;

use bytes::Bytes;
use linewatch_core::polling::{CutShort, FetchError, LastBody, PAGING_TIME, Pages};
use linewatch_core::transit::Network;
use tokio::time::Instant;

use super::assignment::Shared;
use super::budget;
use super::shared_fetch::open_within;
use crate::permits::Permit;
use crate::ports::{Opened, OperatorSettings, Parsed, Reader};
use crate::restart::{HUNG_AFTER, Watchdog};
use crate::tasks::off_thread;

pub struct Pager<'a> {
    pub settings: &'a OperatorSettings,
    /// Its index in `settings.alert_feeds`.
    pub feed: usize,
    pub shared: &'a Shared,
    pub watchdog: &'a Watchdog,
    pub network: Arc<Network>,
    /// The one that read the first answer.
    pub reader: &'a mut Option<Box<dyn Reader>>,
    pub last_page: &'a mut LastBody,
}

impl Pager<'_> {
    /// All that was listed, and what kept the last page from coming.
    pub async fn complete(mut self, first: Parsed) -> (Parsed, Option<FetchError>) {
        let max_size = self.settings.source.max_size();
        let mut pages = Pages::after(first.snapshot, first.digest, max_size);
        let problem = self.add_all(&mut pages).await.err();
        let (snapshot, digest) = pages.finish();
        (Parsed { snapshot, digest }, problem)
    }

    async fn add_all(&mut self, pages: &mut Pages) -> Result<(), FetchError> {
        // A requestor that has had the last page gets only changes, so each poll has a new one.
        let requestor = fastrand::u128(..);
        let ports = &self.shared.ports;
        let latest = ports.now() + PAGING_TIME;
        let budget = self.settings.budget.as_ref();
        while !pages.is_whole() {
            if ports.now() > latest || !budget::take_token(budget, ports, latest).await {
                return Err(FetchError::new(CutShort::TooSlow));
            }
            let (body, content_type, _permit) = self.download(requestor).await?;
            let size = body.len();
            let page = self.parse(body, content_type).await?;
            pages
                .add(page.snapshot, page.digest, size)
                .map_err(FetchError::new)?;
        }
        Ok(())
    }

    async fn download(
        &mut self,
        requestor: u128,
    ) -> Result<(Bytes, Option<String>, Permit), FetchError> {
        let started = Instant::now();
        let limit = self.settings.timeout;
        let request = self.settings.source.open_page(self.feed, requestor);
        let Opened::Body {
            content_type,
            chunks,
            ..
        } = open_within(limit, request).await?
        else {
            return Err(FetchError::new("it answered 304 Not Modified unasked"));
        };
        let time_left = limit.get().saturating_sub(started.elapsed());
        let permits = &self.shared.permits;
        let max_size = self.settings.source.max_size();
        let body = permits.read_body(chunks, self.last_page, max_size, time_left);
        let (body, permit) = body.await?;
        Ok((body, content_type, permit))
    }

    async fn parse(
        &mut self,
        body: Bytes,
        content_type: Option<String>,
    ) -> Result<Parsed, FetchError> {
        let permits = &self.shared.permits;
        let _room = permits.for_parsing(&*self.settings.source, &body).await;
        let _deadline = self.watchdog.expect_within(HUNG_AFTER);
        let network = self.network.clone();
        let reader = self.reader.take();
        let mut reader = reader.unwrap_or_else(|| self.settings.source.reader(&network));
        let (reader, parsed) = off_thread(move || {
            let parsed = reader.read(&body, content_type.as_deref(), &network);
            (reader, parsed)
        })
        .await;
        *self.reader = Some(reader);
        parsed
    }
}
