//! From the file's bytes to a `Config` in which every reference holds.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use linewatch_core::commute::{Spec, Subscription};
use linewatch_core::transit::{Length, text};
use serde::Deserialize;

use super::destination::DestinationTable;
use super::environment::{self, Environment};
use super::error::{Fault, line_at};
use super::operator::OperatorTable;
use super::{
    Cluster, Config, ConfigError, Database, Part, Secret, Server, Slack, Teams, budget, catalog,
};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    server: Server,
    database: Database,
    cluster: Cluster,
    slack: Slack,
    teams: Option<Teams>,
    operators: Vec<OperatorTable>,
    destinations: Vec<DestinationTable>,
    subscriptions: Vec<Spec>,
}

pub fn load(path: &Path) -> Result<Config, ConfigError> {
    load_part(path, Part::Whole)
}

/// Whatever is outside `part` is left at its default.
pub fn load_part(path: &Path, part: Part) -> Result<Config, ConfigError> {
    let bytes = std::fs::read(path)
        .map_err(|error| ConfigError(format!("cannot read {}: {error}", path.display())))?;
    let (source, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    if is_damaged {
        let line = line_at(
            &source,
            source.find(char::REPLACEMENT_CHARACTER).unwrap_or_default(),
        );
        return Err(ConfigError(format!(
            "{}:{line}: this is not UTF-8; save the file as UTF-8",
            path.display()
        )));
    }
    parse_part(&source, path, &environment::real, part)
}

/// Relative paths in `source` start from the folder of `path`.
pub fn parse(source: &str, path: &Path, environment: Environment) -> Result<Config, ConfigError> {
    parse_part(source, path, environment, Part::Whole)
}

fn parse_part(
    source: &str,
    path: &Path,
    environment: Environment,
    part: Part,
) -> Result<Config, ConfigError> {
    let file = path.display().to_string();
    let table: toml::Table = source.parse().map_err(|error: toml::de::Error| {
        let line = line_at(source, error.span().map_or(0, |span| span.start));
        let hint = pasting_hint(source.lines().nth(line - 1).unwrap_or_default());
        ConfigError(format!(
            "{file}:{line}: this is not valid TOML: {}{hint}",
            error.message().trim()
        ))
    })?;
    let folder = path.parent().unwrap_or(Path::new(""));
    build(table, folder, environment, part).map_err(|fault| fault.place(&file, source))
}

/// Names what copying from a web page or a chat leaves in a line, which is hard to see.
fn pasting_hint(line: &str) -> &'static str {
    if line.contains(['“', '”', '‘', '’']) {
        "; use straight quotes (\") in place of curly ones"
    } else if line.contains('\u{a0}') {
        "; the line holds a no-break space, so type its spaces again"
    } else if line.starts_with("```") {
        "; remove the lines that start with ```"
    } else {
        ""
    }
}

fn build(
    mut table: toml::Table,
    folder: &Path,
    environment: Environment,
    part: Part,
) -> Result<Config, Fault> {
    part.drop_the_rest(&mut table);
    let expanded = environment::expand(table.into(), environment)?;
    let file: File = Fault::read(expanded)?;

    let mut database = file.database;
    database.data_dir = database.data_dir.map(|path| folder.join(path));
    if database.url.is_none() && part.has("database") {
        let url = environment::variable("DATABASE_URL", environment)
            .map_err(|why| Fault::new("database", why))?;
        database.url = url.map(Secret::from);
    }
    let mut config = Config {
        server: file.server,
        database,
        cluster: file.cluster,
        slack: file.slack,
        teams: file.teams,
        operators: each("operators", file.operators, |table| {
            catalog::resolve(table, folder, environment).map(Arc::new)
        })?,
        destinations: each(
            "destinations",
            file.destinations,
            DestinationTable::validate,
        )?,
        subscriptions: file
            .subscriptions
            .into_iter()
            .map(Subscription::new)
            .collect(),
    };
    let lacks_operators = part.has("operators") && config.operators.is_empty();
    Fault::unless(
        !lacks_operators,
        "operators",
        "there is nothing to watch; add an [[operators]] table",
    )?;
    check_settings(&config)?;
    check_references(&config)?;
    budget::check_agreement(&config.operators)?;
    let mut seen = HashSet::new();
    config
        .subscriptions
        .retain(|subscription| seen.insert(subscription.id.clone()));
    Ok(config)
}

fn each<T, U>(
    list: &str,
    tables: Vec<T>,
    validate: impl Fn(T) -> Result<U, Fault>,
) -> Result<Vec<U>, Fault> {
    let entry = |(index, table)| validate(table).map_err(|fault| fault.in_entry(list, index));
    tables.into_iter().enumerate().map(entry).collect()
}

fn check_settings(config: &Config) -> Result<(), Fault> {
    Fault::unless(
        config.cluster.lease >= Length::seconds(1),
        "lease",
        "it must be 1s or more",
    )
    .map_err(|fault| fault.in_table("cluster"))?;
    let is_long_enough = config
        .database
        .encryption_key
        .as_ref()
        .is_none_or(|key| key.expose().len() >= 32);
    Fault::unless(
        is_long_enough,
        "encryption_key",
        "it must be 32 random characters or more; try: openssl rand -hex 32",
    )
    .map_err(|fault| fault.in_table("database"))?;
    config
        .slack
        .check(config)
        .map_err(|fault| fault.in_table("slack"))?;
    config
        .teams
        .iter()
        .try_for_each(Teams::check)
        .map_err(|fault| fault.in_table("teams"))?;
    each(
        "destinations",
        config.destinations.iter().collect(),
        |each| each.target.check(config),
    )
    .map(drop)
}

fn check_references(config: &Config) -> Result<(), Fault> {
    let operators = unique_ids(
        "operators",
        config.operators.iter().map(|operator| operator.id.as_str()),
    )?;
    let destinations = unique_ids(
        "destinations",
        config.destinations.iter().map(|each| each.id.as_str()),
    )?;
    let check = |spec: &Spec| {
        for (key, id, known) in [
            ("operator", &spec.operator, &operators),
            ("destination", &spec.destination, &destinations),
        ] {
            if !known.contains(id.as_str()) {
                let hint = text::did_you_mean(id, known.iter().copied());
                return Err(Fault::new(
                    key,
                    format!("no [[{key}s]] table has the id \"{id}\"{hint}"),
                ));
            }
        }
        spec.check().map_err(|(key, why)| Fault::new(key, why))?;
        let has_gtfs = config
            .operator(&spec.operator)
            .is_some_and(|operator| operator.gtfs.is_some());
        let advice = format!(
            "`from` and `to` need a static GTFS; give the operator {} a `gtfs`",
            spec.operator
        );
        Fault::unless(
            has_gtfs || (spec.from.is_none() && spec.to.is_none()),
            "from",
            advice,
        )
    };
    each(
        "subscriptions",
        config
            .subscriptions
            .iter()
            .map(|subscription| &subscription.spec)
            .collect(),
        check,
    )
    .map(drop)
}

fn unique_ids<'a>(
    list: &str,
    ids: impl Iterator<Item = &'a str>,
) -> Result<HashSet<&'a str>, Fault> {
    let mut seen = HashSet::new();
    for (index, id) in ids.enumerate() {
        if !seen.insert(id) {
            return Err(Fault::new("id", format!("\"{id}\" is used twice")).in_entry(list, index));
        }
    }
    Ok(seen)
}
