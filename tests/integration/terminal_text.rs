//! Text from people, feeds and the database cannot drive a terminal or forge a line.

use serde_json::json;

use crate::support::prelude::*;

const COMMANDS: [&str; 6] = ["\x1b[2J", "\n", "\r", "\u{9b}", "\u{202e}", "\u{2066}"];
const HOSTILE: &str = "a\x1b[2J\r\u{9b}\u{202e}\u{2028}\nFORGED";

#[track_caller]
fn assert_harmless(printed: &str) {
    assert_says(printed, &["FORGED"]);
    assert_lacks(
        printed,
        &["\x1b", "\r", "\u{9b}", "\u{202e}", "\u{2028}", "\nFORGED"],
    );
}

fn start(feed: &Feed) -> Service {
    let service = Service::start(&Config::fresh().with_admin_token().operator("metro", feed));
    service.wait_for_status("/api/v1/operators/metro", 200);
    service.admin(
        "POST /destinations",
        json!({"id": "a", "kind": "console"}),
        201,
    );
    service
}

#[test]
fn the_api_refuses_it_and_names_the_field() {
    let feed = Feed::start(&[]);
    let service = start(&feed);
    let plain = json!({"destination": "a", "operator": "metro", "exclude": ["אב\u{200f}"]});
    let created = service.admin("POST /subscriptions", &plain, 201);
    let patch = format!("PATCH /subscriptions/{}", created["id"].as_str().unwrap());

    for text in COMMANDS.map(|command| format!("a{command}b")) {
        let fields = json!({
            "routes": [text], "stops": [text], "exclude": [text], "mute": [text],
            "from": text, "to": text, "name": text,
        });
        for (field, value) in fields.as_object().unwrap() {
            let mut body = plain.clone();
            body[field] = value.clone();
            for (request, body) in [
                ("POST /subscriptions", body),
                (&patch, json!({field: value})),
            ] {
                let problem = service.admin(request, body, 422);
                assert_eq!(problem["field"], *field);
                assert_says(problem["detail"].as_str().unwrap(), &["line"]);
            }
        }
        for kind in ["slack", "teams"] {
            let body = json!({"id": "b", "kind": kind, "channel": text});
            assert_eq!(
                service.admin("POST /destinations", body, 422)["field"],
                "channel"
            );
        }
    }
}

#[test]
fn the_file_is_refused_too() {
    let feed = Feed::start(&[]);
    let config = Config::fresh()
        .operator("metro", &feed)
        .destination("a", "console", "")
        .subscribe_with("a", "metro", r#"routes = ["a\u001b[2J"]"#);
    config
        .command(&["validate"])
        .assert_failure(2, &["routes", "plain text"]);
}

#[test]
fn what_is_already_stored_is_printed_harmlessly() {
    let [alert] = samples();
    let feed = Feed::start(&[&alert]);
    let config = Config::fresh().with_admin_token().operator("metro", &feed);
    let service = Service::start(&config);
    service.wait_for_status("/api/v1/operators/metro", 200);
    service.admin(
        "POST /destinations",
        json!({"id": "a", "kind": "console"}),
        201,
    );
    for keys in [json!(["MARK"]), json!(["MARK", "other"])] {
        let body =
            json!({"destination": "a", "operator": "metro", "routes": keys, "exclude": keys});
        service.admin("POST /subscriptions", body, 201);
    }
    let incident = service.incident_id(&alert);
    let in_json = json!(HOSTILE).to_string();
    sql(
        &config,
        &format!(
            "UPDATE subscriptions SET body = replace(body::text, '\"MARK\"', '{in_json}')::json;
             UPDATE destinations SET suspended = '{HOSTILE}'"
        ),
    );

    assert_harmless(&service.command(&["why", &incident, "a"]).success());
    assert_harmless(&service.command(&["status"]).success());
}

#[test]
fn what_a_feed_says_is_harmless_in_commands_and_the_log() {
    let alert = Alert::new(HOSTILE, &HOSTILE.replace('\n', " ")).on(HOSTILE);
    let feed = Feed::start(&[&alert]);
    let page = format!("<html><title>{HOSTILE}</title></html>");
    let broken = feed.serve("/broken", Reply::status(200).text(&page));
    let config = Config::fresh()
        .operator("metro", &feed)
        .operator_at("broken", &broken, "")
        .destination("a", "console", "")
        .subscribe("a", "metro");

    assert_harmless(&config.command(&["check", "broken"]).stderr);
    assert_harmless(&config.command(&["check", "metro"]).success());
    assert_harmless(&config.command(&["preview"]).stdout);
    let mut service = Service::start(&config);
    service.wait_for_log(&["titled", "FORGED"]);
    service.wait_for_output("FORGED");
    assert_harmless(&(service.log() + &service.output()));
}

#[test]
fn a_field_of_the_log_is_escaped_wherever_it_comes_from() {
    let feed = Feed::start(&[]);
    let role = url::form_urlencoded::byte_serialize(HOSTILE.as_bytes()).collect::<String>();
    let url = format!("{}&user={role}", Postgres::shared().url);
    let config = Config::with_default_lease(&format!("url = {url:?}")).operator("metro", &feed);
    for format in ["text", "json"] {
        let mut service = Service::start(&config.clone().flag("--log-format", format));
        service.wait_for_log(&["FORGED"]);
        assert_harmless(&service.log());
    }
}
