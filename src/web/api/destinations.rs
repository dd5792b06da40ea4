//! Where messages go. URLs and secrets go in, and never come out.

use actix_web::HttpResponse;
use actix_web::http::{StatusCode, header};
use actix_web::web::{Json, Payload};
use linewatch_actors::ports::StoreError;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::admin::Admin;
use super::input::{self, Path, Query};
use super::output::{Page, Paging, Time, page_slice};
use super::problem::{Problem, Result};
use crate::config::channel::Keys;
use crate::config::{Config, DestinationConfig, DestinationKind, Fault, Target};
use crate::net;
use crate::store::admin::Slice;
use crate::store::{self, Resumed, StoredDestination};
use crate::web::Root;

/// The keys of a `Destination` that no request can set.
const READ_ONLY_KEYS: [&str; 5] = ["origin", "state", "failures", "last_error", "retry_at"];

/// Where an entry was made. Those from the `file` are read-only here.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    File,
    Api,
    Chat,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Destination {
    id: String,
    kind: DestinationKind,
    origin: Origin,
    /// The Slack channel or Teams conversation.
    channel: Option<String>,
    /// The address, for `mail`.
    #[serde(skip_serializing_if = "Option::is_none")]
    to: Option<String>,
    state: DestinationState,
    /// Failed sends in a row.
    failures: u32,
    /// Why it is not active.
    last_error: Option<String>,
    /// Nothing is sent to it before then.
    retry_at: Option<Time>,
}

/// A `failing` one is tried again. A `suspended` one waits to be resumed or replaced. A `held` one
/// waits while Slack or Teams refuses the app, and a `retired` one for its app, team or channel to
/// come back.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
enum DestinationState {
    Active,
    Failing,
    Suspended,
    Held,
    Retired,
}

/// The keys of a `[[destinations]]` table, without `admin`, `service_url` and `renamed_from`.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"id": "screen", "kind": "console"})))]
pub struct DestinationKeys {
    #[schema(pattern = "^[A-Za-z0-9._-]{1,64}$")]
    id: String,
    kind: DestinationKind,
    /// For `slack` and `teams`.
    #[schema(max_length = 256)]
    channel: Option<String>,
    /// For the three webhook kinds, and for `ntfy`, where it is the topic's. It may not lead to a
    /// private address, unless the configuration allows that. Storing it needs an `encryption_key`
    /// in the configuration.
    url: Option<String>,
    /// For `webhook`: `whsec_` and then base64. Requests are signed with it.
    secret: Option<String>,
    /// For `ntfy`: the access token of a protected topic.
    token: Option<String>,
    /// For `mail`: one address. It needs a `[mail]` table in the configuration.
    #[schema(max_length = 256)]
    to: Option<String>,
}

/// List the destinations
///
/// By id.
#[utoipa::path(
    get, path = "/destinations", operation_id = "listDestinations", tag = "admin",
    params(Paging),
    responses((status = 200, description = "A page of destinations", body = Page<Destination>)),
)]
pub async fn list(app: Admin, Query(paging): Query<Paging>) -> Result<Json<Page<Destination>>> {
    let slice = page_slice(paging.limit, paging.cursor);
    let rows = app.db.list_destinations(None, &slice).await?;
    Ok(Json(Page::of(rows, &slice)))
}

/// Show a destination
#[utoipa::path(
    get, path = "/destinations/{id}", operation_id = "getDestination", tag = "admin",
    params(("id" = String, Path)),
    responses((status = 200, description = "The destination", body = Destination)),
)]
pub async fn show(app: Admin, Path(id): Path<String>) -> Result<Json<Destination>> {
    find(&app, &id).await.map(Json)
}

