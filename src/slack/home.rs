//! The Home tab as Block Kit. Pure.

use linewatch_core::commute::MAX_SUBSCRIPTIONS;
use linewatch_core::conversation::{Form, Reply, Standing};
use serde_json::{Value, json};

use super::render::{self, EDIT, REMOVE, actions, section, sections};
use crate::channels::slack::{button, plain_text};

/// Of the tab's 100. The rest are for its heading, a reply and the last button.
const BLOCKS_FOR_COMMUTES: usize = 90;
/// A title, the buttons and a divider.
const BLOCKS_AROUND_STATUS: usize = 3;
const MOST_STATUS_SECTIONS: usize = 2;

/// `reply` answers a button that was pressed on the tab.
pub fn view(standings: &[Standing], reply: Option<&Reply>) -> Value {
    let divider = json!({"type": "divider"});
    let mut blocks = vec![json!({"type": "header", "text": plain_text("My commutes")})];
    if let Some(reply) = reply {
        blocks.extend(render::blocks(reply));
        blocks.push(divider.clone());
    }
    if standings.is_empty() {
        blocks.push(section(
            "You have none yet. Add one, and I will tell you about the disruptions that touch it.",
        ));
    }
    let blocks_each = BLOCKS_FOR_COMMUTES / standings.len().clamp(1, MAX_SUBSCRIPTIONS);
    let status_sections = (blocks_each - BLOCKS_AROUND_STATUS).min(MOST_STATUS_SECTIONS);
    for standing in standings.iter().take(MAX_SUBSCRIPTIONS) {
        blocks.push(section(&standing.description));
        let status = sections(&standing.lines.join("\n"));
        blocks.extend(status.into_iter().take(status_sections));
        blocks.push(actions(vec![
            button("Edit", EDIT, &standing.id),
            button("Remove", REMOVE, &standing.id),
        ]));
        blocks.push(divider.clone());
    }
    blocks.push(actions(vec![render::form_button(&Form::default())]));
    json!({"type": "home", "blocks": blocks})
}
