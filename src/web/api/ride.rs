//! How one ride or one line stands.

use std::collections::HashSet;

use actix_web::http::StatusCode;
use actix_web::web::Data;
use actix_web::{HttpRequest, HttpResponse};
use linewatch_core::commute::Verdict;
use linewatch_core::message::{self, ShownDeparture};
use serde::Serialize;
use utoipa::{IntoParams, ToSchema};

use super::incident::{Incident, Named};
use super::problem::{Problem, Result};
use crate::config::Credit;
use crate::web::public::{Answer, Public, Unanswered};
use crate::web::ride::{self, query};

/// Of each list.
const MOST_INCIDENTS: usize = 200;

/// Give `route`, or `from` and `to`, or all three.
#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
#[expect(dead_code, reason = "it documents what `query::read` takes")]
pub struct RideQuery {
    /// An operator's id, or its `renamed_from`.
    operator: String,
    /// A route's id or name. It may be repeated.
    route: Option<String>,
    /// The id or name of the stop to leave from.
    from: Option<String>,
    /// That of the stop to go to.
    to: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Ride {
    operator: String,
    /// Null for a line.
    from: Option<Named>,
    to: Option<Named>,
    /// The ids of the routes that make it.
    routes: Vec<String>,
    /// For someone who sets out now.
    verdict: Verdict,
    /// For people: why alerts may be missing, any time that the next trains lose, and a line's cancellations.
    warnings: Vec<String>,
    /// The next five that make the ride, and those among them that do not. Empty for a line.
    departures: Vec<ShownDeparture>,
    /// What touches it now, the worst first, and then what is planned in the next two weeks.
    incidents: Vec<Incident>,
    /// What touched it and ended in the last two weeks, the latest first.
    past_incidents: Vec<Incident>,
    /// Null unless the operator's licence asks for credit.
    credit: Option<Credit>,
}

/// Show how a ride or a line stands
#[utoipa::path(
    get, path = "/ride", operation_id = "showRide", tag = "public",
    params(RideQuery),
    responses((status = 200, description = "The ride", body = Ride)),
)]
pub async fn show(public: Data<Public>, request: HttpRequest) -> Result<HttpResponse> {
    let answer = match query::read(request.query_string(), &public.app().config()) {
        (leg, Ok(())) => public.answer("json", leg, write).await,
        (_, Err(bad)) => Err(Unanswered::Bad(bad)),
    };
    match answer {
        Ok(body) => Ok(HttpResponse::Ok()
            .content_type("application/json")
            .body(body)),
        Err(Unanswered::Bad(bad)) => Err(Problem::in_field(
            StatusCode::BAD_REQUEST,
            bad.key,
            &bad.cause,
        )),
        Err(Unanswered::NotReady) => Err(Problem::new(
            StatusCode::SERVICE_UNAVAILABLE,
            ride::NOT_READY,
        )),
        Err(Unanswered::Database(error)) => Err(error.into()),
    }
}

fn write(answer: &Answer) -> String {
    let Answer {
        status,
        operator,
        now,
        ..
    } = answer;
    let network = &operator.network;
    let shown = |incident: &std::sync::Arc<_>| Incident::new(incident, network, *now);
    let mut listed = HashSet::new();
    let stories = status.present.iter().chain(&status.planned);
    let stories = stories.filter(|story| listed.insert(&story.incident));
    let open = stories.filter_map(|story| operator.incidents.get(&story.incident));
    let took_effect = HashSet::<&str>::from_iter(status.past.iter().map(|it| &*it.incident.id));
    let past = status
        .ended
        .iter()
        .filter(|it| took_effect.contains(&*it.id));
    let mut warnings = ride::doubts(answer);
    let time_lost = status.time_lost.iter();
    warnings.extend(time_lost.map(|it| message::train::prospect(it, &operator.zone, *now)));
    warnings.extend(status.cancellations.map(|it| it.sentence()));
    let departure = |train| ShownDeparture::new(train, &operator.zone);
    let ride = Ride {
        operator: operator.id.clone(),
        from: status.ends.as_ref().map(|[from, _]| from.into()),
        to: status.ends.as_ref().map(|[_, to]| to.into()),
        routes: status.routes.clone(),
        verdict: status.verdict,
        warnings,
        departures: status.trains.iter().map(departure).collect(),
        incidents: open.take(MOST_INCIDENTS).filter_map(shown).collect(),
        past_incidents: past.take(MOST_INCIDENTS).filter_map(shown).collect(),
        credit: answer.config.credit(&operator.id),
    };
    serde_json::to_string(&ride).unwrap_or_default()
}
