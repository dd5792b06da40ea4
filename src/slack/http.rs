//! `POST /slack/events`, where Slack sends its signed requests.

use actix_web::{HttpRequest, HttpResponse, web};
use jiff::Timestamp;
use serde_json::Value;
use url::form_urlencoded;

use super::dispatch::{Acknowledgement, SlackApp};
use super::install;
use super::request::MAX_REQUEST_BYTES;
use super::signature::is_authentic;
use super::workspace::LookupCache;
use crate::app::App;

pub fn routes(config: &mut web::ServiceConfig) {
    let events = web::resource("/slack/events")
        .app_data(web::PayloadConfig::new(MAX_REQUEST_BYTES))
        .app_data(web::Data::new(LookupCache::default()))
        .route(web::post().to(events));
    config.service(events).configure(install::routes);
}

async fn events(
    app: web::Data<App>,
    cache: web::Data<LookupCache>,
    request: HttpRequest,
    body: web::Bytes,
) -> HttpResponse {
    if !is_signed(&app, &request, &body) {
        // Slack's check of our certificate may be unsigned, and asks for nothing.
        if form_fields(&body)["ssl_check"] == "1" {
            return HttpResponse::Ok().finish();
        }
        return HttpResponse::Unauthorized()
            .body("The signature is stale, or does not match `signing_secret`.\n");
    }
    let Some(payload) = payload(&body) else {
        return HttpResponse::BadRequest().body("The payload is not JSON.\n");
    };
    let slack_app = SlackApp {
        app: app.into_inner(),
        cache: cache.into_inner(),
    };
    match slack_app.answer(&payload).await {
        Acknowledgement::Body(answer) => HttpResponse::Ok().json(answer),
        Acknowledgement::Empty => HttpResponse::Ok().finish(),
        Acknowledgement::Withheld => {
            HttpResponse::ServiceUnavailable().body("The event could not be stored yet.\n")
        }
    }
}

fn is_signed(app: &App, request: &HttpRequest, body: &[u8]) -> bool {
    let config = app.config();
    let Some(secret) = &config.slack.signing_secret else {
        return false;
    };
    let header = |name| request.headers().get(name)?.to_str().ok();
    let timestamp = header("x-slack-request-timestamp").unwrap_or_default();
    let signature = header("x-slack-signature").unwrap_or_default();
    let now = Timestamp::now().as_second();
    is_authentic(secret, timestamp, signature, body, now)
}

/// An event is JSON, a command is a form, and an interaction is JSON in a form's one field.
fn payload(body: &[u8]) -> Option<Value> {
    if body.trim_ascii_start().starts_with(b"{") {
        return serde_json::from_slice(body).ok();
    }
    let fields = form_fields(body);
    match fields["payload"].as_str() {
        Some(json) => serde_json::from_str(json).ok(),
        None => Some(fields),
    }
}

fn form_fields(body: &[u8]) -> Value {
    form_urlencoded::parse(body).into_owned().collect()
}
