//! `linewatch check`: reads a feed or an operator's feeds, and shows the alerts and what is odd.

mod report;
mod several;
mod trips;
mod warnings;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use futures_util::future::join_all;
use jiff::Timestamp;
use linewatch_core::transit::{Timetable, Zone, text};

use self::trips::TripReport;
use super::config_file::OptionalConfigFile;
use super::source::{self, Body};
use super::{alert_feeds, timetable};
use crate::cli::output;
use crate::config::{ConfigError, Format, OperatorConfig, Reading, SecretUrl};
use crate::feeds::{Feed, Interpreter};

#[derive(clap::Args)]
pub struct Args {
    /// A file, an http(s) URL, or an operator's id in the configuration or the catalog
    source: String,
    /// The feed's format [default: auto]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// The zone of the feed's local times and of the table, such as Europe/Paris [default: the
    /// operator's]
    #[arg(long, value_name = "ZONE")]
    timezone: Option<Zone>,
    /// The language to prefer, such as fr [default: en]
    #[arg(long)]
    language: Option<String>,
    /// A GTFS timetable to take names from and compare ids with: a zip, a folder, a URL, or "" for
    /// none [default: the operator's]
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

/// What the `source` argument names.
enum Source {
    File,
    Url(SecretUrl),
    Operator(Box<OperatorConfig>),
}

pub async fn run(args: Args) -> Result<()> {
    let chosen = args.operator.as_deref().map(|id| args.find_operator(id));
    let chosen = chosen.transpose()?;
    let source = args.source(chosen.as_ref())?;
    // The operator whose format, rules and timetable apply.
    let operator = match &source {
        Source::Operator(operator) => Some(&**operator),
        Source::File | Source::Url(_) => chosen.as_ref(),
    };
    let mut reading = args.reading(operator);
    if let Source::Url(url) = &source {
        reading.secrets.add(url, &BTreeMap::new());
    }

    if let Source::Operator(operator) = &source
        && operator.urls.len() != 1
    {
        let loaded = args.timetable(&source, Some(operator)).await?;
        return check_several(&args, operator, &reading, loaded).await;
    }

    let (name, body) = args.fetch(&source, &reading).await;
    let unreadable = || format!("cannot read {name}");
    let body = body.with_context(unreadable)?;
    let (timetable, timetable_warning) = args.timetable(&source, operator).await?;
    let network = timetable.network.clone();
    let mut feed = read(&body, &reading, &timetable).with_context(unreadable)?;
    feed.warnings.extend(timetable_warning);
    let trips = match &source {
        // With no timetable, there is nothing to match them to.
        Source::Operator(operator)
            if !operator.trip_updates.is_empty() && timetable.schedule.is_some() =>
        {
            TripReport::of_operator(operator, &reading, &timetable).await
        }
        _ => Vec::from_iter(TripReport::of_body(&body, &reading, &timetable)),
    };

    let mut out = output::stdout();
    if args.json {
        let mut report = report::json(&feed, &timetable);
        report["trip_updates"] = trips.iter().map(TripReport::json).collect();
        writeln!(out, "{report:#}")?;
    } else {
        let shown_in = reading.zone(&network).unwrap_or_default();
        report::write_table(&mut out, &feed, &timetable, &shown_in)?;
        for line in trips.iter().flat_map(|it| it.lines(Timestamp::now())) {
            writeln!(out, "{line}")?;
        }
    }
    Ok(())
}

/// For an operator with several feeds of alerts, or none. One that fails hides no other.
async fn check_several(
    args: &Args,
    operator: &OperatorConfig,
    reading: &Reading,
    (timetable, timetable_warning): (Timetable, Option<String>),
) -> Result<()> {
    let check = async |index| {
        let body = source::download(operator, index).await;
        let feed = body.and_then(|body| read(&body, reading, &timetable));
        (alert_feeds::name(operator, index).unwrap_or_default(), feed)
    };
    let feeds = join_all((0..operator.urls.len()).map(check)).await;
    let mut trips = Vec::new();
    if timetable.schedule.is_some() {
        trips = TripReport::of_operator(operator, reading, &timetable).await;
    }

    let mut out = output::stdout();
    if args.json {
        let mut report = several::json(&feeds, &timetable);
        report["trip_updates"] = trips.iter().map(TripReport::json).collect();
        if let Some(warnings) = report["warnings"].as_array_mut() {
            warnings.extend(timetable_warning.map(Into::into));
        }
        writeln!(out, "{report:#}")?;
    } else {
        let shown_in = reading.zone(&timetable.network).unwrap_or_default();
        several::write_tables(&mut out, &feeds, &timetable, &shown_in)?;
        let of_trips = trips.iter().flat_map(|it| it.lines(Timestamp::now()));
        for line in of_trips.chain(timetable_warning.map(|it| format!("warning: {it}"))) {
            writeln!(out, "{line}")?;
        }
    }
    let failed = feeds.iter().filter(|(_, feed)| feed.is_err()).count();
    ensure!(
        failed == 0,
        "{} could not be read",
        text::count(failed, "feed")
    );
    Ok(())
}

fn read(body: &Body, reading: &Reading, timetable: &Timetable) -> Result<Feed> {
    let network = &timetable.network;
    let mut feed = body.read_with(&mut Interpreter::new(reading, network), network)?;
    let odd = warnings::about(&feed.snapshot, &reading.rules, network, Timestamp::now());
    feed.warnings.extend(odd);
    Ok(feed)
}

impl Args {
    /// `chosen` is the operator of `--operator`, which goes before an id in `source`.
    fn source(&self, chosen: Option<&OperatorConfig>) -> Result<Source> {
        if self.source.contains("://") {
            let url = SecretUrl::try_from(self.source.clone())
                .map_err(|why| ConfigError(format!("cannot use the URL: {why}")))?;
            return Ok(Source::Url(url));
        }
        if self.names_a_file() {
            return Ok(Source::File);
        }
        let operator = match chosen {
            Some(operator) => operator.clone(),
            None => self.find_operator(&self.source)?,
        };
        Ok(Source::Operator(Box::new(operator)))
    }

