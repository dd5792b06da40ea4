//! `/ride`, its feed and its calendar: is my ride all right?

mod atom;
mod calendar;
mod diagram;
mod form;
mod page;
pub mod query;
mod trains;

use actix_web::http::{StatusCode, header};
use actix_web::{HttpRequest, HttpResponse, web};
use linewatch_core::transit::text;

pub use self::page::doubts;
use super::board::layout::{self, MainPage};
use super::board::{asset, unavailable};
use super::public::{Answer, Public, Unanswered};
use crate::chat::suggest_stops;

const SUGGESTED_STOPS: usize = 8;
pub const NOT_READY: &str = "this operator is still starting; try again shortly";

pub fn routes(config: &mut web::ServiceConfig) {
    let script = asset("text/javascript; charset=utf-8", include_str!("stops.js"));
    let feed = |public, request| file(public, request, "application/atom+xml", atom::write);
    let calendar = |public, request| file(public, request, "text/calendar", calendar::write);
    config
        .route("/ride", web::get().to(ride_page))
        .service(web::resource("/ride.atom").get(feed))
        .service(web::resource("/ride.ics").get(calendar))
        .route("/board/stops", web::get().to(stops))
        .route("/board/stops.js", script);
}

async fn ride_page(public: web::Data<Public>, request: HttpRequest) -> HttpResponse {
    let app = public.app();
    let (leg, is_whole) = query::read(request.query_string(), &public.app().config());
    let answer = match is_whole {
        Ok(()) => public.answer("page", leg.clone(), page::write).await,
        Err(bad) => Err(Unanswered::Bad(bad)),
    };
    let (status, bad) = match answer {
        Ok(document) => return layout::respond(document),
        Err(Unanswered::Database(error)) => return unavailable(app, error.into()),
        Err(Unanswered::NotReady) => {
            let bad = query::BadQuery::new("operator", NOT_READY);
            (StatusCode::SERVICE_UNAVAILABLE, Some(bad))
        }
        Err(Unanswered::Bad(_)) if request.query_string().is_empty() => (StatusCode::OK, None),
        Err(Unanswered::Bad(bad)) => (StatusCode::BAD_REQUEST, Some(bad)),
    };
    let body = form::page(&leg, bad.as_ref(), &app.config());
    let mut response = layout::main_page(app, MainPage::Ride, body);
    *response.status_mut() = status;
    response
}

async fn file(
    public: web::Data<Public>,
    request: HttpRequest,
    media_type: &str,
    write: fn(&Answer) -> String,
) -> HttpResponse {
    let answer = match query::read(request.query_string(), &public.app().config()) {
        (leg, Ok(())) => {
            // An empty file would have a calendar drop all its entries.
            let if_known = move |answer: &Answer| (!answer.is_blank()).then(|| write(answer));
            public.answer(media_type, leg, if_known).await
        }
        (_, Err(bad)) => Err(Unanswered::Bad(bad)),
    };
    let (status, media_type, body) = match answer {
        Ok(body) => (StatusCode::OK, media_type, body),
        Err(Unanswered::Bad(bad)) => {
            let cause = format!("{}: {}\n", bad.key, bad.cause);
            (StatusCode::BAD_REQUEST, "text/plain", cause.into())
        }
        Err(Unanswered::NotReady | Unanswered::Database(_)) => {
            let cause = "linewatch cannot answer just now; try again shortly\n";
            (StatusCode::SERVICE_UNAVAILABLE, "text/plain", cause.into())
        }
    };
    HttpResponse::build(status)
        .content_type(format!("{media_type}; charset=utf-8"))
        .insert_header(("x-content-type-options", "nosniff"))
        .insert_header((header::CACHE_CONTROL, "no-cache"))
        .body(body)
}

/// The names that the form offers while someone types in `from`.
async fn stops(public: web::Data<Public>, request: HttpRequest) -> HttpResponse {
    let (leg, _) = query::read(request.query_string(), &public.app().config());
    let mut names = Vec::new();
    if let Some(typed) = leg.from.filter(|typed| !text::fold(typed).is_empty())
        && let Ok(operator) = public.operator(&leg.operator).await
    {
        let search = move || suggest_stops(&[&operator.network], &typed);
        let found = public.render(search).await.unwrap_or_default();
        names.extend(found.into_iter().take(SUGGESTED_STOPS).map(|it| it.value));
    }
    HttpResponse::Ok().json(names)
}
