//! A database as 0.1.0 left it, with rows of a test's own added.

use std::fs;

use serde_json::Value;

use super::config::Config;
use super::postgres::{self, Postgres};

/// Its operator `metro` has no `timezone`, and a timetable that names none.
const DUMP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/dumps/0.1.0.sql");

/// `statements` are in the schema of 0.1.0.
pub fn config_after(statements: &str) -> Config {
    let url = Postgres::shared().create_database();
    postgres::execute(&url, &fs::read_to_string(DUMP).unwrap());
    postgres::execute(&url, statements);
    let key = "k".repeat(32);
    Config::with_default_lease(&format!(
        "url = {url:?}\nretention = \"3650d\"\nencryption_key = {key:?}"
    ))
}

/// As an SQL literal.
pub fn quoted(body: &Value) -> String {
    format!("'{}'", body.to_string().replace('\'', "''"))
}
