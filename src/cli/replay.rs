//! `linewatch replay`: plays recorded polls through the real decisions, and prints what would be
//! sent.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp, civil};
use linewatch_core::commute::Kind;
use linewatch_core::incident::Sighting;
use linewatch_core::message;
use linewatch_core::simulation::{Sent, Simulation};
use linewatch_core::transit::{Zone, text};
use serde_json::json;

use super::config_file::ConfigFile;
use super::{recording, source, terminal};
use crate::feeds::Interpreter;

/// A recording with longer gaps than this is taken to have left polls out.
const SLOWEST_PACE: SignedDuration = SignedDuration::from_mins(2);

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
    let timetable = source::timetable(operator, &config).await?;
    let network = timetable.network.clone();
    let mut reader = Interpreter::new(&operator.reading, &network);
    let mut report = Report {
        is_json: args.json,
        zone: operator.reading.zone(&network).unwrap_or_default(),
        counts: BTreeMap::new(),
    };
    let mut simulation = Simulation::new(super::simulation::destinations(&config));
    let start = polls.first().map(|poll| poll.at).unwrap_or_default();
    super::simulation::add_operator(&mut simulation, operator, timetable, start);

    let progress = terminal::step_progress("replaying poll".into(), polls.len());
    let mut failed = 0;
    let shortest_gap = polls
        .windows(2)
        .map(|pair| pair[1].at.duration_since(pair[0].at))
        .min();
    for poll in &polls {
        progress.inc(1);
        let just_before = poll.at - SignedDuration::from_nanos(1);
        report.messages(simulation.advance(just_before))?;

        let feed = source::read_file(&poll.file, &operator.reading).and_then(|mut body| {
            body.content_type.clone_from(&poll.content_type);
            body.read_with(&mut reader)
        });
        if let Err(error) = &feed {
            failed += 1;
            let file = poll.file.display();
            terminal::without_progress(|| {
                tracing::warn!("{file} counts as a failed poll: {error}")
            });
        }
        let snapshot = feed.ok().map(|feed| feed.snapshot);
        let mut played = operator.poll_at(poll.at);
        // A wait of some polls must span as many in a recording that was made at a slower pace.
        played.interval = played
            .interval
            .max(shortest_gap.unwrap_or_default().min(SLOWEST_PACE));
        let seen = simulation.poll(&operator.id, snapshot.as_ref(), played);
        report.sightings(&seen, poll.at)?;
        report.messages(simulation.advance(poll.at))?;
    }
    drop(progress);

    let summary = report.summary(polls.len(), failed);
    if args.json {
        write!(io::stderr(), "{summary}")?;
    } else {
        write!(io::stdout(), "{summary}")?;
    }
    Ok(())
}

/// Prints what happens, and counts the messages for a summary.
struct Report {
    is_json: bool,
    zone: Zone,
    /// Messages by destination and day, and then by kind.
    counts: BTreeMap<(String, civil::Date), BTreeMap<&'static str, usize>>,
}

impl Report {
    fn sightings(&self, sightings: &[Sighting], at: Timestamp) -> io::Result<()> {
        if !self.is_json {
            return Ok(());
        }
        for seen in sightings {
            print(json!({
                "type": "alert",
                "at": at,
                "alert": seen.alert,
                "incident": seen.incident,
                "reason": message::relation(&seen.relation),
            }))?;
        }
        Ok(())
    }

    /// Quiet edits are left out, since they notify nobody.
    fn messages(&mut self, sent: Vec<Sent>) -> io::Result<()> {
        for sent in sent.into_iter().filter(|it| it.message.kind != Kind::Edit) {
            let text = message::card(&sent.message).to_string();
            let local = self.zone.local(sent.message.at);
            if self.is_json {
                print(message_json(&sent, &text))?;
            } else {
                let when = local.strftime("%a %Y-%m-%d %H:%M %Z");
                let indented = text.replace('\n', "\n    ");
                print(format!("{when} → {}\n    {indented}\n", sent.destination))?;
            }
            let day = (sent.destination, local.date());
            let kinds = self.counts.entry(day).or_default();
            *kinds.entry(sent.message.kind.name()).or_default() += 1;
        }
        Ok(())
    }

    fn summary(&self, polls: usize, failed: usize) -> String {
        let total = self.counts.values().flat_map(BTreeMap::values).sum();
        let mut summary = format!(
            "{} ({failed} failed) gave {}. Days are in {}.\n",
            text::count(polls, "poll"),
            text::count(total, "message"),
            self.zone
        );
        let rows = self.counts.iter().map(|((destination, day), kinds)| {
            let by_kind = kinds.iter().map(|(kind, count)| format!("{count} {kind}"));
            [
                destination.clone(),
                day.strftime("%a %Y-%m-%d").to_string(),
                format!("{:4}", kinds.values().sum::<usize>()),
                Vec::from_iter(by_kind).join(", "),
            ]
        });
        for line in terminal::table(rows).lines() {
            summary += &format!("  {}\n", line.trim_end());
        }
        summary
    }
}

fn message_json(sent: &Sent, text: &str) -> serde_json::Value {
    let message = &sent.message;
    let (line_type, incidents) = match message.kind {
        Kind::FeedDown | Kind::FeedRecovered | Kind::NamesMissing | Kind::TimetableLapsed => {
            ("notice", Vec::new())
        }
        Kind::Report | Kind::Trip => ("message", Vec::new()),
        _ => ("message", message.incidents()),
    };
    json!({
        "type": line_type,
        "at": message.at,
        "destination": sent.destination,
        "kind": message.kind,
        "incidents": incidents,
        "text": text,
    })
}

fn print(line: impl std::fmt::Display) -> io::Result<()> {
    terminal::without_progress(|| writeln!(io::stdout(), "{line}"))
}
