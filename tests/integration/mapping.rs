//! Operators' own JSON, through a mapping and through the formats that are built in.

use serde_json::{Value, json};

use crate::support::captured_feeds;
use crate::support::process::{Outcome, Process, linewatch};
use crate::support::scratch;

const BERLIN: &str = "timezone = 'Europe/Berlin'";

fn mapped(operator_keys: &str, mapping: &str, body: &Value) -> Outcome {
    let operator = "[[operators]]\nid = 'own'\nurl = 'http://127.0.0.1/'\nformat = 'json'";
    let config = scratch::file(
        "linewatch.toml",
        format!("{operator}\n{operator_keys}\n[operators.mapping]\n{mapping}"),
    );
    let feed = scratch::file("feed.json", body.to_string());
    linewatch(&[
        "check",
        &feed,
        "--config",
        &config,
        "--operator",
        "own",
        "--json",
    ])
}

fn built_in(body: &Value) -> Outcome {
    linewatch(&[
        "check",
        &scratch::file("feed.json", body.to_string()),
        "--json",
    ])
}

#[test]
fn a_mapping_finds_each_part_of_an_alert() {
    let mapping =
        "list = 'data.notices'\nid = 'ref'\nheader = ['short', 'title']\nroutes = 'lines.code'\nseparator = ';'
        start = 'from'\nend = 'to'\ntime_format = ['%d.%m.%Y %H:%M', '%d.%m.%Y']\neffect = 'kind'
        effects = { works = 'detour' }\nurl = 'page'\nurl_base = 'https://ferries.example'";
    let notice = json!({"ref": 7, "short": " ", "Title": "Pier closed", "lines": [{"code": "F1; F2"}, {"code": 3}],
        "from": "04.01.2027 08:30", "to": "05.01.2027", "kind": "Works", "page": "/7"});
    let alert =
        mapped(BERLIN, mapping, &json!({"data": {"notices": [notice]}})).json()["alerts"][0].take();
    assert_eq!(
        [&alert["id"], &alert["header"], &alert["effect"]],
        ["7", "Pier closed", "detour"]
    );
    assert_eq!(alert["url"], "https://ferries.example/7");
    assert_eq!(alert["routes"], json!(["3", "F1", "F2"]));
    assert_eq!(
        alert["periods"],
        json!([{"start": "2027-01-04T07:30:00Z", "end": "2027-01-05T23:00:00Z"}])
    );
}

#[test]
fn only_an_empty_list_means_that_all_is_well() {
    let read = |body| {
        mapped(
            "",
            "list = 'notices'\nheader = 'title'\nerror = 'problem'",
            &body,
        )
    };
    assert_eq!(
        read(json!({"notices": [], "problem": 0})).json()["alerts"],
        json!([])
    );
    for body in [json!({}), json!({"notices": null}), json!({"notices": {}})] {
        read(body).assert_failure(1, &["no list at `notices`"]);
    }
    read(json!({"notices": [], "problem": "Database down"})).assert_failure(1, &["Database down"]);
}

#[test]
fn a_mapping_that_does_not_fit_says_what_to_change() {
    let read = |keys, entry| {
        mapped(
            keys,
            "list = '.'\nheader = 'title'\nstart = 'from'",
            &json!([entry]),
        )
    };
    read(BERLIN, json!({"name": "Late"})).assert_failure(1, &["no text at `title`"]);
    read(BERLIN, json!({"title": "Late", "from": "01/02/2027"}))
        .assert_failure(1, &["`from`", "time_format"]);
    read("", json!({"title": "Late", "from": "2027-01-02T08:00"})).assert_failure(1, &["timezone"]);
}

#[test]
fn an_optional_path_that_finds_nothing_in_any_alert_is_warned_of() {
    let mapping = "list = '.'\nheader = 'title'\nid = 'ref'\nroutes = 'line.code'\nstart = 'frm'\neverywhere = 'all'";
    let warnings = |body: Value| mapped(BERLIN, mapping, &body).json()["warnings"].to_string();
    let found = warnings(
        json!([{"title": "Late", "lines": [{"code": "F1"}]}, {"title": "Shut", "ref": 2, "all": false}]),
    );
    assert!(
        found.contains("`routes` finds nothing at `line.code`") && found.contains("at `frm`"),
        "{found}"
    );
    assert_eq!(found.matches("finds nothing").count(), 2, "{found}");
    assert_eq!(warnings(json!([])), "[]");
}

