//! What the person who runs linewatch uses to connect it to Slack.

use serde_json::json;

use super::*;
use crate::support::process::linewatch;

#[test]
fn the_manifest_uses_socket_mode_unless_it_is_given_a_url() {
    let socket = linewatch(&["slack-manifest"]).json();
    assert_eq!(socket["settings"]["socket_mode_enabled"], true);
    assert!(!socket.to_string().contains("request_url"), "{socket}");

    let http = linewatch(&["slack-manifest", "--url", PUBLIC_URL, "--oauth"]).json();
    for pointer in [
        "/features/slash_commands/0/url",
        "/settings/interactivity/request_url",
        "/settings/interactivity/message_menu_options_url",
        "/settings/event_subscriptions/request_url",
    ] {
        assert_eq!(
            http.pointer(pointer),
            Some(&json!(format!("{PUBLIC_URL}/slack/events"))),
            "{pointer}"
        );
    }
    assert_eq!(
        http["oauth_config"]["redirect_urls"],
        json!([format!("{PUBLIC_URL}/slack/oauth")])
    );
}

#[test]
fn slacks_check_of_the_request_url_is_answered() {
    let app = Deployment::start();
    let check = json!({"type": "url_verification", "challenge": "say-this"});
    assert_eq!(
        Transport::Http(app.events_url()).deliver("events_api", &check)["challenge"],
        "say-this"
    );
}

#[test]
fn send_test_proves_a_destination_or_names_the_cause() {
    let feed = Feed::start(&[]);
    let slack = Slack::start();
    let inbox = slack.channel("CTEAM");
    let config = Config::fresh()
        .operator("metro", &feed)
        .slack(&slack)
        .slack_channel("office", "CTEAM");
    let send_test = |id| config.command(&["send-test", id]);

    assert_says(&send_test("office").success(), &["was delivered"]);
    assert_says(&inbox.messages()[0].text, &["This is a test"]);

    slack.fail_next(Slack::error("token_revoked"));
    send_test("office").assert_failure(1, &["token_revoked", "bot_token"]);
    slack.set_membership("CTEAM", false);
    send_test("office").assert_failure(1, &["not_in_channel", "/invite"]);
    send_test("ofice").assert_failure(2, &["did you mean \"office\""]);
    assert_eq!(inbox.messages().len(), 1);
}
