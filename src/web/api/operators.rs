//! Operators, and how their feeds are doing.

use actix_web::HttpResponse;
use actix_web::http::StatusCode;
use actix_web::web::{Data, Json};
use jiff::Timestamp;
use linewatch_core::live::{LastTripPoll, TripCondition};
use linewatch_core::polling::{Condition, Health};
use linewatch_core::transit::text;
use serde::Serialize;
use utoipa::ToSchema;

use super::admin::Admin;
use super::input::Path;
use super::output::{Page, Time};
use super::problem::{Problem, Result};
use crate::app::App;
use crate::config::Credit;

/// An operator. Where it has several feeds, the keys on polls are those of the worst.
#[derive(Serialize, ToSchema)]
pub struct Operator {
    id: String,
    name: String,
    state: Condition,
    open_incidents: i64,
    last_good_poll_at: Option<Time>,
    next_poll_at: Option<Time>,
    /// The feed's own clock, as of its last good poll.
    feed_updated_at: Option<Time>,
    failing_since: Option<Time>,
    /// Failed polls in a row.
    failures: u32,
    /// It quotes nothing that the feed's server sent. The log has it in full.
    last_error: Option<String>,
    /// The malformed entries of its last good poll, which were left out.
    unreadable_entries: usize,
    /// Why its timetable could not be loaded at the last try. An earlier one may still be in use.
    timetable_error: Option<String>,
    /// The first day that its timetable covers, as YYYY-MM-DD.
    timetable_first_day: Option<String>,
    timetable_last_day: Option<String>,
    /// That of the worst of its trip feeds. Null if it has none.
    live_times: Option<TripCondition>,
    /// Each of its trip feeds, in the order of its `trip_updates`.
    trip_feeds: Vec<TripFeed>,
    /// Null unless its licence asks for credit. Show it wherever you show its incidents.
    credit: Option<Credit>,
    /// Each of its feeds of alerts, in the order of its `url`. Empty if it publishes no alerts.
    feeds: Vec<OperatorFeed>,
}

/// One polled feed of alerts. Its keys mean the same as the operator's.
#[derive(Serialize, ToSchema)]
pub struct OperatorFeed {
    state: Condition,
    last_good_poll_at: Option<Time>,
    next_poll_at: Option<Time>,
    feed_updated_at: Option<Time>,
    failing_since: Option<Time>,
    failures: u32,
    last_error: Option<String>,
    unreadable_entries: usize,
}

impl OperatorFeed {
    fn new(health: &Health, is_unwatched: bool, now: Timestamp) -> Self {
        let feed_alone = Health {
            is_unwatched,
            lacks_timetable: false,
            ..health.clone()
        };
        Self {
            state: feed_alone.condition(now),
            last_good_poll_at: health.last_good_poll.map(Time),
            next_poll_at: health.next_poll.map(Time),
            feed_updated_at: health.feed_time.map(Time),
            failing_since: health.failing_since.map(Time),
            failures: health.failures,
            last_error: feed_alone.last_error,
            unreadable_entries: health.unreadable_entries,
        }
    }
}

/// The last poll of one feed of trip updates. All but `state` is null if there has been none lately.
#[derive(Serialize, ToSchema)]
pub struct TripFeed {
    state: TripCondition,
    polled_at: Option<Time>,
    /// When the feed made what it answered. It is null if the poll failed, as are the counts.
    feed_updated_at: Option<Time>,
    trips: Option<usize>,
    /// Those of `trips` that the timetable has, or that the feed says are extra.
    matched: Option<usize>,
    /// Why the poll failed. It quotes nothing that the feed's server sent.
    last_error: Option<String>,
}

impl TripFeed {
    fn new(poll: Option<&LastTripPoll>, now: Timestamp) -> Self {
        let good = poll.and_then(|poll| poll.outcome.as_ref().ok());
        Self {
            state: poll.map_or(TripCondition::Idle, |poll| poll.condition(now)),
            polled_at: poll.map(|poll| Time(poll.at)),
            feed_updated_at: good.map(|(as_of, _)| Time(*as_of)),
            trips: good.map(|(_, tally)| tally.total()),
            matched: good.map(|(_, tally)| tally.matched()),
            last_error: poll.and_then(|poll| poll.outcome.clone().err()),
        }
    }
}

