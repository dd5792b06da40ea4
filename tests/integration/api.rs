//! The JSON API, through the real binary.

use serde_json::{Value, json};

use crate::support::api::{ADMIN_TOKEN, values_of};
use crate::support::config::POLLS_ONCE;
use crate::support::prelude::*;

const ALLOW_PRIVATE: &str = "allow_private_webhooks = true";

fn start(config: &Config) -> Service {
    let service = Service::start(config);
    service.wait_for_status("/api/v1/operators/metro", 200);
    service
}

#[test]
fn incidents_are_filtered_and_keep_their_history() {
    let signal = Alert::new("1", "Signal fault at Central").on("Red");

    let works = Alert::new("2", "Bridge works")
        .on("Blue")
        .starting_in_days(3);
    let feed = Feed::start(&[&signal, &works]);
    let service = start(&Config::fresh().operator("metro", &feed));
    let id = service.incident_id(&signal);
    let headers = |query: &str| {
        let page = service.public_get(&format!("/incidents?{query}"));
        values_of(&page, "header")
    };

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
    assert_eq!(headers("").len(), 1);
    assert_eq!(headers("state=all").len(), 2);
    let history = &service.public_get(&format!("/incidents/{id}"))["history"];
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
    service.incident_id(&a);
    let all = service.public_get("/incidents");
    let first = service.public_get("/incidents?limit=2");

    feed.publish(&[&a, &b, &c, &late]);
    service.incident_id(&late);
    let cursor = first["next_cursor"].as_str().unwrap();
    let second = service.public_get(&format!("/incidents?limit=2&cursor={cursor}"));

    assert_eq!(
        [values_of(&first, "id"), values_of(&second, "id")].concat(),
        values_of(&all, "id")
    );
    assert_eq!(second["next_cursor"], Value::Null);
}

#[test]
fn every_admin_route_needs_the_token_and_is_off_without_one() {
    let feed = Feed::start(&[]);
    let guarded = start(&Config::fresh().with_admin_token().operator("metro", &feed));
    let off = start(&Config::fresh().operator("metro", &feed));
    let mut open = Vec::new();

    for (path, operations) in off.public_get("/openapi.json")["paths"]
        .as_object()
        .unwrap()
    {
        for (method, operation) in operations.as_object().unwrap() {
            let request = format!("{} {path}", method.to_uppercase());
            if operation["security"].is_null() {
                open.push(request);
                continue;
            }
            for token in ["", "admin", &format!("{ADMIN_TOKEN}x")] {
                assert_eq!(
                    guarded.call_api(token, &request, "").status,
                    401,
                    "{request}"
                );
            }
            let problem = off.admin(&request, "", 404);
            assert_says(problem["detail"].as_str().unwrap(), &["admin_token"]);
        }
    }
    assert_eq!(
        open,
        [
            "GET /incidents",
            "GET /incidents/{id}",
            "GET /operators",
            "GET /operators/{id}",
            "GET /ride",
            "GET /ride.atom",
            "GET /ride.ics"
        ]
    );
}

