//! SIRI Situation Exchange, with or without its envelopes.

use std::collections::{BTreeMap, BTreeSet};

use linewatch_core::transit::{Effect, Id, Severity, Zone};

use super::entries::Entries;
use super::siri_scope;
use crate::feeds::element::Element;
use crate::feeds::error::FeedError;
use crate::feeds::listing::{Decoded, Listing};
use crate::feeds::local_time;
use crate::feeds::normal::{Draft, Span, TaggedText, untagged};

const SITUATION: &str = "PtSituationElement";
const DELIVERY: &str = "SituationExchangeDelivery";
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

pub fn is_siri(root: Element) -> bool {
    matches!(root.name(), "Siri" | "ServiceDelivery" | "Situations")
        || root.contains(DELIVERY)
        || root.contains(SITUATION)
}

pub fn read(
    root: Element,
    entries: &Entries,
    listing: &mut Listing,
) -> Result<&'static str, FeedError> {
    if !root.contains(SITUATION) {
        check_empty(root)?;
    }
    let zone = listing.reading().timezone.as_ref();
    let answered = root.find_texts("ResponseTimestamp").next();
    listing.stamp(answered.and_then(|time| local_time::parse(&time, zone)));
    entries.list(root, listing, |situation, listing| {
        let source = situation.digest(&EXPORT_DETAILS, listing.digest_form());
        listing.add(&source.to_le_bytes(), |_| decode(situation, zone, source))
    })?;
    Ok("siri-sx")
}

/// No situations means that all is well, unless the answer is an error or from another service.
fn check_empty(root: Element) -> Result<(), FeedError> {
    let mut errors = root.find("ErrorCondition").into_iter();
    if let Some(error) = errors.find(|error| error.children().next().is_some()) {
        if error.child("NoInfoForTopicError").is_some() {
            return Ok(());
        }
        let kind = || error.children().map(Element::name).collect();
        return Err(FeedError::Reported(error.text().unwrap_or_else(kind)));
    }
    let mut statuses = root.find_texts("Status");
    if statuses.any(|status| status == "false" || status == "0") {
        return Err(FeedError::Reported(
            "the delivery's Status is false".to_owned(),
        ));
    }
    if !root.contains(DELIVERY) && !root.contains("Situations") {
        return Err(FeedError::WrongKind(
            "SIRI with no SituationExchangeDelivery, so not SIRI-SX",
        ));
    }
    Ok(())
}

fn decode(situation: Element, zone: Option<&Zone>, source: u64) -> Decoded {
    let lower_case = |name| situation.text_of(name).unwrap_or_default().to_lowercase();
    let progress = lower_case("Progress");
    let staff_only = STAFF_AUDIENCES.contains(&lower_case("Audience").as_str());
    if UNPUBLISHED.contains(&progress.as_str()) && !staff_only {
        return Decoded::NotAnAlert;
    }
    let selectors = siri_scope::selectors(situation);
    let is_everywhere = situation.contains("AllLines") || situation.contains("AllOperators");
    let conditions = situation.find_texts("Condition");
    let worst_effect = conditions.filter_map(|written| effect(&written)).max();
    let severities = situation.find_texts("Severity");
    let worst_severity = severities.map(|written| severity(&written)).max();
    Decoded::Alert(Box::new(Draft {
        id: situation.text_of("SituationNumber"),
        header: header(situation),
        description: description(situation),
        url: untagged(situation.find_texts("Uri")),
        effect: worst_effect.unwrap_or_default(),
        severity: worst_severity.unwrap_or_default(),
        closed: progress == "closed",
        staff_only,
        scope_in_text: selectors.is_empty() && !is_everywhere,
        selectors,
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
            && element.name() != main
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

fn lacks_zone(written: &str, zone: Option<&Zone>) -> bool {
    local_time::lacks_zone(zone, |zone| local_time::parse(written, zone))
}

fn spans(situation: Element, name: &str, zone: Option<&Zone>) -> Vec<Span> {
    // A time that cannot be read counts as zero, so that it is reported as absurd.
    let time = |period: Element, bound| {
        let written = period.text_of(bound)?;
        (!lacks_zone(&written, zone)).then(|| local_time::parse(&written, zone).unwrap_or(0))
    };
    situation
        .all(name)
        .map(|period| Span {
            start: time(period, "StartTime"),
            end: time(period, "EndTime"),
        })
        .collect()
}

fn effect(condition: &str) -> Option<Effect> {
    Some(match condition.to_lowercase().as_str() {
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
    match written.to_lowercase().as_str() {
        "noimpact" | "veryslight" | "slight" => Severity::Info,
        "normal" => Severity::Warning,
        "severe" | "verysevere" => Severity::Severe,
        _ => Severity::Unknown,
    }
}
