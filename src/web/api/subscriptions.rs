//! What each destination cares about, and when.

use actix_web::HttpResponse;
use actix_web::http::{StatusCode, header};
use actix_web::web::{Json, Payload};
use linewatch_actors::ports::StoreError;
use linewatch_core::commute::{MAX_SUBSCRIPTIONS, Spec};
use serde::Deserialize;
use serde_json::Value;
use utoipa::IntoParams;

use super::admin::Admin;
use super::input::{self, Path, Query};
use super::output::{Cursor, Limit, Page, Paging, page_slice};
use super::problem::{Problem, Result};
use super::subscription::{self, READ_ONLY_KEYS, Subscription, SubscriptionKeys};
use super::subscription_checks::{check, no_destination};
use crate::config::Fault;
use crate::store::admin::{ListedSubscription, Slice};
use crate::store::{self, Added, Edited};
use crate::web::Root;

/// How often an edit starts again because another came between its read and its write.
const MOST_TRIES: usize = 5;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Search {
    /// A destination's id.
    destination: Option<String>,
    /// The id of the operator of any leg.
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
    let mut items = Vec::new();
    for (position, listed) in rows.await? {
        items.push((position, shown(&listed)?));
    }
    Ok(Json(Page::of(items, &slice)))
}

/// Show a subscription
#[utoipa::path(
    get, path = "/subscriptions/{id}", operation_id = "getSubscription", tag = "admin",
    params(("id" = String, Path)),
    responses((status = 200, description = "The subscription", body = Subscription)),
)]
pub async fn show(app: Admin, Path(id): Path<String>) -> Result<Json<Subscription>> {
    shown(&find(&app, &id).await?).map(Json)
}

/// Add a subscription
///
/// Names of routes and stops are checked against the operator's timetable, once that is loaded.
/// If the destination has the same commute, that one is replaced and keeps its id. Two are the same
/// if they have the same `name`, or else ask for the same alerts at the same times.
#[utoipa::path(
    post, path = "/subscriptions", operation_id = "createSubscription", tag = "admin",
    request_body = SubscriptionKeys,
    responses(
        (status = 200, description = "It was there, and now has these keys", body = Subscription),
        (status = 201, description = "The new subscription", body = Subscription),
        (status = 409,
            description = "The configuration file has the same one, or the destination is full"),
    ),
)]
pub async fn create(app: Admin, body: Payload) -> Result<HttpResponse> {
    let keys = subscription::without_repeated_leg(input::object(body).await?)?;
    let spec: Spec = Fault::read(keys)?;
    if app.config().has_subscription(&spec) {
        return Err(Problem::read_only("subscription"));
    }
    check(&app, &spec, None).await?;
    let (status, id) = match app.db.subscribe(&spec, store::Origin::Api).await? {
        Added::New { id } => (StatusCode::CREATED, id),
        Added::Updated { id } => (StatusCode::OK, id),
        Added::InFile => return Err(Problem::read_only("subscription")),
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
    let path = format!("/api/v1/subscriptions/{id}");
    let location = (header::LOCATION, Root::of(&app.config()).link(&path));
    Ok(HttpResponse::build(status)
        .insert_header(location)
        .json(shown(&find_changeable(&app, &id).await?)?))
}

/// Replace a subscription
///
/// It keeps its id, and is not told again what it has been told. A key that is left out goes back
/// to its default. `id`, `origin` and `created_at` are ignored, so a `GET`'s answer can be sent back.
#[utoipa::path(
    put, path = "/subscriptions/{id}", operation_id = "replaceSubscription", tag = "admin",
    params(("id" = String, Path)),
    request_body = SubscriptionKeys,
    responses(
        (status = 200, description = "The subscription", body = Subscription),
        (status = 409, description = "It is in the configuration file, its destination would \
            change, or it would be the same as another"),
    ),
)]
pub async fn replace(app: Admin, Path(id): Path<String>, body: Payload) -> Result<HttpResponse> {
    let keys = settable_keys(body).await?;
    edit(&app, &id, |_| Ok(Fault::read(keys.clone())?)).await
}

