//! One run of the real binary, in a clean environment and an empty folder, with its output
//! captured.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::{env, thread};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::Value;

use super::wait::{eventually, eventually_some};
use super::{SECRET, assert_says, scratch};

/// What the program needs to find PostgreSQL, and a coverage run to find its counters.
const INHERITED: [&str; 3] = ["PATH", "TMPDIR", "LLVM_PROFILE_FILE"];
const LINES_SHOWN: usize = 150;

/// Dropping it kills the process, and fails the test if the program panicked or printed a secret.
pub struct Process {
    command_line: String,
    folder: PathBuf,
    child: Child,
}

/// Runs a command to its end.
#[track_caller]
pub fn linewatch(args: &[&str]) -> Outcome {
    linewatch_with_env(args, &[])
}

#[track_caller]
pub fn linewatch_with_env(args: &[&str], variables: &[(&str, &str)]) -> Outcome {
    let variables: Vec<(String, String)> = variables
        .iter()
        .map(|&(name, value)| (name.to_owned(), value.to_owned()))
        .collect();
    Process::spawn(args, &variables).finish()
}

/// The binary that was built with the tests, unless `LINEWATCH_TEST_BINARY` has the absolute path
/// of another, such as an earlier release.
pub fn binary() -> PathBuf {
    env::var_os("LINEWATCH_TEST_BINARY")
        .unwrap_or_else(|| env!("CARGO_BIN_EXE_linewatch").into())
        .into()
}

impl Process {
    pub fn spawn(args: &[&str], variables: &[(String, String)]) -> Self {
        Self::spawn_reading(args, variables, Stdio::null())
    }

    pub fn spawn_reading(args: &[&str], variables: &[(String, String)], input: Stdio) -> Self {
        let folder = scratch::folder();
        let child = Command::new(binary())
            .args(args)
            .current_dir(&folder)
            .env_clear()
            .envs(
                INHERITED
                    .iter()
                    .filter_map(|name| Some((name, env::var_os(name)?))),
            )
            .env("HOME", &folder)
            .env("XDG_STATE_HOME", &folder)
            .envs(variables.iter().cloned())
            .stdin(input)
            .stdout(File::create(folder.join("stdout")).unwrap())
            .stderr(File::create(folder.join("stderr")).unwrap())
            .spawn()
            .unwrap();
        Self {
            command_line: format!("linewatch {}", args.join(" ")),
            folder,
            child,
        }
    }

    /// Its standard input must be a pipe.
    pub fn write(&mut self, bytes: &[u8]) {
        let input = self.child.stdin.as_mut().unwrap();
        input.write_all(bytes).unwrap();
    }

    pub fn end_input(&mut self) {
        self.child.stdin = None;
    }

    /// Standard output so far.
    pub fn output(&self) -> String {
        self.read("stdout")
    }

    /// Standard error so far.
    pub fn log(&self) -> String {
        self.read("stderr")
    }

    #[track_caller]
    pub fn wait_for_output(&self, text: &str) {
        eventually(&format!("standard output has {text:?}"), || {
            self.output().contains(text)
        });
    }

    /// Waits for a whole line of the log that has all of `parts`, and returns it.
    #[track_caller]
    pub fn wait_for_log(&mut self, parts: &[&str]) -> String {
        let what = format!("a line of the log has {parts:?}");
        let line = eventually_some(&what, || {
            let exited = self.child.try_wait().unwrap().is_some();
            let log = self.log();
            let mut lines = log
                .split_inclusive('\n')
                .filter(|line| line.ends_with('\n'));
            let found = lines
                .find(|line| parts.iter().all(|part| line.contains(part)))
                .map(str::to_owned);
            (found.is_some() || exited).then_some(found)
        });
        line.expect("the program exited before it logged the line")
    }

    pub fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.child.id().try_into().unwrap()), signal).unwrap();
    }

    /// Asks the program to stop, and checks that it exits with 0.
    #[track_caller]
    pub fn stop(&mut self, signal: Signal) {
        self.signal(signal);
        let status = self.wait();
        assert!(status.success(), "after {signal}: {status}");
    }

    /// `kill -9`.
    #[track_caller]
    pub fn kill(&mut self) {
        assert_eq!(
            self.child.try_wait().unwrap(),
            None,
            "the program had exited by itself"
        );
        self.child.kill().unwrap();
        self.wait();
    }

    #[track_caller]
    pub fn finish(mut self) -> Outcome {
        let code = self.wait().code();
        Outcome {
            code,
            stdout: self.output(),
            stderr: self.log(),
        }
    }

    #[track_caller]
    fn wait(&mut self) -> ExitStatus {
        eventually_some("the program has exited", || self.child.try_wait().unwrap())
    }

    fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.folder.join(name)).unwrap()).into_owned()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();

        // The test harness keeps this to itself unless the test fails.
        let output = self.output();
        let log = self.log();
        eprintln!(
            "---- {}: output ----\n{}\n---- log ----\n{}",
            self.command_line,
            tail(&output),
            tail(&log)
        );

        let forbidden = |line: &&str| line.contains(SECRET) || line.contains("panicked at");
        if let Some(line) = output.lines().chain(log.lines()).find(forbidden) {
            assert!(
                thread::panicking(),
                "the program panicked or printed a secret: {line}"
            );
        }
    }
}

fn tail(text: &str) -> String {
    let lines: Vec<&str> = text.lines().collect();
    lines[lines.len().saturating_sub(LINES_SHOWN)..].join("\n")
}

/// What a finished command left behind.
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    /// Checks that it exited with 0, and returns its output.
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.code, Some(0), "{}", self.stderr);
        self.stdout
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.success()).expect("the output should be one JSON value")
    }

    /// Checks the exit code, and that the error has all of `parts`.
    #[track_caller]
    pub fn assert_failure(&self, code: i32, parts: &[&str]) {
        assert_eq!(self.code, Some(code), "{}", self.stderr);
        assert_says(&self.stderr, parts);
    }
}
