//! Copies of downloaded timetables. They pass in pieces, so that none is in memory whole.

use std::io::{self, Cursor, Read, Seek, SeekFrom};

use linewatch_actors::ports::ArchiveBytes;
use tokio::io::AsyncWriteExt;
use xxhash_rust::xxh3::Xxh3Default;

use super::db::{Columns, Db, Result};
use super::timetable_bodies::refused;

const PIECE_BYTES: u64 = 1 << 20;

impl Db {
    pub(super) async fn write_pieces(
        &self,
        source: &str,
        digest: &str,
        bytes: &mut ArchiveBytes,
    ) -> Result<()> {
        let sql = "INSERT INTO timetable_copies VALUES ($1, $2, $3, $4)
                   ON CONFLICT (source, digest, piece) DO UPDATE SET bytes = $4";
        for number in 0_i32.. {
            let piece = read_piece(bytes, number).await.map_err(refused)?;
            if piece.is_empty() {
                break;
            }
            self.execute(sql, &[&source, &digest, &number, &piece])
                .await?;
        }
        Ok(())
    }

    /// `None` if what the pieces make has another digest.
    pub(super) async fn join_pieces(
        &self,
        source: &str,
        digest: &str,
    ) -> Result<Option<ArchiveBytes>> {
        let sql = "SELECT bytes FROM timetable_copies WHERE (source, digest, piece) = ($1, $2, $3)";
        let mut file = tokio::fs::File::from_std(tempfile::tempfile().map_err(refused)?);
        let mut found = Box::new(Xxh3Default::new());
        for number in 0_i32.. {
            let Some(row) = self.optional_row(sql, &[&source, &digest, &number]).await? else {
                break;
            };
            let piece: Vec<u8> = row.value("bytes")?;
            found.update(&piece);
            file.write_all(&piece).await.map_err(refused)?;
        }
        file.flush().await.map_err(refused)?;
        if format!("{:032x}", found.digest128()) != digest {
            return Ok(None);
        }
        Ok(Some(Box::new(file.into_std().await)))
    }
}

/// Empty past the end.
async fn read_piece(bytes: &mut ArchiveBytes, number: i32) -> io::Result<Vec<u8>> {
    let mut lent = std::mem::replace(bytes, Box::new(Cursor::new([])));
    let reading = tokio::task::spawn_blocking(move || {
        let mut piece = Vec::new();
        let start = lent.seek(SeekFrom::Start(number as u64 * PIECE_BYTES));
        let read = start.and_then(|_| lent.by_ref().take(PIECE_BYTES).read_to_end(&mut piece));
        (lent, read.map(|_| piece))
    });
    let (returned, piece) = reading.await.map_err(io::Error::other)?;
    *bytes = returned;
    piece
}
