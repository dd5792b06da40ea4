//! `why`, `mute` and `unmute`. They take an incident's id, words from its header, a route or a
//! stop, or nothing.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::verdict::UNWATCHED;
use crate::commute::Rider;
use crate::conversation::context::Need;
use crate::conversation::grammar::AlertName;
use crate::conversation::question::Choice;
use crate::conversation::read::Name;
use crate::conversation::reply::{Mute, Reply};
use crate::conversation::talk::{Asking, Outcome, Stop, Talk};
use crate::incident::Incident;
use crate::message;
use crate::transit::text;

const LISTED: usize = 5;
const EXPLAINED: usize = 3;
const HEADER_CHARS: usize = 120;
const NO_SUCH_ALERT: &str = "I know of no such alert on your operators.";

/// Unless an alert is named, the question may as well be about the person's own train.
pub fn why(talk: Talk, name: &AlertName) -> Outcome<Reply> {
    let mut operators = talk.all_commutes().flat_map(|it| it.spec.operators());
    let has_trains = operators.any(|id| talk.world.get(id).is_some_and(|it| it.has_trip_feed));
    let is_open = name.words.trim().is_empty() || name.is_a_question;
    let paragraphs = match find(talk, name) {
        Ok(found) if has_trains && is_open => {
            [why_alerts(talk, found)?, why_trains(talk)?].concat()
        }
        Ok(found) => why_alerts(talk, found)?,
        Err(Stop::Refuse(_, no_alert)) if has_trains => {
            [vec![no_alert], why_trains(talk)?].concat()
        }
        Err(stop) => return Err(stop),
    };
    Ok(Reply::new(paragraphs.join("\n\n")))
}

fn why_trains(talk: Talk) -> Outcome<Vec<String>> {
    let cases = talk.fetched.train_cases.as_ref();
    let cases = cases.ok_or(Stop::Need(Need::TrainCases))?.iter();
    let lines = cases.flat_map(|case| message::why_trains(case.situation(talk.now), talk.health));
    Ok(vec![format!(
        "Your own train:\n{}",
        Vec::from_iter(lines).join("\n")
    )])
}

fn why_alerts(talk: Talk, mut incidents: Vec<Arc<Incident>>) -> Outcome<Vec<String>> {
    incidents.truncate(EXPLAINED);
    let Some(cases) = &talk.fetched.cases else {
        return Err(Stop::Need(Need::Cases(incidents)));
    };
    let mut paragraphs = Vec::new();
    for incident in &incidents {
        let state = if incident.ended_at.is_some() {
            " (ended)"
        } else {
            ""
        };
        let mut lines = vec![format!("{}{state}", header(talk, incident))];
        let is_unwatched = talk
            .health
            .get(&incident.operator)
            .is_some_and(|it| it.is_unwatched);
        lines.extend(is_unwatched.then(|| UNWATCHED.to_owned()));
        let mut senders = BTreeSet::new();
        let own = cases
            .iter()
            .filter(|case| case.incident.as_ref() == Some(&incident.id));
        for case in own.filter(|case| senders.insert(&case.destination.id)) {
            let situation = case.situation(talk.now);
            let suspension = case
                .suspended
                .as_ref()
                .map(|cause| format!("I cannot post here: {cause}"));
            lines.extend(message::why(situation, incident, suspension));
        }
        paragraphs.push(lines.join("\n"));
    }
    Ok(paragraphs)
}

pub fn mute(talk: Talk, name: &AlertName) -> Outcome<(Reply, Mute)> {
    let incident = one(talk, "mute", find(talk, name)?)?;
    let (mut reply, mute) = muted(talk, &incident, true);
    let prefix = talk.speaker.prefix;
    reply.notes.push(format!(
        "No more messages about it here. To undo, say {prefix}unmute {}",
        incident.id
    ));
    Ok((reply, mute))
}

pub fn unmute(talk: Talk, name: &AlertName) -> Outcome<(Reply, Mute)> {
    let mut candidates = talk.muted.to_vec();
    if candidates.is_empty() {
        return Err(Stop::refuse("No alert has been muted here."));
    }
    if !name.words.is_empty() {
        let named = find(talk, name)?;
        candidates.retain(|incident| named.iter().any(|it| it.id == incident.id));
    }
    if candidates.is_empty() {
        let prefix = talk.speaker.prefix;
        return Err(Stop::refuse(format!(
            "No such alert has been muted here. Try {prefix}unmute alone."
        )));
    }
    let incident = one(talk, "unmute", candidates)?;
    Ok(muted(talk, &incident, false))
}

