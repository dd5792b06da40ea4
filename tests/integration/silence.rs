//! Silence must not read as good service: whatever keeps alerts from a rider is shown and told.

use serde_json::{Value, json};

use crate::support::endpoint::Endpoint;
use crate::support::feed::gtfs_zip;
use crate::support::inbox::Inbox;
use crate::support::prelude::*;
use crate::support::slack::{HOME_TEAM, Person, Transport};

const RIDE: &str = "from = 'Mill'\nto = 'Quay'";

fn timetable_host() -> Endpoint {
    let routes = ["route_id,route_long_name,route_type", "r7,Red Line,1"];
    let stop_times = ["trip_id,stop_id,stop_sequence", "t,ml,1", "t,qy,2"];
    let zip = gtfs_zip(&[
        ("routes.txt", &routes),
        ("stops.txt", &["stop_id,stop_name", "ml,Mill", "qy,Quay"]),
        ("trips.txt", &["route_id,trip_id,direction_id", "r7,t,0"]),
        ("stop_times.txt", &stop_times),
    ]);
    Endpoint::start("the timetable's host", move |_| {
        Ok(Reply::status(200).body("application/zip", zip.clone()))
    })
}

fn with_timetable(config: Config, feed: &Feed, host: &Endpoint) -> Config {
    let keys = format!("gtfs = {:?}", host.url("/gtfs.zip"));
    config.operator_at("metro", &feed.alerts_url(), &keys)
}

/// A `webhook` receiver that takes events of any type.
struct Program(Endpoint);

impl Program {
    fn start() -> Self {
        Self(Endpoint::start("the program", |_| Ok(Reply::status(204))))
    }

    fn add_to(&self, config: Config) -> Config {
        let url = format!("url = {:?}", self.0.url("/events"));
        config.destination("program", "webhook", &url)
    }

    /// The type and cause of each event about a feed.
    fn notices(&self) -> Vec<String> {
        let requests = self.0.requests();
        let events = requests.iter().map(|request| request.json().unwrap());
        let notice = |event: Value| {
            let cause = event["data"]["cause"].as_str()?;
            Some(format!("{} {cause}", event["type"].as_str()?))
        };
        events.filter_map(notice).collect()
    }

    #[track_caller]
    fn wait_for(&self, notices: &[&str]) {
        eventually(&format!("the program has {notices:?}"), || {
            self.notices() == notices
        });
    }
}

fn with_chat(config: Config, slack: &Slack) -> Config {
    config.slack_app(slack, &Slack::single_workspace_keys())
}

fn person<'a>(slack: &'a Slack, service: &Service) -> Person<'a> {
    let transport = Transport::Http(service.url("/slack/events"));
    Person::new(slack, transport, HOME_TEAM, "UANA")
}

#[track_caller]
fn wait_for_state(service: &Service, operator: &str, state: &str) {
    service.wait_for_status("/readyz", 200);
    eventually(&format!("{operator} is {state}"), || {
        service.public_get(&format!("/operators/{operator}"))["state"] == state
    });
}

#[track_caller]
fn wait_for_words(inbox: &Inbox, words: &[&str]) {
    eventually(&format!("{words:?} arrives"), || inbox.has(words));
}

/// Riders are told only after 30 minutes, so this moves the start of an outage back.
fn an_hour_passes(config: &Config, table: &str, column: &str) {
    let earlier = format!("UPDATE {table} SET {column} = {column} - interval '1 hour'");
    sql(config, &earlier);
    sql(config, "UPDATE operators SET unannounced = '{*}'");
}

