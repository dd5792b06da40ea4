//! The form for a commute: how it looks, and what was put in it. Pure.

use linewatch_core::commute::Level;
use linewatch_core::conversation::{Form, Reply};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::render::{self, cut};
use crate::channels::slack::{length, non_empty, plain_text};
use crate::chat::{self, Choice};

pub const CALLBACK: &str = "subscribe";

// A field's block and its element share one id, which is its name in `Form` but for the last.
pub const OPERATOR: &str = "operator";
pub const ROUTES: &str = "routes";
const FROM: &str = "from";
const VIA: &str = "via";
const TO: &str = "to";
const WHEN: &str = "when";
const BACK: &str = "back";
const SKIP: &str = "skip";
const LEVEL: &str = "level";
const LATE: &str = "late";
const NAME: &str = "name";
const LANGUAGE: &str = "language";
const TIMEZONE: &str = "timezone";
const ELEVATORS: &str = "elevators";
const FIELDS: [&str; 14] = [
    OPERATOR, ROUTES, FROM, VIA, TO, WHEN, BACK, SKIP, LEVEL, LATE, NAME, LANGUAGE, TIMEZONE,
    ELEVATORS,
];

// Slack's limits on a menu.
const MAX_OPTIONS: usize = 100;
const MAX_LABEL: usize = 75;
const MAX_VALUE: usize = 150;

const MAX_TYPED: usize = 3_000;
const MAX_PROBLEM: usize = 500;

/// What the form remembers, in `private_metadata`.
#[derive(Default, Deserialize, Serialize)]
pub struct Metadata {
    /// A submission does not say where the form was opened.
    pub channel: Option<String>,
    /// A request for options may not say what the other fields hold.
    pub operator: Option<String>,
    /// The id of the commute that is being edited.
    pub replaces: Option<String>,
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
    /// What is no field's fault, such as the limit on subscriptions, shows under the first.
    pub fn for_key(key: Option<&'static str>, problem: String) -> Self {
        let field = match key {
            Some("accessibility") => ELEVATORS,
            Some(key) if FIELDS.contains(&key) => key,
            _ => OPERATOR,
        };
        Self { field, problem }
    }
}

pub fn view(operators: &[Choice], form: &Form, channel: Option<String>) -> Value {
    let operator = match operators {
        [only] if form.operator.is_empty() => Some(only),
        _ => operators.iter().find(|each| each.value == form.operator),
    };
    let (title, submit) = match (&form.replaces, &channel) {
        (Some(_), _) => ("Edit a commute", "Save"),
        (None, Some(_)) => ("Subscribe this channel", "Subscribe"),
        (None, None) => ("Add a commute", "Subscribe"),
    };
    let metadata = Metadata {
        channel,
        operator: operator.map(|it| it.value.clone()),
        replaces: form.replaces.as_ref().map(|id| cut(id, MAX_VALUE)),
    };
    let mut blocks = vec![operator_input(operators, operator)];
    blocks.extend(ride_inputs(form));
    blocks.extend(time_inputs(form));
    blocks.extend(preference_inputs(form));
    json!({
        "type": "modal",
        "callback_id": CALLBACK,
        "title": plain_text(title),
        "submit": plain_text(submit),
        "close": plain_text("Cancel"),
        "private_metadata": json!(metadata).to_string(),
        "blocks": blocks,
    })
}

fn ride_inputs(form: &Form) -> [Value; 4] {
    let routes = menu_of_several(&form.routes);
    let from = menu_of_one(&form.from);
    let to = menu_of_one(&form.to);
    let via = menu_of_several(&form.via);
    [
        input(ROUTES, "Routes", "Leave it empty for every route.", &routes),
        input(FROM, "From", "Give both ends to follow one ride.", &from),
        input(TO, "To", "Where you get off.", &to),
        input(VIA, "Change at", "Leave it empty to have it found.", &via),
    ]
}

fn time_inputs(form: &Form) -> [Value; 4] {
    let when = text_box(&form.when, "weekdays 7:30-9:30");
    let back = text_box(&form.back, "5-6pm");
    let skip = text_box(&form.skip, "holidays");
    let zone = text_box(&form.timezone, "Europe/Paris");
    [
        input(WHEN, "When", "Leave it empty for any time.", &when),
        input(BACK, "Back", "When you ride the other way.", &back),
        input(SKIP, "Days off", "Dates, or holidays.", &skip),
        input(TIMEZONE, "Time zone", "If not the operator's.", &zone),
    ]
}

