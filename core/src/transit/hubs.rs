//! Where a network's centre is, for words such as "inbound".

use std::collections::{BTreeMap, BTreeSet};

use super::network::{Network, Position};

/// Stations this close count as one interchange.
const SQUARE_METRES: f64 = 700.0;
/// A place with this share of the busiest one's routes is a hub too.
const SHARE_OF_BUSIEST: f64 = 0.75;
/// With fewer routes, a place is only a crossing.
const FEWEST_ROUTES: usize = 3;
/// A network with more has no one centre.
const MOST_HUBS: usize = 12;

/// The places where the most routes meet. Empty if the network has no clear centre.
pub(super) fn find(network: &Network) -> Vec<Position> {
    let Some(origin) = network.stops.values().find_map(|stop| stop.position) else {
        return Vec::new();
    };
    let mut squares: BTreeMap<[i64; 2], (Position, BTreeSet<&str>)> = BTreeMap::new();
    for (id, route) in &network.routes {
        let calls = route.patterns.iter().flat_map(|pattern| &pattern.stations);
        for position in calls.filter_map(|station| network.stops.get(station)?.position) {
            let square = origin
                .offset_to(position)
                .map(|metres| metres / SQUARE_METRES);
            let entry = squares.entry(square.map(|index| index.round() as i64));
            let (_, routes) = entry.or_insert((position, BTreeSet::new()));
            routes.insert(id);
        }
    }
    let busiest = squares.values().map(|(_, routes)| routes.len()).max();
    let needed = (busiest.unwrap_or(0) as f64 * SHARE_OF_BUSIEST).ceil() as usize;
    squares.retain(|_, (_, routes)| routes.len() >= needed.max(FEWEST_ROUTES));
    if squares.len() > MOST_HUBS {
        return Vec::new();
    }
    squares.into_values().map(|(place, _)| place).collect()
}
