//! The network, and reach written shortly.

use std::sync::LazyLock;

use crate::fixtures::{TimetableBuilder, alert};
use crate::reach::{Part, Place, Reach};
use crate::transit::{Alert, Effect, Id, Network, Position, Route, Schedule, Selector, Stop};

/// An id, a name, and kilometres north and east.
const STATIONS: [(&str, &str, f64, f64); 21] = [
    ("a", "Ashby", 8.0, 0.0),
    ("b", "Brook Green", 6.0, 0.0),
    ("c", "St. Clare's Hill", 4.0, 0.0),
    ("d", "Dover Street", 2.0, 0.0),
    ("e", "Exchange", 0.0, 0.0),
    ("f", "Fairview/University", -2.0, 0.0),
    ("g", "Görres & Lind", -4.0, 0.0),
    ("h", "Harbour", -6.0, 0.0),
    ("i", "Ivy Cross", -5.0, 2.0),
    ("w", "Weston", 0.0, -6.0),
    ("m1", "Mill Lane", 0.0, -3.0),
    ("m2", "Mill Lane", 0.0, 3.0),
    ("x", "Easton", 0.0, 6.0),
    ("p", "Pump Road", 3.0, 3.0),
    ("q", "Quay Road", 2.0, 2.0),
    ("q2", "Quay Road North Side", 2.03, 2.0),
    ("r", "Rope Walk", 1.0, 1.0),
    ("s", "Sandy Bay", 9.0, 9.0),
    ("t", "Tor", 9.0, 12.0),
    ("u", "Upton", 12.0, 9.0),
    ("v", "Vale End", 12.0, 12.0),
];

/// An id, a short and a long name, a route type, and the calls of each pattern in direction 0.
const ROUTES: [(&str, &str, &str, i32, &[&str]); 8] = [
    (
        "green",
        "",
        "Green Line",
        1,
        &["a b c d e f g h", "a b c d e f i", "a e h"],
    ),
    ("gold", "U2", "Gold Line", 401, &["w m1 e m2 x"]),
    ("t4", "4", "", 900, &["s t"]),
    ("b4", "4", "", 3, &["s u"]),
    ("b8", "8", "", 704, &["p q r e"]),
    ("b9", "9", "", 3, &["t v"]),
    ("b30", "30", "", 3, &["u v"]),
    ("n1", "N1", "", 3, &["s v"]),
];

/// Stations of the Green Line have the platforms `a-0` and `a-1`. The bus 8 returns by `q2`.
pub static TIMETABLE: LazyLock<(Network, Schedule)> = LazyLock::new(|| {
    let mut network = Network::default();
    for (id, name, north, east) in STATIONS {
        let stop = Stop {
            name: name.into(),
            position: Position::new(1.0 + north / 111.2, 1.0 + east / 111.2),
            ..Stop::default()
        };
        network.stops.insert(id.into(), stop);
        for direction in 0..2 {
            let platform = Stop {
                parent: Some(id.into()),
                ..Stop::default()
            };
            network.stops.insert(format!("{id}-{direction}"), platform);
        }
    }
    for (id, short_name, long_name, route_type, _) in ROUTES {
        let route = Route {
            short_name: short_name.into(),
            long_name: long_name.into(),
            route_type: Some(route_type),
            ..Route::default()
        };
        network.routes.insert(id.into(), route);
    }
    let mut builder = TimetableBuilder::on(network);
    for (route, _, _, _, patterns) in ROUTES {
        for (number, pattern) in patterns.iter().enumerate() {
            for direction in 0..2 {
                let id = format!("{route}-{number}-{direction}");
                builder = builder.trip(&id, route, direction, &calls(route, pattern, direction));
            }
        }
    }
    builder.build()
});

fn calls(route: &str, pattern: &str, direction: u8) -> String {
    let mut stations: Vec<&str> = pattern.split(' ').collect();
    if direction == 1 {
        stations.reverse();
    }
    let call = |(minute, station): (usize, &&str)| match (route, *station, direction) {
        ("green", ..) => format!("{station}-{direction} 8:0{minute}"),
        (_, "q", 1) => format!("q2 8:0{minute}"),
        _ => format!("{station} 8:0{minute}"),
    };
    Vec::from_iter(stations.iter().enumerate().map(call)).join(", ")
}

/// The text's first line is the header. Selectors are written as `route`, `route@stop` or `@stop`.
pub fn alert_on(selectors: &str, text: &str) -> Alert {
    let selector = |written: &str| {
        let (route, stop) = written.split_once('@').unwrap_or((written, ""));
        let id = |id: &str| (!id.is_empty()).then(|| Id::from(id));
        Selector {
            route: id(route),
            stop: id(stop),
            ..Selector::default()
        }
    };
    let (header, description) = text.split_once('\n').unzip();
    Alert {
        description: description.map(str::to_owned),
        selectors: selectors.split_whitespace().map(selector).collect(),
        scope_in_text: selectors.is_empty(),
        effect: Effect::Unknown,
        ..alert("1", header.unwrap_or(text))
    }
}

/// `green` is the whole route, `green via b c` its track, `green at b` its stops, and `green>1` one
/// direction. `Bus` is a mode, and `all` the whole operator.
pub fn reach_of(alert: &Alert) -> String {
    let (network, schedule) = &*TIMETABLE;
    let reach = Reach::of(alert, network, Some(schedule));
    Vec::from_iter(reach.parts.iter().map(written)).join("; ")
}

fn written(part: &Part) -> String {
    let mode = part
        .mode
        .map_or("all".to_owned(), |mode| format!("{mode:?}"));
    let mut words = vec![part.route.as_ref().map_or(mode, Id::to_string)];
    if let Some(direction) = part.direction {
        words[0] += &format!(">{direction}");
    }
    match part.place {
        Place::Everywhere => {}
        Place::Stops(_) => words.push("at".into()),
        Place::Track { .. } => words.push("via".into()),
    }
    words.extend(part.place.stations().map(Id::to_string));
    words.join(" ")
}

/// Reports every text that has another reach, and not just the first.
#[track_caller]
pub fn assert_reach(selectors: &str, expected: &str, texts: &[&str]) {
    let reach = |text: &&str| (text.to_string(), reach_of(&alert_on(selectors, text)));
    let mut wrong: Vec<_> = texts.iter().map(reach).collect();
    wrong.retain(|(_, reach)| reach != expected);
    assert!(wrong.is_empty(), "expected {expected}: {wrong:#?}");
}
