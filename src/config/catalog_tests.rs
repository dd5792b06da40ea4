use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::*;

fn read_with(source: &str, environment: environment::Environment) -> Result<Config, String> {
    parse(source, Path::new("dir/linewatch.toml"), environment).map_err(|error| error.to_string())
}

/// Every variable is set, to something that passes for its kind.
fn read(source: &str) -> Result<Config, String> {
    read_with(source, &|name| match name {
        _ if name.contains("URL") => Some("https://example.org/hook".into()),
        _ if name.contains("SECRET") => Some(format!("whsec_{}", "c2VjcmV0".repeat(4))),
        _ if name.contains("ENCRYPTION") || name.contains("ADMIN") => Some("k".repeat(32)),
        _ if name.contains("TOPIC") => Some("my-commute".into()),
        _ => Some("k&y".into()),
    })
}

fn entry(id: &str, keys: &str) -> String {
    format!("[[operators]]\nid = \"{id}\"\n{keys}\n")
}

fn operator(id: &str, keys: &str) -> Arc<OperatorConfig> {
    read(&entry(id, keys)).unwrap().operators.remove(0)
}

#[test]
fn the_whole_catalog_loads_at_once_and_each_entry_fits_its_budget() {
    let catalog = Catalog::default();
    let entries = catalog.directory().listings().iter();
    let source: String = entries.map(|each| entry(&each.id, "")).collect();
    let config = read(&source).unwrap();
    assert!(config.operators.len() > 800);
    assert!(!format!("{config:?}").contains("k&y") && !format!("{config:?}").contains("k%26y"));
    for operator in &config.operators {
        let alone = Config {
            operators: vec![operator.clone()],
            ..Config::default()
        };
        assert_eq!(alone.warnings(), [""; 0]);
    }
    let bay_area = entry("muni", "") + &entry("caltrain", "");
    assert_eq!(read(&bay_area).unwrap().warnings(), [""; 0]);
}

#[test]
fn a_key_goes_where_its_operator_wants_it() {
    assert_eq!(
        operator("muni", "").urls[0].expose().query(),
        Some("agency=SF&api_key=k%26y")
    );
    assert_eq!(operator("metlink", "").headers["x-api-key"].expose(), "k&y");
    let Location::Url(url) = &operator("wmata-rail", "").gtfs[0].location else {
        panic!("it should have a URL")
    };
    assert_eq!(url.expose().query(), Some("api_key=k%26y"));
}

#[test]
fn keys_beside_an_id_override_the_catalog_and_a_url_shuts_it_out() {
    let own = operator("mbta", "name = \"The T\"\ngtfs = \"t.zip\"");
    assert_eq!(
        (own.name.as_str(), own.urls[0].host()),
        ("The T", "cdn.mbta.com")
    );
    assert_eq!(own.gtfs, [Location::Path("dir/t.zip".into()).into()]);
    assert_eq!(operator("mbta", "gtfs = \"\"").gtfs, []);
    assert_eq!(operator("mbta", "name = \"\"").name, "MBTA");
    let apart = operator("muni", "url = \"https://example.org/a\"");
    assert!(
        apart.gtfs.is_empty() && apart.budget.is_none() && apart.urls[0].expose().query().is_none()
    );
    let own_header = read_with(
        &entry("metlink", "headers = { X-Api-Key = \"mine\" }"),
        &|_| None,
    )
    .unwrap();
    assert_eq!(own_header.operators[0].headers.len(), 1);
}

fn trip_url(operator: &OperatorConfig) -> &url::Url {
    match &operator.trip_updates[0].location {
        Location::Url(url) => url.expose(),
        Location::Path(path) => panic!("{path:?} should be a URL"),
    }
}

#[test]
fn trip_updates_come_from_the_catalog_unless_the_file_says_otherwise() {
    assert_eq!(
        trip_url(&operator("muni", "")).query(),
        Some("agency=SF&api_key=k%26y")
    );
    assert_eq!(operator("nyc-subway", "").trip_updates.len(), 8);
    for off in ["trip_updates = \"\"", "trip_updates = []", "gtfs = \"\""] {
        assert_eq!(operator("mbta", off).trip_updates, [], "{off}");
    }
    let own = operator("mbta", "trip_updates = [\"a.pb\", \"a.pb\", \"b.pb\"]");
    let places = own.trip_updates.iter().map(|it| it.location.to_string());
    assert_eq!(Vec::from_iter(places), ["dir/a.pb", "dir/b.pb"]);
}

#[test]
fn an_entry_without_its_trip_key_has_alerts_alone() {
    let config = read_with(&entry("cta", ""), &|_| None).unwrap();
    assert_eq!(config.operators[0].trip_updates, []);
    assert_eq!(
        config.operators[0]
            .missing_trip_key
            .as_ref()
            .map(|key| key.variable.as_str()),
        Some("CTA_KEY")
    );
    assert_eq!(operator("cta", "").missing_trip_key, None);
}

#[test]
fn headers_reach_another_origin_only_when_the_file_gives_both() {
    let names = |id, keys: &str| {
        let operator = operator(id, &format!("headers = {{ own = \"1\" }}\n{keys}"));
        Vec::from_iter(operator.trip_updates[0].headers.keys().cloned())
    };
    assert_eq!(names("metlink", ""), ["own", "x-api-key"]);
    assert_eq!(names("cta", ""), [""; 0]);
    assert_eq!(
        names("metlink", "trip_updates = \"https://example.org/t\""),
        ["own"]
    );
}

