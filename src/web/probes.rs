//! `/healthz` fails only when a restart would help. `/readyz` fails whenever this replica should
//! get no requests.

use std::time::Duration;

use actix_web::http::StatusCode;
use actix_web::{HttpResponse, web};
use linewatch_actors::{Probe, State};
use tokio::time::timeout;

use crate::app::App;

const TIMEOUT: Duration = Duration::from_secs(2);

pub fn routes(routes: &mut web::ServiceConfig) {
    routes
        .route("/healthz", web::get().to(healthz))
        .route("/readyz", web::get().to(readyz));
}

async fn state(app: &App) -> Result<State, &'static str> {
    match timeout(TIMEOUT, app.supervisor.send(Probe)).await {
        Ok(Ok(state)) => Ok(state),
        _ => Err("the supervisor does not answer"),
    }
}

async fn database_answers(app: &App) -> bool {
    matches!(timeout(TIMEOUT, app.db.ping()).await, Ok(Ok(())))
}

async fn healthz(app: web::Data<App>) -> HttpResponse {
    match state(&app).await {
        Ok(_) => answer(StatusCode::OK, "ok"),
        Err(reason) => answer(StatusCode::SERVICE_UNAVAILABLE, reason),
    }
}

async fn readyz(app: web::Data<App>) -> HttpResponse {
    if let Some(error) = app.db.write_error() {
        let reason = format!("the database refuses writes: {}", error.message);
        return answer(StatusCode::SERVICE_UNAVAILABLE, &reason);
    }
    let reason = match state(&app).await {
        Ok(State::Running) if database_answers(&app).await => return answer(StatusCode::OK, "ok"),
        Ok(State::Draining) => "draining",
        Ok(_) => "waiting for the database",
        Err(reason) => reason,
    };
    answer(StatusCode::SERVICE_UNAVAILABLE, reason)
}

fn answer(status: StatusCode, text: &str) -> HttpResponse {
    HttpResponse::build(status)
        .content_type("text/plain")
        .body(format!("{text}\n"))
}
