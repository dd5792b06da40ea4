//! The catalog, through the commands that contact no operator.

use crate::support::prelude::*;
use crate::support::process::linewatch;
use crate::support::scratch;

#[test]
fn a_city_finds_its_operators_in_any_letter_case_and_without_accents() {
    let boston = linewatch(&["operators", "BOSTON"]).success();
    assert_says(&boston, &["id = \"mbta\""]);
    assert_lacks(&boston, &["Chicago"]);
    assert_says(
        &linewatch(&["operators", "malmo"]).success(),
        &["skanetrafiken"],
    );
    assert_says(
        &linewatch(&["operators", "san", "francisco"]).success(),
        &["BAY_AREA_511_KEY"],
    );
    assert!(linewatch(&["operators"]).success().lines().count() > 60);
}

#[test]
fn a_search_that_finds_nothing_says_what_to_do() {
    linewatch(&["operators", "mtba"])
        .assert_failure(1, &["did you mean \"mbta\"", "docs/operators.md"]);
}

#[test]
fn a_missing_key_is_named_and_can_come_from_a_file() {
    let config = Config::from_text("[[operators]]\nid = \"muni\"\n");
    config
        .command(&["validate"])
        .assert_failure(2, &["linewatch.toml:2", "BAY_AREA_511_KEY"]);

    let config = config.env("BAY_AREA_511_KEY_FILE", &scratch::file("key", "hunter2\n"));
    let output = config.command(&["validate"]).success();
    assert_says(&output, &["api.511.org"]);
    assert_lacks(&output, &["hunter2"]);
}
