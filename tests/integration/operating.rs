//! What whoever runs linewatch relies on: metrics, logs, pruning, `status`, `health` and completions.

use std::{env, fs};

use serde_json::Value;

use crate::support::alert::json_feed;
use crate::support::http::ClosedPort;
use crate::support::postgres::{Postgres, sql};
use crate::support::prelude::*;
use crate::support::process::linewatch;
use crate::support::wait::eventually_some;

/// One series of a fresh scrape, named without the prefix.
fn metric(service: &Service, series: &str) -> Option<f64> {
    let prefix = format!("linewatch_{series} ");
    service
        .get("/metrics")
        .body
        .lines()
        .find_map(|line| line.strip_prefix(&prefix)?.parse().ok())
}

#[track_caller]
fn wait_until_positive(service: &Service, series: &str) {
    eventually(&format!("{series} is above 0"), || {
        metric(service, series).is_some_and(|value| value > 0.0)
    });
}

/// A good feed and a broken one, and a destination that works, one that is down and one that is gone.
struct Trouble {
    service: Service,
    config: Config,
    _stand_ins: ([Feed; 2], [Webhook; 3]),
}

impl Trouble {
    fn start() -> Self {
        let [alert] = samples();
        let (metro, rail) = (Feed::start(&[&alert]), Feed::start(&[]));
        let hooks = [Webhook::signed(), Webhook::signed(), Webhook::teams()];
        rail.fail(Reply::status(503));
        hooks[1].fail(Reply::status(503));
        hooks[2].fail(Reply::status(404));
        let mut config = Config::fresh()
            .operator("metro", &metro)
            .operator("rail", &rail);
        for (id, hook) in ["fine", "down", "gone"].into_iter().zip(&hooks) {
            config = config.webhook(id, hook).subscribe(id, "metro");
        }
        Self {
            service: Service::start(&config),
            config,
            _stand_ins: ([metro, rail], hooks),
        }
    }
}

#[test]
fn every_metric_moves_and_the_rules_dashboard_and_manual_name_only_real_ones() {
    let trouble = Trouble::start();
    let service = &trouble.service;
    for series in [
        r#"polls_total{outcome="changed"}"#,
        r#"polls_total{outcome="unchanged"}"#,
        r#"polls_total{outcome="failed"}"#,
        "poll_duration_seconds_sum",
        "poll_lateness_seconds_count",
        "poll_to_message_seconds_sum",
        r#"mailbox_wait_seconds_sum{actor="storage"}"#,
        r#"mailbox_wait_seconds_sum{actor="notifier"}"#,
        r#"feed_age_seconds{operator="metro"}"#,
        r#"feed_failing{operator="rail"}"#,
        r#"sends_total{kind="webhook",outcome="sent"}"#,
        r#"sends_total{kind="webhook",outcome="unknown"}"#,
        r#"sends_total{kind="teams-webhook",outcome="refused"}"#,
        r#"pool_connections{state="idle"}"#,
        "destinations_failing",
        "destinations_suspended",
        "incidents_open",
        "replicas",
        "database_up",
    ] {
        wait_until_positive(service, series);
    }
    // A counter has to be there at 0 for its first step to raise an alert.
    for series in [
        r#"feed_failing{operator="metro"}"#,
        r#"actor_restarts_total{actor="operator"}"#,
        r#"sends_total{kind="slack",outcome="refused"}"#,
    ] {
        assert_eq!(metric(service, series), Some(0.0), "{series}");
    }

    // Due, but held by a replica that never finishes with it.
    sql(
        &trouble.config,
        "WITH stuck AS (INSERT INTO replicas (config, expires_at) VALUES ('other', now() + interval '1 hour') RETURNING id)
         INSERT INTO destinations (id, origin, kind, address, fingerprint, replica, due_at)
         SELECT 'stuck', 'api', 'console', '', '', id, now() - interval '10 minutes' FROM stuck",
    );
    assert!(metric(service, "destinations_due").unwrap() >= 1.0);
    assert!(metric(service, "destinations_due_seconds").unwrap() >= 600.0);

    let scrape = service.get("/metrics").body;
    assert!(
        !scrape.contains(SECRET) && !scrape.contains("\"gone\""),
        "{scrape}"
    );
    let manual = include_str!("../../docs/monitoring.md");
    let rules = include_str!("../../deploy/prometheus/rules.yml");
    let served = metric_names(&scrape);
    for text in [
        rules,
        include_str!("../../deploy/grafana/dashboards/linewatch.json"),
        manual,
    ] {
        let named = metric_names(text);
        assert!(named.len() >= 10, "{named:?}");
        named
            .iter()
            .for_each(|name| assert!(served.contains(name), "{name} is not served"));
    }
    let families = scrape
        .lines()
        .filter_map(|line| line.strip_prefix("# TYPE ")?.split(' ').next());
    for name in families.chain(
        rules
            .lines()
            .filter_map(|line| line.trim().strip_prefix("- alert: ")),
    ) {
        assert!(manual.contains(name), "{name} is not in the manual");
    }
    // For `.ci/checks/promtool` to lint.
    env::var_os("LINEWATCH_SCRAPE_DUMP").inspect(|path| fs::write(path, &scrape).unwrap());
}

