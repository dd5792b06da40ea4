//! Reads paths, queries and bodies, and refuses what PostgreSQL could not store.

use std::future::{Ready, ready};

use actix_web::http::StatusCode;
use actix_web::{FromRequest, HttpRequest, dev, web};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::problem::{Problem, Result};
use crate::config::Fault;

const MAX_BODY_BYTES: usize = 64 << 10;
const HAS_NUL: &str = "it must not hold a NUL character";

pub struct Path<T>(pub T);

impl<T: DeserializeOwned> FromRequest for Path<T> {
    type Error = Problem;
    type Future = Ready<Result<Self>>;

    fn from_request(request: &HttpRequest, _: &mut dev::Payload) -> Self::Future {
        ready(read_path(request).map(Self))
    }
}

fn read_path<T: DeserializeOwned>(request: &HttpRequest) -> Result<T> {
    let parts = request.match_info();
    if let Some((name, _)) = parts.iter().find(|(_, value)| value.contains('\0')) {
        return Err(Problem::in_field(StatusCode::BAD_REQUEST, name, HAS_NUL));
    }
    let invalid = |_| Problem::new(StatusCode::BAD_REQUEST, "the path is not valid");
    parts.load().map_err(invalid)
}

pub struct Query<T>(pub T);

impl<T: DeserializeOwned> FromRequest for Query<T> {
    type Error = Problem;
    type Future = Ready<Result<Self>>;

    fn from_request(request: &HttpRequest, _: &mut dev::Payload) -> Self::Future {
        let query = read_query(request.query_string()).map(Self);
        ready(query.map_err(|fault| Problem::from_fault(StatusCode::BAD_REQUEST, fault)))
    }
}

fn read_query<T: DeserializeOwned>(query: &str) -> std::result::Result<T, Fault> {
    let mut keys = Map::new();
    for (key, value) in url::form_urlencoded::parse(query.as_bytes()) {
        Fault::unless(!value.contains('\0'), &key, HAS_NUL)?;
        let earlier = keys.insert(key.to_string(), value.into());
        Fault::unless(earlier.is_none(), &key, "it is given twice")?;
    }
    Fault::read(keys.into())
}

/// The body, which is a JSON object.
pub async fn object(body: web::Payload) -> Result<Value> {
    let bad = |detail: String| Problem::new(StatusCode::BAD_REQUEST, detail);
    let too_large = format!("the body must be at most {} KiB", MAX_BODY_BYTES >> 10);
    let bytes = body.to_bytes_limited(MAX_BODY_BYTES).await;
    let bytes = bytes.map_err(|_| Problem::new(StatusCode::PAYLOAD_TOO_LARGE, too_large))?;
    let bytes = bytes.map_err(|_| bad("the body was cut off".into()))?;
    let value = serde_json::from_slice(&bytes)
        .map_err(|error| bad(format!("the body is not JSON: {error}")))?;
    let Value::Object(keys) = &value else {
        return Err(bad("the body must be a JSON object".into()));
    };
    match keys.iter().find(|(_, value)| has_nul(value)) {
        Some((key, _)) => Err(Problem::invalid(key, HAS_NUL)),
        None => Ok(value),
    }
}

fn has_nul(value: &Value) -> bool {
    match value {
        Value::String(text) => text.contains('\0'),
        Value::Array(items) => items.iter().any(has_nul),
        Value::Object(keys) => keys.values().any(has_nul),
        _ => false,
    }
}
