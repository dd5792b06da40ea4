//! Transport for London's line statuses and disruptions. Neither has ids, so ids are made here.

use std::cmp::Reverse;
use std::collections::HashMap;

use linewatch_core::transit::{Effect, Selector, Topic, Zone, text};
use serde_json::{Value, json};

use super::common::{add, effect_named_in, refusal};
use super::times;
use crate::feeds::digest_form::DigestForm;
use crate::feeds::error::FeedError;
use crate::feeds::json::{field, is_malformed, items, member};
use crate::feeds::listing::Listing;
use crate::feeds::normal::{Draft, numbered, untagged};

/// "Good Service" and "No Issues".
const ALL_IS_WELL: [&str; 2] = ["10", "18"];
/// Closed for the night.
const SERVICE_CLOSED: &str = "20";

/// A status of a line, or a disruption, which names no line.
struct Notice<'a> {
    entry: &'a Value,
    line: Option<String>,
    line_name: Option<String>,
    wording: Option<String>,
    /// Often advice, and a link to a map.
    additional: Option<String>,
    effect: Effect,
    is_live: bool,
    is_bus: bool,
}

pub fn is_match(document: &Value) -> bool {
    let is_typed =
        |entry: &Value| field(entry, "$type").is_some_and(|name| name.starts_with("Tfl."));
    let is_line = |entry: &Value| member(entry, "lineStatuses").is_array();
    document.as_array().is_some_and(Vec::is_empty)
        || items(document)
            .iter()
            .any(|entry| is_typed(entry) || is_line(entry))
}

pub fn read(document: &Value, listing: &mut Listing) -> Result<(), FeedError> {
    let entries = document
        .as_array()
        .ok_or_else(|| refusal(document, "list of TfL's lines or disruptions"))?;
    // The endpoints that only list lines send this, and it says nothing about service.
    let has_no_status = |line| {
        member(line, "lineStatuses")
            .as_array()
            .is_some_and(Vec::is_empty)
    };
    if !entries.is_empty() && entries.iter().all(has_no_status) {
        return Err(FeedError::Unexpected(
            "the JSON lists TfL's lines, but not their status".to_owned(),
        ));
    }
    let zone = times::zone(listing.reading(), "Europe/London");
    let (malformed, sound): (Vec<_>, Vec<_>) = entries.iter().partition(|it| is_malformed(it));
    for entry in malformed {
        // Ids are made from the text, so there is no telling which notices it held.
        add(listing, entry, None, || None)?;
    }
    let mut notices: Vec<Notice> = sound.into_iter().flat_map(notices).collect();
    // Of those that would share an id the worst keeps it, whatever their order in the feed.
    notices.sort_by(|a, b| (Reverse(a.effect), &a.wording).cmp(&(Reverse(b.effect), &b.wording)));
    let mut uses: HashMap<String, usize> = HashMap::new();
    for notice in notices {
        let stem = notice.id_stem(listing.digest_form());
        let count = uses.entry(stem.clone()).or_default();
        *count += 1;
        let id = numbered(&stem, *count);
        add(listing, &json!([id, notice.entry]), Some(id), || {
            notice.draft(zone.as_ref())
        })?;
    }
    Ok(())
}

fn notices(entry: &Value) -> Vec<Notice<'_>> {
    let Some(statuses) = member(entry, "lineStatuses").as_array() else {
        return vec![Notice::new(entry, entry, field(entry, "closureText"))];
    };
    let is_news = |status: &&Value| {
        !field(status, "statusSeverity").is_some_and(|code| ALL_IS_WELL.contains(&code.as_str()))
    };
    let notice = |status| {
        let label = field(status, "statusSeverityDescription");
        let notice = Notice::new(status, member(status, "disruption"), label.clone());
        let bare = || Some(format!("{}: {}", field(entry, "name")?, label?));
        Notice {
            line: field(entry, "id").or_else(|| field(status, "lineId")),
            line_name: field(entry, "name"),
            wording: field(status, "reason").or(notice.wording).or_else(bare),
            is_bus: field(entry, "modeName").is_some_and(|mode| mode == "bus"),
            ..notice
        }
    };
    statuses.iter().filter(is_news).map(notice).collect()
}

impl<'a> Notice<'a> {
    fn new(entry: &'a Value, disruption: &Value, label: Option<String>) -> Self {
        Self {
            entry,
            line: None,
            line_name: None,
            wording: field(disruption, "description"),
            additional: field(disruption, "additionalInfo"),
            effect: effect_named_in(&label.unwrap_or_default()),
            is_live: field(disruption, "category")
                .is_some_and(|category| category.eq_ignore_ascii_case("RealTime")),
            is_bus: false,
        }
    }

    /// A rail line has one live incident, whose words change. Other live notices go by the place or
    /// line that they open with, and planned ones by all their words. Times slide, so none counts.
    fn id_stem(&self, form: DigestForm) -> String {
        let wording = self.wording.as_deref().unwrap_or_default();
        let subject = wording
            .split_once(": ")
            .filter(|_| self.is_live)
            .map_or(wording, |(lead, _)| lead);
        let digest = text::fingerprint(&form.apply(subject));
        match &self.line {
            Some(line) if self.is_live && !self.is_bus => format!("{line}:live"),
            Some(line) => format!("{line}:{digest:016x}"),
            None => format!("{digest:016x}"),
        }
    }

    fn draft(&self, zone: Option<&Zone>) -> Option<Draft> {
        let wording = self.wording.as_deref()?.replace("\\n", "\n");
        let periods = items(member(self.entry, "validityPeriods")).iter();
        let is_night =
            field(self.entry, "statusSeverity").is_some_and(|code| code == SERVICE_CLOSED);
        let additional = self.additional.as_deref().unwrap_or_default();
        let additional = additional.replace("\\n", "\n");
        let named = self.line.as_deref().zip(self.line_name.clone());
        Some(Draft {
            header: untagged(text::sentences(&wording).next().map(String::from)),
            description: untagged(Some(format!("{wording}\n{additional}").trim().to_owned())),
            route_names: named
                .map(|(id, name)| (id.into(), name))
                .into_iter()
                .collect(),
            effect: self.effect,
            topic: is_night.then_some(Topic::Timetable),
            selectors: self.line.iter().map(Selector::route).collect(),
            scope_in_text: self.line.is_none(),
            active: periods
                .map(|period| times::span(field(period, "fromDate"), field(period, "toDate"), zone))
                .collect(),
            // A delay is given the end of the service day, which nobody means.
            estimated_end: self.is_live || self.effect == Effect::Delays,
            ..Draft::default()
        })
    }
}
