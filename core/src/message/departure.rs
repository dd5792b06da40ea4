//! A train as the API, a webhook and `linewatch departures --json` all give it.

use jiff::Timestamp;
use serde::Serialize;

use crate::live::Train;
use crate::transit::{Zone, text};

/// Times have the local offset, and are null where they are not known.
#[derive(Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = Departure))]
pub struct ShownDeparture {
    trip: String,
    /// Its id. An added trip may have none.
    route: Option<String>,
    route_name: Option<String>,
    /// `scheduled` (no live data), `live`, `cancelled`, `skipped` (one of the two stops) or `added`.
    state: &'static str,
    scheduled: Option<String>,
    expected: Option<String>,
    scheduled_arrival: Option<String>,
    expected_arrival: Option<String>,
}

impl ShownDeparture {
    pub fn new(train: &Train, zone: &Zone) -> Self {
        let local = |time: Timestamp| {
            zone.local(time)
                .strftime("%Y-%m-%dT%H:%M:%S%:z")
                .to_string()
        };
        let has_route = !train.route.is_empty();
        let times = &train.times;
        Self {
            trip: train.trip.clone(),
            route: has_route.then(|| train.route.clone()),
            route_name: has_route.then(|| train.route_name.clone()),
            state: times.state.name(),
            scheduled: times.scheduled.map(local),
            expected: times.expected.map(local),
            scheduled_arrival: times.scheduled_arrival.map(local),
            expected_arrival: times.expected_arrival.map(local),
        }
    }

    /// For a body whose size is limited.
    pub(super) fn shortened(self, id_chars: usize, name_chars: usize) -> Self {
        Self {
            trip: text::shorten(&self.trip, id_chars),
            route: self.route.map(|id| text::shorten(&id, id_chars)),
            route_name: self.route_name.map(|name| text::shorten(&name, name_chars)),
            ..self
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_route_that_is_not_known_is_null() {
        let shown = json!(ShownDeparture::new(&Train::default(), &Zone::UTC));
        assert_eq!(shown.get("route"), Some(&json!(null)));
        assert_eq!(shown.get("route_name"), Some(&json!(null)));
    }
}