/// Add a destination
#[utoipa::path(
    post, path = "/destinations", operation_id = "createDestination", tag = "admin",
    request_body = DestinationKeys,
    responses(
        (status = 200, description = "It was there already", body = Destination),
        (status = 201, description = "The new destination", body = Destination),
        (status = 409, description = "A different one has the id"),
    ),
)]
pub async fn create(app: Admin, body: Payload) -> Result<HttpResponse> {
    let config = app.config();
    let new = read(input::object(body).await?, &config)?;
    check_url(&new.target, &config)?;
    new.target.check_new_secret()?;
    check_can_be_stored(&new, &config)?;
    let is_in_file = config.destination(&new.id).is_some();
    let status = if !is_in_file && app.db.create_destination(&new).await? {
        StatusCode::CREATED
    } else if !is_in_file && is_stored(&app, &new).await? {
        StatusCode::OK
    } else {
        let problem = "another destination has this id";
        return Err(Problem::in_field(StatusCode::CONFLICT, "id", problem));
    };
    let location = Root::of(&config).link(&format!("/api/v1/destinations/{}", new.id));
    Ok(HttpResponse::build(status)
        .insert_header((header::LOCATION, location))
        .json(find(&app, &new.id).await?))
}

/// With the same id and keys.
async fn is_stored(app: &Admin, new: &StoredDestination) -> Result<bool> {
    let stored = match app.db.stored_target(&new.id).await {
        // It cannot be read, so nothing shows that it is the same.
        Err(StoreError::Refused(_)) => None,
        stored => stored?,
    };
    Ok(stored.is_some_and(|stored| stored.to_stored() == new.target.to_stored()))
}

/// Replace a destination's URL, secret or token
///
/// It keeps its subscriptions, and any suspension ends. A new URL is told what stands. A `url`,
/// `secret` or `token` that is left out stays as it is, and a null `secret` or `token` is removed.
/// The other keys of a `GET`'s answer are ignored, so that answer can be sent back.
#[utoipa::path(
    put, path = "/destinations/{id}", operation_id = "replaceDestination", tag = "admin",
    params(("id" = String, Path)),
    request_body = DestinationKeys,
    responses(
        (status = 200, description = "The destination", body = Destination),
        (status = 409,
            description = "It was not made by the API, or its kind, channel or `to` would change"),
    ),
)]
pub async fn replace(
    app: Admin,
    Path(id): Path<String>,
    body: Payload,
) -> Result<Json<Destination>> {
    let shown = find(&app, &id).await?;
    if shown.origin == Origin::File {
        return Err(Problem::read_only("destination"));
    }
    let stored = match app.db.stored_target(&id).await {
        // It cannot be read, and this request is how it is mended.
        Err(StoreError::Refused(_)) => None,
        stored => stored?,
    };
    let config = app.config();
    let mut body = input::object(body).await?;
    let mut left_out = Keys::secret_names();
    left_out.retain(|key| body.get(key).is_none());
    complete_from_stored(&mut body, stored.as_ref());
    let new = read(body, &config)?;
    Fault::unless(new.id == id, "id", "it must be the id in the path")?;

    let before = stored.as_ref().map(Target::to_stored).unwrap_or_default();
    let after = new.target.to_stored();
    for key in left_out {
        let would_be_lost = stored.is_none() && after.get(key).is_some();
        let problem = "the stored one cannot be read, so give it again, or null for none";
        Fault::unless(!would_be_lost, key, problem)?;
    }
    if after["url"] != before["url"] {
        check_url(&new.target, &config)?;
    }
    if after["secret"] != before["secret"] {
        new.target.check_new_secret()?;
    }
    if after != before || shown.origin != Origin::Api {
        check_can_be_stored(&new, &config)?;
        if !app.db.replace_destination(&new).await? {
            let problem = "only the URL, secret and token of a destination made by the API can \
                           change; add another instead";
            return Err(Problem::new(StatusCode::CONFLICT, problem));
        }
    }
    app.db.resume(&id).await?;
    app.wake_notifier();
    find(&app, &id).await.map(Json)
}