#[test]
fn a_timetable_that_never_loads_shows_everywhere_and_is_told_to_those_who_need_it() {
    let feed = Feed::start(&[]);
    let host = timetable_host();
    host.fail(Reply::status(404));
    let slack = Slack::start();
    let whole_operator = Webhook::slack();
    let program = Program::start();
    let config = with_timetable(with_chat(Config::fresh(), &slack), &feed, &host);
    let config = program
        .add_to(config)
        .subscribe_with("program", "metro", RIDE)
        .subscribed_webhook("office", &whole_operator);
    let mut service = Service::start(&config);
    wait_for_state(&service, "metro", "no-timetable");
    eventually("the cause is stored", || {
        service.public_get("/operators/metro")["timetable_error"] == "HTTP 404 Not Found"
    });

    let status = service.command(&["status"]).success();
    assert_says(&status, &["0 of 1 feed healthy", "no-timetable", "404"]);
    assert_says(&service.get("/").body, &["timetable cannot be loaded"]);
    assert_says(&service.get("/operators").body, &["No timetable", "404"]);
    let missing = r#"linewatch_timetable_missing{operator="metro"} 1"#;
    assert_says(&service.get("/metrics").body, &[missing]);
    let ana = person(&slack, &service);
    let subscribed = ana.say("subscribe metro from Mill to Quay");
    assert_says(&subscribed, &["has not loaded"]);
    assert_says(&ana.say("status"), &["cannot be sure", "cannot be loaded"]);

    an_hour_passes(&config, "operators", "timetable_failing_since");
    let inbox = ana.inbox();
    wait_for_words(&inbox, &["timetable", "does not mean good service"]);
    program.wait_for(&["feed.down no-timetable"]);

    service.stop(SIGTERM);
    host.recover();
    service.start_again();
    wait_for_words(&inbox, &["available again"]);
    program.wait_for(&["feed.down no-timetable", "feed.recovered no-timetable"]);
    wait_for_state(&service, "metro", "healthy");
    assert_eq!(inbox.messages().len(), 2);
    assert_eq!(whole_operator.request_count(), 0);
}

#[test]
fn a_ride_whose_timetable_leaves_the_file_is_told() {
    let feed = Feed::start(&[]);
    let host = timetable_host();
    let program = Program::start();
    let settings = program.add_to(Config::fresh().with_admin_token());
    let mut service = Service::start(&with_timetable(settings.clone(), &feed, &host));
    service.wait_for_timetable();
    let ride = json!({"destination": "program", "operator": "metro", "from": "Mill", "to": "Quay"});
    service.admin("POST /subscriptions", ride, 201);

    service.rewrite_config(&settings.clone().operator("metro", &feed));
    service.signal(SIGHUP);
    eventually("the file is in force", || {
        sql(&settings, "SELECT has_timetable FROM operators") == ["f"]
    });
    an_hour_passes(&settings, "operators", "timetable_failing_since");
    program.wait_for(&["feed.down no-timetable"]);
}

#[test]
fn what_a_downloaded_timetable_lacks_is_told_once_and_shown_by_status() {
    let alert = Alert::new("1", "A strike stops all trains");
    let feed = Feed::start(&[]);
    let host = timetable_host();
    let office = Webhook::slack();
    let config = with_timetable(Config::fresh(), &feed, &host)
        .webhook("office", &office)
        .subscribe_with("office", "metro", "routes = ['Red Lien']")
        .subscribe_with("office", "metro", "from = 'Quay'\nto = 'Mill'");
    let mut service = Service::start(&config);
    wait_for_words(&office.inbox, &["Red Lien", "from Quay to Mill"]);

    service.stop(SIGTERM);
    feed.publish(&[&alert]);
    service.start_again();
    office.inbox.wait_for(New, &alert);
    assert_eq!(office.inbox.messages().len(), 2);
    assert_says(
        &service.command(&["status"]).success(),
        &[
            "office, on metro: there is no route \"Red Lien\"; did you mean \"Red Line\"",
            "no single route runs from Quay to Mill",
        ],
    );
}

#[test]
fn with_no_timetable_names_match_loosely_and_are_unsure_until_they_have_been_seen() {
    let alert = Alert::new("1", "Severe delays after a signal failure").on("central");
    let feed = Feed::start(&[]);
    let slack = Slack::start();
    let office = Webhook::slack();
    let config = with_chat(Config::fresh(), &slack)
        .operator("metro", &feed)
        .webhook("office", &office)
        .subscribe_with("office", "metro", "routes = ['The Central Line']");
    let mut service = Service::start(&config);
    wait_for_state(&service, "metro", "healthy");
    let ana = person(&slack, &service);
    assert_says(&ana.say("subscribe metro central line"), &["not sure"]);
    assert_says(&ana.say("status"), &["cannot be sure", "have not seen"]);
    let doubt = ["no alert has named the route \"The Central Line\""];
    assert_says(&service.command(&["status"]).success(), &doubt);

    feed.publish(&[&alert]);
    ana.inbox().wait_for(New, &alert);
    office.inbox.wait_for(New, &alert);
    let listed = service.public_get("/incidents?route=central%20line");
    assert_eq!(listed["items"][0]["header"], alert.header);
    feed.publish(&[]);
    ana.inbox().wait_for(Cleared, &alert);

    service.stop(SIGTERM);
    service.start_again();
    wait_for_state(&service, "metro", "healthy");
    let status = person(&slack, &service).say("status");
    assert_says(&status, &["No disruption is reported"]);
    assert_lacks(&service.command(&["status"]).success(), &doubt);
}

