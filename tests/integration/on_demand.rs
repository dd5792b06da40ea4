//! Operators of the catalog that start when somebody wants them. All entries here lead to loopback.

use std::process::Stdio;

use serde_json::json;

use crate::support::feed::gtfs_zip;
use crate::support::prelude::*;
use crate::support::process::Process;
use crate::support::slack::{HOME_TEAM, Person, Transport};
use crate::support::{json_lines, scratch};

/// `zq0` to `zq11`, in the cities Zqaville to Zqlville, share one timetable. `zqkey` needs a key.
struct Catalog {
    feed: Feed,
    timetables: Feed,
    file: String,
}

impl Catalog {
    fn start() -> Self {
        let [feed, timetables] = [(); 2].map(|()| Feed::start(&[]));
        let zip = gtfs_zip(&[
            (
                "routes.txt",
                &["route_id,route_long_name,route_type", "r7,Red Line,0"],
            ),
            ("stops.txt", &["stop_id,stop_name", "ml,Mill", "qy,Quay"]),
            ("trips.txt", &["route_id,trip_id", "r7,t"]),
            (
                "stop_times.txt",
                &["trip_id,stop_id,stop_sequence", "t,ml,1", "t,qy,2"],
            ),
        ]);
        let gtfs = timetables.serve("/gtfs.zip", Reply::status(200).body("application/zip", zip));
        let entry = |id: &str, city: &str, more: &str| {
            format!(
                "[[operators]]\nid = '{id}'\nname = '{city} Trams'\ncity = '{city}'\n\
                 timezone = 'Europe/Paris'\nlanguage = 'en'\nurl = '{}?for={id}'\ngtfs = '{gtfs}'\n\
                 interval = '1s'\n{more}\n",
                feed.alerts_url()
            )
        };
        let numbered = (0..12).map(|number| entry(&format!("zq{number}"), &city(number), ""));
        let key =
            "key = { variable = 'ZQ_KEY', query = 'key' }\nkey_url = 'https://example.org/keys'";
        let entries = String::from_iter(numbered) + &entry("zqkey", "Zqkeyton", key);
        Self {
            file: scratch::file("catalog.toml", entries),
            feed,
            timetables,
        }
    }

    fn on(&self, config: Config, more: &str) -> Config {
        let keys = format!("on_demand = true\nfile = {:?}\n{more}", self.file);
        // If a built-in entry were started by mistake, its requests would end here.
        let proxy = self.timetables.url("");
        let config = config.env("ALL_PROXY", &proxy).env("NO_PROXY", "127.0.0.1");
        config.table("[catalog]", &keys)
    }
}

fn city(number: u8) -> String {
    format!("Zq{}ville", char::from(b'a' + number))
}

fn ready(config: &Config) -> Service {
    let service = Service::start(config);
    service.wait_for_status("/readyz", 200);
    service
}

fn person<'a>(slack: &'a Slack, service: &Service, id: &str) -> Person<'a> {
    Person::new(
        slack,
        Transport::Http(service.url("/slack/events")),
        HOME_TEAM,
        id,
    )
}

fn running(service: &Service) -> Vec<String> {
    crate::support::api::values_of(&service.public_get("/operators"), "id")
}

#[test]
fn a_commute_in_a_new_city_is_told_that_it_loads_then_answered_and_outlives_its_replica() {
    let catalog = Catalog::start();
    let slack = Slack::start();
    let config = catalog.on(
        Config::fresh().slack_app(&slack, &Slack::single_workspace_keys()),
        "",
    );
    let mut first = ready(&config);
    for path in [
        "/",
        "/?operator=zq1",
        "/api/v1/operators/zq1",
        "/api/v1/incidents?operator=zq1",
    ] {
        first.get(path);
    }
    assert!(running(&first).is_empty());
    assert_eq!(
        catalog.feed.request_count() + catalog.timetables.request_count(),
        0
    );

    let rider = person(&slack, &first, "U0RIDER");
    let loading = rider.write("subscribe from Mill to Quay in zqbville");
    assert_says(
        &loading.text,
        &["The timetable of Zqbville Trams is loading"],
    );
    eventually("the answer follows", || {
        rider.inbox().has(&["You are subscribed", "Mill to Quay"])
    });
    assert_eq!(running(&first), ["zq1"]);

    let second = ready(&config);
    first.kill();
    let alert = Alert::new("a", "Red Line trams are held by a signal fault").on("r7");
    catalog.feed.publish(&[&alert]);
    rider.inbox().wait_for(New, &alert);
    assert_says(
        &person(&slack, &second, "U0RIDER").say("status"),
        &["signal fault"],
    );
    assert_eq!(catalog.timetables.request_count(), 1);
}

