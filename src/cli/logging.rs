//! Logs go to standard error, as text or JSON.

use std::fmt;
use std::io::{self, IsTerminal, Write};

use tracing::level_filters::LevelFilter;
use tracing_subscriber::field::RecordFields;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::FormatFields;
use tracing_subscriber::fmt::format::{DefaultFields, Writer};
use tracing_subscriber::prelude::*;

use super::log_queue::LogQueue;
use super::output::{self, Output};

/// The crates whose lines `--log-level` governs.
const OUR_CRATES: [&str; 3] = ["linewatch", "linewatch_core", "linewatch_actors"];

#[derive(clap::Args)]
pub struct Args {
    #[arg(
        long,
        global = true,
        env = "LINEWATCH_LOG_FORMAT",
        default_value = "text",
        help_heading = "Logging"
    )]
    log_format: Format,
    /// error, warn, info or debug [default: info, or warn for demo, chat and init]
    #[arg(
        long,
        global = true,
        env = "LINEWATCH_LOG_LEVEL",
        help_heading = "Logging"
    )]
    log_level: Option<LevelFilter>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

/// Standard error. Only the service has a queue: a command's lines stay in order with its output,
/// and none is dropped.
pub struct Log(Option<&'static LogQueue>);

/// The last lines get out even if the main thread panics.
impl Drop for Log {
    fn drop(&mut self) {
        if let Some(queue) = self.0 {
            queue.finish();
        }
    }
}

impl Log {
    /// Says why the command failed.
    pub fn report(&self, error: &anyhow::Error) {
        let line = format!("linewatch: {error:#}\n");
        let _ = Output(writer(self.0)).write_all(line.as_bytes());
    }
}

fn writer(queue: Option<&'static LogQueue>) -> Box<dyn Write> {
    match queue {
        Some(queue) => Box::new(queue),
        None => Box::new(output::stderr().0),
    }
}

/// Escapes what is logged, and leaves the colours round it alone.
struct EscapedFields;

impl<'w> FormatFields<'w> for EscapedFields {
    fn format_fields<R: RecordFields>(&self, mut line: Writer<'w>, fields: R) -> fmt::Result {
        let mut text = String::new();
        DefaultFields::new().format_fields(Writer::new(&mut text), fields)?;
        line.write_str(&output::one_line(text))
    }
}

pub fn start(args: &Args, default_level: LevelFilter, is_service: bool) -> Log {
    let level = args.log_level.unwrap_or(default_level);
    let Output(stderr) = output::stderr();
    let has_colour = stderr.is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let queue = is_service
        .then(|| LogQueue::start(stderr))
        .and_then(io::Result::ok);
    let lines = tracing_subscriber::fmt::layer()
        .with_target(false)
        .log_internal_errors(false);
    let lines = match args.log_format {
        Format::Text => lines
            .with_ansi(has_colour)
            .fmt_fields(EscapedFields)
            .with_writer(move || writer(queue))
            .boxed(),
        Format::Json => lines
            .json()
            .flatten_event(true)
            .with_span_list(false)
            .with_writer(move || Output(writer(queue)))
            .boxed(),
    };
    tracing_subscriber::registry()
        .with(lines)
        .with(filter(level))
        .init();
    std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
    Log(queue)
}

/// Libraries stay at warnings at any level, because their debug lines hold URLs and SQL parameters.
fn filter(level: LevelFilter) -> Targets {
    Targets::new()
        .with_default(level.min(LevelFilter::WARN))
        .with_targets(OUR_CRATES.map(|name| (name, level)))
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use tracing::Level;

    use super::*;

    fn manifest(folder: &str) -> toml::Table {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
        let source = fs::read_to_string(folder.join("Cargo.toml")).unwrap();
        source.parse().unwrap()
    }

    #[test]
    fn every_crate_of_the_workspace_logs_at_the_chosen_level() {
        let root = manifest(".");
        let members = root["workspace"]["members"].as_array().unwrap();
        let mut targets = vec![module_path!().to_owned()];
        for member in members {
            let package = &manifest(member.as_str().unwrap())["package"];
            targets.push(package["name"].as_str().unwrap().replace('-', "_"));
        }
        assert!(targets.iter().any(|target| target == "linewatch_actors"));

        for target in &targets {
            let shows = |chosen, level| filter(chosen).would_enable(target, &level);
            assert!(shows(LevelFilter::INFO, Level::INFO), "{target}");
            assert!(shows(LevelFilter::DEBUG, Level::DEBUG), "{target}");
            assert!(!shows(LevelFilter::INFO, Level::DEBUG), "{target}");
        }
    }

    #[test]
    fn libraries_log_nothing_below_a_warning() {
        let filter = filter(LevelFilter::DEBUG);
        assert!(filter.would_enable("tokio_postgres::query", &Level::WARN));
        assert!(!filter.would_enable("tokio_postgres::query", &Level::INFO));
    }
}
