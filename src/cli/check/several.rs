//! The report on an operator with several feeds of alerts, or with none.

use std::io::{self, Write};

use anyhow::Result;
use linewatch_core::transit::{Timetable, Zone};
use serde_json::{Value, json};

use super::report;
use crate::feeds::Feed;

/// A name that holds no secret, and what the feed lists.
pub type Named = (String, Result<Feed>);

/// It has the keys of the report on one feed, and `feeds`.
pub fn json(feeds: &[Named], timetable: &Timetable) -> Value {
    let (mut alerts, mut warnings, mut summaries) = (Vec::new(), Vec::new(), Vec::new());
    for (number, (name, outcome)) in (1..).zip(feeds) {
        let feed = match outcome {
            Ok(feed) => feed,
            Err(error) => {
                summaries.push(json!({"name": name, "error": format!("{error:#}")}));
                continue;
            }
        };
        let mut own = report::json(feed, timetable);
        for alert in own["alerts"].as_array_mut().into_iter().flatten() {
            alert["feed"] = number.into();
            alerts.push(alert.take());
        }
        warnings.extend(feed.warnings.iter().map(|it| format!("{name}: {it}")));
        let count = feed.snapshot.alerts().count();
        summaries.push(json!({"name": name, "format": feed.format, "alerts": count}));
    }
    let mut read = feeds.iter().filter_map(|(_, feed)| feed.as_ref().ok());
    let format = read.next().map(|feed| feed.format);
    json!({"format": format, "warnings": warnings, "alerts": alerts, "feeds": summaries})
}

pub fn write_tables(
    out: &mut impl Write,
    feeds: &[Named],
    timetable: &Timetable,
    zone: &Zone,
) -> io::Result<()> {
    if feeds.is_empty() {
        writeln!(out, "It has no feed of alerts.")?;
    }
    for (name, outcome) in feeds {
        writeln!(out, "In {name}:\n")?;
        match outcome {
            Ok(feed) => report::write_table(out, feed, timetable, zone)?,
            Err(error) => writeln!(out, "It cannot be read: {error:#}")?,
        }
        writeln!(out)?;
    }
    Ok(())
}
