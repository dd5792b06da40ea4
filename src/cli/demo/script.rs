//! The morning that the demo's invented operators act out, over and over.

use std::ops::Range;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::gtfs::{COAST, CROSSTOWN, HARBOUR, ORCHARD, Route};

/// Long enough for a morning's seven messages to stay within the pace of a Teams Workflow.
const MORNING_SECONDS: i64 = 140;

pub struct Operator {
    pub id: &'static str,
    pub name: &'static str,
    /// The demo subscribes to the first.
    pub routes: &'static [&'static Route],
    /// The seconds of the morning in which its feed is down.
    outage: Range<i64>,
    scenes: &'static [Scene],
}

/// One version of an alert. Its cause and place change each morning, or it would reopen the last morning's incident.
struct Scene {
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

const DELAY: Scene = Scene {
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

const CLOSURE: Scene = Scene {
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

pub const METRO: Operator = Operator {
    id: "metro",
    name: "Port Ellery Metro",
    routes: &[&HARBOUR, &ORCHARD],
    outage: 0..0,
    scenes: &[
        DELAY,
        Scene {
            during: 14..28,
            header: "Trains are up to 25 minutes late because of {cause} at {stop}.",
            ..DELAY
        },
        // Only punctuation changes, so nobody is told.
        Scene {
            during: 28..36,
            header: "Trains are up to 25 minutes late, because of {cause} at {stop}.",
            ..DELAY
        },
        // The subscriptions leave out the next two: they did not ask for elevators, nor for this line.
        Scene {
            during: 4..100,
            id: "elevator",
            effect: "ACCESSIBILITY_ISSUE",
            header: "The {cause} elevator at {stop} is out of service.",
            causes: ["street", "platform", "north", "south"],
            ..DELAY
        },
        Scene {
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

pub const RAIL: Operator = Operator {
    id: "rail",
    name: "Westmere Rail",
    routes: &[&COAST],
    outage: 0..0,
    scenes: &[
        CLOSURE,
        Scene {
            during: 58..80,
            header: "Regular service has resumed between {stop} and {next}.",
            ..CLOSURE
        },
    ],
};

pub const BUSES: Operator = Operator {
    id: "buses",
    name: "Tansy Valley Buses",
    routes: &[&CROSSTOWN],
    outage: 75..85,
    scenes: &[Scene {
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

impl Operator {
    /// Its GTFS-Realtime feed at `now`, as JSON, unless that is down.
    pub fn feed(&self, opened_at: Timestamp, now: Timestamp) -> Option<Value> {
        let elapsed = now.duration_since(opened_at).as_secs().max(0);
        let (morning, second) = (
            (elapsed / MORNING_SECONDS) as usize,
            elapsed % MORNING_SECONDS,
        );
        let morning_began = opened_at.as_second() + elapsed - second;
        let showing = self
            .scenes
            .iter()
            .filter(|scene| scene.during.contains(&second));
        let feed = json!({
            "header": {"gtfs_realtime_version": "2.0", "incrementality": "FULL_DATASET", "timestamp": now.as_second()},
            "entity": showing.map(|scene| scene.entity(morning, morning_began)).collect::<Vec<_>>(),
        });
        (!self.outage.contains(&second)).then_some(feed)
    }
}

impl Scene {
    fn entity(&self, morning: usize, morning_began: i64) -> Value {
        let english = |text: &str| json!({"translation": [{"text": text, "language": "en"}]});
        // Two stops on each time, so that one morning's closure does not touch the next one's.
        let position = (1 + 2 * morning) % (self.route.stops.len() - 1);
        let (stop, next) = (self.route.stops[position], self.route.stops[position + 1]);
        let cause = self.causes[morning % self.causes.len()];
        let header = self
            .header
            .replace("{cause}", cause)
            .replace("{stop}", stop)
            .replace("{next}", next);
        let stops = [stop]
            .into_iter()
            .chain(self.header.contains("{next}").then_some(next));
        let places: Vec<_> = stops
            .map(|stop| json!({"route_id": self.route.id, "stop_id": stop}))
            .collect();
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
        for scene in [DELAY, CLOSURE] {
            let header = |morning| scene.entity(morning, 0)["alert"]["header_text"].to_string();
            let headers: std::collections::HashSet<_> =
                (0..mornings as usize).map(header).collect();
            assert_eq!(headers.len(), mornings as usize);
        }
    }
}
