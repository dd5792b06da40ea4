//! A subscription as the API takes and gives it.

use jiff::Timestamp;
use linewatch_core::commute::{self, Level, Spec};
use linewatch_core::transit::{Effect, Severity, Topic};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::destinations::Origin;
use super::output::Time;
use crate::config::Fault;
use crate::store::admin::ListedSubscription;

/// The keys of a `Subscription` that no request can set.
pub const READ_ONLY_KEYS: [&str; 3] = ["id", "origin", "created_at"];
/// The keys of a leg that stand at the top level in place of `legs`.
const ONE_LEG: [&str; 5] = ["routes", "stops", "from", "to", "direction"];

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Subscription {
    /// No edit by the API or in chat changes it. An edit in the file keeps it if the subscription
    /// has the same `destination` and is still the same commute, as `POST /subscriptions` judges
    /// that. But it gets a new id if another replica still has the old file, as in a rollout, or
    /// if the last one was killed with it. `name` lasts through those too.
    id: String,
    origin: Origin,
    created_at: Time,
    /// That of the first leg.
    operator: String,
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
    /// Beside `legs`, that of the legs that name none.
    // An answer has its own, which is never null.
    #[serde(skip_serializing_if = "Option::is_none")]
    operator: Option<String>,
    /// Such as `work`. A destination has one subscription of each name.
    name: Option<String>,
    /// The parts of a journey with changes, in order, in place of `routes`, `stops`, `from`, `to`
    /// and `direction`. An answer always has them. One that has only one leg repeats its keys at the
    /// top level, and a request may do the same.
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
        keys["legs"] = json!(listed.spec.legs);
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

/// Drops the top-level keys that repeat the only one of `legs`, as those of an answer do. If the
/// two differ, nothing says which was edited.
pub fn without_repeated_leg(mut body: Value) -> Result<Value, Fault> {
    let Some([leg]) = body["legs"].as_array().map(Vec::as_slice) else {
        return Ok(body);
    };
    let differs = "it differs from that of the only leg; give either it or `legs`";
    let operators = body["operator"].as_str().zip(leg["operator"].as_str());
    Fault::unless(
        operators.is_none_or(|(own, legs)| own == legs),
        "operator",
        differs,
    )?;
    for key in ONE_LEG {
        let is_blank = body[key].is_null() || body[key] == json!([]);
        Fault::unless(is_blank || body[key] == leg[key], key, differs)?;
    }
    if let Some(keys) = body.as_object_mut() {
        keys.retain(|key, _| !ONE_LEG.contains(&key.as_str()));
    }
    Ok(body)
}

/// A JSON merge patch (RFC 7396). No key holds an object, so each replaces its value whole.
pub fn patched(spec: &Spec, patch: &Value) -> Value {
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
    fn the_schema_of_an_answer_requires_its_operator() {
        let schema = json!(<Subscription as utoipa::PartialSchema>::schema());
        let own = &schema["allOf"][1];
        assert_eq!(own["properties"]["operator"]["type"], "string", "{schema}");
        assert!(
            own["required"]
                .as_array()
                .unwrap()
                .contains(&json!("operator"))
        );
    }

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