fn muted(talk: Talk, incident: &Incident, is_muted: bool) -> (Reply, Mute) {
    let (header, verb) = (
        header(talk, incident),
        if is_muted { "Muted" } else { "Unmuted" },
    );
    let reply = Reply {
        change: Some(format!("{}: {header}", verb.to_lowercase())),
        ..Reply::new(format!("{verb}: {header}"))
    };
    let incident = incident.id.clone();
    (reply, Mute { incident, is_muted })
}

fn one(talk: Talk, verb: &str, mut incidents: Vec<Arc<Incident>>) -> Outcome<Arc<Incident>> {
    if incidents.len() == 1 {
        return Ok(incidents.swap_remove(0));
    }
    let choice = |it: &Arc<Incident>| Choice::saying(header(talk, it), format!("{verb} {}", it.id));
    Err(Stop::Ask(Asking::new(
        "Which one?",
        incidents.iter().take(LISTED).map(choice),
    )))
}

/// Those that the words fit, among the operators that are followed here. Never empty.
pub fn find(talk: Talk, name: &AlertName) -> Outcome<Vec<Arc<Incident>>> {
    let operators = BTreeSet::from_iter(talk.all_commutes().flat_map(|it| it.spec.operators()));
    if operators.is_empty() {
        return Err(Stop::NoCommutes);
    }
    let words = name.words.trim().to_lowercase();
    match &talk.fetched.found {
        _ if words.is_empty() => {}
        Some(found) if found.is_empty() => {}
        Some(found) => return Ok(found.clone()),
        None => {
            let operators = operators.into_iter().cloned().collect();
            return Err(Stop::Need(Need::Search(
                operators,
                name.words.trim().to_owned(),
            )));
        }
    }
    let views = operators.into_iter().filter_map(|id| talk.world.get(id));
    let mut open = Vec::from_iter(views.flat_map(|it| it.incidents.values().cloned()));
    let riders = talk
        .all_commutes()
        .flat_map(|it| Rider::all_of(it, talk.world, talk.now));
    let riders = Vec::from_iter(riders);
    let is_on_a_ride = |it: &Incident| riders.iter().any(|rider| rider.is_concerned_by(it));
    open.sort_by_cached_key(|it| Reverse((is_on_a_ride(it), it.changed_at)));
    if name.names.is_empty()
        && (words.is_empty() || name.is_a_question)
        && open.iter().any(|it| is_on_a_ride(it))
    {
        open.retain(|it| is_on_a_ride(it));
    }
    let has_words = |it: &Arc<Incident>| it.id == words || has_in_a_header(it, &words);
    if open.iter().any(has_words) {
        open.retain(has_words);
    } else if name.is_a_question || !name.names.is_empty() {
        open.retain(|it| name.names.iter().all(|name| is_about(talk, it, name)));
    } else {
        open.clear();
    }
    if open.is_empty() {
        Err(Stop::refuse(NO_SUCH_ALERT))
    } else {
        Ok(open)
    }
}

/// In any language, since a person may never have seen the main text.
fn has_in_a_header(incident: &Incident, words: &str) -> bool {
    let has_them = |header: &str| header.to_lowercase().contains(words);
    incident.live().any(|it| {
        let translated = it
            .alert
            .translations
            .iter()
            .filter_map(|it| it.header.as_deref());
        translated.chain([it.alert.header.as_str()]).any(has_them)
    })
}

fn is_about(talk: Talk, incident: &Incident, name: &Name) -> bool {
    let is_on_route = talk.world.get(&incident.operator).is_some_and(|operator| {
        let network = &operator.network;
        let named = network.find_routes(&name.text).unwrap_or_default();
        let mut routes = incident.live().flat_map(|it| it.route_ids(network));
        name.is_route && routes.any(|id| named.contains(&id))
    });
    is_on_route || has_in_a_header(incident, &name.text.to_lowercase())
}

/// In the person's language.
fn header(talk: Talk, incident: &Incident) -> String {
    let language = talk
        .commutes
        .iter()
        .find_map(|it| it.spec.language.as_ref());
    let shown = incident.lead().map(|it| it.alert.text_in(language).header);
    text::shorten(shown.unwrap_or_default(), HEADER_CHARS)
}
