//! What arrived at one destination, in the same form for every channel.

use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::Value;

use super::alert::Alert;
use super::wait::eventually_some;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// A first message, or a briefing.
    New,
    Update,
    Cleared,
}

#[derive(Clone, Debug)]
pub struct Message {
    pub kind: Kind,
    /// Everything that the reader sees.
    pub text: String,
    /// Whether the real service would notify someone of a mention.
    pub pings: bool,
    /// The id that the service gave it or was given, if there is one.
    pub id: Option<String>,
    /// The request's body.
    pub payload: Value,
}

impl Message {
    /// A message for people, who can tell its kind only by its words.
    pub fn for_people(text: String, pings: bool, payload: Value) -> Self {
        let kind = if text.contains("no longer reports") {
            Kind::Cleared
        } else if text.contains("Update") {
            Kind::Update
        } else {
            Kind::New
        };
        Self {
            kind,
            text,
            pings,
            id: None,
            payload,
        }
    }

    /// An all-clear also quotes what else still stands, and is not about that.
    fn is_about(&self, header: &str) -> bool {
        let own_part = self.text.split("Still reported:").next();
        own_part.is_some_and(|text| text.contains(header))
    }
}

#[derive(Clone)]
pub struct Inbox(Arc<Contents>);

struct Contents {
    name: String,
    messages: Mutex<Vec<Message>>,
}

impl Inbox {
    pub fn new(name: &str) -> Self {
        Self(Arc::new(Contents {
            name: name.to_owned(),
            messages: Mutex::default(),
        }))
    }

    pub fn name(&self) -> &str {
        &self.0.name
    }

    pub fn push(&self, message: Message) {
        self.0.messages.lock().unwrap().push(message);
    }

    pub fn messages(&self) -> Vec<Message> {
        self.0.messages.lock().unwrap().clone()
    }

    /// Whether some message has all of `parts`.
    pub fn has(&self, parts: &[&str]) -> bool {
        let has_all = |message: &Message| parts.iter().all(|part| message.text.contains(part));
        self.messages().iter().any(has_all)
    }

    /// The kinds of all messages about any revision of `alert`, in order of arrival.
    pub fn story(&self, alert: &Alert) -> Vec<Kind> {
        let messages = self.messages();
        messages
            .iter()
            .filter(|message| message.is_about(&alert.subject))
            .map(|message| message.kind)
            .collect()
    }

    /// Waits for the first message of this kind that has the alert's header.
    #[track_caller]
    pub fn wait_for(&self, kind: Kind, alert: &Alert) -> Message {
        let _shown_on_failure = ShowOnPanic(self);
        eventually_some(
            &format!("{} has {kind:?} for {:?}", self.name(), alert.header),
            || {
                let messages = self.0.messages.lock().unwrap();
                messages
                    .iter()
                    .find(|message| message.kind == kind && message.is_about(&alert.header))
                    .cloned()
            },
        )
    }
}

struct ShowOnPanic<'a>(&'a Inbox);

impl Drop for ShowOnPanic<'_> {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!("---- {} has ----", self.0.name());
            for message in self.0.messages() {
                eprintln!("{:?}: {:?}", message.kind, message.text);
            }
        }
    }
}

/// Every object in `value`, itself included, parents before their children.
pub fn objects_in(value: &Value) -> Vec<&Value> {
    match value {
        Value::Object(fields) => std::iter::once(value)
            .chain(fields.values().flat_map(objects_in))
            .collect(),
        Value::Array(items) => items.iter().flat_map(objects_in).collect(),
        _ => Vec::new(),
    }
}
