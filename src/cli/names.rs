//! `linewatch routes` and `linewatch stops`: the names that a subscription can use.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use linewatch_core::transit::text;

use super::{OptionalConfigFile, static_gtfs};
use crate::config::{self, ConfigError, Gtfs};

#[derive(clap::Args)]
pub struct Args {
    /// An id in the configuration or the catalog, or the path or URL of a static GTFS
    operator: String,
    /// Show only what has this in its name or id
    word: Option<String>,
    #[command(flatten)]
    file: OptionalConfigFile,
    /// A static GTFS to read in place of the operator's: a zip, a folder or a URL
    #[arg(long, value_name = "PATH")]
    gtfs: Option<String>,
}

pub async fn routes(args: Args) -> Result<()> {
    let network = static_gtfs::load(&args.source()?).await?;
    let mut ids: Vec<&str> = (network.routes.iter())
        .filter(|(id, route)| args.wants(&[id, &route.short_name, &route.long_name]))
        .map(|(id, _)| id.as_str())
        .collect();
    if let (true, Some(word)) = (ids.is_empty(), &args.word) {
        ids = network.find_routes(word).map_err(|why| anyhow!(why))?;
    }
    let row = |id: &str| {
        let (route, name) = (&network.routes[id], network.route_name(id));
        let other = if name == route.long_name {
            &route.short_name
        } else {
            &route.long_name
        };
        [
            name.to_owned(),
            id.to_owned(),
            if other == name {
                String::new()
            } else {
                other.clone()
            },
        ]
    };
    print(
        ["ROUTE", "ID", "ALSO CALLED"],
        ids.into_iter().map(row).collect(),
    )
}

pub async fn stops(args: Args) -> Result<()> {
    let network = static_gtfs::load(&args.source()?).await?;
    let mut ids: Vec<&str> = (network.stops.iter())
        .filter(|(id, stop)| stop.parent.is_none() && args.wants(&[id, &stop.name]))
        .map(|(id, _)| id.as_str())
        .collect();
    if let (true, Some(word)) = (ids.is_empty(), &args.word) {
        ids = network
            .find_stations(word)
            .map_err(|why| anyhow!(why))?
            .iter()
            .map(String::as_str)
            .collect();
    }
    let row = |id: &str| {
        let routes: BTreeSet<&str> = network
            .routes_at(id)
            .map(|route| network.route_name(route))
            .collect();
        [
            network.stop_name(id).to_owned(),
            id.to_owned(),
            text::list(&Vec::from_iter(routes), 6),
        ]
    };
    print(["STOP", "ID", "ROUTES"], ids.into_iter().map(row).collect())
}

impl Args {
    fn source(&self) -> Result<Gtfs> {
        let id = self.operator.as_str();
        if let Some(written) = self.gtfs.as_deref().or(id.contains('/').then_some(id)) {
            return static_gtfs::locate(written);
        }
        let config = self.file.load_operators()?;
        if let Some(operator) = config.operator(id) {
            return operator
                .gtfs
                .clone()
                .with_context(|| format!("the operator \"{id}\" has no `gtfs`"));
        }
        if let Some(source) = config::catalog_gtfs(id) {
            return Ok(source?);
        }
        if Path::new(id).exists() {
            return static_gtfs::locate(id);
        }
        let hint = text::did_you_mean(
            id,
            config.operators.iter().map(|operator| operator.id.as_str()),
        );
        let problem =
            "is neither a file nor an operator with a static GTFS (see `linewatch operators`)";
        Err(ConfigError(format!("\"{id}\" {problem}{hint}")).into())
    }

    fn wants(&self, names: &[&String]) -> bool {
        let plain = |name: &str| text::fold(&deunicode::deunicode(name));
        let Some(word) = self.word.as_deref().map(plain) else {
            return true;
        };
        // Bus 1 is not bus 101.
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

fn print(heading: [&str; 3], mut rows: Vec<[String; 3]>) -> Result<()> {
    ensure!(
        !rows.is_empty(),
        "the static GTFS lists no {}s",
        heading[0].to_lowercase()
    );
    // Names first, then numbers in their order: 2 comes before 10.
    rows.sort_by_cached_key(|[name, ..]| {
        (
            name.split(|c: char| !c.is_ascii_digit())
                .next()
                .and_then(|digits| digits.parse::<u64>().ok()),
            name.to_lowercase(),
        )
    });
    rows.insert(0, heading.map(String::from));
    let [names, ids] = [0, 1].map(|column| {
        rows.iter()
            .map(|row| row[column].chars().count())
            .max()
            .unwrap_or(0)
            .min(50)
    });
    let mut out = io::stdout().lock();
    for [name, id, more] in rows {
        writeln!(
            out,
            "{}",
            format!("{name:names$}  {id:ids$}  {more}").trim_end()
        )?;
    }
    Ok(())
}
