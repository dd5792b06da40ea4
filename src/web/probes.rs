//! `/healthz` fails only when a restart would help. `/readyz` fails whenever this replica should get no requests.

use std::time::Duration;

use actix_web::{HttpResponse, web};
use tokio::time::timeout;

use crate::actors::{Probe, State};
use crate::app::App;

const PATIENCE: Duration = Duration::from_secs(2);

pub fn routes(routes: &mut web::ServiceConfig) {
    routes
        .route("/healthz", web::get().to(healthz))
        .route("/readyz", web::get().to(readyz));
}

async fn state(app: &App) -> Result<State, &'static str> {
    timeout(PATIENCE, app.supervisor.send(Probe))
        .await
        .ok()
        .and_then(Result::ok)
        .ok_or("the supervisor does not answer")
}

async fn healthz(app: web::Data<App>) -> HttpResponse {
    answer(state(&app).await.map(drop))
}

async fn readyz(app: web::Data<App>) -> HttpResponse {
    answer(match state(&app).await {
        Ok(State::Running) if matches!(timeout(PATIENCE, app.db.ping()).await, Ok(Ok(()))) => {
            Ok(())
        }
        Ok(State::Draining) => Err("draining"),
        Ok(_) => Err("waiting for the database"),
        Err(why) => Err(why),
    })
}

fn answer(outcome: Result<(), &str>) -> HttpResponse {
    let mut response = if outcome.is_ok() {
        HttpResponse::Ok()
    } else {
        HttpResponse::ServiceUnavailable()
    };
    response
        .content_type("text/plain")
        .body(format!("{}\n", outcome.err().unwrap_or("ok")))
}
