//! The subscribe form: how it looks, and what was put in it. Pure.

use linewatch_core::conversation::SubscribeRequest;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::render::{cut, sections};
use crate::channels::slack::{length, non_empty, plain_text};
use crate::chat::Choice;

pub const CALLBACK: &str = "subscribe";

// A field's block and its element share one id, which is the subscription's key where there is one.
pub const OPERATOR: &str = "operator";
pub const ROUTES: &str = "routes";
const FROM: &str = "from";
const TO: &str = "to";
const WHEN: &str = "when";
const ELEVATORS: &str = "elevators";

// Slack's limits on a menu.
const MAX_OPTIONS: usize = 100;
const MAX_LABEL: usize = 75;
const MAX_VALUE: usize = 150;

const MAX_PROBLEM: usize = 500;

/// What the form remembers, in `private_metadata`.
#[derive(Default, Deserialize, Serialize)]
pub struct Metadata {
    /// A submission does not say where the form was opened.
    pub channel: Option<String>,
    /// A request for options may not say what the other fields hold.
    pub operator: Option<String>,
}

impl Metadata {
    pub fn of(view: &Value) -> Self {
        let json = view["private_metadata"].as_str().unwrap_or_default();
        serde_json::from_str(json).unwrap_or_default()
    }
}

/// Why the form was not accepted, and the field to show that under.
pub struct FieldError {
    field: &'static str,
    pub problem: String,
}

impl FieldError {
    fn new(field: &'static str, problem: impl Into<String>) -> Self {
        let problem = problem.into();
        Self { field, problem }
    }

    /// What is no field's fault, such as the limit on subscriptions, shows under the first.
    pub fn for_key(key: Option<&'static str>, problem: String) -> Self {
        let field = key.filter(|key| [ROUTES, FROM, TO, WHEN].contains(key));
        Self::new(field.unwrap_or(OPERATOR), problem)
    }
}

pub fn view(operators: &[Choice], mut metadata: Metadata) -> Value {
    if let [only] = operators {
        metadata.operator = Some(only.value.clone());
    }
    let routes = search_menu("multi_external_select");
    let stop = search_menu("external_select");
    let when = json!({
        "type": "plain_text_input",
        "max_length": 200,
        "placeholder": plain_text("weekdays 7:30-9:30"),
    });
    let checkbox = Choice::new("yes", "Tell me about elevators and escalators");
    let elevators = json!({"type": "checkboxes", "options": [option(&checkbox)]});
    let blocks = [
        operator_input(operators, metadata.operator.as_ref()),
        input(ROUTES, "Routes", "Leave it empty for every route.", &routes),
        input(
            FROM,
            "From",
            "Give both ends to hear only about that ride.",
            &stop,
        ),
        input(TO, "To", "Where you get off.", &stop),
        input(
            WHEN,
            "When",
            "In your own time zone. Leave it empty for any time.",
            &when,
        ),
        input(ELEVATORS, "Step-free access", "At your stops.", &elevators),
    ];
    let title = match metadata.channel {
        Some(_) => "Subscribe this channel",
        None => "Add a commute",
    };
    json!({
        "type": "modal",
        "callback_id": CALLBACK,
        "title": plain_text(title),
        "submit": plain_text("Subscribe"),
        "close": plain_text("Cancel"),
        "private_metadata": json!(metadata).to_string(),
        "blocks": blocks,
    })
}

fn operator_input(operators: &[Choice], chosen: Option<&String>) -> Value {
    let mut menu = if operators.len() <= MAX_OPTIONS {
        json!({"type": "static_select", "options": options(operators)})
    } else {
        search_menu("external_select")
    };
    if let Some(chosen) = operators.iter().find(|each| Some(&each.value) == chosen) {
        menu["initial_option"] = option(chosen);
    }
    let mut block = input(OPERATOR, "Operator", "Who runs your ride.", &menu);
    block["optional"] = false.into();
    block["dispatch_action"] = true.into();
    block
}

/// A menu whose options Slack asks us for as the person types.
fn search_menu(kind: &str) -> Value {
    json!({"type": kind, "min_query_length": 1, "placeholder": plain_text("Type a name")})
}

fn input(id: &str, label: &str, hint: &str, element: &Value) -> Value {
    let mut block = json!({
        "type": "input",
        "block_id": id,
        "label": plain_text(label),
        "hint": plain_text(hint),
        "optional": true,
        "element": element,
    });
    block["element"]["action_id"] = id.into();
    block
}

pub fn options(choices: &[Choice]) -> Vec<Value> {
    choices
        .iter()
        .filter(|choice| (1..=MAX_VALUE).contains(&length(&choice.value)))
        .filter(|choice| !choice.label.is_empty())
        .take(MAX_OPTIONS)
        .map(option)
        .collect()
}

fn option(choice: &Choice) -> Value {
    json!({"text": plain_text(&cut(&choice.label, MAX_LABEL)), "value": choice.value})
}

/// The answer that replaces the form with `text`.
pub fn confirmation(text: &str) -> Value {
    let view = json!({
        "type": "modal",
        "title": plain_text("Subscribed"),
        "close": plain_text("Done"),
        "blocks": sections(text),
    });
    json!({"response_action": "update", "view": view})
}

/// The answer that keeps the form open, with a problem under one field.
pub fn refusal(error: &FieldError) -> Value {
    let problem = cut(&error.problem, MAX_PROBLEM);
    json!({"response_action": "errors", "errors": {error.field: problem}})
}

pub fn read(view: &Value) -> Result<SubscribeRequest, FieldError> {
    let operator = operator(view).ok_or(FieldError::new(OPERATOR, "Choose an operator."))?;
    let from = selected(view, FROM);
    let to = selected(view, TO);
    if from.is_some() != to.is_some() {
        let missing = if from.is_none() { FROM } else { TO };
        return Err(FieldError::new(missing, "A ride needs both ends."));
    }
    let times = state(view, WHEN)["value"].as_str().unwrap_or_default();
    let when = SubscribeRequest::read_windows(times).map_err(|why| FieldError::new(WHEN, why))?;
    Ok(SubscribeRequest {
        operator,
        routes: all_selected(view, ROUTES),
        from,
        to,
        when,
        accessibility: !all_selected(view, ELEVATORS).is_empty(),
        ..SubscribeRequest::default()
    })
}

pub fn operator(view: &Value) -> Option<String> {
    selected(view, OPERATOR).or_else(|| Metadata::of(view).operator)
}

fn state<'a>(view: &'a Value, field: &str) -> &'a Value {
    &view["state"]["values"][field][field]
}

fn selected(view: &Value, field: &str) -> Option<String> {
    non_empty(&state(view, field)["selected_option"]["value"])
}

fn all_selected(view: &Value, field: &str) -> Vec<String> {
    let selected = state(view, field)["selected_options"].as_array();
    let options = selected.into_iter().flatten();
    options
        .filter_map(|option| non_empty(&option["value"]))
        .collect()
}
