//! `POST /teams/messages`, the bot's messaging endpoint.

use actix_web::http::{StatusCode, header};
use actix_web::{HttpRequest, HttpResponse, web};

use super::{Keys, Refusal, receive};
use crate::app::App;

/// A message may have 100 KB, and an activity can hold it twice.
const MAX_BODY_BYTES: usize = 256 << 10;

pub fn routes(config: &mut web::ServiceConfig) {
    let endpoint = web::resource("/teams/messages")
        .app_data(web::PayloadConfig::new(MAX_BODY_BYTES))
        .app_data(web::Data::new(Keys::default()));
    config.service(endpoint.route(web::post().to(messages)));
}

async fn messages(
    app: web::Data<App>,
    keys: web::Data<Keys>,
    request: HttpRequest,
    body: web::Bytes,
) -> HttpResponse {
    let authorization = request
        .headers()
        .get(header::AUTHORIZATION)
        .and_then(|value| value.to_str().ok());
    let (status, why) = match receive(&app, &keys, authorization, &body).await {
        Ok(Some(answer)) => return HttpResponse::Ok().json(answer),
        Ok(None) => return HttpResponse::Ok().finish(),
        Err(Refusal::NotSetUp) => (StatusCode::NOT_FOUND, "there is no [teams] table"),
        Err(Refusal::NoKeys) => (
            StatusCode::SERVICE_UNAVAILABLE,
            "Microsoft's signing keys cannot be fetched",
        ),
        Err(Refusal::Unproven(why)) => (StatusCode::UNAUTHORIZED, why),
        Err(Refusal::Forbidden(why)) => (StatusCode::FORBIDDEN, why),
        Err(Refusal::Malformed(why)) => (StatusCode::BAD_REQUEST, why),
    };
    tracing::info!(why, "refused a Teams request");
    HttpResponse::build(status)
        .content_type("text/plain")
        .body(format!("Refused: {why}.\n"))
}
