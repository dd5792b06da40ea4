//! The catalog, through the commands that contact no operator.

use crate::support::process::{Process, linewatch};
use crate::support::scratch;

#[test]
fn a_city_finds_its_operators_in_any_letter_case_and_without_accents() {
    let boston = linewatch(&["operators", "BOSTON"]).success();
    assert!(
        boston.contains("id = \"mbta\"") && !boston.contains("Chicago"),
        "{boston}"
    );
    assert!(
        linewatch(&["operators", "malmo"])
            .success()
            .contains("skanetrafiken")
    );
    assert!(
        linewatch(&["operators", "san", "francisco"])
            .success()
            .contains("BAY_AREA_511_KEY")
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
    let file = scratch::file("linewatch.toml", "[[operators]]\nid = \"muni\"\n");
    let args = ["validate", "--config", &file];
    linewatch(&args).assert_failure(2, &["linewatch.toml:2", "BAY_AREA_511_KEY"]);

    let variables = [(
        "BAY_AREA_511_KEY_FILE".to_owned(),
        scratch::file("key", "hunter2\n"),
    )];
    let output = Process::spawn(&args, &variables).finish().success();
    assert!(
        output.contains("api.511.org") && !output.contains("hunter2"),
        "{output}"
    );
}
