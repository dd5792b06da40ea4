//! What a SIRI situation affects, as selectors and sections.

use std::collections::BTreeSet;

use linewatch_core::transit::calendar::parse_service_date;
use linewatch_core::transit::{Id, Section, Selector};

use super::modes;
use super::values::{flag, references};
use crate::feeds::element::Element;

/// The stops named in these describe a journey, and are not the ones affected.
const DESCRIPTIVE: [&str; 2] = ["Origins", "Destinations"];
const PLACES: [&str; 5] = [
    "StopPoints",
    "StopPlaces",
    "VehicleJourneys",
    "AffectedStopPoint",
    "AffectedStopPlace",
];
const FIRST_STOP: [&str; 3] = ["FirstStopPointRef", "FirstStopPlaceRef", "FirstQuayRef"];
const LAST_STOP: [&str; 3] = ["LastStopPointRef", "LastStopPlaceRef", "LastQuayRef"];
const STOP_ON_THE_WAY: [&str; 3] = [
    "IntermediateStopPointRef",
    "IntermediateStopPlaceRef",
    "IntermediateQuayRef",
];
/// Each is paired with each mode, so of more than this, none narrows.
const MAX_OPERATORS: usize = 100;

#[derive(Default)]
pub struct Scope {
    pub selectors: Vec<Selector>,
    pub sections: Vec<Section>,
    /// It is about the whole operator, as against naming nothing.
    pub is_everywhere: bool,
}

impl Scope {
    pub fn of(situation: Element) -> Self {
        let mut scope = Self::default();
        let affects = situation.find("Affects");
        let mut has_all_lines = false;
        for part in &affects {
            let before = scope.selectors.len();
            scope.collect(*part, &Selector::default());
            // "All lines" beside stops or journeys only says that any line there is meant.
            let has_places = scope.selectors.len() > before
                && part
                    .children()
                    .any(|it| it.is_any(&PLACES) && it.text().is_some());
            if !has_places {
                let networks = whole_networks(*part);
                has_all_lines |= networks.contains(&Selector::default());
                scope.selectors.extend(networks);
            }
        }
        if has_all_lines {
            scope = Self::default();
        } else if scope.selectors.is_empty() {
            // Beside a line, an operator only says who runs it.
            let operators = affects.iter().flat_map(|it| it.find_texts("OperatorRef"));
            scope.selectors.extend(operators.map(|agency| Selector {
                agency: Some(agency.into()),
                ..Selector::default()
            }));
        }
        scope.is_everywhere = is_set(situation, "AllLines") || is_set(situation, "AllOperators");
        scope.join_directions();
        scope
    }

    /// Each level narrows the one around it, as stops inside a line do. Only the narrowest is kept.
    fn collect(&mut self, element: Element, around: &Selector) {
        let framed = element.child("FramedVehicleJourneyRef");
        let holders = framed.into_iter().chain([element]);
        let mut trips =
            holders.flat_map(|it| references(it, &["VehicleJourneyRef", "DatedVehicleJourneyRef"]));
        let route = references(element, &["LineRef"]).next();
        let stop = references(element, &["StopPointRef", "StopPlaceRef"]).next();
        // A data frame is usually the service day, but may be any name.
        let frame = framed.and_then(|framed| references(framed, &["DataFrameRef"]).next());
        let start_date = frame.and_then(|frame| parse_service_date(&frame));
        let mut own = Selector {
            start_date: start_date.or(around.start_date),
            route: route.or_else(|| around.route.clone()),
            stop: stop.or_else(|| around.stop.clone()),
            trip: trips.next().or_else(|| around.trip.clone()),
            ..Selector::default()
        };
        if own.route.is_some() {
            own.direction = direction(element).or(around.direction);
        }
        if element.is("Sections") {
            return self.add_sections(element, &own);
        }
        let before = self.selectors.len();
        for child in element.children() {
            if !child.is_any(&DESCRIPTIVE) && !child.is("Direction") {
                self.collect(child, &own);
            }
        }
        if self.selectors.len() == before && own != *around {
            self.selectors.push(own.clone());
        }
        self.selectors.extend(trips.map(|trip| Selector {
            trip: Some(trip),
            ..own.clone()
        }));
    }

