//! What was sent, and why something was or was not.

use actix_web::web::Json;
use jiff::Timestamp;
use linewatch_core::commute::Situation;
use linewatch_core::delivery::Outcome;
use linewatch_core::message;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::admin::Admin;
use super::destinations;
use super::input::{Path, Query};
use super::output::{Cursor, Limit, Page, Paging, Time, page_slice};
use super::problem::{Problem, Result};

/// One request to a destination, and what came of it.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Delivery {
    at: Time,
    destination: String,
    /// `new`, `update`, `reminder`, `cleared`, `briefing`, `report`, `trip`, `edit`, or a notice:
    /// `feed-down`, `feed-recovered`, `names-missing`, `timetable-lapsed`, `held` and `resumed`.
    kind: String,
    /// Empty for a notice or a report.
    incidents: Vec<String>,
    /// The operator that a notice is about.
    operator: Option<String>,
    outcome: Outcome,
    /// Why it failed.
    detail: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Search {
    /// A destination's id.
    destination: Option<String>,
    /// An incident's id.
    incident: Option<String>,
    #[param(ignore, value_type = String)]
    limit: Option<Limit>,
    #[param(ignore, value_type = String)]
    cursor: Option<Cursor>,
}

#[derive(Serialize, ToSchema)]
pub struct Explanation {
    destination: String,
    incident: String,
    /// For people: the conclusion, and then what each subscription makes of the incident.
    lines: Vec<String>,
}

/// List deliveries
///
/// The latest come first.
#[utoipa::path(
    get, path = "/deliveries", operation_id = "listDeliveries", tag = "admin",
    params(Search, Paging),
    responses((status = 200, description = "A page of deliveries", body = Page<Delivery>)),
)]
pub async fn list(app: Admin, Query(search): Query<Search>) -> Result<Json<Page<Delivery>>> {
    let slice = page_slice(search.limit, search.cursor);
    let destination = search.destination.as_deref();
    let incident = search.incident.as_deref();
    let rows = app
        .db
        .list_deliveries(destination, incident, &slice)
        .await?;
    Ok(Json(Page::of(rows, &slice)))
}

/// Explain why a destination was or was not told of an incident
#[utoipa::path(
    get, path = "/destinations/{id}/why/{incident}",
    operation_id = "explainIncident", tag = "admin",
    params(("id" = String, Path), ("incident" = String, Path)),
    responses((status = 200, description = "The explanation", body = Explanation)),
)]
pub async fn why(
    app: Admin,
    Path((id, incident)): Path<(String, String)>,
) -> Result<Json<Explanation>> {
    destinations::find(&app, &id).await?;
    let stored = app.db.incident_by_id(&incident, true).await?;
    let stored = stored.ok_or_else(|| Problem::not_found("incident", &incident))?;
    let case = app.db.load_case(&id, Some(&stored)).await?;
    let case = case.ok_or_else(|| Problem::not_found("destination", &id))?;
    let situation = Situation {
        destination: &case.destination,
        world: &case.world,
        now: Timestamp::now(),
    };
    let suspension = case
        .suspended
        .map(|cause| format!("The destination is suspended: {cause}"));
    let lines = message::why(situation, &stored, suspension);
    Ok(Json(Explanation {
        destination: id,
        incident,
        lines,
    }))
}
