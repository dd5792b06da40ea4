//! The subscribe card, and the commands that cards send back. Pure.

use linewatch_core::conversation::{Command, SubscribeRequest};
use linewatch_core::transit::text;
use serde_json::{Value, json};

use crate::channels::teams::button;
use crate::channels::{MUTE, WHY};
use crate::chat::Caller;
use crate::config::Config;

const SUBSCRIBE: &str = "subscribe";
/// More would make the card too large, so then the operator is typed.
const MAX_CHOICES: usize = 60;
const MAX_LABEL_CHARS: usize = 60;
const MAX_FIELD_CHARS: usize = 200;

pub fn elements(config: &Config, caller: &Caller) -> Vec<Value> {
    let Some(operator) = operator_field(config) else {
        return Vec::new();
    };
    let mut zone = text_field(
        "timezone",
        "Time zone",
        "Your own, or one such as Europe/Paris",
    );
    // In a channel, whoever fills the card in may not be who asked for it.
    if caller.is_personal
        && let Some(own_zone) = &caller.timezone
    {
        zone["value"] = own_zone.to_string().into();
    }
    vec![
        operator,
        text_field(
            "routes",
            "Routes",
            "With commas between them, or blank for all",
        ),
        text_field("from", "From", "A stop, if you want just one ride"),
        text_field("to", "To", "A stop"),
        text_field("when", "When", "weekdays 7:30-9:30, or blank for always"),
        zone,
        json!({
            "type": "Input.Toggle",
            "id": "accessibility",
            "title": "Also elevators and escalators",
        }),
        json!({"type": "ActionSet", "actions": [button("Subscribe", SUBSCRIBE, json!({}))]}),
    ]
}

/// None if there are no operators.
fn operator_field(config: &Config) -> Option<Value> {
    let first = config.operators.first()?;
    if config.operators.len() > MAX_CHOICES {
        let hint = "Its id; say \"operators\" for the list";
        return Some(text_field("operator", "Operator", hint));
    }
    let choices: Vec<Value> = config
        .operators
        .iter()
        .map(|each| json!({"title": text::shorten(&each.name, MAX_LABEL_CHARS), "value": each.id}))
        .collect();
    Some(json!({
        "type": "Input.ChoiceSet",
        "id": "operator",
        "label": "Operator",
        "value": first.id,
        "choices": choices,
    }))
}

fn text_field(id: &str, label: &str, hint: &str) -> Value {
    json!({
        "type": "Input.Text",
        "id": id,
        "label": label,
        "placeholder": hint,
        "maxLength": MAX_FIELD_CHARS,
    })
}

/// The command that a pressed button stands for. An error is worded for the person.
pub fn command(data: &Value) -> Result<Command, String> {
    match (data["verb"].as_str(), field(data, "incident")) {
        (Some(MUTE), Some(incident)) => Ok(Command::Mute(incident)),
        (Some(WHY), Some(incident)) => Ok(Command::Why(incident)),
        (Some(SUBSCRIBE), _) => Ok(Command::Subscribe(Box::new(read(data)?))),
        _ => Err("I do not know that button. Say \"help\" to see what I can do.".into()),
    }
}

fn read(data: &Value) -> Result<SubscribeRequest, String> {
    let from = field(data, "from");
    let to = field(data, "to");
    if from.is_some() != to.is_some() {
        return Err("A ride needs both From and To.".into());
    }
    let routes = field(data, "routes").unwrap_or_default();
    let routes = routes
        .split(',')
        .map(str::trim)
        .filter(|route| !route.is_empty());
    let times = field(data, "when").unwrap_or_default();
    let zone = field(data, "timezone");
    Ok(SubscribeRequest {
        operator: field(data, "operator").ok_or("Choose an operator.")?,
        routes: routes.map(str::to_owned).collect(),
        stops: Vec::new(),
        from,
        to,
        when: SubscribeRequest::read_windows(&times)?,
        timezone: zone.map(|name| name.parse()).transpose()?,
        accessibility: data["accessibility"] == "true",
    })
}

/// What was typed in a field, unless it is blank.
fn field(data: &Value, id: &str) -> Option<String> {
    let typed = text::shorten(data[id].as_str()?, MAX_FIELD_CHARS);
    let typed = typed.replace(char::is_control, " ").trim().to_owned();
    (!typed.is_empty()).then_some(typed)
}
