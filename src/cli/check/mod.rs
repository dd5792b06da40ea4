//! `linewatch check`: reads one feed, with no database, and shows its alerts and what is odd about it.

mod doctor;
mod report;

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use jiff::Timestamp;
use linewatch_core::transit::{Network, Zone, text};

use super::{OptionalConfigFile, source, static_gtfs};
use crate::config::{self, ConfigError, Format, Gtfs, OperatorConfig, SecretUrl};
use crate::feeds::Interpreter;

#[derive(clap::Args)]
pub struct Args {
    /// A file, an http(s) URL, or an operator's id in the configuration or the catalog
    source: String,
    /// The feed's format [default: auto]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// The zone of the feed's local times and of the table, such as Europe/Paris [default: UTC]
    #[arg(long, value_name = "ZONE")]
    timezone: Option<Zone>,
    /// The language to prefer, such as fr [default: en]
    #[arg(long)]
    language: Option<String>,
    /// Static GTFS to take names from and compare ids with: a zip, a folder, a URL, or "" for none [default: the operator's]
    #[arg(long, value_name = "PATH")]
    gtfs: Option<String>,
    #[command(flatten)]
    file: OptionalConfigFile,
    /// Read SOURCE with this operator's format, mapping and rules
    #[arg(long, value_name = "ID")]
    operator: Option<String>,
    /// Print one JSON object in place of the table
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args) -> Result<()> {
    let is_url = args.source.contains("://");
    let is_file = !is_url && args.names_a_file();
    let mut operator = match args
        .operator
        .as_ref()
        .or((!is_url && !is_file).then_some(&args.source))
    {
        Some(id) => Some(find_operator(id, &args.file)?),
        None => None,
    };
    let mut reading = operator
        .as_ref()
        .map(|operator| operator.reading.clone())
        .unwrap_or_default();
    reading.format = args.format.unwrap_or(reading.format);
    reading.timezone = args.timezone.or(reading.timezone);
    reading.language = args.language.or(reading.language);
    // Checking a file downloads nothing.
    let own_gtfs = operator.as_ref().and_then(|operator| operator.gtfs.clone());
    let own_gtfs = own_gtfs.filter(|gtfs| !is_file || matches!(gtfs, Gtfs::Path(_)));
    if is_url {
        let url = SecretUrl::try_from(args.source.clone())
            .map_err(|why| ConfigError(format!("cannot use the URL: {why}")))?;
        operator = Some(source::lone_operator(url, reading.clone()));
    }

    let (name, body) = match operator.filter(|_| !is_file) {
        Some(operator) => (operator.url.to_string(), source::download(&operator).await),
        None => (
            args.source.clone(),
            source::read_file(Path::new(&args.source), &reading),
        ),
    };
    let body = body.with_context(|| format!("cannot read {name}"))?;
    let (network, gtfs_failure) = match (args.gtfs, own_gtfs) {
        (Some(written), _) if !written.is_empty() => {
            let gtfs = static_gtfs::locate(&written)?;
            (static_gtfs::load(&gtfs).await?, None)
        }
        (None, Some(gtfs)) => match static_gtfs::load(&gtfs).await {
            Ok(network) => (network, None),
            Err(error) => (
                Network::default(),
                Some(format!("ids are shown in place of names: {error:#}")),
            ),
        },
        _ => (Network::default(), None),
    };
    let mut feed = Interpreter::new(&reading, &network)
        .read(&body.bytes, body.content_type.as_deref())
        .with_context(|| format!("cannot read {name}"))?;
    feed.warnings
        .extend(doctor::examine(&feed.snapshot, &network, Timestamp::now()));
    feed.warnings.extend(gtfs_failure);

    let mut out = io::stdout().lock();
    if args.json {
        return Ok(writeln!(out, "{:#}", report::json(&feed))?);
    }
    let zone = reading
        .timezone
        .or_else(|| network.zone())
        .unwrap_or_default();
    Ok(report::write_table(&mut out, &feed, &network, &zone)?)
}

impl Args {
    /// Even one that is missing. An id may hold a dot, but never a slash.
    fn names_a_file(&self) -> bool {
        let source = self.source.as_str();
        let is_operator = || {
            self.file
                .load_operators()
                .is_ok_and(|config| config.operator(source).is_some())
        };
        Path::new(source).exists()
            || source.contains('/')
            || (source.contains('.') && !is_operator())
    }
}

fn find_operator(id: &str, file: &OptionalConfigFile) -> Result<OperatorConfig> {
    let config = file.load_operators()?;
    if let Some(operator) = config.operator(id) {
        return Ok(OperatorConfig::clone(operator));
    }
    let unknown = || {
        let hint = text::did_you_mean(
            id,
            config.operators.iter().map(|operator| operator.id.as_str()),
        );
        ConfigError(format!(
            "there is no file or operator \"{id}\" (see `linewatch operators WORD`){hint}"
        ))
    };
    Ok(config::operator_from_catalog(id).ok_or_else(unknown)??)
}
