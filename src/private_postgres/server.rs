//! Creates PostgreSQL's files, and starts a server on them.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::account::Account;
use super::binaries::{self, Binaries};
use super::log::ServerLog;
use super::process::{self, Process};
use super::socket::{PORT, SocketDir};

pub const PGDATA: &str = "postgres";
const ROLE: &str = "linewatch";

const SETTINGS: [&str; 5] = [
    "listen_addresses=",
    // The tests run many services on one server, each with a pool.
    "max_connections=200",
    // Some packages send the log elsewhere by default.
    "logging_collector=off",
    "log_destination=stderr",
    "log_checkpoints=off",
];

/// Long enough to recover from a crash on a slow disk.
const START_LIMIT: Duration = Duration::from_secs(120);
const START_POLL_INTERVAL: Duration = Duration::from_millis(10);

/// The server's own lock file, and its lines, counted from 0.
const PID_FILE: &str = "postmaster.pid";
const PID_LINE: usize = 0;
const SOCKET_DIR_LINE: usize = 4;
const STATUS_LINE: usize = 7;

/// Everything needed to start the server, as often as it takes.
pub struct Server {
    pgdata: PathBuf,
    account: Account,
    binaries: Binaries,
    socket_dir: SocketDir,
    pub log: ServerLog,
}

impl Server {
    /// Makes `data_dir` ready for a start. The caller holds its lock.
    pub fn prepare(data_dir: &Path) -> Result<Self> {
        let pgdata = data_dir.join(PGDATA);
        let account = Account::for_data(&pgdata)?;
        let binaries = binaries::find(account, &pgdata)?;
        let log = ServerLog::take_over(data_dir)?;
        let socket_dir = SocketDir::for_data_dir(data_dir, account);
        socket_dir.ensure_private()?;

        let server = Self {
            pgdata,
            account,
            binaries,
            socket_dir,
            log,
        };
        if server.pgdata.exists() {
            server.remove_stale_locks();
        } else {
            server.create_data(data_dir)?;
        }
        Ok(server)
    }

    pub fn url(&self) -> String {
        let host = self.socket_dir.path().display();
        format!("postgres://{ROLE}@/postgres?host={host}")
    }

    /// Starts the server and waits until it accepts connections.
    pub fn start(&self) -> Result<Process> {
        let mut process = self.spawn()?;
        let deadline = Instant::now() + START_LIMIT;
        while !self.is_ready(&process) {
            ensure!(
                !process.has_ended(),
                "PostgreSQL could not start{}",
                self.explain_failure()
            );
            ensure!(
                Instant::now() < deadline,
                "PostgreSQL was not ready in {START_LIMIT:?}; {}",
                self.log.quote_tail()
            );
            thread::sleep(START_POLL_INTERVAL);
        }
        Ok(process)
    }

    /// Starts the server without waiting for it.
    pub fn spawn(&self) -> Result<Process> {
        // The system may have cleaned `/tmp` since the last start.
        self.socket_dir.ensure_private()?;
        let mut args = vec![
            format!("-p{PORT}"),
            format!("-k{}", self.socket_dir.path().display()),
        ];
        args.extend(SETTINGS.map(|setting| format!("--{setting}")));
        Process::spawn(
            &self.binaries.postgres,
            &args,
            &self.pgdata,
            self.account,
            &self.log,
        )
    }

    /// Runs `initdb` in another folder and renames that, so that an interrupted attempt is never
    /// taken for a finished one.
    fn create_data(&self, data_dir: &Path) -> Result<()> {
        tracing::info!(data_dir = %data_dir.display(), "creating a private PostgreSQL server");
        let draft_dir = data_dir.join("postgres.unfinished");
        if draft_dir.exists() {
            fs::remove_dir_all(&draft_dir)
                .with_context(|| format!("cannot remove {}", draft_dir.display()))?;
        }
        self.account
            .create_private_dir(&draft_dir)
            .with_context(|| format!("cannot create {}", draft_dir.display()))?;

        let args = [
            "--username",
            ROLE,
            "--encoding=UTF8",
            "--locale=C",
            "--auth-local=trust",
            "--auth-host=reject",
        ];
        let mut initdb = Process::spawn(
            &self.binaries.initdb,
            &args.map(String::from),
            &draft_dir,
            self.account,
            &self.log,
        )?;
        ensure!(
            initdb.wait()?.success(),
            "PostgreSQL could not create its data{}",
            self.explain_failure()
        );

        fs::rename(&draft_dir, &self.pgdata)
            .and_then(|()| File::open(data_dir)?.sync_all())
            .with_context(|| format!("cannot create {}", self.pgdata.display()))
    }

    /// A killed server leaves its process id in a lock file, and PostgreSQL will not start while
    /// any process has that id, as is likely after a reboot or in a container.
    ///
    /// Holding the log's lock proves that our earlier server has gone. The two checks here protect
    /// a server that someone started by hand.
    fn remove_stale_locks(&self) {
        let was_ours = self
            .pid_file_line(SOCKET_DIR_LINE)
            .is_some_and(|line| Path::new(&line) == self.socket_dir.path());
        if was_ours && !self.socket_dir.has_listener() {
            let _ = fs::remove_file(self.pgdata.join(PID_FILE));
            self.socket_dir.remove_stale_lock();
        }
    }

    fn is_ready(&self, process: &Process) -> bool {
        self.pid_file_line(PID_LINE) == Some(process.id().to_string())
            && self.pid_file_line(STATUS_LINE).as_deref() == Some("ready")
    }

    fn pid_file_line(&self, index: usize) -> Option<String> {
        let text = fs::read_to_string(self.pgdata.join(PID_FILE)).ok()?;
        Some(text.lines().nth(index)?.trim().to_owned())
    }

    fn explain_failure(&self) -> String {
        let tail = self.log.quote_tail();
        if self.account.is_another_user() && !process::can_reach_through_closed_folders() {
            return format!(
                " (it runs as user {}, who must be able to enter data_dir); {tail}",
                self.account.uid
            );
        }
        format!("; {tail}")
    }
}
