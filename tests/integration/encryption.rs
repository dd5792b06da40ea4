//! Stored secrets are encrypted, and the service runs only with a key that reads them.

use std::fs;

use serde_json::{Value, json};

use crate::support::prelude::*;

/// A database, and a signed webhook that the API adds to it as `hook`.
struct Deployment {
    feed: Feed,
    hook: Webhook,
    keyless: Config,
}

impl Deployment {
    fn new() -> Self {
        Self::on(Config::fresh())
    }

    fn on(config: Config) -> Self {
        let feed = Feed::start(&[]);
        let keyless = config
            .with_admin_token()
            .adding_to("[server]", "allow_private_webhooks = true")
            .operator("metro", &feed);
        Self {
            feed,
            hook: Webhook::signed(),
            keyless,
        }
    }

    /// Stopped, with `hook` stored under the key "old".
    fn with_stored_hook(self) -> Self {
        let mut service = start(&self.with_key("old"));
        self.add_hook(&service);
        service.stop(SIGTERM);
        self
    }

    fn with_key(&self, name: &str) -> Config {
        let line = format!("encryption_key = {:?}", key(name));
        self.keyless.clone().adding_to("[database]", &line)
    }

    fn changing_key(&self) -> Config {
        let line = format!("previous_encryption_key = {:?}", key("old"));
        self.with_key("new").adding_to("[database]", &line)
    }

    fn hook_keys(&self) -> Value {
        json!({"id": "hook", "kind": "webhook", "url": self.hook.url, "secret": self.hook.secret})
    }

    fn add_hook(&self, service: &Service) {
        service.admin("POST /destinations", self.hook_keys(), 201);
        let subscription = json!({"destination": "hook", "operator": "metro"});
        service.admin("POST /subscriptions", subscription, 201);
    }

    /// The stand-in refuses an event with a wrong signature.
    #[track_caller]
    fn assert_hook_is_told(&self, alert: &Alert) {
        self.feed.publish(&[alert]);
        self.hook.inbox.wait_for(New, alert);
    }

    fn stored_target(&self) -> String {
        sql(&self.keyless, "SELECT target FROM destinations").remove(0)
    }
}

fn key(name: &str) -> String {
    format!("{name}-{}", SECRET.repeat(6))
}

fn start(config: &Config) -> Service {
    let service = Service::start(config);
    service.wait_for_status("/readyz", 200);
    service
}

#[track_caller]
fn assert_refused(config: &Config, parts: &[&str]) {
    for command in ["validate", "run"] {
        config.command(&[command]).assert_failure(2, parts);
    }
}

#[test]
fn a_missing_or_changed_key_is_refused_by_name() {
    let [alert] = samples();
    let app = Deployment::new().with_stored_hook();
    assert_lacks(&app.stored_target(), &[SECRET]);

    assert_refused(&app.keyless, &["encryption_key: it is not set", "hook"]);
    assert_refused(&app.with_key("new"), &["previous_encryption_key", "hook"]);
    let test = app.with_key("new").command(&["send-test", "hook"]);
    test.assert_failure(1, &["encryption_key"]);

    app.with_key("old").command(&["validate"]).success();
    let _service = start(&app.with_key("old"));
    app.assert_hook_is_told(&alert);
}

#[test]
fn a_wrong_key_is_also_refused_when_the_database_comes_up_late() {
    let mut postgres = Postgres::start();
    let app = Deployment::on(Config::on(&postgres)).with_stored_hook();
    postgres.stop();
    let summary = app.with_key("new").command(&["validate"]).success();
    assert_says(&summary, &["could not be read"]);

    let mut service = Service::start(&app.with_key("new"));
    service.wait_for_log(&["waiting for the database"]);
    postgres.start_again();
    service.wait_for_log(&["linewatch: database.encryption_key"]);
}

#[test]
fn the_previous_key_is_needed_for_one_start() {
    let [alert] = samples();
    let app = Deployment::new().with_stored_hook();
    let before = app.stored_target();
    app.changing_key().command(&["validate"]).success();
    assert_eq!(app.stored_target(), before);

    start(&app.changing_key()).stop(SIGTERM);

    assert_refused(&app.with_key("old"), &["encryption_key"]);
    let _service = start(&app.with_key("new"));
    app.assert_hook_is_told(&alert);
}

#[test]
fn a_damaged_row_stops_only_its_own_destination_until_it_is_given_again() {
    let [alert] = samples();
    let app = Deployment::new().with_stored_hook();
    let damage = "UPDATE destinations SET target = overlay(target PLACING 'AAAAAAAA' FROM 30)";
    sql(&app.keyless, damage);

    let service = start(&app.with_key("old"));
    app.feed.publish(&[&alert]);
    eventually("the damage shows", || {
        let status = service.command(&["status"]).success();
        status.contains("hook has failed") && status.contains("damaged")
    });

    let without_secret = json!({"id": "hook", "kind": "webhook", "url": app.hook.url});
    let problem = service.admin("PUT /destinations/hook", without_secret, 422);
    assert_eq!(problem["field"], "secret");
    service.admin("PUT /destinations/hook", app.hook_keys(), 200);
    app.assert_hook_is_told(&alert);
}

