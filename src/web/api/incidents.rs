//! Finding incidents. Suppressed ones are never shown here.

use std::collections::BTreeSet;

use actix_web::http::StatusCode;
use actix_web::web::{Data, Json};
use jiff::Timestamp;
use linewatch_core::incident;
use linewatch_core::transit::{Network, text};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::incident::{Incident, IncidentWithHistory, State, routes};
use super::input::{Path, Query};
use super::operators;
use super::page::{self, Cursor, Limit, Page, Paging};
use super::problem::{Problem, Result};
use crate::app::App;
use crate::store::admin::Slice;

const MAX_FILTER_CHARS: usize = 200;
const BATCH_ROWS: usize = 501;
/// A search that finds little stops after this many batches and gives a cursor, so that it cannot hold up the server.
const MAX_BATCHES: usize = 20;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Search {
    /// An operator's id.
    operator: Option<String>,
    /// A route's id or name.
    #[param(max_length = 200)]
    route: Option<String>,
    /// `open`, the default, is `active` and `planned` together.
    #[serde(default)]
    #[param(inline, required = false)]
    state: StateFilter,
    /// Words that must all be in its text, in any case and order.
    #[param(max_length = 200)]
    q: Option<String>,
    #[param(ignore, value_type = String)]
    limit: Option<Limit>,
    #[param(ignore, value_type = String)]
    cursor: Option<Cursor>,
}

#[derive(Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
enum StateFilter {
    #[default]
    Open,
    Active,
    Planned,
    Ended,
    All,
}

impl StateFilter {
    fn states(self) -> &'static [State] {
        match self {
            Self::Open => &[State::Active, State::Planned],
            Self::Active => &[State::Active],
            Self::Planned => &[State::Planned],
            Self::Ended => &[State::Ended],
            Self::All => &[State::Active, State::Planned, State::Ended],
        }
    }
}

impl Search {
    async fn check(&self, app: &App) -> Result<()> {
        let bad = |field, problem: String| {
            Err(Problem::in_field(StatusCode::BAD_REQUEST, field, &problem))
        };
        for (field, value) in [("route", &self.route), ("q", &self.q)] {
            if value
                .as_ref()
                .is_some_and(|value| value.chars().count() > MAX_FILTER_CHARS)
            {
                return bad(
                    field,
                    format!("it must be at most {MAX_FILTER_CHARS} characters"),
                );
            }
        }
        let Some(operator) = &self.operator else {
            return Ok(());
        };
        operators::why_unknown(app, operator)
            .await?
            .map_or(Ok(()), |unknown| bad("operator", unknown))
    }

    fn finds(&self, incident: &incident::Incident, network: &Network, now: Timestamp) -> bool {
        let is_on = |typed: &str| {
            let is_named = |id: &str| text::fold(network.route_name(id)) == text::fold(typed);
            routes(incident, network)
                .into_iter()
                .any(|id| id.eq_ignore_ascii_case(typed) || is_named(id))
        };
        let has_words = |typed: &str| {
            let said: Vec<String> = incident
                .relevant_alerts()
                .map(|tracked| tracked.alert.full_text().to_lowercase())
                .collect();
            text::words(&typed.to_lowercase())
                .all(|word| said.iter().any(|text| text.contains(word)))
        };
        self.state.states().contains(&State::of(incident, now))
            && self.route.as_deref().is_none_or(is_on)
            && self.q.as_deref().is_none_or(has_words)
    }
}

/// List incidents
///
/// The last opened come first. A page of a narrow search may be short or empty: go on until `next_cursor` is null.
#[utoipa::path(get, path = "/incidents", operation_id = "listIncidents", tag = "public", params(Search, Paging),
    responses((status = 200, description = "A page of incidents", body = Page<Incident>)))]
pub async fn list(
    app: Data<App>,
    Query(mut search): Query<Search>,
) -> Result<Json<Page<Incident>>> {
    search.check(&app).await?;
    let (wanted, now) = (
        page::slice(search.limit.take(), search.cursor.take()),
        Timestamp::now(),
    );
    let states = search.state.states();
    let (open, ended) = (states != [State::Ended], states.contains(&State::Ended));
    let (mut found, mut batch) = (
        Vec::new(),
        Slice {
            after: wanted.after.clone(),
            rows: wanted.rows,
        },
    );
    for _ in 0..MAX_BATCHES {
        let rows = app
            .db
            .list_incidents(search.operator.as_deref(), open, ended, &batch)
            .await?;
        let operators: BTreeSet<String> = rows
            .iter()
            .map(|(_, incident)| incident.operator.clone())
            .collect();
        let world = app.load_world(operators.into_iter().collect()).await?;
        found.extend(rows.iter().filter_map(|(position, incident)| {
            let network = &world.get(&incident.operator)?.network;
            let shown = search
                .finds(incident, network, now)
                .then(|| Incident::new(incident, network, now))??;
            Some((position.clone(), shown))
        }));
        if found.len() >= wanted.rows || rows.len() < batch.rows {
            return Ok(Json(Page::of(found, &wanted)));
        }
        batch = Slice {
            after: rows.last().map(|(position, _)| position.clone()),
            rows: BATCH_ROWS,
        };
    }
    Ok(Json(Page {
        next_cursor: batch.after.as_ref().map(page::cursor_at),
        ..Page::of(found, &wanted)
    }))
}

/// Show an incident with its history
#[utoipa::path(get, path = "/incidents/{id}", operation_id = "getIncident", tag = "public",
    params(("id" = String, Path)),
    responses((status = 200, description = "The incident", body = IncidentWithHistory)))]
pub async fn show(app: Data<App>, Path(id): Path<String>) -> Result<Json<IncidentWithHistory>> {
    let missing = || Problem::not_found("incident", &id);
    let stored = app
        .db
        .incident_by_id(&id, false)
        .await?
        .ok_or_else(missing)?;
    let world = app.load_world(vec![stored.operator.clone()]).await?;
    let incident = world
        .get(&stored.operator)
        .and_then(|view| Incident::new(&stored, &view.network, Timestamp::now()));
    Ok(Json(IncidentWithHistory {
        incident: incident.ok_or_else(missing)?,
        history: app.db.list_events(&id).await?,
    }))
}
