//! States of the database that are hard to bring about from outside, so these tests write them.

use std::time::Duration;

use crate::support::postgres::sql;
use crate::support::prelude::*;

fn told_once(alert: &Alert, hooks: [&Webhook; 2]) -> (Feed, Config, Service) {
    let feed = Feed::start(&[alert]);
    let config = Config::fresh()
        .operator("metro", &feed)
        .webhook("a", hooks[0])
        .subscribe("a", "metro");
    let config = config.webhook("b", hooks[1]).subscribe("b", "metro");
    let mut service = Service::start(&config);
    for hook in hooks {
        hook.inbox.wait_for(New, alert);
    }
    service.stop(SIGTERM);
    (feed, config, service)
}

#[test]
fn a_newer_schema_is_used_only_if_its_migration_allows_that() {
    let [alert] = samples();
    let first = Webhook::slack();
    let second = Webhook::signed();
    let (feed, config, mut service) = told_once(&alert, [&first, &second]);
    for table in ["incidents", "incident_events", "threads", "deliveries"] {
        sql(
            &config,
            &format!("ALTER TABLE {table} ADD COLUMN later integer NOT NULL DEFAULT 0"),
        );
    }
    service.start_again();
    service.wait_for_status("/readyz", 200);
    sql(
        &config,
        "INSERT INTO migrations SELECT max(version) + 1, max(version) + 1 FROM migrations",
    );
    service.wait_for_log(&["waiting for the database", "upgrade"]);
    service.wait_for_status("/readyz", 503);

    sql(&config, "UPDATE migrations SET oldest_reader = 1");
    feed.publish(&[&alert.revised()]);
    first.inbox.wait_for(Update, &alert.revised());
    feed.publish(&[]);
    first.inbox.wait_for(Cleared, &alert);
}

#[test]
fn a_step_that_is_recorded_twice_is_accepted_once_and_an_older_one_is_refused() {
    let [alert] = samples();
    let first = Webhook::slack();
    let second = Webhook::signed();
    let (_feed, config, _service) = told_once(&alert, [&first, &second]);
    sql(&config, "UPDATE destinations SET epoch = 70, step = 0");
    let refused = |epoch: i64, step: i32, attempt: &str| {
        let step = format!("'{{a}}', '{{{epoch}}}', '{{{step}}}', '{{{attempt}}}'");
        let nothing_else = ["'{}'"; 24].join(", ");
        let call = format!("SELECT record_progress('1000', {step}, {nothing_else})");
        sql(&config, &call) == ["{1}"]
    };

    assert!(!refused(70, 2, "first") && !refused(70, 2, "again"));
    assert!(refused(70, 1, "older") && refused(69, 3, "taken over"));
    assert_eq!(
        sql(&config, "SELECT attempt FROM destinations WHERE id = 'a'"),
        ["first"]
    );
}

#[test]
fn riders_hear_that_an_operator_is_no_longer_polled_and_that_it_is_back_only_after_a_good_poll() {
    let [alert] = samples();
    let rider = Webhook::slack();
    let admin = Webhook::slack();
    let (feed, config, mut service) = told_once(&alert, [&rider, &admin]);
    // As if it had been made through the API, and so outlives the file's.
    sql(
        &config,
        "UPDATE subscriptions SET origin = 'api' WHERE destination = 'a'",
    );
    sql(
        &config,
        "UPDATE feeds SET next_poll = now() - interval '1 hour'",
    );
    let ferry = Feed::start(&[]);
    let (settings, _) = config.text.split_once("[[operators]]").unwrap();
    let without = Config {
        text: settings.to_owned(),
        ..config.clone()
    }
    .operator("ferry", &ferry)
    .webhook("a", &rider);
    let mut without = without.webhook("b", &admin);
    without.text += "admin = true\n";
    let notices = || {
        sql(
            &config,
            "SELECT destination || ' ' || kind FROM deliveries WHERE kind ~ '^feed' ORDER BY at",
        )
    };
    service.rewrite_config(&without);
    service.start_again();
    eventually("the rider is told", || !notices().is_empty());
    ferry.wait_for_polls(2);
    assert_eq!(notices(), ["a feed-down"]);

    service.stop(SIGTERM);
    feed.fail(Reply::status(404));
    service.rewrite_config(&config);
    service.start_again();
    feed.wait_for_requests(feed.request_count() + 3);
    assert_eq!(notices(), ["a feed-down"]);
    feed.recover();
    eventually("it is back", || {
        notices() == ["a feed-down", "a feed-recovered"]
    });
}

