//! BART's service advisories. The JSON is the XML, converted mechanically.

use jiff::civil::DateTime;
use linewatch_core::transit::{Effect, Severity, Zone, text};
use serde_json::Value;

use super::FeedError;
use super::element::Element;
use super::listing::{Decoded, Listing};
use super::normal::{Draft, Span, Translation};

/// An advisory with no end expires on the last day of this year.
const NEVER: i16 = 2037;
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

pub fn read_xml(root: Element, listing: &mut Listing) -> Result<&'static str, FeedError> {
    if let Some(error) = root
        .child("message")
        .and_then(|message| message.child("error"))
    {
        return Err(reported(
            ["text", "details"].map(|name| error.text_of(name)),
            error.text(),
        ));
    }
    root.child("bsa").ok_or(NO_ADVISORIES)?;
    let advisory = |bsa: Element| {
        Advisory::new(bsa.attribute("id").map(str::to_owned), |name| {
            bsa.text_of(name)
        })
    };
    list(root.all("bsa").map(advisory), listing)
}

pub fn read_json(document: &Value, listing: &mut Listing) -> Result<&'static str, FeedError> {
    let error = &document["root"]["message"]["error"];
    if !error.is_null() {
        return Err(reported(
            ["text", "details"].map(|name| json_text(&error[name])),
            json_text(error),
        ));
    }
    let advisories = match &document["root"]["bsa"] {
        Value::Array(several) => several.as_slice(),
        one @ Value::Object(_) => std::slice::from_ref(one),
        _ => return Err(NO_ADVISORIES),
    };
    list(
        advisories
            .iter()
            .map(|bsa| Advisory::new(json_text(&bsa["@id"]), |name| json_text(&bsa[name]))),
        listing,
    )
}

fn json_text(value: &Value) -> Option<String> {
    match value.get("#cdata-section").unwrap_or(value) {
        Value::String(text) if !text.trim().is_empty() => Some(text.trim().to_owned()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

fn reported(parts: [Option<String>; 2], whole: Option<String>) -> FeedError {
    let parts: Vec<String> = parts.into_iter().flatten().collect();
    FeedError::Reported(if parts.is_empty() {
        whole.unwrap_or_default()
    } else {
        parts.join(": ")
    })
}

fn list(
    advisories: impl Iterator<Item = Advisory>,
    listing: &mut Listing,
) -> Result<&'static str, FeedError> {
    let zone = listing.reading().timezone.clone().unwrap_or_default();
    for advisory in advisories.filter(|advisory| !advisory.says_all_is_well()) {
        let Advisory {
            id,
            kind,
            description,
            posted,
            expires,
        } = &advisory;
        let raw = [
            id.as_deref().unwrap_or_default(),
            kind,
            description,
            posted,
            expires,
        ]
        .join("\0");
        listing.add(raw.as_bytes(), |source| advisory.decode(&zone, source))?;
    }
    Ok("bart")
}

impl Advisory {
    fn new(id: Option<String>, field: impl Fn(&str) -> Option<String>) -> Self {
        let description = field("description")
            .or_else(|| field("sms_text"))
            .unwrap_or_default();
        let [kind, posted, expires] =
            ["type", "posted", "expires"].map(|name| field(name).unwrap_or_default());
        Self {
            id,
            kind,
            description,
            posted,
            expires,
        }
    }

    fn says_all_is_well(&self) -> bool {
        let words = text::fold(&self.description);
        let is_bare = self.id.is_none() && self.kind.is_empty();
        words == "no delays reported"
            || (is_bare
                && (words.is_empty() || words.starts_with("no ") && words.ends_with(" reported")))
    }

    fn decode(self, zone: &Zone, source: u64) -> Decoded {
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
            header: vec![Translation {
                text: self.description,
                ..Translation::default()
            }],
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
fn time(written: &str, zone: &Zone) -> Option<u64> {
    let words: Vec<&str> = written.split_whitespace().collect();
    let local = DateTime::strptime("%b %d %Y %I:%M %p", words.get(1..6)?.join(" ")).ok();
    let local = local.filter(|local| local.year() < NEVER)?;
    let seconds = match words.get(6) {
        Some(&"PDT") => Zone::UTC.first_instant(local)?.as_second() + 7 * 3_600,
        Some(&"PST") => Zone::UTC.first_instant(local)?.as_second() + 8 * 3_600,
        _ => zone.first_instant(local)?.as_second(),
    };
    seconds.try_into().ok()
}
