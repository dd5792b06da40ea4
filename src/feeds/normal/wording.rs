//! The header, description and link that a rider reads, in each language.

use std::collections::BTreeSet;

use linewatch_core::transit::{Effect, Selector, Translation, text};
use url::Url;

use super::draft::{Draft, Oddity, TaggedText};
use super::{html, language, plain};

const MAX_HEADER_CHARS: usize = 1_000;
const MAX_DESCRIPTION_CHARS: usize = 8_000;
const MAX_URL_BYTES: usize = 2_000;
const MAX_LANGUAGES: usize = 16;
const MAX_LANGUAGE_TAG_BYTES: usize = 35;
/// A header made from a description takes whole sentences until it says something.
const MADE_HEADER_CHARS: std::ops::Range<usize> = 30..200;

/// What an alert says in the language that its operator is set to.
pub struct MainText {
    pub header: String,
    pub description: Option<String>,
    pub url: Option<String>,
}

pub fn main_text(
    draft: &Draft,
    selectors: &[Selector],
    wanted: Option<&str>,
    oddities: &mut BTreeSet<Oddity>,
) -> MainText {
    let description = language::choose(&draft.description, wanted, readable);
    let header = language::choose(&draft.header, wanted, readable_header).unwrap_or_else(|| {
        oddities.insert(Oddity::NoHeader);
        match &description {
            Some(description) => opening(description),
            None => effect_and_scope(draft.effect, selectors),
        }
    });
    let url = language::choose(&draft.url, wanted, web_link);
    if url.is_none() && draft.url.iter().any(|link| !link.text.trim().is_empty()) {
        oddities.insert(Oddity::BadUrl);
    }
    MainText {
        description: description.filter(|description| says_more(description, &header)),
        header,
        url,
    }
}

/// The languages in which the alert says something other than its main text, sorted by tag.
pub fn translations(draft: &Draft, wanted: Option<&str>, main: &MainText) -> Vec<Translation> {
    let texts = [&draft.header, &draft.description, &draft.url];
    let mut languages: BTreeSet<String> = BTreeSet::new();
    for tag in texts.into_iter().flatten().map(TaggedText::language) {
        if languages.len() < MAX_LANGUAGES && is_language_tag(&tag) {
            languages.insert(tag);
        }
    }
    if languages.len() < 2 {
        return Vec::new();
    }
    let translated = |language| translation(draft, wanted, language, main);
    languages.into_iter().filter_map(translated).collect()
}

fn translation(
    draft: &Draft,
    wanted: Option<&str>,
    language: String,
    main: &MainText,
) -> Option<Translation> {
    let mut header = language::other(&draft.header, wanted, &language, readable_header);
    let description = language::other(&draft.description, wanted, &language, readable);
    let url = language::other(&draft.url, wanted, &language, web_link);
    if draft.header.is_empty() {
        header = description.as_deref().map(opening);
    }
    let shown_header = header.as_ref().unwrap_or(&main.header);
    let description = description.filter(|description| says_more(description, shown_header));

    let header = header.filter(|header| *header != main.header);
    let description = description.filter(|text| Some(text) != main.description.as_ref());
    let url = url.filter(|url| Some(url) != main.url.as_ref());
    let differs = header.is_some() || description.is_some() || url.is_some();
    differs.then_some(Translation {
        language,
        header,
        description,
        url,
    })
}

/// The empty tag counts: it is the operator's own language.
fn is_language_tag(tag: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '-';
    tag.len() <= MAX_LANGUAGE_TAG_BYTES && tag.chars().all(is_allowed)
}

fn says_more(description: &str, header: &str) -> bool {
    plain::one_line(description) != header
}

fn web_link(written: &str) -> Option<String> {
    let url = Url::parse(&plain::one_line(written)).ok()?;
    let is_web = matches!(url.scheme(), "http" | "https");
    (is_web && url.as_str().len() <= MAX_URL_BYTES).then(|| url.into())
}

fn readable_header(written: &str) -> Option<String> {
    let line = plain::one_line(&readable(written)?);
    Some(text::shorten(&line, MAX_HEADER_CHARS))
}

/// Plain text, unless it has not a single word.
fn readable(written: &str) -> Option<String> {
    let whole = plain::paragraphs(&html::to_text(written));
    let cleaned = text::shorten(&whole, MAX_DESCRIPTION_CHARS);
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
    let distinct = |id_of: fn(&Selector) -> Option<&str>| {
        let ids: BTreeSet<&str> = selectors.iter().filter_map(id_of).collect();
        Vec::from_iter(ids)
    };
    let trips = distinct(|selector| selector.trip.as_deref());
    let routes = distinct(|selector| selector.route.as_deref());
    let stops = distinct(|selector| selector.stop.as_deref());

    let mut header = effect.label().to_owned();
    if !trips.is_empty() {
        header += &format!(" for {}", text::count(trips.len(), "trip"));
    }
    for (lead, ids) in [("on route", routes), ("at stop", stops)] {
        let plural = if ids.len() == 1 { "" } else { "s" };
        if !ids.is_empty() {
            header += &format!(" {lead}{plural} {}", text::list(&ids, 3));
        }
    }
    text::shorten(&header, MADE_HEADER_CHARS.end)
}
