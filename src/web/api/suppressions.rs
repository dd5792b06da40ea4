//! Incidents that are muted for everyone and hidden from the public.

use actix_web::HttpResponse;
use actix_web::web::Json;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::admin::Admin;
use super::input::{Path, Query};
use super::page::{self, Page, Paging};
use super::problem::{Problem, Result};

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Suppression {
    incident: String,
    operator: String,
    header: String,
}

/// List the suppressed incidents
#[utoipa::path(get, path = "/suppressions", operation_id = "listSuppressions", tag = "admin", params(Paging),
    responses((status = 200, description = "A page of suppressions", body = Page<Suppression>)))]
pub async fn list(site: Admin, Query(paging): Query<Paging>) -> Result<Json<Page<Suppression>>> {
    let slice = page::slice(paging.limit, paging.cursor);
    Ok(Json(Page::of(
        site.db.list_suppressions(&slice).await?,
        &slice,
    )))
}

/// Suppress an incident
///
/// It is muted for every destination and leaves the public routes. Messages already sent stay.
#[utoipa::path(put, path = "/suppressions/{incident}", operation_id = "suppressIncident", tag = "admin",
    params(("incident" = String, Path)),
    responses((status = 204, description = "It is suppressed")))]
pub async fn create(site: Admin, Path(incident): Path<String>) -> Result<HttpResponse> {
    set(&site, &incident, true).await
}

/// Stop suppressing an incident
#[utoipa::path(delete, path = "/suppressions/{incident}", operation_id = "unsuppressIncident", tag = "admin",
    params(("incident" = String, Path)),
    responses((status = 204, description = "It is not suppressed")))]
pub async fn delete(site: Admin, Path(incident): Path<String>) -> Result<HttpResponse> {
    set(&site, &incident, false).await
}

async fn set(site: &Admin, incident: &str, is_suppressed: bool) -> Result<HttpResponse> {
    if !site.db.set_suppressed(incident, is_suppressed).await? {
        return Err(Problem::not_found("incident", incident));
    }
    tracing::info!(
        incident,
        is_suppressed,
        "an administrator changed a suppression"
    );
    (site.chat.wake)();
    Ok(HttpResponse::NoContent().finish())
}
