//! Every built-in entry, and entries of a file.

use std::collections::{HashMap, HashSet};

use super::*;
use crate::config::{Config, Format, parse};

fn with_every_key() -> Catalog {
    Catalog::new(Vec::new(), &|_| Some("k".into()))
}

fn built_in_ids() -> impl Iterator<Item = &'static str> {
    built_in::entries().iter().map(|(id, _)| *id)
}

/// A configuration whose `[catalog] file` holds `entries`. Only `variables` are set.
fn load(entries: &str, more: &str, variables: &[(&str, &str)]) -> Result<Config, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("more.toml"), entries).unwrap();
    let source = format!("[catalog]\non_demand = true\nfile = \"more.toml\"\n{more}");
    let environment = |name: &str| {
        let found = variables.iter().find(|(known, _)| *known == name);
        found.map(|(_, value)| (*value).to_owned())
    };
    parse(&source, &folder.path().join("linewatch.toml"), &environment).map_err(|it| it.0)
}

fn entry(id: &str, keys: &str) -> String {
    format!("[[operators]]\nid = \"{id}\"\nname = \"Own\"\n{keys}\n")
}

#[test]
fn every_built_in_entry_is_whole_and_in_order() {
    let ids = Vec::from_iter(built_in_ids());
    for pair in ids.windows(2) {
        assert!(pair[0] < pair[1], "{pair:?} are out of order, or the same");
    }
    let catalog = with_every_key();
    for (id, json) in built_in::entries() {
        let entry: Entry = serde_json::from_str(json).unwrap_or_else(|it| panic!("{id}: {it}"));
        file::check(&entry).unwrap_or_else(|fault| panic!("{id}: {fault}"));
        let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
        assert!(id.chars().all(is_plain), "{id}: an id is a-z, 0-9 and -");

        let listing = catalog.directory().get(id).unwrap();
        let operator = catalog.operator(id).unwrap().unwrap();
        let country = listing.country.as_deref().unwrap_or_default();
        assert_eq!(country.len(), 2, "{id} needs a `country`, such as \"FR\"");
        assert!(
            operator.reading.timezone.is_some(),
            "{id} needs a `timezone`"
        );
        assert!(
            operator.reading.language.is_some(),
            "{id} needs a `language`"
        );
        assert_eq!(listing.has_alerts, !operator.urls.is_empty(), "{id}");
        assert_eq!(operator.credit, catalog.credit(id));
        if let Some(credit) = &operator.credit {
            assert!(
                credit.licence.is_some() || credit.licence_url.is_some(),
                "{id} needs a `licence`"
            );
        }
        for name in [&listing.name].into_iter().chain(&listing.cities) {
            let found = catalog.directory().named(name);
            assert!(
                found.iter().any(|it| it.id == *id),
                "{name} does not find {id}"
            );
        }
    }
}

#[test]
fn a_built_in_key_travels_only_by_https_and_no_entry_names_a_file() {
    let catalog = with_every_key();
    for id in built_in_ids() {
        let entry = catalog.entry(id).unwrap();
        let operator = catalog.operator(id).unwrap().unwrap();
        let alerts = operator.urls.iter().map(|url| (Some(url), &entry.key));
        let files = operator
            .gtfs
            .iter()
            .map(|it| (it.location.url(), &entry.gtfs_key));
        let trips = operator
            .trip_updates
            .iter()
            .map(|it| (it.location.url(), &entry.trip_key));
        for (url, key) in alerts.chain(files).chain(trips) {
            let url = url.unwrap_or_else(|| panic!("{id} names a file"));
            assert!(key.is_none() || url.expose().scheme() == "https", "{id}");
        }
    }
}

#[test]
fn an_entry_is_usable_exactly_when_it_configures_an_operator() {
    let catalog = Catalog::default();
    let usable: HashSet<&str> = catalog.usable_ids().into_iter().collect();
    for listing in catalog.directory().listings() {
        let made = catalog.operator(&listing.id).unwrap();
        assert_eq!(
            made.is_ok(),
            usable.contains(listing.id.as_str()),
            "{}",
            listing.id
        );
        if let (Err(error), Some(key)) = (made, &listing.missing_key) {
            let url = key.url.as_deref().unwrap_or_default();
            assert!(
                error.0.contains(&key.variable) && error.0.contains(url),
                "{error}"
            );
        }
    }
    assert!(usable.contains("mbta") && !usable.contains("muni"));
    assert_eq!(with_every_key().usable_ids().len(), built_in_ids().count());
}

