//! The JSON API, through the real binary.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::support::http::{self, Response};
use crate::support::postgres::{Postgres, sql};
use crate::support::prelude::*;
use crate::support::wait::eventually_some;

const TOKEN: &str = "admin-s3cr3t";
const ALLOW_PRIVATE: &str = "allow_private_webhooks = true";

fn with_token(mut config: Config, keys: &str) -> Config {
    config.text = config.text.replacen(
        "[server]\n",
        &format!("[server]\nadmin_token = {TOKEN:?}\n{keys}\n"),
        1,
    );
    config
}

fn start(config: &Config) -> Service {
    let service = Service::start(config);
    service.wait_for_status("/api/v1/operators/metro", 200);
    service
}

/// `request` is a method and a path under `/api/v1`.
fn send(service: &Service, token: &str, request: &str, body: impl ToString) -> Response {
    let (method, path) = request.split_once(' ').unwrap();
    let url = service.url(&format!("/api/v1{path}"));
    let response = http::call(|c| {
        c.request(method.parse().unwrap(), url)
            .bearer_auth(token)
            .body(body.to_string())
    });
    assert!(
        !response.body.contains(SECRET),
        "{request} gave a secret away: {}",
        response.body
    );
    response
}

#[track_caller]
fn admin(service: &Service, request: &str, body: impl ToString, status: u16) -> Value {
    let response = send(service, TOKEN, request, body);
    assert_eq!(response.status, status, "{request}: {}", response.body);
    let document: Value = serde_json::from_str(&response.body).unwrap_or_default();
    if status >= 400 {
        assert_eq!(
            response.headers["content-type"], "application/problem+json",
            "{request}"
        );
        assert_eq!(document["status"], status, "{request}");
    }
    document
}

#[track_caller]
fn public(service: &Service, path: &str) -> Value {
    let response = service.get(&format!("/api/v1{path}"));
    assert_eq!(response.status, 200, "{path}: {}", response.body);
    serde_json::from_str(&response.body).unwrap()
}

fn each(page: &Value, key: &str) -> Vec<String> {
    page["items"]
        .as_array()
        .unwrap()
        .iter()
        .map(|item| item[key].as_str().unwrap().to_owned())
        .collect()
}

fn incident_id(service: &Service, alert: &Alert) -> String {
    let path = format!("/incidents?q={}", alert.subject);
    eventually_some("the incident is listed", || {
        each(&public(service, &path), "id").pop()
    })
}

#[test]
fn incidents_are_filtered_and_keep_their_history() {
    let signal = Alert::new("1", "Signal fault at Central").on("Red");
    let in_days =
        |days: i64| (Timestamp::now() + SignedDuration::from_hours(24 * days)).to_string();
    let works = Alert::new("2", "Bridge works")
        .on("Blue")
        .during(&in_days(3), &in_days(4));
    let feed = Feed::start(&[&signal, &works]);
    let service = start(&Config::fresh().operator("metro", &feed));
    let id = incident_id(&service, &signal);
    let headers = |query: &str| each(&public(&service, &format!("/incidents?{query}")), "header");

    assert_eq!(headers("operator=metro").len(), 2);
    for query in ["route=red", "state=active", "q=CENTRAL+signal"] {
        assert_eq!(headers(query), [signal.header.as_str()], "{query}");
    }
    assert_eq!(headers("state=planned"), [works.header.as_str()]);
    assert!(headers("route=Blue&q=signal").is_empty());

    feed.publish(&[&works]);
    eventually("it has ended", || {
        headers("state=ended") == [signal.header.as_str()]
    });
    assert_eq!((headers("").len(), headers("state=all").len()), (1, 2));
    let history = &public(&service, &format!("/incidents/{id}"))["history"];
    assert_eq!(
        [&history[0]["kind"], &history[1]["kind"]],
        ["opened", "ended"]
    );
}

