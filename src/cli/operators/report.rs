//! What a check found, for each URL and for each operator.

use std::io::{self, Write};

use jiff::Timestamp;
use linewatch_core::transit::{FROZEN_AFTER, Network, text};

use super::requests::{Kind, Use};
use crate::cli::output;
use crate::cli::terminal;
use crate::feeds::probe::Body;
use crate::feeds::{self, Interpreter};

#[derive(Clone)]
pub enum Outcome {
    Works(String),
    Fails(String),
    Skipped(String),
}

pub struct Finding {
    pub operator: String,
    /// `None` for the whole operator.
    pub kind: Option<Kind>,
    pub number: Option<usize>,
    pub host: String,
    pub outcome: Outcome,
}

/// Reads `body` as the service would for this use. Of a timetable there is only the start.
pub fn judge(body: &Body, used: &Use, now: Timestamp) -> Outcome {
    let reading = &used.operator.reading;
    let read = match used.kind {
        Kind::Alerts => {
            let network = Network::default();
            let mut reader = Interpreter::new(reading, &network);
            let feed = reader.read(&body.bytes, body.content_type.as_deref(), &network);
            feed.map(|it| {
                (
                    it.snapshot.generated_at,
                    it.snapshot.alerts().count(),
                    "alert",
                )
            })
        }
        Kind::Trips => feeds::glance_at_trips(&body.bytes, reading)
            .map(|(made_at, count)| (made_at, count, "trip update")),
        Kind::Timetable if body.bytes.starts_with(b"PK\x03\x04") => {
            return Outcome::Works("a zip archive".to_owned());
        }
        Kind::Timetable => return Outcome::Fails("the body is not a zip archive".to_owned()),
    };
    match read {
        Ok((made_at, count, noun)) => {
            let age = made_at.map(|at| now.duration_since(at));
            let warning = age.filter(|age| *age > FROZEN_AFTER);
            let warning = warning.map(|age| format!(", but it is dated {} ago", text::rough(age)));
            Outcome::Works(text::count(count, noun) + &warning.unwrap_or_default())
        }
        Err(error) => Outcome::Fails(error.to_string()),
    }
}

/// Returns how many operators have a URL that fails.
pub fn write(mut findings: Vec<Finding>) -> io::Result<usize> {
    findings.sort_by_key(|it| (it.operator.clone(), it.kind, it.number));
    let mut rows = vec![["ID", "FEED", "HOST", "RESULT"].map(String::from)];
    rows.extend(findings.iter().map(row));

    let mut working = 0;
    let mut failing = 0;
    let mut skipped = 0;
    for own in findings.chunk_by(|one, other| one.operator == other.operator) {
        if own.iter().any(|it| matches!(it.outcome, Outcome::Fails(_))) {
            failing += 1;
        } else if own.iter().all(|it| matches!(it.outcome, Outcome::Works(_))) {
            working += 1;
        } else {
            skipped += 1;
        }
    }
    let all = text::count(working + failing + skipped, "operator");
    let mut out = output::stdout();
    writeln!(out, "{}\n", terminal::table(rows).trim_fmt())?;
    writeln!(
        out,
        "Of {all}: {working} ok, {failing} failed, {skipped} skipped in whole or part."
    )?;
    Ok(failing)
}

fn row(finding: &Finding) -> [String; 4] {
    let kind = match finding.kind {
        None => "all",
        Some(Kind::Alerts) => "alerts",
        Some(Kind::Timetable) => "timetable",
        Some(Kind::Trips) => "trip updates",
    };
    let feed = match finding.number {
        Some(number) => format!("{kind} {number}"),
        None => kind.to_owned(),
    };
    let result = match &finding.outcome {
        Outcome::Works(what) => format!("ok: {what}"),
        Outcome::Fails(why) => format!("failed: {why}"),
        Outcome::Skipped(why) => format!("skipped: {why}"),
    };
    [finding.operator.clone(), feed, finding.host.clone(), result]
}
