//! `linewatch replay`: plays recorded polls through the real decisions, and prints what would be sent.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::Result;
use jiff::{SignedDuration, civil};
use linewatch_core::commute::Kind;
use linewatch_core::message;
use linewatch_core::simulation::{Sent, Simulation};
use linewatch_core::transit::{Zone, text};
use serde_json::json;

use super::progress::Progress;
use super::recording::Poll;
use super::source;
use super::{ConfigFile, recording};
use crate::feeds::Interpreter;

#[derive(clap::Args)]
pub struct Args {
    /// A folder with index.tsv, as `linewatch record` writes it
    dir: PathBuf,
    /// The operator whose feed it is
    #[arg(long, value_name = "ID")]
    operator: String,
    /// Print one JSON object a line, and the summary on standard error
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    file: ConfigFile,
}

pub async fn run(args: Args) -> Result<()> {
    let config = args.file.load()?;
    let operator = source::operator(&config, &args.operator)?;
    let polls = recording::read(&args.dir)?;
    let network = source::network(operator, &config).await?;
    let mut reader = Interpreter::new(&operator.reading, &network);
    let zone = operator
        .reading
        .timezone
        .clone()
        .or_else(|| network.zone())
        .unwrap_or_default();
    let mut simulation = Simulation::new(super::simulation::destinations(&config));
    simulation.add_operator(super::simulation::operator(operator, network));

    let mut output = Output {
        out: BufWriter::new(io::stdout().lock()),
        json: args.json,
        zone,
        tally: BTreeMap::new(),
    };
    let (mut progress, mut failed) = (Progress::default(), 0);
    for (
        done,
        Poll {
            file,
            at,
            content_type,
        },
    ) in polls.iter().enumerate()
    {
        progress.show(|| format!("replaying poll {done} of {}", polls.len()));
        output.messages(simulation.advance(*at - SignedDuration::from_nanos(1)))?;
        let feed = source::read_file(file, &operator.reading)
            .and_then(|body| Ok(reader.read(&body.bytes, content_type.as_deref())?));
        if let Err(error) = &feed {
            failed += 1;
            tracing::warn!("{} counts as a failed poll: {error}", file.display());
        }
        for seen in simulation.poll(
            &operator.id,
            feed.ok().map(|feed| feed.snapshot).as_ref(),
            operator.poll_at(*at),
        ) {
            if args.json {
                let reason = message::relation(&seen.relation);
                let line = json!({"type": "alert", "at": at, "alert": seen.alert, "incident": seen.incident, "reason": reason});
                writeln!(output.out, "{line}")?;
            }
        }
        output.messages(simulation.advance(*at))?;
    }
    drop(progress);
    output.out.flush()?;
    let summary = output.summary(polls.len(), failed);
    Ok(if args.json {
        write!(io::stderr(), "{summary}")
    } else {
        write!(io::stdout(), "{summary}")
    }?)
}

struct Output<W> {
    out: W,
    json: bool,
    zone: Zone,
    /// Messages by destination, day and kind.
    tally: BTreeMap<(String, civil::Date), BTreeMap<&'static str, usize>>,
}

impl<W: Write> Output<W> {
    fn messages(&mut self, sent: Vec<Sent>) -> io::Result<()> {
        for Sent {
            destination,
            message,
        } in sent
            .into_iter()
            .filter(|sent| sent.message.kind != Kind::Edit)
        {
            let (text, local) = (
                message::card(&message).to_string(),
                self.zone.local(message.at),
            );
            if self.json {
                let is_about_feed = matches!(message.kind, Kind::FeedDown | Kind::FeedRecovered);
                let (line_type, incidents) = if is_about_feed {
                    ("notice", Vec::new())
                } else {
                    ("message", message.incidents())
                };
                let line = json!({"type": line_type, "at": message.at, "destination": destination, "kind": message.kind,
                                  "incidents": incidents, "text": text});
                writeln!(self.out, "{line}")?;
            } else {
                let when = local.strftime("%a %Y-%m-%d %H:%M %Z");
                writeln!(
                    self.out,
                    "{when} → {destination}\n    {}\n",
                    text.replace('\n', "\n    ")
                )?;
            }
            *self
                .tally
                .entry((destination, local.date()))
                .or_default()
                .entry(message.kind.name())
                .or_default() += 1;
        }
        Ok(())
    }

    fn summary(&self, polls: usize, failed: usize) -> String {
        let total = text::count(
            self.tally.values().flat_map(BTreeMap::values).sum(),
            "message",
        );
        let mut summary = format!(
            "{} ({failed} failed) gave {total}. Days are in {}.\n",
            text::count(polls, "poll"),
            self.zone
        );
        let width = self
            .tally
            .keys()
            .map(|(destination, _)| destination.len())
            .max()
            .unwrap_or_default();
        for ((destination, day), kinds) in &self.tally {
            let parts: Vec<String> = kinds
                .iter()
                .map(|(kind, count)| format!("{count} {kind}"))
                .collect();
            let (day, total) = (day.strftime("%a %Y-%m-%d"), kinds.values().sum::<usize>());
            summary += &format!(
                "  {destination:width$}  {day}  {total:4}  {}\n",
                parts.join(", ")
            );
        }
        summary
    }
}
