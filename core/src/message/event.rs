//! The JSON body that a `webhook` destination gets.

use jiff::Timestamp;
use serde::Serialize;

use super::trip_event::Trip;
use crate::commute::{
    Account, HeldAccount, Kind, Message, MissingKind, MissingName, MissingRide, Outage, Story,
    Subject, TouchedLeg, Verdict, WayRound,
};
use crate::incident::Ending;
use crate::transit::{Effect, Lapse, Link, Severity, text};
use crate::wording::{abridge, cut_at_sentence};

/// Standard Webhooks advises bodies under 20 kB. These limits on its parts keep to that.
const TEXT_BYTES: usize = 6000;
const LIST_BYTES: usize = 3000;

#[derive(Serialize)]
struct Event<'a> {
    r#type: &'static str,
    timestamp: Timestamp,
    data: Data<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Data<'a> {
    Incident(Box<Incident<'a>>),
    Incidents(Vec<Incident<'a>>),
    Held(&'a HeldAccount),
    Resumed(&'a Account),
    Feed {
        operator: &'a str,
        failing_since: Timestamp,
        cause: Outage,
    },
    Report {
        subscription: &'a str,
        name: Option<&'a str>,
        verdict: Verdict,
        incidents: Vec<&'a String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        trip: Option<Trip<'a>>,
    },
    Trip {
        subscription: &'a str,
        name: Option<&'a str>,
        /// Opaque, and the same for all events about one ride on one day.
        thread: &'a str,
        #[serde(flatten)]
        trip: Trip<'a>,
    },
    Timetable {
        operator: &'a str,
        #[serde(flatten)]
        lapse: Lapse,
    },
    MissingNames {
        operator: &'a str,
        routes: Vec<&'a String>,
        stops: Vec<&'a String>,
        rides: Vec<&'a MissingRide>,
    },
}

#[derive(Serialize)]
struct Incident<'a> {
    operator: &'a str,
    incident: &'a str,
    revision: u32,
    header: String,
    description: Option<String>,
    also: Vec<String>,
    url: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    links: Vec<&'a Link>,
    effect: Effect,
    severity: Severity,
    routes: Vec<&'a String>,
    route_names: Vec<&'a String>,
    stops: Vec<&'a String>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    legs: &'a [TouchedLeg],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    ways_round: Vec<&'a WayRound>,
    start: Option<Timestamp>,
    end: Option<Timestamp>,
    ending: Option<Ending>,
}

pub fn event(message: &Message) -> String {
    let kind = match message.kind {
        Kind::New | Kind::Briefing => "incident.new",
        Kind::Update | Kind::Edit => "incident.updated",
        Kind::Reminder => "incident.reminder",
        Kind::Cleared => "incident.cleared",
        Kind::FeedDown => "feed.down",
        Kind::FeedRecovered => "feed.recovered",
        Kind::NamesMissing => "subscription.names_missing",
        Kind::TimetableLapsed => "timetable.lapsed",
        Kind::Report => "subscription.report",
        Kind::SendingHeld => "sending.held",
        Kind::SendingResumed => "sending.resumed",
        Kind::Trip => match &message.subject {
            Subject::Trip(notice) if notice.is_recovered => "trip.recovered",
            _ => "trip.disrupted",
        },
    };
    let data = match &message.subject {
        Subject::Incident { story, .. } => Data::Incident(Box::new(incident(story))),
        Subject::Briefing { stories, .. } => {
            Data::Incidents(stories.iter().map(incident).collect())
        }
        Subject::Report {
            subscription,
            name,
            outlook,
            zone,
            ..
        } => Data::Report {
            subscription,
            name: name.as_deref(),
            verdict: outlook.verdict,
            incidents: first_that_fit(outlook.stories.iter().map(|it| &it.incident), LIST_BYTES),
            trip: outlook
                .train
                .as_ref()
                .map(|it| Trip::new(it, zone, message.at)),
        },
        Subject::Trip(notice) => Data::Trip {
            subscription: &notice.news.subscription,
            name: notice.name.as_deref(),
            thread: &notice.news.key,
            trip: Trip::new(&notice.news.prospect, &notice.zone, notice.news.at),
        },
        Subject::Held(held) => Data::Held(held),
        Subject::Resumed(account) => Data::Resumed(account),
        Subject::Timetable {
            operator, lapse, ..
        } => Data::Timetable {
            operator,
            lapse: *lapse,
        },
        Subject::MissingNames {
            operator, names, ..
        } => {
            let typed = |kind| {
                let of_kind = names.iter().filter(move |name| name.kind == kind);
                first_that_fit(of_kind.map(|name| &name.typed), LIST_BYTES)
            };
            Data::MissingNames {
                operator,
                routes: typed(MissingKind::Route),
                stops: typed(MissingKind::Stop),
                rides: objects_that_fit(names.iter().filter_map(missing_ride), LIST_BYTES),
            }
        }
        Subject::Feed {
            operator,
            failing_since,
            outage,
            ..
        } => Data::Feed {
            operator,
            failing_since: *failing_since,
            cause: *outage,
        },
    };
    let event = Event {
        r#type: kind,
        timestamp: message.at,
        data,
    };
    serde_json::to_string(&event).unwrap_or_default()
}

fn incident(story: &Story) -> Incident<'_> {
    let also = story.also.iter().take(3);
    Incident {
        operator: &story.operator,
        incident: &story.incident,
        revision: story.revision,
        header: abridge(&story.header, 500),
        description: description(story),
        also: also.map(|header| text::shorten(header, 200)).collect(),
        url: story.url.as_deref(),
        links: links_that_fit(&story.links),
        effect: story.effect,
        severity: story.severity,
        routes: first_that_fit(story.routes.iter().map(|route| &route.id), LIST_BYTES),
        route_names: first_that_fit(story.routes.iter().map(|route| &route.name), LIST_BYTES / 3),
        stops: first_that_fit(story.stops.iter().map(|stop| &stop.id), LIST_BYTES / 2),
        legs: &story.legs[..story.legs.len().min(6)],
        ways_round: objects_that_fit(story.ways_round.iter(), LIST_BYTES / 2),
        start: story.start(),
        end: story.impact.and_then(|impact| impact.end),
        ending: story.ending,
    }
}

fn description(story: &Story) -> Option<String> {
    let description = story.description.as_deref()?;
    let offsets = description.char_indices().map(|(offset, _)| offset);
    let characters = offsets.take_while(|offset| *offset < TEXT_BYTES).count();
    Some(match story.url {
        Some(_) => cut_at_sentence(description, characters),
        None => abridge(description, characters),
    })
}

fn missing_ride(name: &MissingName) -> Option<&MissingRide> {
    match &name.kind {
        MissingKind::Ride(ride) => Some(ride),
        MissingKind::Route | MissingKind::Stop => None,
    }
}

/// The first objects, as many as fit in `bytes` of a JSON array.
fn objects_that_fit<T: Serialize>(objects: impl Iterator<Item = T>, bytes: usize) -> Vec<T> {
    let mut used = 0;
    let fits = |object: &T| {
        used += serde_json::to_string(object).unwrap_or_default().len() + ",".len();
        used <= bytes
    };
    objects.take_while(fits).collect()
}

fn links_that_fit(links: &[Link]) -> Vec<&Link> {
    let count = first_that_fit(links.iter().map(|link| &link.url), LIST_BYTES / 3).len();
    links.iter().take(count).collect()
}

/// The first values, as many as fit in `bytes` of a JSON array.
fn first_that_fit<'a>(values: impl Iterator<Item = &'a String>, bytes: usize) -> Vec<&'a String> {
    const QUOTES_AND_COMMA: usize = 3;
    let mut used = 0;
    let fits = |value: &&String| {
        used += value.len() + QUOTES_AND_COMMA;
        used <= bytes
    };
    values.take_while(fits).collect()
}
