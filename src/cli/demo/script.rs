//! The morning that the demo's invented operators act out, over and over.

use std::ops::Range;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::timetable::{COAST, CROSSTOWN, FERRY, HARBOUR, ORCHARD, Route};

/// Long enough for a morning's seven alerts to stay within the pace of a Teams Workflow.
const MORNING_SECONDS: i64 = 140;

pub struct Operator {
    pub id: &'static str,
    pub name: &'static str,
    /// The demo subscribes to the first.
    pub routes: &'static [&'static Route],
    pub seconds_between_polls: u64,
    pub seconds_to_answer: u64,
    pub has_trip_feed: bool,
    /// The seconds of the morning in which its feed is down.
    outage: Range<i64>,
    alerts: &'static [AlertVersion],
}

/// Its cause and place change each morning, or it would reopen the last morning's incident.
struct AlertVersion {
    /// The seconds of the morning in which the feed lists it.
    during: Range<i64>,
    id: &'static str,
    route: &'static Route,
    effect: &'static str,
    /// With `{cause}`, `{stop}` and perhaps `{next}`, the stop after it.
    header: &'static str,
    causes: [&'static str; 4],
    announced_minutes: Option<i64>,
}

const DELAY: AlertVersion = AlertVersion {
    during: 0..14,
    id: "delay",
    route: &HARBOUR,
    effect: "SIGNIFICANT_DELAYS",
    header: "Trains are about 10 minutes late because of {cause} at {stop}.",
    causes: [
        "a signal fault",
        "a medical emergency",
        "police activity",
        "a power failure",
    ],
    announced_minutes: None,
};

const CLOSURE: AlertVersion = AlertVersion {
    during: 6..58,
    id: "closure",
    route: &COAST,
    effect: "NO_SERVICE",
    header: "No trains between {stop} and {next} because of {cause}. Buses accept rail tickets.",
    causes: [
        "a fallen tree",
        "flooding",
        "damaged overhead wires",
        "cattle on the track",
    ],
    announced_minutes: Some(90),
};

pub const OPERATORS: [Operator; 3] = [METRO, RAIL, BUSES];

const METRO: Operator = Operator {
    id: "metro",
    name: "Port Ellery Metro",
    routes: &[&HARBOUR, &ORCHARD, &FERRY],
    has_trip_feed: true,
    seconds_between_polls: 2,
    seconds_to_answer: 0,
    outage: 0..0,
    alerts: &[
        DELAY,
        AlertVersion {
            during: 14..28,
            header: "Trains are up to 25 minutes late because of {cause} at {stop}.",
            ..DELAY
        },
        // Only punctuation changes, so nobody is told.
        AlertVersion {
            during: 28..36,
            header: "Trains are up to 25 minutes late, because of {cause} at {stop}.",
            ..DELAY
        },
        // Nobody is told of the next two: no subscription asks for elevators, or for that line.
        AlertVersion {
            during: 4..100,
            id: "elevator",
            effect: "ACCESSIBILITY_ISSUE",
            header: "The {cause} elevator at {stop} is out of service.",
            causes: ["street", "platform", "north", "south"],
            ..DELAY
        },
        AlertVersion {
            during: 2..130,
            id: "slow-running",
            route: &ORCHARD,
            header: "Expect waits of 15 minutes after {cause} near {stop}.",
            causes: [
                "a door jammed",
                "a train broke down",
                "a rail cracked",
                "smoke was seen",
            ],
            ..DELAY
        },
    ],
};

const RAIL: Operator = Operator {
    id: "rail",
    name: "Westmere Rail",
    routes: &[&COAST],
    has_trip_feed: false,
    seconds_between_polls: 4,
    seconds_to_answer: 3,
    outage: 0..0,
    alerts: &[
        CLOSURE,
        AlertVersion {
            during: 58..80,
            header: "Regular service has resumed between {stop} and {next}.",
            ..CLOSURE
        },
    ],
};

const BUSES: Operator = Operator {
    id: "buses",
    name: "Tansy Valley Buses",
    routes: &[&CROSSTOWN],
    has_trip_feed: false,
    seconds_between_polls: 2,
    seconds_to_answer: 0,
    outage: 75..85,
    alerts: &[AlertVersion {
        during: 26..110,
        id: "detour",
        route: &CROSSTOWN,
        effect: "DETOUR",
        header: "Buses are diverted around {cause} at {stop}.",
        causes: [
            "a burst water main",
            "a collision",
            "a gas leak",
            "a demonstration",
        ],
        announced_minutes: None,
    }],
};

pub fn second_of_the_morning(started_at: Timestamp, now: Timestamp) -> i64 {
    now.duration_since(started_at).as_secs().max(0) % MORNING_SECONDS
}

impl Operator {
    /// Its GTFS-Realtime feed at `now`, as JSON, unless that is down.
    pub fn feed(&self, started_at: Timestamp, now: Timestamp) -> Option<Value> {
        let elapsed = now.duration_since(started_at).as_secs().max(0);
        let morning = (elapsed / MORNING_SECONDS) as usize;
        let second = second_of_the_morning(started_at, now);
        if self.outage.contains(&second) {
            return None;
        }
        let morning_began = started_at.as_second() + elapsed - second;
        let listed = self.alerts.iter().filter(|it| it.during.contains(&second));
        let entities = listed.map(|alert| alert.entity(morning, morning_began));
        Some(json!({
            "header": {
                "gtfs_realtime_version": "2.0",
                "incrementality": "FULL_DATASET",
                "timestamp": now.as_second(),
            },
            "entity": Value::from_iter(entities),
        }))
    }
}

impl AlertVersion {
    fn entity(&self, morning: usize, morning_began: i64) -> Value {
        let english = |text: &str| json!({"translation": [{"text": text, "language": "en"}]});
        // Two stops on each time, so that one morning's closure does not touch the next one's.
        let position = (1 + 2 * morning) % (self.route.stops.len() - 1);
        let stop = self.route.stops[position];
        let next = self.route.stops[position + 1];
        let cause = self.causes[morning % self.causes.len()];
        let header = self
            .header
            .replace("{cause}", cause)
            .replace("{stop}", stop)
            .replace("{next}", next);
        let selector = |stop| json!({"route_id": self.route.id, "stop_id": stop});
        let mut places = vec![selector(stop)];
        if self.header.contains("{next}") {
            places.push(selector(next));
        }
        // On a whole minute, as a person would announce it.
        let start = morning_began - morning_began % 60;
        let mut period = json!({"start": start});
        if let Some(minutes) = self.announced_minutes {
            period["end"] = json!(start + minutes * 60);
        }
        json!({
            "id": format!("{}-{morning_began}", self.id),
            "alert": {
                "active_period": [period],
                "informed_entity": places,
                "effect": self.effect,
                "header_text": english(&header),
                "url": english(&format!("https://example.org/alerts/{}-{morning}", self.id)),
            },
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_alert_keeps_its_id_for_one_morning() {
        let at = |second: i64| Timestamp::from_second(1_800_000_000 + second).unwrap();
        let first_id = |second| {
            METRO.feed(at(0), at(second)).unwrap()["entity"][0]["id"]
                .as_str()
                .unwrap()
                .to_owned()
        };
        assert_eq!(first_id(0), first_id(30));
        assert_ne!(first_id(0), first_id(MORNING_SECONDS));
    }

    #[test]
    fn no_alert_repeats_while_its_incident_could_reopen() {
        let mornings = linewatch_core::incident::REOPEN_WITHIN.as_secs() / MORNING_SECONDS + 2;
        for alert in [DELAY, CLOSURE] {
            let header = |morning| alert.entity(morning, 0)["alert"]["header_text"].to_string();
            let headers: std::collections::HashSet<_> =
                (0..mornings as usize).map(header).collect();
            assert_eq!(headers.len(), mornings as usize);
        }
    }
}
