//! One message that covers several incidents, a line each.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::card::{Card, Line, Tone};
use super::{title, when};
use crate::commute::Story;
use crate::transit::text;

/// `old` and `beyond` count the incidents that are left out, as old notices and for lack of space.
pub fn card(stories: &[Story], old: usize, beyond: usize, now: Timestamp) -> Card {
    let header_limit = if stories.len() > 8 { 130 } else { 220 };
    let lines: Vec<Line> = stories
        .iter()
        .map(|story| line(story, header_limit, now))
        .collect();
    let is_all_planned = old == 0 && lines.iter().all(|line| line.tone == Tone::Planned);
    let total = stories.len() + old + beyond;
    let title = if is_all_planned {
        format!("Planned work: {}", text::count(total, "notice"))
    } else {
        format!("Briefing: {}", text::count(total, "service alert"))
    };
    let mut paragraphs = Vec::new();
    if beyond > 0 {
        let more = text::count(beyond, "more alert");
        paragraphs.push(format!("And {more} of less impact."));
    }
    if old > 0 && stories.is_empty() {
        let all_old = "All are notices older than two weeks, and none of them cuts service.";
        paragraphs.push(all_old.to_owned());
    } else if old > 0 {
        let notices = text::count(old, "notice");
        paragraphs.push(format!("Not shown: {notices} older than two weeks."));
    }
    let operators: BTreeSet<&str> = stories
        .iter()
        .map(|story| story.operator_name.as_str())
        .collect();
    Card {
        tone: lines.first().map_or(Tone::Info, |worst| worst.tone),
        title,
        paragraphs,
        lines,
        facts: operators
            .into_iter()
            .take(5)
            .map(|name| text::shorten(name, 80))
            .collect(),
        ..Card::default()
    }
}

fn line(story: &Story, header_limit: usize, now: Timestamp) -> Line {
    let header = text::shorten(&story.header, header_limit);
    let text = match when::of_story(story, now) {
        Some(when) => format!("{header} ({when})"),
        None => header,
    };
    Line {
        tone: title::tone(story),
        title: text::shorten(&title::line(story), 40),
        text,
        link: story.url.clone(),
    }
}
