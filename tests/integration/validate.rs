//! `linewatch validate`, and how a bad configuration is refused.

use crate::support::prelude::*;
use crate::support::process::{Outcome, linewatch};
use crate::support::scratch;

const GOOD: &str = r#"[[operators]]
id = "metro"
url = "http://127.0.0.1/alerts.pb"
interval = "30s"

[[destinations]]
id = "commuters"
kind = "slack-webhook"
url = "http://127.0.0.1/services/${HOOK_KEY}"

[[subscriptions]]
destination = "commuters"
operator = "metro"
routes = ["Red"]
"#;

fn validate(text: &str) -> Outcome {
    Config::from_text(text)
        .env("HOOK_KEY", SECRET)
        .command(&["validate"])
}

#[test]
fn a_good_file_is_summed_up_without_its_secrets() {
    let summary = validate(GOOD).success();
    assert_says(&summary, &["metro", "commuters", "Red"]);
    assert_lacks(&summary, &[SECRET]);
}

#[test]
fn the_data_folder_is_named_before_the_first_run() {
    let state = scratch::folder().display().to_string();
    let config = Config::from_text(GOOD)
        .env("HOOK_KEY", SECRET)
        .env("XDG_STATE_HOME", &state);
    let expected = format!("Its data folder will be {state}/linewatch,");
    assert_says(&config.command(&["validate"]).success(), &[&expected]);
}

#[test]
fn a_mistake_is_refused_with_its_place_and_the_likely_fix() {
    let mistakes: [(&str, &str, &[&str]); 6] = [
        (
            "interval =",
            "intervall =",
            &["linewatch.toml:4", "intervall", "did you mean"],
        ),
        ("\"30s\"", "\"soon\"", &["linewatch.toml:4", "interval"]),
        ("\"30s\"", "\"30s", &["linewatch.toml:4"]),
        (
            "\"slack-webhook\"",
            "\"slack-webhok\"",
            &["linewatch.toml:8", "did you mean", "slack-webhook"],
        ),
        ("HOOK_KEY", "UNSET_KEY", &["linewatch.toml:9", "UNSET_KEY"]),
        (
            "operator = \"metro\"",
            "operator = \"metor\"",
            &["linewatch.toml:13", "metor", "did you mean", "metro"],
        ),
    ];
    for (right, wrong, expected) in mistakes {
        validate(&GOOD.replace(right, wrong)).assert_failure(2, expected);
    }
}

#[test]
fn the_service_does_not_start_on_a_bad_or_missing_file() {
    let file = scratch::file("linewatch.toml", "[server]\nlisen = \"127.0.0.1:0\"\n");
    linewatch(&["run", "--config", &file])
        .assert_failure(2, &["linewatch.toml:2", "lisen", "did you mean"]);
    linewatch(&["run", "--config", "absent.toml"]).assert_failure(2, &["absent.toml"]);
}

#[test]
fn the_configuration_that_comes_with_the_project_is_valid_with_no_keys() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/config/linewatch.toml");
    linewatch(&["validate", "--config", file]).success();
}

#[test]
fn a_subscription_whose_windows_are_all_past_is_valid_with_a_warning() {
    let summary =
        |when: &str| validate(&format!("{GOOD}when = [{when}]\ntimezone = 'UTC'\n")).success();
    assert_says(
        &summary("'2020-01-09 10:00-14:00'"),
        &["is in the past: 2020-01-09 10:00-14:00"],
    );
    assert_lacks(
        &summary("'2020-01-09 10:00-14:00', 'weekends'"),
        &["warning"],
    );
}
