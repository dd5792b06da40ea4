//! Hands each command to its handler.

use std::time::Duration;

use linewatch_actors::ports::StoreError;
use linewatch_core::conversation::Command;

use super::exchange::{Caller, Reply};
use super::{changes, incidents, level, questions, unsubscribe};
use crate::app::App;

pub const DATABASE_APOLOGY: &str =
    "I cannot reach my database just now. Please try again in a minute.";
const DATABASE_RETRY_PAUSE: Duration = Duration::from_secs(2);

/// Needs no database, so a chat app can look at the command before it decides how to answer.
pub fn parse(app: &App, typed: &str) -> Result<Command, String> {
    let config = app.config();
    let operators: Vec<_> = config
        .operators
        .iter()
        .map(|operator| (operator.id.as_str(), operator.name.as_str()))
        .collect();
    Command::parse(typed, &operators)
}

pub async fn answer(app: &App, caller: &Caller, typed: &str) -> Reply {
    match parse(app, typed) {
        Ok(command) => perform(app, caller, command).await,
        Err(why) => Reply::new(why),
    }
}

pub async fn perform(app: &App, caller: &Caller, command: Command) -> Reply {
    let answer = match command {
        Command::Help => Ok(questions::help(app, caller)),
        Command::Form => Ok(Reply::with_form(questions::examples(app, caller))),
        Command::Subscribe(request) => changes::subscribe(app, caller, *request).await,
        Command::List => questions::list(app, caller).await,
        Command::Unsubscribe(which) => unsubscribe::unsubscribe(app, caller, &which).await,
        Command::Status => questions::status(app, caller).await,
        Command::Pause(until) => changes::pause(app, caller, &until).await,
        Command::Resume => changes::resume(app, caller).await,
        Command::Language(language) => changes::language(app, caller, language).await,
        Command::Level(request) => level::level(app, caller, request).await,
        Command::Why(which) => incidents::why(app, caller, &which).await,
        Command::Mute(which) => incidents::mute(app, caller, &which).await,
        Command::Unmute(which) => incidents::unmute(app, caller, &which).await,
        Command::Operators(word) => Ok(questions::operators(app, &word)),
    };
    let reply = answer.unwrap_or_else(|error| {
        tracing::warn!(%error, "a chat command failed");
        Reply::new(DATABASE_APOLOGY)
    });
    if reply.change.is_some() {
        app.wake_notifier();
    }
    reply
}

/// Repeats a query for as long as the database is away. Slack and Teams say only once that the app
/// was removed, so deleting what we store about it must outlast an outage.
pub async fn wait_for_database<T>(
    query: impl AsyncFn() -> Result<T, StoreError>,
) -> Result<T, StoreError> {
    loop {
        match query().await {
            Err(StoreError::Unavailable(_) | StoreError::NoSchema(_)) => {
                tokio::time::sleep(DATABASE_RETRY_PAUSE).await;
            }
            outcome => return outcome,
        }
    }
}
