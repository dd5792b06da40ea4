//! Logs go to standard error, as text or JSON.

use std::io::{self, IsTerminal};

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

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
    // Libraries stay at warnings whatever the level: their debug lines hold URLs and SQL parameters.
    let targets = Targets::new()
        .with_default(level.min(LevelFilter::WARN))
        .with_target("linewatch", level);
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(io::stderr)
        .with_target(false)
        .log_internal_errors(false);
    let lines = match args.log_format {
        Format::Text => lines
            .with_ansi(io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none())
            .boxed(),
        Format::Json => lines
            .json()
            .flatten_event(true)
            .with_span_list(false)
            .boxed(),
    };
    tracing_subscriber::registry()
        .with(lines)
        .with(targets)
        .init();
    std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
}
