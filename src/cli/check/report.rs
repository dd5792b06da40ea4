//! A feed as a table, or as JSON.

use std::collections::BTreeSet;
use std::io::{self, Write};

use jiff::Timestamp;
use linewatch_core::transit::{Alert, Network, Zone, text};
use serde_json::{Value, json};

use crate::feeds::Feed;

pub fn json(feed: &Feed) -> Value {
    let describe = |alert: &Alert| {
        json!({
            "id": alert.id,
            "header": alert.header,
            "description": alert.description,
            "url": alert.url,
            "effect": alert.effect,
            "closed": alert.closed,
            "routes": alert.routes(),
            "stops": alert.stops(),
            "periods": alert.periods,
        })
    };
    let alerts: Value = feed
        .snapshot
        .alerts()
        .map(|alert| describe(alert))
        .collect();
    json!({"format": feed.format, "warnings": feed.warnings, "alerts": alerts})
}

pub fn write_table(
    out: &mut impl Write,
    feed: &Feed,
    network: &Network,
    zone: &Zone,
) -> io::Result<()> {
    let mut rows = vec![["ID", "EFFECT", "WHERE", "WHEN", "HEADER"].map(String::from)];
    rows.extend(feed.snapshot.alerts().map(|alert| {
        let header = text::shorten(&alert.header, 100);
        [
            text::shorten(&alert.id, 24),
            alert.effect.label().to_owned(),
            scope(alert, network),
            when(alert, zone),
            header,
        ]
    }));
    let count = rows.len() - 1;
    if count > 0 {
        let width = |column: usize| {
            rows.iter()
                .map(|row| row[column].chars().count())
                .max()
                .unwrap_or_default()
        };
        let widths = [0, 1, 2, 3].map(width);
        for [padded @ .., header] in &rows {
            for (cell, width) in padded.iter().zip(widths) {
                write!(out, "{cell:width$}  ")?;
            }
            writeln!(out, "{header}")?;
        }
        writeln!(out)?;
    }
    let dated = feed
        .snapshot
        .generated_at
        .map_or("undated".to_owned(), |at| {
            format!("dated {}", local(at, zone))
        });
    writeln!(
        out,
        "{} ({}), {dated}. Times are in {zone}.",
        text::count(count, "alert"),
        feed.format
    )?;
    feed.warnings
        .iter()
        .try_for_each(|warning| writeln!(out, "warning: {warning}"))
}

fn scope(alert: &Alert, network: &Network) -> String {
    let routes: Vec<&str> = alert
        .routes()
        .into_iter()
        .map(|id| network.route_name(id))
        .collect();
    let stops: BTreeSet<&str> = alert
        .stops()
        .into_iter()
        .map(|id| network.stop_name(id))
        .collect();
    match stops.first() {
        _ if !routes.is_empty() => text::shorten(&text::list(&routes, 2), 30),
        Some(only) if stops.len() == 1 => text::shorten(&format!("stop {only}"), 30),
        Some(_) => text::count(stops.len(), "stop"),
        None if alert.scope_in_text => "see the text".to_owned(),
        None if alert.concerns_only_trips() => text::count(alert.selectors.len(), "trip"),
        None if alert
            .selectors
            .iter()
            .any(|selector| selector.route_type.is_some()) =>
        {
            "a whole mode".to_owned()
        }
        None => "everywhere".to_owned(),
    }
}

fn when(alert: &Alert, zone: &Zone) -> String {
    let start = alert.periods.first().and_then(|period| period.start);
    let span = match (
        start.map(|at| local(at, zone)),
        alert.end().map(|at| local(at, zone)),
    ) {
        _ if alert.closed => return "closed".to_owned(),
        (Some(start), Some(end)) => format!("{start} to {end}"),
        (Some(start), None) => format!("from {start}"),
        (None, Some(end)) => format!("until {end}"),
        (None, None) => "while listed".to_owned(),
    };
    if alert.periods.len() > 1 {
        format!("{span} ({}x)", alert.periods.len())
    } else {
        span
    }
}

fn local(at: Timestamp, zone: &Zone) -> String {
    zone.local(at).strftime("%Y-%m-%d %H:%M").to_string()
}
