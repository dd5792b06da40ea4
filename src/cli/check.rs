//! `linewatch check`: reads one feed, with no database, and shows its alerts and what is odd about it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Write};

use anyhow::{Context, Result, anyhow, bail};
use futures_util::TryStreamExt;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::config::{Cadence, Format, OperatorConfig, Reading, SecretUrl};
use crate::feeds::{self, Feed, Opened, Reader, Validators};
use crate::net;
use crate::transit::{Alert, Length, Zone, text};

const TIMEOUT: Length = Length::seconds(60);

#[derive(clap::Args)]
pub struct Args {
    /// A file, or an http(s) URL
    source: String,
    /// The feed's format
    #[arg(long, value_enum, default_value = "auto")]
    format: Format,
    /// The zone to show times in, such as Europe/Paris [default: UTC]
    #[arg(long, value_name = "ZONE")]
    timezone: Option<Zone>,
    /// The language to prefer, such as fr [default: en]
    #[arg(long)]
    language: Option<String>,
    /// Print one JSON object in place of the table
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args) -> Result<()> {
    let zone = args.timezone.clone().unwrap_or_default();
    let reading =
        Reading { format: args.format, timezone: args.timezone, language: args.language, ..Reading::default() };
    let (name, body) = if args.source.contains("://") {
        let url = SecretUrl::try_from(args.source).map_err(|why| anyhow!("cannot use the URL: {why}"))?;
        (url.to_string(), download(url, &reading).await)
    } else {
        let body = read_file(&args.source, &reading);
        (args.source, body)
    };
    let feed =
        body.and_then(|body| Ok(Reader::new(reading).read(&body)?)).with_context(|| format!("cannot read {name}"))?;

    let mut out = io::stdout().lock();
    let written = if args.json { writeln!(out, "{:#}", report(&feed)) } else { write_table(&mut out, &feed, &zone) };
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other.context("cannot write the report"),
    }
}

/// Stops one byte past the limit, which is enough for the reader to refuse it.
fn read_file(path: &str, reading: &Reading) -> Result<Vec<u8>> {
    let mut body = Vec::new();
    File::open(path)?.take(reading.max_size.0 as u64 + 1).read_to_end(&mut body)?;
    Ok(body)
}

async fn download(url: SecretUrl, reading: &Reading) -> Result<Vec<u8>> {
    let operator = OperatorConfig {
        id: url.to_string(),
        name: url.to_string(),
        url,
        headers: BTreeMap::new(),
        interval: TIMEOUT,
        timeout: TIMEOUT,
        cadence: Cadence::default(),
        reading: reading.clone(),
    };
    let fetch = async {
        match feeds::open(&net::client()?, &operator, &Validators::default()).await? {
            Opened::Body { chunks, .. } => Ok(chunks.try_collect::<Vec<_>>().await?.concat()),
            Opened::NotModified => bail!("the server sent no body"),
        }
    };
    tokio::time::timeout(TIMEOUT.get(), fetch).await.map_err(|_| anyhow!("timed out after {TIMEOUT}"))?
}

fn report(feed: &Feed) -> Value {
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
    let alerts: Value = feed.snapshot.alerts().map(|alert| describe(alert)).collect();
    json!({"format": feed.format, "warnings": feed.warnings, "alerts": alerts})
}

fn write_table(out: &mut impl Write, feed: &Feed, zone: &Zone) -> io::Result<()> {
    let mut rows = vec![["ID", "EFFECT", "WHERE", "WHEN", "HEADER"].map(String::from)];
    rows.extend(feed.snapshot.alerts().map(|alert| {
        let header = text::shorten(&alert.header, 100);
        [alert.id.clone(), alert.effect.label().to_owned(), scope(alert), when(alert, zone), header]
    }));
    let count = rows.len() - 1;
    if count > 0 {
        let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or_default();
        let widths = [0, 1, 2, 3].map(width);
        for [padded @ .., header] in &rows {
            for (cell, width) in padded.iter().zip(widths) {
                write!(out, "{cell:width$}  ")?;
            }
            writeln!(out, "{header}")?;
        }
        writeln!(out)?;
    }
    let dated = feed.snapshot.generated_at.map_or("undated".to_owned(), |at| format!("dated {}", local(at, zone)));
    writeln!(out, "{} in a {} feed, {dated}. Times are in {zone}.", text::count(count, "alert"), feed.format)?;
    feed.warnings.iter().try_for_each(|warning| writeln!(out, "warning: {warning}"))
}

fn scope(alert: &Alert) -> String {
    let (routes, stops) = (Vec::from_iter(alert.routes()), alert.stops());
    match stops.first() {
        _ if !routes.is_empty() => text::shorten(&text::list(&routes, 2), 30),
        Some(only) if stops.len() == 1 => text::shorten(&format!("stop {only}"), 30),
        Some(_) => text::count(stops.len(), "stop"),
        None if alert.concerns_only_trips() => text::count(alert.selectors.len(), "trip"),
        None if alert.selectors.iter().any(|selector| selector.route_type.is_some()) => "a whole mode".to_owned(),
        None => "everywhere".to_owned(),
    }
}

fn when(alert: &Alert, zone: &Zone) -> String {
    let start = alert.periods.first().and_then(|period| period.start);
    let span = match (start.map(|at| local(at, zone)), alert.end().map(|at| local(at, zone))) {
        _ if alert.closed => return "closed".to_owned(),
        (Some(start), Some(end)) => format!("{start} to {end}"),
        (Some(start), None) => format!("from {start}"),
        (None, Some(end)) => format!("until {end}"),
        (None, None) => "while listed".to_owned(),
    };
    if alert.periods.len() > 1 { format!("{span} ({}x)", alert.periods.len()) } else { span }
}

fn local(at: Timestamp, zone: &Zone) -> String {
    zone.local(at).strftime("%Y-%m-%d %H:%M").to_string()
}
