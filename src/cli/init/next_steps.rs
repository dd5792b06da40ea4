//! What is said once the file is written.

use std::env;
use std::path::Path;

use linewatch_core::commute::Leg;

use super::draft::DESTINATION;
use crate::chat::ride_query;
use crate::cli::config_file::{DEFAULT_PATH, VARIABLE};
use crate::config::{Config, OperatorConfig};

pub fn describe(config: &Config, path: &Path) -> String {
    let mut lines = vec![format!(
        "\nI wrote {}. Only you can read it.",
        path.display()
    )];
    for operator in &config.operators {
        lines.extend(keys(operator, config));
    }
    lines.extend(config.warnings().iter().map(|it| format!("warning: {it}")));

    let flag = config_flag(path);
    let mut steps = vec![("validate".to_owned(), "says what the file would do")];
    if config
        .destinations
        .iter()
        .any(|it| it.target.kind() != "console")
    {
        steps.push((format!("send-test {DESTINATION}"), "sends a test message"));
    }
    steps.push(("run".to_owned(), "watches your commute until you stop it"));
    lines.push("\nNext:".to_owned());
    for (command, effect) in steps {
        let command = format!("linewatch {command}{flag}");
        let width = 24 + flag.chars().count();
        lines.push(format!("  {command:width$} # {effect}"));
    }
    if config.database.url.is_none() {
        let note = "`run` needs the PostgreSQL server installed, and starts a private one itself.";
        lines.push(format!("\n{note}"));
    }
    let legs = config.subscriptions.iter().flat_map(|spec| &spec.legs);
    let mut pages = Vec::from_iter(legs.filter_map(ride_page));
    if pages.is_empty() {
        pages.push("/".to_owned());
    }
    lines.push("While it runs, see how your ride stands:".to_owned());
    let listen = &config.server.listen;
    lines.extend(pages.iter().map(|page| format!("  http://{listen}{page}")));
    lines.join("\n")
}

/// The keys that were in the environment and are not in the file, and one that would add more.
fn keys(operator: &OperatorConfig, config: &Config) -> Vec<String> {
    let name = &operator.name;
    let mut lines = Vec::new();
    if let Some(entry) = config.catalog.entry(&operator.id) {
        let is_set = |variable: &&str| {
            let forms = [(*variable).to_owned(), format!("{variable}_FILE")];
            forms.iter().any(|it| env::var_os(it).is_some())
        };
        let mut used = Vec::from_iter(entry.variables().filter(is_set));
        used.sort_unstable();
        used.dedup();
        for variable in used {
            lines.push(format!(
                "{name} needs its key in {variable} wherever linewatch runs. It is not in the file."
            ));
        }
    }
    if let Some(key) = &operator.missing_trip_key {
        lines.push(format!("For live times, {name} needs a key in {key}."));
    }
    lines
}

/// Empty where the commands find the file by themselves.
fn config_flag(path: &Path) -> String {
    let usual = env::var_os(VARIABLE).unwrap_or(DEFAULT_PATH.into());
    if path == Path::new(&usual) {
        return String::new();
    }
    let path = path.to_string_lossy();
    let is_plain = |it: char| it.is_alphanumeric() || "/._-".contains(it);
    match path.chars().all(is_plain) {
        true => format!(" --config {path}"),
        false => format!(" --config '{}'", path.replace('\'', r"'\''")),
    }
}

fn ride_page(leg: &Leg) -> Option<String> {
    let has_a_page = leg.ride().is_some() || !leg.routes.is_empty();
    has_a_page.then(|| format!("/ride?{}", ride_query(leg)))
}
