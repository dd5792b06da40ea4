//! `why`, `mute` and `unmute`. They take an incident's id, words from its header, or nothing, and
//! cover every destination that posts in the caller's conversation.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::slice;
use std::sync::Arc;

use jiff::Timestamp;
use linewatch_actors::ports::StoreError;
use linewatch_core::commute::Situation;
use linewatch_core::incident::Incident;
use linewatch_core::message;
use linewatch_core::transit::text;

use super::commutes::{LISTED_INCIDENTS, UNWATCHED};
use super::exchange::{Answer, Caller, Reply};
use super::questions;
use crate::app::App;

const EXPLAINED_INCIDENTS: usize = 3;
const HEADER_CHARS: usize = 120;
const NO_SUCH_ALERT: &str = "I know of no such alert on your operators.";

pub async fn why(app: &App, caller: &Caller, which: &str) -> Answer {
    let destinations = app.db.destinations_at(&caller.destination).await?;
    if destinations.is_empty() {
        return Ok(questions::no_subscriptions(app, caller));
    }
    let incidents = find(app, &destinations, which).await?;
    if incidents.is_empty() {
        return Ok(Reply::new(NO_SUCH_ALERT));
    }
    let mut paragraphs = Vec::new();
    for incident in incidents.iter().take(EXPLAINED_INCIDENTS) {
        paragraphs.push(explain(app, &destinations, incident).await?);
    }
    Ok(Reply::new(paragraphs.join("\n\n")))
}

async fn explain(
    app: &App,
    destinations: &[String],
    incident: &Arc<Incident>,
) -> Result<String, StoreError> {
    let heading = message::choices(slice::from_ref(incident));
    let mut lines = vec![heading.trim_end().to_owned()];
    let healths = app.db.health_of(vec![incident.operator.clone()]).await?;
    if healths.values().any(|health| health.is_unwatched) {
        lines.push(UNWATCHED.to_owned());
    }
    let mut senders = HashSet::new();
    for destination in destinations {
        let Some(case) = app.db.load_case(destination, incident).await? else {
            continue;
        };
        if !senders.insert(case.destination.id.clone()) {
            continue;
        }
        let situation = Situation {
            destination: &case.destination,
            world: &case.world,
            now: Timestamp::now(),
        };
        let suspension = case
            .suspended
            .map(|cause| format!("I cannot post here: {cause}"));
        lines.extend(message::why(situation, incident, suspension));
    }
    Ok(lines.join("\n"))
}

pub async fn mute(app: &App, caller: &Caller, which: &str) -> Answer {
    let destinations = app.db.destinations_at(&caller.destination).await?;
    let incidents = find(app, &destinations, which).await?;
    let [incident] = incidents.as_slice() else {
        return Ok(ask_which(&incidents));
    };
    for destination in &destinations {
        app.db.set_muted(destination, &incident.id, true).await?;
    }
    let header = header(app, caller, incident).await?;
    let mut reply = Reply::changed(format!("Muted: {header}"), format!("muted: {header}"));
    reply.notes.push(format!(
        "No more messages about it here. To undo, say {}unmute {}",
        caller.prefix, incident.id
    ));
    Ok(reply)
}

pub async fn unmute(app: &App, caller: &Caller, which: &str) -> Answer {
    let destinations = app.db.destinations_at(&caller.destination).await?;
    let mut muted = app.db.muted_incidents(destinations.clone()).await?;
    if muted.is_empty() {
        return Ok(Reply::new("No alert has been muted here."));
    }
    if !which.trim().is_empty() {
        let named = find(app, &destinations, which).await?;
        muted.retain(|incident| named.iter().any(|each| each.id == incident.id));
    }
    if muted.is_empty() {
        let prefix = caller.prefix;
        return Ok(Reply::new(format!(
            "No such alert has been muted here. Try {prefix}unmute alone."
        )));
    }
    muted.truncate(LISTED_INCIDENTS);
    let [incident] = muted.as_slice() else {
        return Ok(ask_which(&muted));
    };
    for destination in &destinations {
        app.db.set_muted(destination, &incident.id, false).await?;
    }
    let header = header(app, caller, incident).await?;
    Ok(Reply::changed(
        format!("Unmuted: {header}"),
        format!("unmuted: {header}"),
    ))
}

/// The incidents that `which` fits, among the operators that the destinations follow. If it is
/// blank, the latest ones.
async fn find(
    app: &App,
    destinations: &[String],
    which: &str,
) -> Result<Vec<Arc<Incident>>, StoreError> {
    let mut operators = Vec::new();
    for destination in destinations {
        let subscriptions = app.db.subscriptions_of(destination).await?;
        operators.extend(subscriptions.into_iter().map(|each| each.spec.operator));
    }
    if !which.trim().is_empty() {
        let found = app
            .db
            .find_incidents(which, Some(operators.clone()))
            .await?;
        if !found.is_empty() {
            return Ok(found);
        }
    }
    let world = app.db.load_world(operators).await?;
    let hidden = app.db.hidden_incidents().await?;
    let mut latest: Vec<_> = world
        .values()
        .flat_map(|operator| operator.incidents.values().cloned())
        .filter(|incident| !hidden.contains(&incident.id))
        .filter(|incident| which.trim().is_empty() || has_in_translation(incident, which))
        .collect();
    latest.sort_by_key(|incident| Reverse(incident.changed_at));
    latest.truncate(LISTED_INCIDENTS);
    Ok(latest)
}

/// The store searches only the main text, which a person may never have seen.
fn has_in_translation(incident: &Incident, typed: &str) -> bool {
    let typed = typed.trim().to_lowercase();
    let translations = incident.live().flat_map(|it| &it.alert.translations);
    let mut headers = translations.filter_map(|it| it.header.as_ref());
    headers.any(|header| header.to_lowercase().contains(&typed))
}

fn ask_which(candidates: &[Arc<Incident>]) -> Reply {
    if candidates.is_empty() {
        return Reply::new(NO_SUCH_ALERT);
    }
    let choices = message::choices(candidates);
    Reply::new(format!("Which one? Give its id:\n{}", choices.trim_end()))
}

/// In the caller's language.
async fn header(app: &App, caller: &Caller, incident: &Incident) -> Result<String, StoreError> {
    let subscriptions = app.db.subscriptions_of(&caller.destination.id).await?;
    let language = subscriptions
        .iter()
        .find_map(|it| it.spec.language.as_ref());
    let shown = incident.lead().map(|it| it.alert.text_in(language).header);
    Ok(text::shorten(shown.unwrap_or_default(), HEADER_CHARS))
}
