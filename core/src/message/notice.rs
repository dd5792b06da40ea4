//! Notices that are about no incident, but about alerts that may not arrive.

use super::card::{Card, Tone};
use crate::commute::{
    Account, Audience, HeldAccount, MissingKind, MissingName, Outage, Service, Spec,
};
use crate::transit::{Lapse, text};

const NAME_CHARS: usize = 80;
const LISTED_NAMES: usize = 10;

pub fn down(outage: Outage, operator: &str, since: &str) -> Card {
    let operator = text::shorten(operator, NAME_CHARS);
    let cause = match outage {
        Outage::Failing => format!("Its alerts have been out of reach since {since}."),
        Outage::Frozen => format!("Its feed has not been updated since {since}, and seems stuck."),
        Outage::Unwatched => format!(
            "Its alerts have not been read since {since}, because I am no longer set up to watch \
             it. Ask whoever runs linewatch."
        ),
        Outage::NoTimetable => format!(
            "Its timetable has been out of reach since {since}, so I cannot tell which alerts \
             touch a ride, a stop or a route's name."
        ),
    };
    let text = format!("{cause} For now, no news does not mean good service.");
    Card {
        tone: Tone::Warning,
        title: format!("{operator}: alerts unavailable"),
        paragraphs: vec![text],
        ..Card::default()
    }
}

pub fn back(outage: Outage, operator: &str) -> Card {
    let operator = text::shorten(operator, NAME_CHARS);
    let text = match outage {
        Outage::Failing | Outage::Unwatched => "Its alerts can be read again.",
        Outage::Frozen => "Its feed is being updated again.",
        Outage::NoTimetable => "Its timetable is no longer missing.",
    };
    Card {
        tone: Tone::Info,
        title: format!("{operator}: alerts available again"),
        paragraphs: vec![text.to_owned()],
        ..Card::default()
    }
}

pub fn missing_names(operator: &str, names: &[MissingName]) -> Card {
    let operator = text::shorten(operator, NAME_CHARS);
    let mut paragraphs: Vec<String> = names.iter().take(LISTED_NAMES).map(missing).collect();
    if names.len() > LISTED_NAMES {
        let more = names.len() - LISTED_NAMES;
        paragraphs.push(format!("The same goes for {more} more."));
    }
    paragraphs.push(format!(
        "You may miss alerts until you subscribe again with a name that {operator} uses now."
    ));
    Card {
        tone: Tone::Warning,
        title: format!("{operator}: check your subscription"),
        paragraphs,
        ..Card::default()
    }
}

fn missing(name: &MissingName) -> String {
    let noun = match name.kind {
        MissingKind::Route => "route",
        MissingKind::Stop => "stop",
        MissingKind::Ride(_) => {
            let ride = text::shorten(&name.typed, 2 * NAME_CHARS);
            return format!("I find no trip of yours in the timetable from {ride}.");
        }
    };
    let shown = name.last_known_as.as_ref().unwrap_or(&name.typed);
    let shown = text::shorten(shown, NAME_CHARS);
    match name.last_known_as {
        Some(_) => format!("The timetable no longer has the {noun} \"{shown}\"."),
        None => format!("I cannot tell which {noun} in the timetable \"{shown}\" is."),
    }
}

/// For admins.
pub fn lapsed(operator: &str, lapse: Lapse) -> Card {
    let operator = text::shorten(operator, NAME_CHARS);
    let advice = "Check that its \"gtfs\" setting points to the current one.";
    Card {
        tone: Tone::Warning,
        title: format!("{operator}: check its timetable"),
        paragraphs: vec![
            format!("Its timetable {}. {}", lapse.describe(), Lapse::OUTCOME),
            advice.to_owned(),
        ],
        ..Card::default()
    }
}

impl Account {
    /// Words that can follow "in".
    pub fn describe(&self) -> String {
        match (self.service, self.workspace.as_str()) {
            (Service::Slack, "") => "the Slack workspace of bot_token".to_owned(),
            (Service::Slack, id) => format!("the Slack workspace {id}"),
            (Service::Teams, id) => format!("the Teams tenant {id}"),
        }
    }
}

/// For admins.
pub fn held(held: &HeldAccount) -> Card {
    let who = match held.account.service {
        Service::Slack => "Nobody there gets alerts.",
        Service::Teams => "The conversations that were refused get no alerts.",
    };
    let outcome = "Sending starts again by itself once this is mended.";
    Card {
        tone: Tone::Warning,
        title: format!("Sending is held in {}", held.account.describe()),
        paragraphs: vec![format!("{}.", held.cause), format!("{who} {outcome}")],
        ..Card::default()
    }
}

/// For admins.
pub fn resumed(account: &Account) -> Card {
    Card {
        tone: Tone::Info,
        title: format!("Sending is no longer held in {}", account.describe()),
        paragraphs: vec![
            "Whoever subscribes there is told of the incidents that are still open.".into(),
        ],
        ..Card::default()
    }
}

/// What a subscription will and will not hear of `operators`, which publish no alerts.
pub fn without_alerts(operators: &[&str], spec: &Spec, audience: Audience) -> Option<String> {
    let verb = match operators {
        [] => return None,
        [_] => "publishes",
        _ => "publish",
    };
    let instead = match (spec.has_timed_ride(), spec.late_for(audience)) {
        (true, Some(_)) => {
            "You will hear when live times show that your own ride is late or cancelled."
        }
        (true, None) => "With \"late\" off, you will not hear of your own ride either.",
        (false, _) => "To hear when your own ride is late or cancelled, give two stops and a time.",
    };
    Some(format!(
        "{} {verb} no alerts, so you will not hear of its closures or planned work. {instead}",
        text::list(operators, LISTED_NAMES)
    ))
}
