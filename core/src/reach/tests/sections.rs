//! Stretches that a feed names by their ends.

use super::network::{alert_on, reach_of};
use crate::fixtures::{TimetableBuilder, alert};
use crate::reach::Reach;
use crate::transit::{Alert, Id, Section};

fn with_sections(alert: Alert, route: &str, sections: &[&str]) -> Alert {
    let section = |stops: &&str| Section {
        route: route.into(),
        direction: None,
        stops: stops.split(' ').map(Id::from).collect(),
    };
    let sections = Vec::from_iter(sections.iter().map(section));
    Alert {
        selectors: sections.iter().flat_map(Section::selectors).collect(),
        sections,
        ..alert
    }
}

fn reach(header: &str, sections: &[&str]) -> String {
    reach_of(&with_sections(alert_on("green", header), "green", sections))
}

#[test]
fn a_section_is_its_ends_and_all_between_in_both_directions() {
    assert_eq!(reach("Landslip", &["d-0 b-0"]), "green via b c d");
    assert_eq!(reach("Stations are closed", &["b d"]), "green at b c d");
}

#[test]
fn what_lies_between_two_sections_is_not_affected() {
    assert_eq!(
        reach("Landslip", &["a b", "f h"]),
        "green via a b; green via f g h"
    );
}

#[test]
fn a_section_that_is_not_on_its_route_narrows_nothing() {
    for stops in ["b nowhere", "b w", "h i"] {
        assert_eq!(reach("Landslip", &[stops]), "green", "{stops}");
    }
}

#[test]
fn a_stop_on_the_way_chooses_the_branch() {
    let (network, _) = TimetableBuilder::default()
        .trip("by-hill", "red", 0, "a 8:00, hill 8:01, top 8:02, z 8:03")
        .trip("by-bank", "red", 0, "a 8:00, bank 8:01, z 8:03")
        .build();
    let stations = |stops| {
        let alert = with_sections(alert("1", "Landslip"), "red", &[stops]);
        let reach = Reach::of(&alert, &network, None);
        let stations = reach.parts.iter().flat_map(|part| part.place.stations());
        Vec::from_iter(stations.map(Id::as_str)).join(" ")
    };
    assert_eq!(stations("a hill z"), "a hill top z");
    assert_eq!(stations("a z"), "a bank hill top z");
}
