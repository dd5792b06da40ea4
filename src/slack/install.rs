//! The two pages of "Add to Slack": the one that sends a browser to Slack, and the one that it
//! comes back to.

use std::collections::HashMap;

use actix_web::http::{StatusCode, header};
use actix_web::{HttpRequest, HttpResponse, web};
use jiff::Timestamp;
use maud::{DOCTYPE, html};

use super::oauth::{InstallError, OAuth, STATE_SECONDS};
use crate::app::App;

const COOKIE: &str = "linewatch_slack_install";

pub fn routes(config: &mut web::ServiceConfig) {
    config
        .route("/slack/install", web::get().to(begin))
        .route("/slack/oauth", web::get().to(finish));
}

async fn begin(app: web::Data<App>) -> HttpResponse {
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
    let mut cookie =
        format!("{COOKIE}={nonce}; Max-Age={STATE_SECONDS}; Path=/; HttpOnly; SameSite=Lax");
    if oauth.redirect_url.starts_with("https:") {
        cookie += "; Secure";
    }
    HttpResponse::Found()
        .insert_header((header::LOCATION, url.as_str()))
        .insert_header((header::SET_COOKIE, cookie))
        .insert_header((header::CACHE_CONTROL, "no-store"))
        .finish()
}

async fn finish(
    app: web::Data<App>,
    query: web::Query<HashMap<String, String>>,
    request: HttpRequest,
) -> HttpResponse {
    let config = app.config();
    let Some(oauth) = OAuth::of(&config) else {
        return not_set_up();
    };
    let Some((code, state)) = query.get("code").zip(query.get("state")) else {
        let cause = "The installation was cancelled, or this link is incomplete.";
        return failed(StatusCode::BAD_REQUEST, cause);
    };
    let nonce = nonce_in_cookie(&request).unwrap_or_default();
    let now = Timestamp::now().as_second();
    if let Err(error) = oauth.finish(&app, code, state, nonce, now).await {
        let status = match error {
            InstallError::State => StatusCode::BAD_REQUEST,
            InstallError::Slack(_) => StatusCode::BAD_GATEWAY,
            InstallError::Database(_) => StatusCode::SERVICE_UNAVAILABLE,
        };
        return failed(status, &error.to_string());
    }
    let next_step = "Go back to Slack and type /commute to begin.";
    page(StatusCode::OK, "linewatch is installed", next_step)
}

fn nonce_in_cookie(request: &HttpRequest) -> Option<&str> {
    let cookies = request.headers().get(header::COOKIE)?.to_str().ok()?;
    cookies
        .split(';')
        .find_map(|cookie| cookie.trim().strip_prefix(COOKIE)?.strip_prefix('='))
}

fn not_set_up() -> HttpResponse {
    let advice = "It needs client_id and client_secret in the [slack] table.";
    page(StatusCode::NOT_FOUND, "Add to Slack is off", advice)
}

fn failed(status: StatusCode, cause: &str) -> HttpResponse {
    let text = format!("{cause} Please start again from the Add to Slack link.");
    page(status, "linewatch was not added", &text)
}

fn page(status: StatusCode, title: &str, text: &str) -> HttpResponse {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head { meta name="viewport" content="width=device-width"; title { (title) } }
            body { h1 { (title) } p { (text) } }
        }
    };
    HttpResponse::build(status)
        .content_type("text/html; charset=utf-8")
        .insert_header((header::CACHE_CONTROL, "no-store"))
        .body(page.into_string())
}
