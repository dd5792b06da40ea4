//! The Teams bot, from install to removal.

mod connector;
mod conversation;
mod holds;
mod privacy;
mod refusals;
mod removals;
mod set_up;
mod signing;
mod tenant;

use std::time::Duration;

use serde_json::json;

use crate::support::inbox::objects_in;
use crate::support::prelude::*;
use crate::support::teams::error;
use connector::TENANT;
use tenant::{TEAM, Tenant, button};

const CHANNEL: &str = "19:commute@thread.tacv2";
const COMMANDS: &str = "19:commute@thread.tacv2;messageid=1";
const WELCOME: &str = "I tell you about";

#[test]
fn a_team_installs_subscribes_is_told_mutes_and_uninstalls() {
    let [red, blue] = samples();
    let tenant = Tenant::start();
    let teams = &tenant.teams;
    let mut install = tenant.installation(TEAM, "add");
    install["channelData"]["settings"] = json!({"selectedChannel": {"id": CHANNEL}});
    let joined = json!({"type": "conversationUpdate", "membersAdded": [install["recipient"]]});
    tenant.deliver(&tenant.activity(TEAM, joined));
    tenant.deliver(&install);
    teams.wait_for(CHANNEL, WELCOME);

    let announced = tenant.ask(
        COMMANDS,
        "subscribe metro",
        "Ada *L* subscribed this channel to",
    );
    assert!(
        objects_in(&announced.activity)
            .iter()
            .all(|element| element["type"] != "TextBlock")
    );
    let this_channel = format!("destinations WHERE id = 'teams:{TENANT}:{CHANNEL}'");
    assert_eq!(tenant.count(&this_channel), 1);

    tenant.feed.publish(&[&red]);
    let first = teams.wait_for(CHANNEL, &red.header);
    let thread = format!("{CHANNEL};messageid={}", first.id);
    let revised = red.revised();
    tenant.feed.publish(&[&revised]);
    teams.wait_for(&thread, &revised.header);
    teams.wait_until("the edit", |post| {
        post.is_edit && post.id == first.id && post.text.contains(&revised.header)
    });

    tenant.press(&thread, &button(&first, "Why this?"));
    teams.wait_for(&thread, "Last told");
    tenant.press(&thread, &button(&first, "Mute this"));
    teams.wait_for(&thread, "Ada *L* muted");
    tenant
        .feed
        .publish(&[&revised.adding("Buses replace trains."), &blue]);
    teams.wait_for(CHANNEL, &blue.header);

    tenant.ask(
        COMMANDS,
        "subscribe metro Green weekdays 7:30-9:30 in Europe/Oslo",
        "07:30-09:30 (Europe/Oslo",
    );
    tenant.ask(COMMANDS, "unsubscribe green", "Someone unsubscribed");
    assert_eq!(tenant.count("subscriptions"), 1);
    tenant.deliver(&tenant.installation(TEAM, "remove"));
    assert_eq!(tenant.count("destinations WHERE retired_with IS NULL"), 0);

    let posts = teams.posts();
    let mut new_posts = posts.iter().filter(|post| !post.is_edit);
    assert!(!new_posts.any(|post| post.text.contains("Buses replace")));
    let welcomes = posts.iter().filter(|post| post.text.contains(WELCOME));
    assert_eq!(welcomes.count(), 1);
    assert_eq!(teams.tokens_issued(), 1);
}

#[test]
fn a_person_subscribes_by_card_and_gets_updates_as_new_messages() {
    let [red] = samples();
    let tenant = Tenant::start();
    let form = tenant.ask("a:ada", "subscribe", "Routes");
    assert!(
        !form.activity.to_string().contains("Asia/Tokyo"),
        "times are the operator's unless the person says otherwise"
    );
    let mut submit = button(&form, "Subscribe");
    submit["data"]["operator"] = json!("metro");
    submit["data"]["from"] = json!("Central");
    tenant.press("a:ada", &submit);
    tenant.teams.wait_for("a:ada", "needs both ends");

    // As an old client sends it.
    let mut value = submit["fallback"]["data"].clone();
    value["operator"] = json!("metro");
    value["routes"] = json!("Red, Blue");
    tenant.deliver(&tenant.activity("a:ada", json!({"type": "message", "value": value})));
    tenant.teams.wait_for("a:ada", "You are subscribed");

    tenant.feed.publish(&[&red]);
    let first = tenant.teams.wait_for("a:ada", &red.header);
    tenant.teams.revoke_tokens();
    tenant.feed.publish(&[&red.revised()]);
    tenant.teams.wait_for("a:ada", &red.revised().header);
    tenant
        .teams
        .wait_until("the edit", |post| post.is_edit && post.id == first.id);
    assert_eq!(tenant.teams.tokens_issued(), 2);

    // Her button does nothing to her from another chat, whatever its data says.
    let mut mute = button(&first, "Mute this");
    mute["data"]["destination"] = json!(format!("teams:{TENANT}:a:ada"));
    tenant.press("a:bo", &mute);
    tenant.teams.wait_for("a:bo", "no subscriptions");
    assert_eq!(tenant.count("mutes"), 0);

    tenant.ask("a:ada", "unsubscribe all", "deleted all");
    eventually("nothing is stored", || tenant.stored_rows() == 0);
}

#[test]
fn a_quoted_message_is_no_part_of_the_command() {
    let tenant = Tenant::start();
    for conversation in ["a:ada", COMMANDS] {
        let mut message = tenant.message(conversation, "subscribe metro Red");
        let quote = r#"<quoted messageId="1001"/>"#;
        message["text"] = json!(format!(
            "{quote}\r\n{} {quote}",
            message["text"].as_str().unwrap()
        ));
        let preview = json!({"messageId": "1001", "preview": "unsubscribe all"});
        let entities = message["entities"].as_array_mut().unwrap();
        entities.push(json!({"type": "quotedReply", "quotedReply": preview}));
        tenant.deliver(&message);
        tenant.teams.wait_for(conversation, "subscribed");
    }
    assert_eq!(tenant.count("subscriptions"), 2);
}

#[test]
fn a_block_stops_alerts_until_the_person_writes_again() {
    let [red] = samples();
    let tenant = Tenant::start();
    tenant.ask("a:ada", "subscribe metro", "subscribed");
    tenant
        .teams
        .fail_next(error(403, "ConversationBlockedByUser"));
    tenant.feed.publish(&[&red]);
    eventually("it is suspended", || {
        tenant.count("destinations WHERE suspended LIKE '%blocked%'") == 1
    });
    tenant.ask("a:ada", "hello", WELCOME);
    tenant.teams.wait_for("a:ada", &red.header);
}

#[test]
fn a_command_in_hand_at_shutdown_is_still_answered() {
    let mut tenant = Tenant::start();
    tenant.ask("a:ada", "list", "no subscriptions");
    tenant
        .teams
        .fail_next(Reply::too_many_requests(Duration::from_secs(1)));
    tenant.deliver(&tenant.message("a:ada", "subscribe metro"));
    tenant.service.stop(SIGTERM);
    tenant.teams.wait_for("a:ada", "subscribed");
}
