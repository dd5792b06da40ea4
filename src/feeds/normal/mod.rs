//! The one place where what a feed says becomes an alert in normal form.

mod html;
mod ids;
mod language;
mod plain;
mod times;
mod wording;

use std::collections::BTreeSet;

use linewatch_core::transit::{Alert, Effect, Entry, Id, Selector, Severity, Topic};
use url::Url;

pub use ids::with_unique_ids;
pub use language::Translation;
pub use times::{Span, instant};

use crate::config::Reading;

const MAX_URL_BYTES: usize = 2_000;

/// An alert as a format found it, with nothing cleaned or checked.
#[derive(Debug, Default)]
pub struct Draft {
    pub id: Option<String>,
    pub header: Vec<Translation>,
    pub description: Vec<Translation>,
    pub url: Vec<Translation>,
    pub effect: Effect,
    pub severity: Severity,
    pub closed: bool,
    /// Meant for the operator's own people. It is listed as closed, so that `check` shows it and no rider is told.
    pub internal: bool,
    pub selectors: Vec<Selector>,
    pub active: Vec<Span>,
    pub impact: Vec<Span>,
    pub communication: Vec<Span>,
    pub source: u64,
    /// Where the format says so. Else it is told from the effect and the header.
    pub topic: Option<Topic>,
    pub estimated_end: bool,
    /// The format has no selectors, or none for this entry, so only the text says what is affected.
    pub scope_in_text: bool,
}

/// Something wrong with an entry, which was worked around.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Oddity {
    Unreadable,
    NoId,
    SharedId,
    NoHeader,
    BadUrl,
    Milliseconds,
    AbsurdTime,
    EndBeforeStart,
    Internal,
}

impl Oddity {
    pub fn label(self) -> &'static str {
        match self {
            Self::Unreadable => "unreadable",
            Self::NoId => "no id, so one was made from the content",
            Self::SharedId => "a duplicate id, so a suffix was added",
            Self::NoHeader => "no header, so one was made",
            Self::BadUrl => "a link that is too long or not http(s), which was left out",
            Self::Milliseconds => "a time in milliseconds, which was converted",
            Self::AbsurdTime => "a time of zero or in the far past or future, which was left open",
            Self::EndBeforeStart => {
                "a period that does not end after it starts, which was repaired"
            }
            Self::Internal => "not meant for the public, so it counts as closed",
        }
    }
}

/// An entry in normal form, but for an id that another may share.
#[derive(Debug)]
pub struct Normal {
    entry: Entry,
    /// Tells apart the alerts that share an id.
    content: u64,
    pub source: u64,
    pub oddities: BTreeSet<Oddity>,
}

impl Normal {
    pub fn unreadable(id: Option<&str>, source: u64) -> Self {
        let entry = Entry::Unreadable {
            id: id.and_then(ids::clean),
        };
        Self {
            entry,
            content: source,
            source,
            oddities: BTreeSet::from([Oddity::Unreadable]),
        }
    }

    pub fn alert(draft: Draft, reading: &Reading) -> Self {
        let mut oddities = BTreeSet::new();
        let language = reading.language.as_deref();
        let selectors = selectors(&draft.selectors);
        let content = ids::content_digest(&draft, &selectors);
        let id = draft.id.as_deref().and_then(ids::clean).unwrap_or_else(|| {
            oddities.insert(Oddity::NoId);
            format!("{content:016x}")
        });
        let (header, description) =
            wording::header_and_description(&draft, &selectors, language, &mut oddities);
        oddities.extend(draft.internal.then_some(Oddity::Internal));
        let url = language::choose(&draft.url, language, web_link);
        if url.is_none() && draft.url.iter().any(|link| !link.text.trim().is_empty()) {
            oddities.insert(Oddity::BadUrl);
        }
        let affected = [&draft.impact, &draft.active]
            .into_iter()
            .find(|spans| !spans.is_empty());
        let alert = Alert {
            id,
            topic: draft
                .topic
                .unwrap_or_else(|| Topic::of(draft.effect, &header)),
            estimated_end: draft.estimated_end,
            scope_in_text: draft.scope_in_text,
            header,
            description,
            url,
            effect: draft.effect,
            severity: draft.severity,
            closed: draft.closed || draft.internal,
            selectors,
            periods: times::periods(affected.unwrap_or(&draft.communication), &mut oddities),
            communication: times::periods(&draft.communication, &mut oddities),
            source: draft.source,
        };
        Self {
            entry: Entry::Alert(alert.shared()),
            content,
            source: draft.source,
            oddities,
        }
    }
}

fn selectors(written: &[Selector]) -> Vec<Selector> {
    let id = |id: &Option<Id>| id.as_deref().and_then(ids::clean).map(Id::from);
    let cleaned = written.iter().map(|selector| Selector {
        agency: id(&selector.agency),
        route: id(&selector.route),
        trip: id(&selector.trip),
        stop: id(&selector.stop),
        route_type: selector.route_type.filter(|kind| *kind >= 0),
        direction: selector.direction.filter(|direction| *direction <= 1),
    });
    let mut selectors = Vec::from_iter(cleaned);
    selectors.retain(|selector| *selector != Selector::default());
    selectors.sort_unstable();
    selectors.dedup();
    selectors
}

fn web_link(written: &str) -> Option<String> {
    let url = Url::parse(&plain::one_line(written)).ok()?;
    (matches!(url.scheme(), "http" | "https") && url.as_str().len() <= MAX_URL_BYTES)
        .then(|| url.into())
}
