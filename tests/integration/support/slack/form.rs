//! A modal that a person fills in. Fields and choices are found by the words that they show.

use serde_json::{Value, json};

use super::Person;
use crate::support::block_kit::{self, shown};
use crate::support::wait::{eventually, eventually_some};

pub struct Form<'a> {
    person: Person<'a>,
    /// Slack's `state.values`.
    values: Value,
}

impl<'a> Person<'a> {
    /// Presses a button in the open modal, and returns the words that replace it.
    #[track_caller]
    pub fn press_in_modal(&self, label: &str) -> String {
        let modal = || self.user(|user| user.modal.clone());
        let before = modal().expect("the modal should be open");
        self.act_in_view(&before, self.action(&before, label));
        let after = eventually_some("the modal is updated", || {
            modal().filter(|now| now["hash"] != before["hash"])
        });
        shown(&after)
    }

    /// Waits until a form is open.
    #[track_caller]
    pub fn form(&self) -> Form<'a> {
        eventually("a form is open", || {
            self.user(|user| user.modal.iter().any(|it| it["submit"].is_object()))
        });
        Form {
            person: self.clone(),
            values: json!({}),
        }
    }
}

impl Form<'_> {
    /// What a menu offers once this is typed in it.
    #[track_caller]
    pub fn suggestions(&self, label: &str, typed: &str) -> Vec<String> {
        self.options(label, typed).iter().map(shown).collect()
    }

    /// Types in a menu and takes the first option that has those words.
    #[track_caller]
    pub fn choose(&mut self, label: &str, typed: &str) {
        let options = self.options(label, typed);
        let option = options.iter().find(|option| shown(option).contains(typed));
        let option =
            option.unwrap_or_else(|| panic!("{label} does not offer {typed:?}: {options:?}"));
        match self.field(label)["element"]["type"].as_str().unwrap() {
            kind if kind.starts_with("multi_") || kind == "checkboxes" => {
                self.set(label, "selected_options", json!([option]))
            }
            _ => self.set(label, "selected_option", option.clone()),
        }
    }

    #[track_caller]
    pub fn fill(&mut self, label: &str, text: &str) {
        let is_time = self.field(label)["element"]["type"] == "timepicker";
        self.set(
            label,
            if is_time { "selected_time" } else { "value" },
            json!(text),
        );
    }

    /// An error is the label of the field that it is shown under, and its words.
    #[track_caller]
    pub fn submit(&self) -> Result<(), (String, String)> {
        let mut submission = self.person.interaction("view_submission");
        submission["view"] = self.view();
        submission["view"]["app_installed_team_id"] = json!(self.person.team);
        if let Some(own) = &self.person.own_team {
            submission["team"]["id"] = json!(own);
            submission["user"]["team_id"] = json!(own);
        }
        let answer = self.person.transport.deliver("interactive", &submission);
        let next = match answer["response_action"].as_str() {
            Some("errors") => {
                let (block_id, words) =
                    answer["errors"].as_object().unwrap().iter().next().unwrap();
                let field =
                    inputs(&submission["view"]).find(|block| block["block_id"] == **block_id);
                let field = field.expect("an error should name an input block");
                return Err((shown(&field["label"]), words.as_str().unwrap().to_owned()));
            }
            Some("update" | "push") => {
                let mut view = answer["view"].clone();
                block_kit::check_view(&view, "modal").unwrap();
                view["id"] = submission["view"]["id"].clone();
                Some(view)
            }
            _ => None,
        };
        self.person.user(|user| user.modal = next);
        Ok(())
    }

    /// What the field's menu or text box holds.
    #[track_caller]
    pub fn value(&self, label: &str) -> String {
        let field = self.field(label);
        let (block_id, action_id) = ids(&field);
        self.view()["state"]["values"][block_id][action_id].to_string()
    }

    #[track_caller]
    fn options(&self, label: &str, typed: &str) -> Vec<Value> {
        let field = self.field(label);
        if let Some(listed) = field["element"]["options"].as_array() {
            return listed.clone();
        }
        let mut request = self.person.interaction("block_suggestion");
        request.as_object_mut().unwrap().remove("trigger_id");
        request["action_id"] = field["element"]["action_id"].clone();
        request["block_id"] = field["block_id"].clone();
        request["value"] = json!(typed);
        // Slack does not promise the state of other fields here.
        request["view"] = self.view();
        request["view"]["state"] = json!({"values": {}});
        request["container"] = json!({"type": "view", "view_id": request["view"]["id"]});
        // A busy app offers nothing, and the person types it again.
        eventually_some(&format!("{label} offers something for {typed:?}"), || {
            let answer = self.person.transport.deliver("interactive", &request);
            block_kit::check_options(&answer["options"], 0, 100).unwrap();
            answer["options"]
                .as_array()
                .filter(|options| !options.is_empty())
                .cloned()
        })
    }

    #[track_caller]
    fn set(&mut self, label: &str, key: &str, value: Value) {
        let field = self.field(label);
        let (block_id, action_id) = ids(&field);
        let mut entry = json!({"type": field["element"]["type"], key: value});
        self.values[block_id][action_id] = entry.clone();
        if field["dispatch_action"] == true {
            entry["block_id"] = json!(block_id);
            entry["action_id"] = json!(action_id);
            let view = self.view();
            self.person.act_in_view(&view, entry);
            eventually("the modal is updated", || {
                self.view()["hash"] != view["hash"]
            });
        }
    }

    #[track_caller]
    fn field(&self, label: &str) -> Value {
        let view = self.view();
        let found = inputs(&view).find(|block| shown(&block["label"]).contains(label));
        found
            .unwrap_or_else(|| panic!("there is no {label:?} field in {view}"))
            .clone()
    }

    /// The open view, with what was entered in each field, or else its initial value.
    fn view(&self) -> Value {
        let mut view = self
            .person
            .user(|user| user.modal.clone())
            .expect("the modal should be open");
        let mut values = json!({});
        for field in inputs(&view) {
            let (block_id, action_id) = ids(field);
            let element = &field["element"];
            let initial = match element["type"].as_str().unwrap() {
                "plain_text_input" => json!({"value": element["initial_value"]}),
                "timepicker" => json!({"selected_time": element["initial_time"]}),
                "static_select" | "external_select" | "radio_buttons" => {
                    json!({"selected_option": element["initial_option"]})
                }
                _ => {
                    let options = element.get("initial_options").cloned();
                    json!({"selected_options": options.unwrap_or(json!([]))})
                }
            };
            values[block_id][action_id] = self.values[block_id]
                .get(action_id)
                .cloned()
                .unwrap_or(initial);
            values[block_id][action_id]["type"] = element["type"].clone();
        }
        view["state"] = json!({"values": values});
        view["team_id"] = json!(self.person.team);
        view
    }
}

fn inputs(view: &Value) -> impl Iterator<Item = &Value> {
    view["blocks"]
        .as_array()
        .into_iter()
        .flatten()
        .filter(|block| block["type"] == "input")
}

fn ids(field: &Value) -> (&str, &str) {
    (
        field["block_id"].as_str().unwrap(),
        field["element"]["action_id"].as_str().unwrap(),
    )
}