#[test]
fn a_webhook_that_subscribes_hears_that_the_feed_is_down_and_back() {
    let feed = Feed::start(&[]);
    feed.fail(Reply::status(503));
    let program = Program::start();
    let config = program
        .add_to(Config::fresh().with_admin_token().operator("metro", &feed))
        .subscribe("program", "metro");
    let mut service = Service::start(&config);
    wait_for_state(&service, "metro", "failing");

    service.stop(SIGTERM);
    an_hour_passes(&config, "feeds", "failing_since");
    service.start_again();
    program.wait_for(&["feed.down failing"]);
    feed.recover();
    service.admin("POST /operators/metro/poll", "", 202);
    program.wait_for(&["feed.down failing", "feed.recovered failing"]);
}

#[test]
fn an_operator_that_is_followed_and_in_no_file_shows_everywhere_and_outlasts_pruning() {
    let [alert] = samples();
    let feed = Feed::start(&[&alert]);
    let slack = Slack::start();
    let program = Program::start();
    let settings = with_chat(Config::fresh().with_admin_token(), &slack);
    let settings = program.add_to(settings.adding_to("[database]", "retention = '1s'"));
    let before = settings.clone().operator("metro", &feed);
    let mut service = Service::start(&before.operator("unfollowed", &feed));
    wait_for_state(&service, "metro", "healthy");
    let keys = json!({"destination": "program", "operator": "metro"});
    service.admin("POST /subscriptions", keys, 201);
    let ana = person(&slack, &service);
    ana.say("subscribe metro");
    ana.inbox().wait_for(New, &alert);

    service.rewrite_config(&settings.clone().operator("subway", &feed));
    service.signal(SIGHUP);
    wait_for_state(&service, "metro", "unwatched");
    eventually("the operator that nobody follows is pruned", || {
        sql(&settings, "SELECT id FROM operators ORDER BY id") == ["metro", "subway"]
    });
    let answer = ana.say("status");
    assert_says(&answer, &["no longer watch"]);
    assert_lacks(&answer, &[&alert.header, "was read"]);
    let status = service.command(&["status"]).success();
    assert_says(&status, &["unwatched", "renamed_from = \"metro\""]);
    let board = service.get("/?operator=metro").body;
    assert_says(&board, &["no longer watched"]);
    assert_lacks(&board, &[&alert.header]);
    let unwatched = r#"linewatch_feed_unwatched{operator="metro"} 1"#;
    assert_says(&service.get("/metrics").body, &[unwatched]);

    an_hour_passes(&settings, "feeds", "next_poll");
    wait_for_words(&ana.inbox(), &["no longer set up to watch"]);
    program.wait_for(&["feed.down unwatched"]);

    service.stop(SIGTERM);
    service.rewrite_config(&settings.operator("metro", &feed));
    service.start_again();
    program.wait_for(&["feed.down unwatched", "feed.recovered unwatched"]);
}

#[test]
fn each_of_25_suspended_lines_is_named_on_every_channel_and_by_status() {
    let suspension = |number: u32| {
        let reason = "because of damage that the storm has done to the track. ".repeat(4);
        let header = format!("Line L{number:02} is suspended {reason}");
        Alert::new(&number.to_string(), header.trim())
            .on(&format!("L{number:02}"))
            .with_no_service()
            .linking_to(&format!("https://example.org/{}", "x".repeat(300)))
    };
    let alerts: Vec<Alert> = (1..=25).map(suspension).collect();
    let feed = Feed::start(&Vec::from_iter(&alerts));
    let channels = Channels::start();
    let secret = format!("signing_secret = {:?}", Slack::signing_secret());
    let config = channels.following(&feed, Config::fresh());
    let service = Service::start(&config.adding_to("[slack]", &secret));

    let names: Vec<String> = (1..=25).map(|n| format!("L{n:02} is suspended")).collect();
    for inbox in channels.inboxes() {
        for name in &names {
            wait_for_words(inbox, &[name]);
        }
    }
    // Their headers and links come to 13 KB, and one message holds 6, or 3 on a phone.
    for inbox in channels.chats() {
        let count = if inbox.name() == "ntfy" { 5 } else { 3 };
        assert_eq!(inbox.messages().len(), count, "{}", inbox.name());
    }
    let member = person(&channels.slack, &service).in_channel("C0COMMUTE");
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    assert_says(&member.say("status"), &names);
}
