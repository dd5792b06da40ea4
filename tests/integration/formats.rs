//! `linewatch check` on captures in the formats other than GTFS-Realtime. See `captured_feeds` for where they are.

use std::fs;

use crate::support::captured_feeds;
use crate::support::process::linewatch;

/// Each folder, and the format that its files must be recognised as.
const FOLDERS: [(&str, &str); 8] = [
    ("siri-sx", "siri-sx"),
    ("rss", "rss"),
    ("cta-json", "cta"),
    ("tfl-json", "tfl"),
    ("wmata-json", "wmata"),
    ("bart-xml", "bart"),
    ("bart-json", "bart"),
    ("broken", ""),
];

/// What the refusal must say, if the file's name marks it as an error.
fn cause(name: &str) -> Option<&'static str> {
    let causes = [
        ("access-denied", "an HTML page titled Access Denied"),
        (".html", "an HTML page titled"),
        ("/truncated", "cut off"),
        ("/error", "the operator reports an error"),
    ];
    causes
        .into_iter()
        .find(|(mark, _)| name.contains(mark))
        .map(|(_, cause)| cause)
}

#[test]
#[ignore = "needs the captured feeds in LINEWATCH_SHARED"]
fn every_capture_is_read_with_the_right_count_or_refused_with_its_cause() {
    let feeds = captured_feeds();
    let table = fs::read_to_string(feeds.join("SOURCES.tsv")).unwrap();
    let rows: Vec<Vec<&str>> = table
        .lines()
        .map(|line| line.split('\t').collect())
        .collect();
    let [file, alerts] =
        ["file", "alerts"].map(|name| rows[0].iter().position(|heading| *heading == name).unwrap());

    for (folder, format) in FOLDERS {
        for entry in fs::read_dir(feeds.join(folder)).unwrap() {
            let path = entry.unwrap().path();
            let name = path.strip_prefix(&feeds).unwrap().to_str().unwrap();
            let outcome = linewatch(&["check", path.to_str().unwrap(), "--json"]);
            if let Some(cause) = cause(name) {
                outcome.assert_failure(1, &[cause]);
                continue;
            }
            let report = outcome.json();
            let listed = rows.iter().find(|row| row[file] == name).unwrap()[alerts];
            assert_eq!(report["format"], format, "the format of {name}");
            assert_eq!(
                report["alerts"].as_array().unwrap().len().to_string(),
                listed,
                "alerts in {name}"
            );
        }
    }
}
