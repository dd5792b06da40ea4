//! Words a message to be read at a glance: the line, what, where, until when, and a link.

use jiff::Timestamp;

use super::card::{Card, Links, Tone};
use super::title::{self, known_stops};
use super::{briefing, notice, prose, report, train, way_round, when};
use crate::commute::{Change, Headline, Kind, Message, Placement, Story, Subject};
use crate::incident::{Ending, speaks_of_resuming};
use crate::transit::{Effect, Topic, text};

const OTHER_HEADERS: usize = 3;

pub fn card(message: &Message) -> Card {
    let now = message.at;
    match &message.subject {
        Subject::Incident { story, changes } => incident(message, story, changes),
        Subject::Briefing { stories, page } => match stories.as_slice() {
            [only] if page.count == 1 => single_planned(only, now),
            _ => briefing::card(stories, *page, now),
        },
        Subject::Report {
            name,
            ride,
            outlook,
            zone,
            ..
        } => report::card(name.as_deref(), ride.as_ref(), outlook, zone, now),
        Subject::Trip(notice) => train::card(notice, now),
        Subject::Held(held) => notice::held(held),
        Subject::Resumed(account) => notice::resumed(account),
        Subject::Timetable {
            operator_name,
            lapse,
            ..
        } => notice::lapsed(operator_name, *lapse),
        Subject::MissingNames {
            operator_name,
            names,
            ..
        } => notice::missing_names(operator_name, names),
        Subject::Feed {
            operator_name,
            zone,
            failing_since,
            outage,
            ..
        } if message.kind == Kind::FeedDown => {
            let since = when::moment(*failing_since, zone, now);
            notice::down(*outage, operator_name, &since)
        }
        Subject::Feed {
            operator_name,
            outage,
            ..
        } => notice::back(*outage, operator_name),
    }
}

fn incident(message: &Message, story: &Story, changes: &[Change]) -> Card {
    let now = message.at;
    let mut card = match story.ending {
        Some(ending) => ended(story, ending, now),
        None if message.kind == Kind::Update => update(story, changes, &message.placement, now),
        None => current(story, now),
    };
    card.paragraphs.extend(way_round::of_story(story, now));
    match message.kind {
        Kind::Reminder => card.title = format!("Reminder · {}", card.title),
        Kind::Edit if story.ending.is_none() => card.facts.push(as_of(story, now)),
        _ => {}
    }
    card
}

/// A daily briefing with one incident is shown in full.
fn single_planned(story: &Story, now: Timestamp) -> Card {
    let mut card = current(story, now);
    card.title = format!("Planned · {}", card.title);
    card.paragraphs.extend(way_round::of_story(story, now));
    card.incident = None;
    card
}

fn as_of(story: &Story, now: Timestamp) -> String {
    format!("as of {}", when::moment(now, &story.zone, now))
}

/// A live incident as it stands.
fn current(story: &Story, now: Timestamp) -> Card {
    let (header, detail) = prose::header_and_detail(story);
    let mut paragraphs = vec![header];
    paragraphs.extend(detail);
    for header in story.also.iter().take(OTHER_HEADERS) {
        paragraphs.push(format!("Also: {header}"));
    }

    paragraphs.extend(title::all_routes(story));

    let line = title::line(story);
    let stops = text::shorten(&text::list(&known_stops(story), 4), 160);
    let is_said = stops == line || story.headline.with_place().is_some();
    let place = (!stops.is_empty() && !is_said).then(|| format!("At {stops}"));
    let operator = (line != story.operator_name).then(|| text::shorten(&story.operator_name, 80));
    let facts = [
        title::legs(story),
        place,
        when::of_story(story, now),
        operator,
    ];
    Card {
        tone: title::tone(story),
        title: format!("{line}: {}", story.headline.label()),
        paragraphs,
        lines: Vec::new(),
        facts: facts.into_iter().flatten().collect(),
        links: prose::links(story),
        incident: Some(story.incident.clone()),
    }
}

fn update(story: &Story, changes: &[Change], placement: &Placement, now: Timestamp) -> Card {
    let mut card = current(story, now);
    let headline = changes
        .iter()
        .find_map(|change| headline(change, story, now));
    // The title names the added routes after "now also", and so not before it as well.
    let mut known = story.clone();
    if let Some(Change::MoreRoutes(added)) = changes.first() {
        known.routes.retain(|route| !added.contains(&route.name));
    }
    let headline = headline.unwrap_or_else(|| story.headline.label());
    card.title = format!("Update · {}: {headline}", title::line(&known));

    let (header, _) = prose::header_and_detail(story);
    let is_of_text =
        |change: &&Change| matches!(change, Change::Header { .. } | Change::Details(_));
    match changes.iter().find(is_of_text) {
        Some(Change::Details(added)) if !added.is_empty() && story.is_read_alone => {
            lead_with(added, &mut card.paragraphs);
        }
        Some(Change::Details(added)) if !added.is_empty() => {
            card.paragraphs = vec![added.join(" "), header];
        }
        // In a thread, the earlier words are right above.
        Some(Change::Header { was })
            if *placement == Placement::TopLevel || story.is_read_alone =>
        {
            card.paragraphs
                .push(format!("Was: {}", text::shorten(was, 140)));
        }
        Some(_) => {}
        None if changes.contains(&Change::Back) || story.is_read_alone => {}
        None => card.paragraphs = vec![header],
    }
    card
}

