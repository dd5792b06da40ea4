//! The operator's own words, laid out for a message.

use super::card::Links;
use crate::commute::Story;
use crate::transit::text;

/// A line this long that stops in mid-sentence was wrapped by the operator's editor.
const WRAPPED_LINE_CHARS: usize = 50;
/// Further lines run on, since a channel spends room on each.
const MOST_LINES: usize = 40;

pub fn links(story: &Story) -> Links {
    Links {
        details: story.url.clone(),
        in_text: story.links.clone(),
        incident_page: Some(format!("/incidents/{}", story.incident)),
    }
}

/// The header, and what the description adds to it.
pub fn header_and_detail(story: &Story) -> (String, Option<String>) {
    let Some(description) = story.description.as_deref() else {
        return (story.header.clone(), None);
    };
    let whole_header = whole_header(&story.header, description);
    let header = whole_header.unwrap_or(&story.header).replace('\n', " ");
    let rest = &description[whole_header.map_or(0, str::len)..];

    let said = text::fold(&header);
    let repeats_header = |sentence: &&str| text::has_phrase(&said, &text::fold(sentence));
    let has_words = |sentence: &&str| sentence.contains(char::is_alphanumeric);
    let mut lines: Vec<String> = Vec::new();
    for line in unwrapped(rest) {
        // Further on, the same words are an entry of a list or a part of a sentence.
        let is_opening = lines.is_empty();
        let sentences = text::sentences(&line).filter(has_words);
        let new = sentences.skip_while(|it| is_opening && repeats_header(it));
        let new: Vec<&str> = new.filter(|it| text::fold(it) != said).collect();
        lines.extend((!new.is_empty()).then(|| new.join(" ")));
    }
    let last_lines = lines.split_off(lines.len().min(MOST_LINES));
    lines.extend((!last_lines.is_empty()).then(|| last_lines.join(" ")));
    (header, (!lines.is_empty()).then(|| lines.join("\n")))
}

/// For a header that was cut from the start of the description, the sentences that it began.
fn whole_header<'a>(header: &str, description: &'a str) -> Option<&'a str> {
    let start = header.strip_suffix('…')?;
    if description.get(..start.len())?.replace('\n', " ") != start {
        return None;
    }
    let rest = &description[start.len()..];
    let end_of_sentence = text::sentences(rest).next().unwrap_or_default();
    let end = start.len() + rest.find(end_of_sentence)? + end_of_sentence.len();
    Some(&description[..end])
}

fn unwrapped(description: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    let mut previous = "";
    for line in description.lines() {
        let stops_short = previous.ends_with(|last: char| last.is_alphabetic() || last == ',')
            && previous.len() >= WRAPPED_LINE_CHARS
            && line.starts_with(char::is_alphanumeric);
        let goes_on = !previous.is_empty() && line.starts_with(char::is_lowercase);
        match lines.last_mut() {
            Some(last) if stops_short || goes_on => last.extend([" ", line]),
            _ => lines.push(line.to_owned()),
        }
        previous = line;
    }
    lines
}
