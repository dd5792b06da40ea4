//! `linewatch preview`: polls once, and prints what each destination would get. It sends and
//! stores nothing.

use std::io::{self, Write};

use anyhow::{Result, ensure};
use futures_util::{StreamExt, stream};
use jiff::Timestamp;
use linewatch_core::commute::Audience;
use linewatch_core::live::Published;
use linewatch_core::message;
use linewatch_core::simulation::{Sent, Simulation};
use linewatch_core::transit::{Snapshot, Timetable, text};

use super::alert_feeds::{self, Round};
use super::config_file::ConfigFile;
use super::output;
use super::simulation::message_json;
use super::source::{self, Body};
use super::trip_feeds;
use crate::config::{Config, DestinationConfig, OperatorConfig};

const POLLS_AT_ONCE: usize = 4;
/// One brings in every operator's predictions, and time lost is told after two that agree.
const TRIP_ROUNDS: usize = 3;

#[derive(clap::Args)]
pub struct Args {
    /// Print each message as one JSON object a line, and the rest on standard error
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    file: ConfigFile,
}

/// What one operator's feeds gave.
struct Polled {
    timetable: Timetable,
    snapshots: Vec<Result<Snapshot>>,
    trips: Vec<Result<Body>>,
}

pub async fn run(args: Args) -> Result<()> {
    let config = &args.file.load()?;
    let mut simulation = Simulation::new(super::simulation::destinations(config));
    let mut out: Box<dyn Write> = match args.json {
        true => Box::new(output::stderr()),
        false => Box::new(output::stdout()),
    };
    let round = Round::default();
    let polls = stream::iter(&config.operators)
        .map(async |operator| (operator, poll(operator, config, &round).await));
    let polls: Vec<_> = polls.buffered(POLLS_AT_ONCE).collect().await;
    let now = Timestamp::now();
    let mut failed = 0;
    let mut live = Vec::new();
    for (operator, outcome) in polls {
        match outcome {
            Ok(Polled {
                timetable,
                snapshots,
                trips,
            }) => {
                write_feeds(&mut out, operator, &snapshots)?;
                let snapshots = Vec::from_iter(snapshots.into_iter().map(Result::ok));
                failed += snapshots.iter().filter(|it| it.is_none()).count();
                if !trips.is_empty() {
                    live.push((
                        &operator.id,
                        predict(&mut out, operator, &timetable, trips, now)?,
                    ));
                }
                super::simulation::add_operator(&mut simulation, operator, timetable, now);
                super::simulation::poll(&mut simulation, operator, &snapshots, now);
            }
            Err(error) => {
                failed += 1;
                writeln!(out, "{}: could not be read: {error:#}", operator.id)?;
            }
        }
    }
    for _ in 0..TRIP_ROUNDS {
        for (operator, feeds) in &live {
            simulation.poll_trips(operator, feeds.clone(), now);
        }
    }
    let sent = simulation.advance(now);
    for sent in sent.iter().filter(|_| args.json) {
        let text = message::card(&sent.message).to_string();
        writeln!(output::stdout(), "{}", message_json(sent, &text))?;
    }
    for destination in config.destinations.iter().filter(|_| !args.json) {
        write_messages(&mut out, destination, &sent)?;
        let situation = simulation.situation(&destination.id, now);
        for line in situation.map(message::waiting).unwrap_or_default() {
            writeln!(out, "  {line}")?;
        }
    }
    ensure!(
        failed == 0,
        "{} could not be read, so this preview is incomplete",
        text::count(failed, "feed")
    );
    Ok(())
}

fn write_feeds(
    out: &mut impl Write,
    operator: &OperatorConfig,
    snapshots: &[Result<Snapshot>],
) -> io::Result<()> {
    let id = &operator.id;
    if snapshots.is_empty() {
        writeln!(out, "{id}: it has no feed of alerts")?;
    }
    for (index, snapshot) in snapshots.iter().enumerate() {
        let name = alert_feeds::name(operator, index);
        let name = name.map_or(id.clone(), |name| format!("{id}, {name}"));
        match snapshot {
            Ok(it) => writeln!(out, "{name}: {}", alert_feeds::count(it))?,
            Err(error) => writeln!(out, "{name}: could not be read: {error:#}")?,
        }
    }
    Ok(())
}

/// Prints those of `sent` that are for `destination`.
fn write_messages(
    out: &mut impl Write,
    destination: &DestinationConfig,
    sent: &[Sent],
) -> io::Result<()> {
    let DestinationConfig { id, target, .. } = destination;
    let own: Vec<&Sent> = sent.iter().filter(|it| it.destination == *id).collect();
    let amount = match own.len() {
        0 => "nothing".to_owned(),
        count => text::count(count, "message"),
    };
    writeln!(out, "\n{id} ({}) would get {amount} now.", target.kind())?;
    for sent in own {
        let text = match target.audience() {
            Audience::Machine => message::event(&sent.message),
            _ => message::card(&sent.message).to_string(),
        };
        writeln!(out, "\n    {}", text.replace('\n', "\n    "))?;
    }
    Ok(())
}

async fn poll(operator: &OperatorConfig, config: &Config, round: &Round) -> Result<Polled> {
    let timetable = source::timetable(operator, config).await?;
    let snapshots = round.poll(operator, &timetable.network).await;
    let mut legs = config.subscriptions.iter().flat_map(|spec| &spec.legs);
    let mut trips = Vec::new();
    if legs.any(|leg| leg.operator == operator.id && leg.ride().is_some()) {
        trips = trip_feeds::download_all(operator).await;
    }
    Ok(Polled {
        timetable,
        snapshots,
        trips,
    })
}

/// Says how each trip feed fared. One that fails costs only its live times.
fn predict(
    out: &mut impl Write,
    operator: &OperatorConfig,
    timetable: &Timetable,
    bodies: Vec<Result<Body>>,
    now: Timestamp,
) -> io::Result<Vec<Published>> {
    let mut feeds = Vec::new();
    for (index, body) in bodies.into_iter().enumerate() {
        let name = trip_feeds::name(operator, index);
        match trip_feeds::fresh_predictions(body, operator, timetable, now) {
            Ok(published) => {
                writeln!(out, "{}: {name} gives live times", operator.id)?;
                feeds.push(published);
            }
            Err(error) => writeln!(
                out,
                "{}: {name} gives no live times: {error:#}",
                operator.id
            )?,
        }
    }
    Ok(feeds)
}
