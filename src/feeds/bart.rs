//! BART's service advisories. The JSON is the XML, converted mechanically.

use jiff::civil::DateTime;
use linewatch_core::transit::{Effect, Severity, Zone, text};
use serde_json::Value;

use super::element::Element;
use super::error::FeedError;
use super::json;
use super::listing::{Decoded, Listing};
use super::normal::{Draft, Span, untagged};
use super::xml::Document;

/// An advisory with no end expires on the last day of this year.
const NEVER: i16 = 2037;
const ERROR_PARTS: [&str; 2] = ["text", "details"];
const NO_ADVISORIES: FeedError =
    FeedError::WrongKind("an answer from BART with no advisories; ask for cmd=bsa");

struct Advisory {
    id: Option<String>,
    kind: String,
    description: String,
    posted: String,
    expires: String,
}

pub fn is_json(document: &Value) -> bool {
    ["bsa", "message"]
        .iter()
        .any(|key| document["root"].get(key).is_some())
}

pub fn is_xml(document: &Document) -> bool {
    let root = document.root;
    root.name() == "root" && root.child("bsa").or(root.child("message")).is_some()
}

pub fn read_xml(document: &Document, listing: &mut Listing) -> Result<(), FeedError> {
    check_xml(document.root)?;
    read_clock(|name| document.root.text_of(name), listing);
    document.list("bsa", listing, add_xml)
}

/// Refuses an answer that is an error, or has no advisories.
fn check_xml(root: Element) -> Result<(), FeedError> {
    let message = root.child("message");
    if let Some(error) = message.and_then(|message| message.child("error")) {
        let parts = ERROR_PARTS.map(|name| error.text_of(name));
        return Err(reported(parts, error.text()));
    }
    root.child("bsa").map(drop).ok_or(NO_ADVISORIES)
}

fn add_xml(bsa: Element, listing: &mut Listing) -> Result<(), FeedError> {
    let id = bsa.attribute("id").map(str::to_owned);
    Advisory::new(id, |name| bsa.text_of(name)).add_to(listing)
}

pub fn read_json(document: &Value, listing: &mut Listing) -> Result<(), FeedError> {
    let error = &document["root"]["message"]["error"];
    if !error.is_null() {
        let parts = ERROR_PARTS.map(|name| json::text(&error[name]));
        return Err(reported(parts, json::text(error)));
    }
    let listed = &document["root"]["bsa"];
    if !listed.is_array() && !listed.is_object() {
        return Err(NO_ADVISORIES);
    }
    read_clock(|name| json::text(&document["root"][name]), listing);
    for bsa in json::items(listed) {
        let id = json::text(&bsa["@id"]);
        if json::is_malformed(bsa) {
            listing.add_text(&bsa.to_string(), |source| Decoded::Unreadable {
                id,
                source,
            })?;
        } else {
            Advisory::new(id, |name| json::text(&bsa[name])).add_to(listing)?;
        }
    }
    Ok(())
}

/// Sets the feed's clock from the fields of the answer's root.
fn read_clock(field: impl Fn(&str) -> Option<String>, listing: &mut Listing) {
    let zone = listing.reading().timezone.as_ref();
    let written = field("date").zip(field("time"));
    listing.set_generated_at(written.and_then(|(date, time)| clock(&date, &time, zone)));
}

fn reported(parts: [Option<String>; 2], whole: Option<String>) -> FeedError {
    let parts: Vec<String> = parts.into_iter().flatten().collect();
    FeedError::Reported(if parts.is_empty() {
        whole.unwrap_or_default()
    } else {
        parts.join(": ")
    })
}

impl Advisory {
    fn new(id: Option<String>, field: impl Fn(&str) -> Option<String>) -> Self {
        let description = field("description")
            .or_else(|| field("sms_text"))
            .unwrap_or_default();
        Self {
            id,
            kind: field("type").unwrap_or_default(),
            description,
            posted: field("posted").unwrap_or_default(),
            expires: field("expires").unwrap_or_default(),
        }
    }

    fn add_to(self, listing: &mut Listing) -> Result<(), FeedError> {
        if self.says_all_is_well() {
            return Ok(());
        }
        let zone = listing.reading().timezone.as_ref();
        listing.add_text(&self.as_sent(), |source| self.decode(zone, source))
    }

    /// What its digest is made from, which is the same in XML and JSON.
    fn as_sent(&self) -> String {
        let id = self.id.as_deref().unwrap_or_default();
        [
            id,
            &self.kind,
            &self.description,
            &self.posted,
            &self.expires,
        ]
        .join("\0")
    }

    fn says_all_is_well(&self) -> bool {
        let words = text::fold(&self.description);
        let is_bare = self.id.is_none() && self.kind.is_empty();
        let reports_nothing = words.starts_with("no ") && words.ends_with(" reported");
        words == "no delays reported" || (is_bare && (words.is_empty() || reports_nothing))
    }

    fn decode(self, zone: Option<&Zone>, source: u64) -> Decoded {
        if self.description.is_empty() {
            return Decoded::Unreadable {
                id: self.id,
                source,
            };
        }
        // The type is DELAY for any notice, so the text has to agree.
        let is_delay = self.kind.eq_ignore_ascii_case("delay")
            && self.description.to_lowercase().contains("delay");
        Decoded::Alert(Box::new(Draft {
            id: self.id,
            header: untagged([self.description]),
            effect: if is_delay {
                Effect::Delays
            } else {
                Effect::Unknown
            },
            severity: if self.kind.eq_ignore_ascii_case("emergency") {
                Severity::Severe
            } else {
                Severity::Unknown
            },
            active: vec![Span {
                start: time(&self.posted, zone),
                end: time(&self.expires, zone),
            }],
            scope_in_text: true,
            source,
            ..Draft::default()
        }))
    }
}

/// Reads "Mon Jan 04 2027 09:15 PM PST".
fn time(written: &str, zone: Option<&Zone>) -> Option<u64> {
    let words: Vec<&str> = written.split_whitespace().collect();
    let local = DateTime::strptime("%b %d %Y %I:%M %p", words.get(1..6)?.join(" ")).ok();
    let local = local.filter(|local| local.year() < NEVER)?;
    placed(local, words.get(6).copied(), zone)
}

/// Reads "01/04/2027" and "09:15:00 PM PST". BART also writes that time as "21:15:00 PM PST".
fn clock(date: &str, time: &str, zone: Option<&Zone>) -> Option<u64> {
    let words: Vec<&str> = time.split_whitespace().collect();
    let read = |format: &str, length: usize| {
        let written = format!("{date} {}", words.get(..length)?.join(" "));
        DateTime::strptime(format, written).ok()
    };
    let local = read("%m/%d/%Y %I:%M:%S %p", 2).or_else(|| read("%m/%d/%Y %H:%M:%S", 1))?;
    placed(local, words.last().copied(), zone)
}

fn placed(local: DateTime, abbreviation: Option<&str>, zone: Option<&Zone>) -> Option<u64> {
    let seconds = match abbreviation {
        Some("PDT") => Zone::UTC.first_instant(local)?.as_second() + 7 * 3_600,
        Some("PST") => Zone::UTC.first_instant(local)?.as_second() + 8 * 3_600,
        _ => zone?.first_instant(local)?.as_second(),
    };
    seconds.try_into().ok()
}
