//! Small networks on a grid of kilometres.

use super::{Graph, Place};
use crate::fixtures::TimetableBuilder;
use crate::transit::{Network, Position, StationChange};

/// Each line is a route and its stops, which trips serve both ways, 5 minutes apart. Stops are put
/// far from each other, but for those in `placed`, with their metres to the north.
fn network(lines: &[(&str, &str)], placed: &[(&str, f64)]) -> Network {
    let mut builder = TimetableBuilder::default();
    for (route, stops) in lines {
        let mut stops: Vec<&str> = stops.split(' ').collect();
        for direction in 0..2 {
            let call = |(index, stop): (usize, &&str)| format!("{stop} 8:{:02}", index * 5);
            let calls = Vec::from_iter(stops.iter().enumerate().map(call)).join(", ");
            let id = format!("{route}{direction}");
            builder = builder.trip(&id, route, direction, &calls);
            builder = builder.every(10, "6:00", "22:00");
            stops.reverse();
        }
    }
    let (mut network, _) = builder.build();
    for (id, north) in placed {
        let stop = network.stops.get_mut(*id).unwrap();
        stop.position = Position::new(50.0 + north / 111_195.0, 8.0);
    }
    network
}

fn ways(networks: &[(&str, &Network)], from: &str, to: &str, step_free: bool) -> Vec<String> {
    let place = |id: &str| {
        let mut having = networks.iter().filter(|(_, it)| it.stops.contains_key(id));
        Place {
            operator: having.next().unwrap().0.to_owned(),
            stations: [id.to_owned()].into(),
        }
    };
    let graph = Graph::new(networks.iter().copied());
    let journeys = graph.journeys(&place(from), &place(to), step_free);
    let written = |journey: &super::Journey| {
        let rides = journey.rides.iter();
        Vec::from_iter(rides.map(|it| format!("{}>{}", it.from, it.to))).join(" ")
    };
    journeys.iter().map(written).collect()
}

#[test]
fn it_finds_one_change_or_two_and_no_more() {
    let lines = [("1", "a b c"), ("2", "d b e"), ("3", "e f"), ("4", "f g")];
    let metro = network(&lines, &[]);
    let way = |to| ways(&[("metro", &metro)], "a", to, false);
    assert_eq!(way("d"), ["a>b b>d"]);
    assert_eq!(way("f"), ["a>b b>e e>f"]);
    assert_eq!(way("g"), [""; 0]);
}

#[test]
fn it_walks_to_another_operator_only_if_that_is_near() {
    let metro = network(&[("1", "a b")], &[("b", 0.0)]);
    let rail = |north| network(&[("r", "x y")], &[("x", north)]);
    let way = |rail: &Network| ways(&[("metro", &metro), ("rail", rail)], "a", "y", false);
    assert_eq!(way(&rail(200.0)), ["a>b x>y"]);
    assert_eq!(way(&rail(600.0)), [""; 0]);
}

#[test]
fn transfers_txt_adds_a_change_and_forbids_one() {
    let mut metro = network(&[("1", "a b c"), ("2", "b z"), ("3", "p z")], &[]);
    let change = |from: &str, to: &str, seconds| StationChange {
        from: from.into(),
        to: to.into(),
        seconds,
    };
    metro.changes = vec![change("b", "b", None), change("c", "p", Some(240))];
    assert_eq!(ways(&[("metro", &metro)], "a", "z", false), ["a>c p>z"]);
}

#[test]
fn it_offers_ways_that_are_about_as_good_and_step_free_ones_to_those_who_need_them() {
    let lines = [
        ("1", "a b c"),
        ("2", "b z"),
        ("3", "c z"),
        ("4", "a k l m n o p q r c"),
    ];
    let mut metro = network(&lines, &[]);
    assert_eq!(
        ways(&[("metro", &metro)], "a", "z", false),
        ["a>b b>z", "a>c c>z"]
    );
    metro.stops.get_mut("b").unwrap().step_free = Some(false);
    assert_eq!(ways(&[("metro", &metro)], "a", "z", true), ["a>c c>z"]);
}
