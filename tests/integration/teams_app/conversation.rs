//! Questions, buttons and the filled-in card.

use serde_json::{Value, json};

use super::connector::Post;
use super::tenant::{TEAM, Tenant, button};
use crate::support::inbox::objects_in;
use crate::support::prelude::*;

fn field(post: &Post, id: &str) -> Value {
    let fields = objects_in(&post.activity);
    let found = fields.into_iter().find(|field| field["id"] == id);
    found.expect("the card should have that field").clone()
}

#[test]
fn a_question_is_answered_by_its_button_and_the_answer_undone_by_another() {
    let tenant = Tenant::start();
    tenant.ask("a:ada", "subscribe metro Red", "Red");
    tenant.ask("a:ada", "subscribe metro Blue", "Blue");
    let question = tenant.ask("a:ada", "unsubscribe", "Which");
    let buttons = objects_in(&question.activity);
    let is_blue = |it: &&Value| it["verb"] == "reply" && it["title"].to_string().contains("Blue");

    tenant.press("a:ada", buttons.into_iter().find(is_blue).unwrap());
    let removed = tenant.teams.wait_for("a:ada", "Unsubscribed");
    assert_eq!(tenant.count("subscriptions"), 1);

    tenant.press("a:ada", &button(&removed, "Undo"));
    eventually("it is back", || tenant.count("subscriptions") == 2);
}

#[test]
fn a_channels_card_has_every_field_and_nobodys_zone() {
    let tenant = Tenant::start();
    let form = tenant.ask(TEAM, "subscribe", "Routes");
    assert_eq!(field(&form, "timezone")["value"], Value::Null);

    let mut submit = button(&form, "Subscribe");
    for (id, value) in [
        ("operator", "metro"),
        ("routes", "Red"),
        ("via", ""),
        ("when", "weekdays 8-9am"),
        ("back", "5-6pm"),
        ("skip", "holidays"),
        ("timezone", "Europe/Oslo"),
        ("level", "major"),
        ("late", "15"),
        ("language", "fr"),
        ("name", "office"),
    ] {
        submit["data"][field(&form, id)["id"].as_str().unwrap()] = json!(value);
    }
    tenant.press(TEAM, &submit);
    assert_says(
        &tenant.teams.wait_for(TEAM, "Someone subscribed").text,
        &[
            "office",
            "17:00",
            "holidays",
            "Oslo",
            "major",
            "told if 15m late",
            "language fr",
        ],
    );
}

#[test]
fn forget_me_in_a_channel_deletes_the_persons_own_chat_and_not_the_channels() {
    let tenant = Tenant::start();
    tenant.ask("a:ada", "subscribe metro Red", "subscribed");
    tenant.ask(TEAM, "subscribe metro Blue", "subscribed");
    assert_eq!(tenant.count("conversations"), 2);

    tenant.deliver(&tenant.message(TEAM, "forget me"));
    eventually("she is forgotten", || tenant.count("conversations") == 0);
    assert_eq!(tenant.count("destinations d WHERE d::text LIKE '%ada%'"), 0);
    assert_eq!(tenant.count("subscriptions"), 1);

    tenant.ask(TEAM, "subscribe metro Green", "Green");
    tenant.deliver(&tenant.installation(TEAM, "remove"));
    assert_eq!(tenant.count("conversations"), 0);
    tenant.team_event(TEAM, "teamHardDeleted");
    assert_eq!(tenant.stored_rows(), 0);
}
