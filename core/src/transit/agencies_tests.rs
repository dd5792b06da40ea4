use super::{Agencies, Network, Selector, Share};
use crate::fixtures::TimetableBuilder;

/// Vale runs red from Elm to Hub, and BAY runs 12 from Hub to Pier.
fn region() -> Network {
    let builder = TimetableBuilder::default().trip("v1", "red", 0, "elm 9:00, hub 9:20");
    let (mut network, _) = builder.trip("b1", "12", 0, "hub 9:00, pier 9:20").build();
    let services = [("v1", "red", "vale"), ("b1", "12", "BAY")];
    for (index, (trip, route, agency)) in (0..).zip(services) {
        network.trips.insert(trip.into(), index);
        network.services.push((route.into(), Some(0)));
        network.routes.get_mut(route).unwrap().agency = Some(agency.into());
    }
    network
}

fn vale_alone() -> Network {
    let mut network = region();
    network.routes.remove("12");
    network.trips.remove("b1");
    network
}

/// Written as "agency=BAY route=12, stop=hub".
fn selectors(written: &str) -> Vec<Selector> {
    let selector = |fields: &str| {
        let mut selector = Selector::default();
        for field in fields.split_whitespace() {
            match field.split_once('=').unwrap() {
                ("agency", id) => selector.agency = Some(id.into()),
                ("route", id) => selector.route = Some(id.into()),
                ("trip", id) => selector.trip = Some(id.into()),
                ("stop", id) => selector.stop = Some(id.into()),
                (_, mode) => selector.route_type = mode.parse().ok(),
            }
        }
        selector
    };
    written.split_terminator(',').map(selector).collect()
}

#[track_caller]
fn assert_shares(agencies: &Agencies, cases: &[(&str, &str)]) {
    for (written, expected) in cases {
        let expected = match *expected {
            "others" => Share::Others,
            "undecided" => Share::Undecided,
            "all" => Share::Ours(selectors(written)),
            kept => Share::Ours(selectors(kept)),
        };
        let share = agencies.share_of(&selectors(written));
        assert_eq!(share, expected, "{written}");
    }
}

fn vale() -> [String; 1] {
    ["vale".to_owned()]
}

#[test]
fn alerts_are_told_apart_whether_or_not_the_timetable_holds_the_other_agencies() {
    let cases = [
        ("agency=vale", "all"),
        ("agency=BAY", "others"),
        ("agency=BAY route=red", "others"),
        (
            "agency=BAY route=red, agency=vale stop=hub",
            "agency=vale stop=hub",
        ),
        ("route=red, route=12", "route=red"),
        ("route=12 stop=hub", "others"),
        ("route=vale:shuttle", "all"),
        ("agency=vale, route=shuttle", "all"),
        ("trip=v1", "all"),
        ("trip=b1", "others"),
        ("stop=hub, stop=pier", "stop=hub"),
        ("stop=pier", "others"),
        ("agency=BAY, stop=hub", "others"),
        ("route=12, stop=hub", "others"),
        ("agency=BAY, mode=3", "others"),
        ("mode=3", "all"),
        ("", "all"),
    ];
    for network in [region(), vale_alone()] {
        assert_shares(&Agencies::new(&vale(), true, &network), &cases);
    }
}

#[test]
fn what_names_no_agency_waits_for_a_timetable_and_is_kept_if_there_will_be_none() {
    for (has_timetable, unnamed) in [(true, "undecided"), (false, "all")] {
        let agencies = Agencies::new(&vale(), has_timetable, &Network::default());
        let cases = [
            ("agency=vale route=red", "all"),
            ("agency=BAY route=12", "others"),
            ("route=12", unnamed),
            ("stop=hub", unnamed),
            ("", "all"),
        ];
        assert_shares(&agencies, &cases);
    }
}

#[test]
fn a_trip_is_theirs_by_its_id_its_route_or_its_stops() {
    for network in [region(), vale_alone()] {
        let is_theirs = |trip, route, stops: &[&'static str]| {
            Agencies::run_trip(&vale(), &network, (trip, route), stops.iter().copied())
        };
        assert!(is_theirs("v1", "", &[]) && is_theirs("new", "red", &[]));
        assert!(is_theirs("vale:7", "", &[]) && is_theirs("new", "", &["elm", "hub"]));
        assert!(!is_theirs("b1", "", &[]) && !is_theirs("new", "12", &["hub"]));
        assert!(!is_theirs("new", "", &["hub", "pier"]));
    }
}
