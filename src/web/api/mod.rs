//! The JSON API under `/api/v1`. Its types are its own, so that no change inside the program can change it by accident.

mod admin;
mod deliveries;
mod destinations;
mod incident;
mod incidents;
mod input;
mod openapi;
mod operators;
mod page;
mod problem;
mod subscriptions;
mod suppressions;
mod vocabulary;

use std::future::ready;

use actix_web::http::{Method, StatusCode, header};
use actix_web::web::{self, ServiceConfig, to};
use actix_web::{HttpResponse, Resource, ResponseError, Route};

use problem::Problem;

const GET: Method = Method::GET;
const POST: Method = Method::POST;
const PUT: Method = Method::PUT;
const DELETE: Method = Method::DELETE;

pub fn routes(config: &mut ServiceConfig) {
    let resources = vec![
        at("/openapi.json", [(GET, to(openapi::show))]),
        at("/operators", [(GET, to(operators::list))]),
        at("/operators/{id}", [(GET, to(operators::show))]),
        at("/operators/{id}/poll", [(POST, to(operators::poll))]),
        at("/incidents", [(GET, to(incidents::list))]),
        at("/incidents/{id}", [(GET, to(incidents::show))]),
        at("/suppressions", [(GET, to(suppressions::list))]),
        at(
            "/suppressions/{incident}",
            [
                (PUT, to(suppressions::create)),
                (DELETE, to(suppressions::delete)),
            ],
        ),
        at(
            "/destinations",
            [
                (GET, to(destinations::list)),
                (POST, to(destinations::create)),
            ],
        ),
        at(
            "/destinations/{id}",
            [
                (GET, to(destinations::show)),
                (PUT, to(destinations::replace)),
                (DELETE, to(destinations::delete)),
            ],
        ),
        at(
            "/destinations/{id}/resume",
            [(POST, to(destinations::resume))],
        ),
        at(
            "/destinations/{id}/why/{incident}",
            [(GET, to(deliveries::why))],
        ),
        at(
            "/subscriptions",
            [
                (GET, to(subscriptions::list)),
                (POST, to(subscriptions::create)),
            ],
        ),
        at(
            "/subscriptions/{id}",
            [
                (GET, to(subscriptions::show)),
                (DELETE, to(subscriptions::delete)),
            ],
        ),
        at("/deliveries", [(GET, to(deliveries::list))]),
    ];
    let versioned = web::scope("/v1")
        .service(resources)
        .default_service(to(no_such_route));
    config.service(
        web::scope("/api")
            .service(versioned)
            .default_service(to(no_such_route)),
    );
}

/// Any other method gets a 405 that lists these.
fn at<const N: usize>(path: &str, routes: [(Method, Route); N]) -> Resource {
    let allowed = routes
        .each_ref()
        .map(|(method, _)| method.as_str())
        .join(", ");
    let refuse = move || {
        let problem = Problem::new(
            StatusCode::METHOD_NOT_ALLOWED,
            format!("this route takes only {allowed}"),
        );
        ready(
            problem
                .response()
                .insert_header((header::ALLOW, allowed.as_str()))
                .json(&problem),
        )
    };
    let resource = web::resource(path).default_service(to(refuse));
    routes
        .into_iter()
        .fold(resource, |resource, (method, route)| {
            resource.route(route.method(method))
        })
}

async fn no_such_route() -> HttpResponse {
    Problem::new(
        StatusCode::NOT_FOUND,
        "there is no such route; /api/v1/openapi.json lists them",
    )
    .error_response()
}