#[test]
fn a_lost_key_costs_the_urls_and_no_subscription() {
    let [alert] = samples();
    let folder = crate::support::scratch::folder();
    let app = Deployment::on(Config::with_data_dir(&folder.join("data"))).with_stored_hook();
    let config = app.with_key("new");
    let refusal = config.command(&["run"]);
    refusal.assert_failure(2, &["linewatch discard-secrets"]);

    let report = config.command(&["discard-secrets"]).success();

    assert_says(&report, &["PUT /api/v1/destinations/hook"]);
    let service = start(&config);
    service.admin("PUT /destinations/hook", app.hook_keys(), 200);
    app.assert_hook_is_told(&alert);
}

#[test]
fn without_a_key_the_api_takes_no_url_even_after_a_reload_sets_one() {
    let app = Deployment::new();
    let mut service = start(&app.keyless);
    let assert_no_url_is_taken = |service: &Service| {
        for kind in ["webhook", "slack-webhook", "teams-webhook"] {
            let keys = json!({"id": "hook", "kind": kind, "url": app.hook.url});
            let problem = service.admin("POST /destinations", keys, 422);
            assert_says(&problem.to_string(), &["encryption_key", "restart"]);
        }
    };
    assert_no_url_is_taken(&service);

    service.rewrite_config(&app.with_key("new"));
    service.wait_for_log(&["configuration reloaded"]);
    assert_no_url_is_taken(&service);
    assert_eq!(sql(&app.keyless, "SELECT id FROM destinations"), [""; 0]);
}

#[test]
fn rows_that_hold_no_secret_need_no_key() {
    let [alert] = samples();
    let app = Deployment::new();
    let mut service = start(&app.with_key("old"));
    service.admin(
        "POST /destinations",
        json!({"id": "a", "kind": "console"}),
        201,
    );
    let subscription = json!({"destination": "a", "operator": "metro"});
    service.admin("POST /subscriptions", subscription, 201);
    service.stop(SIGTERM);

    let service = start(&app.keyless);
    app.feed.publish(&[&alert]);
    service.wait_for_output(&alert.header);
}

#[test]
fn a_plain_row_of_0_1_0_works_without_a_key_and_is_encrypted_with_one() {
    let [first, second] = samples();
    let app = Deployment::new().with_stored_hook();
    let plain = json!({"kind": "webhook", "url": app.hook.url, "secret": app.hook.secret});
    let as_0_1_0 = format!("UPDATE destinations SET target = 'plain:{plain}', key_id = NULL");
    sql(&app.keyless, &as_0_1_0);

    let mut service = start(&app.keyless);
    service.wait_for_log(&["plain text", "encryption_key"]);
    let shown = service.admin_get("/destinations/hook");
    service.admin("PUT /destinations/hook", shown, 200);
    let moved = json!({"id": "hook", "kind": "webhook", "url": app.hook.url("/other")});
    service.admin("PUT /destinations/hook", moved, 422);
    app.assert_hook_is_told(&first);
    service.stop(SIGTERM);

    let _service = start(&app.with_key("new"));
    assert_lacks(&app.stored_target(), &[SECRET]);
    app.assert_hook_is_told(&second);
}

#[test]
fn an_upgrade_with_the_wrong_key_leaves_the_database_to_0_1_0() {
    let app = Deployment::new();
    let dump = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/dumps/0.1.0/database.sql"
    );
    sql(&app.keyless, &fs::read_to_string(dump).unwrap());

    assert_refused(&app.keyless, &["encryption_key"]);
    assert_refused(&app.with_key("new"), &["encryption_key"]);
    assert_eq!(sql(&app.keyless, "SELECT version FROM migrations"), ["1"]);

    // A conversation's row holds no secret, so it can be made again.
    app.keyless.command(&["discard-secrets"]).success();
    app.keyless.command(&["validate"]).success();
    let of_ada = "SELECT substr(target, 7) FROM destinations WHERE id = 'slack:T0001:UADA'";
    let target: Value = serde_json::from_str(&sql(&app.keyless, of_ada)[0]).unwrap();
    assert_eq!(target, json!({"kind": "slack", "channel": "UADA"}));
}

#[test]
fn guessable_secrets_and_a_previous_key_alone_are_refused() {
    let base = Config::with_default_lease("").operator_at("metro", "http://127.0.0.1/", "");
    let with_token = |length| {
        let line = format!("admin_token = {:?}", "x".repeat(length));
        base.clone().adding_to("[server]", &line)
    };
    for length in [0, 1, 15] {
        assert_refused(&with_token(length), &["admin_token", "16"]);
    }
    with_token(16).command(&["validate"]).success();

    let keys = "url = 'http://127.0.0.1/'\nsecret = 'whsec_YWJj'";
    let weakly_signed = base.clone().destination("hook", "webhook", keys);
    assert_refused(&weakly_signed, &["secret", "16"]);
    let previous_alone = base.adding_to("[database]", "previous_encryption_key = 'old'");
    assert_refused(&previous_alone, &["the new `encryption_key`"]);
}
