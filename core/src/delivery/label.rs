//! Names for a message, for the channels that let the sender choose them.

use jiff::tz::TimeZone;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_128;

use crate::commute::{Kind, Message, Placement, Posted, Subject, ThreadChange};
use crate::message;

/// Both ids are 32 hexadecimal digits, and are worked out anew for each attempt.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub kind: Kind,
    /// The same for every message about one incident.
    pub thread: String,
    /// The same for every attempt to tell the same news. Readers may drop a second message with
    /// it, so other news has another.
    pub id: String,
}

impl Label {
    pub fn of(message: &Message) -> Self {
        let news = Vec::from_iter(message.threads.iter().map(news_in));
        Self {
            kind: message.kind,
            thread: digest(&json!(message.incidents())),
            id: digest(&json!([news, occasion(message)])),
        }
    }

    /// For a message that belongs to no thread, such as a test.
    pub fn unique(random: u128) -> Self {
        let id = format!("{random:032x}");
        Self {
            kind: Kind::New,
            thread: id.clone(),
            id,
        }
    }
}

/// Makes a first message its thread's root before it is sent, so that a crash cannot part it from
/// those that follow. The root's `conversation` is the message's title.
pub(super) fn name_root(message: &mut Message) {
    let may_be_followed_up = matches!(
        message.subject,
        Subject::Incident { .. } | Subject::Briefing { .. } | Subject::Trip(_)
    );
    let [change] = message.threads.as_slice() else {
        return;
    };
    if !may_be_followed_up || message.placement != Placement::TopLevel {
        return;
    }
    match change.before.root.clone() {
        // An earlier attempt may have arrived.
        Some(root) => {
            let broadcast = true;
            message.placement = Placement::Reply { root, broadcast };
        }
        // After a briefing. If the incident came back, its mails would bear an all-clear's subject.
        None if message.kind == Kind::Cleared => {}
        None => {
            message.threads[0].after.root = Some(Posted {
                conversation: message::card(message).title,
                id: Label::of(message).id,
            });
        }
    }
}

/// What the reader is to learn, without the times that differ from one attempt to the next.
fn news_in(ThreadChange { before, after }: &ThreadChange) -> Value {
    let told = after.told.as_deref().map(|told| {
        let words = (&told.header, told.wording, &told.sentences);
        let reach = (&told.routes, &told.stations, told.last_end);
        let state = (told.effect, told.severity, told.cleared, &told.trip);
        json!([words, reach, state])
    });
    json!([before.incident, before.notified, told])
}

/// What tells a notice from the like of it on another day. Their threads keep no count.
fn occasion(message: &Message) -> Value {
    let change = message.threads.first();
    match &message.subject {
        Subject::Incident { .. } | Subject::Briefing { .. } | Subject::Trip(_) => Value::Null,
        Subject::Feed { failing_since, .. } => json!(failing_since),
        Subject::Report { outlook, .. } => {
            let due_at = change.and_then(|it| Some(it.after.told.as_ref()?.at));
            json!([due_at, outlook.verdict])
        }
        Subject::Held(held) => json!(held.since),
        Subject::Resumed(_) => json!(change.and_then(|it| Some(it.before.told.as_ref()?.at))),
        Subject::MissingNames { .. } | Subject::Timetable { .. } => {
            json!(TimeZone::UTC.to_datetime(message.at).date())
        }
    }
}

fn digest(value: &Value) -> String {
    format!("{:032x}", xxh3_128(value.to_string().as_bytes()))
}
