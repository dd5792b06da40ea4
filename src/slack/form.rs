//! The subscribe form: how it looks, and what was put in it. Pure. A field's block and element share one id.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::payload::text;
use super::render::{cut, sections};
use crate::channels::slack::{length, plain_text};
use crate::chat::SubscribeRequest;

pub const CALLBACK: &str = "subscribe";
pub const OPERATOR: &str = "operator";
pub const ROUTES: &str = "routes";
pub const FROM: &str = "from";
pub const TO: &str = "to";
pub const WHEN: &str = "when";
const ELEVATORS: &str = "elevators";

pub const MAX_OPTIONS: usize = 100;
const MAX_LABEL: usize = 75;
const MAX_VALUE: usize = 150;

/// A value and its label.
pub type Choice = (String, String);

/// What the form remembers, in `private_metadata`.
#[derive(Default, Deserialize, Serialize)]
pub struct Context {
    /// A submission does not say where the form was opened.
    pub channel: Option<String>,
    /// A request for options may not say what the other fields hold.
    pub operator: Option<String>,
}

impl Context {
    pub fn of(view: &Value) -> Self {
        view["private_metadata"]
            .as_str()
            .and_then(|json| serde_json::from_str(json).ok())
            .unwrap_or_default()
    }
}

pub fn view(operators: &[Choice], mut context: Context) -> Value {
    if let [(only, _)] = operators {
        context.operator = Some(only.clone());
    }
    let search = |kind: &str| json!({"type": kind, "min_query_length": 1, "placeholder": plain_text("Type a name")});
    let mut menu = match operators.len() {
        ..=MAX_OPTIONS => json!({"type": "static_select", "options": options(operators)}),
        _ => search("external_select"),
    };
    if let Some(chosen) = operators
        .iter()
        .find(|(id, _)| Some(id) == context.operator.as_ref())
    {
        menu["initial_option"] = option(chosen);
    }
    let mut operator = input(OPERATOR, "Operator", "Who runs your ride.", menu);
    operator["optional"] = false.into();
    operator["dispatch_action"] = true.into();

    let when = json!({"type": "plain_text_input", "max_length": 200, "placeholder": plain_text("weekdays 7:30-9:30")});
    let elevators = [option(&(
        "yes".into(),
        "Tell me about elevators and escalators".into(),
    ))];
    let blocks = [
        operator,
        input(
            ROUTES,
            "Routes",
            "Leave it empty for every route.",
            search("multi_external_select"),
        ),
        input(
            FROM,
            "From",
            "Give both ends to hear only about that ride.",
            search("external_select"),
        ),
        input(TO, "To", "Where you get off.", search("external_select")),
        input(
            WHEN,
            "When",
            "In your own time zone. Leave it empty for any time.",
            when,
        ),
        input(
            ELEVATORS,
            "Step-free access",
            "At your stops.",
            json!({"type": "checkboxes", "options": elevators}),
        ),
    ];
    json!({
        "type": "modal",
        "callback_id": CALLBACK,
        "title": plain_text(if context.channel.is_some() { "Subscribe this channel" } else { "Add a commute" }),
        "submit": plain_text("Subscribe"),
        "close": plain_text("Cancel"),
        "private_metadata": json!(context).to_string(),
        "blocks": blocks,
    })
}

/// The answer that puts the outcome in the form's place.
pub fn confirmation(text: &str) -> Value {
    let (title, close) = (plain_text("Subscribed"), plain_text("Done"));
    let view = json!({"type": "modal", "title": title, "close": close, "blocks": sections(text)});
    json!({"response_action": "update", "view": view})
}

/// The answer that keeps the form open, with a problem under one field.
pub fn objection(field: &str, problem: &str) -> Value {
    json!({"response_action": "errors", "errors": {field: cut(problem, 500)}})
}

pub fn options(choices: &[Choice]) -> Vec<Value> {
    let fits =
        |(value, label): &&Choice| (1..=MAX_VALUE).contains(&length(value)) && !label.is_empty();
    choices
        .iter()
        .filter(fits)
        .take(MAX_OPTIONS)
        .map(option)
        .collect()
}

pub fn operator(view: &Value) -> Option<String> {
    selected(view, OPERATOR).or_else(|| Context::of(view).operator)
}

/// An error names the field at fault.
pub fn read(view: &Value) -> Result<SubscribeRequest, (&'static str, String)> {
    let operator = operator(view).ok_or((OPERATOR, "Choose an operator.".to_owned()))?;
    let (from, to) = (selected(view, FROM), selected(view, TO));
    if from.is_some() != to.is_some() {
        return Err((
            if from.is_some() { TO } else { FROM },
            "A ride needs both ends.".into(),
        ));
    }
    let when = SubscribeRequest::read_windows(state(view, WHEN)["value"].as_str().unwrap_or(""))
        .map_err(|why| (WHEN, why))?;
    let (routes, accessibility) = (
        all_selected(view, ROUTES),
        !all_selected(view, ELEVATORS).is_empty(),
    );
    Ok(SubscribeRequest {
        operator,
        routes,
        from,
        to,
        when,
        accessibility,
        ..SubscribeRequest::default()
    })
}

fn input(id: &str, label: &str, hint: &str, mut element: Value) -> Value {
    element["action_id"] = id.into();
    let (label, hint) = (plain_text(label), plain_text(hint));
    json!({"type": "input", "block_id": id, "label": label, "hint": hint, "optional": true, "element": element})
}

fn option((value, label): &Choice) -> Value {
    json!({"text": plain_text(&cut(label, MAX_LABEL)), "value": value})
}

fn state<'a>(view: &'a Value, field: &str) -> &'a Value {
    &view["state"]["values"][field][field]
}

fn selected(view: &Value, field: &str) -> Option<String> {
    text(&state(view, field)["selected_option"]["value"])
}

fn all_selected(view: &Value, field: &str) -> Vec<String> {
    let chosen = state(view, field)["selected_options"]
        .as_array()
        .into_iter()
        .flatten();
    chosen.filter_map(|option| text(&option["value"])).collect()
}