fn metric_names(text: &str) -> Vec<&str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| word.starts_with("linewatch_"))
        .collect()
}

#[test]
fn a_feed_counts_as_frozen_until_its_clock_moves_again() {
    const FROZEN: &str = r#"feed_frozen{operator="metro"}"#;
    let [alert] = samples();
    let feed = Feed::start(&[]);
    let serve_aged = |seconds: i64| {
        let mut body: Value = serde_json::from_slice(&json_feed(&[&alert])).unwrap();
        body["header"]["timestamp"] = (jiff::Timestamp::now().as_second() - seconds).into();
        feed.serve("/aged", Reply::status(200).json(&body))
    };
    let service = Service::start(&Config::fresh().operator_at("metro", &serve_aged(2 * 3600), ""));
    wait_until_positive(&service, FROZEN);

    serve_aged(0);
    eventually("the feed is no longer frozen", || {
        metric(&service, FROZEN) == Some(0.0)
    });
}

#[test]
fn metrics_and_health_answer_while_the_database_is_down() {
    let mut postgres = Postgres::start();
    let feed = Feed::start(&[]);
    let service = Service::start(&Config::on(&postgres).operator("metro", &feed));
    let address = service.url("").replace("http://", "");
    wait_until_positive(&service, r#"feed_age_seconds{operator="metro"}"#);
    service.wait_for_status("/readyz", 200);
    linewatch(&["health", "--ready", "--listen", &address]).success();

    postgres.stop();
    assert_eq!(metric(&service, "database_up"), Some(0.0));
    assert!(metric(&service, "poll_duration_seconds_count").unwrap() >= 1.0);
    assert_eq!(
        metric(&service, "destinations_due"),
        None,
        "unknown is not zero"
    );
    linewatch(&["health", "--listen", &address]).success();
    linewatch(&["health", "--ready", "--listen", &address])
        .assert_failure(1, &["waiting for the database"]);
    service
        .command(&["status"])
        .assert_failure(1, &["cannot read the database"]);

    postgres.start_again();
    wait_until_positive(&service, "database_up");
}

#[test]
fn a_scrape_does_not_read_the_log_of_deliveries() {
    let feed = Feed::start(&[]);
    let config = Config::fresh().operator("metro", &feed);
    let service = Service::start(&config);
    wait_until_positive(&service, "database_up");

    sql(&config, "ALTER TABLE deliveries RENAME TO out_of_reach");
    wait_until_positive(&service, "database_up");
}

#[test]
fn health_fails_when_nothing_listens() {
    let port = ClosedPort::reserve();
    linewatch(&["health", "--listen", &port.url("").replace("http://", "")])
        .assert_failure(1, &["/healthz", "refused"]);
}

#[test]
fn status_names_the_broken_feed_and_the_suspended_destination() {
    let mut trouble = Trouble::start();
    trouble.service.wait_for_status("/readyz", 200);
    let lines: [&[&str]; 6] = [
        &["1 replica running; 1 of 2 feeds healthy"],
        &["rail ", "failing", "503"],
        &["metro ", "healthy"],
        &["1 sent"],
        &["gone is suspended", "404", "linewatch resume gone"],
        &["down has failed", "503"],
    ];
    let status = eventually_some("status tells the whole story", || {
        let status = trouble.service.command(&["status"]).success();
        let has = |parts: &&[&str]| {
            status
                .lines()
                .any(|line| parts.iter().all(|part| line.contains(part)))
        };
        lines.iter().all(has).then_some(status)
    });
    assert!(
        status.find("\nrail ") < status.find("\nmetro "),
        "what is broken comes first:\n{status}"
    );

    trouble.service.stop(SIGTERM);
    let status = trouble.service.command(&["status"]).success();
    assert!(
        status.starts_with("No replica is running") && status.contains("\nrail "),
        "{status}"
    );
}

#[test]
fn one_id_follows_a_poll_to_its_messages() {
    let [alert] = samples();
    let (feed, hook, teams) = (Feed::start(&[&alert]), Webhook::signed(), Webhook::teams());
    let config = Config::fresh()
        .operator("metro", &feed)
        .webhook("hook", &hook)
        .webhook("teams", &teams);
    let mut service = Service::start(
        &config
            .subscribe("hook", "metro")
            .subscribe("teams", "metro")
            .flag("--log-format", "json"),
    );
    let both_get = |kind, alert| [&hook, &teams].map(|each| each.inbox.wait_for(kind, alert));
    both_get(New, &alert);
    let revised = alert.revised();
    feed.publish(&[&revised]);
    both_get(Update, &revised);
    feed.publish(&[]);
    both_get(Cleared, &alert);
    service.stop(SIGTERM);

    let lines: Vec<Value> = service
        .log()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let polls_of = |is_wanted: &dyn Fn(&Value) -> bool| -> Vec<&str> {
        lines
            .iter()
            .filter(|line| is_wanted(line))
            .map(|line| line["span"]["poll"].as_str().unwrap())
            .collect()
    };
    let changes = polls_of(&|line| line["revision"].is_number());
    assert!(
        changes.len() == 3 && changes[0] != changes[1],
        "{}",
        service.log()
    );
    let mut sends = polls_of(&|line| line["message"] == "sent a message");
    sends.sort();
    assert_eq!(
        sends,
        changes
            .iter()
            .flat_map(|poll| [*poll; 2])
            .collect::<Vec<_>>(),
        "{}",
        service.log()
    );
}

#[test]
fn a_failing_feed_is_logged_when_it_breaks_and_when_it_is_back() {
    let feed = Feed::start(&[]);
    feed.fail(Reply::status(503));
    let mut service = Service::start(&Config::fresh().operator("metro", &feed));
    feed.wait_for_requests(3);
    feed.recover();
    service.wait_for_log(&["the feed is back"]);
    feed.wait_for_polls(2);

    let log = service.log();
    assert_eq!(
        (
            log.matches("the poll failed").count(),
            log.matches("the feed is back").count()
        ),
        (1, 1),
        "{log}"
    );
}

#[test]
fn an_incident_that_stays_listed_keeps_the_first_and_the_latest_of_its_old_history() {
    let [alert] = samples();
    let feed = Feed::start(&[&alert]);
    let mut config = Config::fresh().operator("metro", &feed);
    config.text = config
        .text
        .replace("[database]\n", "[database]\nretention = \"1s\"\n");
    let _service = Service::start(&config);
    feed.wait_for_polls(2);
    let edits = "INSERT INTO incident_events SELECT id, generate_series(2, 5), opened_at, 'updated', '', '' FROM incidents";
    sql(&config, edits);
    eventually("the middle is pruned", || {
        sql(&config, "SELECT revision FROM incident_events ORDER BY 1") == ["1", "5"]
    });
}

#[test]
fn what_is_old_is_pruned_but_never_a_listed_alert_or_a_thread_that_can_reopen() {
    let [listed, old, recent] = samples();
    let (feed, hook) = (Feed::start(&[&listed, &old, &recent]), Webhook::signed());
    let mut config = Config::fresh()
        .operator("metro", &feed)
        .webhook("hook", &hook)
        .subscribe("hook", "metro");
    config.text = config
        .text
        .replace("[database]\n", "[database]\nretention = \"1s\"\n");
    let _service = Service::start(&config);
    let id_of = |alert| {
        hook.inbox.wait_for(New, alert).payload["data"]["incident"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let [listed_id, old_id, recent_id] = [&listed, &old, &recent].map(id_of);
    feed.publish(&[&listed]);
    hook.inbox.wait_for(Cleared, &old);
    hook.inbox.wait_for(Cleared, &recent);

    let aged = sql(
        &config,
        &format!(
            "UPDATE incidents SET opened_at = now() - interval '1 year';
             UPDATE incidents SET gone_at = gone_at - interval '25 minutes' WHERE id = '{recent_id}' RETURNING gone_at;
             UPDATE incidents SET gone_at = gone_at - interval '35 minutes' WHERE id = '{old_id}' RETURNING gone_at"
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
    let mut config = Config::fresh();
    config.text = config
        .text
        .replace("[database]\n", "[database]\nretention = \"2s\"\n");
    let feed = Feed::start(&[]);
    let service = Service::start(&config.clone().operator("metro", &feed));
    service.wait_for_status("/readyz", 200);

    // More than one batch of old ones, and one that stays young however slowly the test runs.
    sql(
        &config,
        "INSERT INTO deliveries (destination, epoch, step, at, kind, incidents, outcome)
         SELECT 'hook', 1, step, now() + interval '1 day' - step * interval '1 day', 'new', '{}', 'sent'
         FROM generate_series(0, 6000) step",
    );
    eventually("only the young one is left", || {
        sql(&config, "SELECT step FROM deliveries LIMIT 2") == ["0"]
    });
}

#[test]
fn compose_passes_on_every_variable_that_the_slack_and_teams_guides_use() {
    let compose = include_str!("../../deploy/compose.yaml");
    for guide in [
        include_str!("../../docs/slack.md"),
        include_str!("../../docs/teams.md"),
    ] {
        for (name, _) in guide
            .split("${")
            .skip(1)
            .filter_map(|rest| rest.split_once('}'))
        {
            assert!(
                compose.contains(&format!("- {name}\n")),
                "{name} is not passed on"
            );
        }
    }
}

#[test]
fn completions_name_the_commands_for_each_shell() {
    for shell in ["bash", "zsh", "fish"] {
        let script = linewatch(&["completions", shell]).success();
        assert!(
            script.contains("send-test") && script.contains("log-format"),
            "{shell}"
        );
    }
    linewatch(&["completions", "dos"]).assert_failure(2, &["bash"]);
}
