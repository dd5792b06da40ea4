//! How one ride or one line stands.

use std::collections::HashSet;

use actix_web::http::StatusCode;
use actix_web::web::Data;
use actix_web::{HttpRequest, HttpResponse};
use jiff::Timestamp;
use linewatch_core::commute::Verdict;
use linewatch_core::live::Train;
use linewatch_core::message;
use linewatch_core::transit::{Network, Zone};
use serde::Serialize;
use utoipa::{IntoParams, ToSchema};

use super::incident::Incident;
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
    /// The timetable's name for the stop. Null for a line.
    from: Option<String>,
    to: Option<String>,
    /// The ids of the routes that make it.
    routes: Vec<String>,
    /// For someone who sets out now.
    verdict: Verdict,
    /// For people: why alerts may be missing, any time that the next trains lose, and a line's cancellations.
    warnings: Vec<String>,
    /// The next five that make the ride, and those among them that do not. Empty for a line.
    departures: Vec<Departure>,
    /// What touches it now, the worst first, and then what is planned in the next two weeks.
    incidents: Vec<Incident>,
    /// What touched it and ended in the last two weeks, the latest first.
    past_incidents: Vec<Incident>,
    /// Null unless the operator's licence asks for credit.
    credit: Option<Credit>,
}

/// Times have the operator's offset, and are null where they are not known.
#[derive(Serialize, ToSchema)]
pub struct Departure {
    trip: String,
    route: Option<String>,
    route_name: Option<String>,
    /// `scheduled` (no live data), `live`, `cancelled`, `skipped` (one of the two stops) or `added`.
    state: &'static str,
    scheduled: Option<String>,
    expected: Option<String>,
    scheduled_arrival: Option<String>,
    expected_arrival: Option<String>,
}

impl Departure {
    pub fn new(train: &Train, network: &Network, zone: &Zone) -> Self {
        let local = |time: Option<Timestamp>| {
            Some(
                zone.local(time?)
                    .strftime("%Y-%m-%dT%H:%M:%S%:z")
                    .to_string(),
            )
        };
        let route = Some(&train.route).filter(|id| !id.is_empty());
        let times = &train.times;
        Self {
            trip: train.trip.clone(),
            route: route.cloned(),
            route_name: route.map(|id| network.route_name(id).to_owned()),
            state: times.state.name(),
            scheduled: local(times.scheduled),
            expected: local(times.expected),
            scheduled_arrival: local(times.scheduled_arrival),
            expected_arrival: local(times.expected_arrival),
        }
    }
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
    let departure = |train| Departure::new(train, network, &operator.zone);
    let ride = Ride {
        operator: operator.id.clone(),
        from: status.ends.as_ref().map(|[from, _]| from.clone()),
        to: status.ends.as_ref().map(|[_, to]| to.clone()),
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
