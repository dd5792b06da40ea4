//! Slack's signed requests, and the two pages of "Add to Slack".

use actix_web::http::{StatusCode, header};
use actix_web::{HttpRequest, HttpResponse, web};
use jiff::Timestamp;
use maud::{DOCTYPE, html};
use serde_json::Value;
use url::form_urlencoded;

use super::oauth::{InstallError, OAuth, STATE_SECONDS};
use super::{MAX_REQUEST_BYTES, Memory, SlackApp, is_authentic};
use crate::app::App;

const COOKIE: &str = "linewatch_slack_install";

pub fn routes(config: &mut web::ServiceConfig) {
    let events = web::resource("/slack/events")
        .app_data(web::PayloadConfig::new(MAX_REQUEST_BYTES))
        .app_data(web::Data::new(Memory::default()))
        .route(web::post().to(events));
    config
        .service(events)
        .route("/slack/install", web::get().to(install))
        .route("/slack/oauth", web::get().to(finish));
}

async fn events(
    app: web::Data<App>,
    memory: web::Data<Memory>,
    request: HttpRequest,
    body: web::Bytes,
) -> HttpResponse {
    let config = app.config();
    let (timestamp, signature) = (
        value(&request, "x-slack-request-timestamp"),
        value(&request, "x-slack-signature"),
    );
    let is_signed_with = |secret| {
        is_authentic(
            secret,
            timestamp,
            signature,
            &body,
            Timestamp::now().as_second(),
        )
    };
    if !config
        .slack
        .signing_secret
        .as_ref()
        .is_some_and(is_signed_with)
    {
        // Slack's check of our certificate may be unsigned, and asks for nothing.
        let is_certificate_check = fields(&body)["ssl_check"] == "1";
        return match is_certificate_check {
            true => HttpResponse::Ok().finish(),
            false => HttpResponse::Unauthorized()
                .body("The signature is stale, or does not match `signing_secret`.\n"),
        };
    }
    let Some(payload) = payload(&body) else {
        return HttpResponse::BadRequest().body("The payload is not JSON.\n");
    };
    match (SlackApp {
        app: app.clone().into_inner(),
        memory: memory.into_inner(),
    })
    .answer(&payload)
    .await
    {
        Some(answer) => HttpResponse::Ok().json(answer),
        None => HttpResponse::Ok().finish(),
    }
}

/// An event is JSON, a command is a form, and an interaction is JSON in a form's one field.
fn payload(body: &[u8]) -> Option<Value> {
    if body.trim_ascii_start().starts_with(b"{") {
        return serde_json::from_slice(body).ok();
    }
    let fields = fields(body);
    match fields["payload"].as_str() {
        Some(json) => serde_json::from_str(json).ok(),
        None => Some(fields),
    }
}

async fn install(app: web::Data<App>) -> HttpResponse {
    let config = app.config();
    let Some(oauth) = OAuth::of(&config) else {
        return not_set_up();
    };
    let Some((url, nonce)) = oauth.begin(Timestamp::now().as_second()) else {
        return failed(
            StatusCode::INTERNAL_SERVER_ERROR,
            "The installation could not be started.",
        );
    };
    let secure = if oauth.redirect_url.starts_with("https:") {
        "; Secure"
    } else {
        ""
    };
    let cookie = format!(
        "{COOKIE}={nonce}; Max-Age={STATE_SECONDS}; Path=/; HttpOnly; SameSite=Lax{secure}"
    );
    HttpResponse::Found()
        .insert_header((header::LOCATION, url.as_str()))
        .insert_header((header::SET_COOKIE, cookie))
        .insert_header((header::CACHE_CONTROL, "no-store"))
        .finish()
}

async fn finish(app: web::Data<App>, request: HttpRequest) -> HttpResponse {
    let (config, query) = (app.config(), fields(request.query_string().as_bytes()));
    let Some(oauth) = OAuth::of(&config) else {
        return not_set_up();
    };
    let (Some(code), Some(state)) = (query["code"].as_str(), query["state"].as_str()) else {
        return failed(
            StatusCode::BAD_REQUEST,
            "The installation was cancelled, or this link is incomplete.",
        );
    };
    let mut cookies = value(&request, "cookie")
        .split(';')
        .filter_map(|cookie| cookie.trim().split_once('='));
    let nonce = cookies
        .find(|(name, _)| *name == COOKIE)
        .map_or("", |(_, nonce)| nonce);
    let Err(error) = oauth
        .finish(&app, code, state, nonce, Timestamp::now().as_second())
        .await
    else {
        return page(
            StatusCode::OK,
            "linewatch is installed",
            "Go back to Slack and type /commute to begin.",
        );
    };
    let status = match error {
        InstallError::State => StatusCode::BAD_REQUEST,
        InstallError::Slack(_) => StatusCode::BAD_GATEWAY,
        InstallError::Database(_) => StatusCode::SERVICE_UNAVAILABLE,
    };
    failed(status, &error.to_string())
}

fn not_set_up() -> HttpResponse {
    page(
        StatusCode::NOT_FOUND,
        "Add to Slack is off",
        "It needs client_id and client_secret in the [slack] table.",
    )
}

fn failed(status: StatusCode, cause: &str) -> HttpResponse {
    page(
        status,
        "linewatch was not added",
        &format!("{cause} Please start again from the Add to Slack link."),
    )
}

fn page(status: StatusCode, title: &str, text: &str) -> HttpResponse {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head { meta name="viewport" content="width=device-width"; title { (title) } }
            body { h1 { (title) } p { (text) } }
        }
    };
    let mut response = HttpResponse::build(status);
    response
        .content_type("text/html; charset=utf-8")
        .insert_header((header::CACHE_CONTROL, "no-store"));
    response.body(page.into_string())
}

fn fields(form: &[u8]) -> Value {
    form_urlencoded::parse(form).into_owned().collect()
}

fn value<'a>(request: &'a HttpRequest, header: &str) -> &'a str {
    request
        .headers()
        .get(header)
        .and_then(|value| value.to_str().ok())
        .unwrap_or_default()
}