#[test]
fn a_destination_is_added_told_suppressed_resumed_and_deleted() {
    let [alert] = samples();
    let feed = Feed::start(&[&alert]);
    let hook = Webhook::signed();
    let config = Config::fresh()
        .with_admin_token()
        .with_encryption_key()
        .adding_to("[server]", ALLOW_PRIVATE);
    let service = start(&config.operator("metro", &feed));
    let id = service.incident_id(&alert);

    service.admin(&format!("PUT /suppressions/{id}"), "", 204);
    service.admin(&format!("GET /incidents/{id}"), "", 404);
    assert_eq!(
        service.public_get("/incidents?state=all")["items"],
        json!([])
    );
    assert_eq!(service.public_get("/operators/metro")["open_incidents"], 0);
    assert_eq!(
        values_of(&service.admin_get("/suppressions"), "header"),
        [alert.header.as_str()]
    );

    let keys = json!({"id": "hook", "kind": "webhook", "url": hook.url, "secret": hook.secret});
    let subscription_keys = json!({"destination": "hook", "operator": "metro"});
    service.admin("POST /destinations", &keys, 201);
    service.admin("POST /destinations", &keys, 200);
    let subscription = service.admin("POST /subscriptions", &subscription_keys, 201);
    assert_eq!(
        service.admin("POST /subscriptions", &subscription_keys, 200),
        subscription
    );
    let why = service.admin_get(&format!("/destinations/hook/why/{id}"));
    assert!(why["lines"][0].as_str().unwrap().contains("muted"), "{why}");
    feed.wait_for_polls(2);
    assert_eq!(hook.request_count(), 0);

    hook.fail_next(Reply::status(410));
    service.admin(&format!("DELETE /suppressions/{id}"), "", 204);
    eventually("it is suspended", || {
        service.admin_get("/destinations/hook")["state"] == "suspended"
    });
    service.admin("POST /destinations/hook/resume", "", 200);
    hook.inbox.wait_for(New, &alert);
    let log = format!("/deliveries?destination=hook&incident={id}");
    eventually("both are logged", || {
        values_of(&service.admin_get(&log), "outcome") == ["sent", "refused"]
    });

    service.admin("PUT /destinations/hook", &keys, 200);
    let another_kind = json!({"id": "hook", "kind": "console"});
    service.admin("PUT /destinations/hook", another_kind, 409);
    let subscription_id = subscription["id"].as_str().unwrap();
    service.admin(&format!("DELETE /subscriptions/{subscription_id}"), "", 204);
    assert_eq!(service.admin_get("/subscriptions")["items"], json!([]));
    service.admin("DELETE /destinations/hook", "", 204);
    service.admin("GET /destinations/hook", "", 404);
}

#[test]
fn a_notice_about_a_feed_is_logged_with_its_operator_and_no_incident() {
    let feed = Feed::start(&[]);
    let config = Config::fresh().with_admin_token().operator("metro", &feed);
    let service = start(&config);
    sql(
        &config,
        "INSERT INTO deliveries (destination, epoch, step, at, kind, incidents, outcome)
         VALUES ('desk', 1, 1, now(), 'feed-down', '{feed:metro}', 'sent'),
                ('desk', 1, 2, now(), 'new', '{abc}', 'sent'),
                ('desk', 1, 3, now(), 'report', '{report:1f}', 'sent')",
    );

    let page = service.admin_get("/deliveries");
    let subject = |index: usize| {
        let item = &page["items"][index];
        json!([item["operator"], item["incidents"]])
    };
    assert_eq!(
        [subject(0), subject(1), subject(2)],
        [
            json!(["metro", []]),
            json!([null, ["abc"]]),
            json!([null, []])
        ]
    );
    assert_eq!(
        service.admin_get("/deliveries?incident=feed:metro")["items"],
        json!([])
    );
}

#[test]
fn an_operator_is_polled_on_request() {
    let [alert] = samples();
    let feed = Feed::start(&[]);
    let config =
        Config::fresh()
            .with_admin_token()
            .operator_at("metro", &feed.alerts_url(), POLLS_ONCE);
    let service = start(&config);
    eventually("the first poll is over", || {
        service.public_get("/operators/metro")["state"] == "healthy"
    });

    feed.publish(&[&alert]);
    service.admin("POST /operators/metro/poll", "", 202);
    service.incident_id(&alert);
}

