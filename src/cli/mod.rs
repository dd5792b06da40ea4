//! The subcommands, and the one place where the parts are wired together.

mod alert_feeds;
mod chat;
mod check;
mod config_file;
mod database;
mod default_folders;
mod demo;
mod departures;
mod discard_secrets;
mod health;
mod init;
mod log_queue;
mod logging;
mod names;
mod operators;
mod output;
mod pages;
mod preview;
mod record;
mod recording;
mod reload;
mod replay;
mod send_test;
mod service;
mod simulation;
mod slack_manifest;
mod source;
mod status;
mod teams_package;
mod terminal;
mod timetable;
mod trip_feeds;
mod validate;
mod why;
mod zones;

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;

use clap::{CommandFactory, Parser, Subcommand};
use tracing::level_filters::LevelFilter;

use self::config_file::ConfigFile;
use crate::config::{Config, ConfigError, Part};
use crate::store::Resumed;

/// Tells commuters about the transit disruptions that touch their ride.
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
    /// Ask for your commute and where to tell you, and write a first configuration file
    Init(init::Args),
    /// Run the service. It reloads on SIGHUP and when the file changes
    Run(ConfigFile),
    /// Run the service against built-in feeds that act out a morning
    Demo(demo::Args),
    /// Talk to the bot in this terminal, as in Slack or Teams. Sends and stores nothing
    Chat(chat::Args),
    /// Check a configuration file and say what it would do
    Validate(ConfigFile),
    /// Read one feed, and show its alerts and what is odd about it
    Check(check::Args),
    /// Search the catalog of operators, or try its entries
    Operators(operators::Args),
    /// List the routes that a subscription can name
    Routes(names::Args),
    /// List the stops that a subscription can name
    Stops(names::Args),
    /// List the next trains between two stops, with their live times
    Departures(departures::Args),
    /// Poll once and print what each destination would get. Sends and stores nothing
    Preview(preview::Args),
    /// Capture an operator's feeds into a folder, poll after poll
    Record(record::Args),
    /// Play recorded polls on a simulated clock, and print what would be sent
    Replay(replay::Args),
    /// Explain why a destination was or was not told of an incident
    Why(why::Args),
    /// Send a test message to a destination and resume it, or say what is wrong with it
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
    /// After losing the encryption key, give up the stored URLs and tokens that need it
    DiscardSecrets(ConfigFile),
}

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let default_level = match cli.command {
        // The log of a start would push what these print first off the screen.
        Command::Demo(_) | Command::Chat(_) | Command::Init(_) => LevelFilter::WARN,
        _ => LevelFilter::INFO,
    };
    let is_service = matches!(cli.command, Command::Run(_) | Command::Demo(_));
    let log = logging::start(&cli.logging, default_level, is_service);
    match run_to_end(cli.command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if is_broken_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            log.report(&error);
            ExitCode::from(if error.is::<ConfigError>() { 2 } else { 1 })
        }
    }
}

fn run_to_end(command: Command) -> anyhow::Result<()> {
    let mut builder = tokio::runtime::Builder::new_current_thread();
    let runtime = Arc::new(builder.enable_all().build()?);
    let outcome = actix_rt::System::with_tokio_rt(|| runtime.clone()).block_on(command.run());
    // Dropping the runtime would wait for any parse or name lookup that is still running.
    std::mem::forget(runtime);
    outcome
}

/// Whether our output's reader has had enough, as in `linewatch stops mbta | head`.
fn is_broken_pipe(error: &anyhow::Error) -> bool {
    let cause = error.downcast_ref::<io::Error>();
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

impl Command {
    async fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Run(file) => {
                service::run(Some(&file.config), || Ok(file.load()?), None, |_| ()).await
            }
            Self::Init(args) => init::run(args).await,
            Self::Demo(args) => demo::run(args).await,
            Self::Chat(args) => chat::run(args).await,
            Self::Validate(file) => validate::run(&file.load()?).await,
            Self::Check(args) => check::run(args).await,
            Self::Operators(args) => operators::run(args).await,
            Self::Routes(args) => names::routes(args).await,
            Self::Stops(args) => names::stops(args).await,
            Self::Departures(args) => departures::run(args).await,
            Self::Preview(args) => preview::run(args).await,
            Self::Record(args) => record::run(args).await,
            Self::Replay(args) => replay::run(args).await,
            Self::Why(args) => why::run(args).await,
            Self::SendTest(args) => send_test::run(args).await,
            Self::SlackManifest(args) => slack_manifest::run(args),
            Self::TeamsPackage(args) => teams_package::run(args),
            Self::Status(file) => status::run(&file.load_part(Part::Database)?).await,
            Self::Health(args) => health::run(args).await,
            Self::Completions { shell } => print_completions(shell),
            Self::Resume { destination, file } => resume(&destination, &file.load()?).await,
            Self::DiscardSecrets(file) => discard_secrets::run(&file.load()?).await,
        }
    }
}

fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<()> {
    // Given standard output itself, `generate` would panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "linewatch", &mut script);
    Ok(output::stdout().write_all(&script)?)
}

async fn resume(destination: &str, config: &Config) -> anyhow::Result<()> {
    let db = database::attach(config)?;
    let stored_id = db.stored_id(config, destination).await?;
    match db.resume(&stored_id).await? {
        Resumed::Yes => Ok(writeln!(output::stdout(), "{destination} is resumed.")?),
        Resumed::Retired(cause) => {
            anyhow::bail!("{destination} is retired: {}", output::one_line(cause))
        }
        Resumed::NoSuchDestination => Err(database::no_destination(destination).into()),
    }
}
