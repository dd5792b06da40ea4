//! Turns an answer into a snapshot, with its pages if it is only a part.

use std::sync::Arc;

use bytes::Bytes;
use linewatch_core::polling::{FetchError, Fingerprints};
use linewatch_core::transit::{Network, Snapshot};
use tokio::time::Instant;

use super::storing::Fetched;
use super::{Outcome, Poller};
use crate::operator::pager::Pager;
use crate::ports::{Opened, Parsed};
use crate::restart::HUNG_AFTER;
use crate::tasks::off_thread;

/// Digesting a larger body would hold up the actors' thread for longer than about 0.2 ms.
const DIGEST_UP_TO: usize = 2 << 20;

impl Poller {
    /// `started` is when the request was made.
    pub(super) async fn read(
        &mut self,
        opened: Opened,
        started: Instant,
        network: Option<Arc<Network>>,
    ) -> Outcome {
        let limit = self.assignment.settings.timeout.get();
        let Opened::Body {
            validators,
            content_type,
            chunks,
        } = opened
        else {
            return self.handle_not_modified().await;
        };
        let time_left = limit.saturating_sub(started.elapsed());
        let source = &self.assignment.settings.source;
        let permits = &self.shared.permits;
        let body = permits.read_body(chunks, &mut self.last_body, source.max_size(), time_left);
        let (body, permit) = body.await?;

        let digest = (body.len() <= DIGEST_UP_TO).then(|| source.digest(&body));
        if let Some((digest, last)) = digest.zip(self.last_poll.as_ref())
            && last.covers_body(digest.digest, self.now())
        {
            let fingerprints = Fingerprints {
                validators,
                ..last.fingerprints
            };
            let generated_at = digest.stamp.or(last.generated_at);
            self.note_unchanged(fingerprints, generated_at, last.built_at);
            return Ok(());
        }
        let network = match network {
            Some(network) => network,
            None => Box::pin(self.current_network()).await.unwrap_or_default(),
        };
        let parsed = self.parse(body, content_type, network.clone()).await?;
        if parsed.snapshot.is_partial {
            // The pages may have to wait for the budget.
            drop(permit);
            return Box::pin(self.store_with_pages(parsed, network)).await;
        }
        let fingerprints = Fingerprints {
            validators,
            body: digest.map(|digest| digest.digest),
            entries: parsed.digest,
        };
        self.store_if_new(Fetched {
            fingerprints,
            snapshot: Arc::new(parsed.snapshot),
            permit,
        })
        .await
    }

    /// What was listed is stored even if the last page does not come.
    async fn store_with_pages(&mut self, first: Parsed, network: Arc<Network>) -> Outcome {
        let pager = Pager {
            settings: &self.assignment.settings,
            feed: self.index,
            shared: &self.shared,
            watchdog: &self.watchdog,
            network,
            reader: &mut self.reader,
            last_page: &mut self.last_page,
        };
        let (mut parsed, problem) = pager.complete(first).await;
        self.label(&mut parsed.snapshot);
        // That the first answer is unchanged will say nothing of the pages.
        let fingerprints = Fingerprints {
            entries: parsed.digest,
            ..Fingerprints::default()
        };
        self.store_if_new(Fetched {
            fingerprints,
            snapshot: Arc::new(parsed.snapshot),
            permit: self.shared.permits.for_snapshot().await,
        })
        .await?;
        if let Some(problem) = problem {
            let only_a_part = |cause| format!("only a part of the feed was read: {cause}");
            self.shortfall = Some(FetchError {
                cause: only_a_part(problem.cause),
                detail: problem.detail.map(only_a_part),
                ..problem
            });
        }
        Ok(())
    }

    async fn parse(
        &mut self,
        body: Bytes,
        content_type: Option<String>,
        network: Arc<Network>,
    ) -> Result<Parsed, FetchError> {
        let settings = self.assignment.settings.clone();
        let permits = &self.shared.permits;
        let _room = permits.for_parsing(&*settings.source, &body).await;
        let _deadline = self.watchdog.expect_within(HUNG_AFTER);
        let reader = self.reader.take();
        let (reader, parsed) = off_thread(move || {
            let mut reader = reader.unwrap_or_else(|| settings.source.reader(&network));
            let parsed = reader.read(&body, content_type.as_deref(), &network);
            (reader, parsed)
        })
        .await;
        self.reader = Some(reader);
        let mut parsed = parsed?;
        self.label(&mut parsed.snapshot);
        Ok(parsed)
    }

    /// Gives it this feed's id, and notes the entries that it leaves in doubt.
    fn label(&self, snapshot: &mut Snapshot) {
        snapshot.feed = self.feed().id;
        let mut health = self.feed().health.borrow_mut();
        health.unreadable_entries = snapshot.unreadable();
        health.undecided_entries = snapshot.undecided();
    }
}
