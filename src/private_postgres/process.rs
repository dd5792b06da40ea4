//! Runs a PostgreSQL program so that it stops when we die, however we die, and not before.

use std::fs::File;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, ChildStdin, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::account::Account;
use super::log::ServerLog;

/// A shell script that starts a watcher process, and then replaces itself with the program.
///
/// - Standard input is a pipe that only linewatch holds open, so it closes when linewatch ends.
///   The watcher then signals the process group: TERM ends a program that has no handlers yet,
///   and INT asks a server for a fast shutdown.
/// - The watcher is forked twice, because the server may take an unknown child's end for a crash.
/// - Standard output is really the open `pgdata` folder, which the script moves to descriptor 9.
///   Safe Rust can pass a child only the three standard descriptors.
const WRAPPER: &str = r#"
exec 8<&0 9<&1 </dev/null >&2
( (trap '' INT TERM; read -r line <&8; kill -s TERM 0; kill -s INT 0) >/dev/null 2>&1 9<&- & )
exec "$@" 8<&-
"#;
const FOLDER_BY_DESCRIPTOR: &str = "/proc/self/fd/9";

const FAST_SHUTDOWN_LIMIT: Duration = Duration::from_millis(1100);
const IMMEDIATE_SHUTDOWN_LIMIT: Duration = Duration::from_millis(300);
const EXIT_POLL_INTERVAL: Duration = Duration::from_millis(5);

/// Whether another user can work in a folder whose parent, such as `/root`, they cannot enter.
/// Linux allows that through an open descriptor.
pub fn can_reach_through_closed_folders() -> bool {
    cfg!(target_os = "linux") && Path::new("/proc/self/fd").is_dir()
}

/// A running `initdb` or `postgres`. Dropping it stops the program.
pub struct Process {
    child: Child,
    /// Closing it makes the watcher stop the program.
    watcher_pipe: Option<ChildStdin>,
}

impl Process {
    pub fn spawn(
        program: &Path,
        args: &[String],
        pgdata: &Path,
        account: Account,
        log: &ServerLog,
    ) -> Result<Self> {
        let folder =
            File::open(pgdata).with_context(|| format!("cannot open {}", pgdata.display()))?;
        let by_descriptor = account.is_another_user() && can_reach_through_closed_folders();
        let folder_name = if by_descriptor {
            Path::new(FOLDER_BY_DESCRIPTOR)
        } else {
            pgdata
        };

        let mut child = account
            .command("/bin/sh")
            .args(["-c", WRAPPER, "linewatch-postgres"])
            .arg(program)
            .arg("-D")
            .arg(folder_name)
            .args(args)
            .stdin(Stdio::piped())
            .stdout(folder)
            .stderr(log.writer()?)
            // Ctrl-C must not reach the server, because linewatch needs it while shutting down.
            .process_group(0)
            .spawn()
            .with_context(|| format!("cannot run {}", program.display()))?;
        // Left in `child`, the pipe would be closed by a wait.
        let watcher_pipe = child.stdin.take();
        Ok(Self {
            child,
            watcher_pipe,
        })
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn wait(&mut self) -> io::Result<ExitStatus> {
        self.child.wait()
    }

    pub fn has_ended(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }

    /// Sends `signal`, and says whether the program ended within `limit`.
    fn stop_with(&mut self, signal: Signal, limit: Duration) -> bool {
        // Once it has been reaped, its id may belong to another process.
        if self.has_ended() {
            return true;
        }
        let _ = kill(Pid::from_raw(self.id().cast_signed()), signal);
        let deadline = Instant::now() + limit;
        while !self.has_ended() && Instant::now() < deadline {
            thread::sleep(EXIT_POLL_INTERVAL);
        }
        self.has_ended()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        drop(self.watcher_pipe.take());
        if !self.stop_with(Signal::SIGINT, FAST_SHUTDOWN_LIMIT) {
            // Skips the last checkpoint. Nothing committed is lost: the next start replays it.
            self.stop_with(Signal::SIGQUIT, IMMEDIATE_SHUTDOWN_LIMIT);
        }
    }
}