    /// Whether `source` is a path, even of a missing file. An id may hold a dot, but no slash.
    fn names_a_file(&self) -> bool {
        let source = self.source.as_str();
        let is_operator = || {
            let config = self.file.load_operators();
            config.is_ok_and(|config| config.operator(source).is_some())
        };
        Path::new(source).exists()
            || source.contains('/')
            || (source.contains('.') && !is_operator())
    }

    fn find_operator(&self, id: &str) -> Result<OperatorConfig, ConfigError> {
        source::find_operator(&self.file, id, "file or operator")
    }

    /// The operator's way of reading its feed, with the command's options on top.
    fn reading(&self, operator: Option<&OperatorConfig>) -> Reading {
        let mut reading = operator.map(|it| it.reading.clone()).unwrap_or_default();
        reading.format = self.format.unwrap_or(reading.format);
        reading.timezone = self.timezone.clone().or(reading.timezone);
        reading.language = self.language.clone().or(reading.language);
        reading
    }

    /// A name for the source that holds no secret, and its body.
    async fn fetch(&self, source: &Source, reading: &Reading) -> (String, Result<Body>) {
        match source {
            Source::File => {
                let body = source::read_file(Path::new(&self.source), reading);
                (self.source.clone(), body)
            }
            Source::Url(url) => {
                let operator = source::operator_for_url(url.clone(), reading.clone());
                (url.to_string(), source::download(&operator, 0).await)
            }
            Source::Operator(operator) => (operator.hosts(), source::download(operator, 0).await),
        }
    }

    /// The timetable of `--gtfs` must load. If the operator's own does not, that is a warning.
    async fn timetable(
        &self,
        source: &Source,
        operator: Option<&OperatorConfig>,
    ) -> Result<(Timetable, Option<String>)> {
        let own = operator.filter(|operator| !operator.gtfs.is_empty());
        let loaded = match (self.gtfs.as_deref(), own) {
            (Some(""), _) | (None, None) => Timetable::default(),
            (Some(written), _) => {
                let agencies = operator.map_or(&[][..], |it| &it.agencies);
                timetable::load(&timetable::locate(written)?, agencies).await?
            }
            // Checking a file downloads nothing.
            (None, Some(own)) if matches!(source, Source::File) && !own.has_local_timetable() => {
                Timetable::default()
            }
            (None, Some(own)) => match timetable::load_own(own).await {
                Ok(loaded) => loaded,
                Err(error) => {
                    let warning = format!("ids are shown in place of names: {error:#}");
                    return Ok((Timetable::default(), Some(warning)));
                }
            },
        };
        Ok((loaded, None))
    }
}
