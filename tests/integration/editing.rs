//! Declaring and editing subscriptions by the API.

use serde_json::{Value, json};

use crate::support::api::values_of;
use crate::support::prelude::*;

fn start(feed: &Feed, more: impl FnOnce(Config) -> Config) -> Service {
    let config = Config::fresh()
        .with_admin_token()
        .with_encryption_key()
        .adding_to("[server]", "allow_private_webhooks = true")
        .operator_at("metro", &feed.alerts_url(), "timezone = 'UTC'")
        .destination("desk", "console", "");
    let service = Service::start(&more(config));
    service.wait_for_status("/api/v1/operators/metro", 200);
    service
}

/// A subscription of `desk` to `metro`, with more keys written in TOML.
fn keys(more: &str) -> Value {
    let mut keys: Value = toml::from_str(more).unwrap();
    for (key, default) in [("destination", "desk"), ("operator", "metro")] {
        keys[key] = keys.get(key).cloned().unwrap_or(json!(default));
    }
    keys
}

/// Gives its path.
fn add(service: &Service, more: &str) -> String {
    let added = service.admin("POST /subscriptions", keys(more), 201);
    format!("/subscriptions/{}", added["id"].as_str().unwrap())
}

#[test]
fn a_script_can_be_run_twice() {
    let feed = Feed::start(&[]);
    let hook = Webhook::signed();
    let service = start(&feed, |config| config);
    let destination =
        json!({"id": "hook", "kind": "webhook", "url": hook.url, "secret": hook.secret});
    let run = |status| {
        [
            ("/destinations", destination.clone()),
            ("/destinations", json!({"id": "screen", "kind": "console"})),
            (
                "/subscriptions",
                keys("destination = 'hook'\nroutes = ['Red']"),
            ),
            (
                "/subscriptions",
                keys("name = 'work'\nlegs = [{ routes = ['Red'] }, { routes = ['7'] }]"),
            ),
        ]
        .map(|(path, body)| service.admin(&format!("POST {path}"), body, status))
    };
    assert_eq!(run(201), run(200));

    let mut unsigned = destination.clone();
    unsigned["secret"] = Value::Null;
    service.admin("POST /destinations", unsigned, 409);
    service.admin(
        "POST /destinations",
        json!({"id": "hook", "kind": "console"}),
        409,
    );
}

#[test]
fn posting_the_same_commute_again_updates_it_so_that_a_pause_holds() {
    let [on_red, on_blue] = samples();
    let feed = Feed::start(&[]);
    let [hook, other] = [Webhook::signed(), Webhook::signed()];
    let service = start(&feed, |it| {
        it.webhook("hook", &hook)
            .subscribed_webhook("other", &other)
    });
    let path = add(&service, "destination = 'hook'\nroutes = ['Red', 'Blue']");

    let paused = "destination = 'hook'\nroutes = ['blue', 'RED']\npaused_until = '2999-01-01'";
    let answer = service.admin("POST /subscriptions", keys(paused), 200);
    assert_eq!(answer, service.admin_get(&path));
    feed.publish(&[&on_red]);
    other.inbox.wait_for(New, &on_red);
    feed.wait_for_polls(2);
    assert_eq!(hook.request_count(), 0);

    service.admin(&format!("PATCH {path}"), json!({"paused_until": null}), 200);
    hook.inbox.wait_for(New, &on_red);
    service.admin(
        &format!("PATCH {path}"),
        json!({"level": "everything"}),
        200,
    );
    feed.publish(&[&on_red, &on_blue]);
    hook.inbox.wait_for(New, &on_blue);
    assert_eq!(hook.inbox.story(&on_red), [New]);
}

#[test]
fn posting_a_name_again_replaces_the_commute_of_that_name() {
    let service = start(&Feed::start(&[]), |config| config);
    add(&service, "routes = ['Blue']");
    let path = add(&service, "name = 'work'\nroutes = ['Red']");
    service.admin(
        "POST /subscriptions",
        keys("name = 'Work'\nroutes = ['Green']"),
        200,
    );
    assert_eq!(service.admin_get(&path)["routes"], json!(["Green"]));
    assert_eq!(
        values_of(&service.admin_get("/subscriptions"), "id").len(),
        2
    );
}

