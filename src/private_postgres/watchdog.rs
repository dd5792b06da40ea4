//! A thread that restarts the server when it dies, and stops it when dropped.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::process::Process;
use super::server::Server;

const CHECK_INTERVAL: Duration = Duration::from_millis(250);
const FIRST_BACKOFF: Duration = Duration::from_millis(100);
const LONGEST_BACKOFF: Duration = Duration::from_secs(10);

/// Once a server has run this long, the wait before a restart goes back to its shortest.
const STEADY_AFTER: Duration = Duration::from_secs(10);

pub struct Watchdog {
    stop: Sender<()>,
    thread: Option<JoinHandle<()>>,
}

impl Watchdog {
    pub fn watch(server: Server, process: Process) -> Result<Self> {
        let (stop, stop_requests) = mpsc::channel();
        let thread = thread::Builder::new()
            .name("postgres-watchdog".to_owned())
            .spawn(move || keep_running(&server, process, &stop_requests))
            .context("cannot start the thread that watches PostgreSQL")?;
        Ok(Self {
            stop,
            thread: Some(thread),
        })
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        let _ = self.stop.send(());
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}

fn keep_running(server: &Server, mut process: Process, stop_requests: &Receiver<()>) {
    let asked_to_stop_within =
        |wait| stop_requests.recv_timeout(wait) != Err(RecvTimeoutError::Timeout);
    let mut backoff = FIRST_BACKOFF;
    let mut started_at = Instant::now();

    while !asked_to_stop_within(CHECK_INTERVAL) {
        if !process.has_ended() {
            if started_at.elapsed() >= STEADY_AFTER {
                backoff = FIRST_BACKOFF;
            }
            continue;
        }
        let tail = server.log.quote_tail();
        tracing::warn!(restart_in = ?backoff, "the private PostgreSQL server is down; {tail}");
        if asked_to_stop_within(backoff) {
            return;
        }
        backoff = (backoff * 2).min(LONGEST_BACKOFF);
        started_at = Instant::now();
        match server.spawn() {
            Ok(restarted) => process = restarted,
            Err(error) => {
                tracing::error!("cannot restart the private PostgreSQL server: {error:#}")
            }
        }
    }
}
