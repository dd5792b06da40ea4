//! PostgreSQL as a provider runs it: on TCP, with passwords, certificates and standbys.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::support::postgres::execute;
use crate::support::prelude::*;
use crate::support::scratch;

/// `app` and `clear` have the password `SECRET`.
const RULES: &str = "
    local all all trust
    local replication all trust
    hostssl all certified 127.0.0.1/32 cert
    hostnossl all clear 127.0.0.1/32 scram-sha-256
    host all app 127.0.0.1/32 scram-sha-256";

pub struct Server {
    /// Holds its socket, its data and the certificates.
    pub folder: PathBuf,
    pub port: u16,
    process: Option<Child>,
    frozen: Vec<Pid>,
}

impl Server {
    /// With no TLS. The database `app` belongs to the role `app`.
    pub fn start() -> Self {
        let mut server = Self::empty();
        server.run(
            "initdb",
            "-D data -U postgres -E UTF8 --no-locale --no-sync",
        );
        fs::write(server.folder.join("data/pg_hba.conf"), RULES).unwrap();
        server.serve("");
        server.sql(&format!(
            "CREATE ROLE app LOGIN PASSWORD '{SECRET}';
             CREATE ROLE clear LOGIN PASSWORD '{SECRET}' IN ROLE app;
             CREATE ROLE certified LOGIN IN ROLE app"
        ));
        server.sql("CREATE DATABASE app OWNER app");
        server
    }

    /// With `server.pem`, which `authority.pem` has signed for the name db.test.
    pub fn with_tls() -> Self {
        let mut server = Self::start();
        server.certificate("authority", "authority", "");
        server.certificate("stranger", "stranger", "");
        server.sign("server", "other", "-addext subjectAltName=DNS:db.test");
        server.serve_with("server");
        server
    }

    pub fn standby(&self) -> Self {
        let mut standby = Self::empty();
        let primary = format!("-h {} -p {} -U postgres", self.folder.display(), self.port);
        standby.run("pg_basebackup", &format!("-D data -R -N -c fast {primary}"));
        standby.serve("");
        standby
    }

    fn empty() -> Self {
        let folder = scratch::folder();
        let (user, group) = account();
        chown(&folder, Some(user), Some(group)).unwrap();
        let free = TcpListener::bind("127.0.0.1:0").unwrap();
        Self {
            folder,
            port: free.local_addr().unwrap().port(),
            process: None,
            frozen: Vec::new(),
        }
    }

    /// Makes `FILE.pem` and `FILE.key`.
    fn certificate(&self, file: &str, common_name: &str, more: &str) {
        let key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes";
        let files = format!("-keyout {file}.key -out {file}.pem");
        let request = format!("req -x509 -days 2 {key} {files} -subj /CN={common_name} {more}");
        self.run("openssl", &request);
    }

    /// The same, signed by the authority.
    pub fn sign(&self, file: &str, common_name: &str, more: &str) {
        let signed = "-CA authority.pem -CAkey authority.key -addext basicConstraints=CA:FALSE";
        self.certificate(file, common_name, &format!("{signed} {more}"));
    }

    /// As PostgreSQL's manual does it, which gives X.509 version 1 up to OpenSSL 3.1.
    pub fn sign_plainly(&self, file: &str, common_name: &str, issuer: &str) {
        let files = format!("-keyout {file}.key -out {file}.csr");
        let request = format!("req -new -nodes {files} -subj /CN={common_name}");
        self.run("openssl", &request);
        let issuer = format!("-CA {issuer}.pem -CAkey {issuer}.key -CAcreateserial");
        let signing = format!("x509 -req -days 2 -in {file}.csr -out {file}.pem {issuer}");
        self.run("openssl", &signing);
    }

    pub fn serve_with(&mut self, certificate: &str) {
        self.serve(&format!(
            "--ssl=on --ssl_ca_file=../authority.pem \
             --ssl_cert_file=../{certificate}.pem --ssl_key_file=../{certificate}.key"
        ));
    }

    fn serve(&mut self, settings: &str) {
        self.crash();
        let place = format!("-k {} -p {}", self.folder.display(), self.port);
        let args = format!("-D data -F -h 127.0.0.1 {place} {settings}");
        let mut postgres = self.command("postgres", &args);
        self.process = Some(postgres.stderr(Stdio::null()).spawn().unwrap());
        let ask = format!("-q -h {} -p {}", self.folder.display(), self.port);
        eventually("PostgreSQL is ready", || {
            self.command("pg_isready", &ask).status().unwrap().success()
        });
    }

    /// It accepts connections and keeps those that it has, and answers on none.
    pub fn freeze(&mut self) {
        let mut ids = self.sql("SELECT pid FROM pg_stat_activity WHERE usename = 'app'");
        ids.extend(self.process.as_ref().map(|it| it.id().to_string()));
        self.frozen = Vec::from_iter(ids.iter().map(|id| Pid::from_raw(id.parse().unwrap())));
        for pid in &self.frozen {
            let _ = kill(*pid, Signal::SIGSTOP);
        }
    }

    pub fn crash(&mut self) {
        for pid in self.frozen.drain(..) {
            let _ = kill(pid, Signal::SIGCONT);
        }
        if let Some(mut process) = self.process.take() {
            let pid = Pid::from_raw(process.id().try_into().unwrap());
            kill(pid, Signal::SIGQUIT).unwrap();
            process.wait().unwrap();
        }
    }

    /// Promotes this standby, once it has all that `primary` had when this was called.
    pub fn take_over(&self, primary: &mut Self, fail: impl FnOnce(&mut Self)) {
        let written = primary.sql("SELECT pg_current_wal_lsn()").remove(0);
        let has_all = format!("SELECT pg_last_wal_replay_lsn() >= '{written}'");
        eventually("the standby has caught up", || self.sql(&has_all) == ["t"]);
        fail(primary);
        assert_eq!(self.sql("SELECT pg_promote()"), ["t"]);
    }

    /// As the superuser.
    pub fn sql(&self, statements: &str) -> Vec<String> {
        let place = format!("host={} port={}", self.folder.display(), self.port);
        execute(&format!("{place} user=postgres"), statements)
    }

    pub fn address(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }

    /// Fills in `$DIR`, `$PORT` and `$PASSWORD`.
    pub fn fill(&self, text: &str) -> String {
        text.replace("$DIR", self.folder.to_str().unwrap())
            .replace("$PORT", &self.port.to_string())
            .replace("$PASSWORD", SECRET)
    }

    fn run(&self, program: &str, args: &str) {
        let output = self.command(program, args).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{program}: {errors}");
    }

    fn command(&self, program: &str, args: &str) -> Command {
        let ask = "SELECT setting FROM pg_config WHERE name = 'BINDIR'";
        let ours = Path::new(&execute(&Postgres::shared().url, ask)[0]).join(program);
        let mut command = Command::new(if ours.exists() { ours } else { program.into() });
        let (user, group) = account();
        command.args(args.split_whitespace());
        command.current_dir(&self.folder).uid(user).gid(group);
        command
    }
}

/// That of the shared cluster, since PostgreSQL does not run as root.
fn account() -> (u32, u32) {
    let (_, socket_folder) = Postgres::shared().url.split_once("?host=").unwrap();
    let metadata = fs::metadata(socket_folder).unwrap();
    (metadata.uid(), metadata.gid())
}

impl Drop for Server {
    fn drop(&mut self) {
        self.crash();
    }
}
