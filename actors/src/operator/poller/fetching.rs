//! Makes a poll's request, alone or for all who read the same URL.

use jiff::Timestamp;
use linewatch_core::polling::{SharedAnswer, Validators};
use tokio::time::Instant;

use super::{Outcome, Poller};
use crate::operator::budget;
use crate::operator::shared_fetch::{Membership, open_within};

impl Poller {
    pub(super) async fn fetch_alone(&mut self) -> Outcome {
        self.wait_for_budget().await;
        let network = self.network_for_a_new_reader().await;
        let started = Instant::now();
        let settings = &self.assignment.settings;
        let none = Validators::default();
        let request = settings
            .source
            .open(self.index, self.validators().unwrap_or(&none));
        let opened = open_within(settings.timeout, request).await?;
        self.read(opened, started, network).await
    }

    /// Only the reader that makes the request takes a token.
    pub(super) async fn fetch_with_others(
        &mut self,
        membership: &Membership,
    ) -> (Option<SharedAnswer>, Outcome) {
        let settings = self.assignment.settings.clone();
        let network = self.network_for_a_new_reader().await;
        let mut access = membership.access().await;
        if access.needs_request(settings.interval.get()) {
            self.wait_for_budget().await;
            let open = async |known: &Validators| settings.source.open(self.index, known).await;
            let permits = &self.shared.permits;
            access.request(open, permits, &settings).await;
        }
        let (answer, opened) = access.answer(self.validators().unwrap_or(&Validators::default()));
        let outcome = match opened {
            Ok(opened) => self.read(opened, Instant::now(), network).await,
            Err(error) => Err(error),
        };
        (answer, outcome)
    }

    async fn wait_for_budget(&self) {
        let budget = self.assignment.settings.budget.as_ref();
        budget::take_token(budget, &self.shared.ports, Timestamp::MAX).await;
    }

    fn validators(&self) -> Option<&Validators> {
        let last = self.last_poll.as_ref()?;
        last.validators(self.remembered.is_some(), self.now())
    }
}
