//! The direction that words such as "northbound" or "towards Elm" mean on a route.

use super::text::{Clause, Compass, Heading, Token};
use super::track::{Named, Stations, Track, only_direction};
use crate::transit::{Fit, Pattern, Position, Spelling, name_key, text};

/// A line runs north if this much of the way from its start to its end is northward...
const SHARE_OF_DISTANCE: f64 = 0.35;
/// ...and if it turns south so little that this much of its going north or south is a net gain.
const SHARE_OF_MOVEMENT: f64 = 0.5;
/// A route that comes no closer to a hub does not serve the centre.
const NEAR_A_HUB_METRES: f64 = 1500.0;

/// Where on the route the trouble is, as far as that is known.
pub struct Whereabouts<'a> {
    pub stations: &'a Stations,
    /// The direction of "from A to B".
    pub order: Option<u8>,
}

/// `None` unless all the clause's words for a direction mean the same one.
pub fn direction(clause: &Clause, track: &Track, at: &Whereabouts) -> Option<u8> {
    if clause.is_both_ways {
        return None;
    }
    let meanings = clause.tokens.iter().filter_map(|token| match token {
        Token::Heading(heading) => Some(meaning(heading, track, at)),
        _ => None,
    });
    match meanings.collect::<Vec<_>>()[..] {
        [] => None,
        // "Northbound from A to B" is one way, whatever north may be.
        [only] => agreed(only, at.order),
        [first, ref others @ ..] => first.filter(|_| others.iter().all(|other| *other == first)),
    }
}

/// What either says, unless they contradict each other.
fn agreed(one: Option<u8>, other: Option<u8>) -> Option<u8> {
    match (one, other) {
        (Some(one), Some(other)) if one != other => None,
        _ => one.or(other),
    }
}

fn meaning(heading: &Heading, track: &Track, at: &Whereabouts) -> Option<u8> {
    match heading {
        Heading::Compass(compass) => by_compass(*compass, track),
        Heading::Inbound => inbound(track, at.stations),
        Heading::Outbound => inbound(track, at.stations).map(|direction| 1 - direction),
        Heading::Downtown => by_headsign("downtown", track).or_else(|| {
            agreed(
                by_compass(Compass::South, track),
                inbound(track, at.stations),
            )
        }),
        Heading::Towards { station, name } => {
            let on_route = station.map(|station| (station, track.find(station, at.stations)));
            match on_route {
                Some((name, Named::One(place))) if !is_a_guess(name) => towards_an_end(name, track)
                    .or_else(|| track.direction_from(at.stations, &place)),
                Some((_, Named::Several(_))) => None,
                _ => station
                    .and_then(|station| towards_an_end(station, track))
                    .or_else(|| by_headsign(name, track)),
            }
        }
    }
}

/// "Brooklyn" only starts the name "Brooklyn Bridge", and may well mean the borough.
fn is_a_guess(name: &Spelling) -> bool {
    name.stations.iter().all(|(fit, _)| *fit == Fit::Start)
}

/// The direction that comes to a station, if the other only starts there.
pub fn towards_an_end(name: &Spelling, track: &Track) -> Option<u8> {
    let station = track.find(name, &Stations::new()).into_stations();
    let comes_to_it = |pattern: &Pattern| {
        let mut after_first = pattern.stations.iter().skip(1);
        after_first.any(|id| station.contains(id.as_str()))
    };
    only_direction(|direction| track.patterns(direction).any(comes_to_it))
}

fn by_headsign(name: &str, track: &Track) -> Option<u8> {
    let wanted = name_key(name);
    let has_it = |pattern: &Pattern| {
        let mut headsigns = pattern.headsigns.iter().map(|headsign| name_key(headsign));
        headsigns.any(|headsign| text::has_phrase(&headsign, &wanted))
    };
    only_direction(|direction| track.patterns(direction).any(has_it))
}

fn positions(pattern: &Pattern, track: &Track) -> Option<Vec<Position>> {
    let position = |id: &String| track.network.stops.get(id)?.position;
    pattern.stations.iter().map(position).collect()
}

/// The direction whose longest pattern clearly runs that way, when the other's does not.
fn by_compass(compass: Compass, track: &Track) -> Option<u8> {
    let along = |from: Position, to: Position| {
        let [north, east] = from.offset_to(to);
        match compass {
            Compass::North => north,
            Compass::South => -north,
            Compass::East => east,
            Compass::West => -east,
        }
    };
    let runs_that_way = |pattern: &Pattern| {
        let path = positions(pattern, track)?;
        let net = along(*path.first()?, *path.last()?);
        let distance = path.first()?.metres_to(*path.last()?);
        let movement: f64 = path.windows(2).map(|hop| along(hop[0], hop[1]).abs()).sum();
        Some(net > SHARE_OF_DISTANCE * distance && net > SHARE_OF_MOVEMENT * movement)
    };
    only_direction(|direction| {
        let longest = track
            .patterns(direction)
            .max_by_key(|pattern| pattern.stations.len());
        longest.and_then(runs_that_way) == Some(true)
    })
}

/// The direction in which every hub of the route is still ahead. A line through the centre is
/// inbound both ways, so that depends on where the trouble is.
fn inbound(track: &Track, at: &Stations) -> Option<u8> {
    let leads_to_hubs = |pattern: &Pattern| {
        let path = positions(pattern, track)?;
        let is_here = |id: &String| at.contains(id.as_str());
        let here = match pattern.stations.iter().rposition(is_here) {
            Some(here) => here,
            None if at.is_empty() => path.len() * 3 / 4,
            None => return None,
        };
        let nearest_call = |hub: &Position| {
            let distances = path.iter().map(|call| call.metres_to(*hub)).enumerate();
            let (index, metres) = distances.min_by(|a, b| a.1.total_cmp(&b.1))?;
            (metres <= NEAR_A_HUB_METRES).then_some(index)
        };
        let first_hub = track.network.hubs().iter().filter_map(nearest_call).min()?;
        Some(first_hub > here || (first_hub == here && here + 1 == path.len()))
    };
    only_direction(|direction| {
        let answers: Vec<bool> = track
            .patterns(direction)
            .filter_map(leads_to_hubs)
            .collect();
        !answers.is_empty() && !answers.contains(&false)
    })
}
