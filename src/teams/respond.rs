//! Acts on a verified activity, after its request has been answered.

use std::sync::Arc;
use std::time::Duration;

use super::activity::{Activity, Event};
use super::form;
use crate::app::App;
use crate::channels::Next;
use crate::channels::teams::render_reply;
use crate::chat::{Command, DATABASE_APOLOGY, Reply};
use crate::store::{Origin, StoreError};

const SEND_ATTEMPTS: u32 = 4;
const LONGEST_WAIT: Duration = Duration::from_secs(60);
/// Teams tells of a removal only once, so that waits for the database for an hour.
const REMOVAL_ATTEMPTS: u32 = 720;
const REMOVAL_PAUSE: Duration = Duration::from_secs(5);

pub async fn respond(app: Arc<App>, activity: Activity) {
    let command = match &activity.event {
        Event::Typed(typed) => app.parse(typed),
        Event::Pressed(data) => form::command(data),
        Event::Installed => Ok(Command::Help),
        Event::Removed | Event::ChannelDeleted => return forget(&app, &activity).await,
        Event::Other => return,
    };
    let reply = match (admit(&app, &activity).await, command) {
        (Ok(false), _) => return tracing::debug!("ignored a repeated Teams request"),
        (Ok(true), Ok(command)) => app.perform(&activity.caller, command).await,
        (_, Ok(Command::Help)) => app.perform(&activity.caller, Command::Help).await,
        (_, Err(why)) => why.into(),
        (Err(error), Ok(_)) => {
            tracing::warn!(%error, "a Teams command failed");
            DATABASE_APOLOGY.to_owned().into()
        }
    };
    say(&app, &activity, &reply).await;
}

/// False for a retry. Hearing from a conversation also shows that whatever blocked the bot there is over.
async fn admit(app: &App, activity: &Activity) -> Result<bool, StoreError> {
    let is_first = is_first(app, activity).await?;
    if is_first {
        app.db.lift_suspension(&activity.caller.place.id).await?;
    }
    Ok(is_first)
}

async fn is_first(app: &App, activity: &Activity) -> Result<bool, StoreError> {
    match &activity.key {
        Some(key) => app.db.is_first_request(key).await,
        None => Ok(true),
    }
}

async fn forget(app: &App, activity: &Activity) {
    let place = &activity.caller.place;
    let delete = || async {
        match (&activity.event, &place.workspace) {
            (Event::Removed, Some(workspace)) => app.db.forget_workspace(workspace).await,
            _ => app
                .db
                .forget_destination(&place.id, Origin::Chat)
                .await
                .map(drop),
        }
    };
    // A late repeat must not delete what was added after a new install.
    let is_repeat = persist(|| is_first(app, activity)).await == Some(false);
    if !is_repeat && persist(delete).await.is_none() {
        tracing::error!(
            destination = place.id,
            "gave up deleting what is stored about a removed Teams conversation"
        );
    }
}

async fn persist<T, F: Future<Output = Result<T, StoreError>>>(
    attempt: impl Fn() -> F,
) -> Option<T> {
    for _ in 0..REMOVAL_ATTEMPTS {
        match attempt().await {
            Ok(outcome) => return Some(outcome),
            Err(_) => tokio::time::sleep(REMOVAL_PAUSE).await,
        }
    }
    None
}

async fn say(app: &App, activity: &Activity, reply: &Reply) {
    let (config, bot) = (app.config(), app.channels.teams());
    let Some(settings) = &config.teams else {
        return;
    };
    let form = if reply.offers_form {
        form::elements(&config, &activity.caller)
    } else {
        Vec::new()
    };
    let message = render_reply(&wording(activity, reply), form);
    for attempt in 1..=SEND_ATTEMPTS {
        let Err(error) = bot
            .say(
                settings,
                &activity.answer_in,
                &activity.service_url,
                &message,
            )
            .await
        else {
            return;
        };
        let pause = match error.next {
            Next::Wait(wait) if wait <= LONGEST_WAIT => Some(wait),
            Next::BackOff if !error.perhaps_arrived => Some(Duration::from_secs(1 << attempt)),
            _ => None,
        };
        match pause.filter(|_| attempt < SEND_ATTEMPTS) {
            Some(pause) => tokio::time::sleep(pause).await,
            None => return tracing::warn!(cause = error.cause, "cannot answer in Teams"),
        }
    }
}

/// Everyone in a channel sees the answer, so there its first line says who made the change.
fn wording(activity: &Activity, reply: &Reply) -> String {
    match reply
        .change
        .as_ref()
        .filter(|_| !activity.caller.is_personal)
    {
        Some(change) => {
            // The text opens with the same news, in as many lines.
            let notes = reply
                .text
                .lines()
                .skip(change.lines().count())
                .collect::<Vec<_>>()
                .join("\n");
            format!("{} {change}\n{notes}", activity.person)
        }
        None => reply.text.clone(),
    }
}
