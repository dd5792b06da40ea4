//! What a replay prints.

use std::collections::BTreeMap;
use std::io::{self, Write};

use jiff::{Timestamp, civil};
use linewatch_core::commute::Kind;
use linewatch_core::incident::Sighting;
use linewatch_core::message;
use linewatch_core::simulation::Sent;
use linewatch_core::transit::{Zone, text};
use serde_json::json;

use crate::cli::output;
use crate::cli::simulation::message_json;
use crate::cli::terminal;

/// Prints what happens, and counts the messages for a summary.
pub struct Report {
    is_json: bool,
    zone: Zone,
    /// Messages by destination and day, and then by kind.
    counts: BTreeMap<(String, civil::Date), BTreeMap<&'static str, usize>>,
}

impl Report {
    pub fn new(is_json: bool, zone: Zone) -> Self {
        Self {
            is_json,
            zone,
            counts: BTreeMap::new(),
        }
    }

    pub fn sightings(&self, sightings: &[Sighting], at: Timestamp) -> io::Result<()> {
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
    pub fn messages(&mut self, sent: Vec<Sent>) -> io::Result<()> {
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

    pub fn summary(&self, polls: usize, failed: usize) -> String {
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

fn print(line: impl std::fmt::Display) -> io::Result<()> {
    terminal::without_progress(|| writeln!(output::stdout(), "{line}"))
}
