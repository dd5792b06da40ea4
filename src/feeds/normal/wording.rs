//! The header and description that a rider reads.

use std::collections::BTreeSet;

use linewatch_core::transit::{Effect, Selector, text};

use super::{Draft, Oddity, html, language, plain};

const MAX_HEADER_CHARS: usize = 1_000;
const MAX_DESCRIPTION_CHARS: usize = 8_000;
/// A header made from a description takes whole sentences until it says something.
const MADE_HEADER_CHARS: std::ops::Range<usize> = 30..200;

pub fn header_and_description(
    draft: &Draft,
    selectors: &[Selector],
    language: Option<&str>,
    oddities: &mut BTreeSet<Oddity>,
) -> (String, Option<String>) {
    let description = language::choose(&draft.description, language, readable);
    let header = match language::choose(&draft.header, language, readable) {
        Some(header) => text::shorten(&plain::one_line(&header), MAX_HEADER_CHARS),
        None => {
            oddities.insert(Oddity::NoHeader);
            description
                .as_deref()
                .map_or_else(|| effect_and_scope(draft.effect, selectors), opening)
        }
    };
    let says_more = |description: &String| plain::one_line(description) != header;
    let description = description.filter(says_more);
    (header, description)
}

/// Plain text, unless it has not a single word.
fn readable(written: &str) -> Option<String> {
    let cleaned = text::shorten(
        &plain::paragraphs(&html::to_text(written)),
        MAX_DESCRIPTION_CHARS,
    );
    cleaned.contains(char::is_alphanumeric).then_some(cleaned)
}

fn opening(description: &str) -> String {
    let mut header = String::new();
    for sentence in text::sentences(description) {
        header.push_str(sentence);
        if header.chars().count() >= MADE_HEADER_CHARS.start {
            break;
        }
        header.push(' ');
    }
    text::shorten(header.trim_end(), MADE_HEADER_CHARS.end)
}

/// "Detour on route 66 at stops 12 and 14".
fn effect_and_scope(effect: Effect, selectors: &[Selector]) -> String {
    let phrase = |lead: &str, id_of: fn(&Selector) -> Option<&str>| {
        let ids: Vec<&str> = selectors
            .iter()
            .filter_map(id_of)
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect();
        let plural = if ids.len() == 1 { "" } else { "s" };
        (!ids.is_empty()).then(|| format!(" {lead}{plural} {}", text::list(&ids, 3)))
    };
    let trips: BTreeSet<&str> = selectors
        .iter()
        .filter_map(|selector| selector.trip.as_deref())
        .collect();
    let parts = [
        Some(effect.label().to_owned()),
        (!trips.is_empty()).then(|| format!(" for {}", text::count(trips.len(), "trip"))),
        phrase("on route", |selector| selector.route.as_deref()),
        phrase("at stop", |selector| selector.stop.as_deref()),
    ];
    text::shorten(
        &parts.into_iter().flatten().collect::<String>(),
        MADE_HEADER_CHARS.end,
    )
}
