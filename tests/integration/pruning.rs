//! What is deleted once it is older than the retention, and what never is.

use crate::support::prelude::*;

fn with_retention(length: &str) -> Config {
    Config::fresh().adding_to("[database]", &format!("retention = {length:?}"))
}

#[test]
fn an_incident_that_stays_listed_keeps_the_first_and_the_latest_of_its_old_history() {
    let [alert] = samples();
    let feed = Feed::start(&[&alert]);
    let config = with_retention("1s").operator("metro", &feed);
    let _service = Service::start(&config);
    feed.wait_for_polls(2);
    let edits = "
        INSERT INTO incident_events
        SELECT id, generate_series(2, 5), opened_at, 'updated', '', '' FROM incidents";
    sql(&config, edits);
    eventually("the middle is pruned", || {
        sql(&config, "SELECT revision FROM incident_events ORDER BY 1") == ["1", "5"]
    });
}

#[test]
fn a_conversation_is_kept_until_it_expires_whatever_the_retention() {
    let feed = Feed::start(&[]);
    let config = with_retention("1s").operator("metro", &feed);
    let _service = Service::start(&config);
    feed.wait_for_polls(2);
    let conversations = "
        INSERT INTO conversations (destination, person, body, expires_at)
        VALUES ('chat', 'ana', '{}', now()), ('chat', 'ben', '{}', now() + interval '1 hour')";
    sql(&config, conversations);
    eventually("only the expired one is pruned", || {
        sql(&config, "SELECT person FROM conversations") == ["ben"]
    });
}

#[test]
fn what_is_old_is_pruned_but_never_a_listed_alert_or_a_thread_that_can_reopen() {
    let [listed, old, recent] = samples();
    let feed = Feed::start(&[&listed, &old, &recent]);
    let hook = Webhook::signed();
    let config = with_retention("1s")
        .operator("metro", &feed)
        .subscribed_webhook("hook", &hook);
    let _service = Service::start(&config);
    let id_of = |alert| {
        let event = hook.inbox.wait_for(New, alert).payload;
        event["data"]["incident"].as_str().unwrap().to_owned()
    };
    let [listed_id, old_id, recent_id] = [&listed, &old, &recent].map(id_of);
    feed.publish(&[&listed]);
    hook.inbox.wait_for(Cleared, &old);
    hook.inbox.wait_for(Cleared, &recent);

    let aged = sql(
        &config,
        &format!(
            "UPDATE incidents SET opened_at = now() - interval '1 year';
             UPDATE incidents SET gone_at = gone_at - interval '25 minutes'
             WHERE id = '{recent_id}' RETURNING gone_at;
             UPDATE incidents SET gone_at = gone_at - interval '35 minutes'
             WHERE id = '{old_id}' RETURNING gone_at"
        ),
    );
    assert_eq!(aged.len(), 2);
    eventually("the old rows are pruned", || {
        sql(
            &config,
            &format!("SELECT 1 FROM threads WHERE incident = '{old_id}'; SELECT 1 FROM deliveries"),
        )
        .is_empty()
    });
    let mut kept = [listed_id, recent_id.clone()];
    kept.sort();
    for rows in [
        "id FROM incidents",
        "incident FROM threads",
        "DISTINCT incident FROM incident_events",
    ] {
        let mut ids = sql(&config, &format!("SELECT {rows}"));
        ids.sort();
        assert_eq!(ids, kept, "{rows}");
    }

    feed.publish(&[&listed, &recent]);
    eventually("the recent incident reopens", || {
        hook.inbox.story(&recent).len() == 3
    });
    assert_eq!(
        hook.inbox.messages().last().unwrap().payload["data"]["incident"],
        recent_id
    );
    assert_eq!(hook.inbox.story(&listed), [New]);
}

#[test]
fn deliveries_are_kept_for_the_retention_and_no_longer() {
    let config = with_retention("2s");
    let feed = Feed::start(&[]);
    let service = Service::start(&config.clone().operator("metro", &feed));
    service.wait_for_status("/readyz", 200);

    // More than one batch of old ones, and one that stays young however slowly the test runs.
    sql(
        &config,
        "INSERT INTO deliveries (destination, epoch, step, at, kind, incidents, outcome)
         SELECT 'hook', 1, step, now() + interval '1 day' - step * interval '1 day',
             'new', '{}', 'sent'
         FROM generate_series(0, 6000) step",
    );
    eventually("only the young one is left", || {
        sql(&config, "SELECT step FROM deliveries LIMIT 2") == ["0"]
    });
}

#[test]
fn a_thread_with_a_key_of_an_unknown_form_stays_and_stops_no_pruning() {
    let feed = Feed::start(&[]);
    let config = with_retention("1s").operator("metro", &feed);
    let _service = Service::start(&config.clone().destination("desk", "console", ""));
    feed.wait_for_polls(2);
    let threads = r#"
        INSERT INTO threads (destination, incident, done, body)
        SELECT 'desk', key, false, '{"v":1,"data":{}}'
        FROM unnest(ARRAY['later:metro', 'trip:ab:soon', 'trip:ab:1000', '7k2m9qd41xfe']) key"#;
    sql(&config, threads);
    eventually("only those of known forms are pruned", || {
        sql(&config, "SELECT incident FROM threads ORDER BY 1") == ["later:metro", "trip:ab:soon"]
    });
}