#[test]
fn the_answer_of_a_get_can_be_put_back_and_a_key_left_out_is_reset() {
    let service = start(&Feed::start(&[]), |config| config);
    let times = "when = ['weekdays 7:42']\nback = ['weekdays 17:00-18:30']\nskip = ['holidays']";
    for ride in [
        "routes = ['Red']",
        "legs = [{ routes = ['Red'] }, { stops = ['Quay'] }]",
    ] {
        let path = add(&service, &format!("{ride}\n{times}"));
        let put = format!("PUT {path}");
        let mut shown = service.admin_get(&path);
        assert_eq!(shown["back"], json!(["mon-fri 17:00-18:30"]));
        assert_eq!(service.admin(&put, &shown, 200), shown);
        shown["level"] = json!("major");
        assert_eq!(service.admin(&put, &shown, 200), shown);

        let plain = service.admin(&put, keys(ride), 200);
        assert_eq!(
            [&plain["id"], &plain["created_at"]],
            [&shown["id"], &shown["created_at"]]
        );
        assert_eq!(
            [&plain["level"], &plain["back"]],
            [&json!(null), &json!([])]
        );
    }
}

#[test]
fn an_answer_in_which_only_one_copy_of_the_leg_was_edited_is_refused() {
    let service = start(&Feed::start(&[]), |config| config);
    let path = add(&service, "routes = ['Red']");
    for (key, value) in [("routes", json!(["Blue"])), ("operator", json!("ferry"))] {
        let mut shown = service.admin_get(&path);
        shown[key] = value;
        for method in ["PUT", "PATCH"] {
            let problem = service.admin(&format!("{method} {path}"), &shown, 422);
            assert_eq!(problem["field"], key);
        }
    }
}

#[test]
fn a_patch_changes_only_its_keys_and_can_add_or_remove_legs() {
    let service = start(&Feed::start(&[]), |config| config);
    let path = add(&service, "routes = ['Red']\nlevel = 'major'");
    let patch = |body: Value| service.admin(&format!("PATCH {path}"), body, 200);
    let first = service.admin_get(&path);
    let only = json!({
        "operator": "metro", "routes": ["Red"], "stops": [], "from": null, "to": null,
        "direction": null,
    });
    assert_eq!(first["legs"], json!([only]));
    assert_eq!(patch(first.clone()), first);

    let two = patch(json!({"legs": [{"routes": ["Red"]}, {"routes": ["Blue"]}]}));
    assert_eq!(
        [&two["level"], &two["legs"][1]["operator"]],
        ["major", "metro"]
    );
    assert_eq!(two["routes"], json!([]));
    assert_eq!(patch(json!({"legs": null, "routes": ["Red"]})), first);
}

#[test]
fn an_edit_that_is_wrong_is_refused_and_changes_nothing() {
    let feed = Feed::start(&[]);
    let service = start(&feed, |it| {
        it.subscribe_with("desk", "metro", "routes = ['Green']")
    });
    let in_file = values_of(&service.admin_get("/subscriptions"), "id").remove(0);
    add(&service, "routes = ['Blue']");
    let path = add(
        &service,
        "legs = [{ routes = ['Red'] }, { routes = ['7'] }]",
    );
    let before = service.admin_get("/subscriptions");

    for (patch, status, field) in [
        (json!({"when": ["someday"]}), 422, json!("when[0]")),
        (json!({"levle": null}), 422, json!("levle")),
        (json!({"operator": "ferry"}), 422, json!("operator")),
        (json!({"routes": ["Red"]}), 422, Value::Null),
        (json!({"destination": "other"}), 409, json!("destination")),
        (json!({"legs": [{"routes": ["blue"]}]}), 409, Value::Null),
        (json!({"legs": [{"routes": ["Green"]}]}), 409, Value::Null),
    ] {
        let problem = service.admin(&format!("PATCH {path}"), patch, status);
        assert_eq!(problem["field"], field, "{problem}");
    }
    for method in ["PUT", "PATCH"] {
        service.admin(&format!("{method} /subscriptions/{in_file}"), keys(""), 409);
        service.admin(&format!("{method} /subscriptions/none"), keys(""), 404);
    }
    service.admin(
        "POST /subscriptions",
        keys("routes = ['green']\nlevel = 'major'"),
        409,
    );
    assert_eq!(service.admin_get("/subscriptions"), before);
}
