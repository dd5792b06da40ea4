//! `linewatch preview`: polls once, and prints what each destination would get. It sends and
//! stores nothing.

use std::io::{self, Write};

use anyhow::{Result, ensure};
use futures_util::{StreamExt, stream};
use jiff::Timestamp;
use linewatch_core::commute::Audience;
use linewatch_core::message;
use linewatch_core::simulation::{Sent, Simulation};
use linewatch_core::transit::{Snapshot, Timetable, text};

use super::source;
use crate::config::{Config, DestinationConfig, OperatorConfig};
use crate::feeds::Interpreter;

const POLLS_AT_ONCE: usize = 4;

pub async fn run(config: &Config) -> Result<()> {
    let mut simulation = Simulation::new(super::simulation::destinations(config));
    let mut out = io::stdout();
    let polls = stream::iter(&config.operators)
        .map(async |operator| (operator, poll(operator, config).await));
    let polls: Vec<_> = polls.buffered(POLLS_AT_ONCE).collect().await;
    let now = Timestamp::now();
    let mut failed = 0;
    for (operator, outcome) in polls {
        match outcome {
            Ok((timetable, snapshot)) => {
                let alerts = text::count(snapshot.alerts().count(), "alert");
                writeln!(out, "{}: {alerts}", operator.id)?;
                super::simulation::add_operator(&mut simulation, operator, timetable, now);
                simulation.poll(&operator.id, Some(&snapshot), operator.poll_at(now));
            }
            Err(error) => {
                failed += 1;
                writeln!(out, "{}: could not be read: {error:#}", operator.id)?;
            }
        }
    }
    let sent = simulation.advance(now);
    for destination in &config.destinations {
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

async fn poll(operator: &OperatorConfig, config: &Config) -> Result<(Timetable, Snapshot)> {
    let timetable = source::timetable(operator, config).await?;
    let body = source::download(operator).await?;
    let mut reader = Interpreter::new(&operator.reading, &timetable.network);
    let feed = body.read_with(&mut reader)?;
    Ok((timetable, feed.snapshot))
}
