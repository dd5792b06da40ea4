//! Serves the demo's feeds on loopback, and writes the configuration that follows them.

use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use actix_web::web::{self, Data};
use actix_web::{App, HttpResponse, HttpServer};
use anyhow::Context;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::script::{self, Operator};

const SLOW_ANSWER: Duration = Duration::from_secs(3);

#[derive(Default)]
struct Stage {
    /// Set by the first poll, so that a database that is slow to start makes nobody miss the beginning.
    opened_at: OnceLock<Timestamp>,
    flaky_polls: AtomicU32,
}

/// Starts the feeds on the running actix system. Returns the operators, destination and subscriptions as TOML.
pub fn start() -> anyhow::Result<String> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).context("cannot open a port for the demo's feeds")?;
    let address = listener.local_addr()?;
    let stage = Data::new(Stage::default());
    let app = move || {
        App::new()
            .app_data(stage.clone())
            .route("/metro", web::get().to(quick))
            .route("/rail", web::get().to(slow))
            .route("/buses", web::get().to(flaky))
    };
    actix_rt::spawn(HttpServer::new(app).workers(1).disable_signals().listen(listener)?.run());
    Ok(configuration(address))
}

async fn quick(stage: Data<Stage>) -> HttpResponse {
    stage.feed(&script::METRO)
}

async fn slow(stage: Data<Stage>) -> HttpResponse {
    tokio::time::sleep(SLOW_ANSWER).await;
    stage.feed(&script::RAIL)
}

async fn flaky(stage: Data<Stage>) -> HttpResponse {
    match stage.flaky_polls.fetch_add(1, Ordering::Relaxed) % 15 {
        4 | 9 => HttpResponse::ServiceUnavailable().finish(),
        14 => HttpResponse::Ok().content_type("text/html").body("<!doctype html><html><h1>Back soon</h1></html>"),
        _ => stage.feed(&script::BUSES),
    }
}

impl Stage {
    fn feed(&self, operator: &Operator) -> HttpResponse {
        let now = Timestamp::now();
        HttpResponse::Ok().json(operator.feed(*self.opened_at.get_or_init(|| now), now))
    }
}

fn configuration(address: SocketAddr) -> String {
    // The operators keep the viewer's time, so that "until" agrees with the console's clock.
    let system_zone = TimeZone::system();
    let zone = system_zone.iana_name().filter(|name| TimeZone::get(name).is_ok()).unwrap_or("UTC");
    let tables = [("metro", &script::METRO, 2), ("rail", &script::RAIL, 4), ("buses", &script::BUSES, 2)].map(
        |(id, Operator { name, my_route, .. }, seconds)| {
            format!(
                r#"
[[operators]]
id = "{id}"
name = "{name}"
url = "http://{address}/{id}"
interval = "{seconds}s"
timezone = "{zone}"

[[subscriptions]]
destination = "you"
operator = "{id}"
routes = ["{my_route}"]
"#
            )
        },
    );
    format!("[[destinations]]\nid = \"you\"\nkind = \"console\"\n{}", tables.concat())
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    #[test]
    fn the_configuration_is_valid() {
        let source = configuration((Ipv4Addr::LOCALHOST, 1).into());
        let config = crate::config::parse(&source, Path::new("demo.toml"), &|_| None).unwrap();
        assert_eq!((config.operators.len(), config.subscriptions.len()), (3, 3));
    }
}
