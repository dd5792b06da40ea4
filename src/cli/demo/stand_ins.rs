//! A server on loopback that stands in for the operators' feeds, Slack's Web API and a Teams
//! Workflow. It keeps the messages that it is sent, for `/demo` to draw.

use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use actix_web::web::{self, Data, Json, Path};
use actix_web::{App, HttpResponse};
use anyhow::Context;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::script::OPERATORS;
use super::trains;
use crate::web::demo::{Demo, VISITOR};
use crate::web::server;

/// When the script began. The first poll sets it, so that nobody misses the beginning while the
/// database starts.
type ScriptStart = OnceLock<Timestamp>;

/// Serves on the running actix system, and returns the address.
pub fn start(demo: Arc<Demo>) -> anyhow::Result<SocketAddr> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))
        .context("cannot open a port for the demo's feeds")?;
    let address = listener.local_addr()?;
    let script_start = Data::new(ScriptStart::new());
    let app = move || {
        App::new()
            .app_data(script_start.clone())
            .app_data(Data::from(demo.clone()))
            .route("/slack/{method}", web::post().to(slack))
            .route("/teams", web::post().to(teams))
            .route("/{operator}/trips", web::get().to(trip_feed))
            .route("/{operator}", web::get().to(feed))
    };
    actix_rt::spawn(server::start(listener, app)?);
    Ok(address)
}

async fn feed(script_start: Data<ScriptStart>, id: Path<String>) -> Option<HttpResponse> {
    let operator = OPERATORS.iter().find(|operator| operator.id == *id)?;
    tokio::time::sleep(Duration::from_secs(operator.seconds_to_answer)).await;
    let now = Timestamp::now();
    let started_at = *script_start.get_or_init(|| now);
    Some(match operator.feed(started_at, now) {
        Some(feed) => HttpResponse::Ok().json(feed),
        None => HttpResponse::ServiceUnavailable().finish(),
    })
}

async fn trip_feed(script_start: Data<ScriptStart>, id: Path<String>) -> Option<Json<Value>> {
    let operator = OPERATORS.iter().find(|operator| operator.id == *id)?;
    let now = Timestamp::now();
    let started_at = *script_start.get_or_init(|| now);
    Some(Json(trains::feed(operator.routes, started_at, now)))
}

async fn slack(demo: Data<Demo>, method: Path<String>, Json(message): Json<Value>) -> Json<Value> {
    let channel = message["channel"].clone();
    let inbox = if channel == VISITOR {
        &demo.direct
    } else {
        &demo.slack
    };
    let id_in = |key: &str| message[key].as_str()?.parse().ok();
    let posted = match (method.as_str(), id_in("ts"), id_in("thread_ts")) {
        ("chat.postMessage", _, None) => Some(inbox.post(None, message)),
        ("chat.postMessage", _, Some(thread)) => inbox.reply(thread, message),
        ("chat.update", Some(thread), _) => inbox.edit(thread, message),
        _ => return Json(json!({"ok": false, "error": "unknown_method"})),
    };
    Json(match posted {
        Some(id) => json!({"ok": true, "channel": channel, "ts": id.to_string()}),
        None => json!({"ok": false, "error": "message_not_found"}),
    })
}

async fn teams(demo: Data<Demo>, Json(message): Json<Value>) -> HttpResponse {
    demo.teams.post(None, message);
    HttpResponse::Accepted().finish()
}
