//! The buttons and the form under a reply, and what a card sends back. Pure.

use linewatch_core::commute::Level;
use linewatch_core::conversation::{Button, Form, Input, Reply};
use linewatch_core::transit::text;
use serde_json::{Value, json};

use crate::channels::alert_button;
use crate::channels::teams::button;
use crate::chat;
use crate::config::Config;

// The verbs of buttons.
const SUBSCRIBE: &str = "subscribe";
const REPLY: &str = "reply";

/// More would make the card too large, so then the operator is typed.
const MAX_CHOICES: usize = 60;
const MAX_LABEL_CHARS: usize = 60;
const MAX_BUTTONS: usize = 12;
/// Teams shows no more in one set.
const BUTTONS_IN_A_SET: usize = 6;
const MAX_FIELD_CHARS: usize = 300;
/// Enough for all the days off that a commute can have.
const MAX_SKIP_CHARS: usize = 2_500;
/// Stops have commas in their names.
const BETWEEN_STOPS: char = ';';

pub fn elements(reply: &Reply, config: &Config) -> Vec<Value> {
    let buttons = Vec::from_iter(reply.buttons().take(MAX_BUTTONS).map(reply_button));
    let mut elements = Vec::from_iter(buttons.chunks(BUTTONS_IN_A_SET).map(action_set));
    let links = Vec::from_iter(reply.links().map(
        |(label, url)| json!({"type": "Action.OpenUrl", "title": button_label(label), "url": url}),
    ));
    elements.extend(links.chunks(BUTTONS_IN_A_SET).map(action_set));
    if let Some(form) = &reply.form
        && let Some(operator) = operator_field(config, &form.operator)
    {
        elements.push(operator);
        elements.extend(fields(form));
    }
    elements
}

fn reply_button(choice: &Button) -> Value {
    button(
        &button_label(&choice.label),
        REPLY,
        json!({"answer": choice.value}),
    )
}

fn button_label(label: &str) -> String {
    let label = text::shorten(label, MAX_LABEL_CHARS);
    // Teams would read these as a link or a date.
    label.replace("](", "] (").replace('{', "{\u{200b}")
}

fn action_set(buttons: &[Value]) -> Value {
    json!({"type": "ActionSet", "actions": buttons})
}

fn fields(form: &Form) -> Vec<Value> {
    let routes = form.routes.join(", ");
    let via = form.via.join(&format!("{BETWEEN_STOPS} "));
    let texts = [
        ("routes", "Routes", "With commas, or blank for all", &routes),
        ("from", "From", "A stop, for just one ride", &form.from),
        ("to", "To", "A stop", &form.to),
        ("via", "Change at", "Blank to have it found", &via),
        ("when", "When", "weekdays 7:30-9:30, or blank", &form.when),
        ("back", "Back", "5-6pm", &form.back),
        ("skip", "Days off", "Dates, or holidays", &form.skip),
        (
            "timezone",
            "Time zone",
            "Blank for the operator's",
            &form.timezone,
        ),
        (
            "late",
            "Late train",
            "Tell me if I lose this much: 10m, or off",
            &form.late,
        ),
        ("language", "Language", "Such as fr", &form.language),
        ("name", "Name", "Such as work", &form.name),
    ];
    let texts = texts.map(|(id, label, hint, value)| text_field(id, label, hint, value));
    let mut fields = Vec::from(texts);
    fields.push(level_field(form.level));
    fields.push(json!({
        "type": "Input.Toggle",
        "id": "accessibility",
        "title": "Also elevators and escalators",
        "value": form.accessibility.to_string(),
    }));
    let submit = match &form.replaces {
        Some(id) => button("Save", SUBSCRIBE, json!({"replaces": id})),
        None => button("Subscribe", SUBSCRIBE, json!({})),
    };
    fields.push(action_set(&[submit]));
    fields
}

/// None if there are no operators.
fn operator_field(config: &Config, chosen: &str) -> Option<Value> {
    if config.catalog.on_demand || config.operators.len() > MAX_CHOICES {
        let hint = "Its id; say \"operators CITY\" to find it";
        return Some(text_field("operator", "Operator", hint, chosen));
    }
    let first = config.operators.first()?;
    let choices: Vec<Value> = config
        .operators
        .iter()
        .map(|each| json!({"title": text::shorten(&each.name, MAX_LABEL_CHARS), "value": each.id}))
        .collect();
    Some(json!({
        "type": "Input.ChoiceSet",
        "id": "operator",
        "label": "Operator",
        "value": config.operator(chosen).unwrap_or(first).id,
        "choices": choices,
    }))
}

fn level_field(chosen: Option<Level>) -> Value {
    let choices = Level::ALL.map(chat::level_choice);
    let mut field = json!({
        "type": "Input.ChoiceSet",
        "id": "level",
        "label": "How much",
        "choices": choices.map(|choice| json!({"title": choice.label, "value": choice.value})),
    });
    if let Some(level) = chosen {
        field["value"] = level.name().into();
    }
    field
}

fn text_field(id: &str, label: &str, hint: &str, value: &str) -> Value {
    let mut field = json!({
        "type": "Input.Text",
        "id": id,
        "label": label,
        "placeholder": hint,
        "maxLength": max_chars(id),
    });
    if !value.is_empty() {
        field["value"] = text::shorten(value, max_chars(id)).into();
    }
    field
}

fn max_chars(id: &str) -> usize {
    match id {
        "skip" => MAX_SKIP_CHARS,
        _ => MAX_FIELD_CHARS,
    }
}

/// What a pressed button stands for. `None` if it is none of ours.
pub fn input(data: &Value) -> Option<Input> {
    Some(match data["verb"].as_str()? {
        SUBSCRIBE => Input::Submitted(Box::new(read(data))),
        REPLY => Input::Pressed(field(data, "answer")?),
        verb => Input::OnAlert(alert_button(verb)?, field(data, "incident")?),
    })
}

fn read(data: &Value) -> Form {
    let typed = |id| field(data, id).unwrap_or_default();
    let level = typed("level");
    Form {
        replaces: field(data, "replaces"),
        name: typed("name"),
        operator: typed("operator"),
        routes: list(&typed("routes"), ','),
        from: typed("from"),
        via: list(&typed("via"), BETWEEN_STOPS),
        to: typed("to"),
        when: typed("when"),
        back: typed("back"),
        skip: typed("skip"),
        level: Level::ALL.into_iter().find(|each| each.name() == level),
        late: typed("late"),
        language: typed("language"),
        timezone: typed("timezone"),
        accessibility: data["accessibility"] == "true",
    }
}

fn list(typed: &str, separator: char) -> Vec<String> {
    let items = typed.split(separator).map(str::trim);
    Vec::from_iter(items.filter(|item| !item.is_empty()).map(str::to_owned))
}

/// What was typed in a field, unless it is blank.
fn field(data: &Value, id: &str) -> Option<String> {
    let typed = text::shorten(data[id].as_str()?, max_chars(id));
    let typed = typed.replace(char::is_control, " ").trim().to_owned();
    (!typed.is_empty()).then_some(typed)
}
