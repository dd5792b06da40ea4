//! Operators' own JSON, through a mapping and through the formats that are built in.

use serde_json::{Value, json};

use crate::support::captured_feeds;
use crate::support::prelude::*;
use crate::support::process::{Outcome, linewatch, linewatch_with_env};
use crate::support::scratch;

const BERLIN: &str = "timezone = 'Europe/Berlin'";

fn mapped(operator_keys: &str, mapping: &str, body: &Value) -> Outcome {
    let keys = format!("format = 'json'\n{operator_keys}");
    let feed = scratch::file("feed.json", body.to_string());
    Config::default()
        .operator_at("own", "http://127.0.0.1/", &keys)
        .table("[operators.mapping]", mapping)
        .command(&["check", &feed, "--operator", "own", "--json"])
}

fn built_in(body: &Value) -> Outcome {
    let feed = scratch::file("feed.json", body.to_string());
    linewatch(&["check", &feed, "--json"])
}

#[test]
fn a_mapping_finds_each_part_of_an_alert() {
    let mapping = "
        list = 'data.notices'
        id = 'ref'
        header = ['short', 'title']
        routes = 'lines.code'
        separator = ';'
        start = 'from'
        end = 'to'
        time_format = ['%d.%m.%Y %H:%M', '%d.%m.%Y']
        effect = 'kind'
        effects = { works = 'detour' }
        url = 'page'
        url_base = 'https://ferries.example'";
    let notice = json!({
        "ref": 7, "short": " ", "Title": "Pier closed", "lines": [{"code": "F1; F2"}, {"code": 3}],
        "from": "04.01.2027 08:30", "to": "05.01.2027", "kind": "Works", "page": "/7",
    });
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
    let unplaced = read("", json!({"title": "Late", "from": "2027-01-02T08:00"})).json();
    assert_eq!(unplaced["alerts"][0]["periods"], json!([]));
    assert_says(
        &unplaced["warnings"].to_string(),
        &["set the operator's `timezone`"],
    );
}

#[test]
fn an_optional_path_that_finds_nothing_in_any_alert_is_warned_of() {
    let mapping = "
        list = '.'
        header = 'title'
        id = 'ref'
        routes = 'line.code'
        start = 'frm'
        everywhere = 'all'";
    let warnings = |body: Value| mapped(BERLIN, mapping, &body).json()["warnings"].to_string();
    let found = warnings(json!([
        {"title": "Late", "lines": [{"code": "F1"}]},
        {"title": "Shut", "ref": 2, "all": false},
    ]));
    assert_says(
        &found,
        &["`routes` finds nothing at `line.code`", "at `frm`"],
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
    let report = built_in(&json!({"CTAAlerts": {"ErrorCode": "0", "Alert": alert}})).json();
    let read = &report["alerts"][0];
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
        let status = json!({
            "statusSeverity": 9, "reason": reason, "disruption": {"category": "RealTime"},
            "validityPeriods": [{"fromDate": from}],
        });
        let report = built_in(&json!([{"id": "central", "lineStatuses": [status]}])).json();
        report["alerts"][0]["id"].clone()
    };
    assert_eq!(id("Slow", "2027-01-04T08:00:00Z"), "central:live");
    assert_eq!(id("Very slow", "2027-01-04T08:05:00Z"), "central:live");
}

#[test]
fn wmata_line_codes_become_route_ids() {
    let incident = json!({"IncidentID": "A", "Description": "Slow", "LinesAffected": "RD; SV;"});
    let body = json!({"Incidents": [incident]});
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
        linewatch_with_env(&args, &[("WSDOT_ACCESS_CODE", "unused-code")])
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
