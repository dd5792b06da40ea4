//! `/demo`: what Slack and Teams were sent, and a box in which to talk to the bot.
//! Only `linewatch demo` serves it.

mod draw;
mod inbox;
mod page;

use actix_web::http::header;
use actix_web::{HttpResponse, Route, web};
use linewatch_core::conversation::{Input, Speaker};
use linewatch_core::transit::text;
use serde::Deserialize;

pub use inbox::Demo;

use self::inbox::Exchange;
use super::board::layout::{self, MainPage};
use crate::app::App;
use crate::channels::slack;
use crate::chat::{self, Caller};
use crate::config::Target;
use crate::store::{Origin, StoredDestination};
use crate::web::Root;

/// The visitor's id in the stand-in for Slack. A post to it is a direct message.
pub const VISITOR: &str = "UVISITOR";

const ECHOED_CHARS: usize = 200;

#[derive(Deserialize)]
struct Said {
    /// What was typed, or the label of a button.
    text: String,
    /// The value of a button under a reply.
    pressed: Option<String>,
}

pub fn routes(routes: &mut web::ServiceConfig) {
    let style = asset("text/css", include_str!("style.css"));
    let script = asset("text/javascript", include_str!("script.js"));
    routes
        .service(web::resource("/demo").get(show).post(command))
        .route("/demo/style.css", style)
        .route("/demo/script.js", script);
}

fn asset(content_type: &'static str, body: &'static str) -> Route {
    web::get().to(move |app: web::Data<App>| async move {
        let response = || HttpResponse::Ok().content_type(content_type).body(body);
        app.is_demo.then(response)
    })
}

async fn show(app: web::Data<App>, demo: Option<web::Data<Demo>>) -> Option<HttpResponse> {
    let zone = app.config().operators.first()?.reading.timezone.clone()?;
    let body = page::body(&Root::of(&app.config()), demo.as_ref()?, &zone);
    Some(layout::main_page(&app, MainPage::Demo, body))
}

async fn command(
    app: web::Data<App>,
    demo: Option<web::Data<Demo>>,
    form: web::Form<Said>,
) -> Option<HttpResponse> {
    let demo = demo.as_ref()?;
    let typed = form.text.trim().trim_start_matches("/commute").trim_start();
    let input = match &form.pressed {
        Some(value) => Input::Pressed(value.clone()),
        None => Input::Typed(typed.to_owned()),
    };
    let reply = chat::answer(&app, &visitor(), &input).await;
    let exchange = Exchange {
        typed: text::shorten(typed, ECHOED_CHARS),
        buttons: reply.buttons().cloned().collect(),
    };
    let payload = slack::message(&reply.text());
    demo.direct.post(Some(exchange), payload);
    let location = (header::LOCATION, Root::of(&app.config()).link("/demo#try"));
    Some(HttpResponse::SeeOther().insert_header(location).finish())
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
        person: destination.id.clone(),
        destination,
        speaker: Speaker {
            is_personal: true,
            ..Speaker::default()
        },
    }
}
