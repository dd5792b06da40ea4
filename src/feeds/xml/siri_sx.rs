//! SIRI Situation Exchange, with or without its envelopes.

use std::collections::{BTreeMap, BTreeSet};

use linewatch_core::transit::{Effect, Severity, Zone};

use super::{Element, siri_scope};
use crate::feeds::listing::{Decoded, Listing};
use crate::feeds::normal::{Draft, Span, Translation};
use crate::feeds::{FeedError, local_time};

const SITUATION: &str = "PtSituationElement";
const DELIVERY: &str = "SituationExchangeDelivery";
/// Bookkeeping, which producers renew with each export.
const MOVING: [&str; 7] = [
    "CreationTime",
    "VersionedAtTime",
    "RecordedAtTime",
    "Version",
    "Source",
    "Extensions",
    "UndefinedReason",
];
const INTERNAL_AUDIENCES: [&str; 6] = [
    "staff",
    "stationstaff",
    "management",
    "emergencyservices",
    "authorities",
    "transportoperators",
];

pub fn is_siri(root: Element) -> bool {
    matches!(root.name(), "Siri" | "ServiceDelivery" | "Situations")
        || [DELIVERY, SITUATION]
            .iter()
            .any(|name| !root.find(name).is_empty())
}

pub fn read(root: Element, listing: &mut Listing) -> Result<&'static str, FeedError> {
    let situations = root.find(SITUATION);
    if situations.is_empty() {
        check_empty(root)?;
    }
    let zone = listing.reading().timezone.clone().unwrap_or_default();
    let answered = root
        .find("ResponseTimestamp")
        .into_iter()
        .find_map(Element::text);
    listing.stamp(answered.and_then(|time| local_time::parse(&time, &zone)));
    for situation in situations {
        let source = situation.digest(|name| !MOVING.contains(&name));
        listing.add(&source.to_le_bytes(), |_| decode(situation, &zone, source))?;
    }
    Ok("siri-sx")
}

/// No situations means that all is well, unless the answer is an error or belongs to another SIRI service.
fn check_empty(root: Element) -> Result<(), FeedError> {
    if let Some(error) = root
        .find("ErrorCondition")
        .into_iter()
        .find(|error| error.children().next().is_some())
    {
        if error.child("NoInfoForTopicError").is_some() {
            return Ok(());
        }
        let kind = || error.children().map(Element::name).collect();
        return Err(FeedError::Reported(error.text().unwrap_or_else(kind)));
    }
    if root
        .find("Status")
        .into_iter()
        .filter_map(Element::text)
        .any(|status| status == "false" || status == "0")
    {
        return Err(FeedError::Reported(
            "the delivery's Status is false".to_owned(),
        ));
    }
    if [DELIVERY, "Situations"]
        .iter()
        .all(|name| root.find(name).is_empty())
    {
        return Err(FeedError::WrongKind(
            "SIRI with no SituationExchangeDelivery, so not SIRI-SX",
        ));
    }
    Ok(())
}

fn decode(situation: Element, zone: &Zone, source: u64) -> Decoded {
    let id = situation.text_of("SituationNumber");
    let progress = situation
        .text_of("Progress")
        .unwrap_or_default()
        .to_lowercase();
    if matches!(
        progress.as_str(),
        "draft" | "pendingapproval" | "approveddraft"
    ) {
        return Decoded::NotAnAlert;
    }
    let audience = situation
        .text_of("Audience")
        .unwrap_or_default()
        .to_lowercase();
    let anywhere = |name| situation.find(name).into_iter().filter_map(Element::text);
    let selectors = siri_scope::selectors(situation);
    let is_everywhere = ["AllLines", "AllOperators"]
        .iter()
        .any(|name| !situation.find(name).is_empty());
    let mut header: Vec<_> = situation
        .all("Summary")
        .filter_map(Element::translation)
        .collect();
    if header.is_empty() {
        header.extend(
            situation
                .find("SummaryText")
                .into_iter()
                .filter_map(Element::translation),
        );
    }
    Decoded::Alert(Box::new(Draft {
        id,
        header,
        description: description(situation),
        url: anywhere("Uri")
            .map(|text| Translation {
                text,
                ..Translation::default()
            })
            .collect(),
        effect: anywhere("Condition")
            .filter_map(|condition| effect(&condition))
            .max()
            .unwrap_or_default(),
        severity: anywhere("Severity")
            .map(|written| severity(&written))
            .max()
            .unwrap_or_default(),
        closed: progress == "closed",
        internal: INTERNAL_AUDIENCES.contains(&audience.as_str()),
        scope_in_text: selectors.is_empty() && !is_everywhere,
        selectors,
        active: spans(situation, "ValidityPeriod", zone),
        communication: spans(situation, "PublicationWindow", zone),
        source,
        ..Draft::default()
    }))
}

/// SIRI spreads it over several elements, which are joined for each language.
fn description(situation: Element) -> Vec<Translation> {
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
        .flat_map(|size| [size.find("DescriptionText"), size.find("ConsequenceText")]);
    let nested = published.flatten().chain(situation.find("Details"));
    let mut languages: Vec<Translation> = Vec::new();
    let mut seen = BTreeMap::<String, (usize, BTreeSet<String>)>::new();
    for part in own.chain(nested).filter_map(Element::translation) {
        let (at, texts) = seen
            .entry(part.language.to_lowercase())
            .or_insert((languages.len(), Default::default()));
        if texts.insert(part.text.clone()) {
            match languages.get_mut(*at) {
                Some(joined) => joined.text.extend(["\n\n", &part.text]),
                None => languages.push(part),
            }
        }
    }
    languages
}

fn spans(situation: Element, name: &str, zone: &Zone) -> Vec<Span> {
    // A time that cannot be read counts as zero, so that it is reported as absurd.
    let time = |period: Element, bound| {
        Some(local_time::parse(&period.text_of(bound)?, zone).unwrap_or(0))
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
