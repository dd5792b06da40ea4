//! A timetable that changes under a subscription.

use insta::assert_snapshot;

use super::harness::*;
use crate::transit::{Effect, Network};

const RIDE: &str = "from = 'Birch'\nto = 'Dogwood'";

/// Everyone has been planned once under the first timetable.
fn started(rows: &[(&str, Reader, &str)]) -> Timeline {
    let mut t = Timeline::of("Mon 2 Mar 05:00", rows);
    load(&mut t, network());
    t
}

fn load(t: &mut Timeline, network: Network) {
    let timetable = crate::transit::Timetable::new(network, None);
    t.simulation.set_timetable("metro", timetable, t.now);
    t.run(1);
}

/// Birch has another id and another name.
fn replacing_birch(id: &str, name: &str) -> Network {
    let mut network = network();
    network.stops.remove("birch-1");
    let mut station = network.stops.remove("birch").unwrap();
    station.name = name.into();
    network.stops.insert(id.into(), station);
    let patterns = network
        .routes
        .values_mut()
        .flat_map(|route| &mut route.patterns);
    for station in patterns.flat_map(|pattern| &mut pattern.stations) {
        if station == "birch" {
            *station = id.into();
        }
    }
    network
}

#[test]
fn a_station_that_is_renamed_and_then_renumbered_is_still_followed() {
    let mut t = started(&[("me", FLAT, RIDE)]);
    load(&mut t, replacing_birch("birch", "Arena"));
    load(&mut t, replacing_birch("s42", "Arena"));
    assert_eq!(t.received(), "nothing");

    let closed = red("closed", Effect::NoService, "The station is closed.");
    t.lists(&[closed.with_selectors(vec![stop_on("Red", "s42")])])
        .run(1);
    assert_snapshot!(t.received(), @r"
    Mon 2 Mar 05:03 EST → me
      ⛔ Red Line: Not stopping at Arena
      The station is closed.
      Metro
    ");
    assert!(t.why().contains("from Arena to Dogwood"), "{}", t.why());
}

#[test]
fn a_station_that_is_gone_is_told_once_and_not_before_the_window() {
    let mornings = format!("{RIDE}\nwhen = ['weekdays 07:30-09:30']");
    let mut t = started(&[
        ("hook", WEBHOOK, RIDE),
        ("me", FLAT, &mornings),
        ("red", FLAT, RED),
    ]);
    load(&mut t, replacing_birch("s42", "Arena"));
    t.until("Tue 3 Mar 08:00");
    load(&mut t, replacing_birch("s42", "Arena"));
    assert_snapshot!(t.received(), @r#"
    Mon 2 Mar 05:01 EST → hook
      "subscription.names_missing"
    Mon 2 Mar 07:00 EST → me
      ⚠️ Metro: check your subscription
      The timetable no longer has the stop "Birch".
      You may miss alerts until you subscribe again with a name that Metro uses now.
    "#);
}

#[test]
fn a_station_that_comes_back_is_followed_again_and_told_if_it_goes_again() {
    let mut t = started(&[("me", FLAT, RIDE)]);
    let gone = || replacing_birch("s42", "Arena");
    for (network, messages) in [(gone(), 1), (network(), 1), (gone(), 2)] {
        load(&mut t, network);
        assert_eq!(t.sent.len(), messages);
    }
}
