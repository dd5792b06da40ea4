//! Fetches and reads a timetable's files, for all operators that share them. It holds their claim.

use std::pin::pin;
use std::time::Duration;

use jiff::Timestamp;
use linewatch_core::polling::{Flaw, OriginState, OriginStep};
use tokio::time::{Instant, sleep, timeout};

use super::assignment::{Assignment, Shared};
use super::trip_feed::has_spare_token;
use crate::permits::Permit;
use crate::ports::{ArchiveBytes, FetchedFile, StoreResult, TimetableSettings};
use crate::tasks::retry_while_unavailable;

/// So many of a budget's periods are spent waiting for a spare token. Then a request queues as a
/// poll does, since polls may leave none spare. One that follows a failure waits longer.
const PATIENCE: u32 = 1;
const PATIENCE_AFTER_FAILURE: u32 = 10;
const LONGEST_PAUSE_FOR_A_SPARE: Duration = Duration::from_secs(10);
/// A download that takes longer goes on without its permit, so that none holds up another.
const QUICK_DOWNLOAD: Duration = Duration::from_secs(2);

struct Loader<'a> {
    assignment: &'a Assignment,
    shared: &'a Shared,
    settings: &'a TimetableSettings,
    state: OriginState,
    read_from: Option<String>,
    flaw: Option<Flaw>,
    /// For each file, what has just been downloaded.
    bytes: Vec<Option<ArchiveBytes>>,
    download_permit: Option<Permit>,
}

/// Does what is due, which another operator may just have done. Says whether it checked the files.
pub async fn load(
    assignment: &Assignment,
    shared: &Shared,
    settings: &TimetableSettings,
    started_at: Option<Timestamp>,
) -> StoreResult<bool> {
    let store = &shared.ports.timetables;
    let stored = retry_while_unavailable(async || store.origin(settings).await).await?;
    let (origin, now) = (&settings.origin, shared.ports.now());
    let step = stored
        .state
        .next_step(origin, stored.read_from.as_deref(), started_at, now);
    let mut loader = Loader {
        assignment,
        shared,
        settings,
        state: stored.state,
        read_from: stored.read_from,
        flaw: stored.not_read.and_then(|it| it.flaw),
        bytes: origin.files.iter().map(|_| None).collect(),
        download_permit: None,
    };
    match step {
        OriginStep::WaitUntil(_) => return Ok(false),
        OriginStep::Read => _ = loader.read().await?,
        OriginStep::Check => loader.check().await?,
    }
    loader.save_state().await?;
    Ok(step == OriginStep::Check)
}