/// Moves new sentences from the description to the front, where a notification shows them.
fn lead_with(sentences: &[String], paragraphs: &mut Vec<String>) {
    for paragraph in paragraphs.iter_mut().skip(1) {
        for sentence in sentences {
            *paragraph = paragraph.replacen(sentence, "", 1).trim().to_owned();
        }
    }
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    paragraphs.insert(0, sentences.join(" "));
}

fn headline(change: &Change, story: &Story, now: Timestamp) -> Option<String> {
    let label = story.headline.label();
    let mut letters = label.chars();
    let effect: String = letters.next()?.to_lowercase().chain(letters).collect();
    Some(match change {
        Change::Back => "reported again".to_owned(),
        Change::Effect { .. } if story.headline == Headline::Resuming => return None,
        // The earlier "no service" may have been about one stop or one trip.
        Change::Effect { was } if was.is_stated() && *was != Effect::NoService => {
            format!("now {effect} (was {})", was.label().to_lowercase())
        }
        Change::Effect { .. } => format!("now {effect}"),
        Change::MoreSevere => "now more serious".to_owned(),
        Change::Times => match story.impact {
            Some(impact) if impact.start.is_some() || story.later_periods > 0 => {
                "new times".to_owned()
            }
            _ => story.last_end.map_or("no end time now".to_owned(), |end| {
                format!("now until {}", when::moment(end, &story.zone, now))
            }),
        },
        Change::MoreRoutes(names) => {
            text::shorten(&format!("now also {}", text::list(names, 3)), 60)
        }
        Change::MoreStops(names) => {
            text::shorten(&format!("now also at {}", text::list(names, 2)), 60)
        }
        Change::Header { .. } if story.effect == Effect::Delays => {
            let (old, new) = change.minutes(&story.header)?;
            format!("delays now {new} min (was {old})")
        }
        Change::FewerRoutes | Change::Header { .. } | Change::Details(_) => return None,
    })
}

/// The end of one incident must not read as good service on the whole ride.
fn still_standing(story: &Story) -> Vec<String> {
    const QUOTED: usize = 3;
    let quote = |header: &String| format!("Still reported: {}", text::shorten(header, 200));
    let mut lines = Vec::from_iter(story.still_standing.iter().take(QUOTED).map(quote));
    let others = story.still_standing.len() - lines.len();
    lines.extend((others > 0).then(|| format!("…and {others} more.")));
    lines
}

fn ended(story: &Story, ending: Ending, now: Timestamp) -> Card {
    let operator = text::shorten(&story.operator_name, 80);
    let (header, _) = prose::header_and_detail(story);
    // "Service resumed" would be wrong for a repaired escalator.
    let is_facility = matches!(story.headline, Headline::Topic(_) | Headline::Amenity);
    let resumed = if story.topic == Topic::Service && !is_facility {
        "Service resumed"
    } else {
        "Available again"
    };
    let (tone, state, text) = match ending {
        Ending::Resumed => (Tone::Resumed, resumed, header),
        Ending::Superseded => (
            Tone::Resumed,
            resumed,
            format!("{operator} says this is over: {header}"),
        ),
        Ending::Closed => (
            Tone::Over,
            "Alert closed",
            format!("{operator} has closed this alert: {header}"),
        ),
        Ending::Expired => (
            Tone::Over,
            "Ended",
            format!("The announced time is over: {header}"),
        ),
        Ending::Narrowed => (
            Tone::Over,
            "No longer reported",
            format!("{operator} no longer reports this for your ride: {header}"),
        ),
        Ending::Withdrawn | Ending::Dropped if speaks_of_resuming(&story.header) => (
            Tone::Over,
            "Alert removed",
            format!("{operator} has removed this alert. Its last word was: {header}"),
        ),
        Ending::Withdrawn | Ending::Dropped => (
            Tone::Over,
            "No longer reported",
            format!("{operator} no longer reports this: {header}"),
        ),
    };
    let mut facts = Vec::new();
    let is_called_off = story.start().is_some() && ending != Ending::Narrowed;
    if is_called_off
        && let Some(impact) = story.impact
        && let Some(times) = when::period(impact, &story.zone, now)
    {
        facts.push(format!("Was planned: {times}"));
    }
    facts.push(as_of(story, now));
    Card {
        tone,
        title: format!("{}: {state}", title::line(story)),
        paragraphs: [text].into_iter().chain(still_standing(story)).collect(),
        facts,
        links: if ending == Ending::Resumed {
            prose::links(story)
        } else {
            Links::default()
        },
        ..Card::default()
    }
}
