//! Finding incidents. Suppressed ones are never shown here.

use std::collections::BTreeSet;

use actix_web::http::StatusCode;
use actix_web::web::{Data, Json};
use jiff::Timestamp;
use linewatch_core::incident;
use linewatch_core::transit::{Network, fits_id, name_key, text};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::incident::{Incident, IncidentWithHistory, State};
use super::input::{Path, Query};
use super::operators;
use super::output::{Cursor, Limit, Page, Paging, cursor_at, page_slice};
use super::problem::{Problem, Result};
use crate::app::App;
use crate::store::admin::{Position, Slice};

const MAX_FILTER_CHARS: usize = 200;
const BATCH_ROWS: usize = 501;
/// A search that finds little stops after this many batches and gives a cursor, so that it cannot
/// hold up the server.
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
        let bad = |field, problem: &str| Problem::in_field(StatusCode::BAD_REQUEST, field, problem);
        for (field, value) in [("route", &self.route), ("q", &self.q)] {
            let length = value.as_deref().unwrap_or_default().chars().count();
            if length > MAX_FILTER_CHARS {
                let problem = format!("it must be at most {MAX_FILTER_CHARS} characters");
                return Err(bad(field, &problem));
            }
        }
        if let Some(operator) = &self.operator
            && let Some(problem) = operators::why_unknown(app, operator).await?
        {
            return Err(bad("operator", &problem));
        }
        Ok(())
    }

    /// Reads from the database, which narrows by operator and by whether an incident has ended.
    async fn candidates(
        &self,
        app: &App,
        slice: &Slice,
    ) -> Result<Vec<(Position, incident::Incident)>> {
        let states = self.state.states();
        let open = states != [State::Ended];
        let ended = states.contains(&State::Ended);
        let operator = self.operator.as_deref();
        Ok(app.db.list_incidents(operator, open, ended, slice).await?)
    }

    fn matches(&self, incident: &incident::Incident, network: &Network, now: Timestamp) -> bool {
        let on_route = |typed| is_on_route(incident, typed, network);
        let with_words = |typed| has_words(incident, typed);
        self.state.states().contains(&State::of(incident, now))
            && self.route.as_deref().is_none_or(on_route)
            && self.q.as_deref().is_none_or(with_words)
    }
}

fn is_on_route(incident: &incident::Incident, typed: &str, network: &Network) -> bool {
    let name = text::fold(typed);
    let key = name_key(typed);
    let is_meant = |id: &str| {
        id.eq_ignore_ascii_case(typed)
            || text::fold(network.route_name(id)) == name
            || (network.routes.is_empty() && fits_id(&key, id))
    };
    incident.route_ids(network).into_iter().any(is_meant)
}

fn has_words(incident: &incident::Incident, typed: &str) -> bool {
    let texts: Vec<String> = incident
        .relevant_alerts()
        .map(|tracked| tracked.alert.full_text().to_lowercase())
        .collect();
    text::words(&typed.to_lowercase()).all(|word| texts.iter().any(|text| text.contains(word)))
}

/// List incidents
///
/// The last opened come first. A page of a narrow search may be short or empty: go on until
/// `next_cursor` is null.
#[utoipa::path(
    get, path = "/incidents", operation_id = "listIncidents", tag = "public",
    params(Search, Paging),
    responses((status = 200, description = "A page of incidents", body = Page<Incident>)),
)]
pub async fn list(
    app: Data<App>,
    Query(mut search): Query<Search>,
) -> Result<Json<Page<Incident>>> {
    search.check(&app).await?;
    let now = Timestamp::now();
    let page = page_slice(search.limit.take(), search.cursor.take());
    let mut batch = Slice {
        after: page.after.clone(),
        rows: page.rows,
    };
    let mut found = Vec::new();
    for _ in 0..MAX_BATCHES {
        let rows = search.candidates(&app, &batch).await?;
        let operators = BTreeSet::from_iter(rows.iter().map(|(_, it)| it.operator.clone()));
        let world = app.db.load_world(operators.into_iter().collect()).await?;
        for (position, incident) in &rows {
            if let Some(operator) = world.get(&incident.operator)
                && search.matches(incident, &operator.network, now)
                && let Some(shown) = Incident::new(incident, &operator.network, now)
            {
                found.push((position.clone(), shown));
            }
        }
        let is_last_batch = rows.len() < batch.rows;
        if found.len() >= page.rows || is_last_batch {
            return Ok(Json(Page::of(found, &page)));
        }
        batch = Slice {
            after: rows.last().map(|(position, _)| position.clone()),
            rows: BATCH_ROWS,
        };
    }
    Ok(Json(Page {
        next_cursor: batch.after.as_ref().map(cursor_at),
        ..Page::of(found, &page)
    }))
}

/// Show an incident with its history
#[utoipa::path(
    get, path = "/incidents/{id}", operation_id = "getIncident", tag = "public",
    params(("id" = String, Path)),
    responses((status = 200, description = "The incident", body = IncidentWithHistory)),
)]
pub async fn show(app: Data<App>, Path(id): Path<String>) -> Result<Json<IncidentWithHistory>> {
    let missing = || Problem::not_found("incident", &id);
    let stored = app.db.incident_by_id(&id, false).await?;
    let stored = stored.ok_or_else(missing)?;
    let world = app.db.load_world(vec![stored.operator.clone()]).await?;
    let operator = world.get(&stored.operator).ok_or_else(missing)?;
    let incident = Incident::new(&stored, &operator.network, Timestamp::now());
    Ok(Json(IncidentWithHistory {
        incident: incident.ok_or_else(missing)?,
        history: app.db.list_events(&id).await?,
    }))
}
