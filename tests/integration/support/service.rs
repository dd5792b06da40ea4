//! `linewatch run`, with its configuration file.

use std::fs;
use std::ops::{Deref, DerefMut};
use std::path::Path;

use super::config::Config;
use super::http::{self, Response};
use super::process::{Outcome, Process};
use super::scratch;
use super::wait::eventually;

/// Signals, output and the log are those of its current [`Process`].
pub struct Service {
    process: Process,
    origin: String,
    config: Config,
    config_path: String,
}

impl Service {
    /// Returns once the service is listening, which may be before it is ready.
    #[track_caller]
    pub fn start(config: &Config) -> Self {
        let file = scratch::file("linewatch.toml", &config.text);
        Self::start_from(Path::new(&file), config)
    }

    /// The same, for a file that the test has laid out itself.
    #[track_caller]
    pub fn start_from(config_path: &Path, config: &Config) -> Self {
        let config_path = config_path.to_str().unwrap().to_owned();
        // The most talkative level gives a secret its best chance to leak.
        let mut args = vec!["--log-level", "debug"];
        args.extend(config.flags.iter().map(String::as_str));
        args.extend(["run", "--config", &config_path]);
        let mut process = Process::spawn(&args, &config.env);
        let origin = listening_at(&mut process);
        Self {
            process,
            origin,
            config: config.clone(),
            config_path,
        }
    }

    /// Runs it again after `stop` or `kill`, with a new log and new output.
    #[track_caller]
    pub fn start_again(&mut self) {
        *self = Self::start_from(Path::new(&self.config_path), &self.config);
    }

    /// Replaces the file in one step, as an editor does.
    pub fn rewrite_config(&self, config: &Config) {
        let draft = format!("{}.new", self.config_path);
        fs::write(&draft, &config.text).unwrap();
        fs::rename(draft, &self.config_path).unwrap();
    }

    /// Runs another command with this service's `--config` and environment.
    #[track_caller]
    pub fn command(&self, args: &[&str]) -> Outcome {
        let args = [args, &["--config", &self.config_path]].concat();
        Process::spawn(&args, &self.config.env).finish()
    }

    /// As `listen` takes it: `127.0.0.1:PORT`.
    pub fn address(&self) -> &str {
        self.origin.trim_start_matches("http://")
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.origin)
    }

    pub fn get(&self, path: &str) -> Response {
        http::call(|client| client.get(self.url(path)))
    }

    /// Waits until some operator's timetable is read and stored.
    #[track_caller]
    pub fn wait_for_timetable(&mut self) {
        self.wait_for_log(&["loaded the", "routes="]);
    }

    #[track_caller]
    pub fn wait_for_status(&self, path: &str, status: u16) {
        eventually(&format!("{path} answers {status}"), || {
            self.get(path).status == status
        });
    }
}

/// Waits for the log to give the server's address, and returns it as `http://127.0.0.1:PORT`.
#[track_caller]
fn listening_at(process: &mut Process) -> String {
    const HOST: &str = "http://127.0.0.1:";
    let line = process.wait_for_log(&["listening", HOST]);
    let port: String = line
        .split_once(HOST)
        .unwrap()
        .1
        .chars()
        .take_while(char::is_ascii_digit)
        .collect();
    format!("{HOST}{port}")
}

impl Deref for Service {
    type Target = Process;

    fn deref(&self) -> &Process {
        &self.process
    }
}

impl DerefMut for Service {
    fn deref_mut(&mut self) -> &mut Process {
        &mut self.process
    }
}
