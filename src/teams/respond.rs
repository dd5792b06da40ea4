//! Acts on a verified activity, after its request has been acknowledged.

use std::sync::Arc;
use std::time::Duration;

use linewatch_actors::ports::StoreError;
use linewatch_core::conversation::{Awaited, Input, Reply};
use linewatch_core::delivery::{Next, SendError};

use super::activity::{Activity, Event};
use super::form;
use crate::app::App;
use crate::channels::teams::render_reply;
use crate::chat::{self, DATABASE_APOLOGY};

const TYPING_IS_PUBLIC: &str = "Everyone here sees what you type. To keep your name apart from \
                                your ride, use this form or write to me directly.";
const UNKNOWN_BUTTON: &str = "I do not know that button. Say \"help\" to see what I can do.";
const SEND_ATTEMPTS: u32 = 4;
const LONGEST_RETRY_WAIT: Duration = Duration::from_secs(60);

pub async fn respond(app: Arc<App>, activity: Activity) {
    let input = match &activity.event {
        Event::Typed(typed) => Some(Input::Typed(typed.clone())),
        Event::Pressed(data) => form::input(data),
        Event::Installed => Some(Input::Typed("help".into())),
        Event::Removed(..) | Event::Restored(_) | Event::TeamGoneForGood | Event::Other => return,
    };
    let Some(reply) = answer(&app, &activity, input).await else {
        tracing::debug!("ignored a repeated Teams request");
        return;
    };
    let awaited = reply.awaited.clone();
    send_reply(&app, &activity, reply).await;
    // It may take minutes, so a shutdown does not wait for it. The reply's button still works.
    if let Some(awaited) = awaited {
        actix_rt::spawn(answer_when_loaded(app, activity, awaited));
    }
}

/// `None` for a retry.
async fn answer(app: &App, activity: &Activity, input: Option<Input>) -> Option<Reply> {
    let key = activity.key.as_deref();
    let caller = &activity.caller;
    match (input, accept(app, activity).await) {
        (_, Ok(false)) => None,
        (None, _) => {
            let is_first = chat::is_first_request(app, key).await;
            is_first.then(|| Reply::refusal(UNKNOWN_BUTTON))
        }
        (Some(input), Ok(true)) => chat::answer_once(app, caller, &input, key).await,
        (Some(input), Err(error)) => {
            tracing::warn!(%error, "a Teams command failed");
            let unaided = chat::answer_without_store(app, caller, &input);
            Some(unaided.unwrap_or_else(|| Reply::refusal(DATABASE_APOLOGY)))
        }
    }
}

async fn answer_when_loaded(app: Arc<App>, activity: Activity, mut awaited: Awaited) {
    while let Some(input) = chat::when_loaded(&app, awaited).await {
        let reply = chat::answer(&app, &activity.caller, &input).await;
        match reply.awaited {
            Some(next) => awaited = next,
            None if reply.is_expired => return,
            None => return send_reply(&app, &activity, reply).await,
        }
    }
}

/// False for a retry. A new request shows that the bot is no longer blocked in its conversation,
/// so alerts there start again.
async fn accept(app: &App, activity: &Activity) -> Result<bool, StoreError> {
    if let Some(key) = &activity.key
        && app.db.has_seen_request(key).await?
    {
        return Ok(false);
    }
    let place = &activity.caller.destination;
    app.db.note_heard_from(place, activity.at).await?;
    Ok(true)
}

async fn send_reply(app: &App, activity: &Activity, mut reply: Reply) {
    let config = app.config();
    let Some(settings) = &config.teams else {
        return;
    };
    // Everyone in a channel sees the answer, so there it is also the announcement.
    if !activity.caller.speaker.is_personal {
        if let Some(change) = &reply.change {
            let who = if reply.is_anonymous {
                "Someone"
            } else {
                &activity.sender_name
            };
            reply.main = format!("{who} {change}");
        }
        reply
            .notes
            .extend(reply.form.is_some().then(|| TYPING_IS_PUBLIC.to_owned()));
    }
    let elements = form::elements(&reply, &config);
    let message = render_reply(&reply.text(), elements);

    let bot = app.channels.teams();
    for attempt in 1..=SEND_ATTEMPTS {
        let sent = bot.reply(
            settings,
            &activity.answer_in,
            &activity.service_url,
            &message,
        );
        let Err(error) = sent.await else {
            return;
        };
        let Some(pause) = pause_before_retry(&error, attempt) else {
            tracing::warn!(cause = error.cause, "cannot answer in Teams");
            return;
        };
        tokio::time::sleep(pause).await;
    }
}

fn pause_before_retry(error: &SendError, attempt: u32) -> Option<Duration> {
    match error.next {
        _ if attempt == SEND_ATTEMPTS => None,
        Next::Wait(wait) if wait <= LONGEST_RETRY_WAIT => Some(wait),
        Next::BackOff if !error.perhaps_arrived => Some(Duration::from_secs(1 << attempt)),
        _ => None,
    }
}
