//! The header, description and link that a rider reads, in each language.

use std::collections::BTreeSet;

use linewatch_core::transit::{Effect, Extent, Link, Selector, Translation, text};
use linewatch_core::wording;

use super::draft::{Draft, Oddity, TaggedText};
use super::{html, language, links, plain};

const MAX_HEADER_CHARS: usize = 1_000;
const MAX_DESCRIPTION_CHARS: usize = 20_000;
/// A change further into a description than this is no news.
const COMPARED_CHARS: usize = 8_000;
const MAX_LANGUAGES: usize = 16;
const MAX_LANGUAGE_TAG_BYTES: usize = 35;
/// A header made from a description takes whole sentences until it says something.
const MADE_HEADER_CHARS: std::ops::Range<usize> = 30..200;

/// What an alert says, first in the language that its operator is set to.
pub struct MainText {
    pub header: String,
    pub description: Option<String>,
    pub url: Option<String>,
    pub links: Vec<Link>,
    pub language: String,
    pub translations: Vec<Translation>,
    pub extent: Extent,
    pub untidied_wording: Option<u64>,
}

pub fn main_text(
    draft: &Draft,
    selectors: &[Selector],
    wanted: Option<&str>,
    oddities: &mut BTreeSet<Oddity>,
) -> MainText {
    let description = language::choose(&draft.description, wanted, readable);
    let header = language::choose(&draft.header, wanted, readable_header);
    if header.is_none() {
        oddities.insert(Oddity::NoHeader);
    }
    let made_header = || effect_and_scope(draft.effect, selectors);
    let as_written = header
        .clone()
        .or_else(|| description.as_deref().map(opening));
    let untidied = wording_of(
        &as_written.unwrap_or_else(made_header),
        description.as_deref(),
    );

    let url = language::choose(&draft.url, wanted, links::web_link);
    if url.is_none() && draft.url.iter().any(|link| !link.text.trim().is_empty()) {
        oddities.insert(Oddity::BadUrl);
    }
    let (header, description) = tidied(header, description);
    let extent = match &header {
        Some(header) => wording::extent(header, description.as_deref()),
        None => Extent::NoText,
    };
    let header = header.unwrap_or_else(made_header);
    let whole = format!("{header} {}", description.as_deref().unwrap_or_default());
    let language = language::first(&draft.header, wanted)
        .or_else(|| language::first(&draft.description, wanted))
        .unwrap_or_default();
    let mut main = MainText {
        untidied_wording: (text::fingerprint(&whole) != untidied).then_some(untidied),
        links: links_in(draft, &language, url.as_deref()),
        header,
        description,
        url,
        extent,
        language: String::new(),
        translations: Vec::new(),
    };
    main.translations = translations(draft, wanted, &main);
    if !main.translations.is_empty() && is_language_tag(&language) {
        main.language = language;
    }
    main
}

/// It is stored, so it must not change between releases.
fn wording_of(header: &str, description: Option<&str>) -> u64 {
    let description = description.map(|whole| text::shorten(whole, COMPARED_CHARS));
    let description = description.filter(|description| says_more(description, header));
    text::fingerprint(&format!("{header} {}", description.unwrap_or_default()))
}

/// The header and the description as a rider is to read them.
fn tidied(header: Option<String>, description: Option<String>) -> (Option<String>, Option<String>) {
    let clean = |written: String| {
        let cleaned = plain::paragraphs(&wording::without_icons(&plain::without_codes(&written)));
        cleaned.contains(char::is_alphanumeric).then_some(cleaned)
    };
    let description = description.map(|whole| wording::abridge(&whole, MAX_DESCRIPTION_CHARS));
    let description = description.and_then(clean);
    let header = header.and_then(clean).map(|it| wording::join_lines(&it));
    let Some(description) = description else {
        return (header, None);
    };
    let header = match header {
        Some(title) => in_place_of_date(&title, &description).unwrap_or(title),
        None => opening(&description),
    };
    let description = says_more(&description, &header).then_some(description);
    (Some(header), description)
}

/// A header for a title that is only a route and a date. The route stays, since in some feeds
/// nothing else names it.
fn in_place_of_date(title: &str, description: &str) -> Option<String> {
    let route = wording::route_of_dated_title(title)?;
    let opening = opening(description);
    if route.is_empty() || text::has_phrase(&text::fold(&opening), &text::fold(route)) {
        Some(opening)
    } else {
        Some(format!("{route}: {opening}"))
    }
}

/// The links in the texts of one language, and the alert's further links. MTA has its links only in
/// the HTML twin of each text.
fn links_in(draft: &Draft, language: &str, url: Option<&str>) -> Vec<Link> {
    let is_wanted = |text: &&TaggedText| {
        let own = text.language();
        own == language || own.is_empty()
    };
    let texts = draft.header.iter().chain(&draft.description);
    let in_texts = texts
        .filter(is_wanted)
        .flat_map(|it| links::within(&it.text, url));
    let further = draft.url.iter().filter(|link| link.language.is_empty());
    let further = further
        .skip(1)
        .filter_map(|link| links::web_link(&link.text));
    let unlabelled = further.map(|url| Link {
        label: String::new(),
        url,
    });
    let mut seen = BTreeSet::from_iter(url.map(str::to_owned));
    let all = in_texts.chain(unlabelled);
    let distinct = all.filter(|link| seen.insert(link.url.clone()));
    distinct.take(links::MAX_LINKS).collect()
}

/// The languages in which the alert says something other than its main text, sorted by tag.
fn translations(draft: &Draft, wanted: Option<&str>, main: &MainText) -> Vec<Translation> {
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
    let header = language::other(&draft.header, wanted, &language, readable_header);
    let description = language::other(&draft.description, wanted, &language, readable);
    let url = language::other(&draft.url, wanted, &language, links::web_link);
    let main_title = || language::choose(&draft.header, wanted, readable_header);
    let (header, description) = match (header, description) {
        (None, None) => (None, None),
        (header, description) => tidied(header.or_else(main_title), description),
    };
    let mut links = links_in(draft, &language, url.as_deref().or(main.url.as_deref()));
    if links == main.links {
        links.clear();
    }

    let header = header.filter(|header| *header != main.header);
    let description = description.filter(|text| Some(text) != main.description.as_ref());
    let url = url.filter(|url| Some(url) != main.url.as_ref());
    let differs = header.is_some() || description.is_some() || url.is_some();
    differs.then_some(Translation {
        language,
        header,
        description,
        url,
        links,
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

fn readable_header(written: &str) -> Option<String> {
    Some(text::shorten(&readable(written)?, MAX_HEADER_CHARS))
}

/// Plain text, unless it has not a single word.
fn readable(written: &str) -> Option<String> {
    let whole = plain::paragraphs(&html::to_text(written));
    whole.contains(char::is_alphanumeric).then_some(whole)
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
