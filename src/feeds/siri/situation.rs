//! A situation of SIRI Situation Exchange.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use linewatch_core::transit::{Effect, Id, Severity, Zone};

use super::days;
use super::scope::Scope;
use super::values::{lacks_zone, span, word, word_of};
use crate::feeds::element::Element;
use crate::feeds::error::FeedError;
use crate::feeds::listing::{Decoded, Listing};
use crate::feeds::normal::{Draft, Repetition, Span, TaggedText, untagged};

pub const ID: &str = "SituationNumber";
/// Producers set these anew for each export, so a change in them is no edit.
const EXPORT_DETAILS: [&str; 7] = [
    "CreationTime",
    "VersionedAtTime",
    "RecordedAtTime",
    "Version",
    "Source",
    "Extensions",
    "UndefinedReason",
];
const PUBLISHED_PARTS: [&str; 3] = ["DescriptionText", "ConsequenceText", "RecommendationText"];
const UNPUBLISHED: [&str; 3] = ["draft", "pendingapproval", "approveddraft"];
const STAFF_AUDIENCES: [&str; 6] = [
    "staff",
    "stationstaff",
    "management",
    "emergencyservices",
    "authorities",
    "transportoperators",
];

pub fn add(situation: Element, listing: &mut Listing) -> Result<(), FeedError> {
    let zone = listing.reading().timezone.as_ref();
    let clock = listing.generated_at();
    let source = listing.digest_of(situation, &EXPORT_DETAILS);
    listing.add(&source.to_le_bytes(), |_| {
        decode(situation, zone, clock, source)
    })
}

fn decode(
    situation: Element,
    zone: Option<&Zone>,
    clock: Option<Timestamp>,
    source: u64,
) -> Decoded {
    let progress = word_of(situation, "Progress");
    let staff_only = STAFF_AUDIENCES.contains(&word_of(situation, "Audience").as_str());
    if UNPUBLISHED.contains(&progress.as_str()) && !staff_only {
        return Decoded::NotAnAlert;
    }
    let scope = Scope::of(situation);
    let repetition = days::weekdays(situation)
        .zip(zone)
        .map(|(weekdays, zone)| Repetition {
            weekdays,
            zone: zone.clone(),
            clock,
        });
    let conditions = situation.find_texts("Condition");
    let worst_effect = conditions.filter_map(|written| effect(&written)).max();
    let severities = situation.find_texts("Severity");
    let worst_severity = severities.map(|written| severity(&written)).max();
    Decoded::Alert(Box::new(Draft {
        id: situation.text_of(ID),
        header: header(situation),
        description: description(situation),
        url: untagged(situation.find_texts("Uri")),
        effect: worst_effect.unwrap_or_default(),
        severity: worst_severity.unwrap_or_default(),
        closed: progress == "closed",
        staff_only,
        scope_in_text: scope.selectors.is_empty() && !scope.is_everywhere,
        selectors: scope.selectors,
        sections: scope.sections,
        repetition,
        route_names: names(situation, "PublishedLineName", &["LineRef"]),
        stop_names: stop_names(situation),
        active: spans(situation, "ValidityPeriod", zone),
        communication: spans(situation, "PublicationWindow", zone),
        has_time_without_zone: has_time_without_zone(situation, zone),
        source,
        ..Draft::default()
    }))
}

/// The text of each element called `name`, by the id that stands beside it.
fn names(situation: Element, name: &str, references: &[&str]) -> BTreeMap<Id, String> {
    let mut found = BTreeMap::new();
    let mut unvisited = situation.find("Affects");
    while let Some(element) = unvisited.pop() {
        let id = || references.iter().find_map(|it| element.text_of(it));
        found.extend(
            element
                .text_of(name)
                .and_then(|name| Some((id()?.into(), name))),
        );
        unvisited.extend(element.children());
    }
    found
}

