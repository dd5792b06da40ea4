//! The morning that the demo's invented operators act out, over and over.

use std::ops::Range;

use jiff::Timestamp;
use serde_json::{Value, json};

const MORNING_SECONDS: i64 = 75;

pub struct Operator {
    pub name: &'static str,
    /// The route that the demo subscribes to.
    pub my_route: &'static str,
    scenes: &'static [Scene],
}

/// One version of an alert.
struct Scene {
    /// The seconds of the morning in which the feed lists it.
    during: Range<i64>,
    id: &'static str,
    route: &'static str,
    stops: &'static [&'static str],
    effect: &'static str,
    header: &'static str,
    announced_minutes: Option<i64>,
}

const DELAY: Scene = Scene {
    during: 0..14,
    id: "signal-fault",
    route: "Harbour Line",
    stops: &["Mill Street"],
    effect: "SIGNIFICANT_DELAYS",
    header: "Trains are about 10 minutes late because of a signal fault at Mill Street.",
    announced_minutes: None,
};

const CLOSURE: Scene = Scene {
    during: 6..48,
    id: "fallen-tree",
    route: "Coast Line",
    stops: &["Saltmarsh", "Gull Point"],
    effect: "NO_SERVICE",
    header: "No trains between Saltmarsh and Gull Point while a fallen tree is removed. Buses accept rail tickets.",
    announced_minutes: Some(90),
};

pub const METRO: Operator = Operator {
    name: "Port Ellery Metro",
    my_route: "Harbour Line",
    scenes: &[
        DELAY,
        Scene {
            during: 14..28,
            header: "Trains are up to 25 minutes late because of a signal fault at Mill Street.",
            ..DELAY
        },
        // Only case and punctuation change, so nobody is told.
        Scene {
            during: 28..34,
            header: "Trains are up to 25 minutes late, because of a SIGNAL FAULT at Mill Street",
            ..DELAY
        },
        // The subscription leaves out the next two: it did not ask for elevators, nor for this line.
        Scene {
            during: 4..MORNING_SECONDS,
            id: "elevator",
            stops: &["Old Quay"],
            effect: "ACCESSIBILITY_ISSUE",
            header: "The elevator at Old Quay is out of service.",
            ..DELAY
        },
        Scene {
            during: 18..60,
            id: "door-fault",
            route: "Orchard Line",
            stops: &["Pippin Lane"],
            header: "Trains are about 15 minutes late after a door jammed at Pippin Lane.",
            ..DELAY
        },
    ],
};

pub const RAIL: Operator = Operator {
    name: "Westmere Rail",
    my_route: "Coast Line",
    scenes: &[
        CLOSURE,
        Scene { during: 48..66, header: "Regular service has resumed between Saltmarsh and Gull Point.", ..CLOSURE },
    ],
};

pub const BUSES: Operator = Operator {
    name: "Tansy Valley Buses",
    my_route: "Crosstown Bus",
    scenes: &[Scene {
        during: 22..56,
        id: "water-main",
        route: "Crosstown Bus",
        stops: &["Market Square"],
        effect: "DETOUR",
        header: "Buses are diverted around a burst water main at Market Square. Board on Chapel Road.",
        announced_minutes: None,
    }],
};

impl Operator {
    /// Its GTFS-Realtime feed at `now`, as JSON.
    pub fn feed(&self, opened_at: Timestamp, now: Timestamp) -> Value {
        let second = now.duration_since(opened_at).as_secs().rem_euclid(MORNING_SECONDS);
        let morning_began = opened_at.as_second() + now.duration_since(opened_at).as_secs() - second;
        let showing = self.scenes.iter().filter(|scene| scene.during.contains(&second));
        json!({
            "header": {"gtfs_realtime_version": "2.0", "incrementality": "FULL_DATASET", "timestamp": now.as_second()},
            "entity": showing.map(|scene| scene.entity(morning_began)).collect::<Vec<_>>(),
        })
    }
}

impl Scene {
    fn entity(&self, morning_began: i64) -> Value {
        let english = |text: &str| json!({"translation": [{"text": text, "language": "en"}]});
        let places: Vec<_> = self.stops.iter().map(|stop| json!({"route_id": self.route, "stop_id": stop})).collect();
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
                "header_text": english(self.header),
                "url": english(&format!("https://example.org/alerts/{}", self.id)),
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
        let first_id = |second| METRO.feed(at(0), at(second))["entity"][0]["id"].as_str().unwrap().to_owned();
        assert_eq!(first_id(0), first_id(30));
        assert_ne!(first_id(0), first_id(MORNING_SECONDS));
    }
}
