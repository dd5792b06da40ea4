//! `/metrics`: this process's counters, and gauges of the whole cluster that each scrape reads
//! from the database.

use std::sync::atomic::AtomicU64;
use std::time::Duration;

use actix_web::{HttpResponse, web};
use jiff::Timestamp;
use linewatch_actors::metrics::METRICS;
use linewatch_core::live::TripCondition;
use linewatch_core::polling::{Condition, Health};
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::registry::Registry;
use tokio::time::timeout;

use crate::app::App;
use crate::store::{Db, OperatorStatus, Totals};

const DATABASE_TIMEOUT: Duration = Duration::from_secs(4);

pub fn routes(routes: &mut web::ServiceConfig) {
    routes.route("/metrics", web::get().to(scrape));
}

async fn scrape(app: web::Data<App>) -> HttpResponse {
    let mut registry = Registry::with_prefix("linewatch");
    METRICS.register(&mut registry);
    pool_gauges(&mut registry, &app.db);
    cluster_gauges(&mut registry, &app.db).await;
    let mut body = String::new();
    match encode(&mut body, &registry) {
        Ok(()) => HttpResponse::Ok()
            .content_type("application/openmetrics-text; version=1.0.0; charset=utf-8")
            .body(body),
        Err(_) => HttpResponse::InternalServerError().finish(),
    }
}

fn pool_gauges(registry: &mut Registry, db: &Db) {
    let (busy, idle, waiting) = db.pool_use();
    let by_state = labelled("state", [("busy", busy as f64), ("idle", idle as f64)]);
    let help = "Database connections by state";
    registry.register("pool_connections", help, by_state);
    let help = "Tasks waiting for a database connection";
    registry.register("pool_waiting", help, ConstGauge::new(waiting as i64));
}

async fn cluster_gauges(registry: &mut Registry, db: &Db) {
    let read = async { tokio::try_join!(db.operator_statuses(), db.totals()) };
    let answer = timeout(DATABASE_TIMEOUT, read).await;
    let is_up = matches!(answer, Ok(Ok(_)));
    let help = "Whether the database answered this scrape";
    registry.register("database_up", help, ConstGauge::new(i64::from(is_up)));
    if let Ok(Ok((operators, totals))) = answer {
        let now = Timestamp::now();
        feed_gauges(registry, &operators, now);
        destination_gauges(registry, &totals, now);
    }
}

fn feed_gauges(registry: &mut Registry, operators: &[OperatorStatus], now: Timestamp) {
    let ages = operators.iter().filter_map(|operator| {
        let seconds = age(operator.health.last_good_poll?, now);
        Some((operator.id.as_str(), seconds))
    });
    let help = "Time since the last good poll";
    registry.register("feed_age_seconds", help, labelled("operator", ages));

    let unreadable = operators.iter().map(|operator| {
        let count = operator.health.unreadable_entries;
        (operator.id.as_str(), count as f64)
    });
    let help = "Malformed entries that the last good poll left out";
    registry.register(
        "feed_unreadable_entries",
        help,
        labelled("operator", unreadable),
    );

    let mut flag = |name, help, is_so: &dyn Fn(&Health) -> bool| {
        let values = operators
            .iter()
            .map(|operator| (operator.id.as_str(), f64::from(is_so(&operator.health))));
        registry.register(name, help, labelled("operator", values));
    };
    let is_in = |condition| move |health: &Health| health.condition(now) == condition;
    let help = "Whether the last poll failed";
    flag("feed_failing", help, &is_in(Condition::Failing));
    let help = "Whether the feed's own clock has stopped";
    flag("feed_frozen", help, &is_in(Condition::Frozen));
    let help = "Whether its next poll is long overdue";
    flag("feed_stale", help, &is_in(Condition::Stale));
    let help = "Whether subscriptions follow an operator that no file has";
    flag("feed_unwatched", help, &is_in(Condition::Unwatched));
    let help = "Whether a timetable is configured, and none has loaded";
    flag("timetable_missing", help, &|health| {
        health.lacks_timetable && !health.is_unwatched
    });
    let help = "Whether its timetable has run out, or has not begun";
    flag("timetable_lapsed", help, &|health| {
        health.timetable_lapse(now).is_some() && !health.is_unwatched
    });
    let help =
        "Whether a trip feed failed, was stale or did not fit the timetable when last polled";
    flag("trip_feed_faulty", help, &|health| {
        health
            .trip_condition(now)
            .is_some_and(TripCondition::is_a_fault)
    });

    let open: i64 = operators.iter().map(|it| it.open_incidents).sum();
    registry.register("incidents_open", "Open incidents", ConstGauge::new(open));
}

fn destination_gauges(registry: &mut Registry, totals: &Totals, now: Timestamp) {
    let longest = totals.due_since.map_or(0.0, |since| age(since, now));
    let help = "How long the longest-due destination has waited";
    registry.register("destinations_due_seconds", help, ConstGauge::new(longest));

    let mut gauge = |name, help, value| registry.register(name, help, ConstGauge::new(value));
    let help = "Destinations waiting for a replica";
    gauge("destinations_due", help, totals.due);
    let help = "Destinations whose last send failed";
    gauge("destinations_failing", help, totals.failing);
    let help = "Destinations that are suspended";
    gauge("destinations_suspended", help, totals.suspended);
    let help = "Destinations that wait because Slack or Teams refuses the app";
    gauge("destinations_held", help, totals.held);
    let help = "Destinations whose app, team or channel was removed";
    gauge("destinations_retired", help, totals.retired);
    let help = "Stored records that cannot be read, and are left out";
    gauge("unreadable_records", help, totals.unreadable_records);
    gauge("replicas", "Live replicas", totals.replicas);
}

fn age(at: Timestamp, now: Timestamp) -> f64 {
    now.duration_since(at).as_secs_f64().max(0.0)
}

/// A gauge with one label.
type Labelled = Family<[(&'static str, String); 1], Gauge<f64, AtomicU64>>;

fn labelled<'a>(label: &'static str, values: impl IntoIterator<Item = (&'a str, f64)>) -> Labelled {
    let family = Labelled::default();
    for (key, value) in values {
        family.get_or_create(&[(label, key.to_owned())]).set(value);
    }
    family
}
