use std::path::Path;

use linewatch_core::transit::{Network, Route};
use serde_json::json;

use super::*;

const OPERATOR: &str =
    "[[operators]]\nid = \"metro\"\nurl = \"https://example.org/alerts?key=${KEY}\"\n";

fn read(more: &str) -> Result<Config, String> {
    let environment = |name: &str| (name == "KEY").then(|| "hunter2".to_owned());
    parse(
        &format!("{OPERATOR}{more}"),
        Path::new("dir/linewatch.toml"),
        &environment,
    )
    .map_err(|error| error.to_string())
}

#[test]
fn variables_are_expanded_and_never_shown() {
    let config = read("").unwrap();
    assert_eq!(
        config.operators[0].urls[0].expose().query(),
        Some("key=hunter2")
    );
    assert!(!format!("{config:?}").contains("hunter2"));
}

#[test]
fn a_doubled_dollar_keeps_the_braces_as_they_are() {
    let config = read("name = \"$${KEY} ${KEY} $$5 $${\"").unwrap();
    assert_eq!(config.operators[0].name, "${KEY} hunter2 $$5 ${");
}

#[test]
fn each_mistake_is_placed_and_explained() {
    let destination = "[[destinations]]\nid = \"desk\"\n";
    for (more, expected) in [
        (
            "intervall = \"5s\"",
            "dir/linewatch.toml:4: operators[0].intervall: unknown key; \
             did you mean \"interval\" or \"trip_interval\"?",
        ),
        (
            "interval = 60",
            ":4: operators[0].interval: 60 has no unit; write \"60s\"",
        ),
        (
            "interval = \"200ms\"",
            ":4: operators[0].interval: it must be 1s or more",
        ),
        (
            "timezone = \"Europe/Pariss\"",
            "did you mean \"Europe/Paris\"",
        ),
        (
            "name = \"${NAME}\"",
            ":4: operators[0].name: the environment variable NAME is not set",
        ),
        ("name = “Metro”", "use straight quotes"),
        ("name =\u{a0}\"Metro\"", "no-break space"),
        ("n\0a\0m\0e\0 \0=\0 \0x\0\r\0\n\0", "save the file as UTF-8"),
        (r#"gtfs = "C:\Users\me\gtfs.zip""#, "in single quotes"),
        (r#"gtfs = "D:\gtfs.zip""#, "in single quotes"),
        ("```", "remove the lines that start with ```"),
        (
            "headers = \"${KEY}\"",
            ":4: operators[0].headers: it must be a table of keys",
        ),
        (OPERATOR, ":5: operators[1].id: \"metro\" is used twice"),
        (
            &format!("{destination}kind = \"slack\"\nchannel = \"C1\""),
            "needs `bot_token`",
        ),
        (
            &format!(
                "{destination}kind = \"teams-webhook\"\nurl = \"https://a.webhook.office.com/x\""
            ),
            "Workflow",
        ),
        (
            &format!("{destination}kind = \"console\"\nchannel = \"C1\""),
            "takes no `channel`",
        ),
    ] {
        let error = read(more).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_size_counts_in_the_unit_that_it_names() {
    let bytes = |written: &str| Size::try_from(written.to_owned()).map(|size| size.0);
    for (written, expected) in [
        ("512KiB", 512 << 10),
        ("32MiB", 32 << 20),
        (" +2\u{a0}gib\n", 2 << 30),
        ("5kB", 5_000),
        ("5 MB", 5_000_000),
        ("5mb", 5_000_000),
    ] {
        assert_eq!(bytes(written), Ok(expected), "{written}");
    }
    for written in ["", "32", "0MiB", "-1MiB", "lots", "99999999999999GiB"] {
        assert!(bytes(written).is_err(), "{written}");
    }
    assert_eq!(Size::default().to_string(), "32 MiB");
    assert_eq!(Size(3 << 19).to_string(), "1.5 MiB");
}

#[test]
fn a_fault_names_the_key_to_correct_even_when_it_is_missing() {
    for (keys, expected) in [
        (json!({"id": "desk"}), "kind"),
        (json!({"id": "desk", "kind": "webhook"}), "url"),
        (json!({"id": "desk", "kind": "slack"}), "channel"),
        (json!({"id": "a desk", "kind": "console"}), "id"),
    ] {
        let fault = DestinationConfig::from_json(keys).unwrap_err();
        assert_eq!(fault.key().as_deref(), Some(expected));
    }
}

#[test]
fn a_subscription_is_the_same_however_it_is_spelt() {
    let id = |when: &str| {
        let tables = format!(
            "[[destinations]]\nid = 'd'\nkind = 'console'\n\
             [[subscriptions]]\ndestination = 'd'\noperator = 'metro'\nwhen = ['{when}']\n\
             timezone = 'UTC'"
        );
        read(&tables).unwrap().subscriptions.remove(0).content_key()
    };
    assert_eq!(id("weekdays 7am-9am"), id("mon-fri 07:00-09:00"));
    assert_ne!(id("weekdays 7am-9am"), id("mon-fri 07:00-09:30"));
}

#[test]
fn a_backslash_is_not_blamed_for_another_mistake() {
    let error = read(r"gtfs 'C:\gtfs.zip'").unwrap_err();
    assert!(
        error.contains("not valid TOML") && !error.contains("single quotes"),
        "{error}"
    );
}

const DESK: &str = "[[destinations]]\nid = 'd'\nkind = 'console'\n";

fn subscription(keys: &str) -> String {
    format!("[[subscriptions]]\ndestination = 'd'\noperator = 'metro'\ntimezone = 'UTC'\n{keys}\n")
}

#[test]
fn an_hour_with_one_digit_is_stored_as_one_with_two() {
    for (key, short, long, stored) in [
        ("report_at", "7:15", "07:15", "07:15:00"),
        ("briefing_at", "0:05:30", "00:05:30", "00:05:30"),
        (
            "paused_until",
            "2027-01-11 7:15",
            "2027-01-11T07:15",
            "2027-01-11T07:15",
        ),
    ] {
        let [short, long] = [short, long].map(|value| {
            let table = subscription(&format!("{key} = '{value}'"));
            read(&format!("{DESK}{table}"))
                .unwrap()
                .subscriptions
                .remove(0)
        });
        assert_eq!(json!(short)[key], stored);
        assert_eq!(short.content_key(), long.content_key());
    }
}

#[test]
fn a_value_in_the_wrong_form_is_given_the_right_one() {
    let time = "it must be a time on the 24-hour clock; write \"7:15\" or \"17:30\"";
    let date = "it must be a date; write \"2027-01-11\" or \"2027-01-11T14:30\"";
    for (key, value, expected) in [
        ("report_at", "'7:15pm'", time),
        ("report_at", "'7:5'", time),
        ("briefing_at", "'25:00'", time),
        ("paused_until", "'11/01/2027'", date),
        (
            "direction",
            "'0'",
            "it must be a whole number, without quotes",
        ),
        ("direction", "-1", "the number is out of range"),
    ] {
        let table = subscription(&format!("{key} = {value}"));
        let error = read(&format!("{DESK}{table}")).unwrap_err();
        assert_eq!(
            error,
            format!("dir/linewatch.toml:11: subscriptions[0].{key}: {expected}")
        );
    }
}

/// What follows `OPERATOR`: 1,200 subscriptions, of which the 1,100th has `keys`, and the line on
/// which those end. The second repeats the first, and other tables lie between them all.
fn long_file(keys: &str) -> (String, usize) {
    let mut text = DESK.to_owned();
    let mut line = 0;
    for number in 1..=1200 {
        text += &format!("[[destinations]]\nid = 'd{number}'\nkind = 'console'\n");
        if number == 1100 {
            text += &subscription(keys);
            line = OPERATOR.lines().count() + text.lines().count();
        } else {
            text += &subscription(&format!("name = 'ride {}'", number.max(2)));
        }
    }
    (text, line)
}

#[test]
fn a_mistake_far_into_a_long_file_has_its_own_index_and_line() {
    for (keys, expected) in [
        (
            "rutes = ['Red']",
            "subscriptions[1099].rutes: unknown key; did you mean \"routes\"",
        ),
        (
            "lead = '25h'",
            "subscriptions[1099].lead: it must be under 24h",
        ),
        (
            "[[subscriptions.legs]]\n[[subscriptions.legs]]\noperator = 'metor'",
            "subscriptions[1099].legs[1].operator: no [[operators]] table",
        ),
        (
            "routes ['Red']",
            "this is not valid TOML: key with no value",
        ),
        ("name = \"work", "this is not valid TOML"),
    ] {
        let (text, line) = long_file(keys);
        for text in [text.replace('\n', "\r\n"), text] {
            let error = read(&text).unwrap_err();
            assert!(
                error.starts_with(&format!("dir/linewatch.toml:{line}: {expected}")),
                "{line}: {error}"
            );
        }
    }
}

#[test]
fn an_open_bracket_far_into_a_long_file_does_not_hide_the_tables_after_it() {
    let (text, _) = long_file("routes = ['Red'");
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text + "[database]\nurl = 'postgres:///other'\n").unwrap();
    let error = load_part(file.path(), Part::Database).unwrap_err();
    assert!(error.to_string().contains("not valid TOML"), "{error}");
}

#[test]
fn a_name_that_the_timetable_lacks_has_its_index_and_its_line_until_the_file_changes() {
    let mut network = Network::default();
    network.routes.insert("Red".to_owned(), Route::default());
    let file = tempfile::NamedTempFile::new().unwrap();
    let name = file.path().display();
    for (keys, key) in [
        ("routes = ['Rde']", "routes"),
        (
            "[[subscriptions.legs]]\n[[subscriptions.legs]]\nroutes = ['Rde']",
            "legs[1].routes",
        ),
    ] {
        let (text, line) = long_file(keys);
        let source = format!("{OPERATOR}{text}").replace("${KEY}", "");
        std::fs::write(file.path(), &source).unwrap();
        let config = parse(&source, file.path(), &|_| None).unwrap();
        let assert_placed = |place: String| {
            let problems = config.name_problems("metro", &network);
            let start = format!("{place}: subscriptions[1099].{key}: there is no route \"Rde\"");
            assert!(
                matches!(&problems[..], [only] if only.starts_with(&start)),
                "{start}: {problems:?}"
            );
        };
        assert_placed(format!("{name}:{line}"));
        std::fs::write(file.path(), format!("\n{source}")).unwrap();
        assert_placed(name.to_string());
    }
}