/// Change some keys of a subscription
///
/// The body is a JSON merge patch: a key that is left out stays, a null puts it back to its
/// default, and a list is replaced whole.
#[utoipa::path(
    patch, path = "/subscriptions/{id}", operation_id = "patchSubscription", tag = "admin",
    params(("id" = String, Path)),
    request_body(
        description = "Any of a subscription's keys",
        content(
            (Object = "application/merge-patch+json", example = json!({"level": "major"})),
            (Object = "application/json", example = json!({"level": "major"})),
        ),
    ),
    responses(
        (status = 200, description = "The subscription", body = Subscription),
        (status = 409, description = "It is in the configuration file, its destination would \
            change, or it would be the same as another"),
    ),
)]
pub async fn patch(app: Admin, Path(id): Path<String>, body: Payload) -> Result<HttpResponse> {
    let patch = settable_keys(body).await?;
    let apply = |before: &Spec| {
        let after: Spec = Fault::read(subscription::patched(before, &patch))?;
        let operator = patch["operator"].as_str();
        let is_lost =
            patch["legs"].is_null() && operator.is_some_and(|id| id != after.home_operator());
        Fault::unless(
            !is_lost,
            "operator",
            "each leg has its own; change it in `legs`",
        )?;
        Ok(after)
    };
    edit(&app, &id, apply).await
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
        .unsubscribe(&found.spec.destination, vec![&id])
        .await?;
    app.wake_notifier();
    Ok(HttpResponse::NoContent().finish())
}

async fn settable_keys(body: Payload) -> Result<Value> {
    let mut body = input::object(body).await?;
    if let Some(keys) = body.as_object_mut() {
        keys.retain(|key, _| !READ_ONLY_KEYS.contains(&key.as_str()));
    }
    Ok(subscription::without_repeated_leg(body)?)
}

async fn edit(
    app: &Admin,
    id: &str,
    change: impl Fn(&Spec) -> Result<Spec>,
) -> Result<HttpResponse> {
    for _ in 0..MOST_TRIES {
        let before = find_changeable(app, id).await?.spec;
        let after = change(&before)?;
        if after.destination != before.destination {
            let problem = "it cannot change; add another subscription instead";
            return Err(Problem::in_field(
                StatusCode::CONFLICT,
                "destination",
                problem,
            ));
        }
        check(app, &after, Some(&before)).await?;
        match app.db.edit_subscription(id, &before, &after).await? {
            Edited::Done => {
                app.wake_notifier();
                return Ok(HttpResponse::Ok().json(shown(&find(app, id).await?)?));
            }
            Edited::Duplicates { id } => {
                let detail = format!("it would be the same commute as the subscription {id}");
                return Err(Problem::new(StatusCode::CONFLICT, detail));
            }
            Edited::Overtaken => {}
        }
    }
    let detail = "others keep changing this subscription; try again";
    Err(Problem::new(StatusCode::CONFLICT, detail))
}

fn shown(listed: &ListedSubscription) -> Result<Subscription> {
    Subscription::new(listed).map_err(|error| StoreError::Refused(error.to_string()).into())
}

async fn find(app: &Admin, id: &str) -> Result<ListedSubscription> {
    let rows = app
        .db
        .list_subscriptions(Some(id), None, None, &Slice::FIRST);
    match rows.await?.pop() {
        Some((_, subscription)) => Ok(subscription),
        None => Err(Problem::not_found("subscription", id)),
    }
}

async fn find_changeable(app: &Admin, id: &str) -> Result<ListedSubscription> {
    let found = find(app, id).await?;
    if found.origin == "file" {
        return Err(Problem::read_only("subscription"));
    }
    Ok(found)
}
