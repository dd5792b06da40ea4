//! `/metrics`: this process's counters, and gauges of the whole cluster that are read at each scrape.

use std::sync::atomic::AtomicU64;
use std::time::Duration;

use actix_web::{HttpResponse, web};
use jiff::Timestamp;
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::registry::Registry;
use tokio::time::timeout;

use crate::app::App;
use crate::metrics::METRICS;
use crate::store::{Condition, Health, OperatorStatus, Outbox};

const PATIENCE: Duration = Duration::from_secs(4);

pub fn routes(routes: &mut web::ServiceConfig) {
    routes.route("/metrics", web::get().to(scrape));
}

async fn scrape(app: web::Data<App>) -> HttpResponse {
    let mut registry = Registry::with_prefix("linewatch");
    METRICS.register(&mut registry);
    let (busy, idle, waiting) = app.db.pool_use();
    let pool =
        [("busy", busy), ("idle", idle)].map(|(state, count)| (state.to_owned(), count as f64));
    labelled(
        &mut registry,
        "pool_connections",
        "Database connections by state",
        "state",
        pool,
    );
    registry.register(
        "pool_waiting",
        "Tasks waiting for a database connection",
        ConstGauge::new(waiting as i64),
    );

    let shared = timeout(PATIENCE, async {
        tokio::try_join!(app.db.operator_statuses(), app.db.outbox())
    })
    .await;
    let shared = shared.ok().and_then(Result::ok);
    registry.register(
        "database_up",
        "Whether the database answered this scrape",
        ConstGauge::new(i64::from(shared.is_some())),
    );
    if let Some((operators, outbox)) = shared {
        feeds(&mut registry, &operators, Timestamp::now());
        destinations(&mut registry, &outbox, Timestamp::now());
    }
    let mut body = String::new();
    match encode(&mut body, &registry) {
        Ok(()) => HttpResponse::Ok()
            .content_type("application/openmetrics-text; version=1.0.0; charset=utf-8")
            .body(body),
        Err(_) => HttpResponse::InternalServerError().finish(),
    }
}

fn age(at: Timestamp, now: Timestamp) -> f64 {
    now.duration_since(at).as_secs_f64().max(0.0)
}

fn feeds(registry: &mut Registry, operators: &[OperatorStatus], now: Timestamp) {
    let mut per_operator = |name, help, value: &dyn Fn(&Health) -> Option<f64>| {
        let values = operators
            .iter()
            .filter_map(|operator| Some((operator.id.clone(), value(&operator.health)?)));
        labelled(registry, name, help, "operator", values);
    };
    let is = |condition| move |health: &Health| Some(f64::from(health.condition(now) == condition));
    per_operator(
        "feed_age_seconds",
        "Time since the last good poll",
        &|health| Some(age(health.last_good_poll?, now)),
    );
    per_operator(
        "feed_failing",
        "Whether the last poll failed",
        &is(Condition::Failing),
    );
    per_operator(
        "feed_frozen",
        "Whether the feed's own clock has stopped",
        &is(Condition::Frozen),
    );
    per_operator(
        "feed_stale",
        "Whether its next poll is long overdue",
        &is(Condition::Stale),
    );
    let open: i64 = operators
        .iter()
        .map(|operator| operator.open_incidents)
        .sum();
    registry.register("incidents_open", "Open incidents", ConstGauge::new(open));
}

fn destinations(registry: &mut Registry, outbox: &Outbox, now: Timestamp) {
    let longest = outbox.due_since.map_or(0.0, |since| age(since, now));
    registry.register(
        "destinations_due_seconds",
        "How long the longest-due destination has waited",
        ConstGauge::new(longest),
    );
    for (name, help, value) in [
        (
            "destinations_due",
            "Destinations waiting for a replica",
            outbox.due,
        ),
        (
            "destinations_failing",
            "Destinations whose last send failed",
            outbox.failing,
        ),
        (
            "destinations_suspended",
            "Destinations that are suspended",
            outbox.suspended,
        ),
        ("replicas", "Live replicas", outbox.replicas),
    ] {
        registry.register(name, help, ConstGauge::new(value));
    }
}

fn labelled(
    registry: &mut Registry,
    name: &str,
    help: &str,
    label: &'static str,
    values: impl IntoIterator<Item = (String, f64)>,
) {
    let family = Family::<[(&'static str, String); 1], Gauge<f64, AtomicU64>>::default();
    for (key, value) in values {
        family.get_or_create(&[(label, key)]).set(value);
    }
    registry.register(name, help, family);
}
