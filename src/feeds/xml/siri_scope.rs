//! What a SIRI situation affects, as selectors.

use linewatch_core::transit::calendar::parse_service_date;
use linewatch_core::transit::{Id, Selector};

use crate::feeds::element::Element;

/// An id is copied into every selector under it, so one that is absurdly long is passed over.
const MAX_REFERENCE_BYTES: usize = 256;
/// The stops named in these describe a journey, and are not the ones affected.
const DESCRIPTIVE: [&str; 2] = ["Origins", "Destinations"];

pub fn selectors(situation: Element) -> Vec<Selector> {
    let mut found = Vec::new();
    let affects = situation.find("Affects");
    for part in &affects {
        collect(*part, &Selector::default(), &mut found);
    }
    // Beside a line, an operator only says who runs it.
    if found.is_empty() {
        let operators = affects
            .iter()
            .flat_map(|part| part.find_texts("OperatorRef"));
        found.extend(operators.map(|agency| Selector {
            agency: Some(agency.into()),
            ..Selector::default()
        }));
    }
    found
}

/// Each level narrows the one around it, as stops inside a line do. Only the narrowest is kept.
fn collect(element: Element, around: &Selector, found: &mut Vec<Selector>) {
    let framed = element.child("FramedVehicleJourneyRef");
    let holders = framed.into_iter().chain([element]);
    let mut trips = holders
        .flat_map(|holder| references(holder, &["VehicleJourneyRef", "DatedVehicleJourneyRef"]));
    let route = references(element, &["LineRef"]).next();
    let stop = references(element, &["StopPointRef", "StopPlaceRef"]).next();
    // A data frame is usually the service day, but may be any name.
    let frame = framed.and_then(|framed| references(framed, &["DataFrameRef"]).next());
    let start_date = frame.and_then(|frame| parse_service_date(&frame));
    let own = Selector {
        start_date: start_date.or(around.start_date),
        route: route.or_else(|| around.route.clone()),
        stop: stop.or_else(|| around.stop.clone()),
        trip: trips.next().or_else(|| around.trip.clone()),
        ..Selector::default()
    };
    let before = found.len();
    for child in element
        .children()
        .filter(|child| !DESCRIPTIVE.contains(&child.name()))
    {
        collect(child, &own, found);
    }
    if found.len() == before && own != *around {
        found.push(own.clone());
    }
    found.extend(trips.map(|trip| Selector {
        trip: Some(trip),
        ..own.clone()
    }));
}

fn references(element: Element, names: &[&str]) -> impl Iterator<Item = Id> {
    let named = element
        .children()
        .filter(|child| names.contains(&child.name()));
    named
        .filter_map(Element::text)
        .filter(|id| id.len() <= MAX_REFERENCE_BYTES)
        .map(Id::from)
}
