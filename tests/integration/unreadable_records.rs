//! A stored record that cannot be read costs that record alone, and shows.

use serde_json::json;

use crate::support::api::values_of;
use crate::support::feed::gtfs_zip;
use crate::support::postgres::sql;
use crate::support::prelude::*;

/// One webhook follows two operators, and has been told of an alert of each.
struct Told {
    metro: Feed,
    ferry: Feed,
    webhook: Webhook,
    config: Config,
    service: Service,
}

fn signal() -> Alert {
    Alert::new("1", "Trains are late after a signal fault").on("Red")
}

fn fog() -> Alert {
    Alert::new("1", "Fog slows the harbour crossing").on("F1")
}

impl Told {
    fn start() -> Self {
        Self::start_from(Config::fresh())
    }

    fn start_from(config: Config) -> Self {
        let metro = Feed::start(&[&signal()]);
        let ferry = Feed::start(&[&fog()]);
        let webhook = Webhook::slack();
        let timetable = gtfs_zip(&[
            (
                "routes.txt",
                &["route_id,route_long_name,route_type", "Red,Ruby Line,1"],
            ),
            ("stops.txt", &["stop_id,stop_name", "qy,Quay"]),
        ]);
        let url = metro.serve(
            "/gtfs.zip",
            Reply::status(200).body("application/zip", timetable),
        );
        let config = config
            .with_admin_token()
            .operator_at("metro", &metro.alerts_url(), &format!("gtfs = {url:?}"))
            .operator("ferry", &ferry)
            .webhook("office", &webhook)
            .subscribe("office", "metro")
            .subscribe("office", "ferry");
        let mut service = Service::start(&config);
        service.wait_for_timetable();
        webhook.inbox.wait_for(New, &signal());
        webhook.inbox.wait_for(New, &fog());
        Self {
            metro,
            ferry,
            webhook,
            config,
            service,
        }
    }

    fn restart_after(&mut self, damage: &str) {
        self.service.stop(SIGTERM);
        sql(&self.config, damage);
        self.service.start_again();
    }

    fn assert_the_ferry_is_unaffected(&self) {
        self.ferry.publish(&[&fog().revised()]);
        self.webhook.inbox.wait_for(Update, &fog().revised());
    }

    fn assert_shown(&mut self, kind: &str, cause: &str) {
        self.service.wait_for_log(&[kind, "cannot be read", cause]);
        let status = self.service.command(&["status"]).success();
        assert_says(&status, &["1 stored record", kind, cause]);
        assert_eq!(self.unreadable_records(), "1");
    }

    fn unreadable_records(&self) -> String {
        let metrics = self.service.get("/metrics").body;
        let mut lines = metrics.lines();
        let value = lines.find_map(|line| line.strip_prefix("linewatch_unreadable_records "));
        value.unwrap().to_owned()
    }
}

const DAMAGE_THE_INCIDENT: &str =
    r#"UPDATE incidents SET body = '{"v": 1, "data": {"id": 7}}' WHERE operator = 'metro'"#;

#[test]
fn an_incident_is_left_out_and_its_alert_is_taken_up_afresh() {
    let mut told = Told::start();
    told.restart_after(DAMAGE_THE_INCIDENT);
    told.assert_the_ferry_is_unaffected();
    told.assert_shown("incident", "expected a string");

    eventually("it is told again", || {
        told.webhook.inbox.story(&signal()) == [New, New]
    });
    // With one to a page, the damaged one would end the list early.
    let first = told.service.public_get("/incidents?limit=1");
    let cursor = first["next_cursor"].as_str().unwrap();
    let second = told
        .service
        .public_get(&format!("/incidents?limit=1&cursor={cursor}"));
    assert_eq!(values_of(&first, "operator"), ["metro"]);
    assert_eq!(values_of(&second, "operator"), ["ferry"]);
    assert_says(&told.service.get("/").body, &["signal fault", "Fog slows"]);

    told.metro.publish(&[]);
    told.webhook.inbox.wait_for(Cleared, &signal());
}

#[test]
fn an_incident_that_is_damaged_while_its_owner_remembers_it_is_taken_up_afresh_too() {
    let told = Told::start();
    sql(&told.config, DAMAGE_THE_INCIDENT);
    eventually("the API lists its alert again", || {
        values_of(&told.service.public_get("/incidents"), "operator") == ["metro", "ferry"]
    });
}

