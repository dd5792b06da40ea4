//! The subcommands, and the one place where the parts are wired together.

mod check;
mod database;
mod demo;
mod health;
mod logging;
mod names;
mod operators;
mod preview;
mod progress;
mod record;
mod recording;
mod reload;
mod replay;
mod send_test;
mod service;
mod simulation;
mod slack_manifest;
mod source;
mod static_gtfs;
mod status;
mod teams_package;
mod validate;
mod why;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, CommandFactory, Parser, Subcommand};
use tracing::level_filters::LevelFilter;

use crate::config::{self, Config, ConfigError, Part};

/// Tells commuters in Slack and Microsoft Teams about the transit disruptions that touch their ride.
#[derive(Parser)]
#[command(name = "linewatch", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    logging: logging::Args,
}

#[derive(Subcommand)]
enum Command {
    /// Run the service. It reloads on SIGHUP and when the file changes
    Run(ConfigFile),
    /// Run the service against built-in feeds that act out a morning
    Demo(demo::Args),
    /// Check a configuration file and say what it would do
    Validate(ConfigFile),
    /// Read one feed, and show its alerts and what is odd about it
    Check(check::Args),
    /// Search the catalog of operators
    Operators(operators::Args),
    /// List the routes that a subscription can name
    Routes(names::Args),
    /// List the stops that a subscription can name
    Stops(names::Args),
    /// Poll once and print what each destination would get. Sends and stores nothing
    Preview(ConfigFile),
    /// Capture a feed into a folder, poll after poll
    Record(record::Args),
    /// Play recorded polls on a simulated clock, and print what would be sent
    Replay(replay::Args),
    /// Explain why a destination was or was not told of an incident
    Why(why::Args),
    /// Send a test message to a destination, or say what is wrong with it
    SendTest(send_test::Args),
    /// Print the manifest to create the Slack app from
    SlackManifest(slack_manifest::Args),
    /// Build the Teams app package to upload
    TeamsPackage(teams_package::Args),
    /// Show the health of every feed, and whether messages are getting out
    Status(ConfigFile),
    /// Exit 0 if the service on this machine is alive
    Health(health::Args),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Start sending again to a suspended destination
    Resume {
        destination: String,
        #[command(flatten)]
        file: ConfigFile,
    },
}

#[derive(Args)]
struct ConfigFile {
    /// The configuration file
    #[arg(
        long,
        short,
        value_name = "FILE",
        env = "LINEWATCH_CONFIG",
        default_value = "linewatch.toml"
    )]
    config: PathBuf,
}

impl ConfigFile {
    fn load(&self) -> Result<Config, ConfigError> {
        config::load(&self.config)
    }

    fn load_part(&self, part: Part) -> Result<Config, ConfigError> {
        config::load_part(&self.config, part)
    }
}

// For commands that also work from the catalog alone.
#[derive(Args)]
struct OptionalConfigFile {
    /// The configuration file [default: $LINEWATCH_CONFIG, else linewatch.toml, if there is one]
    #[arg(long, short, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl OptionalConfigFile {
    fn load_operators(&self) -> Result<Config, ConfigError> {
        // The container image sets the variable whether or not a file is mounted there.
        let usual = PathBuf::from(
            std::env::var_os("LINEWATCH_CONFIG").unwrap_or_else(|| "linewatch.toml".into()),
        );
        let file = self
            .config
            .as_deref()
            .or(usual.exists().then_some(usual.as_path()));
        Ok(file
            .map(|file| config::load_part(file, Part::Operators))
            .transpose()?
            .unwrap_or_default())
    }
}

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    // The log of a start would bury the demo's links and first alerts.
    let default_level = if matches!(cli.command, Command::Demo(_)) {
        LevelFilter::WARN
    } else {
        LevelFilter::INFO
    };
    logging::start(&cli.logging, default_level);
    match runtime().map_err(anyhow::Error::from).and_then(|runtime| {
        let outcome =
            actix_rt::System::with_tokio_rt(|| runtime.clone()).block_on(cli.command.run());
        // A parse or a name lookup that is still running must not hold up the exit.
        std::mem::forget(runtime);
        outcome
    }) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error)
            if error
                .downcast_ref::<io::Error>()
                .is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            let _ = writeln!(io::stderr(), "linewatch: {error:#}");
            ExitCode::from(if error.is::<ConfigError>() { 2 } else { 1 })
        }
    }
}

fn no_destination(id: &str) -> ConfigError {
    ConfigError(format!("there is no destination \"{id}\""))
}

fn runtime() -> io::Result<std::sync::Arc<tokio::runtime::Runtime>> {
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map(Into::into)
}

impl Command {
    async fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Run(file) => {
                service::run(Some(&file.config), || Ok(file.load()?), None, |_| ()).await
            }
            Self::Demo(args) => demo::run(args).await,
            Self::Validate(file) => validate::run(&file.load()?).await,
            Self::Check(args) => check::run(args).await,
            Self::Operators(args) => operators::run(args),
            Self::Routes(args) => names::routes(args).await,
            Self::Stops(args) => names::stops(args).await,
            Self::Preview(file) => preview::run(&file.load()?).await,
            Self::Record(args) => record::run(args).await,
            Self::Replay(args) => replay::run(args).await,
            Self::Why(args) => why::run(args).await,
            Self::SendTest(args) => send_test::run(args).await,
            Self::SlackManifest(args) => slack_manifest::run(args),
            Self::TeamsPackage(args) => teams_package::run(args),
            Self::Status(file) => status::run(&file.load_part(Part::Database)?).await,
            Self::Health(args) => health::run(args).await,
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "linewatch", &mut script);
                Ok(io::stdout().write_all(&script)?)
            }
            Self::Resume { destination, file } => {
                let is_known = database::attach(&file.load()?)?
                    .resume(&destination)
                    .await?;
                if !is_known {
                    return Err(no_destination(&destination).into());
                }
                Ok(writeln!(io::stdout(), "{destination} is resumed.")?)
            }
        }
    }
}
