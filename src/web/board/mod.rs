//! The public status board. It knows nothing of subscribers.

pub mod badge;
mod front;
mod grid;
mod item;
pub mod layout;
mod lobby;
mod operators;
pub mod parts;
mod search;
mod timeline;
mod view;

use actix_web::http::{StatusCode, header};
use actix_web::{HttpRequest, HttpResponse, Route, web};
use jiff::Timestamp;
use linewatch_core::transit::text;
use maud::html;

use self::item::Item;
use self::layout::MainPage;
use self::view::View;
use crate::app::App;
use crate::web::Root;
use crate::web::public::Public;

pub fn routes(config: &mut web::ServiceConfig) {
    let style = asset("text/css; charset=utf-8", include_str!("style.css"));
    let script = asset("text/javascript; charset=utf-8", include_str!("live.js"));
    let icon = asset("image/svg+xml", include_str!("icon.svg"));
    config
        .route("/", web::get().to(front_page))
        .route("/lobby", web::get().to(lobby_page))
        .route("/incidents/{id}", web::get().to(incident_page))
        .route("/operators", web::get().to(operators_page))
        .route("/board/style.css", style)
        .route("/board/live.js", script)
        .route("/board/icon.svg", icon);
}

pub fn asset(content_type: &'static str, body: &'static str) -> Route {
    web::get().to(move || async move {
        HttpResponse::Ok()
            .content_type(content_type)
            .insert_header((header::CACHE_CONTROL, "max-age=300"))
            .body(body)
    })
}

async fn front_page(public: web::Data<Public>, request: HttpRequest) -> HttpResponse {
    let page = load_front_page(&public, View::parse(request.query_string())).await;
    page.unwrap_or_else(|error| unavailable(public.app(), error))
}

async fn load_front_page(public: &Public, view: View) -> anyhow::Result<HttpResponse> {
    let (app, board) = (public.app(), public.board().await?);
    let is_unknown = |id: &String| board.0.iter().all(|it| it.status.id != *id);
    if view.operator.as_ref().is_some_and(is_unknown) {
        return Ok(not_found(app, "No operator with this id is being watched."));
    }
    let config = app.config();
    let render = move || front::render(&board, &view, &config, Timestamp::now());
    Ok(layout::main_page(
        app,
        MainPage::Lines,
        public.render(render).await?,
    ))
}

async fn lobby_page(public: web::Data<Public>, request: HttpRequest) -> HttpResponse {
    let app = public.app();
    let (config, query) = (app.config(), request.query_string().to_owned());
    let body = async {
        let board = public.board().await?;
        for id in lobby::with_live_times(&board, &query) {
            public.keep_trips_polled(id).await;
        }
        public
            .render(move || lobby::render(&board, &query, &config, Timestamp::now()))
            .await
    };
    match body.await {
        Ok(body) => layout::page(app, "Lobby", body),
        Err(error) => unavailable(app, error.into()),
    }
}

async fn incident_page(public: web::Data<Public>, id: web::Path<String>) -> HttpResponse {
    let (app, _turn) = (public.app(), public.turn_to_read().await);
    let missing = "There is no such incident. Old ones are removed after a time.";
    match load_incident_page(app, &id).await {
        Ok(Some(page)) => page,
        Ok(None) => not_found(app, missing),
        Err(error) => unavailable(app, error),
    }
}

async fn load_incident_page(app: &App, id: &str) -> anyhow::Result<Option<HttpResponse>> {
    if !id.chars().all(|c| c.is_ascii_alphanumeric()) {
        return Ok(None);
    }
    let Some(found) = app.db.public_timeline(id).await? else {
        return Ok(None);
    };
    let operator_id = &found.incident.operator;
    let world = app.db.load_world(vec![operator_id.clone()]).await?;
    let mut healths = app.db.health_of(vec![operator_id.clone()]).await?;
    let health = healths.remove(operator_id).unwrap_or_default();
    let now = Timestamp::now();
    let Some(operator) = world.get(operator_id) else {
        return Ok(None);
    };
    Ok(Item::new(&found.incident, now).map(|item| {
        let title = text::shorten(&item.lead.alert.header, 60);
        let config = app.config();
        let body = timeline::render(&item, &found.events, operator, &health, &config, now);
        layout::page(app, &title, body)
    }))
}

async fn operators_page(public: web::Data<Public>, request: HttpRequest) -> HttpResponse {
    let (app, _turn) = (public.app(), public.turn_to_read().await);
    let statuses = match app.db.operator_statuses().await {
        Ok(statuses) => statuses,
        Err(error) => return unavailable(app, error.into()),
    };
    let view = View::parse(request.query_string());
    let body = operators::render(statuses, &app.config(), &view, Timestamp::now());
    layout::main_page(app, MainPage::Operators, body)
}

/// The cause may name a host or a user, so it stays off the page.
pub fn unavailable(app: &App, error: anyhow::Error) -> HttpResponse {
    tracing::debug!(%error, "cannot show the board");
    let body = html! {
        h1 #unavailable { "The board is unavailable" }
        p {
            "linewatch cannot read its database, so it cannot say how service is running. "
            "This page keeps trying."
        }
    };
    let mut response = layout::page(app, "Unavailable", body);
    *response.status_mut() = StatusCode::SERVICE_UNAVAILABLE;
    let seconds = header::HeaderValue::from_static("10");
    response.headers_mut().insert(header::RETRY_AFTER, seconds);
    response
}

fn not_found(app: &App, explanation: &str) -> HttpResponse {
    let home = Root::of(&app.config()).link("/");
    let body = html! {
        h1 { "Not found" }
        p { (explanation) " " a href=(home) { "See current incidents" } "." }
    };
    let mut response = layout::page(app, "Not found", body);
    *response.status_mut() = StatusCode::NOT_FOUND;
    response
}
