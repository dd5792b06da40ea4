//! An operator's part of a feed that several agencies share.

use std::collections::HashSet;

use super::alert::Selector;
use super::network::Network;

/// Tells what is theirs. The timetable may hold their routes alone, or everyone's.
pub struct Agencies {
    ids: Vec<String>,
    timetable: Known,
}

enum Known {
    NoTimetable,
    NotYet,
    Loaded {
        routes: HashSet<String>,
        trips: HashSet<String>,
        stops: HashSet<String>,
    },
}

/// What becomes of an alert.
#[derive(Debug, PartialEq)]
pub enum Share {
    /// With these of its selectors.
    Ours(Vec<Selector>),
    Others,
    /// Only the timetable can tell, and it has not loaded.
    Undecided,
}

#[derive(Clone, Copy, PartialEq)]
enum Whose {
    Ours,
    /// A stop that they call at, as other agencies may.
    OurStop,
    /// It names no agency, route, trip or stop, or there is no timetable to look it up in.
    Anyones,
    Others,
    Undecided,
}

impl Agencies {
    pub fn new(ids: &[String], has_timetable: bool, network: &Network) -> Self {
        let timetable = match has_timetable {
            _ if !network.routes.is_empty() => Known::of(ids, network),
            true => Known::NotYet,
            false => Known::NoTimetable,
        };
        Self {
            ids: ids.to_vec(),
            timetable,
        }
    }

    /// An alert that names nobody may be anyone's, and is kept.
    pub fn share_of(&self, selectors: &[Selector]) -> Share {
        let owners = Vec::from_iter(selectors.iter().map(|it| self.whose(it)));
        let has = |whose| owners.contains(&whose);
        let names_another = |it: &Selector| it.agency.as_ref().is_some_and(|id| !self.has(id));
        let is_unclaimed = !selectors.iter().any(names_another);
        let is_ours = has(Whose::Ours)
            || (has(Whose::OurStop) && is_unclaimed && !self.names_a_foreign_route(selectors))
            || !(has(Whose::Others) || has(Whose::Undecided));
        if !is_ours {
            return match has(Whose::Undecided) {
                true => Share::Undecided,
                false => Share::Others,
            };
        }
        // What the timetable lacks is theirs too, if the alert names them and nobody else.
        let is_ours_alone = is_unclaimed && selectors.iter().any(|it| it.agency.is_some());
        let all = selectors.iter().zip(&owners);
        let kept = all.filter(|(_, whose)| is_ours_alone || **whose != Whose::Others);
        Share::Ours(kept.map(|(selector, _)| selector.clone()).collect())
    }

    /// Then the stops that are listed beside it are that route's.
    fn names_a_foreign_route(&self, selectors: &[Selector]) -> bool {
        let mut with_routes = selectors.iter().filter(|it| it.route.is_some());
        with_routes.any(|it| self.whose(it) == Whose::Others)
    }

    fn whose(&self, selector: &Selector) -> Whose {
        let unless = |is_ours, whose| if is_ours { whose } else { Whose::Others };
        if let Some(agency) = &selector.agency {
            return unless(self.has(agency), Whose::Ours);
        }
        let (route, trip) = (selector.route.as_deref(), selector.trip.as_deref());
        let stop = selector.stop.as_deref();
        if route.or(trip).or(stop).is_none() {
            return Whose::Anyones;
        }
        if route.or(trip).is_some_and(|id| has_prefix(&self.ids, id)) {
            return Whose::Ours;
        }
        let (routes, trips, stops) = match &self.timetable {
            Known::NoTimetable => return Whose::Anyones,
            Known::NotYet => return Whose::Undecided,
            Known::Loaded {
                routes,
                trips,
                stops,
            } => (routes, trips, stops),
        };
        if trip.is_some_and(|id| trips.contains(id)) {
            return Whose::Ours;
        }
        match route {
            Some(id) => unless(routes.contains(id), Whose::Ours),
            None => unless(stop.is_some_and(|id| stops.contains(id)), Whose::OurStop),
        }
    }

    fn has(&self, agency: &str) -> bool {
        self.ids.iter().any(|id| id == agency)
    }

    /// Whether a trip update is for these agencies. `stops` are those that it lists.
    pub fn run_trip<'a>(
        ids: &[String],
        network: &Network,
        (trip, route): (&str, &str),
        mut stops: impl Iterator<Item = &'a str>,
    ) -> bool {
        let service = network.trips.get(trip);
        let service = service.and_then(|index| network.services.get(*index as usize));
        let route = service.map_or(route, |(route, _)| route);
        if let Some(route) = network.routes.get(route) {
            return is_among(ids, route.agency.as_ref());
        }
        if has_prefix(ids, trip) || has_prefix(ids, route) {
            return true;
        }
        // A trip that was added may name nothing but its stops.
        let is_served = |stop| {
            let mut routes = network.routes.values();
            let station = network.station(stop);
            routes.any(|it| is_among(ids, it.agency.as_ref()) && it.serves(station) == Some(true))
        };
        route.is_empty() && stops.next().is_some_and(is_served) && stops.all(is_served)
    }
}

/// A route with no agency is that of the timetable's only one.
fn is_among(ids: &[String], agency: Option<&String>) -> bool {
    agency.is_none_or(|id| ids.contains(id))
}

/// Shared feeds often write an id as `AGENCY:ID`.
fn has_prefix(ids: &[String], id: &str) -> bool {
    let prefix = id.split_once(':').map(|(prefix, _)| prefix);
    ids.iter().any(|own| Some(own.as_str()) == prefix)
}

impl Known {
    fn of(ids: &[String], network: &Network) -> Self {
        let all = network.routes.iter();
        let own = Vec::from_iter(all.filter(|(_, it)| is_among(ids, it.agency.as_ref())));
        let routes: HashSet<String> = own.iter().map(|(id, _)| (*id).clone()).collect();
        let is_own = |index: &u32| {
            let service = network.services.get(*index as usize);
            service.is_some_and(|(route, _)| routes.contains(route))
        };
        let trips = network.trips.iter().filter(|(_, index)| is_own(index));
        let patterns = own.iter().flat_map(|(_, route)| &route.patterns);
        let stations: HashSet<&str> = patterns
            .flat_map(|pattern| &pattern.stations)
            .map(String::as_str)
            .collect();
        // With no stop times, it is not known who calls where.
        let is_served =
            |id: &&String| stations.is_empty() || stations.contains(network.station(id));
        Self::Loaded {
            trips: trips.map(|(id, _)| id.clone()).collect(),
            stops: network.stops.keys().filter(is_served).cloned().collect(),
            routes,
        }
    }
}
