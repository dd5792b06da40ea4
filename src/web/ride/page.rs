//! The page to bookmark. The verdict comes first, and the detail after it.

use linewatch_core::commute::{Leg, Story, Verdict};
use linewatch_core::message::{self, when};
use linewatch_core::status::Past;
use linewatch_core::transit::text;
use maud::{Markup, html};

use super::{diagram, trains};
use crate::chat::ride_query;
use crate::web::Root;
use crate::web::board::layout::{self, Frame};
use crate::web::board::{badge, parts};
use crate::web::public::Answer;

/// With the style sheet, the script and the icon, a first visit is under 50 KB.
const MOST_BYTES: usize = 30_000;

/// How much is shown of each list. The first that fits is used.
#[derive(Clone, Copy)]
struct Room {
    incidents: usize,
    header_chars: usize,
    description_chars: usize,
    past: usize,
    stops: usize,
}

const ROOMS: [Room; 4] = [
    Room::new(12, 280, 900, 60, 80),
    Room::new(8, 200, 240, 40, 60),
    Room::new(5, 140, 0, 25, 40),
    Room::new(2, 100, 0, 6, 0),
];

impl Room {
    const fn new(
        incidents: usize,
        header_chars: usize,
        description_chars: usize,
        past: usize,
        stops: usize,
    ) -> Self {
        Self {
            incidents,
            header_chars,
            description_chars,
            past,
            stops,
        }
    }
}

/// "Ash to Elm", or "Red Line".
pub fn title(answer: &Answer) -> String {
    let network = &answer.operator.network;
    let title = match &answer.status.ends {
        Some([from, to]) => format!(
            "{} to {}",
            text::shorten(&from.name, 60),
            text::shorten(&to.name, 60)
        ),
        None => {
            let routes = answer.status.routes.iter();
            let names = Vec::from_iter(routes.map(|id| message::route(network.route_name(id))));
            text::list(&names, 3)
        }
    };
    text::shorten(&title, 130)
}

pub fn write(answer: &Answer) -> String {
    let root = Root::of(answer.config);
    let feed = root.link(&format!("/ride.atom?{}", ride_query(answer.leg)));
    let title = format!(
        "{}: {}",
        parts::verdict_word(answer.status.verdict),
        title(answer)
    );
    let mut document = String::new();
    for room in ROOMS {
        let frame = Frame {
            title: &title,
            feed: Some(&feed),
            has_demo: answer.is_demo,
            current: None,
        };
        document = layout::document(answer.config, frame, body(answer, &root, room));
        if document.len() <= MOST_BYTES {
            break;
        }
    }
    document
}

fn body(answer: &Answer, root: &Root, room: Room) -> Markup {
    let Answer {
        status,
        operator,
        leg,
        ..
    } = answer;
    let link = |path: &str, leg: &Leg| root.link(&format!("{path}?{}", ride_query(leg)));
    let routes = status.routes.iter().take(8);
    html! {
        div.ride {
            p.labels {
                @for id in routes { (badge::badge(id, operator.network.route_name(id), &operator.network)) " " }
                span.aside { (text::shorten(&operator.name, 80)) }
            }
            h1 dir="auto" { (title(answer)) }
            (verdict(answer))
            @if !status.present.is_empty() {
                (stories("now", "On this ride now", &status.present, answer, root, room))
            }
            @if status.ends.is_some() { (trains::section(answer)) }
            @if let Some(drawn) = status.diagram.as_ref().filter(|it| it.stops.len() <= room.stops) {
                (diagram::section(drawn, &operator.network))
            }
            (stories("planned", "In the next two weeks", &status.planned, answer, root, room))
            (history(answer, root, room))
            ul #keep .choices {
                @if status.ends.is_some() { li { a href=(link("/ride", &leg.reversed())) { "The way back" } } }
                li { a href=(link("/ride.atom", leg)) { "Feed" } }
                li { a href=(link("/ride.ics", leg)) { "Calendar" } }
                li { a href=(link("/api/v1/ride", leg)) { "JSON" } }
            }
            (parts::credit(answer.config.credit(&operator.id)))
        }
    }
}

fn verdict(answer: &Answer) -> Markup {
    let Answer {
        status,
        operator,
        now,
        ..
    } = answer;
    let verdict = status.verdict;
    let time_lost = status.time_lost.as_ref();
    html! {
        section #verdict .(parts::verdict_class(verdict)) aria-live="polite" {
            h2 { (parts::verdict_sign(verdict)) (parts::verdict_word(verdict)) }
            @match (verdict, status.present.first()) {
                (Verdict::Clear, _) => p { "No disruption is reported." },
                (_, Some(worst)) => p dir="auto" {
                    (worst.headline.label())
                    @if let Some(start) = worst.start() { ", from " (when::moment(start, &worst.zone, *now)) }
                    "."
                },
                _ => {},
            }
            @if let Some(lost) = time_lost { p { (message::train::prospect(lost, &operator.zone, *now)) } }
            @if let Some(cancelled) = status.cancellations { p { (cancelled.sentence()) } }
            @for doubt in doubts(answer) { p { (doubt) } }
        }
        p #as-of .aside { "As of " (parts::time(*now, &operator.zone, *now)) }
    }
}

