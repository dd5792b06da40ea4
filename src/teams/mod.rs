//! The Teams bot's inbound side.

mod activity;
mod form;
mod http;
mod keys;
mod respond;
mod verify;

use std::sync::Arc;

use serde_json::{Value, json};

pub use http::routes;
pub use keys::Keys;

use crate::app::App;
use activity::Event;

/// Each reason is ours, and repeats nothing from the request.
#[derive(Debug)]
pub enum Refusal {
    NotSetUp,
    NoKeys,
    Unproven(&'static str),
    Forbidden(&'static str),
    Malformed(&'static str),
}

/// Verifies a request and starts on it, without waiting for the database. Returns the body of the answer, if any.
pub async fn receive(
    app: &Arc<App>,
    keys: &Keys,
    authorization: Option<&str>,
    body: &[u8],
) -> Result<Option<Value>, Refusal> {
    let config = app.config();
    let settings = config.teams.as_ref().ok_or(Refusal::NotSetUp)?;
    let activity = verify::verify(&app.client, keys, settings, authorization, body).await?;
    // Teams may read markup in this, so the real answer follows as a card.
    let receipt = (activity.is_invoke && activity.event != Event::Other)
        .then(|| json!({"statusCode": 200, "type": "application/vnd.microsoft.activity.message", "value": "Got it."}));
    app.tasks.spawn(respond::respond(app.clone(), activity));
    Ok(receipt)
}
