//! From the file's bytes to a `Config` in which every reference holds.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use linewatch_core::commute::Spec;
use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_64;

use super::catalog::{Catalog, CatalogTable};
use super::checks;
use super::destination::DestinationTable;
use super::environment::{self, Environment};
use super::error::{ConfigError, Fault, line_at};
use super::mail::Mail;
use super::model::{Config, SourceFile};
use super::operator::OperatorTable;
use super::pieces::{self, Piece};
use super::secret::Secret;
use super::settings::{Cluster, Database, Server};
use super::slack::Slack;
use super::teams::Teams;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    server: Server,
    database: Database,
    cluster: Cluster,
    slack: Slack,
    teams: Option<Teams>,
    mail: Option<Mail>,
    catalog: CatalogTable,
    operators: Vec<OperatorTable>,
    destinations: Vec<DestinationTable>,
    subscriptions: Vec<Spec>,
}

/// The keys of `File`.
const TABLES: [&str; 10] = [
    "server",
    "database",
    "cluster",
    "slack",
    "teams",
    "mail",
    "catalog",
    "operators",
    "destinations",
    "subscriptions",
];

/// The part of the file that a command needs. The rest is not read, because it may name variables
/// that are set only where the service runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Whole,
    /// `listen` in `[server]`.
    Listen,
    /// `[[operators]]`, `[catalog]`, and `public_url` for links to their pages.
    Operators,
    Catalog,
    /// `[database]` and `[cluster]`.
    Database,
}

impl Part {
    fn has(self, table: &str) -> bool {
        match self {
            Self::Whole => true,
            Self::Listen => table == "server",
            Self::Operators => ["operators", "catalog", "server"].contains(&table),
            Self::Catalog => table == "catalog",
            Self::Database => table == "database" || table == "cluster",
        }
    }

    /// Unknown keys stay, so that a misspelt table is still pointed out.
    fn remove_the_rest(self, file: &mut toml::Table) {
        file.retain(|key, _| self.has(key) || !TABLES.contains(&key));
        let Some(toml::Value::Table(server)) = file.get_mut("server") else {
            return;
        };
        if self == Self::Listen {
            server.remove("admin_token");
            server.remove("public_url");
        } else if self == Self::Operators {
            // A variable that only the service has must not stop a command that reads feeds.
            let is_written_out =
                |url: &toml::Value| url.as_str().is_some_and(|it| !it.contains("${"));
            server.retain(|key, value| key == "public_url" && is_written_out(value));
        }
    }
}

pub fn load(path: &Path) -> Result<Config, ConfigError> {
    load_part(path, Part::Whole)
}

/// Whatever is outside `part` is left at its default.
pub fn load_part(path: &Path, part: Part) -> Result<Config, ConfigError> {
    parse_part(&read_text(path)?, path, &environment::real, part)
}

/// For a command that is given no file: the built-in catalog, with the environment's keys.
pub fn without_file() -> Config {
    Config {
        catalog: Arc::new(Catalog::new(Vec::new(), &environment::real)),
        ..Config::default()
    }
}

