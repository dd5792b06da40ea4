//! Serves the invented operators' feeds.

use std::sync::OnceLock;
use std::time::Duration;

use actix_web::HttpResponse;
use actix_web::web::{self, Data};
use jiff::Timestamp;

use super::script::{BUSES, METRO, Operator, RAIL};

const SLOW_ANSWER: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Stage {
    /// Set by the first poll, so that a database that is slow to start makes nobody miss the beginning.
    opened_at: OnceLock<Timestamp>,
}

pub fn routes(routes: &mut web::ServiceConfig) {
    routes
        .route(
            "/metro",
            web::get().to(async |stage: Data<Stage>| stage.feed(&METRO)),
        )
        .route(
            "/buses",
            web::get().to(async |stage: Data<Stage>| stage.feed(&BUSES)),
        )
        .route("/rail", web::get().to(slow));
}

async fn slow(stage: Data<Stage>) -> HttpResponse {
    tokio::time::sleep(SLOW_ANSWER).await;
    stage.feed(&RAIL)
}

impl Stage {
    fn feed(&self, operator: &Operator) -> HttpResponse {
        let now = Timestamp::now();
        match operator.feed(*self.opened_at.get_or_init(|| now), now) {
            Some(feed) => HttpResponse::Ok().json(feed),
            None => HttpResponse::ServiceUnavailable().finish(),
        }
    }
}
