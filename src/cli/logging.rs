//! Logs go to standard error, as text or JSON.

use std::io::{self, IsTerminal};

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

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
    /// error, warn, info or debug [default: info, or warn for the demo]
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

pub fn start(args: &Args, default_level: LevelFilter) {
    let level = args.log_level.unwrap_or(default_level);
    let has_colour = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(io::stderr)
        .with_target(false)
        .log_internal_errors(false);
    let lines = match args.log_format {
        Format::Text => lines.with_ansi(has_colour).boxed(),
        Format::Json => lines
            .json()
            .flatten_event(true)
            .with_span_list(false)
            .boxed(),
    };
    tracing_subscriber::registry()
        .with(lines)
        .with(filter(level))
        .init();
    std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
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