#[test]
fn the_files_entries_are_read_only_and_every_error_names_its_field() {
    let feed = Feed::start(&[]);
    let config = Config::fresh()
        .with_admin_token()
        .operator("metro", &feed)
        .destination("desk", "console", "");
    let service = start(&config.subscribe("desk", "metro"));
    let declared = values_of(&service.admin_get("/subscriptions?destination=desk"), "id").remove(0);
    let subscription_with = |key: &str, value: Value| {
        let mut keys = json!({"destination": "desk", "operator": "metro"});
        keys[key] = value;
        keys
    };
    let assert_refused = |request: &str, body: Value, status: u16, field: Option<&str>| {
        let problem = service.admin(request, body, status);
        assert_eq!(problem["field"].as_str(), field, "{request}: {problem}");
    };

    let desk = json!({"id": "desk", "kind": "console"});
    let twin = subscription_with("routes", json!([]));
    assert_refused(
        &format!("DELETE /subscriptions/{declared}"),
        json!({}),
        409,
        None,
    );
    assert_refused("DELETE /destinations/desk", json!({}), 409, None);
    assert_refused("PUT /destinations/desk", desk, 409, None);
    assert_refused("POST /subscriptions", twin, 409, None);

    for (key, value, field) in [
        ("when", json!(["mon 07:00-09:00", "someday"]), "when[1]"),
        ("rotes", json!([]), "rotes"),
        ("routes", json!(["a\0"]), "routes"),
        ("operator", json!("metor"), "operator"),
        ("destination", json!("nobody"), "destination"),
    ] {
        let keys = subscription_with(key, value);
        assert_refused("POST /subscriptions", keys, 422, Some(field));
    }
    // The operator has no timetable.
    let ride =
        json!({"destination": "desk", "operator": "metro", "from": "Central", "to": "Harbour"});
    let no_operator = json!({"destination": "desk"});
    let too_large = subscription_with("routes", json!(["x".repeat(70_000)]));
    assert_refused("POST /subscriptions", ride, 422, Some("from"));
    assert_refused("POST /subscriptions", no_operator, 422, Some("operator"));
    assert_refused("POST /subscriptions", too_large, 413, None);
    assert_refused("POST /subscriptions", json!(["desk", "metro"]), 400, None);

    for (keys, field) in [
        (json!({"id": "a", "kind": "webhook"}), "url"),
        (json!({"id": "a", "kind": "slack", "channel": "C1"}), "kind"),
        (
            json!({"id": "a", "kind": "teams", "service_url": ""}),
            "service_url",
        ),
    ] {
        assert_refused("POST /destinations", keys, 422, Some(field));
    }

    for (request, status, field) in [
        ("GET /incidents?limit=0", 400, Some("limit")),
        ("GET /incidents?cursor=x", 400, Some("cursor")),
        ("GET /incidents?state=opne", 400, Some("state")),
        ("GET /incidents?operator=metor", 400, Some("operator")),
        ("GET /incidents?q=%00", 400, Some("q")),
        ("GET /incidents/%00", 400, Some("id")),
        ("GET /nothing", 404, None),
        ("PATCH /incidents", 405, None),
    ] {
        assert_refused(request, json!({}), status, field);
    }
    service.admin("POST /subscriptions", "{", 400);
}

#[test]
fn a_database_that_is_down_is_a_problem_document() {
    let feed = Feed::start(&[]);
    let mut postgres = Postgres::start();
    let service = start(
        &Config::on(&postgres)
            .with_admin_token()
            .operator("metro", &feed),
    );
    postgres.stop();
    for request in ["GET /incidents", "GET /subscriptions"] {
        service.admin(request, "", 503);
    }
}

#[test]
fn webhooks_from_the_api_cannot_reach_loopback_unless_that_is_allowed() {
    let [alert] = samples();
    let feed = Feed::start(&[]);
    let hooks = [Webhook::signed(), Webhook::slack(), Webhook::teams()];
    let base = Config::fresh()
        .with_admin_token()
        .with_encryption_key()
        .operator("metro", &feed);
    let mut destinations = Vec::new();
    for hook in &hooks {
        for host in ["127.0.0.1", "localhost"] {
            let id = format!("{}-{host}", hook.kind);
            let url = hook.url.replace("127.0.0.1", host);
            destinations.push(json!({"id": id, "kind": hook.kind, "url": url}));
        }
    }
    // Stored while they are allowed, they stand for names that were public when they were added.
    let mut lenient = start(&base.clone().adding_to("[server]", ALLOW_PRIVATE));
    for keys in &destinations {
        lenient.admin("POST /destinations", keys, 201);
        let subscription = json!({"destination": keys["id"], "operator": "metro"});
        lenient.admin("POST /subscriptions", subscription, 201);
    }
    lenient.stop(SIGTERM);

    let strict = start(&base);
    feed.publish(&[&alert]);
    for keys in &destinations {
        assert_eq!(
            strict.admin("POST /destinations", keys, 422)["field"],
            "url"
        );
        let show = format!("/destinations/{}", keys["id"].as_str().unwrap());
        let error = eventually_some(&show, || {
            strict.admin_get(&show)["last_error"]
                .as_str()
                .map(str::to_owned)
        });
        assert!(error.contains("allow_private_webhooks"), "{show}: {error}");
    }
    assert!(hooks.iter().all(|hook| hook.request_count() == 0));
}
