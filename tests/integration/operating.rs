//! What whoever runs linewatch relies on: metrics, `status`, `health` and completions.

use std::{env, fs};

use serde_json::Value;

use crate::support::alert::json_feed;
use crate::support::http::ClosedPort;
use crate::support::prelude::*;
use crate::support::process::linewatch;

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

/// A good feed and a broken one, and a destination that works, one that is down and one that is
/// gone.
struct Trouble {
    service: Service,
    config: Config,
    _stand_ins: ([Feed; 2], [Webhook; 3]),
}

impl Trouble {
    fn start() -> Self {
        let [alert] = samples();
        let metro = Feed::start(&[&alert]);
        let rail = Feed::start(&[]);
        let hooks = [Webhook::signed(), Webhook::signed(), Webhook::teams()];
        rail.fail(Reply::status(503));
        hooks[1].fail(Reply::status(503));
        hooks[2].fail(Reply::status(410));
        let mut config = Config::fresh()
            .operator("metro", &metro)
            .operator("rail", &rail);
        for (id, hook) in ["fine", "down", "gone"].into_iter().zip(&hooks) {
            config = config.subscribed_webhook(id, hook);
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
        "WITH stuck AS (
             INSERT INTO replicas (config, expires_at)
             VALUES ('other', now() + interval '1 hour') RETURNING id)
         INSERT INTO destinations (id, origin, kind, address, fingerprint, replica, due_at)
         SELECT 'stuck', 'api', 'console', '', '', id, now() - interval '10 minutes' FROM stuck",
    );
    assert!(metric(service, "destinations_due").unwrap() >= 1.0);
    assert!(metric(service, "destinations_due_seconds").unwrap() >= 600.0);

    let scrape = service.get("/metrics").body;
    assert_lacks(&scrape, &[SECRET, "\"gone\""]);
    let manual = include_str!("../../docs/monitoring.md");
    let rules = include_str!("../../deploy/prometheus/rules.yml");
    let served = metric_names(&scrape);
    let dashboard = include_str!("../../deploy/grafana/dashboards/linewatch.json");
    for text in [rules, dashboard, manual] {
        let named = metric_names(text);
        assert!(named.len() >= 10, "{named:?}");
        for name in named {
            assert!(served.contains(&name), "{name} is not served");
        }
    }
    let families = scrape
        .lines()
        .filter_map(|line| line.strip_prefix("# TYPE ")?.split(' ').next());
    let alerts = rules
        .lines()
        .filter_map(|line| line.trim().strip_prefix("- alert: "));
    for name in families.chain(alerts) {
        assert!(manual.contains(name), "{name} is not in the manual");
    }
    // For `.ci/checks/promtool` to lint.
    if let Some(path) = env::var_os("LINEWATCH_SCRAPE_DUMP") {
        fs::write(path, &scrape).unwrap();
    }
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
    let address = service.address();
    wait_until_positive(&service, r#"feed_age_seconds{operator="metro"}"#);
    service.wait_for_status("/readyz", 200);
    linewatch(&["health", "--ready", "--listen", address]).success();

    postgres.stop();
    assert_eq!(metric(&service, "database_up"), Some(0.0));
    assert!(metric(&service, "poll_duration_seconds_count").unwrap() >= 1.0);
    assert_eq!(
        metric(&service, "destinations_due"),
        None,
        "unknown is not zero"
    );
    linewatch(&["health", "--listen", address]).success();
    linewatch(&["health", "--ready", "--listen", address])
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
        &["gone is suspended", "410", "linewatch resume gone"],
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
fn compose_passes_on_every_variable_that_the_slack_and_teams_guides_use() {
    let compose = include_str!("../../deploy/compose.yaml");
    for guide in [
        include_str!("../../docs/slack.md"),
        include_str!("../../docs/teams.md"),
    ] {
        let variables = guide
            .split("${")
            .skip(1)
            .filter_map(|rest| rest.split_once('}'));
        for (name, _) in variables {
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