#[test]
fn mistakes_in_a_mapping_are_named() {
    for (line, cause) in [
        ("rotes = 'a'", "rotes"),
        ("id = 'a[0]'", "not a path"),
        ("time_format = 'dd.MM.yyyy'", "not a time format"),
    ] {
        mapped(
            "",
            &format!("list = '.'\nheader = 'title'\n{line}"),
            &json!([]),
        )
        .assert_failure(2, &[cause]);
    }
}

#[test]
fn cta_is_read_in_chicago_time_and_its_codes_are_told_apart() {
    let alert = json!({"AlertId": "1", "Headline": "Late", "EventEnd": "2027-01-04",
        "ImpactedService": {"Service": {"ServiceType": "R", "ServiceId": "Red"}}});
    let read = built_in(&json!({"CTAAlerts": {"ErrorCode": "0", "Alert": alert}})).json()["alerts"]
        [0]
    .take();
    assert_eq!(
        [&read["routes"][0], &read["periods"][0]["end"]],
        ["Red", "2027-01-05T06:00:00Z"]
    );
    assert_eq!(
        built_in(&json!({"CTAAlerts": {"ErrorCode": "25"}})).json()["alerts"],
        json!([])
    );
    built_in(&json!({"CTAAlerts": {"ErrorCode": ["900"], "ErrorMessage": "Broken"}}))
        .assert_failure(1, &["Broken"]);
    built_in(&json!({"CTAAlerts": {}})).assert_failure(1, &["CTAAlerts.Alert"]);
}

#[test]
fn a_live_tfl_incident_keeps_its_id_as_its_times_and_words_move() {
    let id = |reason: &str, from: &str| {
        let status = json!({"statusSeverity": 9, "reason": reason, "disruption": {"category": "RealTime"},
            "validityPeriods": [{"fromDate": from}]});
        built_in(&json!([{"id": "central", "lineStatuses": [status]}])).json()["alerts"][0]["id"]
            .take()
    };
    assert_eq!(
        [
            id("Slow", "2027-01-04T08:00:00Z"),
            id("Very slow", "2027-01-04T08:05:00Z")
        ],
        ["central:live"; 2]
    );
}

#[test]
fn wmata_line_codes_become_route_ids() {
    let body = json!({"Incidents": [{"IncidentID": "A", "Description": "Slow", "LinesAffected": "RD; SV;"}]});
    assert_eq!(
        built_in(&body).json()["alerts"][0]["routes"],
        json!(["RED", "SILVER"])
    );
}

#[test]
#[ignore = "needs the captured feeds in LINEWATCH_SHARED"]
fn the_example_configurations_read_captured_feeds() {
    let feeds = captured_feeds();
    let check = |operator: &str, file: &str| {
        let config = format!(
            "{}/config/examples/{operator}.toml",
            env!("CARGO_MANIFEST_DIR")
        );
        let capture = feeds.join(file);
        let args = [
            "check",
            capture.to_str().unwrap(),
            "--config",
            &config,
            "--operator",
            operator,
            "--json",
        ];
        Process::spawn(
            &args,
            &[("WSDOT_ACCESS_CODE".to_owned(), "unused-code".to_owned())],
        )
        .finish()
    };
    for (operator, file, count) in [
        (
            "deutsche-bahn",
            "db-json/verkehrsmeldungen-2025-10-20.json",
            21,
        ),
        (
            "washington-state-ferries",
            "wsf-json/schedule-alerts-2026-07-24.json",
            9,
        ),
    ] {
        let report = check(operator, file).json();
        assert_eq!(report["alerts"].as_array().unwrap().len(), count, "{file}");
        assert!(
            report["alerts"][0]["periods"][0]["start"].is_string(),
            "{file}"
        );
    }
    check("deutsche-bahn", "db-json/empty-object-glitch.json")
        .assert_failure(1, &["no list at `disruptions`"]);
}
