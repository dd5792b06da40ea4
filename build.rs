//! Turns each entry of `config/catalog.toml` into JSON, so that a start parses only those it uses.

use std::collections::BTreeSet;
use std::error::Error;
use std::path::Path;
use std::{env, fs};

const CATALOG: &str = "config/catalog.toml";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={CATALOG}");
    let parsed = fs::read_to_string(CATALOG)?.parse::<toml::Table>();
    let catalog = parsed.unwrap_or_else(|error| panic!("{CATALOG}: {error}"));
    let tables = catalog.get("operators").and_then(toml::Value::as_array);

    let mut entries = Vec::new();
    let mut variables = BTreeSet::new();
    for table in tables.ok_or("the catalog has no [[operators]]")? {
        let id = table.get("id").and_then(toml::Value::as_str);
        let id = id.ok_or("an entry of the catalog has no `id`")?;
        entries.push((id, serde_json::to_string(table)?));
        for key in ["key", "trip_key", "gtfs_key"] {
            variables.extend(table.get(key).and_then(|it| it.get("variable")?.as_str()));
        }
    }
    let variables = Vec::from_iter(variables);
    let code = format!(
        "static ENTRIES: &[(&str, &str)] = &{entries:?};\n\
         static VARIABLES: &[&str] = &{variables:?};\n"
    );
    fs::write(Path::new(&env::var("OUT_DIR")?).join("catalog.rs"), code)?;
    Ok(())
}
