//! The file that PostgreSQL's processes write to.
//!
//! They inherit its lock along with the descriptor. So getting the lock proves that every process
//! of an earlier run has gone, even if the linewatch that started them was killed.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use nix::fcntl::Flock;

use super::lock;

const EARLIER_RUN_TIMEOUT: Duration = Duration::from_secs(30);
const EMPTIED_ABOVE_BYTES: u64 = 1 << 20;
const TAIL_BYTES: u64 = 4096;
const TAIL_LINES: usize = 10;

pub struct ServerLog {
    path: PathBuf,
    file: Flock<File>,
    /// Where this run's lines begin.
    start: u64,
}

impl ServerLog {
    /// Waits for the processes of an earlier run to end, and takes the log over.
    pub fn take_over(data_dir: &Path) -> Result<Self> {
        let path = data_dir.join("postgres.log");
        let file = lock::open_exclusively(&path, EARLIER_RUN_TIMEOUT)?.with_context(|| {
            format!(
                "the PostgreSQL server of an earlier run has not stopped yet; see {}",
                path.display()
            )
        })?;
        if file.metadata()?.len() > EMPTIED_ABOVE_BYTES {
            file.set_len(0)
                .with_context(|| format!("cannot empty {}", path.display()))?;
        }
        let start = file.metadata()?.len();
        Ok(Self { path, file, start })
    }

    pub fn writer(&self) -> io::Result<File> {
        self.file.try_clone()
    }

    /// This run's last lines, worded to end an error message.
    pub fn quote_tail(&self) -> String {
        let tail = self.read_tail().unwrap_or_default();
        let lines: Vec<&str> = tail
            .lines()
            .filter(|line| !line.trim().is_empty())
            .collect();
        let path = self.path.display();
        if lines.is_empty() {
            return format!("it wrote nothing to {path}");
        }
        let last_lines = &lines[lines.len().saturating_sub(TAIL_LINES)..];
        format!("{path} ends with:\n  {}", last_lines.join("\n  "))
    }

    fn read_tail(&self) -> io::Result<String> {
        let mut file = File::open(&self.path)?;
        let length = file.metadata()?.len();
        let tail_start = length.saturating_sub(TAIL_BYTES).max(self.start);
        file.seek(SeekFrom::Start(tail_start))?;
        let mut bytes = Vec::new();
        file.take(TAIL_BYTES).read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}