/// List the operators
///
/// By name, and all on one page.
#[utoipa::path(
    get, path = "/operators", operation_id = "listOperators", tag = "public",
    responses((status = 200, description = "The operators", body = Page<Operator>)),
)]
pub async fn list(app: Data<App>) -> Result<Json<Page<Operator>>> {
    Ok(Json(Page {
        items: all(&app).await?,
        next_cursor: None,
    }))
}

/// Show an operator
#[utoipa::path(
    get, path = "/operators/{id}", operation_id = "getOperator", tag = "public",
    params(("id" = String, Path)),
    responses((status = 200, description = "The operator", body = Operator)),
)]
pub async fn show(app: Data<App>, Path(id): Path<String>) -> Result<Json<Operator>> {
    let mut operators = all(&app).await?.into_iter();
    let found = operators.find(|operator| operator.id == id);
    let found = found.ok_or_else(|| Problem::not_found("operator", &id))?;
    Ok(Json(found))
}

/// Poll an operator now
#[utoipa::path(
    post, path = "/operators/{id}/poll", operation_id = "pollOperator", tag = "admin",
    params(("id" = String, Path)),
    responses(
        (status = 202, description = "Its replica will poll at its next heartbeat"),
        (status = 409, description = "No replica has taken the operator yet"),
    ),
)]
pub async fn poll(app: Admin, Path(id): Path<String>) -> Result<HttpResponse> {
    if app.db.request_poll(&id).await? {
        return Ok(HttpResponse::Accepted().finish());
    }
    if let Some(detail) = why_unknown(&app, &id).await? {
        return Err(Problem::new(StatusCode::NOT_FOUND, detail));
    }
    let detail = "no replica has taken this operator yet; try again shortly";
    Err(Problem::new(StatusCode::CONFLICT, detail))
}

/// If no replica watches such an operator, a sentence that says so and gives the nearest ids.
pub async fn why_unknown(app: &App, id: &str) -> Result<Option<String>> {
    let known = app.db.watched_operators().await?;
    if known.iter().any(|each| each == id) || app.config().operator(id).is_some() {
        return Ok(None);
    }
    let id = text::shorten(id, 80);
    let hint = text::did_you_mean(&id, known.iter().map(String::as_str));
    Ok(Some(format!("there is no operator \"{id}\"{hint}")))
}

async fn all(app: &App) -> Result<Vec<Operator>> {
    let suppressed = app.db.open_suppressions().await?;
    let now = Timestamp::now();
    let config = app.config();
    let mut operators = Vec::new();
    for status in app.db.operator_statuses().await? {
        let hidden = suppressed.get(&status.id).unwrap_or(&0);
        let health = status.health;
        let days = health.timetable_days.as_ref().map(|(days, _)| *days);
        let trip_feed = |poll: &Option<_>| TripFeed::new(poll.as_ref(), now);
        let feed = |feed| OperatorFeed::new(feed, health.is_unwatched, now);
        operators.push(Operator {
            credit: config.credit(&status.id),
            feeds: health.each_feed().iter().map(feed).collect(),
            id: status.id,
            name: status.name,
            state: health.condition(now),
            live_times: health.trip_condition(now),
            trip_feeds: health.trip_polls.iter().map(trip_feed).collect(),
            open_incidents: (status.open_incidents - hidden).max(0),
            last_good_poll_at: health.last_good_poll.map(Time),
            next_poll_at: health.next_poll.map(Time),
            feed_updated_at: health.feed_time.map(Time),
            failing_since: health.failing_since.map(Time),
            failures: health.failures,
            last_error: health.last_error,
            unreadable_entries: health.unreadable_entries,
            timetable_error: health.timetable_error,
            timetable_first_day: days.map(|days| days.first.to_string()),
            timetable_last_day: days.map(|days| days.last.to_string()),
        });
    }
    Ok(operators)
}
