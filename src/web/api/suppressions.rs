//! Incidents that are muted for everyone and hidden from the public.

use actix_web::HttpResponse;
use actix_web::web::{Data, Json};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::admin::Admin;
use super::input::{Path, Query};
use super::output::{Page, Paging, page_slice};
use super::problem::{Problem, Result};
use crate::web::public::Public;

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Suppression {
    incident: String,
    operator: String,
    header: String,
}

/// List the suppressed incidents
#[utoipa::path(
    get, path = "/suppressions", operation_id = "listSuppressions", tag = "admin",
    params(Paging),
    responses((status = 200, description = "A page of suppressions", body = Page<Suppression>)),
)]
pub async fn list(app: Admin, Query(paging): Query<Paging>) -> Result<Json<Page<Suppression>>> {
    let slice = page_slice(paging.limit, paging.cursor);
    let rows = app.db.list_suppressions(&slice).await?;
    Ok(Json(Page::of(rows, &slice)))
}

/// Suppress an incident
///
/// It is muted for every destination and leaves the public routes. Messages already sent stay.
#[utoipa::path(
    put, path = "/suppressions/{incident}", operation_id = "suppressIncident", tag = "admin",
    params(("incident" = String, Path)),
    responses((status = 204, description = "It is suppressed")),
)]
pub async fn create(
    app: Admin,
    public: Data<Public>,
    Path(incident): Path<String>,
) -> Result<HttpResponse> {
    set(&app, &public, &incident, true).await
}

/// Stop suppressing an incident
#[utoipa::path(
    delete, path = "/suppressions/{incident}", operation_id = "unsuppressIncident", tag = "admin",
    params(("incident" = String, Path)),
    responses((status = 204, description = "It is not suppressed")),
)]
pub async fn delete(
    app: Admin,
    public: Data<Public>,
    Path(incident): Path<String>,
) -> Result<HttpResponse> {
    set(&app, &public, &incident, false).await
}

async fn set(
    app: &Admin,
    public: &Public,
    incident: &str,
    is_suppressed: bool,
) -> Result<HttpResponse> {
    if !app.db.set_suppressed(incident, is_suppressed).await? {
        return Err(Problem::not_found("incident", incident));
    }
    tracing::info!(
        incident,
        is_suppressed,
        "an administrator changed a suppression"
    );
    public.forget();
    app.wake_notifier();
    Ok(HttpResponse::NoContent().finish())
}