    /// A section that is known only by its id may be anywhere on the line, so then none narrows.
    fn add_sections(&mut self, sections: Element, around: &Selector) {
        let affected = sections.find("AffectedSection").into_iter();
        let all: Option<Vec<_>> = affected.map(section_stops).collect();
        for stops in all.unwrap_or_default() {
            self.selectors.extend(stops.iter().map(|stop| Selector {
                stop: Some(stop.clone()),
                ..around.clone()
            }));
            if let (Some(route), None) = (&around.route, &around.trip) {
                self.sections.push(Section {
                    route: route.clone(),
                    direction: around.direction,
                    stops,
                });
            }
        }
    }

    /// A line that is listed once for each direction is affected in no particular one.
    fn join_directions(&mut self) {
        let listed = BTreeSet::from_iter(self.selectors.iter().cloned());
        let of_sections = BTreeSet::from_iter(self.sections.iter().flat_map(Section::selectors));
        for selector in &mut self.selectors {
            let other_way = Selector {
                direction: selector.direction.map(|direction| 1 - direction),
                ..selector.clone()
            };
            if listed.contains(&other_way) && !of_sections.contains(selector) {
                selector.direction = None;
            }
        }
    }
}

fn section_stops(section: Element) -> Option<Vec<Id>> {
    let ends = section.child("IndirectSectionRef")?;
    let mut stops = vec![references(ends, &FIRST_STOP).next()?];
    stops.extend(references(ends, &STOP_ON_THE_WAY));
    stops.push(references(ends, &LAST_STOP).next()?);
    Some(stops)
}

/// Any code but GTFS's two is the producer's own, and may mean either direction.
fn direction(element: Element) -> Option<u8> {
    let holders = element.all("Direction").chain([element]);
    let mut codes = holders.flat_map(|holder| references(holder, &["DirectionRef"]));
    let first = codes.next()?;
    match first.as_str() {
        _ if codes.any(|other| other != first) => None,
        "0" => Some(0),
        "1" => Some(1),
        _ => None,
    }
}

/// A selector for each mode and operator of which all lines are affected.
fn whole_networks(affects: Element) -> Vec<Selector> {
    let mut found = Vec::new();
    let of_all = affects
        .child("Operators")
        .map(operators)
        .unwrap_or_default();
    for network in affects.find("AffectedNetwork") {
        if !is_set(network, "AllLines") || network.contains("LineRef") {
            continue;
        }
        let written = network.all("VehicleMode").filter_map(Element::text);
        let mut route_types = BTreeSet::from_iter(written.map(|it| modes::route_type(&it)));
        if route_types.is_empty() || route_types.contains(&None) {
            route_types = BTreeSet::from([None]);
        }
        let own = Some(operators(network)).filter(|own| !own.is_empty());
        let mut agencies = Vec::from_iter(own.as_ref().unwrap_or(&of_all).iter().map(Some));
        if agencies.is_empty() || agencies.len() > MAX_OPERATORS {
            agencies = vec![None];
        }
        for agency in agencies {
            found.extend(route_types.iter().map(|route_type| Selector {
                agency: agency.cloned(),
                route_type: *route_type,
                ..Selector::default()
            }));
        }
    }
    found
}

fn operators(holder: Element) -> Vec<Id> {
    holder.find_texts("OperatorRef").map(Id::from).collect()
}

/// In XML such an element is empty. In JSON it may be a boolean.
fn is_set(holder: Element, name: &str) -> bool {
    let is_false = |it: &Element| it.text().is_some_and(|text| flag(&text) == Some(false));
    !holder.find(name).iter().all(is_false)
}
