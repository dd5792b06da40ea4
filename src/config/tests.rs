use std::path::Path;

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