#[test]
fn trip_feeds_are_polled_every_30s_unless_calls_are_limited() {
    let budget = "budget = { name = \"b\", calls = 9, per = \"1h\" }";
    for (id, keys, expected) in [
        ("mbta", "interval = \"5m\"", "30s"),
        ("mbta", budget, "60s"),
        ("muni", "", "150s"),
        ("muni", "interval = \"10s\"", "30s"),
        ("muni", "trip_interval = \"1s\"", "1s"),
    ] {
        assert_eq!(
            operator(id, keys).trip_interval,
            expected.parse().unwrap(),
            "{id} {keys}"
        );
    }
}

#[test]
fn each_mistake_in_an_operator_is_explained() {
    let budget =
        |calls| format!("budget = {{ name = \"511.org\", calls = {calls}, per = \"1h\" }}");
    let ride = "[[destinations]]\nid = \"d\"\nkind = \"console\"\n\
                [[subscriptions]]\ndestination = \"d\"\n\
                operator = \"tfl\"\nfrom = \"Bank\"\nto = \"Angel\"";
    for (source, expected) in [
        (
            entry("tfl", "trip_updates = \"t.pb\""),
            "trip_updates: trip updates are read against a timetable",
        ),
        (
            entry("mbta", "trip_updates = 3"),
            "trip_updates: it must be a URL or a file",
        ),
        (
            entry("mbta", "trip_updates = [\"ftp://a/b\"]"),
            "trip_updates: it must start with https://",
        ),
        (
            entry("mbta", "trip_interval = \"0s\""),
            "trip_interval: it must be 1s or more",
        ),
        (entry("mtba", ""), "did you mean \"mbta\""),
        (entry("chicago", ""), "did you mean \"cta\" or \"metra\""),
        (entry("mbta", "format = \"json\""), "needs a `mapping`"),
        (
            entry("mbta", "gtfs = \"ftp://example.org/a.zip\""),
            "operators[0].gtfs: it must start with https://",
        ),
        (
            entry("mbta", &budget(0)),
            "operators[0].budget.calls: it must be from 1",
        ),
        (
            entry("muni", "") + &entry("caltrain", &budget(90)),
            "operators[1].budget: muni has the budget",
        ),
        (
            entry("tfl", ride),
            "subscriptions[0].from: `from` and `to` need a timetable",
        ),
    ] {
        let error = read(&source).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn the_interval_that_a_warning_suggests_is_the_least_that_fits() {
    let warnings = |seconds| {
        let source = ["muni", "caltrain"]
            .map(|id| entry(id, &format!("interval = \"{seconds}s\"")))
            .concat();
        read(&source).unwrap().warnings().concat()
    };
    assert!(warnings(130).contains("muni, caltrain") && warnings(130).contains("\"131s\""));
    assert_eq!(warnings(131), "");
}

fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let within = |path: PathBuf| {
        if path.is_dir() {
            files(&path, extension)
        } else {
            vec![path]
        }
    };
    paths
        .flat_map(within)
        .filter(|path| path.extension().is_some_and(|found| found == extension))
        .collect()
}

/// Adds the tables that a fragment of a manual takes for granted.
fn made_whole(fragment: &str) -> String {
    let first = fragment
        .lines()
        .map(str::trim)
        .find(|line| !line.is_empty() && !line.starts_with('#'))
        .unwrap_or("");
    let feed = "url = \"https://example.org/alerts\"\ngtfs = \"gtfs.zip\"";
    let mut source = fragment.to_owned();
    if !first.starts_with('[') || first.starts_with("[operators.") {
        source = entry("example", "url = \"https://example.org/alerts\"") + fragment;
        if !first.starts_with('[')
            && read(&source).is_err_and(|error| error.contains("unknown key"))
        {
            source = format!(
                "[[subscriptions]]\ndestination = \"example\"\noperator = \"example\"\n{fragment}"
            );
        }
    }
    let Ok(table) = source.parse::<toml::Table>() else {
        return source;
    };
    let values = |list: &str, key: &str| -> std::collections::BTreeSet<&str> {
        let tables = table
            .get(list)
            .and_then(toml::Value::as_array)
            .into_iter()
            .flatten();
        tables
            .filter_map(|table| table.get(key)?.as_str())
            .collect()
    };
    for id in values("subscriptions", "operator").difference(&values("operators", "id")) {
        source += &entry(id, feed);
    }
    for id in values("subscriptions", "destination").difference(&values("destinations", "id")) {
        source += &format!("[[destinations]]\nid = \"{id}\"\nkind = \"console\"\n");
    }
    if !table.contains_key("slack") {
        source += "[slack]\nbot_token = \"xoxb-1\"\n";
    }
    source + &entry("another-example", feed)
}

#[test]
fn every_example_file_and_every_toml_block_of_the_manual_loads() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut examples = Vec::new();
    for path in files(&root.join("config"), "toml") {
        if !path.ends_with("catalog.toml") {
            examples.push((fs::read_to_string(&path).unwrap(), path));
        }
    }
    let mut pages = files(&root.join("docs"), "md");
    pages.push(root.join("README.md"));
    for path in pages {
        let page = fs::read_to_string(&path).unwrap();
        for rest in page.split("```toml\n").skip(1) {
            let block = rest.split("```").next().unwrap();
            examples.push((made_whole(block), path.clone()));
        }
    }
    assert!(examples.len() > 2);
    let failure = |(source, path): &(String, PathBuf)| {
        Some(format!("{path:?}: {}\n{source}", read(source).err()?))
    };
    let failures: Vec<String> = examples.iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
