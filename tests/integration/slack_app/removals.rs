//! Removing the app stops all sending and deletes nothing that people set up.

use serde_json::{Value, json};

use super::*;
use crate::support::slack::Signed;

/// Slack sends these two with no `authorizations`.
fn removal(person: &Person, event: Value) -> Value {
    let mut envelope = person.envelope(event);
    envelope.as_object_mut().unwrap().remove("authorizations");
    envelope
}

fn uninstall(person: &Person) -> Value {
    removal(person, json!({"type": "app_uninstalled"}))
}

fn status_of(app: &Deployment, envelope: &Value) -> u16 {
    Signed::new("events_api", envelope)
        .send(&app.events_url())
        .status
}

#[test]
fn a_reinstall_brings_back_every_subscription_and_a_late_event_does_not_undo_it() {
    let [red, blue] = samples();
    let app = Deployment::with_oauth();
    app.install("TACME");
    let ana = app.member_of("TACME", "UANA");
    ana.say("subscribe metro");
    app.feed.publish(&[&red]);
    ana.inbox().wait_for(New, &red);

    app.slack.revoke("TACME");
    let revoked = removal(
        &ana,
        json!({"type": "tokens_revoked", "tokens": {"bot": ["UBOT"]}}),
    );
    let mut late = uninstall(&ana);
    late["event_time"] = json!(late["event_time"].as_i64().unwrap() - 5);
    assert_eq!(status_of(&app, &revoked), 200);
    assert_eq!(app.query("SELECT workspace FROM installations"), [""; 0]);
    let tried = app.slack.post_count();
    app.feed.publish(&[&red, &blue]);
    app.feed.wait_for_polls(4);
    app.wait_for_status("slack:TACME:UANA has been retired");
    for command in ["resume", "send-test"] {
        let outcome = app.service.command(&[command, "slack:TACME:UANA"]);
        outcome.assert_failure(1, &["retired", "tokens_revoked"]);
    }
    let path = "/destinations/slack:TACME:UANA";
    let problem = app.service.admin(&format!("POST {path}/resume"), "", 409);
    assert_says(&problem.to_string(), &["tokens_revoked"]);
    assert_eq!(app.service.admin_get(path)["state"], "retired");
    assert_eq!(app.slack.post_count(), tried);

    app.install("TACME");
    assert_eq!(status_of(&app, &late), 200);
    late["event_time"] = revoked["event_time"].clone();
    assert_eq!(status_of(&app, &late), 200);
    ana.inbox().wait_for(New, &blue);
    assert_eq!(ana.inbox().story(&red), [New]);
    assert_says(&ana.say("list"), &["Metro"]);
}

#[test]
fn the_files_token_stays_retired_across_a_restart_until_another_takes_its_place() {
    let [red] = samples();
    let office = Config::default()
        .slack_channel("office", "CTEAM")
        .subscribe("office", "metro");
    let keys = format!("{}\n{}", Slack::single_workspace_keys(), office.text);
    let mut app = Deployment::with(Slack::start(), Postgres::shared(), &keys);
    let channel = app.slack.channel("CTEAM");
    app.person("UANA").say("subscribe metro");

    // Another workspace's removal is not ours.
    assert_eq!(
        status_of(&app, &uninstall(&app.member_of("TOTHER", "UBEN"))),
        200
    );
    assert_lacks(
        &app.service.command(&["status"]).success(),
        &["held", "retired"],
    );

    app.slack.revoke(HOME_TEAM);
    assert_eq!(status_of(&app, &uninstall(&app.person("UANA"))), 200);
    app.service.stop(SIGTERM);
    app.service.start_again();
    app.feed.publish(&[&red]);
    let status = app.wait_for_status("1 held, 1 retired");
    assert_says(&status, &["app_uninstalled", "Nothing is tried"]);
    assert_eq!(app.slack.post_count(), 0);

    app.replace_bot_token();
    channel.wait_for(New, &red);
    app.person("UANA").inbox().wait_for(New, &red);
}

#[test]
fn a_removal_is_acknowledged_only_once_it_is_stored() {
    let mut postgres = Postgres::start();
    let slack = Slack::start();
    let socket = slack.open_socket();
    let keys = format!(
        "{}\napp_token = {:?}",
        Slack::single_workspace_keys(),
        Slack::app_token()
    );
    let mut app = Deployment::with(slack, &postgres, &keys);
    app.person("UANA").say("subscribe metro");
    let event = uninstall(&app.person("UANA"));

    postgres.stop();
    let envelope = socket.send("events_api", &event);
    assert_eq!(status_of(&app, &event), 503);
    assert_eq!(status_of(&app, &event), 503);
    assert_eq!(socket.acknowledgement(&envelope), None);
    app.service.kill();
    postgres.start_again();
    app.service.start_again();
    app.service.wait_for_status("/readyz", 200);

    assert_eq!(status_of(&app, &event), 200);
    assert_eq!(app.query("SELECT retired_with FROM destinations"), ["app"]);
}

#[test]
fn the_retry_of_a_message_whose_change_was_not_stored_is_acted_on() {
    let app = Deployment::start();
    let ana = app.person("UANA");
    let event = ana.envelope(ana.message("subscribe metro red"));
    app.query("ALTER TABLE subscriptions ADD CONSTRAINT refusing CHECK (false)");
    assert_eq!(status_of(&app, &event), 200);
    eventually("she is told", || {
        ana.inbox().has(&["cannot reach my database"])
    });

    app.query("ALTER TABLE subscriptions DROP CONSTRAINT refusing");
    assert_eq!(status_of(&app, &event), 200);
    eventually("she is subscribed", || ana.inbox().has(&["Red Line"]));
}
