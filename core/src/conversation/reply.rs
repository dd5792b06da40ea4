//! What comes in from a person, and what goes back.

use super::form::Form;
use super::session::Session;
use crate::commute::{Leg, Subscription, Verdict};

#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    Typed(String),
    /// A button under a reply, by the value that the reply gave it.
    Pressed(String),
    /// A button under an alert, and the alert's incident.
    OnAlert(AlertButton, String),
    Submitted(Box<Form>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlertButton {
    Mute,
    NotToday,
    Fewer,
    Why,
}

/// The reply, and all that the caller must store or do before it sends that.
#[derive(Clone, Debug, Default)]
pub struct Turn {
    pub reply: Reply,
    pub session: Session,
    /// The whole list, if it has changed.
    pub commutes: Option<Vec<Subscription>>,
    pub mute: Option<Mute>,
    pub errand: Option<Errand>,
}

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Mute {
    pub incident: String,
    pub is_muted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Errand {
    SendTest,
    /// Delete all that is stored about the person.
    Forget,
    /// Send again, if sending here has failed and stopped.
    Resume,
}

/// Plain text. It may hold feed text and what the person typed, so it must not be read as markup.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    /// The answer itself.
    pub main: String,
    /// Cautions and hints, which follow on lines of their own.
    pub notes: Vec<String>,
    pub is_refusal: bool,
    /// For a refused form, the field to correct, such as "routes".
    pub key_at_fault: Option<&'static str>,
    pub verdict: Option<Verdict>,
    /// What was asked about, where a page can show it.
    pub pages: Vec<RidePage>,
    /// The buttons of a question. Typing a label presses its button.
    pub choices: Vec<Button>,
    /// Takes the change back.
    pub undo: Option<Button>,
    /// What the speaker changed, in words that follow their name, to be announced in a channel.
    pub change: Option<String>,
    /// The change shows where or when somebody travels, so it is announced without their name.
    pub is_anonymous: bool,
    /// The form to offer, filled in as far as it was understood.
    pub form: Option<Form>,
    /// The form is all that was asked for.
    pub opens_form: bool,
    /// The real answer is to follow.
    pub awaited: Option<Awaited>,
    /// It answers a button of a question that is no longer open.
    pub is_expired: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RidePage {
    pub label: String,
    pub leg: Leg,
    /// The caller fills it in, if the pages have a public URL.
    pub url: Option<String>,
}

/// Once the operator is no longer starting, the caller presses the button, and sends that reply.
#[derive(Clone, Debug, PartialEq)]
pub struct Awaited {
    pub operator: String,
    pub button: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Button {
    pub label: String,
    pub value: String,
}

impl Reply {
    pub fn new(main: impl Into<String>) -> Self {
        Self {
            main: main.into(),
            ..Self::default()
        }
    }

    pub fn refusal(main: impl Into<String>) -> Self {
        Self {
            is_refusal: true,
            ..Self::new(main)
        }
    }

    pub(super) fn with_form(main: impl Into<String>) -> Self {
        Self {
            form: Some(Form::default()),
            ..Self::new(main)
        }
    }

    /// The answer and its notes.
    pub fn text(&self) -> String {
        let mut lines = vec![self.main.clone()];
        lines.extend_from_slice(&self.notes);
        lines.join("\n")
    }

    /// The label and the URL of each page that has one.
    pub fn links(&self) -> impl Iterator<Item = (&str, &str)> {
        let pages = self.pages.iter();
        pages.filter_map(|page| Some((page.label.as_str(), page.url.as_deref()?)))
    }

    pub fn buttons(&self) -> impl Iterator<Item = &Button> {
        self.choices.iter().chain(&self.undo)
    }
}
