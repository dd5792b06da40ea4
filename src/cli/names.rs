//! `linewatch routes` and `linewatch stops`: the names that a subscription can use.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use linewatch_core::transit::{Network, Timetable, text};

use super::config_file::OptionalConfigFile;
use super::output;
use super::{terminal, timetable};
use crate::config::{ConfigError, TimetableFile};

#[derive(clap::Args)]
pub struct Args {
    /// An id in the configuration or the catalog, or the path or URL of a GTFS timetable
    operator: String,
    /// Show only what has this in its name or id
    word: Option<String>,
    #[command(flatten)]
    file: OptionalConfigFile,
    /// A GTFS timetable to read in place of the operator's: a zip, a folder or a URL
    #[arg(long, value_name = "PATH")]
    gtfs: Option<String>,
}

/// A name, an id, and something more about it.
type Row = [String; 3];

pub async fn routes(args: Args) -> Result<()> {
    let network = args.load().await?.network;
    let mut ids = Vec::new();
    for (id, route) in &network.routes {
        if args.wants(&[id, &route.short_name, &route.long_name]) {
            ids.push(id.as_str());
        }
    }
    // Fall back on how a subscription would read the word, which also suggests near names.
    if ids.is_empty()
        && let Some(word) = &args.word
    {
        ids = network.find_routes(word).map_err(|why| anyhow!(why))?;
    }
    ensure!(!ids.is_empty(), "the timetable lists no routes");
    let rows = ids.iter().map(|id| route_row(id, &network));
    print(["ROUTE", "ID", "ALSO CALLED"], rows.collect())
}

fn route_row(id: &str, network: &Network) -> Row {
    let route = &network.routes[id];
    let name = network.route_name(id);
    let other_name = if name == route.long_name {
        &route.short_name
    } else {
        &route.long_name
    };
    let also_called = if other_name == name { "" } else { other_name };
    [name, id, also_called].map(String::from)
}

pub async fn stops(args: Args) -> Result<()> {
    let network = args.load().await?.network;
    let mut ids = Vec::new();
    for (id, stop) in &network.stops {
        if stop.parent.is_none() && args.wants(&[id, &stop.name]) {
            ids.push(id.as_str());
        }
    }
    if ids.is_empty()
        && let Some(word) = &args.word
    {
        let stations = network.find_stations(word).map_err(|why| anyhow!(why))?;
        ids = stations.iter().map(String::as_str).collect();
    }
    ensure!(!ids.is_empty(), "the timetable lists no stops");
    let rows = ids.iter().map(|id| stop_row(id, &network));
    print(["STOP", "ID", "ROUTES"], rows.collect())
}

fn stop_row(id: &str, network: &Network) -> Row {
    let names = network.routes_at(id).map(|route| network.route_name(route));
    let routes = text::list(&Vec::from_iter(BTreeSet::from_iter(names)), 6);
    [network.stop_name(id), id, &routes].map(String::from)
}

impl Args {
    async fn load(&self) -> Result<Timetable> {
        let (files, agencies) = self.source()?;
        let loaded = timetable::load(&files, &agencies).await?;
        timetable::log_warnings(&loaded.network);
        Ok(loaded)
    }

    /// Where the timetable is, and the agencies to keep of it.
    fn source(&self) -> Result<(Vec<TimetableFile>, Vec<String>)> {
        let whole = |written| Ok((timetable::locate(written)?, Vec::new()));
        let id = self.operator.as_str();
        if let Some(written) = &self.gtfs {
            return whole(written);
        }
        if id.contains('/') {
            return whole(id);
        }
        let config = self.file.load_operators()?;
        if let Some(operator) = config.operator(id) {
            ensure!(
                !operator.gtfs.is_empty(),
                "the operator \"{id}\" has no `gtfs`"
            );
            return Ok((operator.gtfs.clone(), operator.agencies.clone()));
        }
        if let Some(gtfs) = config.catalog.gtfs(id) {
            return Ok((gtfs?, config.catalog.agencies(id)));
        }
        if Path::new(id).exists() {
            return whole(id);
        }
        let hint = config.suggest_operator(id);
        let problem =
            "is neither a file nor an operator with a timetable (see `linewatch operators`)";
        Err(ConfigError(format!("\"{id}\" {problem}{hint}")).into())
    }

    /// Whether the word to search for, if there is one, is in any of `names`.
    fn wants(&self, names: &[&String]) -> bool {
        let plain = |name: &str| text::fold(&deunicode::deunicode(name));
        let Some(word) = self.word.as_deref().map(plain) else {
            return true;
        };
        // Numbers and short words must match whole, so that "1" does not find bus 101.
        let is_whole = word.len() < 3 || !word.contains(char::is_alphabetic);
        names.iter().map(|name| plain(name)).any(|name| {
            if is_whole {
                text::has_phrase(&name, &word)
            } else {
                name.contains(&word)
            }
        })
    }
}

fn print(heading: [&str; 3], mut rows: Vec<Row>) -> Result<()> {
    // Names first, then numbers in their order: 2 comes before 10.
    rows.sort_by_cached_key(|[name, ..]| (leading_number(name), name.to_lowercase()));
    rows.insert(0, heading.map(String::from));
    let table = terminal::table(rows);
    Ok(writeln!(output::stdout(), "{}", table.trim_fmt())?)
}

fn leading_number(name: &str) -> Option<u64> {
    let digits = name.split(|c: char| !c.is_ascii_digit()).next()?;
    digits.parse().ok()
}
