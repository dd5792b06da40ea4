//! `late` and `taking` in the file and the API.

use serde_json::{Value, json};

use crate::support::prelude::*;

#[test]
fn validate_shows_late_and_warns_where_it_does_nothing() {
    let feed = Feed::start(&[]);
    let validated = |late: &str| {
        Config::fresh()
            .operator("metro", &feed)
            .destination("me", "console", "")
            .subscribe_with("me", "metro", &format!("routes = [\"Red\"]\nlate = {late}"))
            .command(&["validate"])
            .success()
    };
    assert_says(
        &validated("'5m'"),
        &["told if 5m late", "`late` does nothing"],
    );
    let off = validated("'off'");
    assert_says(&off, &["not told of late trains"]);
    assert_lacks(&off, &["does nothing"]);
}

#[test]
fn the_api_keeps_changes_and_resets_late_and_taking() {
    let feed = Feed::start(&[]);
    let config = Config::fresh()
        .with_admin_token()
        .operator("metro", &feed)
        .destination("desk", "console", "");
    let service = Service::start(&config);
    service.wait_for_status("/api/v1/operators/metro", 200);
    let keys = json!({
        "destination": "desk", "operator": "metro", "when": ["weekdays 7:42"], "timezone": "UTC",
        "late": "300s",
    });
    let created = service.admin("POST /subscriptions", keys, 201);
    assert_eq!(created["late"], "5m");
    let path = format!("PATCH /subscriptions/{}", created["id"].as_str().unwrap());
    let patch = |keys: Value, status| service.admin(&path, keys, status);

    let patched = patch(json!({"taking": ["2027-01-04 7:57"]}), 200);
    assert_eq!(patched["taking"], json!(["2027-01-04 07:57"]));
    assert_eq!(patched["late"], "5m");
    assert_eq!(patch(json!({"late": "off"}), 200)["late"], "off");
    assert_eq!(patch(json!({"late": null}), 200)["late"], Value::Null);
    for (key, value) in [
        ("late", json!("4h")),
        ("late", json!(10)),
        ("taking", json!(["7:57"])),
        ("taking", json!(["back 2027-01-04 18:10"])),
    ] {
        let problem = patch(json!({key: value}), 422);
        assert_says(problem["field"].as_str().unwrap(), &[key]);
    }
}
