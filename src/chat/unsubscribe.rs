//! `unsubscribe`, and which subscriptions it means.

use linewatch_core::transit::text;

use super::commutes::{Commute, own_commutes};
use super::exchange::{Answer, Caller, Reply};
use super::questions;
use crate::app::App;
use crate::store::Origin;

const ALL: &str = "all";
const FILLERS: [&str; 6] = ["from", "the", "my", "bus", "route", "line"];
const DATA_DELETED: &str =
    "That was the last one, so I have deleted all that I stored about this conversation.";

pub async fn unsubscribe(app: &App, caller: &Caller, which: &str) -> Answer {
    let commutes = own_commutes(app, caller).await?;
    if commutes.is_empty() {
        return questions::list(app, caller).await;
    }
    let chosen = choose(which, &commutes);
    if chosen.len() != 1 && text::fold(which) != ALL {
        let list = questions::list(app, caller).await?.text();
        let prefix = caller.prefix;
        return Ok(Reply::new(format!(
            "Which one? Say {prefix}unsubscribe and its place on the list, as in \
             \"{prefix}unsubscribe #1\", or {prefix}unsubscribe all.\n{list}"
        )));
    }

    let mut reply = confirmation(&chosen);
    reply.is_anonymous = chosen.iter().any(|commute| commute.has_stops_or_times);
    let destination = &caller.destination.id;
    if chosen.len() == commutes.len() {
        app.db.forget_destination(destination, Origin::Chat).await?;
        reply.notes.push(DATA_DELETED.into());
    } else {
        let ids = chosen.iter().map(|commute| commute.id.as_str()).collect();
        app.db.unsubscribe(destination, ids).await?;
    }
    Ok(reply)
}

fn confirmation(removed: &[&Commute]) -> Reply {
    let from_what = match removed {
        [only] => format!("from {}.", only.description),
        several => {
            let bullet = |commute: &&Commute| format!("• {}", commute.description);
            let lines: Vec<String> = several.iter().map(bullet).collect();
            format!("from:\n{}", lines.join("\n"))
        }
    };
    Reply::changed(
        format!("Unsubscribed {from_what}"),
        format!("unsubscribed this channel {from_what}"),
    )
}

/// Several, if it is not clear: "1" may be the first on the list, or bus 1. "#1" and "bus 1" are
/// clear.
fn choose<'a>(which: &str, commutes: &'a [Commute]) -> Vec<&'a Commute> {
    let wanted = text::fold(which);
    if wanted == ALL {
        return commutes.iter().collect();
    }
    let wanted_number = wanted.parse::<usize>().ok();
    let mut chosen = Vec::new();
    for (number, commute) in (1..).zip(commutes) {
        let is_named = !which.starts_with('#') && is_named_by(commute, which);
        if is_named || commute.id == wanted || wanted_number == Some(number) {
            chosen.push(commute);
        }
    }
    chosen
}

/// Whether the commute's line in the list has every word that was typed. A number counts as part
/// of a time only if a time was typed with its colon.
fn is_named_by(commute: &Commute, which: &str) -> bool {
    let wanted = text::fold(which);
    let is_found = |word: &str| {
        let is_number = word.starts_with(|c: char| c.is_ascii_digit());
        let line = if is_number && !which.contains(':') {
            &commute.description_without_times
        } else {
            &commute.description
        };
        text::has_phrase(&text::fold(&format!("{} {line}", commute.operator)), word)
    };
    let words: Vec<&str> = text::words(&wanted)
        .filter(|word| !FILLERS.contains(word))
        .collect();
    let has_only_fillers = words.is_empty() && !wanted.is_empty();
    !has_only_fillers && words.into_iter().all(is_found)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_a_place_on_the_list_or_a_route_and_never_a_time() {
        let commutes = [
            ("a", "Metro: Red Line", "mon-fri 07:30-17:00"),
            ("b", "Metro: 1", "at any time"),
            ("c", "Metro: 66", "at any time"),
        ];
        let commutes = commutes.map(|(id, route, times)| Commute {
            id: id.into(),
            operator: "metro".into(),
            description: format!("{route}, {times}"),
            description_without_times: route.into(),
            has_stops_or_times: false,
            zone: None,
            status: Vec::new(),
        });
        let cases = [
            ("66", "c"),
            ("1", "ab"),
            ("#1", "a"),
            ("bus 1", "b"),
            ("2", "b"),
            ("30", ""),
            ("07:30", "a"),
            ("from the red line", "a"),
            ("bus", ""),
            ("all", "abc"),
        ];
        for (typed, meant) in cases {
            let chosen = choose(typed, &commutes);
            let ids: String = chosen.iter().map(|each| each.id.as_str()).collect();
            assert_eq!(ids, meant, "{typed}");
        }
    }
}
