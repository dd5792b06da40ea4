//! `linewatch operators`: searches the catalog.

use std::io::{self, Write};

use super::terminal;
use crate::config::catalog::{self, Entry};

#[derive(clap::Args)]
pub struct Args {
    /// Part of a city, name or id. With none, every operator is listed
    #[arg(value_name = "WORD")]
    words: Vec<String>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let typed = args.words.join(" ");
    let found = catalog::search(&typed);
    let Some(first) = found.first() else {
        anyhow::bail!(
            "nothing in the catalog matches \"{typed}\"{}\n\
             Any feed can be added by its URL; see docs/operators.md",
            catalog::suggestion(&typed)
        );
    };
    let mut rows = vec![["ID", "NAME", "CITY", "KEY", "LIVE TIMES"].map(String::from)];
    rows.extend(found.iter().map(|entry| row(entry)));
    let mut out = io::stdout().lock();
    writeln!(out, "{}", terminal::table(rows).trim_fmt())?;
    writeln!(out, "\nTo watch one, put its id in the configuration:\n")?;
    Ok(writeln!(out, "[[operators]]\nid = \"{}\"", first.id)?)
}

fn row(entry: &Entry) -> [String; 5] {
    let key = match entry.variables().as_slice() {
        [] => "none".to_owned(),
        variables => variables.join(", "),
    };
    let live = match entry.trip_variable() {
        Some(variable) => format!("with {variable}"),
        None if entry.has_trip_updates() => "yes".to_owned(),
        None => "no".to_owned(),
    };
    [&entry.id, &entry.name, &entry.city, &key, &live].map(String::from)
}
