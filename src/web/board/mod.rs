//! The public status board. It knows nothing of subscribers.

mod badge;
mod front;
mod item;
pub mod layout;
mod operators;
mod parts;
mod timeline;
mod view;

use actix_web::http::{StatusCode, header};
use actix_web::{HttpRequest, HttpResponse, web};
use jiff::Timestamp;
use linewatch_core::transit::text;
use maud::html;

use self::item::Item;
use self::view::View;
use crate::app::App;

const ASSETS: [(&str, &str, &str); 3] = [
    (
        "/board/style.css",
        "text/css; charset=utf-8",
        include_str!("style.css"),
    ),
    (
        "/board/live.js",
        "text/javascript; charset=utf-8",
        include_str!("live.js"),
    ),
    ("/board/icon.svg", "image/svg+xml", include_str!("icon.svg")),
];

pub fn routes(config: &mut web::ServiceConfig) {
    config.route("/", web::get().to(front_page));
    config.route("/incidents/{id}", web::get().to(incident_page));
    config.route("/operators", web::get().to(operators_page));
    for (path, content_type, body) in ASSETS {
        let asset = move || async move {
            HttpResponse::Ok()
                .content_type(content_type)
                .insert_header((header::CACHE_CONTROL, "max-age=300"))
                .body(body)
        };
        config.route(path, web::get().to(asset));
    }
}

async fn front_page(app: web::Data<App>, request: HttpRequest) -> HttpResponse {
    let view = View::parse(request.query_string());
    or_unavailable(&app, async {
        let (statuses, hidden) =
            tokio::try_join!(app.db.operator_statuses(), app.db.hidden_incidents())?;
        if view
            .operator
            .as_ref()
            .is_some_and(|id| statuses.iter().all(|status| status.id != *id))
        {
            return Ok(not_found(
                &app,
                "No operator with this id is being watched.",
            ));
        }
        let ids = statuses.iter().map(|status| status.id.clone()).collect();
        let board = front::Board {
            world: app.load_world(ids).await?,
            statuses,
            hidden,
        };
        // Searching thousands of incidents must not hold up a chat command on this thread.
        let body = web::block(move || front::render(&board, &view, Timestamp::now())).await?;
        Ok(layout::page(&app, "Incidents", body))
    })
    .await
}

async fn incident_page(app: web::Data<App>, id: web::Path<String>) -> HttpResponse {
    let missing = || {
        not_found(
            &app,
            "There is no such incident. Old ones are removed after a time.",
        )
    };
    if !id.chars().all(|c| c.is_ascii_alphanumeric()) {
        return missing();
    }
    or_unavailable(&app, async {
        let Some(found) = app.db.public_timeline(&id).await? else {
            return Ok(missing());
        };
        let owner = &found.incident.operator;
        let world = app.load_world(vec![owner.clone()]).await?;
        let health = app
            .db
            .health_of(vec![owner.clone()])
            .await?
            .remove(owner)
            .unwrap_or_default();
        let now = Timestamp::now();
        let Some((item, operator)) = Item::new(&found.incident, now).zip(world.get(owner)) else {
            return Ok(missing());
        };
        let body = timeline::render(&item, &found.events, operator, &health, now);
        Ok(layout::page(
            &app,
            &text::shorten(&item.lead.alert.header, 60),
            body,
        ))
    })
    .await
}

async fn operators_page(app: web::Data<App>, request: HttpRequest) -> HttpResponse {
    let view = View::parse(request.query_string());
    or_unavailable(&app, async {
        let body = operators::render(app.db.operator_statuses().await?, &view, Timestamp::now());
        Ok(layout::page(&app, "Operators", body))
    })
    .await
}

/// The cause may name a host or a user, so it stays off the page.
async fn or_unavailable(
    app: &App,
    page: impl Future<Output = anyhow::Result<HttpResponse>>,
) -> HttpResponse {
    page.await.unwrap_or_else(|error| {
        tracing::debug!(%error, "cannot show the board");
        let body = html! {
            h1 #unavailable { "The board is unavailable" }
            p { "linewatch cannot read its database, so it cannot say how service is running. This page keeps trying." }
        };
        let mut response = layout::page(app, "Unavailable", body);
        *response.status_mut() = StatusCode::SERVICE_UNAVAILABLE;
        response.headers_mut().insert(header::RETRY_AFTER, header::HeaderValue::from_static("10"));
        response
    })
}

fn not_found(app: &App, explanation: &str) -> HttpResponse {
    let body = html! { h1 { "Not found" } p { (explanation) " " a href="/" { "See current incidents" } "." } };
    let mut response = layout::page(app, "Not found", body);
    *response.status_mut() = StatusCode::NOT_FOUND;
    response
}