/// Why silence may not mean good service.
pub fn doubts(answer: &Answer) -> Vec<String> {
    let Answer {
        status,
        health,
        operator,
        now,
        ..
    } = answer;
    let mut doubts = Vec::new();
    if !health.can_be_believed(*now) {
        doubts.push(format!(
            "{}. Alerts may be missing or out of date.",
            health.summary("", *now)
        ));
    }
    if health.has_no_alerts && status.verdict == Verdict::Unknown {
        doubts.push(
            "This operator publishes no alerts, and there are no live times for this.".into(),
        );
    }
    for route in &status.unseen_routes {
        doubts.push(format!(
            "No alert has ever named \"{route}\", so check its spelling."
        ));
    }
    if doubts.is_empty() && status.verdict == Verdict::Unknown {
        doubts.push("Alerts may be missing, so no news does not mean good service.".into());
    }
    doubts.extend(
        health
            .trip_warning(&operator.name, *now)
            .filter(|_| status.ends.is_some()),
    );
    doubts
}

fn stories(
    id: &str,
    heading: &str,
    stories: &[Story],
    answer: &Answer,
    root: &Root,
    room: Room,
) -> Markup {
    let shown = &stories[..stories.len().min(room.incidents)];
    html! {
        section.card id=(id) {
            header { h2 { (heading) } }
            @if stories.is_empty() && answer.health.can_be_believed(answer.now) {
                p.empty { "Nothing is announced." }
            } @else if stories.is_empty() {
                p.empty { "Nothing is known, but alerts may be missing." }
            } @else {
                ul.incidents { @for each in shown { li id={ (id) "-" (each.incident) } { (story(each, answer, root, room)) } } }
            }
            (the_rest(stories.len() - shown.len(), answer, root))
        }
    }
}

fn story(story: &Story, answer: &Answer, root: &Root, room: Room) -> Markup {
    let own_page = root.link(&format!("/incidents/{}", story.incident));
    let since = || {
        format!(
            "Since {}",
            when::moment(story.since, &story.zone, answer.now)
        )
    };
    let description = story
        .description
        .as_ref()
        .filter(|_| room.description_chars > 0);
    html! {
        p.labels {
            span.effect.(parts::tone_class(story.headline.tone())) { (story.headline.kind()) }
            span.aside { (when::of_story(story, answer.now).unwrap_or_else(since)) }
        }
        h3 { a href=(own_page) dir="auto" { (text::shorten(&story.header, room.header_chars)) } }
        @if let Some(description) = description {
            p.prose dir="auto" { (text::shorten(description, room.description_chars)) }
        }
        @for way in message::way_round::of_story(story, answer.now).take(1) {
            p.prose.way dir="auto" { (text::shorten(&way, 400)) }
        }
    }
}

fn history(answer: &Answer, root: &Root, room: Room) -> Markup {
    let happened = &answer.status.past;
    let shown = &happened[..happened.len().min(room.past)];
    html! {
        section.card #past {
            header { h2 { "In the last two weeks" } }
            @if happened.is_empty() {
                p.empty { "linewatch saw no alert about it end in that time." }
            } @else {
                ul.incidents { @for each in shown { (past(each, answer, root, room)) } }
            }
            (the_rest(happened.len() - shown.len(), answer, root))
        }
    }
}

/// With its dates in full, as a claim for a refund needs them.
fn past(past: &Past, answer: &Answer, root: &Root, room: Room) -> Markup {
    let Past { start, end, .. } = *past;
    let zone = &answer.operator.zone;
    let is_this_year = zone.local(start).year() == zone.local(answer.now).year();
    let format = if is_this_year {
        "%a %-d %b %H:%M"
    } else {
        "%a %-d %b %Y %H:%M"
    };
    let from = zone.local(start).strftime(format).to_string();
    let own_page = root.link(&format!("/incidents/{}", past.incident.id));
    html! {
        li {
            p.when { (from) " to " (when::moment(end, zone, start)) ", " (text::rough(end.duration_since(start))) }
            a href=(own_page) dir="auto" { (text::shorten(&past.alert.header, room.header_chars)) }
        }
    }
}

fn the_rest(count: usize, answer: &Answer, root: &Root) -> Markup {
    let all = root.link(&format!("/api/v1/ride?{}", ride_query(answer.leg)));
    html! { @if count > 0 { a.more href=(all) { (count) " more, as JSON" } } }
}
