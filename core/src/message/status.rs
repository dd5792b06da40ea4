//! One incident as a line of chat's `status`.

use jiff::Timestamp;

use super::{prose, way_round, when};
use crate::commute::Story;
use crate::wording::{abridge, cut_at_sentence};

/// The header keeps this much, however little room there is.
const LEAST_HEADER_CHARS: usize = 160;
/// Less of a description than this is of no use.
const LEAST_DETAIL_CHARS: usize = 80;

/// The header, when it applies and any way round, with the link and the description as far as
/// `room` allows.
pub fn status_entry(story: &Story, room: usize, now: Timestamp) -> String {
    let cut = match story.url {
        Some(_) => cut_at_sentence,
        None => abridge,
    };
    let (header, detail) = prose::header_and_detail(story);
    let mut entry = cut(&header, room.max(LEAST_HEADER_CHARS));
    if let Some(when) = when::of_story(story, now) {
        entry += &format!(" ({when})");
    }

    let ways = String::from_iter(way_round::of_story(story, now).map(|way| format!("\n{way}")));
    let mut room = room.saturating_sub(entry.chars().count() + ways.chars().count());
    let mut links = String::new();
    let in_text = story.links.iter().map(|link| &link.url);
    for url in story.url.iter().chain(in_text) {
        if url.len() < room {
            room -= url.len() + 1;
            links.extend([" ", url]);
        }
    }
    if let Some(detail) = detail.filter(|detail| room >= LEAST_DETAIL_CHARS.min(detail.len())) {
        entry.extend([" ", &cut(&detail, room).replace('\n', " ")]);
    }
    entry + &links + &ways
}