#[test]
fn an_operator_stops_once_nobody_wants_it_and_starts_again_with_no_old_alerts() {
    let catalog = Catalog::start();
    let old = Alert::new("a", "Red Line trams are held by a signal fault").on("r7");
    catalog.feed.publish(&[&old]);
    let webhook = Webhook::signed();
    let config = catalog.on(
        Config::fresh().with_admin_token().webhook("desk", &webhook),
        "",
    );
    let service = ready(&config);
    let subscribe = || {
        let keys = json!({"destination": "desk", "operator": "zq0"});
        service.admin("POST /subscriptions", keys, 201)["id"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let an_hour_passes = || {
        sql(
            &config,
            "UPDATE operator_demand SET until = now() + interval '1 second'",
        )
    };
    let id = subscribe();
    webhook.inbox.wait_for(New, &old);

    an_hour_passes();
    let is_prolonged =
        "SELECT count(*) FROM operator_demand WHERE until > now() + interval '1 minute'";
    eventually("it is kept for its subscriber", || {
        sql(&config, is_prolonged) == ["1"]
    });
    service.admin(&format!("DELETE /subscriptions/{id}"), "", 204);
    assert_eq!(running(&service), ["zq0"]);
    an_hour_passes();
    eventually("it stops", || running(&service).is_empty());
    assert_says(&service.command(&["status"]).success(), &["0 of 0"]);

    let new = Alert::new("b", "Buses replace Red Line trams after a flood").on("r7");
    catalog.feed.publish(&[&new]);
    subscribe();
    webhook.inbox.wait_for(New, &new);
    catalog.feed.wait_for_polls(5);
    assert_eq!(webhook.inbox.messages().len(), 2);
}

#[test]
fn only_a_replica_that_holds_the_key_runs_the_operator_and_the_others_say_what_to_set() {
    let catalog = Catalog::start();
    let slack = Slack::start();
    let config = Config::fresh()
        .with_admin_token()
        .destination("desk", "console", "");
    let config = catalog.on(
        config.slack_app(&slack, &Slack::single_workspace_keys()),
        "",
    );
    let without = ready(&config);
    let keys = json!({"destination": "desk", "operator": "zqkey"});
    let advice = ["ZQ_KEY", "https://example.org/keys"];
    assert_says(
        without.admin("POST /subscriptions", &keys, 422)["detail"]
            .as_str()
            .unwrap(),
        &advice,
    );
    assert_says(
        &person(&slack, &without, "U0RIDER").say("I take the tram in Zqkeyton"),
        &advice,
    );

    let with = ready(&config.clone().env("ZQ_KEY", SECRET));
    with.admin("POST /subscriptions", &keys, 201);
    catalog.feed.wait_for_polls(2);
    assert_ne!(without.public_get("/operators/zqkey")["state"], "unwatched");
    assert!(
        catalog
            .feed
            .requests()
            .iter()
            .all(|it| it.query.contains(SECRET))
    );
}

#[test]
fn a_person_and_the_whole_service_each_meet_a_limit() {
    let catalog = Catalog::start();
    let slack = Slack::start();
    let config = Config::fresh().slack_app(&slack, &Slack::single_workspace_keys());
    let service = ready(&catalog.on(config, "max_running = 11"));
    let [restless, other] = ["U0ONE", "U0TWO"].map(|id| person(&slack, &service, id));
    let ask = |person: &Person, number| person.say(&format!("status Red Line in {}", city(number)));
    for number in 0..10 {
        assert_lacks(&ask(&restless, number), &["limit"]);
    }
    assert_says(&ask(&restless, 10), &["10 operators in the last hour"]);
    assert_lacks(&ask(&restless, 0), &["limit"]);
    assert_lacks(&ask(&other, 10), &["limit"]);
    assert_says(&ask(&other, 11), &["11 operators", "max_running"]);
    assert_eq!(running(&service).len(), 11);
}

#[test]
fn the_terminal_loads_an_operator_and_answers_each_line_with_one() {
    let catalog = Catalog::start();
    let file = scratch::file("linewatch.toml", &catalog.on(Config::default(), "").text);
    let args = ["chat", "--config", &file, "--json"];
    let mut chat = Process::spawn_reading(&args, &[], Stdio::piped());
    chat.write(b"I take the tram in Zqcville\nMill\nQuay\nweekdays 8-9am\n");
    chat.end_input();
    let answers = json_lines(&chat.finish().success());
    assert_eq!(answers.len(), 4);
    assert_eq!(
        answers[0]["reply"],
        "That is Zqcville Trams. Where do you get on?"
    );
    let leg = json!([{"operator": "zq2", "routes": ["r7"], "from": "ml", "to": "qy"}]);
    assert_eq!(answers[3]["upcoming"][0]["legs"], leg);
}

#[test]
fn an_operator_that_leaves_the_file_goes_on_for_those_who_follow_it() {
    let catalog = Catalog::start();
    let webhook = Webhook::signed();
    let on_demand = catalog.on(
        Config::fresh().with_admin_token().webhook("desk", &webhook),
        "",
    );
    let in_the_file = on_demand.clone().table("[[operators]]", "id = 'zq0'");
    let [first, second] = ["a signal fault", "a flood"]
        .map(|cause| Alert::new(cause, &format!("Red Line trams are held by {cause}")).on("r7"));
    catalog.feed.publish(&[&first]);
    let service = ready(&in_the_file);
    service.admin(
        "POST /subscriptions",
        json!({"destination": "desk", "operator": "zq0"}),
        201,
    );
    webhook.inbox.wait_for(New, &first);

    service.rewrite_config(&on_demand);
    service.signal(SIGHUP);
    eventually("it runs on demand", || {
        sql(&on_demand, "SELECT operator FROM operator_demand") == ["zq0"]
    });
    catalog.feed.publish(&[&first, &second]);
    eventually("the next alert is told", || webhook.inbox.has(&["a flood"]));
    assert_eq!(webhook.inbox.messages().len(), 2);
}

#[test]
fn no_public_page_starts_an_operator() {
    let catalog = Catalog::start();
    let config = catalog.on(Config::fresh(), "");
    let service = ready(&config);
    for route in ["/ride", "/api/v1/ride", "/ride.atom", "/ride.ics"] {
        let answer = service.get(&format!("{route}?operator=zq0&from=Mill&to=Quay"));
        assert_eq!(answer.status, 400);
        assert_says(&answer.body, &["ask about it in chat"]);
    }
    assert_eq!(service.get("/board/stops?operator=zq0&from=Mi").body, "[]");
    assert_eq!(sql(&config, "SELECT count(*) FROM operator_demand"), ["0"]);
}
