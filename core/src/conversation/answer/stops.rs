//! The stops of a route, and the routes at a stop.

use std::cmp::Reverse;

use crate::commute::{Filter, Subscription};
use crate::conversation::reply::Reply;
use crate::conversation::talk::{Outcome, Stop, Talk};
use crate::transit::{Network, Route, text};

const MOST_ROUTES: usize = 5;
const MOST_STOPS: usize = 100;

pub fn of_routes(talk: Talk, subjects: &[Subscription]) -> Outcome<Reply> {
    let mut lines = Vec::new();
    for leg in subjects.iter().flat_map(|it| &it.spec.legs) {
        let Some(network) = talk.world.get(&leg.operator).map(|it| &it.network) else {
            continue;
        };
        let filter = Filter::new(leg, network);
        if leg.routes.is_empty() && !filter.stations.is_empty() {
            lines.push(network.place_with_routes(&filter.stations));
            continue;
        }
        let routes = filter
            .routes
            .iter()
            .filter_map(|id| network.routes.get_key_value(id));
        for (id, route) in routes.take(MOST_ROUTES) {
            lines.extend(
                stops(route, network).map(|it| format!("{}: {it}", network.route_name(id))),
            );
        }
    }
    if lines.is_empty() {
        return Err(Stop::refuse(
            "I have no list of stops for that. Name a route that has a timetable.",
        ));
    }
    Ok(Reply::new(lines.join("\n")))
}

/// Those of its longest pattern in order, and then those of its branches.
fn stops(route: &Route, network: &Network) -> Option<String> {
    let mut patterns = Vec::from_iter(&route.patterns);
    patterns.sort_by_key(|it| (Reverse(it.stations.len()), it.direction));
    let main = patterns.first()?.stations.len();
    let mut names: Vec<&str> = Vec::new();
    let mut main_names = 0;
    for (index, id) in patterns.iter().flat_map(|it| &it.stations).enumerate() {
        let name = network.stop_name(id);
        if !names.contains(&name) && names.len() <= 2 * MOST_STOPS {
            names.push(name);
            main_names += usize::from(index < main);
        }
    }
    let (main, others) = names.split_at(main_names);
    let mut line = format!("{}.", text::list(main, MOST_STOPS));
    line.extend(
        (!others.is_empty()).then(|| format!(" Some trips call at {}.", text::list(others, 30))),
    );
    Some(line)
}
