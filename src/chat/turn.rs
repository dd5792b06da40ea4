//! One turn: reads what is stored, asks the conversation, and stores what it decides.

use linewatch_actors::ports::StoreError;
use linewatch_core::conversation::{self, Errand, Input, Offer, Reply, Standing, Turn};
use linewatch_core::delivery::SendError;

use super::caller::Caller;
use super::pages::link_pages;
use super::surroundings::{Surroundings, operator_names};
use crate::app::App;
use crate::channels;
use crate::store::StoredDestination;

pub const DATABASE_APOLOGY: &str =
    "I cannot reach my database just now. Please try again in a minute.";

/// More than any turn needs. It keeps a fault in the conversation from becoming an endless loop.
pub const MOST_FETCHES: usize = 8;
pub const TOO_MANY_FETCHES: &str = "I could not work that out, and have changed nothing.";

/// The answer, if it needs no database.
pub fn answer_without_store(app: &App, caller: &Caller, input: &Input) -> Option<Reply> {
    let Input::Typed(typed) = input else {
        return None;
    };
    let config = app.config();
    let offer = Offer {
        operators: &operator_names(&config),
        directory: config.directory(),
        speaker: &caller.speaker,
    };
    conversation::answer_without_store(typed, offer)
}

pub async fn answer(app: &App, caller: &Caller, input: &Input) -> Reply {
    let reply = answer_once(app, caller, input, None).await;
    reply.unwrap_or_else(|| Reply::refusal(DATABASE_APOLOGY))
}

/// `None` if the request with this key has been answered before.
pub async fn answer_once(
    app: &App,
    caller: &Caller,
    input: &Input,
    request: Option<&str>,
) -> Option<Reply> {
    if let Some(reply) = answer_without_store(app, caller, input) {
        return is_first_request(app, request).await.then_some(reply);
    }
    let taken = take_turn(app, caller, input, request).await;
    taken.unwrap_or_else(|error| {
        tracing::warn!(%error, "a chat command failed");
        Some(Reply::refusal(DATABASE_APOLOGY))
    })
}

/// For a request that changes nothing. Without the database, answering twice beats silence.
pub async fn is_first_request(app: &App, request: Option<&str>) -> bool {
    match request {
        Some(key) => app.db.is_first_request(key).await != Ok(false),
        None => true,
    }
}

async fn take_turn(
    app: &App,
    caller: &Caller,
    input: &Input,
    request: Option<&str>,
) -> Result<Option<Reply>, StoreError> {
    let mut surroundings = Surroundings::load(app, caller).await?;
    for _ in 0..=MOST_FETCHES {
        let destinations = &surroundings.destinations;
        let locked = app.db.lock_conversation(caller.participant(), destinations);
        let locked = locked.await?;
        let context = surroundings.context(caller, &locked.remembered);
        match conversation::converse(input, context) {
            Ok(turn) => {
                if !locked.save(&turn, request).await? {
                    return Ok(None);
                }
                return Ok(Some(finish(app, caller, turn).await));
            }
            Err(need) => {
                locked.release().await?;
                surroundings.fetch(&app.db, caller, need).await?;
            }
        }
    }
    tracing::error!("the conversation asked again for what it had been given");
    Ok(Some(Reply::refusal(TOO_MANY_FETCHES)))
}

/// What follows once the turn is stored.
async fn finish(app: &App, caller: &Caller, turn: Turn) -> Reply {
    let mut reply = turn.reply;
    link_pages(&mut reply, &app.config());
    if turn.errand == Some(Errand::SendTest)
        && let Err(error) = send_test(app, caller).await
    {
        let cause = error.cause;
        let note = format!("The test message could not be sent: {cause}");
        reply.notes.push(note);
    }
    if turn.commutes.is_some() || turn.mute.is_some() || turn.errand.is_some() {
        app.wake_notifier();
    }
    reply
}

async fn send_test(app: &App, caller: &Caller) -> Result<(), SendError> {
    let StoredDestination { id, target, .. } = &caller.destination;
    let content = channels::test_card();
    let config = app.config();
    app.channels.send(&config, id, target, &content).await?;
    Ok(())
}

/// The commutes that were made in the caller's conversation, as they stand now.
pub async fn standings(app: &App, caller: &Caller) -> Result<Vec<Standing>, StoreError> {
    let mut surroundings = Surroundings::load(app, caller).await?;
    let commutes = app.db.subscriptions_of(&caller.destination.id).await?;
    surroundings
        .add_stored_live_times(&app.db, &commutes)
        .await?;
    let destinations = &surroundings.destinations;
    let locked = app.db.lock_conversation(caller.participant(), destinations);
    let locked = locked.await?;
    let standings = conversation::standings(surroundings.context(caller, &locked.remembered));
    locked.release().await?;
    Ok(standings)
}
