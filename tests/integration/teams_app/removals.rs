//! A removal retires its own conversations, and the matching event brings them back.

use serde_json::json;

use super::CHANNEL;
use super::tenant::{TEAM, Tenant};
use crate::support::prelude::*;

const GROUP: &str = "19:group@thread.v2";
const ALL: [&str; 4] = [CHANNEL, TEAM, GROUP, "a:ada"];

fn retired(tenant: &Tenant) -> Vec<&'static str> {
    let is_retired = |id: &&str| {
        let row = format!("destinations WHERE id LIKE '%{id}' AND retired_with IS NOT NULL");
        tenant.count(&row) == 1
    };
    ALL.into_iter().filter(is_retired).collect()
}

#[test]
fn nothing_is_sent_or_deleted_until_the_matching_event_and_then_all_that_is_open_is_told() {
    let [red] = samples();
    let tenant = Tenant::start();
    for conversation in ALL {
        tenant.ask(conversation, "subscribe metro", "subscribed");
    }
    tenant.team_event(CHANNEL, "channelDeleted");
    assert_eq!(retired(&tenant), [CHANNEL]);
    tenant.team_event(TEAM, "teamDeleted");
    assert_eq!(retired(&tenant), [CHANNEL, TEAM]);
    let mut removed = tenant.activity(GROUP, json!({"type": "conversationUpdate"}));
    removed["membersRemoved"] = json!([removed["recipient"]]);
    tenant.deliver(&removed);
    tenant.deliver(&tenant.installation("a:ada", "remove"));
    assert_eq!(retired(&tenant), ALL);

    tenant.feed.publish(&[&red]);
    tenant.feed.wait_for_polls(4);
    assert_eq!(tenant.teams.posts().len(), ALL.len());
    assert_eq!(tenant.count("subscriptions"), 4);

    // The channel was deleted before its team was.
    tenant.team_event(TEAM, "teamRestored");
    assert_eq!(retired(&tenant), [CHANNEL, GROUP, "a:ada"]);
    tenant.team_event(CHANNEL, "channelRestored");
    tenant.deliver(&tenant.installation("a:ada", "add"));
    // Its `add` was missed, but it can only write to a bot that is there.
    tenant.ask(GROUP, "list", "metro");
    for conversation in ALL {
        tenant.teams.wait_for(conversation, &red.header);
    }

    tenant.team_event(TEAM, "teamHardDeleted");
    assert_eq!(tenant.count("subscriptions"), 2);
}

#[test]
fn a_removal_that_arrives_after_a_later_install_changes_nothing() {
    let tenant = Tenant::start();
    tenant.ask("a:ada", "subscribe metro", "subscribed");
    let late = tenant.installation("a:ada", "remove");
    tenant.deliver(&tenant.installation("a:ada", "add"));
    tenant.deliver(&late);
    assert_eq!(retired(&tenant), [""; 0]);
}

#[test]
fn without_the_database_people_are_answered_and_a_removal_is_refused_yet_kept() {
    let mut postgres = Postgres::start();
    let tenant = Tenant::start_with(Config::on(&postgres));
    tenant.ask("a:ada", "subscribe metro", "subscribed");
    postgres.stop();
    assert_eq!(
        tenant
            .post_signed(&tenant.installation("a:ada", "remove"))
            .status,
        503
    );
    tenant.ask("a:bo", "list", "cannot reach my database");
    postgres.start_again();
    eventually("it is retired", || retired(&tenant) == ["a:ada"]);
}

#[test]
fn what_has_been_retired_for_14_days_is_deleted() {
    let tenant = Tenant::start_with(Config::fresh().adding_to("[database]", "retention = '1s'"));
    for (conversation, age) in [("a:ada", "13 days 23 hours"), ("a:bo", "14 days 1 minute")] {
        tenant.ask(conversation, "subscribe metro", "subscribed");
        tenant.deliver(&tenant.installation(conversation, "remove"));
        let backdate = format!(
            "UPDATE destinations SET presence_changed_at = now() - interval '{age}'
             WHERE id LIKE '%{conversation}'"
        );
        sql(&tenant.config, &backdate);
    }
    eventually("one is deleted", || tenant.count("subscriptions") == 1);
    assert_eq!(retired(&tenant), ["a:ada"]);
}
