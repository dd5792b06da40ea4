//! `subscribe`, `pause`, `resume` and `language`.

use jiff::Timestamp;
use jiff::civil::Date;
use linewatch_actors::ports::StoreError;
use linewatch_core::commute::end_of_pause;
use linewatch_core::conversation::{SubscribeRequest, read_date};
use linewatch_core::message;
use linewatch_core::transit::{Language, Zone};

use super::commutes::own_commutes;
use super::exchange::{Answer, Caller, Reply};
use super::{questions, resolve};
use crate::app::App;
use crate::store::{Added, MAX_SUBSCRIPTIONS, Origin};

const DAY_FORMAT: &str = "%A %-d %B";

pub async fn subscribe(app: &App, caller: &Caller, request: SubscribeRequest) -> Answer {
    let operator = match app.config().operator(&request.operator) {
        Some(configured) => app.load_operator(&configured.id).await?,
        None => None,
    };
    let Some(operator) = operator else {
        return Ok(Reply::new("I do not watch that operator."));
    };
    let mut spec = match resolve::spec(request, caller, &operator, Timestamp::now()) {
        Ok(spec) => spec,
        Err(problem) => {
            return Ok(Reply {
                key_at_fault: Some(problem.key),
                ..Reply::new(problem.text)
            });
        }
    };
    let earlier = app.db.subscriptions_of(&caller.destination.id).await?;
    spec.level = earlier.iter().filter_map(|each| each.spec.level).max();
    spec.language = earlier.into_iter().find_map(|each| each.spec.language);
    let description = message::describe(&spec, Some(&operator));
    let caution = resolve::unchecked_names_caution(&spec, &operator);
    let pause = describe_pause(app, caller, operator.zone_of(&spec)).await?;

    let added = app
        .db
        .subscribe(&spec, Origin::Chat, Some(&caller.destination))
        .await?;

    let prefix = caller.prefix;
    let who = if caller.is_personal {
        "You are"
    } else {
        "This channel is"
    };
    match added {
        Added::New { .. } => {
            let mut reply = Reply::changed(
                format!("{who} subscribed to {description}."),
                format!("subscribed this channel to {description}."),
            );
            reply.is_anonymous = spec.has_stops_or_times();
            reply.notes.extend(caution);
            let note = pause.map(|pause| format!("This one starts now. Earlier ones stay {pause}"));
            reply.notes.extend(note);
            Ok(reply)
        }
        Added::AlreadyThere { .. } => {
            let mut reply = Reply::new(format!("{who} already subscribed to {description}."));
            let note = pause.map(|pause| format!("Alerts here are {pause}"));
            reply.notes.extend(note);
            Ok(reply)
        }
        Added::Full | Added::NoDestination => Ok(Reply::new(format!(
            "{who} at the limit of {MAX_SUBSCRIPTIONS} subscriptions. \
             Remove one with {prefix}unsubscribe."
        ))),
    }
}

/// "paused until ...", if any of the caller's subscriptions is paused.
async fn describe_pause(
    app: &App,
    caller: &Caller,
    zone: Option<&Zone>,
) -> Result<Option<String>, StoreError> {
    let subscriptions = app.db.subscriptions_of(&caller.destination.id).await?;
    let ends = subscriptions
        .iter()
        .filter_map(|each| each.spec.paused_until);
    let last_end = ends
        .max()
        .filter(|day| end_of_pause(*day, zone) > Some(Timestamp::now()));
    Ok(last_end.map(|end| {
        let day = end.strftime(DAY_FORMAT);
        format!(
            "paused until {day}, or until you say {}resume.",
            caller.prefix
        )
    }))
}

pub async fn pause(app: &App, caller: &Caller, until: &str) -> Answer {
    let commutes = own_commutes(app, caller).await?;
    let Some(first) = commutes.first() else {
        return questions::list(app, caller).await;
    };
    let zone = first.zone.as_ref();
    let now = Timestamp::now();
    let today = zone.unwrap_or(&Zone::UTC).local(now).date();
    let end = match read_date(until, today) {
        Ok(end) => end,
        Err(why) => return Ok(Reply::new(why)),
    };
    let Some(day) = describe_end_of_pause(end, zone, now) else {
        return Ok(Reply::new(format!(
            "I do not know your time zone, and {} has already begun in some. Name a later day, \
             or subscribe again with your zone, as in \"in Europe/Paris\".",
            end.strftime(DAY_FORMAT)
        )));
    };
    app.db.pause(&caller.destination.id, Some(end)).await?;

    let prefix = caller.prefix;
    Ok(Reply::changed(
        format!("Paused. Alerts start again on {day}, or when you say {prefix}resume."),
        format!("paused this channel's alerts until {day}."),
    ))
}

pub async fn resume(app: &App, caller: &Caller) -> Answer {
    let destination = &caller.destination.id;
    if app.db.subscriptions_of(destination).await?.is_empty() {
        return questions::list(app, caller).await;
    }
    app.db.pause(destination, None).await?;
    app.db.resume(destination).await?;
    Ok(Reply::changed(
        "Alerts are on again.",
        "resumed this channel's alerts.",
    ))
}

pub async fn language(app: &App, caller: &Caller, language: Option<Language>) -> Answer {
    let destination = &caller.destination.id;
    if app.db.subscriptions_of(destination).await?.is_empty() {
        return questions::list(app, caller).await;
    }
    app.db.set_language(destination, language.as_ref()).await?;
    Ok(match language {
        Some(language) => Reply::changed(
            format!(
                "Language set to {language}. Alerts come in it wherever the operator offers it. \
                 My own words stay in English."
            ),
            format!("set this channel's language to {language}."),
        ),
        None => Reply::changed(
            "Alerts come in the operator's main language.",
            "set this channel's alerts to the operator's main language.",
        ),
    })
}

/// `None` if, for lack of a zone, the pause would be over already.
fn describe_end_of_pause(day: Date, zone: Option<&Zone>, now: Timestamp) -> Option<String> {
    let named_day = day.strftime(DAY_FORMAT);
    if let Some(zone) = zone {
        return Some(format!("{named_day} ({})", zone.label()));
    }
    let end = Zone::UTC.local(end_of_pause(day, None).filter(|end| *end > now)?);
    Some(format!(
        "{} at {} (UTC), so that no time zone misses any of {named_day}",
        end.strftime(DAY_FORMAT),
        end.strftime("%H:%M")
    ))
}
