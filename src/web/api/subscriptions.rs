//! What each destination cares about, and when.

use actix_web::HttpResponse;
use actix_web::http::{StatusCode, header};
use actix_web::web::{Json, Payload};
use linewatch_core::commute::{Filter, Level, Spec};
use linewatch_core::message;
use linewatch_core::transit::{Effect, Severity, Topic};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::admin::Admin;
use super::destinations::{self, Origin};
use super::input::{self, Path, Query};
use super::operators;
use super::output::{Cursor, Limit, Page, Paging, Time, page_slice};
use super::problem::{Problem, Result};
use crate::config::Fault;
use crate::store::admin::Slice;
use crate::store::{self, Added, MAX_SUBSCRIPTIONS};

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Subscription {
    /// It never changes. Adding the same keys twice makes one subscription.
    id: String,
    origin: Origin,
    created_at: Time,
    #[serde(flatten)]
    keys: SubscriptionKeys,
}

/// The keys of a `[[subscriptions]]` table. Any other key is refused.
#[derive(Serialize, Deserialize, ToSchema)]
#[schema(examples(json!({
    "destination": "commute",
    "operator": "metro",
    "routes": ["Red"],
    "when": ["mon-fri 07:00-09:30"],
})))]
pub struct SubscriptionKeys {
    destination: String,
    operator: String,
    /// Ids or names.
    #[serde(default)]
    routes: Vec<String>,
    /// Ids or names.
    #[serde(default)]
    stops: Vec<String>,
    /// With `to`, a ride: both stops and those between, in that direction.
    /// The operator needs a timetable.
    from: Option<String>,
    to: Option<String>,
    /// As in the operator's GTFS.
    #[schema(maximum = 1)]
    direction: Option<u8>,
    /// Windows such as `mon-fri 07:00-09:30`. None means at any time.
    #[serde(default)]
    when: Vec<String>,
    /// How early a window opens, such as `30m`.
    lead: Option<String>,
    /// An IANA name. The default is the operator's. If that has none, local times need this.
    timezone: Option<String>,
    /// The local time of a briefing, such as `07:15`.
    briefing_at: Option<String>,
    /// How much notifies. With none, a webhook gets all that matches, and people `normal`.
    level: Option<Level>,
    /// Also tell of lifts and escalators.
    #[serde(default)]
    accessibility: bool,
    #[serde(default)]
    include: Vec<Topic>,
    /// Whether to tell of alerts about the whole operator.
    operator_wide: Option<bool>,
    min_effect: Option<Effect>,
    min_severity: Option<Severity>,
    /// Alerts with any of these words are left out.
    #[serde(default)]
    exclude: Vec<String>,
    /// The first day on which it is told again, such as `2027-01-11`.
    paused_until: Option<String>,
    /// Ids of incidents to hear no more of.
    #[serde(default)]
    mute: Vec<String>,
    /// Which of the operator's translations to show, as a tag such as `fr` or `pt-BR`.
    language: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Search {
    /// A destination's id.
    destination: Option<String>,
    /// An operator's id.
    operator: Option<String>,
    #[param(ignore, value_type = String)]
    limit: Option<Limit>,
    #[param(ignore, value_type = String)]
    cursor: Option<Cursor>,
}

/// List the subscriptions
///
/// The newest come first.
#[utoipa::path(
    get, path = "/subscriptions", operation_id = "listSubscriptions", tag = "admin",
    params(Search, Paging),
    responses((status = 200, description = "A page of subscriptions", body = Page<Subscription>)),
)]
pub async fn list(app: Admin, Query(search): Query<Search>) -> Result<Json<Page<Subscription>>> {
    let slice = page_slice(search.limit, search.cursor);
    let destination = search.destination.as_deref();
    let operator = search.operator.as_deref();
    let rows = app
        .db
        .list_subscriptions(None, destination, operator, &slice);
    Ok(Json(Page::of(rows.await?, &slice)))
}

/// Show a subscription
#[utoipa::path(
    get, path = "/subscriptions/{id}", operation_id = "getSubscription", tag = "admin",
    params(("id" = String, Path)),
    responses((status = 200, description = "The subscription", body = Subscription)),
)]
pub async fn show(app: Admin, Path(id): Path<String>) -> Result<Json<Subscription>> {
    find(&app, &id).await.map(Json)
}

