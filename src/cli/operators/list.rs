//! The table of operators, and what each needs.

use std::collections::BTreeSet;
use std::io::{self, Write};

use linewatch_core::transit::Listing;

use crate::cli::output;
use crate::cli::terminal;
use crate::config::catalog::{Catalog, Entry};

const HEADINGS: [&str; 8] = [
    "ID",
    "NAME",
    "CITY",
    "COUNTRY",
    "KEY",
    "ALERTS",
    "TIMETABLE",
    "LIVE TIMES",
];

/// The licence of Transitland Atlas asks for this wherever the catalog goes.
const SOURCES: &str = "\
The built-in URLs are untested; --check tries them. The catalog includes data from Transitland Atlas
(https://github.com/transitland/transitland-atlas), under CC BY 4.0
(https://creativecommons.org/licenses/by/4.0/), merged and edited; and from the Mobility Database
and Transitous, under CC0.";

pub fn write(catalog: &Catalog, found: &[&Listing]) -> io::Result<()> {
    let mut rows = vec![HEADINGS.map(String::from)];
    let mut key_sources = BTreeSet::new();
    for listing in found {
        let Some(entry) = catalog.entry(&listing.id) else {
            continue;
        };
        rows.push(row(listing, &entry));
        key_sources.extend(where_to_ask(&entry));
    }
    let mut out = io::BufWriter::new(output::stdout());
    writeln!(out, "{}", terminal::table(rows).trim_fmt())?;
    if !key_sources.is_empty() {
        writeln!(out, "\n{}", Vec::from_iter(key_sources).join("\n"))?;
    }
    writeln!(out, "\n{SOURCES}")?;
    if let Some(first) = found.first() {
        writeln!(out, "\nTo watch one, put its id in the configuration:\n")?;
        writeln!(out, "[[operators]]\nid = \"{}\"", first.id)?;
    }
    out.flush()
}

fn row(listing: &Listing, entry: &Entry) -> [String; 8] {
    let key = match entry.needed_variables().as_slice() {
        [] => "none".to_owned(),
        variables => variables.join(", "),
    };
    [
        listing.id.clone(),
        listing.name.clone(),
        listing.cities.first().cloned().unwrap_or_default(),
        listing.country.clone().unwrap_or_default(),
        key,
        offer(listing.has_alerts.then(Vec::new)),
        offer(entry.timetable_variables()),
        offer(entry.trip_variables()),
    ]
}

/// Whether it has some kind of data, and for which further keys.
fn offer(variables: Option<Vec<&str>>) -> String {
    match variables {
        None => "no".to_owned(),
        Some(variables) if variables.is_empty() => "yes".to_owned(),
        Some(variables) => format!("with {}", variables.join(", ")),
    }
}

fn where_to_ask(entry: &Entry) -> Option<String> {
    let url = entry.key_url()?;
    let variables = Vec::from_iter(BTreeSet::from_iter(entry.variables()));
    (!variables.is_empty()).then(|| format!("Ask for {} at {url}", variables.join(" and ")))
}
