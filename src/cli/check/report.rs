//! A feed as a table, or as JSON.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::time::Instant;

use jiff::Timestamp;
use linewatch_core::message;
use linewatch_core::reach::Reach;
use linewatch_core::transit::{Alert, Network, Timetable, Zone, text};
use serde_json::{Value, json};

use crate::cli::output;
use crate::cli::terminal;
use crate::feeds::Feed;

/// Each alert with its reach.
fn with_reach<'a>(feed: &'a Feed, timetable: &Timetable) -> Vec<(&'a Alert, Reach)> {
    let started = Instant::now();
    let schedule = timetable.schedule.as_deref();
    let alerts = feed.snapshot.alerts().map(AsRef::as_ref);
    let all = alerts.map(|alert| (alert, Reach::of(alert, &timetable.network, schedule)));
    let all = Vec::from_iter(all);
    let microseconds = started.elapsed().as_micros();
    tracing::debug!(alerts = all.len(), microseconds, "worked out the reach");
    all
}

pub fn json(feed: &Feed, timetable: &Timetable) -> Value {
    let network = &timetable.network;
    let describe = |(alert, reach): (&Alert, Reach)| {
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
            "reach": {
                "touches": message::reach::touched(&reach, network),
                "evidence": message::reach::evidence(&reach),
            },
        })
    };
    let alerts = Value::from_iter(with_reach(feed, timetable).into_iter().map(describe));
    json!({"format": feed.format, "warnings": feed.warnings, "alerts": alerts})
}

pub fn write_table(
    out: &mut impl Write,
    feed: &Feed,
    timetable: &Timetable,
    zone: &Zone,
) -> io::Result<()> {
    let network = &timetable.network;
    let mut rows = vec![["ID", "EFFECT", "WHERE", "WHEN", "HEADER"].map(String::from)];
    let mut evidence = Vec::new();
    for (alert, reach) in with_reach(feed, timetable) {
        if !reach.evidence.is_empty() {
            let lines = message::reach::lines(&reach, network).join("\n");
            evidence.push(format!("{}: {lines}", alert.id));
        }
        rows.push([
            text::shorten(&alert.id, 24),
            alert.effect.label().to_owned(),
            scope(alert, &reach, network),
            when(alert, zone),
            text::shorten(&alert.header, 100),
        ]);
    }
    let count = rows.len() - 1;
    if count > 0 {
        writeln!(out, "{}\n", terminal::table(rows).trim_fmt())?;
    }
    if !evidence.is_empty() {
        writeln!(out, "{}\n", evidence.join("\n"))?;
    }
    let alerts = text::count(count, "alert");
    let format = &feed.format;
    let dated = match feed.snapshot.generated_at {
        Some(at) => format!("dated {}", local(at, zone)),
        None => "undated".to_owned(),
    };
    writeln!(out, "{alerts} ({format}), {dated}. Times are in {zone}.")?;
    for warning in &feed.warnings {
        writeln!(out, "warning: {}", output::one_line(warning))?;
    }
    Ok(())
}

/// The WHERE column: routes if the alert names any, and else stops.
fn scope(alert: &Alert, reach: &Reach, network: &Network) -> String {
    let ids = if alert.scope_in_text {
        reach.routes()
    } else {
        alert.routes()
    };
    let routes = Vec::from_iter(ids.into_iter().map(|id| alert.route_name(id, network)));
    if !routes.is_empty() {
        return text::shorten(&text::list(&routes, 2), 30);
    }
    let stops = BTreeSet::from_iter(
        alert
            .stops()
            .into_iter()
            .map(|id| alert.stop_name(id, network)),
    );
    let names_a_mode = alert.selectors.iter().any(|it| it.route_type.is_some());
    match stops.first() {
        Some(only) if stops.len() == 1 => text::shorten(&format!("stop {only}"), 30),
        Some(_) => text::count(stops.len(), "stop"),
        None if alert.scope_in_text => "see the text".to_owned(),
        None if alert.concerns_only_trips() => text::count(alert.selectors.len(), "trip"),
        None if names_a_mode => "a whole mode".to_owned(),
        None => "everywhere".to_owned(),
    }
}

fn when(alert: &Alert, zone: &Zone) -> String {
    if alert.closed {
        return "closed".to_owned();
    }
    let start = alert.periods.first().and_then(|period| period.start);
    let span = match (start, alert.end()) {
        (Some(start), Some(end)) => format!("{} to {}", local(start, zone), local(end, zone)),
        (Some(start), None) => format!("from {}", local(start, zone)),
        (None, Some(end)) => format!("until {}", local(end, zone)),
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
