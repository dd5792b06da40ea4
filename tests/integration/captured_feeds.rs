//! `linewatch check` on feeds captured from real operators.
//!
//! Their licences keep them out of this repository. Set `LINEWATCH_SHARED` to a folder that has
//! them under `feeds/`, with a `feeds/SOURCES.tsv` whose `file` and `alerts` columns give each
//! one's count.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;

use crate::support::captured_feeds;
use crate::support::process::linewatch;

/// Each folder, and the format that its files must be recognised as.
const FOLDERS: [(&str, &str); 11] = [
    ("gtfs-rt", "gtfs-rt"),
    ("gtfs-rt-json", "gtfs-rt"),
    ("siri-sx", "siri-sx"),
    ("siri-json", "siri-gm"),
    ("rss", "rss"),
    ("cta-json", "cta"),
    ("tfl-json", "tfl"),
    ("wmata-json", "wmata"),
    ("bart-xml", "bart"),
    ("bart-json", "bart"),
    ("broken", ""),
];

/// What the refusal must say, for a file with this in its name.
const REFUSALS: [(&str, &str); 5] = [
    (".asciipb", "text format"),
    ("access-denied", "an HTML page titled Access Denied"),
    (".html", "an HTML page titled"),
    ("/truncated", "cut off"),
    ("/error", "the operator reports an error"),
];

#[test]
#[ignore = "needs the captured feeds in LINEWATCH_SHARED"]
fn every_capture_is_read_with_the_right_count_or_refused_with_its_cause() {
    let feeds = captured_feeds();
    let counts = listed_counts(&feeds);

    for (folder, format) in FOLDERS {
        for entry in fs::read_dir(feeds.join(folder)).unwrap() {
            let path = entry.unwrap().path();
            let name = path.strip_prefix(&feeds).unwrap().to_str().unwrap();
            let outcome = linewatch(&["check", path.to_str().unwrap(), "--json"]);
            if let Some((_, cause)) = REFUSALS.iter().find(|(mark, _)| name.contains(mark)) {
                outcome.assert_failure(1, &[cause]);
                continue;
            }

            let report = outcome.json();
            assert_eq!(report["format"], format, "the format of {name}");
            let alerts = report["alerts"].as_array().unwrap();
            let body = fs::read(&path).unwrap();
            let for_staff = String::from_utf8_lossy(&body)
                .matches("Audience>staff<")
                .count();
            let listed = alerts.len() + for_staff;
            assert_eq!(listed.to_string(), counts[name], "alerts in {name}");
            let mut ids = HashSet::new();
            for alert in alerts {
                let id = alert["id"].as_str().unwrap();
                let header = alert["header"].as_str().unwrap();
                assert!(ids.insert(id), "the id {id} twice in {name}");
                assert!(!header.trim().is_empty(), "no header for {id} in {name}");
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
