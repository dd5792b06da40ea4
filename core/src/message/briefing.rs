//! One message that covers several incidents, a line each.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::card::{Card, Line, Tone};
use super::{prose, title, way_round, when};
use crate::commute::{Page, Story};
use crate::transit::text;

/// How many lines `by_effect` names for one effect.
const LINES_AN_EFFECT: usize = 100;

pub fn card(stories: &[Story], page: Page, now: Timestamp) -> Card {
    let lines: Vec<Line> = stories.iter().map(|story| line(story, now)).collect();
    let is_all_planned = page.count == 1 && lines.iter().all(|line| line.tone == Tone::Planned);
    let total = page.incidents;
    let mut title = if is_all_planned {
        format!("Planned work: {}", text::count(total, "notice"))
    } else {
        format!("Briefing: {}", text::count(total, "service alert"))
    };
    if page.count > 1 {
        title += &format!(" (part {} of {})", page.number, page.count);
    }
    let operators: BTreeSet<&str> = stories
        .iter()
        .map(|story| story.operator_name.as_str())
        .collect();
    Card {
        tone: lines.first().map_or(Tone::Info, |worst| worst.tone),
        title,
        lines,
        facts: operators
            .into_iter()
            .take(5)
            .map(|name| text::shorten(name, 80))
            .collect(),
        ..Card::default()
    }
}

pub(super) fn line(story: &Story, now: Timestamp) -> Line {
    let (header, detail) = prose::header_and_detail(story);
    let mut text = match when::of_story(story, now) {
        Some(when) => format!("{header} ({when})"),
        None => header,
    };
    if let Some(routes) = title::all_routes(story) {
        text += &format!(" {routes}");
    }
    if let Some(legs) = title::legs(story) {
        text += &format!(" {legs}.");
    }
    text.extend(way_round::of_story(story, now).map(|way| format!(" {way}")));
    Line {
        tone: title::tone(story),
        title: text::shorten(&title::line(story), 40),
        text,
        detail: detail.unwrap_or_default().replace('\n', " "),
        links: prose::links(story),
    }
}

/// For stories that there is no room to quote: "No service: Red Line and Route 7", and so on for
/// each thing that is wrong, in the order given.
pub fn by_effect(stories: &[&Story]) -> Vec<String> {
    let mut groups: Vec<(&str, Vec<String>)> = Vec::new();
    for story in stories {
        let what = story.headline.kind();
        let line = title::line(story);
        match groups.iter_mut().find(|(other, _)| *other == what) {
            Some((_, lines)) if lines.contains(&line) => {}
            Some((_, lines)) => lines.push(line),
            None => groups.push((what, vec![line])),
        }
    }
    let sentence = |(what, lines): &(&str, Vec<String>)| {
        format!("{what}: {}", text::list(lines, LINES_AN_EFFECT))
    };
    groups.iter().map(sentence).collect()
}
