//! `linewatch operators`: searches the catalog.

use std::io::{self, Write};

use linewatch_core::transit::Listing;

use super::config_file::OptionalConfigFile;
use super::terminal;
use crate::config::Part;
use crate::config::catalog::Entry;

#[derive(clap::Args)]
pub struct Args {
    /// Part of a city, name or id. With none, every operator is listed
    #[arg(value_name = "WORD")]
    words: Vec<String>,
    #[command(flatten)]
    file: OptionalConfigFile,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let typed = args.words.join(" ");
    let catalog = args.file.load_part(Part::Catalog)?.catalog;
    let found = catalog.directory().search(&typed);
    let Some(first) = found.first() else {
        anyhow::bail!(
            "nothing in the catalog matches \"{typed}\"{}\n\
             Any feed can be added by its URL; see docs/operators.md",
            catalog.suggestion(&typed)
        );
    };
    let mut rows = vec![["ID", "NAME", "CITY", "KEY", "LIVE TIMES"].map(String::from)];
    for listing in &found {
        rows.extend(catalog.entry(&listing.id).map(|entry| row(listing, &entry)));
    }
    let mut out = io::stdout().lock();
    writeln!(out, "{}", terminal::table(rows).trim_fmt())?;
    writeln!(out, "\nTo watch one, put its id in the configuration:\n")?;
    Ok(writeln!(out, "[[operators]]\nid = \"{}\"", first.id)?)
}

fn row(listing: &Listing, entry: &Entry) -> [String; 5] {
    let key = match entry.variables().as_slice() {
        [] => "none".to_owned(),
        variables => variables.join(", "),
    };
    let live = match entry.trip_variable() {
        Some(variable) => format!("with {variable}"),
        None if entry.has_trip_updates() => "yes".to_owned(),
        None => "no".to_owned(),
    };
    let city = listing.cities.first().cloned().unwrap_or_default();
    [&listing.id, &listing.name, &city, &key, &live].map(String::from)
}