#[test]
fn a_new_incident_does_not_shift_the_pages() {
    let [a, b, c, late] = samples();
    let feed = Feed::start(&[&a, &b, &c]);
    let service = start(&Config::fresh().operator("metro", &feed));
    incident_id(&service, &a);
    let (all, first) = (
        public(&service, "/incidents"),
        public(&service, "/incidents?limit=2"),
    );

    feed.publish(&[&a, &b, &c, &late]);
    incident_id(&service, &late);
    let second = public(
        &service,
        &format!(
            "/incidents?limit=2&cursor={}",
            first["next_cursor"].as_str().unwrap()
        ),
    );

    assert_eq!(
        [each(&first, "id"), each(&second, "id")].concat(),
        each(&all, "id")
    );
    assert_eq!(second["next_cursor"], Value::Null);
}

#[test]
fn every_admin_route_needs_the_token_and_is_off_without_one() {
    let feed = Feed::start(&[]);
    let guarded = start(&with_token(Config::fresh(), "").operator("metro", &feed));
    let off = start(&Config::fresh().operator("metro", &feed));
    let mut open = Vec::new();

    for (path, operations) in public(&off, "/openapi.json")["paths"].as_object().unwrap() {
        for (method, operation) in operations.as_object().unwrap() {
            let request = format!("{} {path}", method.to_uppercase());
            if operation["security"].is_null() {
                open.push(request);
                continue;
            }
            for token in ["", "admin", &format!("{TOKEN}x")] {
                assert_eq!(send(&guarded, token, &request, "").status, 401, "{request}");
            }
            assert!(
                admin(&off, &request, "", 404)["detail"]
                    .as_str()
                    .unwrap()
                    .contains("admin_token")
            );
        }
    }
    assert_eq!(
        open,
        [
            "GET /incidents",
            "GET /incidents/{id}",
            "GET /operators",
            "GET /operators/{id}"
        ]
    );
}

#[test]
fn a_destination_is_added_told_suppressed_resumed_and_deleted() {
    let [alert] = samples();
    let (feed, hook) = (Feed::start(&[&alert]), Webhook::signed());
    let config = with_token(Config::fresh(), ALLOW_PRIVATE);
    let service = start(&config.operator_at("metro", &feed.alerts_url(), ""));
    let id = incident_id(&service, &alert);

    admin(&service, &format!("PUT /suppressions/{id}"), "", 204);
    admin(&service, &format!("GET /incidents/{id}"), "", 404);
    assert_eq!(public(&service, "/incidents?state=all")["items"], json!([]));
    assert_eq!(public(&service, "/operators/metro")["open_incidents"], 0);
    assert_eq!(
        each(&admin(&service, "GET /suppressions", "", 200), "header"),
        [alert.header.as_str()]
    );

    let keys = json!({"id": "hook", "kind": "webhook", "url": hook.url, "secret": hook.secret});
    let wish = json!({"destination": "hook", "operator": "metro"});
    admin(&service, "POST /destinations", &keys, 201);
    admin(&service, "POST /destinations", &keys, 409);
    let subscription = admin(&service, "POST /subscriptions", &wish, 201);
    assert_eq!(
        admin(&service, "POST /subscriptions", &wish, 200),
        subscription
    );
    let why = admin(
        &service,
        &format!("GET /destinations/hook/why/{id}"),
        "",
        200,
    );
    assert!(why["lines"][0].as_str().unwrap().contains("muted"), "{why}");
    feed.wait_for_polls(2);
    assert_eq!(hook.request_count(), 0);

    hook.fail_next(Reply::status(410));
    admin(&service, &format!("DELETE /suppressions/{id}"), "", 204);
    eventually("it is suspended", || {
        admin(&service, "GET /destinations/hook", "", 200)["state"] == "suspended"
    });
    admin(&service, "POST /destinations/hook/resume", "", 200);
    hook.inbox.wait_for(New, &alert);
    let log = format!("GET /deliveries?destination=hook&incident={id}");
    eventually("both are logged", || {
        each(&admin(&service, &log, "", 200), "outcome") == ["sent", "refused"]
    });

    admin(&service, "PUT /destinations/hook", &keys, 200);
    admin(
        &service,
        "PUT /destinations/hook",
        json!({"id": "hook", "kind": "console"}),
        409,
    );
    admin(
        &service,
        &format!(
            "DELETE /subscriptions/{}",
            subscription["id"].as_str().unwrap()
        ),
        "",
        204,
    );
    assert_eq!(
        admin(&service, "GET /subscriptions", "", 200)["items"],
        json!([])
    );
    admin(&service, "DELETE /destinations/hook", "", 204);
    admin(&service, "GET /destinations/hook", "", 404);
}

