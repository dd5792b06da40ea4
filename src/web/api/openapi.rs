//! The OpenAPI document, made from the handlers and their types.

use std::sync::LazyLock;

use actix_web::web::{Data, Json};
use serde_json::{Map, Value, json};
use utoipa::OpenApi;

use super::problem::{MEDIA_TYPE, Problem};
use super::{deliveries, destinations, incidents, operators, ride, subscriptions, suppressions};
use crate::app::App;
use crate::web::Root;

#[derive(OpenApi)]
#[openapi(
    info(
        title = "linewatch",
        version = "1",
        description = "Transit incidents, and who is told of them. \
            Version 1 may gain routes, keys and enum values, and loses none."
    ),
    tags(
        (name = "public", description = "Read-only, with nothing about subscribers"),
        (name = "admin",
            description = "Needs the `admin_token` of the configuration, and is off without one")
    ),
    paths(
        operators::list, operators::show, operators::poll,
        incidents::list, incidents::show, ride::show,
        suppressions::list, suppressions::create, suppressions::delete,
        destinations::list, destinations::create, destinations::show, destinations::replace,
        destinations::delete, destinations::resume,
        subscriptions::list, subscriptions::create, subscriptions::show,
        subscriptions::replace, subscriptions::patch, subscriptions::delete,
        deliveries::list, deliveries::why,
    ),
    components(schemas(Problem))
)]
struct Api;

/// They are not under `/api/v1`, and so have a server of their own.
const RIDE_FILES: [(&str, &str, &str, &str); 2] = [
    (
        "/ride.atom",
        "showRideFeed",
        "application/atom+xml",
        "Follow a ride's incidents in a feed reader",
    ),
    (
        "/ride.ics",
        "showRideCalendar",
        "text/calendar",
        "Follow a ride's planned work in a calendar",
    ),
];

pub async fn show(app: Data<App>) -> Json<Value> {
    static DOCUMENT: LazyLock<Value> = LazyLock::new(document);
    let mut document = DOCUMENT.clone();
    let root = Root::of(&app.config());
    document["servers"] = json!([{"url": root.link("/api/v1")}]);
    for (path, ..) in RIDE_FILES {
        document["paths"][path]["get"]["servers"] = json!([{"url": root.link("/")}]);
    }
    Json(document)
}

fn document() -> Value {
    let mut document = json!(Api::openapi());
    document["components"]["securitySchemes"] =
        json!({"adminToken": {"type": "http", "scheme": "bearer"}});
    values_of(&mut document["paths"])
        .flat_map(values_of)
        .for_each(add_what_is_shared);
    let parameters = document["paths"]["/ride"]["get"]["parameters"].clone();
    for (path, id, media_type, summary) in RIDE_FILES {
        let response = |description, media_type: &str| {
            let content = json!({media_type: {"schema": {"type": "string"}}});
            json!({"description": description, "content": content})
        };
        document["paths"][path]["get"] = json!({
            "operationId": id, "summary": summary, "tags": ["public"], "parameters": parameters,
            "responses": {
                "200": response("An entry keeps its id as it changes", media_type),
                "400": response("A parameter is wrong", "text/plain"),
                "503": response("Nothing is known yet, or the database is not answering", "text/plain"),
            },
        });
    }
    document
}

fn values_of(object: &mut Value) -> impl Iterator<Item = &mut Value> {
    object.as_object_mut().into_iter().flat_map(Map::values_mut)
}

/// Adds the token and the errors that follow from an operation's parameters, body and tag, so that
/// no handler has to repeat them.
fn add_what_is_shared(operation: &mut Value) {
    let is_admin = operation["tags"][0] == "admin";
    let has_body = operation.get("requestBody").is_some();
    let parameters = operation["parameters"]
        .as_array()
        .map_or(&[][..], Vec::as_slice);
    let has_id = parameters.iter().any(|parameter| parameter["in"] == "path");
    let has_input = has_body || !parameters.is_empty();
    let bad_input = "A parameter is wrong, or the body is not a JSON object";
    let errors = [
        (has_input, "400", bad_input),
        (is_admin, "401", "The token is missing or wrong"),
        (is_admin && !has_id, "404", "The admin routes are off"),
        (has_id, "404", "Nothing has this id"),
        (has_body, "413", "The body is over 64 KiB"),
        (has_body, "422", "The key named in `field` is wrong"),
        (true, "503", "The database is not answering"),
    ];
    for (_, status, description) in errors.into_iter().filter(|(applies, ..)| *applies) {
        operation["responses"][status] = json!({"description": description});
    }
    for (status, response) in operation["responses"].as_object_mut().into_iter().flatten() {
        if !status.starts_with('2') {
            response["content"] =
                json!({MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}});
        }
    }
    if is_admin {
        operation["security"] = json!([{"adminToken": []}]);
    }
}
