//! Every error of the API, as an RFC 9457 problem document.

use actix_web::http::{StatusCode, header};
use actix_web::{HttpResponse, HttpResponseBuilder, ResponseError};
use linewatch_actors::ports::StoreError;
use linewatch_core::transit::text;
use serde::Serialize;
use utoipa::ToSchema;

use crate::config::Fault;

pub const MEDIA_TYPE: &str = "application/problem+json";

pub type Result<T> = std::result::Result<T, Problem>;

/// An RFC 9457 problem document.
#[derive(Debug, Serialize, ToSchema, thiserror::Error)]
#[error("{detail}")]
pub struct Problem {
    /// Always `about:blank`: the status says what kind of problem it is.
    #[serde(rename = "type")]
    kind: &'static str,
    title: &'static str,
    status: u16,
    /// For people. Its wording may change.
    detail: String,
    /// The key or parameter at fault, such as `when[1]`.
    #[serde(skip_serializing_if = "Option::is_none")]
    field: Option<String>,
}

impl Problem {
    pub fn new(status: StatusCode, detail: impl Into<String>) -> Self {
        let title = status.canonical_reason().unwrap_or_default();
        Self {
            kind: "about:blank",
            title,
            status: status.as_u16(),
            detail: detail.into(),
            field: None,
        }
    }

    pub fn in_field(status: StatusCode, field: &str, problem: &str) -> Self {
        Self {
            field: Some(field.to_owned()),
            ..Self::new(status, format!("{field}: {problem}"))
        }
    }

    /// A key of the body has a value that cannot be used.
    pub fn invalid(field: &str, problem: &str) -> Self {
        Self::in_field(StatusCode::UNPROCESSABLE_ENTITY, field, problem)
    }

    pub fn from_fault(status: StatusCode, fault: Fault) -> Self {
        match fault.key() {
            Some(key) => Self::in_field(status, &key, &fault.problem),
            None => Self::new(status, fault.problem),
        }
    }

    pub fn not_found(noun: &str, id: &str) -> Self {
        let id = text::shorten(id, 80);
        let detail = format!("there is no {noun} \"{id}\"");
        Self::new(StatusCode::NOT_FOUND, detail)
    }

    pub fn read_only(noun: &str) -> Self {
        let detail = format!("this {noun} is in the configuration file; change it there");
        Self::new(StatusCode::CONFLICT, detail)
    }

    pub fn response(&self) -> HttpResponseBuilder {
        let mut response = HttpResponse::build(self.status_code());
        response.content_type(MEDIA_TYPE);
        if self.status == StatusCode::UNAUTHORIZED {
            response.insert_header((header::WWW_AUTHENTICATE, "Bearer"));
        } else if self.status == StatusCode::SERVICE_UNAVAILABLE {
            response.insert_header((header::RETRY_AFTER, "5"));
        }
        response
    }
}

impl ResponseError for Problem {
    fn status_code(&self) -> StatusCode {
        StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
    }

    fn error_response(&self) -> HttpResponse {
        self.response().json(self)
    }
}

impl From<Fault> for Problem {
    fn from(fault: Fault) -> Self {
        Self::from_fault(StatusCode::UNPROCESSABLE_ENTITY, fault)
    }
}

/// The database's own words are not for the public, so they go to the log.
impl From<StoreError> for Problem {
    fn from(error: StoreError) -> Self {
        if let StoreError::Refused(_) = error {
            tracing::error!(%error, "an API request failed");
            let detail = "the database refused; the log says why";
            return Self::new(StatusCode::INTERNAL_SERVER_ERROR, detail);
        }
        tracing::debug!(%error, "the database was not ready for an API request");
        let detail = "the database is away or starting; try again shortly";
        Self::new(StatusCode::SERVICE_UNAVAILABLE, detail)
    }
}
