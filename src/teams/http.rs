//! `POST /teams/messages`, the bot's messaging endpoint.
//!
//! A command is acknowledged before it is acted on, so one that is under way when the process is
//! killed is lost, and must be typed again.

use actix_web::http::{StatusCode, header};
use actix_web::{HttpRequest, HttpResponse, web};
use serde_json::json;

use super::activity::Event;
use super::keys::Keys;
use super::presence;
use super::respond::respond;
use super::verify::{Refusal, verify};
use crate::app::App;

/// A message may have 100 KB, and an activity can hold it twice.
const MAX_BODY_BYTES: usize = 256 << 10;

pub fn routes(config: &mut web::ServiceConfig) {
    let endpoint = web::resource("/teams/messages")
        .app_data(web::PayloadConfig::new(MAX_BODY_BYTES))
        .app_data(web::Data::new(Keys::default()));
    config.service(endpoint.route(web::post().to(messages)));
}

/// Verifies a request and starts on it. What a person sends is acknowledged without waiting for the
/// database, since they hear of a failure in the reply.
async fn messages(
    app: web::Data<App>,
    keys: web::Data<Keys>,
    request: HttpRequest,
    body: web::Bytes,
) -> HttpResponse {
    let config = app.config();
    let Some(settings) = &config.teams else {
        return refuse(StatusCode::NOT_FOUND, "there is no [teams] table");
    };
    let authorization = request.headers().get(header::AUTHORIZATION);
    let authorization = authorization.and_then(|value| value.to_str().ok());
    let activity = match verify(&app.client, &keys, settings, authorization, &body).await {
        Ok(activity) => activity,
        Err(Refusal::Unauthorized(why)) => return refuse(StatusCode::UNAUTHORIZED, why),
        Err(Refusal::Forbidden(why)) => return refuse(StatusCode::FORBIDDEN, why),
        Err(Refusal::Malformed(why)) => return refuse(StatusCode::BAD_REQUEST, why),
        Err(Refusal::NoKeys) => {
            let why = "Microsoft's signing keys cannot be fetched";
            return refuse(StatusCode::SERVICE_UNAVAILABLE, why);
        }
    };
    // An install is welcomed even so, and the write goes on being tried.
    if !presence::store(&app, &activity).await && activity.event != Event::Installed {
        return refuse(
            StatusCode::SERVICE_UNAVAILABLE,
            "the event could not be stored yet",
        );
    }
    let expects_receipt = activity.is_invoke && activity.event != Event::Other;
    app.tasks.spawn(respond(app.clone().into_inner(), activity));
    if !expects_receipt {
        return HttpResponse::Ok().finish();
    }
    // Teams may read markup in this, so the real answer follows as a card.
    HttpResponse::Ok().json(json!({
        "statusCode": 200,
        "type": "application/vnd.microsoft.activity.message",
        "value": "Got it.",
    }))
}

fn refuse(status: StatusCode, why: &str) -> HttpResponse {
    tracing::info!(why, "refused a Teams request");
    HttpResponse::build(status)
        .content_type("text/plain")
        .body(format!("Refused: {why}.\n"))
}