#[test]
fn an_incident_is_not_pruned_while_its_first_event_is_being_retried() {
    let [alert] = samples();
    let hook = Webhook::signed();
    let feed = Feed::start(&[&alert]);
    let mut config = Config::fresh()
        .operator("metro", &feed)
        .webhook("a", &hook)
        .subscribe("a", "metro");
    config.text = config
        .text
        .replace("[database]\n", "[database]\nretention = \"1s\"\n");
    hook.fail(Reply::too_many_requests(Duration::from_secs(1)));
    let _service = Service::start(&config);
    hook.wait_for_requests(1);
    feed.publish(&[]);
    let age = "UPDATE incidents SET gone_at = gone_at - interval '1 hour'
               WHERE gone_at IS NOT NULL RETURNING id";
    eventually("it has ended", || !sql(&config, age).is_empty());
    sql(
        &config,
        "INSERT INTO incidents SELECT 'marker', 'other', 0, opened_at, ended_at, gone_at, body
         FROM incidents",
    );
    eventually("pruning has run", || {
        sql(&config, "SELECT id FROM incidents WHERE id = 'marker'").is_empty()
    });

    hook.recover();
    hook.inbox.wait_for(Cleared, &alert);
}

#[test]
fn news_goes_ahead_of_destinations_that_have_waited_longer() {
    let [alert] = samples();
    let crowd = Webhook::signed();
    let rider = Webhook::signed();
    let feed = Feed::start(&[]);
    let mut config = Config::fresh()
        .operator("metro", &feed)
        .webhook("rider", &rider)
        .subscribe("rider", "metro");
    for number in 0..300 {
        config = config.webhook(&format!("crowd{number}"), &crowd);
    }
    let _service = Service::start(&config);
    eventually("all are planned", || {
        feed.requests().len() > 2
            && sql(
                &config,
                "SELECT id FROM destinations WHERE due_at IS NOT NULL OR replica > 0",
            )
            .is_empty()
    });
    // Holds everyone back until the crowd and the rider are due, and notes the order of claims.
    sql(
        &config,
        "UPDATE destinations SET suspended = 'held',
         due_at = CASE WHEN id <> 'rider' THEN now() - interval '1 hour' END",
    );
    feed.publish(&[&alert]);
    eventually("the rider is due", || {
        sql(&config, "SELECT id FROM destinations WHERE priority = 0") == ["rider"]
    });
    sql(
        &config,
        "CREATE TABLE claims (id text, at timestamptz);
         CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql
             AS 'BEGIN INSERT INTO claims VALUES (NEW.id, now()); RETURN NULL; END';
         CREATE TRIGGER note AFTER UPDATE OF epoch ON destinations
             FOR EACH ROW EXECUTE FUNCTION note();
         UPDATE destinations SET suspended = NULL",
    );
    rider.inbox.wait_for(New, &alert);

    eventually("all are claimed", || {
        sql(&config, "SELECT id FROM claims").len() > 300
    });
    let first_claim = sql(
        &config,
        "SELECT id FROM claims WHERE at = (SELECT min(at) FROM claims)",
    );
    assert!(
        first_claim.len() < 300 && first_claim.contains(&"rider".to_owned()),
        "{first_claim:?}"
    );
}