fn stop_names(situation: Element) -> BTreeMap<Id, String> {
    let mut found = names(situation, "StopPointName", &["StopPointRef"]);
    for name in ["PlaceName", "StopPlaceName"] {
        found.extend(names(situation, name, &["StopPlaceRef"]));
    }
    found
}

fn header(situation: Element) -> Vec<TaggedText> {
    let summaries = Vec::from_iter(situation.all("Summary").filter_map(Element::translation));
    if !summaries.is_empty() {
        return summaries;
    }
    let published = situation.find("SummaryText").into_iter();
    published.filter_map(Element::translation).collect()
}

/// SIRI spreads it over several elements, which are joined for each language.
fn description(situation: Element) -> Vec<TaggedText> {
    let main = if situation.text_of("LongDescription").is_some() {
        "LongDescription"
    } else {
        "Description"
    };
    let own = [main, "Detail", "Advice"]
        .into_iter()
        .flat_map(|name| situation.all(name));
    // The same notice comes in several sizes, for signs and for apps.
    let longest = situation
        .find("TextualContent")
        .into_iter()
        .max_by_key(|size| size.text().map(|text| text.len()));
    let published = longest
        .into_iter()
        .flat_map(|size| PUBLISHED_PARTS.map(|name| size.find(name)));
    let nested = published.flatten().chain(situation.find("Details"));

    let mut joined: Vec<TaggedText> = Vec::new();
    let mut index_of_language = BTreeMap::new();
    let mut seen = BTreeSet::new();
    for element in own.chain(nested) {
        let Some(mut part) = element.translation() else {
            continue;
        };
        // Advice is often left untagged beside a description that is tagged.
        if let [only] = joined.as_slice()
            && part.language.is_empty()
            && !element.is(main)
        {
            part.language.clone_from(&only.language);
        }
        let language = part.language.to_lowercase();
        let index = *index_of_language.entry(language).or_insert(joined.len());
        if !seen.insert((index, part.text.clone())) {
            continue;
        }
        match joined.get_mut(index) {
            Some(earlier) => earlier.text.extend(["\n\n", &part.text]),
            None => joined.push(part),
        }
    }
    joined
}

fn has_time_without_zone(situation: Element, zone: Option<&Zone>) -> bool {
    let periods = situation
        .all("ValidityPeriod")
        .chain(situation.all("PublicationWindow"));
    let mut times = periods
        .flat_map(Element::children)
        .filter_map(Element::text);
    times.any(|written| lacks_zone(&written, zone))
}

fn spans(situation: Element, name: &str, zone: Option<&Zone>) -> Vec<Span> {
    let periods = situation.all(name);
    periods
        .map(|period| span(period, ["StartTime", "EndTime"], zone))
        .collect()
}

fn effect(condition: &str) -> Option<Effect> {
    Some(match word(condition).as_str() {
        "noservice" | "cancelled" | "suspended" | "tripcancellation" | "linecancellation" => {
            Effect::NoService
        }
        "discontinuedoperation" | "stopcancelled" => Effect::NoService,
        "delayed" | "delay" | "minordelays" | "majordelays" => Effect::Delays,
        "intermittentservice" | "shortformedservice" | "limitedoperation" | "irregulartraffic" => {
            Effect::ReducedService
        }
        "diverted" | "routediversion" => Effect::Detour,
        "altered" | "replacementtransport" | "replacementservice" | "shuttleservice" => {
            Effect::ModifiedService
        }
        "stopmoved" | "temporarystopplace" | "changeofplatform" => Effect::StopMoved,
        "additionalservice" | "extendedservice" | "specialservice" | "additionalride" => {
            Effect::AdditionalService
        }
        "normalservice" | "ontime" => Effect::Nothing,
        _ => return None,
    })
}

fn severity(written: &str) -> Severity {
    match word(written).as_str() {
        "noimpact" | "veryslight" | "slight" => Severity::Info,
        "normal" => Severity::Warning,
        "severe" | "verysevere" => Severity::Severe,
        _ => Severity::Unknown,
    }
}
