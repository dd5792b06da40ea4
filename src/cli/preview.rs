//! `linewatch preview`: polls once, and prints what each destination would get. It sends and stores nothing.

use std::io::{self, Write};

use anyhow::{Result, ensure};
use futures_util::{StreamExt, stream};
use jiff::Timestamp;
use linewatch_core::commute::Audience;
use linewatch_core::message;
use linewatch_core::simulation::Simulation;
use linewatch_core::transit::{Network, Snapshot, text};

use super::source;
use crate::config::{Config, OperatorConfig};
use crate::feeds::Interpreter;

const AT_ONCE: usize = 4;

pub async fn run(config: &Config) -> Result<()> {
    let mut simulation = Simulation::new(super::simulation::destinations(config));
    let mut out = io::stdout();
    let polls = stream::iter(&config.operators)
        .map(async |operator| (operator, poll(operator, config).await));
    let polls: Vec<_> = polls.buffered(AT_ONCE).collect().await;
    let (now, mut failed) = (Timestamp::now(), 0);
    for (operator, outcome) in polls {
        match outcome {
            Ok((network, snapshot)) => {
                writeln!(
                    out,
                    "{}: {}",
                    operator.id,
                    text::count(snapshot.alerts().count(), "alert")
                )?;
                simulation.add_operator(super::simulation::operator(operator, network));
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
        let own: Vec<_> = sent
            .iter()
            .filter(|sent| sent.destination == destination.id)
            .collect();
        let amount = if own.is_empty() {
            "nothing".to_owned()
        } else {
            text::count(own.len(), "message")
        };
        writeln!(
            out,
            "\n{} ({}) would get {amount} now.",
            destination.id,
            destination.target.kind()
        )?;
        for sent in own {
            let text = match destination.target.audience() {
                Audience::Machine => message::event(&sent.message),
                _ => message::card(&sent.message).to_string(),
            };
            writeln!(out, "\n    {}", text.replace('\n', "\n    "))?;
        }
        for line in simulation
            .situation(&destination.id, now)
            .map(message::waiting)
            .unwrap_or_default()
        {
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

async fn poll(operator: &OperatorConfig, config: &Config) -> Result<(Network, Snapshot)> {
    let network = source::network(operator, config).await?;
    let body = source::download(operator).await?;
    let mut reader = Interpreter::new(&operator.reading, &network);
    let feed = reader.read(&body.bytes, body.content_type.as_deref())?;
    Ok((network, feed.snapshot))
}
