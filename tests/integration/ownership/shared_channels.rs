//! A channel that several destinations post in hears of each incident once.

use serde_json::json;

use super::{add_by_api, start, subscribe_by_api, wait_until_settled, with_api};
use crate::support::prelude::*;
use crate::support::slack::{HOME_TEAM, Install, Person, Transport};

fn member<'a>(slack: &'a Slack, service: &Service, team: &str) -> Person<'a> {
    let transport = Transport::Http(service.url("/slack/events"));
    Person::new(slack, transport, team, "UANA").in_channel("CTEAM")
}

fn with_the_channel(config: Config) -> Config {
    config
        .slack_channel("office", "CTEAM")
        .subscribe_with("office", "metro", "routes = ['Red']")
}

#[test]
fn the_file_the_api_and_chat_share_one_thread_which_outlives_the_first_two() {
    let red = Alert::new("red", "Signal fault is holding trains").on("Red");
    let blue = Alert::new("blue", "Flooding slows all journeys").on("Blue");
    let feed = Feed::start(&[]);
    let slack = Slack::start();
    let config = with_api()
        .slack_app(&slack, &Slack::single_workspace_keys())
        .operator("metro", &feed);
    let mut service = start(&with_the_channel(config.clone()));
    let ana = member(&slack, &service, HOME_TEAM);
    let channel = ana.inbox();
    ana.say("subscribe metro");

    feed.publish(&[&blue]);
    channel.wait_for(New, &blue);
    let posted = json!({"id": "posted", "kind": "slack", "channel": "CTEAM"});
    service.admin("POST /destinations", posted, 201);
    subscribe_by_api(&service, "posted", "metro");
    feed.publish(&[&blue, &red]);
    let first = channel.wait_for(New, &red);
    wait_until_settled(&config);
    let why = ana.say("why signal fault");
    assert_says(&why, &["Last told"]);
    let headings = why.lines().filter(|line| *line == red.header).count();
    assert_eq!(why.matches("Last told").count(), headings);

    service.rewrite_config(&config);
    service.wait_for_log(&["configuration reloaded"]);
    feed.wait_for_polls(2);
    service.admin("DELETE /destinations/posted", "", 204);
    feed.publish(&[]);
    let all_clear = channel.wait_for(Cleared, &red);
    assert_eq!(all_clear.payload["thread_ts"], json!(first.id));
    channel.wait_for(Cleared, &blue);
    feed.wait_for_polls(2);
    for alert in [&red, &blue] {
        assert_eq!(channel.story(alert), [New, Cleared]);
    }
}

#[test]
fn with_add_to_slack_only_the_workspace_of_the_files_token_shares_its_channel() {
    let red = Alert::new("red", "Signal fault is holding trains").on("Red");
    let feed = Feed::start(&[]);
    let slack = Slack::start();
    let keys = [Slack::single_workspace_keys(), slack.oauth_keys()].join("\n");
    let config = with_api()
        .adding_to("[server]", "public_url = 'https://linewatch.example'")
        .slack_app(&slack, &keys)
        .operator("metro", &feed);
    let service = start(&with_the_channel(config));
    feed.wait_for_polls(2);
    let channels = [HOME_TEAM, "TOTHER"].map(|team| {
        Install::complete(&service, &slack, team);
        let person = member(&slack, &service, team);
        person.say("subscribe metro");
        person.inbox()
    });

    feed.publish(&[&red]);
    for channel in &channels {
        channel.wait_for(New, &red);
    }
    feed.wait_for_polls(2);
    for channel in &channels {
        assert_eq!(channel.story(&red), [New]);
    }
}

#[test]
fn one_incoming_webhook_is_told_once_also_as_format_1_stored_it() {
    let [alert] = samples();
    let feed = Feed::start(&[&alert]);
    let hook = Webhook::slack();
    let config = with_api()
        .operator("metro", &feed)
        .subscribed_webhook("filed", &hook);
    let mut service = start(&config);
    hook.inbox.wait_for(New, &alert);
    add_by_api(&service, "posted", &hook);
    feed.wait_for_polls(2);
    service.stop(SIGTERM);

    sql(
        &config,
        "UPDATE destinations SET recipient = address, told_through = NULL;
         INSERT INTO threads SELECT 'posted', incident, done, body FROM threads",
    );
    service.start_again();
    feed.publish(&[]);
    hook.inbox.wait_for(Cleared, &alert);
    feed.wait_for_polls(2);
    assert_eq!(hook.inbox.story(&alert), [New, Cleared]);
}
