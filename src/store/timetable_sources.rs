//! The sources of timetables: who is loading each, when it is due, and what it gave.

use std::time::Duration;

use async_trait::async_trait;
use linewatch_actors::ports::{
    ArchiveBytes, Lease, NotRead, Origins, StoreError, StoredOrigin, TimetableSettings,
};
use linewatch_core::polling::{Flaw, KnownFile, Origin, OriginState, Validators};
use linewatch_core::transit::{Network, Schedule, Timetable};
use tokio_postgres::Row;

use super::db::{Columns, Db, Param, Result};
use super::records::Record;
use super::timetable_bodies::{encode, encode_schedule, off_thread, refused};
use super::timetables::stored_timetable;

/// A whole country's timetable is hundreds of megabytes.
const SAVE_WITHIN: Duration = Duration::from_secs(120);

const FLAWS: [(Flaw, &str); 3] = [
    (Flaw::Broken, "broken"),
    (Flaw::PastALimit, "past-a-limit"),
    (Flaw::NoSuchAgency, "no-such-agency"),
];

const SOURCE: &str = "
    SELECT s.*, read_from, flaw, r.error AS reading_error, network, schedule, timetable_digest
    FROM timetable_sources s LEFT JOIN timetable_readings r ON r.source = s.id AND r.agencies = $2
    WHERE s.id = $1";

const CLAIM: &str = "
    INSERT INTO timetable_sources AS s (id, loader, loader_epoch)
    SELECT $1, id, epoch FROM operators WHERE id = $2 AND epoch = $3
    ON CONFLICT (id) DO UPDATE SET loader = $2, loader_epoch = $3, claimed_at = now()
    WHERE s.loader IS NULL OR s.loader = $2 OR s.claimed_at < now() - interval '6 hours'
       OR NOT EXISTS (
           SELECT FROM operators
           WHERE id = s.loader AND epoch = s.loader_epoch AND replica IS NOT NULL AND has_timetable)
    RETURNING 1";

const SAVE_STATE: &str = "
    UPDATE timetable_sources SET
        etags = $4, modified = $5, digests = $6, sizes = $7, are_at_hand = $8, content = $9,
        checked_at = $10, due_at = $11, not_before = $12, read_not_before = $13, failures = $14,
        unfinished_reads = $15, error = $16
    WHERE id = $1 AND loader = $2 AND loader_epoch = $3
    RETURNING 1";

/// Writing the same digest again mends a row that was damaged.
const SAVE_TIMETABLE: &str = "
    WITH saved AS (
        INSERT INTO networks VALUES (encode(sha256($5), 'hex'), $6, $5, $7, $8, $9)
        ON CONFLICT (digest) DO UPDATE SET version = $6, network = $5
        RETURNING digest
    ), saved_schedule AS (
        INSERT INTO schedules SELECT encode(sha256($10), 'hex'), $11, $10 WHERE $10 <> ''
        ON CONFLICT (digest) DO UPDATE SET version = $11, schedule = $10
        RETURNING digest
    )
    INSERT INTO timetable_readings
        (source, agencies, read_from, network, schedule, timetable_digest)
    VALUES ($1, $2, $3, (TABLE saved), (TABLE saved_schedule), $4)
    ON CONFLICT (source, agencies) DO UPDATE SET
        read_from = $3, flaw = NULL, error = NULL, network = excluded.network,
        schedule = excluded.schedule, timetable_digest = $4
    RETURNING network, schedule, timetable_digest";

const SAVE_FLAW: &str = "
    INSERT INTO timetable_readings (source, agencies, read_from, flaw, error)
    VALUES ($1, $2, $3, $4, $5)
    ON CONFLICT (source, agencies) DO UPDATE SET read_from = $3, flaw = $4, error = $5";

#[async_trait(?Send)]
impl Origins for Db {
    async fn origin(&self, settings: &TimetableSettings) -> Result<StoredOrigin> {
        let params: [&dyn Param; 2] = [&settings.origin.id, &settings.agencies];
        let Some(row) = self.optional_row(SOURCE, &params).await? else {
            return Ok(StoredOrigin::default());
        };
        let flaw: Option<String> = row.value("flaw")?;
        let flaw = FLAWS.iter().find(|(_, name)| flaw.as_deref() == Some(name));
        let flaw = flaw.map(|(flaw, _)| *flaw);
        let cause: Option<String> = row.value("reading_error")?;
        Ok(StoredOrigin {
            state: state(&row)?,
            read_from: row.value("read_from")?,
            not_read: cause.map(|cause| NotRead { flaw, cause }),
            last_good: stored_timetable(&row)?,
        })
    }

    async fn claim_origin(&self, lease: &Lease, origin: &Origin) -> Result<bool> {
        self.has_rows(CLAIM, &[&origin.id, &lease.operator, &lease.epoch])
            .await
    }

    async fn release_origin(&self, lease: &Lease) -> Result<()> {
        let sql = "UPDATE timetable_sources SET loader = NULL
                   WHERE loader = $1 AND loader_epoch <= $2";
        self.execute(sql, &[&lease.operator, &lease.epoch]).await
    }