/// Delete a destination with its subscriptions and deliveries
#[utoipa::path(
    delete, path = "/destinations/{id}", operation_id = "deleteDestination", tag = "admin",
    params(("id" = String, Path)),
    responses(
        (status = 204, description = "It is gone"),
        (status = 409, description = "It is in the configuration file"),
    ),
)]
pub async fn delete(app: Admin, Path(id): Path<String>) -> Result<HttpResponse> {
    let origin = match find(&app, &id).await?.origin {
        Origin::File => return Err(Problem::read_only("destination")),
        Origin::Api => store::Origin::Api,
        Origin::Chat => store::Origin::Chat,
    };
    app.db.forget_destination(&id, origin).await?;
    Ok(HttpResponse::NoContent().finish())
}

/// End a destination's suspension or wait
#[utoipa::path(
    post, path = "/destinations/{id}/resume", operation_id = "resumeDestination", tag = "admin",
    params(("id" = String, Path)),
    responses(
        (status = 200, description = "The destination", body = Destination),
        (status = 409, description = "Its app, team or channel was removed, and is not back"),
    ),
)]
pub async fn resume(app: Admin, Path(id): Path<String>) -> Result<Json<Destination>> {
    let resumed = app.db.resume(&id).await?;
    let shown = find(&app, &id).await?;
    if let Resumed::Retired(cause) = resumed {
        let detail = format!("it cannot be resumed: {cause}");
        return Err(Problem::new(StatusCode::CONFLICT, detail));
    }
    app.wake_notifier();
    Ok(Json(shown))
}

pub async fn find(app: &Admin, id: &str) -> Result<Destination> {
    let found = lookup(app, id).await?;
    found.ok_or_else(|| Problem::not_found("destination", id))
}

pub async fn lookup(app: &Admin, id: &str) -> Result<Option<Destination>> {
    let mut rows = app.db.list_destinations(Some(id), &Slice::FIRST).await?;
    Ok(rows.pop().map(|(_, destination)| destination))
}

/// Makes the body of a `PUT` like that of a `POST`. A client never sees the URL or the secret, so
/// leaving one out cannot mean that it should go.
fn complete_from_stored(body: &mut Value, stored: Option<&Target>) {
    let Some(keys) = body.as_object_mut() else {
        return;
    };
    keys.retain(|key, _| !READ_ONLY_KEYS.contains(&key.as_str()));
    let stored = stored.map(Target::to_stored).unwrap_or_default();
    if keys.get("kind") != stored.get("kind") {
        return;
    }
    for key in Keys::secret_names() {
        if let Some(value) = stored.get(key) {
            keys.entry(key).or_insert_with(|| value.clone());
        }
    }
}

fn check_url(target: &Target, config: &Config) -> Result<()> {
    if let Some(url) = target.webhook_url()
        && net::looks_private(url.expose())
        && !config.server.allow_private_webhooks
    {
        return Err(Problem::invalid("url", &net::PrivateAddress.to_string()));
    }
    Ok(())
}

fn check_can_be_stored(new: &StoredDestination, config: &Config) -> Result<()> {
    if let Some(key) = new.target.first_secret_key()
        && config.database.encryption_key.is_none()
    {
        let problem = "it is stored only encrypted; set `encryption_key` in [database], for \
                       example from `openssl rand -hex 32`, and restart linewatch";
        return Err(Problem::invalid(key, problem));
    }
    Ok(())
}

/// Reads the body of a request that adds or replaces a destination.
fn read(body: Value, config: &Config) -> Result<StoredDestination> {
    // The bot's token is sent to `service_url`, so only the file may say where that is.
    for key in ["service_url", "admin"] {
        let problem = "it can be set only in the configuration file";
        Fault::unless(body.get(key).is_none(), key, problem)?;
    }
    let keys: DestinationKeys = Fault::read(body)?;
    let channel = keys.channel.as_deref().unwrap_or_default();
    let is_short = channel.chars().count() <= 256;
    Fault::unless(is_short, "channel", "it must be at most 256 characters")?;

    let DestinationConfig { id, target, .. } = DestinationConfig::from_json(json!(keys))?;
    let fits_a_path = id != "." && id != "..";
    Fault::unless(fits_a_path, "id", "it could not be used in a URL")?;
    config.check_credentials(&target)?;
    Ok(StoredDestination {
        id,
        origin: store::Origin::Api,
        workspace: None,
        target,
    })
}
