//! Alerts for test feeds, and their two GTFS-Realtime encodings.
//!
//! The encoders follow the specification's field numbers and share no code with the program's
//! decoder.

use jiff::{SignedDuration, Timestamp};
use prost::encoding::{bytes, string, uint64};
use serde_json::{Value, json};

/// An effect's number and name.
type Effect = (u64, &'static str);

const NO_SERVICE: Effect = (1, "NO_SERVICE");
const SIGNIFICANT_DELAYS: Effect = (3, "SIGNIFICANT_DELAYS");
const UNKNOWN_EFFECT: Effect = (8, "UNKNOWN_EFFECT");

#[derive(Clone, Debug)]
pub struct Alert {
    pub id: String,
    /// The header as first written. Every later header starts with it, so it finds all messages
    /// about this alert.
    pub subject: String,
    pub header: String,
    description: Option<String>,
    french_header: Option<String>,
    url: Option<String>,
    routes: Vec<String>,
    stop: Option<String>,
    trip: Option<String>,
    effect: Effect,
    periods: Vec<(Timestamp, Timestamp)>,
}

/// Up to eight delays, each on a route of its own and worded so differently that none can pass for
/// another.
pub fn samples<const N: usize>() -> [Alert; N] {
    const SAMPLES: [(&str, &str); 8] = [
        ("Red", "Signal fault at Central is holding trains"),
        ("Blue", "Flooding near Harbour slows all journeys"),
        ("Green", "A fallen tree blocks one track outside Orchard"),
        ("Yellow", "Police are attending Museum Square"),
        ("Purple", "Fewer drivers than usual on Airport runs"),
        ("Silver", "Swing bridge stuck open by Canal Wharf"),
        ("Brown", "Overhead wires damaged beyond Quarry Hill"),
        ("Pink", "Football crowds queueing for Stadium"),
    ];
    std::array::from_fn(|index| {
        let (route, header) = SAMPLES[index];
        Alert::new(&format!("alert-{index}"), header).on(route)
    })
}

impl Alert {
    /// Delays, in effect now, across the whole operator.
    pub fn new(id: &str, header: &str) -> Self {
        Self {
            id: id.to_owned(),
            subject: header.to_owned(),
            header: header.to_owned(),
            description: None,
            french_header: None,
            url: None,
            routes: Vec::new(),
            stop: None,
            trip: None,
            effect: SIGNIFICANT_DELAYS,
            periods: Vec::new(),
        }
    }

    pub fn on(mut self, route: &str) -> Self {
        self.routes.push(route.to_owned());
        self
    }

    /// Narrows each of its routes to one stop.
    pub fn at(mut self, stop: &str) -> Self {
        self.stop = Some(stop.to_owned());
        self
    }

    /// Only in the binary encoding.
    pub fn on_trip(mut self, trip: &str) -> Self {
        self.trip = Some(trip.into());
        self
    }

    pub fn described(mut self, description: &str) -> Self {
        self.description = Some(description.to_owned());
        self
    }

    /// Only the binary encoding carries it.
    pub fn in_french(mut self, header: &str) -> Self {
        self.french_header = Some(header.to_owned());
        self
    }

    pub fn linking_to(mut self, url: &str) -> Self {
        self.url = Some(url.to_owned());
        self
    }

    pub fn with_no_service(mut self) -> Self {
        self.effect = NO_SERVICE;
        self
    }

    pub fn with_unknown_effect(mut self) -> Self {
        self.effect = UNKNOWN_EFFECT;
        self
    }

    /// Adds an active period, in RFC 3339.
    pub fn during(mut self, start: &str, end: &str) -> Self {
        self.periods
            .push((start.parse().unwrap(), end.parse().unwrap()));
        self
    }

    /// Makes it planned work that starts in so many days, and lasts for one.
    pub fn starting_in_days(mut self, days: i64) -> Self {
        let start = Timestamp::now() + SignedDuration::from_hours(24 * days);
        self.periods
            .push((start, start + SignedDuration::from_hours(24)));
        self
    }

    /// The same alert, with a sentence added to its header.
    pub fn adding(&self, sentence: &str) -> Self {
        Self {
            header: format!("{}. {sentence}", self.header),
            ..self.clone()
        }
    }

    /// The same alert, changed in a way that is worth telling.
    pub fn revised(&self) -> Self {
        self.adding("Expect waits of 25 minutes")
    }

    fn texts(&self) -> impl Iterator<Item = (u32, &'static str, &String)> {
        let fields = [
            (8, "url", self.url.as_ref()),
            (10, "header_text", Some(&self.header)),
            (11, "description_text", self.description.as_ref()),
        ];
        fields
            .into_iter()
            .filter_map(|(number, name, text)| Some((number, name, text?)))
    }

    fn to_protobuf(&self) -> Protobuf {
        let mut alert = Protobuf::default().number(7, self.effect.0);
        for (start, end) in &self.periods {
            let period = Protobuf::default()
                .number(1, seconds(*start))
                .number(2, seconds(*end));
            alert = alert.message(1, period);
        }
        for route in &self.routes {
            let mut selector = Protobuf::default().text(2, route);
            if let Some(stop) = &self.stop {
                selector = selector.text(5, stop);
            }
            if let Some(trip) = &self.trip {
                selector = selector.message(4, Protobuf::default().text(1, trip));
            }
            alert = alert.message(5, selector);
        }
        for (number, name, text) in self.texts() {
            let translation = Protobuf::default().text(1, text).text(2, "en");
            let mut translations = Protobuf::default().message(1, translation);
            if let Some(french) = self
                .french_header
                .as_ref()
                .filter(|_| name == "header_text")
            {
                let translation = Protobuf::default().text(1, french).text(2, "fr");
                translations = translations.message(1, translation);
            }
            alert = alert.message(number, translations);
        }
        Protobuf::default().text(1, &self.id).message(5, alert)
    }

    fn to_json(&self) -> Value {
        let period = |&(start, end)| json!({"start": seconds(start), "end": seconds(end)});
        let selector = |route| match &self.stop {
            Some(stop) => json!({"route_id": route, "stop_id": stop}),
            None => json!({"route_id": route}),
        };
        let mut alert = json!({
            "effect": self.effect.1,
            "active_period": self.periods.iter().map(period).collect::<Value>(),
            "informed_entity": self.routes.iter().map(selector).collect::<Value>(),
        });
        for (_, name, text) in self.texts() {
            alert[name] = json!({"translation": [{"text": text, "language": "en"}]});
        }
        json!({"id": self.id, "alert": alert})
    }
}

/// A whole feed in the binary encoding, stamped with the present time.
pub fn protobuf_feed(alerts: &[&Alert]) -> Vec<u8> {
    let header = Protobuf::default()
        .text(1, "2.0")
        .number(3, seconds(Timestamp::now()));
    let mut feed = Protobuf::default().message(1, header);
    for alert in alerts {
        feed = feed.message(2, alert.to_protobuf());
    }
    feed.0
}

/// The same in JSON.
pub fn json_feed(alerts: &[&Alert]) -> Vec<u8> {
    let header = json!({"gtfs_realtime_version": "2.0", "timestamp": seconds(Timestamp::now())});
    let entities: Value = alerts.iter().map(|alert| alert.to_json()).collect();
    json!({"header": header, "entity": entities})
        .to_string()
        .into_bytes()
}

fn seconds(time: Timestamp) -> u64 {
    time.as_second().try_into().unwrap()
}

#[derive(Default)]
struct Protobuf(Vec<u8>);

impl Protobuf {
    fn number(mut self, field: u32, value: u64) -> Self {
        uint64::encode(field, &value, &mut self.0);
        self
    }

    fn text(mut self, field: u32, value: &str) -> Self {
        string::encode(field, &value.to_owned(), &mut self.0);
        self
    }

    fn message(mut self, field: u32, value: Self) -> Self {
        bytes::encode(field, &value.0, &mut self.0);
        self
    }
}