impl Loader<'_> {
    fn now(&self) -> Timestamp {
        self.shared.ports.now()
    }

    async fn check(&mut self) -> StoreResult<()> {
        let origin = &self.settings.origin;
        for index in 0..origin.files.len() {
            if !self.fetch(index).await? {
                return Ok(());
            }
        }
        self.state.note_all_files();
        if self.state.is_read(self.read_from.as_deref()) {
            let operator = &self.assignment.lease.operator;
            tracing::debug!(%operator, "the timetable is unchanged");
        } else if !self.read().await? {
            return Ok(());
        }
        self.state.note_checked(origin, self.flaw, self.now());
        Ok(())
    }

    /// False, with the cause noted, if the file cannot be had.
    async fn fetch(&mut self, index: usize) -> StoreResult<bool> {
        let origin = &self.settings.origin;
        self.wait_for_turn(origin.files[index].is_budgeted).await?;
        let known = self
            .state
            .validators(origin, index, self.read_from.as_deref());
        let source = &self.assignment.settings.source;
        let mut download = pin!(source.fetch_timetable_file(index, &known));
        let fetched = match timeout(QUICK_DOWNLOAD, &mut download).await {
            Ok(fetched) => fetched,
            Err(_) => {
                self.download_permit = None;
                download.await
            }
        };
        match fetched {
            Ok(FetchedFile::NotModified) => {}
            Ok(FetchedFile::New(mut file, mut bytes)) => {
                if let Some((digest, bytes)) = file.digest.as_ref().zip(bytes.as_mut())
                    && self.state.wants_copies(origin)
                {
                    self.save_copy(index, digest, bytes).await?;
                    file.is_at_hand = true;
                }
                self.state.note_file(index, file);
                self.bytes[index] = bytes;
            }
            Err(error) => {
                self.state.note_not_fetched(origin, &error, self.now());
                return Ok(false);
            }
        }
        let file = self.state.files.get(index);
        let is_too_large = file.is_none_or(|file| file.digest.is_none());
        if is_too_large {
            self.state.note_download_too_large(origin, self.now());
        }
        Ok(!is_too_large)
    }

    /// Ends with a permit, and with a token if one is needed. It holds no permit while it waits.
    async fn wait_for_turn(&mut self, is_budgeted: bool) -> StoreResult<()> {
        let (assignment, shared) = (self.assignment, self.shared);
        let periods = if self.state.failures == 0 {
            PATIENCE
        } else {
            PATIENCE_AFTER_FAILURE
        };
        let began = Instant::now();
        loop {
            if self.download_permit.is_none() {
                self.download_permit = Some(shared.permits.for_download().await);
            }
            let Some(budget) = assignment.settings.budget.as_ref().filter(|_| is_budgeted) else {
                return Ok(());
            };
            let pause = if began.elapsed() < budget.period * periods {
                let take = async || has_spare_token(assignment, shared).await;
                if retry_while_unavailable(take).await? {
                    return Ok(());
                }
                (budget.period / 10).min(LONGEST_PAUSE_FOR_A_SPARE)
            } else {
                let take = async || shared.ports.buckets.take(budget, self.now()).await;
                let Some(token_at) = retry_while_unavailable(take).await? else {
                    return Ok(());
                };
                token_at.duration_since(self.now()).unsigned_abs()
            };
            self.download_permit = None;
            sleep(pause).await;
        }
    }

    async fn save_copy(
        &self,
        index: usize,
        digest: &str,
        bytes: &mut ArchiveBytes,
    ) -> StoreResult<()> {
        let known = self.state.files.get(index);
        if known.is_some_and(|it| it.is_at_hand && it.digest.as_deref() == Some(digest)) {
            return Ok(());
        }
        let (store, origin) = (&self.shared.ports.timetables, &self.settings.origin);
        retry_while_unavailable(async || store.save_copy(origin, digest, bytes).await).await
    }

    /// False if the files could not be read, through no flaw of theirs.
    async fn read(&mut self) -> StoreResult<bool> {
        let _permit = self.shared.permits.for_reading().await;
        if !self.fill_in_copies().await? || !self.state.begin_reading(self.now()) {
            return Ok(false);
        }
        self.save_state().await?;
        let files = std::mem::take(&mut self.bytes);
        let outcome = self.assignment.settings.source.read_timetable(files).await;
        let not_read = outcome.as_ref().err();
        self.flaw = not_read.and_then(|it| it.flaw);
        let mut hitch = not_read
            .filter(|it| it.flaw.is_none())
            .map(|it| it.cause.clone());
        if hitch.is_none() {
            let store = &self.shared.ports.timetables;
            let content = self.state.content.as_deref().unwrap_or_default();
            let save = async || store.save_reading(self.settings, content, &outcome).await;
            let saved = retry_while_unavailable(save).await;
            hitch = saved.err().map(|error| error.to_string());
        }
        let is_read = hitch.is_none();
        self.state
            .end_reading(&self.settings.origin, hitch, self.now());
        Ok(is_read)
    }

    /// False if a copy is lost. That file is then downloaded next.
    async fn fill_in_copies(&mut self) -> StoreResult<bool> {
        let (store, origin) = (&self.shared.ports.timetables, &self.settings.origin);
        let files = origin.files.iter().zip(&mut self.state.files);
        for ((file, known), bytes) in files.zip(&mut self.bytes) {
            if file.is_local || bytes.is_some() {
                continue;
            }
            let digest = known.digest.as_deref().unwrap_or_default();
            *bytes = retry_while_unavailable(async || store.copy(origin, digest).await).await?;
            if bytes.is_none() {
                known.is_at_hand = false;
                return Ok(false);
            }
        }
        Ok(true)
    }

    async fn save_state(&self) -> StoreResult<()> {
        let store = &self.shared.ports.timetables;
        let (lease, origin) = (&self.assignment.lease, &self.settings.origin);
        retry_while_unavailable(async || store.save_origin(lease, origin, &self.state).await).await
    }
}
