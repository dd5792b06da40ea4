//! What every service's form of a card has in common: safe text, a size that fits, and buttons.

use linewatch_core::message::Card;
use linewatch_core::transit::text;
use url::Url;

// The actions of the buttons under an alert. A click sends one back, with the incident's id.
pub const MUTE: &str = "mute";
pub const WHY: &str = "why";
/// Each button's label and action.
pub const INCIDENT_BUTTONS: [(&str, &str); 2] = [("Mute this", MUTE), ("Why this?", WHY)];

const MAX_LINK_BYTES: usize = 2000;
/// No text is cut shorter than this.
const FEWEST_CHARACTERS: usize = 8;

/// The card with each text on one line and free of control characters, and with web links only.
pub fn cleaned(card: &Card) -> Card {
    let mut card = card.clone();
    texts(&mut card).for_each(|text| *text = printable(text));
    card.paragraphs.retain(|text| !text.is_empty());
    card.facts.retain(|text| !text.is_empty());
    links(&mut card).for_each(|link| *link = link.as_deref().and_then(web_link));
    card
}

/// Renders the cleaned card. Until it fits, links are dropped and then long texts are cut. Every
/// line of a briefing stays.
pub fn within<T>(card: &Card, render: impl Fn(&Card) -> T, fits: impl Fn(&T) -> bool) -> T {
    let mut card = cleaned(card);
    loop {
        let rendered = render(&card);
        if fits(&rendered) {
            return rendered;
        }
        let has_shrunk = drop_longest_link(&mut card) || shorten_longest_texts(&mut card);
        if !has_shrunk {
            return rendered;
        }
    }
}

/// False if there is no link left.
fn drop_longest_link(card: &mut Card) -> bool {
    // Of equally long links this picks the last, and a briefing has its worst news first.
    let longest = links(card).max_by_key(|link| link.as_ref().map(String::len));
    longest.and_then(Option::take).is_some()
}

/// False if no text can be cut any further.
fn shorten_longest_texts(card: &mut Card) -> bool {
    let longest = texts(card)
        .map(|text| text.chars().count())
        .max()
        .unwrap_or_default();
    let room = (longest * 7 / 8).max(FEWEST_CHARACTERS);
    texts(card).for_each(|text| *text = text::shorten(text, room));
    longest > room
}

fn texts(card: &mut Card) -> impl Iterator<Item = &mut String> {
    let of_lines = card
        .lines
        .iter_mut()
        .flat_map(|line| [&mut line.title, &mut line.text]);
    of_lines
        .chain([&mut card.title])
        .chain(&mut card.paragraphs)
        .chain(&mut card.facts)
}

fn links(card: &mut Card) -> impl Iterator<Item = &mut Option<String>> {
    card.lines
        .iter_mut()
        .map(|line| &mut line.link)
        .chain([&mut card.link])
}

/// The text on one line, with no control characters.
pub fn printable(text: &str) -> String {
    // These characters would reverse the words that we put after the feed's.
    let overrides_direction = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let pieces = text.split(|c: char| c == ' ' || c.is_control() || overrides_direction(c));
    pieces
        .filter(|piece| !piece.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

fn web_link(written: &str) -> Option<String> {
    let url = Url::parse(written).ok()?;
    if !matches!(url.scheme(), "http" | "https") {
        return None;
    }
    // URLs allow these, but the bar is markup in Slack, and the braces are in Teams.
    let link = url
        .as_str()
        .replace('|', "%7C")
        .replace('{', "%7B")
        .replace('}', "%7D");
    (link.len() <= MAX_LINK_BYTES).then_some(link)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::channels::samples;

    #[test]
    fn only_web_links_are_kept() {
        assert_eq!(web_link("javascript:void(0)"), None);
        assert_eq!(
            web_link("https://example.org/a b?c=<d|{{e").unwrap(),
            "https://example.org/a%20b?c=%3Cd%7C%7B%7Be"
        );
    }

    #[test]
    fn links_go_before_text() {
        let card = samples::delay();
        let cut_to = |bytes| within(&card, Card::clone, |card| card.to_string().len() <= bytes);
        let whole = card.to_string().len();

        assert_eq!(cut_to(whole), card);
        assert_eq!(
            cut_to(whole - 1),
            Card {
                link: None,
                ..card.clone()
            }
        );
        assert!(cut_to(whole - 40).paragraphs[0].ends_with('…'));
    }
}