#[test]
fn a_notice_about_a_feed_is_logged_with_its_operator_and_no_incident() {
    let feed = Feed::start(&[]);
    let config = with_token(Config::fresh(), "").operator("metro", &feed);
    let service = start(&config);
    sql(
        &config,
        "INSERT INTO deliveries (destination, epoch, step, at, kind, incidents, outcome) VALUES
         ('desk', 1, 1, now(), 'feed-down', '{feed:metro}', 'sent'), ('desk', 1, 2, now(), 'new', '{abc}', 'sent')",
    );

    let page = admin(&service, "GET /deliveries", "", 200);
    let subject = |index: usize| {
        json!([
            page["items"][index]["operator"],
            page["items"][index]["incidents"]
        ])
    };
    assert_eq!(
        [subject(0), subject(1)],
        [json!(["metro", []]), json!([null, ["abc"]])]
    );
    assert_eq!(
        admin(&service, "GET /deliveries?incident=feed:metro", "", 200)["items"],
        json!([])
    );
}

#[test]
fn an_operator_is_polled_on_request() {
    let [alert] = samples();
    let feed = Feed::start(&[]);
    let config = with_token(Config::fresh(), "").operator_at(
        "metro",
        &feed.alerts_url(),
        "interval = \"1h\"",
    );
    let service = start(&config);
    eventually("the first poll is over", || {
        public(&service, "/operators/metro")["state"] == "healthy"
    });

    feed.publish(&[&alert]);
    admin(&service, "POST /operators/metro/poll", "", 202);
    incident_id(&service, &alert);
}

