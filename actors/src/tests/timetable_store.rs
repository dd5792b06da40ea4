//! The ports for timetables and their origins, in memory.

use std::collections::HashMap;
use std::io::Cursor;
use std::sync::Arc;

use async_trait::async_trait;
use jiff::Timestamp;
use linewatch_core::live::LiveTimes;
use linewatch_core::polling::{Origin, OriginState};
use linewatch_core::transit::{Network, Schedule, Timetable};

use super::store::MemoryStore;
use crate::ports::*;

#[derive(Default)]
pub struct StoredTimetables {
    by_digest: HashMap<String, Timetable>,
    states: HashMap<String, OriginState>,
    /// By origin, the operator that has it.
    claims: HashMap<String, String>,
    /// By origin and agencies. Their `state` is not used.
    readings: HashMap<(String, Vec<String>), StoredOrigin>,
}

fn key(settings: &TimetableSettings) -> (String, Vec<String>) {
    (settings.origin.id.clone(), settings.agencies.clone())
}

#[async_trait(?Send)]
impl Timetables for MemoryStore {
    /// It is asked only at the start, when the operator has none yet.
    async fn current(&self, _: &str) -> StoreResult<Option<StoredTimetable>> {
        Ok(None)
    }

    async fn network(&self, _: &str, digest: &str) -> StoreResult<Option<Arc<Network>>> {
        Ok(Some(
            self.timetables.borrow().by_digest[digest].network.clone(),
        ))
    }

    async fn schedule(&self, _: &str, digest: &str) -> StoreResult<Option<Arc<Schedule>>> {
        Ok(self.timetables.borrow().by_digest[digest].schedule.clone())
    }

    async fn put_in_use(
        &self,
        lease: &Lease,
        _: &TimetableParts,
        timetable: &Timetable,
    ) -> StoreResult<()> {
        let mut memory = self.memory.borrow_mut();
        memory.set_timetable(&lease.operator, timetable.network.clone());
        if let Some(schedule) = timetable.schedule.clone() {
            let feeds = Vec::new();
            let live = LiveTimes { schedule, feeds };
            self.live.borrow_mut().insert(lease.operator.clone(), live);
        }
        Ok(())
    }

    async fn note_loaded(&self, lease: &Lease) -> StoreResult<()> {
        let mut memory = self.memory.borrow_mut();
        let network = memory.world()[&lease.operator].network.clone();
        memory.set_timetable(&lease.operator, network);
        Ok(())
    }

    async fn note_not_loaded(
        &self,
        lease: &Lease,
        _: Option<&str>,
        now: Timestamp,
    ) -> StoreResult<()> {
        let mut memory = self.memory.borrow_mut();
        memory.note_timetable_not_loaded(&lease.operator, now);
        Ok(())
    }
}

#[async_trait(?Send)]
impl Origins for MemoryStore {
    async fn origin(&self, settings: &TimetableSettings) -> StoreResult<StoredOrigin> {
        let all = self.timetables.borrow();
        Ok(StoredOrigin {
            state: all
                .states
                .get(&settings.origin.id)
                .cloned()
                .unwrap_or_default(),
            ..all
                .readings
                .get(&key(settings))
                .cloned()
                .unwrap_or_default()
        })
    }

    async fn claim_origin(&self, lease: &Lease, origin: &Origin) -> StoreResult<bool> {
        let claims = &mut self.timetables.borrow_mut().claims;
        let claim = claims.entry(origin.id.clone());
        Ok(*claim.or_insert(lease.operator.clone()) == lease.operator)
    }

    async fn release_origin(&self, lease: &Lease) -> StoreResult<()> {
        let claims = &mut self.timetables.borrow_mut().claims;
        claims.retain(|_, operator| *operator != lease.operator);
        Ok(())
    }

    async fn save_origin(
        &self,
        _: &Lease,
        origin: &Origin,
        state: &OriginState,
    ) -> StoreResult<()> {
        let states = &mut self.timetables.borrow_mut().states;
        states.insert(origin.id.clone(), state.clone());
        Ok(())
    }

    /// The files of these tests are empty.
    async fn save_copy(&self, _: &Origin, _: &str, _: &mut ArchiveBytes) -> StoreResult<()> {
        Ok(())
    }

    async fn copy(&self, _: &Origin, _: &str) -> StoreResult<Option<ArchiveBytes>> {
        Ok(Some(Box::new(Cursor::new([]))))
    }

    async fn save_reading(
        &self,
        settings: &TimetableSettings,
        content: &str,
        outcome: &Result<Timetable, NotRead>,
    ) -> StoreResult<()> {
        let all = &mut *self.timetables.borrow_mut();
        let reading = all.readings.entry(key(settings)).or_default();
        reading.read_from = Some(content.to_owned());
        reading.not_read = outcome.as_ref().err().cloned();
        if let Ok(timetable) = outcome {
            let digest = timetable.digest.to_string();
            let parts = TimetableParts {
                network: digest.clone(),
                schedule: timetable.schedule.as_ref().map(|_| digest.clone()),
            };
            all.by_digest.insert(digest, timetable.clone());
            let digest = Some(timetable.digest);
            reading.last_good = Some(StoredTimetable { parts, digest });
        }
        Ok(())
    }

    async fn forget_reading(&self, settings: &TimetableSettings) -> StoreResult<()> {
        self.timetables.borrow_mut().readings.remove(&key(settings));
        Ok(())
    }
}
