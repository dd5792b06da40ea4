//! A commute as the fields of a form. Slack and Teams draw it, and send it back.

use serde::{Deserialize, Serialize};

use crate::commute::Level;

/// Each text is as a person would type it, and may be blank.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Form {
    /// The id of the commute that it changes.
    pub replaces: Option<String>,
    pub name: String,
    /// An id. A ride may go on with other operators.
    pub operator: String,
    pub routes: Vec<String>,
    pub from: String,
    /// Where they change. With none, the changes are found.
    pub via: Vec<String>,
    pub to: String,
    pub when: String,
    pub back: String,
    pub skip: String,
    pub level: Option<Level>,
    /// Such as "5m" or "off".
    pub late: String,
    pub language: String,
    pub timezone: String,
    pub accessibility: bool,
}
