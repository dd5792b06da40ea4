//! A subscription as the API takes and gives it.

use jiff::Timestamp;
use linewatch_core::commute::{self, Level, Spec};
use linewatch_core::transit::{Effect, Severity, Topic};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::destinations::Origin;
use super::output::Time;
use crate::store::admin::ListedSubscription;

/// The keys of a `Subscription` that no request can set.
pub const READ_ONLY_KEYS: [&str; 3] = ["id", "origin", "created_at"];

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Subscription {
    /// No edit by the API or in chat changes it. One from the file gets a new id whenever its keys
    /// change there, so know that one by its `name`.
    id: String,
    origin: Origin,
    created_at: Time,
    #[serde(flatten)]
    keys: SubscriptionKeys,
}

/// The keys of a `[[subscriptions]]` table. Any other key is refused.
#[derive(Serialize, Deserialize, ToSchema)]
#[schema(examples(json!({
    "destination": "commute",
    "operator": "metro",
    "routes": ["Red"],
    "when": ["mon-fri 07:00-09:30"],
})))]
pub struct SubscriptionKeys {
    destination: String,
    /// Beside `legs`, that of the legs that name none. An answer always has the first leg's.
    operator: Option<String>,
    /// Such as `work`. A destination has one subscription of each name.
    name: Option<String>,
    /// The parts of a journey with changes, in order, in place of `routes`, `stops`, `from`, `to`
    /// and `direction`. It is empty in an answer that has one leg.
    #[serde(default)]
    #[schema(max_items = 6)]
    legs: Vec<Leg>,
    /// Ids or names.
    #[serde(default)]
    routes: Vec<String>,
    /// Ids or names.
    #[serde(default)]
    stops: Vec<String>,
    /// With `to`, a ride: both stops and those between, in that direction.
    /// The operator needs a timetable.
    from: Option<String>,
    to: Option<String>,
    /// As in the operator's GTFS.
    #[schema(maximum = 1)]
    direction: Option<u8>,
    /// Windows such as `mon-fri 07:00-09:30` or `weekdays 7:42`. None means at any time.
    #[serde(default)]
    when: Vec<String>,
    /// Windows in which the legs are ridden in reverse.
    #[serde(default)]
    back: Vec<String>,
    /// Days off: `2027-01-05`, `2027-02-01..2027-02-07` or `holidays`.
    #[serde(default)]
    skip: Vec<String>,
    /// Other trains, each for one day: `2027-01-04 07:57`, or `back 2027-01-04 18:10`.
    #[serde(default)]
    #[schema(max_items = 20)]
    taking: Vec<String>,
    /// The local time of a message on each day of travel, which comes also when all is well.
    report_at: Option<String>,
    /// How early a window opens, such as `30m`.
    lead: Option<String>,
    /// An IANA name. The default is the operator's. If that has none, local times need this.
    timezone: Option<String>,
    /// The local time of a briefing, such as `07:15`.
    briefing_at: Option<String>,
    /// How much notifies. With none, a webhook gets all that matches, and people `normal`.
    level: Option<Level>,
    /// The least time lost on a ride that is told, from `1m` to `3h`, or `off`. With none, it is
    /// `off` for a webhook, `20m` at the level `major`, and else `10m`.
    late: Option<String>,
    /// Also tell of lifts and escalators.
    #[serde(default)]
    accessibility: bool,
    #[serde(default)]
    include: Vec<Topic>,
    /// Whether to tell of alerts about the whole operator.
    operator_wide: Option<bool>,
    min_effect: Option<Effect>,
    min_severity: Option<Severity>,
    /// Alerts with any of these words are left out.
    #[serde(default)]
    exclude: Vec<String>,
    /// From when it is told again: `2027-01-11`, or `2027-01-11T14:30`.
    paused_until: Option<String>,
    /// Ids of incidents to hear no more of.
    #[serde(default)]
    mute: Vec<String>,
    /// Which of the operator's translations to show, as a tag such as `fr` or `pt-BR`.
    language: Option<String>,
}

/// One operator's part of a journey. Its keys mean what they do in a subscription.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Leg {
    /// The default is the subscription's.
    #[schema(nullable = false)]
    operator: Option<String>,
    #[serde(default)]
    routes: Vec<String>,
    #[serde(default)]
    stops: Vec<String>,
    from: Option<String>,
    to: Option<String>,
    #[schema(maximum = 1)]
    direction: Option<u8>,
}

impl Subscription {
    pub fn new(listed: &ListedSubscription) -> serde_json::Result<Self> {
        let mut keys = json!(listed.spec);
        keys["id"] = json!(listed.id);
        keys["origin"] = json!(listed.origin);
        keys["created_at"] = json!(listed.created_at);
        Self::deserialize(keys)
    }
}

/// One from chat, as the API would give it.
pub fn subscription_json(subscription: &commute::Subscription, created_at: Timestamp) -> Value {
    let listed = ListedSubscription {
        id: subscription.id.clone(),
        origin: "chat".to_owned(),
        created_at,
        spec: subscription.spec.clone(),
    };
    json!(Subscription::new(&listed).ok())
}

/// A JSON merge patch (RFC 7396). No key holds an object, so each replaces its value whole.
pub fn patched(spec: &Spec, patch: &Value) -> Value {
    const ONE_LEG: [&str; 5] = ["routes", "stops", "from", "to", "direction"];
    let mut keys = json!(spec).as_object().cloned().unwrap_or_default();
    if patch["legs"]
        .as_array()
        .is_some_and(|legs| !legs.is_empty())
    {
        keys.retain(|key, _| !ONE_LEG.contains(&key.as_str()));
    }
    for (key, value) in patch.as_object().into_iter().flatten() {
        // A null for an unknown key stays, so that a misspelt one is refused.
        let is_known = || SubscriptionKeys::names().contains(key);
        if value.is_null() && is_known() {
            keys.remove(key);
        } else {
            keys.insert(key.clone(), value.clone());
        }
    }
    keys.into()
}

impl SubscriptionKeys {
    fn names() -> Vec<String> {
        let schema = json!(<Self as utoipa::PartialSchema>::schema());
        let properties = schema["properties"].as_object().into_iter().flatten();
        properties.map(|(name, _)| name.clone()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_key_of_the_file_is_in_the_api() {
        let refusal = serde_json::from_str::<Spec>(r#"{"?": 0}"#)
            .unwrap_err()
            .to_string();
        let mut in_file: Vec<&str> = refusal.split('`').skip(3).step_by(2).collect();
        in_file.sort_unstable();
        let mut in_api = SubscriptionKeys::names();
        in_api.sort_unstable();
        assert_eq!(in_api, in_file);
    }
}