#[test]
fn a_subscription_is_left_out_until_it_is_mended_and_loses_nothing() {
    let mut told = Told::start();
    let edit = |from: &str, to: &str| {
        let body = format!("replace(body::text, '{from}', '{to}')::json");
        format!("UPDATE subscriptions SET body = {body} WHERE operator = 'metro'")
    };
    told.restart_after(&edit(r#""v":1"#, r#""v":9"#));
    told.metro.publish(&[&signal().revised()]);
    told.assert_the_ferry_is_unaffected();
    told.assert_shown("subscription", "it has version 9");
    assert_eq!(
        values_of(&told.service.admin_get("/subscriptions"), "operator"),
        ["ferry"]
    );
    assert_eq!(told.webhook.inbox.story(&signal()), [New]);

    sql(&told.config, &edit(r#""v":9"#, r#""v":1"#));
    assert_eq!(told.unreadable_records(), "0");
    told.service.command(&["resume", "office"]).success();
    told.webhook.inbox.wait_for(Update, &signal().revised());
}

#[test]
fn the_api_mends_a_subscription_by_adding_it_again_or_deletes_it() {
    let told = Told::start();
    let keys = json!({"destination": "office", "operator": "ferry", "routes": ["F1"]});
    let added = told.service.admin("POST /subscriptions", &keys, 201);
    let path = format!("/subscriptions/{}", added["id"].as_str().unwrap());
    let damage = || {
        sql(
            &told.config,
            "UPDATE subscriptions SET body = '{}' WHERE origin = 'api'",
        );
        told.service.admin(&format!("GET {path}"), "", 404);
    };
    damage();
    assert_eq!(told.service.admin("POST /subscriptions", &keys, 201), added);
    damage();
    told.service.admin(&format!("DELETE {path}"), "", 204);
    assert_eq!(told.unreadable_records(), "0");
}

#[test]
fn a_thread_starts_again() {
    let mut told = Told::start();
    // A thread is read only when its destination is planned.
    told.restart_after(
        "UPDATE threads SET body = '[]' WHERE body::text LIKE '%\"metro\"%';
         UPDATE destinations SET due_at = now()",
    );
    told.service.wait_for_log(&["thread", "cannot be read"]);
    told.assert_the_ferry_is_unaffected();
    eventually("it is told again", || {
        told.webhook.inbox.story(&signal()) == [New, New]
    });
    eventually("the new thread is stored", || {
        told.unreadable_records() == "0"
    });
}

#[test]
fn a_timetable_is_downloaded_again() {
    let mut told = Told::start();
    told.restart_after("UPDATE networks SET network = 'damaged'");
    told.service.wait_for_log(&["timetable", "cannot be read"]);
    told.service.wait_for_timetable();
    told.metro.publish(&[&signal().revised()]);
    let update = told.webhook.inbox.wait_for(Update, &signal().revised());
    assert_says(&update.text, &["Ruby Line"]);
    assert_eq!(told.unreadable_records(), "0");
}

#[test]
fn what_can_be_made_afresh_is_logged_and_costs_no_message() {
    let mut told = Told::start();
    told.restart_after(
        "UPDATE feeds SET clock = '1', health = '1';
         UPDATE operators SET vocabulary = '1';
         UPDATE subscriptions SET resolved = '1';
         UPDATE destinations SET attempt = 'damaged'",
    );
    told.assert_the_ferry_is_unaffected();
    for kind in ["clock", "health", "vocabulary", "resolved", "attempt"] {
        told.service.wait_for_log(&[kind, "starts afresh"]);
    }
    assert_eq!(told.webhook.inbox.story(&signal()), [New]);
}

#[test]
fn what_only_another_release_failed_to_read_is_not_unreadable_and_is_never_pruned() {
    let told = Told::start_from(Config::fresh().adding_to("[database]", "retention = '1s'"));
    let incidents = || sql(&told.config, "SELECT id FROM incidents ORDER BY id");
    let before = incidents();
    eventually("the threads are stored", || {
        sql(&told.config, "SELECT count(*) FROM threads") == ["2"]
    });
    // Each plan raises it.
    let claims = || sql(&told.config, "SELECT sum(epoch) FROM destinations");
    let claims_before = claims();
    let mut kinds = sql(
        &told.config,
        "INSERT INTO read_failures (kind, owner, id, checksum, cause)
         SELECT kind, owner, id, record_checksum(kind, owner, id), 'unknown variant' FROM (
             SELECT 'incident', operator, id FROM incidents
             UNION SELECT 'thread', destination, incident FROM threads
             UNION SELECT 'subscription', destination, id FROM subscriptions
             UNION SELECT 'timetable', id, network FROM operators WHERE network IS NOT NULL
         ) AS good (kind, owner, id)
         RETURNING kind",
    );
    kinds.sort();
    kinds.dedup();
    assert_eq!(kinds, ["incident", "subscription", "thread", "timetable"]);

    eventually("they are read again", || told.unreadable_records() == "0");
    assert_eq!(incidents(), before);
    eventually("the subscriptions get their timers back", || {
        claims() != claims_before
    });
}
