//! Stand-ins for Slack's Web API and a Teams Workflow, which keep what they are sent for `/demo` to draw.

use actix_web::HttpResponse;
use actix_web::web::{self, Data, Json, Path};
use serde_json::{Value, json};

use crate::web::demo::{Demo, VISITOR};

pub fn routes(routes: &mut web::ServiceConfig) {
    routes
        .route("/slack/{method}", web::post().to(slack))
        .route("/teams", web::post().to(teams));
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
