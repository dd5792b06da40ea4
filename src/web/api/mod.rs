//! The JSON API under `/api/v1`. Its structs are its own, so that a change to a stored record
//! cannot change an answer by accident.

mod admin;
mod deliveries;
mod destinations;
mod incident;
mod incidents;
mod input;
mod openapi;
mod operators;
mod output;
mod problem;
mod ride;
mod subscription;
mod subscription_checks;
mod subscriptions;
mod suppressions;

use std::collections::BTreeMap;
use std::future::ready;

use actix_web::http::{Method, StatusCode, header};
use actix_web::web::{self, ServiceConfig, to};
use actix_web::{HttpResponse, Resource, ResponseError, Route};

use problem::Problem;
pub use subscription::subscription_json;

const GET: Method = Method::GET;
const POST: Method = Method::POST;
const PUT: Method = Method::PUT;
const PATCH: Method = Method::PATCH;
const DELETE: Method = Method::DELETE;

pub fn routes(config: &mut ServiceConfig) {
    let why = "/destinations/{id}/why/{incident}";
    let routes = [
        (GET, "/openapi.json", to(openapi::show)),
        (GET, "/operators", to(operators::list)),
        (GET, "/operators/{id}", to(operators::show)),
        (POST, "/operators/{id}/poll", to(operators::poll)),
        (GET, "/incidents", to(incidents::list)),
        (GET, "/incidents/{id}", to(incidents::show)),
        (GET, "/ride", to(ride::show)),
        (GET, "/suppressions", to(suppressions::list)),
        (PUT, "/suppressions/{incident}", to(suppressions::create)),
        (DELETE, "/suppressions/{incident}", to(suppressions::delete)),
        (GET, "/destinations", to(destinations::list)),
        (POST, "/destinations", to(destinations::create)),
        (GET, "/destinations/{id}", to(destinations::show)),
        (PUT, "/destinations/{id}", to(destinations::replace)),
        (DELETE, "/destinations/{id}", to(destinations::delete)),
        (POST, "/destinations/{id}/resume", to(destinations::resume)),
        (GET, why, to(deliveries::why)),
        (GET, "/subscriptions", to(subscriptions::list)),
        (POST, "/subscriptions", to(subscriptions::create)),
        (GET, "/subscriptions/{id}", to(subscriptions::show)),
        (PUT, "/subscriptions/{id}", to(subscriptions::replace)),
        (PATCH, "/subscriptions/{id}", to(subscriptions::patch)),
        (DELETE, "/subscriptions/{id}", to(subscriptions::delete)),
        (GET, "/deliveries", to(deliveries::list)),
    ];
    let mut by_path: BTreeMap<&str, Vec<(Method, Route)>> = BTreeMap::new();
    for (method, path, route) in routes {
        by_path.entry(path).or_default().push((method, route));
    }
    let mut version_1 = web::scope("/v1").default_service(to(no_such_route));
    for (path, routes) in by_path {
        version_1 = version_1.service(resource(path, routes));
    }
    let api = web::scope("/api").default_service(to(no_such_route));
    config.service(api.service(version_1));
}

/// Any method but those of `routes` gets a 405 that lists them.
fn resource(path: &str, routes: Vec<(Method, Route)>) -> Resource {
    let methods: Vec<&str> = routes.iter().map(|(method, _)| method.as_str()).collect();
    let allowed = methods.join(", ");
    let refuse = move || ready(wrong_method(&allowed));
    let mut resource = web::resource(path).default_service(to(refuse));
    for (method, route) in routes {
        resource = resource.route(route.method(method));
    }
    resource
}

fn wrong_method(allowed: &str) -> HttpResponse {
    let detail = format!("this route takes only {allowed}");
    let problem = Problem::new(StatusCode::METHOD_NOT_ALLOWED, detail);
    let allow = (header::ALLOW, allowed);
    problem.response().insert_header(allow).json(&problem)
}

async fn no_such_route() -> HttpResponse {
    let detail = "there is no such route; /api/v1/openapi.json lists them";
    Problem::new(StatusCode::NOT_FOUND, detail).error_response()
}
