//! `linewatch operators`: searches the catalog.

use std::io::{self, Write};

use crate::config::catalog;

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
            "nothing in the catalog matches \"{typed}\"{}\nAny feed can be added by its URL; see docs/operators.md",
            catalog::suggestion(&typed)
        );
    };
    let mut rows = vec![["ID", "NAME", "CITY", "KEY"].map(String::from)];
    for entry in &found {
        let variables = entry.variables();
        let key = if variables.is_empty() {
            "none".to_owned()
        } else {
            variables.join(", ")
        };
        rows.push([
            entry.id.clone(),
            entry.name.clone(),
            entry.city.clone(),
            key,
        ]);
    }
    let width = |column: usize| {
        rows.iter()
            .map(|row| row[column].chars().count())
            .max()
            .unwrap_or_default()
    };
    let [id_width, name_width, city_width] = [0, 1, 2].map(width);

    let mut out = io::stdout().lock();
    for [id, name, city, key] in &rows {
        writeln!(
            out,
            "{id:id_width$}  {name:name_width$}  {city:city_width$}  {key}"
        )?;
    }
    Ok(writeln!(
        out,
        "\nTo watch one, put its id in the configuration:\n\n[[operators]]\nid = \"{}\"",
        first.id
    )?)
}
