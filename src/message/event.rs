//! The JSON body that a `webhook` destination gets.

use serde_json::{Value, json};

use crate::commute::{Kind, Message, Story, Subject};
use crate::transit::text;

/// Standard Webhooks advises bodies under 20 kB. These many bytes of each part keep to that.
const TEXT_BYTES: usize = 6000;
const LIST_BYTES: usize = 3000;

pub fn event(message: &Message) -> String {
    let kind = match message.kind {
        Kind::New | Kind::Briefing => "incident.new",
        Kind::Update | Kind::Edit => "incident.updated",
        Kind::Reminder => "incident.reminder",
        Kind::Cleared => "incident.cleared",
        Kind::FeedDown => "feed.down",
        Kind::FeedRecovered => "feed.recovered",
    };
    let data = match &message.subject {
        Subject::Incident { story, .. } => incident(story),
        Subject::Briefing { stories, .. } => stories.iter().map(incident).collect(),
        Subject::Feed { operator, failing_since, .. } => json!({"operator": operator, "failing_since": failing_since}),
    };
    json!({"type": kind, "timestamp": message.at, "data": data}).to_string()
}

fn incident(story: &Story) -> Value {
    json!({
        "operator": story.operator,
        "incident": story.incident,
        "revision": story.revision,
        "header": text::shorten(&story.header, 500),
        "description": story.description.as_deref().map(within_bytes),
        "also": story.also.iter().take(3).map(|header| text::shorten(header, 200)).collect::<Vec<_>>(),
        "url": story.url,
        "effect": story.effect,
        "severity": story.severity,
        "routes": leading(story.routes.iter().map(|(id, _)| id), LIST_BYTES),
        "route_names": leading(story.routes.iter().map(|(_, name)| name), LIST_BYTES / 3),
        "stops": leading(story.stops.iter().map(|(id, _)| id), LIST_BYTES / 2),
        "start": story.impact.and_then(|impact| impact.start),
        "end": story.impact.and_then(|impact| impact.end),
        "ending": story.ending,
    })
}

fn within_bytes(description: &str) -> String {
    text::shorten(description, description.char_indices().take_while(|(at, _)| *at < TEXT_BYTES).count())
}

fn leading<'a>(items: impl Iterator<Item = &'a String>, mut bytes: usize) -> Vec<&'a String> {
    items.take_while(|item| bytes.checked_sub(item.len() + 3).inspect(|left| bytes = *left).is_some()).collect()
}