pub(super) fn read_text(path: &Path) -> Result<String, ConfigError> {
    let file = path.display();
    let bytes =
        std::fs::read(path).map_err(|error| ConfigError(format!("cannot read {file}: {error}")))?;
    let (source, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    if is_damaged {
        let offset = source.find(char::REPLACEMENT_CHARACTER).unwrap_or_default();
        let line = line_at(&source, offset);
        let problem = "this is not UTF-8; save the file as UTF-8";
        return Err(ConfigError(format!("{file}:{line}: {problem}")));
    }
    Ok(source.into_owned())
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
    let name = path.display().to_string();
    let read = |piece: &Piece| -> Result<File, ConfigError> {
        let mut table: toml::Table = piece.text(source).parse().map_err(|error| {
            let offset = piece.offset_in_file(offset_of(&error));
            syntax_error(&error, offset, source, &name)
        })?;
        part.remove_the_rest(&mut table);
        let file = environment::expand(table.into(), environment).and_then(Fault::read);
        let file = file.map_err(|fault| fault.after_entries(piece.entries_before));
        file.map_err(|fault| fault.in_file(&name, source))
    };
    let pieces = pieces::split(source);
    let mut file = read(&pieces[0])?;
    // A bracket or quote that is left open takes the rest of the file into its piece.
    let is_needed = |piece: &&Piece| part == Part::Whole || piece.end() == source.len();
    for piece in pieces[1..].iter().filter(is_needed) {
        let more = read(piece)?;
        file.destinations.extend(more.destinations);
        file.subscriptions.extend(more.subscriptions);
    }
    let folder = path.parent().unwrap_or(Path::new(""));
    let built = build(file, folder, environment, part);
    let mut config = built.map_err(|fault| fault.in_file(&name, source))?;
    config.file.path = path.to_owned();
    config.file.digest = xxh3_64(source.as_bytes());
    Ok(config)
}

pub(super) fn parse_toml(source: &str, file: &str) -> Result<toml::Table, ConfigError> {
    let parsed = source.parse();
    parsed.map_err(|error| syntax_error(&error, offset_of(&error), source, file))
}

fn offset_of(error: &toml::de::Error) -> usize {
    error.span().map_or(0, |span| span.start)
}

fn syntax_error(error: &toml::de::Error, offset: usize, source: &str, file: &str) -> ConfigError {
    let line = line_at(source, offset);
    let cause = error.message().trim();
    let hint = syntax_hint(source.lines().nth(line - 1).unwrap_or_default(), cause);
    ConfigError(format!(
        "{file}:{line}: this is not valid TOML: {cause}{hint}"
    ))
}

/// Names what a web page, a chat or Windows leaves in a line, which is hard to see.
fn syntax_hint(line: &str, cause: &str) -> &'static str {
    let is_about_an_escape = cause.contains("escape") || cause.contains("unicode");
    if line.contains('\0') {
        "; the line looks like UTF-16, which PowerShell's >> writes, so type it again and save \
         the file as UTF-8"
    } else if line.contains('\\') && is_about_an_escape {
        "; put text that has backslashes in single quotes: 'C:\\data\\gtfs.zip'"
    } else if line.contains(['“', '”', '‘', '’']) {
        "; use straight quotes (\") in place of curly ones"
    } else if line.contains('\u{a0}') {
        "; the line holds a no-break space, so type its spaces again"
    } else if line.starts_with("```") {
        "; remove the lines that start with ```"
    } else {
        ""
    }
}

fn build(file: File, folder: &Path, environment: Environment, part: Part) -> Result<Config, Fault> {
    let mut database = file.database;
    database.data_dir = database.data_dir.map(|path| folder.join(path));
    if database.url.is_none() && part.has("database") {
        let url = environment::variable("DATABASE_URL", environment)
            .map_err(|why| Fault::new("database", why))?;
        let problem = "the file sets `data_dir` and the environment sets DATABASE_URL, which are \
                       two databases; remove `data_dir`, or unset DATABASE_URL (or its _FILE)";
        let is_one_database = url.is_none() || database.data_dir.is_none();
        Fault::unless(is_one_database, "data_dir", problem)
            .map_err(|fault| fault.in_table("database"))?;
        database.url = url.map(Secret::from);
    }
    let mut catalog = Catalog::load(file.catalog, folder, environment)
        .map_err(|fault| fault.in_table("catalog"))?;
    let operators = validate_each("operators", file.operators, |table| {
        catalog.resolve(table, folder).map(Arc::new)
    })?;
    catalog.adopt_budgets(&operators);
    let destinations = validate_each("destinations", file.destinations, |it| it.validate())?;
    // A command such as `check` can name an entry of the catalog's file.
    let has_others = catalog.on_demand || (part == Part::Operators && catalog.file.is_some());
    if part.has("operators") && operators.is_empty() && !has_others {
        let problem = "there is nothing to watch; add an [[operators]] table, \
                       or set `on_demand = true` in [catalog]";
        return Err(Fault::new("operators", problem));
    }
    let mut config = Config {
        file: SourceFile::default(),
        server: file.server,
        database,
        cluster: file.cluster,
        slack: file.slack,
        teams: file.teams,
        mail: file.mail,
        catalog: Arc::new(catalog),
        operators,
        destinations,
        subscriptions: file.subscriptions,
    };
    checks::check(&config)?;

    // Repeats go only now, so that a fault's index is that of its table in the file.
    let mut seen = HashSet::new();
    let mut index = 0;
    config.subscriptions.retain(|subscription| {
        let is_first = seen.insert(subscription.content_key());
        if is_first {
            config.file.subscription_indexes.push(index);
        }
        index += 1;
        is_first
    });
    Ok(config)
}

fn validate_each<T, U>(
    list: &str,
    tables: Vec<T>,
    validate: impl Fn(T) -> Result<U, Fault>,
) -> Result<Vec<U>, Fault> {
    let entry = |(index, table)| validate(table).map_err(|fault| fault.in_entry(list, index));
    tables.into_iter().enumerate().map(entry).collect()
}
