//! `linewatch check` on feeds captured from real operators.
//!
//! Their licences keep them out of this repository. Set `LINEWATCH_SHARED` to a folder that has them under `feeds/`,
//! with a `feeds/SOURCES.tsv` whose `file` and `alerts` columns give each one's count.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;

use crate::support::captured_feeds;
use crate::support::process::linewatch;

const FOLDERS: [&str; 2] = ["gtfs-rt", "gtfs-rt-json"];

#[test]
#[ignore = "needs the captured feeds in LINEWATCH_SHARED"]
fn every_captured_feed_is_read_with_the_right_count() {
    let feeds = captured_feeds();
    let counts = listed_counts(&feeds);

    for folder in FOLDERS {
        for entry in fs::read_dir(feeds.join(folder)).unwrap() {
            let path = entry.unwrap().path();
            let name = path.strip_prefix(&feeds).unwrap().to_str().unwrap();
            let outcome = linewatch(&["check", path.to_str().unwrap(), "--json"]);
            if name.ends_with(".asciipb") {
                outcome.assert_failure(1, &["text format"]);
                continue;
            }

            let report = outcome.json();
            let alerts = report["alerts"].as_array().unwrap();
            assert_eq!(
                Some(&alerts.len().to_string()),
                counts.get(name),
                "alerts in {name}"
            );
            let ids: HashSet<&str> = alerts
                .iter()
                .map(|alert| alert["id"].as_str().unwrap())
                .collect();
            assert_eq!(ids.len(), alerts.len(), "distinct ids in {name}");
            for alert in alerts {
                assert!(
                    !alert["header"].as_str().unwrap().trim().is_empty(),
                    "a blank header in {name}: {alert}"
                );
            }
        }
    }
}

fn listed_counts(feeds: &Path) -> HashMap<String, String> {
    let table = fs::read_to_string(feeds.join("SOURCES.tsv")).unwrap();
    let mut rows = table
        .lines()
        .map(|line| line.split('\t').collect::<Vec<_>>());
    let headings = rows.next().unwrap();
    let [file, alerts] = ["file", "alerts"].map(|name| {
        headings
            .iter()
            .position(|heading| *heading == name)
            .unwrap()
    });
    rows.filter_map(|row| Some((row.get(file)?.to_string(), row.get(alerts)?.to_string())))
        .collect()
}
