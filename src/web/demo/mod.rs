//! `/demo`: what Slack and Teams were sent, and a box for `/commute` commands. Only `linewatch demo` serves it.

mod draw;
mod inbox;
mod page;

use actix_web::http::header;
use actix_web::{HttpResponse, web};
use linewatch_core::transit::text;
use serde::Deserialize;

pub use inbox::Inbox;

use super::board::layout::{self, Extras};
use crate::app::App;
use crate::channels::slack;
use crate::chat::{self, Caller};
use crate::config::Target;
use crate::store::{Origin, StoredDestination};

/// The visitor's id in the stand-in for Slack. A post to it is a direct message.
pub const VISITOR: &str = "UVISITOR";

const STYLESHEET: &str = "/demo/style.css";
const SCRIPT: &str = "/demo/script.js";
const ECHOED_CHARS: usize = 200;

#[derive(Default)]
pub struct Demo {
    pub slack: Inbox,
    pub teams: Inbox,
    /// The visitor's own conversation with the Slack app.
    pub direct: Inbox,
}

#[derive(Deserialize)]
struct Typed {
    text: String,
}

pub fn routes(routes: &mut web::ServiceConfig) {
    routes
        .service(web::resource("/demo").get(show).post(command))
        .route(
            STYLESHEET,
            web::get().to(async |app| asset(app, "text/css", include_str!("style.css"))),
        )
        .route(
            SCRIPT,
            web::get().to(async |app| asset(app, "text/javascript", include_str!("script.js"))),
        );
}

fn asset(app: web::Data<App>, content_type: &str, body: &'static str) -> Option<HttpResponse> {
    app.is_demo
        .then(|| HttpResponse::Ok().content_type(content_type).body(body))
}

async fn show(app: web::Data<App>, demo: Option<web::Data<Demo>>) -> Option<HttpResponse> {
    let zone = app.config().operators.first()?.reading.timezone.clone()?;
    let extras = Extras {
        stylesheet: Some(STYLESHEET),
        script: Some(SCRIPT),
        ..Extras::default()
    };
    Some(layout::page_with(
        &app,
        "Demo",
        page::body(demo.as_ref()?, &zone),
        extras,
    ))
}

async fn command(
    app: web::Data<App>,
    demo: Option<web::Data<Demo>>,
    form: web::Form<Typed>,
) -> Option<HttpResponse> {
    let demo = demo.as_ref()?;
    let typed = form.text.trim().trim_start_matches("/commute").trim_start();
    let reply = chat::answer(&app, &visitor(), typed).await;
    demo.direct.post(
        Some(text::shorten(typed, ECHOED_CHARS)),
        slack::message(&reply.text()),
    );
    Some(
        HttpResponse::SeeOther()
            .insert_header((header::LOCATION, "/demo#try"))
            .finish(),
    )
}

fn visitor() -> Caller {
    let destination = StoredDestination {
        id: format!("slack:demo:{VISITOR}"),
        origin: Origin::Chat,
        workspace: None,
        target: Target::Slack {
            channel: VISITOR.to_owned(),
            installation: None,
        },
    };
    Caller {
        destination,
        is_personal: true,
        timezone: None,
        prefix: "/commute ",
    }
}