#[test]
fn the_ids_of_the_first_release_work_with_the_variables_that_they_had() {
    let released = include_str!("../../../tests/dumps/0.1.0-catalog.txt");
    assert_eq!(released.lines().count(), 67);
    for line in released.lines() {
        let words = Vec::from_iter(line.split(' '));
        let environment = |name: &str| words.contains(&name).then(|| "k".into());
        let catalog = Catalog::new(Vec::new(), &environment);
        let operator = catalog.operator(words[0]).unwrap().unwrap();
        assert!(
            !operator.urls.is_empty() && operator.missing_gtfs_key.is_none(),
            "{line}"
        );
    }
}

#[test]
fn the_ids_of_0_2_0_work_with_the_variables_that_they_had() {
    let released = include_str!("../../../tests/dumps/0.2.0-catalog.txt");
    assert_eq!(released.lines().count(), 827);
    let mut ids_by_variables: HashMap<&str, Vec<&str>> = HashMap::new();
    for line in released.lines() {
        let (id, variables) = line.split_once(' ').unwrap_or((line, ""));
        ids_by_variables.entry(variables).or_default().push(id);
    }
    for (variables, ids) in ids_by_variables {
        let environment = |name: &str| {
            variables
                .split(' ')
                .any(|it| it == name)
                .then(|| "k".into())
        };
        let catalog = Catalog::new(Vec::new(), &environment);
        for id in ids {
            let operator = catalog.operator(id).expect(id).expect(id);
            assert!(operator.missing_gtfs_key.is_none(), "{id}");
            assert!(operator.missing_trip_key.is_none(), "{id}");
        }
    }
}

#[test]
fn entries_follow_their_operators_documents() {
    let catalog = with_every_key();
    let operator = |id| catalog.operator(id).unwrap().unwrap();
    for (id, name, value) in [
        ("tfnsw", "Authorization", "apikey k"),
        ("melbourne-trains", "KeyId", "k"),
        ("yarra-trams", "KeyId", "k"),
        ("auckland-transport", "Accept", "application/x-protobuf"),
        ("ruter", "ET-Client-Name", "linewatch-linewatch"),
        ("vy-express", "ET-Client-Name", "linewatch-linewatch"),
    ] {
        let operator = operator(id);
        let trips = operator.trip_updates.iter().map(|it| &it.headers);
        for headers in trips.chain([&operator.headers]) {
            assert_eq!(headers[name].expose(), value, "{id}");
        }
        assert!(operator.gtfs.iter().all(|it| it.headers.is_empty()), "{id}");
    }
    assert_eq!(operator("calgary-transit").hosts(), "data.calgary.ca");
    assert!(
        operator("capmetro").urls[0]
            .expose()
            .path()
            .contains("nusn-7fcn")
    );
    let [sl, skane] = ["sl", "skanetrafiken"].map(operator);
    assert_eq!(sl.interval, "120s".parse().unwrap());
    assert!(sl.budget.is_some() && sl.budget == skane.budget && sl.gtfs == skane.gtfs);
    assert_eq!(operator("nyc-bus").gtfs.len(), 6);
    assert_eq!(operator("ztp-krakow").gtfs.len(), 3);
    assert_eq!(operator("ruter").reading.language.as_deref(), Some("nb"));
    assert_eq!(operator("golden-gate-transit").agencies, ["GF", "GG"]);
    assert_eq!(operator("metro-istanbul").reading.format, Format::Json);
}

const THREE_KEYS: &str = r#"
url = "https://example.org/a"
key = { variable = "A", header = "Authorization", prefix = "Bearer" }
gtfs = "https://example.org/g"
gtfs_key = { variable = "G", query = "key" }
trip_updates = "https://example.org/t"
trip_key = { variable = "T", header = "Authorization", prefix = "Bearer" }
key_url = "https://example.org/keys"
"#;

#[test]
fn each_key_goes_only_with_its_own_kind_of_url() {
    let variables = [("A", "a"), ("G", "g"), ("T", "bearer t")];
    let config = load(&entry("own", THREE_KEYS), "", &variables).unwrap();
    let operator = config.catalog.operator("OWN").unwrap().unwrap();
    assert_eq!(operator.headers["Authorization"].expose(), "Bearer a");
    assert_eq!(
        operator.trip_updates[0].headers["Authorization"].expose(),
        "bearer t"
    );
    let timetable = &operator.gtfs[0];
    assert_eq!(
        timetable.location.url().unwrap().expose().query(),
        Some("key=g")
    );
    assert!(timetable.headers.is_empty());
    assert!(Arc::ptr_eq(
        &operator,
        &config.catalog.operator("own").unwrap().unwrap()
    ));
}