    async fn save_origin(&self, lease: &Lease, origin: &Origin, state: &OriginState) -> Result<()> {
        let files = || state.files.iter();
        let params: [&dyn Param; 16] = [
            &origin.id,
            &lease.operator,
            &lease.epoch,
            &Vec::from_iter(files().map(|it| it.validators.etag.clone())),
            &Vec::from_iter(files().map(|it| it.validators.last_modified.clone())),
            &Vec::from_iter(files().map(|it| it.digest.clone())),
            &Vec::from_iter(files().map(|it| it.size as i64)),
            &Vec::from_iter(files().map(|it| it.is_at_hand)),
            &state.content.as_deref(),
            &state.checked_at,
            &state.due_at,
            &state.not_before,
            &state.read_not_before,
            &i64::from(state.failures),
            &i64::from(state.unfinished_reads),
            &state.error.as_deref(),
        ];
        let is_saved = self.has_rows(SAVE_STATE, &params).await?;
        is_saved.then_some(()).ok_or(StoreError::Fenced)
    }

    async fn save_copy(
        &self,
        origin: &Origin,
        digest: &str,
        bytes: &mut ArchiveBytes,
    ) -> Result<()> {
        self.write_pieces(&origin.id, digest, bytes).await
    }

    async fn copy(&self, origin: &Origin, digest: &str) -> Result<Option<ArchiveBytes>> {
        self.join_pieces(&origin.id, digest).await
    }

    async fn save_reading(
        &self,
        settings: &TimetableSettings,
        content: &str,
        outcome: &std::result::Result<Timetable, NotRead>,
    ) -> Result<()> {
        let not_read = match outcome {
            Ok(timetable) => return self.save_timetable(settings, content, timetable).await,
            Err(not_read) => not_read,
        };
        let flaw = FLAWS.iter().find(|(flaw, _)| not_read.flaw == Some(*flaw));
        let flaw = flaw.map(|(_, name)| *name);
        let params: [&dyn Param; 5] = [
            &settings.origin.id,
            &settings.agencies,
            &content,
            &flaw,
            &not_read.cause,
        ];
        self.execute(SAVE_FLAW, &params).await
    }

    async fn forget_reading(&self, settings: &TimetableSettings) -> Result<()> {
        let sql = "DELETE FROM timetable_readings WHERE source = $1 AND agencies = $2";
        self.execute(sql, &[&settings.origin.id, &settings.agencies])
            .await
    }
}

impl Db {
    async fn save_timetable(
        &self,
        settings: &TimetableSettings,
        content: &str,
        timetable: &Timetable,
    ) -> Result<()> {
        let network = timetable.network.clone();
        let network_body = off_thread(move || encode(&network)).await?;
        let schedule = timetable.schedule.clone();
        let schedule_body = off_thread(move || schedule.as_deref().map(encode_schedule)).await?;
        let schedule_body = schedule_body.transpose().map_err(refused)?;
        let days = timetable.network.service_days;
        let first_day = days.map(|days| days.first);
        let last_day = days.map(|days| days.last);
        let params: [&dyn Param; 11] = [
            &settings.origin.id,
            &settings.agencies,
            &content,
            &timetable.digest.cast_signed(),
            &network_body.map_err(refused)?,
            &Network::VERSION,
            &first_day,
            &last_day,
            &timetable.network.timezone.as_deref(),
            &schedule_body.unwrap_or_default(),
            &Schedule::VERSION,
        ];
        let mut session = self.begin_allowing(SAVE_WITHIN).await?;
        let row = session.row(SAVE_TIMETABLE, &params).await?;
        session.commit().await?;
        if let Some(stored) = stored_timetable(&row)? {
            self.cache_timetable(None, &stored.parts, timetable).await?;
        }
        Ok(())
    }
}

fn state(row: &Row) -> Result<OriginState> {
    let etags: Vec<Option<Vec<u8>>> = row.value("etags")?;
    let modified: Vec<Option<Vec<u8>>> = row.value("modified")?;
    let digests: Vec<Option<String>> = row.value("digests")?;
    let sizes: Vec<i64> = row.value("sizes")?;
    let are_at_hand: Vec<bool> = row.value("are_at_hand")?;
    let file = |(index, digest): (usize, Option<String>)| KnownFile {
        validators: Validators {
            etag: etags.get(index).cloned().flatten(),
            last_modified: modified.get(index).cloned().flatten(),
        },
        digest,
        size: sizes.get(index).map_or(0, |size| size.unsigned_abs()),
        is_at_hand: are_at_hand.get(index) == Some(&true),
    };
    let count = |column| Ok(u32::try_from(row.value::<i64>(column)?).unwrap_or_default());
    Ok(OriginState {
        files: digests.into_iter().enumerate().map(file).collect(),
        content: row.value("content")?,
        checked_at: row.value("checked_at")?,
        due_at: row.value("due_at")?,
        not_before: row.value("not_before")?,
        read_not_before: row.value("read_not_before")?,
        failures: count("failures")?,
        unfinished_reads: count("unfinished_reads")?,
        error: row.value("error")?,
    })
}
