//! What every service's form of a card has in common: safe text, and a size that fits.

use linewatch_core::message::{Card, Links};
use linewatch_core::transit::{Link, text};
use linewatch_core::wording::{abridge, cut_at_sentence};
use url::Url;

const MAX_LINK_BYTES: usize = 2000;
/// A paragraph is cut at a sentence only down to this many characters.
const SHORTEST_PROSE: usize = 200;
/// No text is cut shorter than this.
const FEWEST_CHARACTERS: usize = 8;

/// The card with no control characters, and with web links only. Only a paragraph may have several
/// lines.
pub fn cleaned(card: &Card) -> Card {
    let mut card = card.clone();
    let paragraphs = std::mem::take(&mut card.paragraphs);
    texts(&mut card).for_each(|text| *text = printable(text));
    for paragraph in paragraphs {
        let lines = paragraph.split('\n').map(printable);
        let lines: Vec<String> = lines.filter(|line| !line.is_empty()).collect();
        card.paragraphs.push(lines.join("\n"));
    }
    card.paragraphs.retain(|text| !text.is_empty());
    card.facts.retain(|text| !text.is_empty());
    for links in links(&mut card) {
        links.details = links.details.as_deref().and_then(web_link);
        links.incident_page = links.incident_page.as_deref().and_then(web_link);
        let clean = |link: &Link| {
            Some(Link {
                label: printable(&link.label),
                url: web_link(&link.url)?,
            })
        };
        links.in_text = links.in_text.iter().filter_map(clean).collect();
    }
    card
}

/// A cleaned card as plain text, for a channel that shows the heading apart.
pub fn without_heading(card: &Card) -> String {
    let whole = card.to_string();
    let (_, rest) = whole.split_once('\n').unwrap_or_default();
    rest.to_owned()
}

/// Renders the cleaned card. Until it fits, the operator's long texts are cut at a sentence, then
/// links are dropped, and then all texts are shortened. Every line of a briefing stays.
pub fn within<T>(card: &Card, render: impl Fn(&Card) -> T, fits: impl Fn(&T) -> bool) -> T {
    let whole = cleaned(card);
    let mut rendered = render(&whole);
    if fits(&rendered) {
        return rendered;
    }
    let mut card = whole.clone();
    for room in rooms(&whole) {
        card = with_prose_cut(&whole, room);
        rendered = render(&card);
        if fits(&rendered) {
            return rendered;
        }
    }
    while !fits(&rendered) && (drop_longest_link(&mut card) || shorten_longest_texts(&mut card)) {
        rendered = render(&card);
    }
    rendered
}

/// How many characters a text may keep, by whether a link leads to its rest.
#[derive(Clone, Copy)]
struct Room {
    linked: usize,
    unlinked: usize,
}

/// Ever less room: first for the texts with a link, and only then for those without.
fn rooms(card: &Card) -> impl Iterator<Item = Room> {
    let details = card.lines.iter().map(|line| &line.detail);
    let lengths = details.chain(&card.paragraphs).map(|it| it.chars().count());
    let longest = lengths.max().unwrap_or_default();
    let less = |room: &usize| (*room > SHORTEST_PROSE).then(|| SHORTEST_PROSE.max(room * 7 / 8));
    let steps = move || std::iter::successors(Some(longest), less).skip(1);
    let for_linked = steps().chain([0]).map(move |linked| Room {
        linked,
        unlinked: longest,
    });
    for_linked.chain(steps().map(|unlinked| Room {
        linked: 0,
        unlinked,
    }))
}

fn with_prose_cut(whole: &Card, room: Room) -> Card {
    let mut card = whole.clone();
    for line in &mut card.lines {
        cut(&mut line.detail, &mut line.links, room);
    }
    let room = Room {
        linked: room.linked.max(SHORTEST_PROSE),
        ..room
    };
    for paragraph in &mut card.paragraphs {
        cut(paragraph, &mut card.links, room);
    }
    card
}

fn cut(prose: &mut String, links: &mut Links, room: Room) {
    let Some(rest) = links.details.as_ref().or(links.incident_page.as_ref()) else {
        *prose = abridge(prose, room.unlinked);
        return;
    };
    if prose.chars().count() > room.linked {
        links.details = Some(rest.clone());
        *prose = match room.linked {
            0 => String::new(),
            room => cut_at_sentence(prose, room),
        };
    }
}

/// False if there is no link left. Links within a text go before the links to whole alerts.
fn drop_longest_link(card: &mut Card) -> bool {
    let with_most = links(card).max_by_key(|links| links.in_text.len());
    if with_most.and_then(|links| links.in_text.pop()).is_some() {
        return true;
    }
    // Of equally long links this picks the last, and a briefing has its worst news first.
    let longest = links(card).max_by_key(|links| links.details.as_ref().map(String::len));
    longest.and_then(|links| links.details.take()).is_some()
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
        .flat_map(|line| [&mut line.title, &mut line.text, &mut line.detail]);
    of_lines
        .chain([&mut card.title])
        .chain(&mut card.paragraphs)
        .chain(&mut card.facts)
}

fn links(card: &mut Card) -> impl Iterator<Item = &mut Links> {
    card.lines
        .iter_mut()
        .map(|line| &mut line.links)
        .chain([&mut card.links])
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
    use crate::channels::public_url::with_public_url;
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
    fn a_long_text_is_cut_at_a_sentence_with_a_link_or_else_keeps_its_advice() {
        let sorry = "We are sorry about this. ".repeat(40);
        let mut card = samples::delay();
        card.paragraphs.push(format!("{sorry}Take bus 12. {sorry}"));
        let fitted = |card: &Card| within(card, Card::to_string, |text| text.len() <= 600);
        let linked = fitted(&card);
        assert!(
            linked.contains("this. […]\n") && linked.ends_with("alerts/1"),
            "{linked}"
        );

        card.links.details = None;
        card.links.incident_page = Some("/incidents/7".into());
        let unlinked = fitted(&card);
        assert!(
            unlinked.contains("Take bus 12.") && !unlinked.contains("incidents"),
            "{unlinked}"
        );

        let public_url = "https://ann:secret@example.org/lw/".parse().unwrap();
        let with_page = fitted(&with_public_url(&card, &public_url));
        assert!(
            with_page.ends_with("\nhttps://example.org/lw/incidents/7"),
            "{with_page}"
        );
    }

    #[test]
    fn links_go_before_a_short_text() {
        let card = samples::delay();
        let cut_to = |bytes| within(&card, Card::clone, |card| card.to_string().len() <= bytes);
        let whole = card.to_string().len();

        assert_eq!(cut_to(whole), card);
        assert_eq!(
            cut_to(whole - 1),
            Card {
                links: Links::default(),
                ..card.clone()
            }
        );
        assert!(cut_to(whole - 40).paragraphs[0].ends_with('…'));
    }
}
