//! States of the database that are hard to bring about from outside, so these tests write them.

use crate::support::postgres::sql;
use crate::support::prelude::*;

fn told_once(alert: &Alert, hooks: [&Webhook; 2]) -> (Feed, Config, Service) {
    let feed = Feed::start(&[alert]);
    let config = Config::fresh().operator("metro", &feed).webhook("a", hooks[0]).subscribe("a", "metro");
    let config = config.webhook("b", hooks[1]).subscribe("b", "metro");
    let mut service = Service::start(&config);
    for hook in hooks {
        hook.inbox.wait_for(New, alert);
    }
    service.stop(SIGTERM);
    (feed, config, service)
}

#[test]
fn a_destination_that_cannot_be_read_holds_up_no_other_and_loses_nothing() {
    let ([alert], first, second) = (samples(), Webhook::slack(), Webhook::slack());
    let (feed, config, mut service) = told_once(&alert, [&first, &second]);
    let edit = |from: &str, to: &str| {
        let spec = format!("replace(spec::text, '{from}', '{to}')::json");
        sql(&config, &format!("UPDATE subscriptions SET spec = {spec} WHERE destination = 'a'"));
    };
    edit("{", r#"{"later":1,"#);
    feed.publish(&[&alert.revised()]);
    service.start_again();

    second.inbox.wait_for(Update, &alert.revised());
    service.wait_for_log(&["cannot be read", "later"]);
    eventually("it shows as failing", || sql(&config, "SELECT id FROM destinations WHERE failures > 0") == ["a"]);
    assert_eq!(first.inbox.story(&alert), [New]);

    edit(r#""later":1,"#, "");
    service.command(&["resume", "a"]).success();
    first.inbox.wait_for(Update, &alert.revised());
}

#[test]
fn a_newer_schema_is_used_only_if_its_migration_allows_that() {
    let ([alert], first, second) = (samples(), Webhook::slack(), Webhook::signed());
    let (feed, config, mut service) = told_once(&alert, [&first, &second]);
    for table in ["incidents", "incident_events", "threads", "deliveries"] {
        sql(&config, &format!("ALTER TABLE {table} ADD COLUMN later integer NOT NULL DEFAULT 0"));
    }
    sql(&config, "INSERT INTO migrations SELECT max(version) + 1, max(version) + 1 FROM migrations");
    service.start_again();
    service.wait_for_log(&["waiting for the database", "upgrade"]);
    assert_eq!(service.get("/readyz").status, 503);

    sql(&config, "UPDATE migrations SET oldest_reader = 1");
    feed.publish(&[&alert.revised()]);
    first.inbox.wait_for(Update, &alert.revised());
    feed.publish(&[]);
    first.inbox.wait_for(Cleared, &alert);
}

#[test]
fn a_step_that_is_recorded_twice_is_accepted_once_and_an_older_one_is_refused() {
    let ([alert], first, second) = (samples(), Webhook::slack(), Webhook::signed());
    let (_feed, config, _service) = told_once(&alert, [&first, &second]);
    sql(&config, "UPDATE destinations SET epoch = 70, step = 0");
    let routine = sql(&config, "SELECT proname FROM pg_proc WHERE proname ~ '^record_[0-9a-f]{16}_'").remove(0);
    let refused = |epoch: i64, step: i32, attempt: &str| {
        let steps = format!(r#"[{{"destination": "a", "epoch": {epoch}, "step": {step}}}]"#);
        let rest = "'[]', '[]', '{}', '{}', '{}', '{}', '{}'";
        sql(&config, &format!("SELECT {routine}('{steps}', '{{{attempt}}}', {rest})")) == ["{1}"]
    };

    assert!(!refused(70, 2, "first") && !refused(70, 2, "again"));
    assert!(refused(70, 1, "older") && refused(69, 3, "dispossessed"));
    assert_eq!(sql(&config, "SELECT attempt FROM destinations WHERE id = 'a'"), ["first"]);
}

#[test]
fn riders_hear_that_an_operator_is_no_longer_polled() {
    let ([alert], first, second) = (samples(), Webhook::slack(), Webhook::slack());
    let (_feed, config, mut service) = told_once(&alert, [&first, &second]);
    // As if it had been made through the API, and so outlives the file's.
    sql(&config, "UPDATE subscriptions SET origin = 'api' WHERE destination = 'a'");
    sql(&config, "UPDATE operators SET health = json_build_object('last_good_poll', now() - interval '1 hour')");
    let (ferry, settings) = (Feed::start(&[]), config.text.split("[[operators]]").next().unwrap().to_owned());
    service.rewrite_config(&Config { text: settings, ..config.clone() }.operator("ferry", &ferry).webhook("a", &first));
    service.start_again();

    eventually("the rider is told", || {
        sql(&config, "SELECT destination FROM deliveries WHERE kind = 'feed-down'") == ["a"]
    });
    assert_eq!(first.inbox.messages().len(), 2);
}

#[test]
fn news_goes_ahead_of_destinations_that_have_waited_longer() {
    let ([alert], crowd, rider) = (samples(), Webhook::signed(), Webhook::signed());
    let feed = Feed::start(&[]);
    let mut config = Config::fresh().operator("metro", &feed).webhook("rider", &rider).subscribe("rider", "metro");
    for number in 0..300 {
        config = config.webhook(&format!("crowd{number}"), &crowd);
    }
    let _service = Service::start(&config);
    eventually("all are planned", || {
        feed.requests().len() > 2
            && sql(&config, "SELECT id FROM destinations WHERE due_at IS NOT NULL OR replica > 0").is_empty()
    });
    // Holds everyone back until both the crowd and the rider are due, and notes the order of the claims.
    sql(
        &config,
        "UPDATE destinations SET suspended = 'held', due_at = CASE WHEN id <> 'rider' THEN now() - interval '1 hour' END",
    );
    feed.publish(&[&alert]);
    eventually("the rider is due", || sql(&config, "SELECT id FROM destinations WHERE priority = 0") == ["rider"]);
    sql(
        &config,
        "CREATE TABLE claims (id text, at timestamptz);
         CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO claims VALUES (NEW.id, now()); RETURN NULL; END';
         CREATE TRIGGER note AFTER UPDATE OF epoch ON destinations FOR EACH ROW EXECUTE FUNCTION note();
         UPDATE destinations SET suspended = NULL",
    );
    rider.inbox.wait_for(New, &alert);

    eventually("all are claimed", || sql(&config, "SELECT id FROM claims").len() > 300);
    let first_claim = sql(&config, "SELECT id FROM claims WHERE at = (SELECT min(at) FROM claims)");
    assert!(first_claim.len() < 300 && first_claim.contains(&"rider".to_owned()), "{first_claim:?}");
}
