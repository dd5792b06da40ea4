//! The subscribe card, and the commands that cards send back. Pure.

use linewatch_core::transit::text;
use serde_json::{Value, json};

use crate::channels::teams::button;
use crate::chat::{Caller, Command, SubscribeRequest};
use crate::config::Config;

/// More would make the card too large, so then the operator is typed.
const MAX_CHOICES: usize = 60;
const MAX_FIELD_CHARS: usize = 200;

pub fn elements(config: &Config, caller: &Caller) -> Vec<Value> {
    let field = |id: &str, label: &str, example: &str| json!({"type": "Input.Text", "id": id, "label": label, "placeholder": example, "maxLength": MAX_FIELD_CHARS});
    let operator = match config.operators.as_slice() {
        [] => return Vec::new(),
        all if all.len() > MAX_CHOICES => field(
            "operator",
            "Operator",
            "Its id; say \"operators\" for the list",
        ),
        all @ [first, ..] => {
            let choices: Vec<Value> = all
                .iter()
                .map(|each| json!({"title": text::shorten(&each.name, 60), "value": each.id}))
                .collect();
            json!({"type": "Input.ChoiceSet", "id": "operator", "label": "Operator", "value": first.id, "choices": choices})
        }
    };
    let mut zone = field(
        "timezone",
        "Time zone",
        "Your own, or one such as Europe/Paris",
    );
    // In a channel, whoever fills the card in may not be who asked for it.
    if let Some(own) = caller.timezone.as_ref().filter(|_| caller.is_personal) {
        zone["value"] = own.to_string().into();
    }
    vec![
        operator,
        field(
            "routes",
            "Routes",
            "With commas between them, or blank for all",
        ),
        field("from", "From", "A stop, if you want just one ride"),
        field("to", "To", "A stop"),
        field("when", "When", "weekdays 7:30-9:30, or blank for always"),
        zone,
        json!({"type": "Input.Toggle", "id": "accessibility", "title": "Also elevators and escalators"}),
        json!({"type": "ActionSet", "actions": [button("Subscribe", "subscribe", json!({}))]}),
    ]
}

/// An error is worded for the person.
pub fn command(data: &Value) -> Result<Command, String> {
    match (data["verb"].as_str(), filled(data, "incident")) {
        (Some("mute"), Some(incident)) => Ok(Command::Mute(incident)),
        (Some("why"), Some(incident)) => Ok(Command::Why(incident)),
        (Some("subscribe"), _) => wish(data).map(|wish| Command::Subscribe(Box::new(wish))),
        _ => Err("I do not know that button. Say \"help\" to see what I can do.".into()),
    }
}

fn wish(data: &Value) -> Result<SubscribeRequest, String> {
    let (from, to) = (filled(data, "from"), filled(data, "to"));
    if from.is_some() != to.is_some() {
        return Err("A ride needs both From and To.".into());
    }
    let routes = filled(data, "routes").unwrap_or_default();
    Ok(SubscribeRequest {
        operator: filled(data, "operator").ok_or("Choose an operator.")?,
        routes: routes
            .split(',')
            .map(str::trim)
            .filter(|route| !route.is_empty())
            .map(str::to_owned)
            .collect(),
        stops: Vec::new(),
        from,
        to,
        when: SubscribeRequest::read_windows(&filled(data, "when").unwrap_or_default())?,
        timezone: filled(data, "timezone")
            .map(|zone| zone.parse())
            .transpose()?,
        accessibility: data["accessibility"] == "true",
    })
}

fn filled(data: &Value, key: &str) -> Option<String> {
    let typed = text::shorten(data[key].as_str()?, MAX_FIELD_CHARS).replace(char::is_control, " ");
    Some(typed.trim().to_owned()).filter(|typed| !typed.is_empty())
}