#[test]
fn alerts_work_without_the_other_keys_and_it_says_what_it_lacks() {
    let listed = "[[operators]]\nid = \"own\"\n";
    let variables = [("A", "a"), ("T", "t")];
    let config = load(&entry("own", THREE_KEYS), listed, &variables).unwrap();
    let operator = &config.operators[0];
    assert!(operator.gtfs.is_empty() && operator.trip_updates.is_empty());
    assert_eq!(operator.missing_trip_key, operator.missing_gtfs_key);
    let advice = "a key in G (from https://example.org/keys)";
    assert!(config.warnings().concat().contains(advice));

    let ride = "[[destinations]]\nid = \"d\"\nkind = \"console\"\n[[subscriptions]]\n\
                destination = \"d\"\noperator = \"own\"\nfrom = \"Elm\"\nto = \"Oak\"";
    let refused = load(
        &entry("own", THREE_KEYS),
        &format!("{listed}{ride}"),
        &variables,
    );
    assert!(refused.unwrap_err().contains(advice));
}

#[test]
fn an_entry_with_a_built_in_id_replaces_it_whole() {
    let released_form = "city = \"Elmton\"\ntimezone = \"UTC\"\nlanguage = \"en\"\n\
                         url = \"https://example.org/a\"";
    let catalog = load(&entry("VTA", released_form), "", &[]).unwrap().catalog;
    let operator = catalog.operator("vta").unwrap().unwrap();
    assert!(operator.gtfs.is_empty() && operator.agencies.is_empty() && operator.budget.is_none());
    assert_eq!(catalog.credit("vta"), None);
    assert_eq!(catalog.directory().listings().len(), built_in_ids().count());
    assert_eq!(catalog.directory().named("elmton")[0].name, "Own");
}

#[test]
fn the_configuration_overrides_an_entry_and_sizes_its_budget() {
    let listed = "[[operators]]\nid = \"vta\"\nagencies = []\ncredit = false\n\
                  budget = { name = \"511.org\", calls = 600, per = \"1h\" }";
    let config = load("", listed, &[("BAY_AREA_511_KEY", "k")]).unwrap();
    assert!(config.operators[0].agencies.is_empty() && config.credit("vta").is_none());
    assert_eq!(
        config.credit("ace").unwrap().text,
        "data provided by 511.org"
    );
    let on_demand = config.catalog.operator("muni").unwrap().unwrap();
    assert_eq!(on_demand.budget, config.operators[0].budget);
}

#[test]
fn each_mistake_in_a_file_of_entries_is_explained_with_its_line() {
    let url = "url = \"https://example.org/a\"";
    let with = |keys: &str| entry("own", &format!("{url}\n{keys}"));
    let budget = "budget = { name = \"b\", calls = 9, per = \"1h\" }";
    let other_budget = format!("{url}\n{}", budget.replace('9', "90"));
    for (entries, expected) in [
        (
            "[[operators]\n".to_owned(),
            "more.toml:1: this is not valid TOML",
        ),
        (
            with("cty = \"Elmton\""),
            "more.toml:5: operators[0].cty: unknown key; did you mean \"city\"",
        ),
        (
            with("timezone = \"Mars/Base\""),
            "more.toml:5: operators[0].timezone",
        ),
        (
            with("key = { variable = \"A\" }"),
            "either a `header` or a `query`",
        ),
        (
            with("key = { variable = \"a b\", query = \"k\" }"),
            "name of an environment variable",
        ),
        (
            with("gtfs_key = { variable = \"A\", query = \"k\" }"),
            "it goes with `gtfs`",
        ),
        (
            with("trip_updates = \"https://example.org/t\""),
            "read against a timetable",
        ),
        (with("format = \"json\""), "needs a `mapping`"),
        (
            with("format = \"rss\"\nmapping = { list = \".\", header = \"h\" }"),
            "goes only with",
        ),
        (with("") + &with(""), "\"own\" is used twice"),
        (
            with(budget) + &entry("other", &other_budget),
            "own has the budget \"b\" too",
        ),
        (
            entry("own", ""),
            "it needs a `url`, or `trip_updates` and a `gtfs`",
        ),
        (entry("a b", url), "an id is 1 to 64"),
    ] {
        let error = load(&entries, "", &[]).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}