fn preference_inputs(form: &Form) -> [Value; 5] {
    let levels = Level::ALL.map(chat::level_choice);
    let mut level = json!({"type": "static_select", "options": options(&levels)});
    if let Some(chosen) = form.level {
        level["initial_option"] = option(&chat::level_choice(chosen));
    }
    let checkbox = option(&Choice::new(
        "yes",
        "Tell me about elevators and escalators",
    ));
    let mut elevators = json!({"type": "checkboxes", "options": [checkbox]});
    if form.accessibility {
        elevators["initial_options"] = json!([checkbox]);
    }
    let late = text_box(&form.late, "10m");
    let language = text_box(&form.language, "fr");
    let name = text_box(&form.name, "work");
    [
        input(LEVEL, "How much", "What is worth a message.", &level),
        input(
            LATE,
            "Late train",
            "Tell me if I lose this much, or off.",
            &late,
        ),
        input(ELEVATORS, "Step-free access", "At your stops.", &elevators),
        input(LANGUAGE, "Language", "If the operator has it.", &language),
        input(NAME, "Name", "To tell it from other commutes.", &name),
    ]
}

fn operator_input(operators: &[Choice], chosen: Option<&Choice>) -> Value {
    let mut menu = if operators.len() <= MAX_OPTIONS {
        json!({"type": "static_select", "options": options(operators)})
    } else {
        search_menu("external_select")
    };
    if let Some(chosen) = chosen {
        menu["initial_option"] = option(chosen);
    }
    let mut block = input(OPERATOR, "Operator", "Who runs your ride.", &menu);
    block["optional"] = false.into();
    block["dispatch_action"] = true.into();
    block
}

fn menu_of_one(chosen: &str) -> Value {
    let mut menu = search_menu("external_select");
    if !chosen.is_empty() {
        menu["initial_option"] = option_as_typed(chosen);
    }
    menu
}

fn menu_of_several(chosen: &[String]) -> Value {
    let mut menu = search_menu("multi_external_select");
    let names = chosen.iter().filter(|name| !name.is_empty());
    let options = Vec::from_iter(names.take(MAX_OPTIONS).map(|it| option_as_typed(it)));
    if !options.is_empty() {
        menu["initial_options"] = options.into();
    }
    menu
}

fn option_as_typed(name: &str) -> Value {
    option(&Choice::new(&cut(name, MAX_VALUE), name))
}

fn text_box(typed: &str, example: &str) -> Value {
    let mut element = json!({"type": "plain_text_input", "placeholder": plain_text(example)});
    if !typed.is_empty() {
        element["initial_value"] = cut(typed, MAX_TYPED).into();
    }
    element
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

/// What takes the form's place. It remembers the channel, for its buttons.
pub fn reply_view(reply: &Reply, channel: Option<String>) -> Value {
    let title = match channel {
        Some(_) => "This channel's commute",
        None => "Your commute",
    };
    let metadata = Metadata {
        channel,
        ..Metadata::default()
    };
    json!({
        "type": "modal",
        "title": plain_text(title),
        "close": plain_text("Done"),
        "private_metadata": json!(metadata).to_string(),
        "blocks": render::blocks(reply),
    })
}

/// The answer that keeps the form open, with a problem under one field.
pub fn refusal(error: &FieldError) -> Value {
    let problem = cut(&error.problem, MAX_PROBLEM);
    json!({"response_action": "errors", "errors": {error.field: problem}})
}

pub fn read(view: &Value) -> Form {
    let typed = |field| non_empty(&state(view, field)["value"]).unwrap_or_default();
    let level = selected(view, LEVEL).unwrap_or_default();
    Form {
        replaces: Metadata::of(view).replaces,
        name: typed(NAME),
        operator: operator(view).unwrap_or_default(),
        routes: all_selected(view, ROUTES),
        from: selected(view, FROM).unwrap_or_default(),
        via: all_selected(view, VIA),
        to: selected(view, TO).unwrap_or_default(),
        when: typed(WHEN),
        back: typed(BACK),
        skip: typed(SKIP),
        level: Level::ALL.into_iter().find(|each| each.name() == level),
        late: typed(LATE),
        language: typed(LANGUAGE),
        timezone: typed(TIMEZONE),
        accessibility: !all_selected(view, ELEVATORS).is_empty(),
    }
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
