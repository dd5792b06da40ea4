//! A message of SIRI General Message. SIRI leaves its content open, and this reads the French
//! profile's, as Paris has it, and Strasbourg's.

use std::collections::BTreeMap;

use linewatch_core::transit::{Id, Section, Selector, Zone};

use super::values::{lacks_zone, references, span, time, word_of};
use crate::feeds::element::Element;
use crate::feeds::error::FeedError;
use crate::feeds::listing::{Decoded, Listing};
use crate::feeds::normal::{self, Draft, TaggedText, untagged};

pub const ID: &str = "InfoMessageIdentifier";
/// Producers set these anew for each export or version, so a change in them is no edit.
const EXPORT_DETAILS: [&str; 4] = [
    "RecordedAtTime",
    "ItemIdentifier",
    "InfoMessageVersion",
    "Extensions",
];
const IMPACT: [&str; 2] = ["ImpactStartDateTime", "ImpactEndDateTime"];
const NOT_FOR_READING: [&str; 2] = ["codedmessage", "rtf"];

pub fn add(message: Element, listing: &mut Listing) -> Result<(), FeedError> {
    let zone = listing.reading().timezone.as_ref();
    let source = listing.digest_of(message, &EXPORT_DETAILS);
    listing.add(&source.to_le_bytes(), |_| decode(message, zone, source))
}

fn decode(message: Element, zone: Option<&Zone>, source: u64) -> Decoded {
    if word_of(message, "InfoChannelRef") == "commercial" {
        return Decoded::NotAnAlert;
    }
    let id = message
        .text_of(ID)
        .or_else(|| message.text_of("ItemIdentifier"));
    let Some(content) = message.child("Content").map(unwrapped) else {
        return Decoded::Unreadable { id, source };
    };
    let (header, description) = texts(content);
    let sections = Vec::from_iter(content.all("LineSection").filter_map(section));
    let mut selectors = selectors(content);
    selectors.extend(sections.iter().flat_map(Section::selectors));
    let valid_until = message.text_of("ValidUntilTime");
    let impact = IMPACT.into_iter().filter_map(|name| content.text_of(name));
    let mut times = impact.chain(valid_until.clone());
    Decoded::Alert(Box::new(Draft {
        id,
        header,
        description,
        scope_in_text: selectors.is_empty(),
        selectors,
        sections,
        active: vec![span(content, IMPACT, zone)],
        valid_until: valid_until.and_then(|written| normal::instant(time(&written, zone)?)),
        has_time_without_zone: times.any(|written| lacks_zone(&written, zone)),
        source,
        ..Draft::default()
    }))
}

/// Some producers put the content inside one more element, named after its schema.
fn unwrapped(content: Element) -> Element {
    let mut holders = [content].into_iter().chain(content.children());
    holders
        .find(|it| it.child("Message").is_some())
        .unwrap_or(content)
}

fn selectors(content: Element) -> Vec<Selector> {
    // A section that lacks an end is still about its line.
    let vague = content
        .all("LineSection")
        .filter(|it| section(*it).is_none());
    let holders = vague.chain([content]);
    let lines = holders.flat_map(|it| references(it, &["LineRef", "ImpactedLineRef"]));
    let stops = references(content, &["StopPointRef", "StopPlaceRef"]);
    lines
        .map(Selector::route)
        .chain(stops.map(Selector::stop))
        .collect()
}

fn section(written: Element) -> Option<Section> {
    let reference = |name| -> Option<Id> { references(written, &[name]).next() };
    Some(Section {
        route: reference("LineRef")?,
        direction: None,
        stops: vec![reference("FirstStop")?, reference("LastStop")?],
    })
}

/// The header and the description, in each language.
fn texts(content: Element) -> (Vec<TaggedText>, Vec<TaggedText>) {
    if content.children().next().is_none() {
        return (Vec::new(), untagged(content.text()));
    }
    let mut headers = Vec::new();
    let mut descriptions: BTreeMap<String, Description> = BTreeMap::new();
    for part in content.all("Message") {
        let kind = word_of(part, "MessageType");
        let zone = word_of(part, "MessageZoneRef");
        let texts = part.all("MessageText").filter_map(Element::translation);
        if kind == "shortmessage" || zone == "title" {
            headers.extend(texts);
        } else if !NOT_FOR_READING.contains(&kind.as_str()) {
            for TaggedText { text, language } in texts {
                let description = descriptions.entry(language.to_lowercase()).or_default();
                description.add(&kind, text);
            }
        }
    }
    let whole = |(language, description): (String, Description)| TaggedText {
        text: description.longest(),
        language,
    };
    (headers, descriptions.into_iter().map(whole).collect())
}

/// The text of each `MessageType`. Two types say the same, and parts of one type follow each other.
#[derive(Default)]
struct Description(BTreeMap<String, String>);

impl Description {
    fn add(&mut self, kind: &str, text: String) {
        match self.0.get_mut(kind) {
            Some(earlier) => earlier.extend(["\n\n", &text]),
            None => _ = self.0.insert(kind.to_owned(), text),
        }
    }

    /// Markup makes a text longer and says no more.
    fn longest(self) -> String {
        let kinds = self.0.into_iter();
        let longest = kinds.max_by_key(|(kind, text)| (kind != "html", text.len()));
        longest.map(|(_, text)| text).unwrap_or_default()
    }
}
