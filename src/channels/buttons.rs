//! The buttons under an alert, in the Slack and Teams apps.

use linewatch_core::conversation::AlertButton;

/// The label, action and meaning of each button under an alert. A click sends the action back with
/// the incident's id, and old messages keep their buttons, so an action never changes.
pub const INCIDENT_BUTTONS: [(&str, &str, AlertButton); 4] = [
    ("Mute this", "mute", AlertButton::Mute),
    ("Not today", "not-today", AlertButton::NotToday),
    ("Fewer like this", "fewer", AlertButton::Fewer),
    ("Why this?", "why", AlertButton::Why),
];

pub fn alert_button(action: &str) -> Option<AlertButton> {
    let mut buttons = INCIDENT_BUTTONS.into_iter();
    buttons.find_map(|(_, own, button)| (own == action).then_some(button))
}
