//! One message that covers several incidents, a line each.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::{Card, Line, Tone, title, when};
use crate::commute::Story;
use crate::transit::text;

pub fn card(stories: &[Story], old: usize, beyond: usize, now: Timestamp) -> Card {
    let room = if stories.len() > 8 { 130 } else { 220 };
    let lines: Vec<Line> = stories.iter().map(|story| line(story, room, now)).collect();
    let is_all_planned = old == 0 && lines.iter().all(|line| line.tone == Tone::Planned);
    let total = stories.len() + old + beyond;
    let title = if is_all_planned {
        format!("Planned work: {}", text::count(total, "notice"))
    } else {
        format!("Briefing: {}", text::count(total, "service alert"))
    };
    let beyond =
        (beyond > 0).then(|| format!("And {} of less impact.", text::count(beyond, "more alert")));
    let old = (old > 0).then(|| match stories {
        [] => "All are notices older than two weeks, and none of them cuts service.".to_owned(),
        _ => format!(
            "Not shown: {} older than two weeks.",
            text::count(old, "notice")
        ),
    });
    let operators: BTreeSet<&str> = stories
        .iter()
        .map(|story| story.operator_name.as_str())
        .collect();
    Card {
        tone: lines.first().map_or(Tone::Info, |worst| worst.tone),
        title,
        paragraphs: beyond.into_iter().chain(old).collect(),
        lines,
        facts: operators
            .into_iter()
            .take(5)
            .map(|name| text::shorten(name, 80))
            .collect(),
        ..Card::default()
    }
}

fn line(story: &Story, room: usize, now: Timestamp) -> Line {
    let header = text::shorten(&story.header, room);
    let when = when::of_story(story, now);
    Line {
        tone: title::tone(story),
        title: text::shorten(&title::line(story), 40),
        text: when.map_or_else(|| header.clone(), |when| format!("{header} ({when})")),
        link: story.url.clone(),
    }
}