/// Add a subscription
///
/// Names of routes and stops are checked against the operator's timetable, once that is loaded.
#[utoipa::path(
    post, path = "/subscriptions", operation_id = "createSubscription", tag = "admin",
    request_body = SubscriptionKeys,
    responses(
        (status = 200, description = "It was there already", body = Subscription),
        (status = 201, description = "The new subscription", body = Subscription),
        (status = 409,
            description = "The configuration file has the same one, or the destination is full"),
    ),
)]
pub async fn create(app: Admin, body: Payload) -> Result<HttpResponse> {
    let spec: Spec = Fault::read(input::object(body).await?)?;
    if app.config().has_subscription(&spec) {
        return Err(Problem::read_only("subscription"));
    }
    check(&app, &spec).await?;
    let (status, id) = match app.db.subscribe(&spec, store::Origin::Api, None).await? {
        Added::New { id } => (StatusCode::CREATED, id),
        Added::AlreadyThere { id } => (StatusCode::OK, id),
        Added::NoDestination => return Err(no_destination(&spec)),
        Added::Full => {
            let problem =
                format!("it already has {MAX_SUBSCRIPTIONS} subscriptions, which is the most");
            return Err(Problem::in_field(
                StatusCode::CONFLICT,
                "destination",
                &problem,
            ));
        }
    };
    app.wake_notifier();
    let location = (header::LOCATION, format!("/api/v1/subscriptions/{id}"));
    Ok(HttpResponse::build(status)
        .insert_header(location)
        .json(find_changeable(&app, &id).await?))
}

/// Delete a subscription
#[utoipa::path(
    delete, path = "/subscriptions/{id}", operation_id = "deleteSubscription", tag = "admin",
    params(("id" = String, Path)),
    responses(
        (status = 204, description = "It is gone"),
        (status = 409, description = "It is in the configuration file"),
    ),
)]
pub async fn delete(app: Admin, Path(id): Path<String>) -> Result<HttpResponse> {
    if app.db.delete_unreadable_subscription(&id).await? {
        return Ok(HttpResponse::NoContent().finish());
    }
    let found = find_changeable(&app, &id).await?;
    app.db
        .unsubscribe(&found.keys.destination, vec![&id])
        .await?;
    app.wake_notifier();
    Ok(HttpResponse::NoContent().finish())
}

async fn check(app: &Admin, spec: &Spec) -> Result<()> {
    spec.check()
        .map_err(|(key, problem)| Problem::invalid(key, problem))?;
    if let Some(unknown) = operators::why_unknown(app, &spec.operator).await? {
        return Err(Problem::invalid("operator", &unknown));
    }
    destinations::lookup(app, &spec.destination)
        .await?
        .ok_or_else(|| no_destination(spec))?;
    let world = app.db.load_world(vec![spec.operator.clone()]).await?;
    let view = world.get(&spec.operator);
    // An operator that is only in another replica's file is known from the database alone.
    let has_timetable = match app.config().operator(&spec.operator) {
        Some(operator) => operator.gtfs.is_some(),
        None => view.is_some_and(|view| view.awaits_network || !view.network.stops.is_empty()),
    };
    if spec.ride().is_some() && !has_timetable {
        let problem = format!(
            "`from` and `to` need a timetable, and the operator {} has no `gtfs`",
            spec.operator
        );
        return Err(Problem::invalid("from", &problem));
    }
    let config = app.config();
    let configured = config.operator(&spec.operator);
    let lacks_zone = view.is_none_or(|view| view.lacks_zone)
        && configured.is_none_or(|operator| operator.reading.timezone.is_none());
    if let Some(key) = spec.key_that_needs_a_zone().filter(|_| lacks_zone) {
        return Err(Problem::invalid(key, &message::no_zone(&spec.operator)));
    }
    if let Some(view) = view
        && let Some((key, problem)) = Filter::new(spec, &view.network).problems.first()
    {
        return Err(Problem::invalid(key, problem));
    }
    Ok(())
}

fn no_destination(spec: &Spec) -> Problem {
    let not_found = Problem::not_found("destination", &spec.destination);
    Problem::invalid("destination", &not_found.to_string())
}

async fn find(app: &Admin, id: &str) -> Result<Subscription> {
    let rows = app
        .db
        .list_subscriptions(Some(id), None, None, &Slice::FIRST);
    match rows.await?.pop() {
        Some((_, subscription)) => Ok(subscription),
        None => Err(Problem::not_found("subscription", id)),
    }
}

async fn find_changeable(app: &Admin, id: &str) -> Result<Subscription> {
    let found = find(app, id).await?;
    if found.origin == Origin::File {
        return Err(Problem::read_only("subscription"));
    }
    Ok(found)
}

#[cfg(test)]
mod tests {
    use utoipa::PartialSchema;

    use super::*;

    #[test]
    fn every_key_of_the_file_is_in_the_api() {
        let refusal = serde_json::from_str::<Spec>(r#"{"?": 0}"#)
            .unwrap_err()
            .to_string();
        let mut in_file: Vec<&str> = refusal.split('`').skip(3).step_by(2).collect();
        in_file.sort_unstable();
        let schema = serde_json::json!(SubscriptionKeys::schema());
        let mut in_api: Vec<&String> = schema["properties"].as_object().unwrap().keys().collect();
        in_api.sort_unstable();
        assert_eq!(in_api, in_file);
    }
}