#[test]
fn the_files_entries_are_read_only_and_every_error_names_its_field() {
    let feed = Feed::start(&[]);
    let config = with_token(Config::fresh(), "")
        .operator("metro", &feed)
        .destination("desk", "console", "");
    let service = start(&config.subscribe("desk", "metro"));
    let declared = each(
        &admin(&service, "GET /subscriptions?destination=desk", "", 200),
        "id",
    )
    .remove(0);
    let wish = |key: &str, value: Value| {
        let mut keys = json!({"destination": "desk", "operator": "metro"});
        keys[key] = value;
        keys
    };
    let ride =
        json!({"destination": "desk", "operator": "metro", "from": "Central", "to": "Harbour"});

    for (request, body, status, field) in [
        (
            &*format!("DELETE /subscriptions/{declared}"),
            json!({}),
            409,
            None,
        ),
        ("DELETE /destinations/desk", json!({}), 409, None),
        (
            "PUT /destinations/desk",
            json!({"id": "desk", "kind": "console"}),
            409,
            None,
        ),
        ("POST /subscriptions", wish("routes", json!([])), 409, None),
        (
            "POST /subscriptions",
            wish("when", json!(["mon 07:00-09:00", "someday"])),
            422,
            Some("when[1]"),
        ),
        (
            "POST /subscriptions",
            wish("rotes", json!([])),
            422,
            Some("rotes"),
        ),
        (
            "POST /subscriptions",
            wish("routes", json!(["a\0"])),
            422,
            Some("routes"),
        ),
        (
            "POST /subscriptions",
            wish("operator", json!("metor")),
            422,
            Some("operator"),
        ),
        (
            "POST /subscriptions",
            wish("destination", json!("nobody")),
            422,
            Some("destination"),
        ),
        ("POST /subscriptions", ride, 422, Some("from")),
        (
            "POST /subscriptions",
            json!({"destination": "desk"}),
            422,
            Some("operator"),
        ),
        (
            "POST /subscriptions",
            wish("routes", json!(["x".repeat(70_000)])),
            413,
            None,
        ),
        ("POST /subscriptions", json!(["desk", "metro"]), 400, None),
        (
            "POST /destinations",
            json!({"id": "a", "kind": "webhook"}),
            422,
            Some("url"),
        ),
        (
            "POST /destinations",
            json!({"id": "a", "kind": "slack", "channel": "C1"}),
            422,
            Some("kind"),
        ),
        (
            "POST /destinations",
            json!({"id": "a", "kind": "teams", "service_url": ""}),
            422,
            Some("service_url"),
        ),
        ("GET /incidents?limit=0", json!({}), 400, Some("limit")),
        ("GET /incidents?cursor=x", json!({}), 400, Some("cursor")),
        ("GET /incidents?state=opne", json!({}), 400, Some("state")),
        (
            "GET /incidents?operator=metor",
            json!({}),
            400,
            Some("operator"),
        ),
        ("GET /incidents?q=%00", json!({}), 400, Some("q")),
        ("GET /incidents/%00", json!({}), 400, Some("id")),
        ("GET /nothing", json!({}), 404, None),
        ("PATCH /incidents", json!({}), 405, None),
    ] {
        let problem = admin(&service, request, body, status);
        assert_eq!(problem["field"].as_str(), field, "{request}: {problem}");
    }
    admin(&service, "POST /subscriptions", "{", 400);
}

#[test]
fn a_database_that_is_down_is_a_problem_document() {
    let (feed, mut postgres) = (Feed::start(&[]), Postgres::start());
    let service = start(&with_token(Config::on(&postgres), "").operator("metro", &feed));
    postgres.stop();
    for request in ["GET /incidents", "GET /subscriptions"] {
        admin(&service, request, "", 503);
    }
}

#[test]
fn webhooks_from_the_api_cannot_reach_loopback_unless_that_is_allowed() {
    let [alert] = samples();
    let (feed, hooks) = (
        Feed::start(&[]),
        [Webhook::signed(), Webhook::slack(), Webhook::teams()],
    );
    let base = Config::fresh().operator("metro", &feed);
    let mut destinations = Vec::new();
    for hook in &hooks {
        for host in ["127.0.0.1", "localhost"] {
            let (id, url) = (
                format!("{}-{host}", hook.kind),
                hook.url.replace("127.0.0.1", host),
            );
            destinations.push(json!({"id": id, "kind": hook.kind, "url": url}));
        }
    }
    // Stored while they are allowed, they stand for names that were public when they were added.
    let mut lenient = start(&with_token(base.clone(), ALLOW_PRIVATE));
    for keys in &destinations {
        admin(&lenient, "POST /destinations", keys, 201);
        admin(
            &lenient,
            "POST /subscriptions",
            json!({"destination": keys["id"], "operator": "metro"}),
            201,
        );
    }
    lenient.stop(SIGTERM);

    let strict = start(&with_token(base, ""));
    feed.publish(&[&alert]);
    for keys in &destinations {
        assert_eq!(
            admin(&strict, "POST /destinations", keys, 422)["field"],
            "url"
        );
        let show = format!("GET /destinations/{}", keys["id"].as_str().unwrap());
        let error = eventually_some(&show, || {
            admin(&strict, &show, "", 200)["last_error"]
                .as_str()
                .map(str::to_owned)
        });
        assert!(error.contains("allow_private_webhooks"), "{show}: {error}");
    }
    assert!(hooks.iter().all(|hook| hook.request_count() == 0));
}
