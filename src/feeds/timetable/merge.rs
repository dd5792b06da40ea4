//! Makes one network of those of several archives. A route or stop that they share becomes one.
//! Different ones with the same id each get an id of their own.

use std::collections::{BTreeMap, HashMap};

use linewatch_core::transit::{Mode, Network, Route, Stop, id_in_archive, name_key};

use super::table::Table;

/// Stops with one id are the same if they are this near, whatever their names.
const SAME_PLACE_METRES: f64 = 75.0;
/// With the same name too, they may be this far apart.
const SAME_NAME_METRES: f64 = 1000.0;

type NewIds = HashMap<String, String>;

/// The ids of one archive that change.
#[derive(Default)]
pub struct Renames {
    routes: NewIds,
    stops: NewIds,
}

impl Renames {
    pub fn apply<'a>(&'a self, table: &mut Table<'a>) {
        for heading in ["route_id", "from_route_id", "to_route_id"] {
            table.rename(heading, &self.routes);
        }
        for heading in ["stop_id", "from_stop_id", "to_stop_id"] {
            table.rename(heading, &self.stops);
        }
    }
}

/// Gives the renames of each archive too.
pub fn merge(mut networks: Vec<Network>) -> (Network, Vec<Renames>) {
    if networks.len() == 1 {
        return (networks.remove(0), vec![Renames::default()]);
    }
    let routes = new_ids(&networks, |it| &it.routes, |a, b| is_same_route(a.1, b.1));
    let stops = new_ids(&networks, |it| &it.stops, is_same_stop);
    let renames = routes.into_iter().zip(stops);
    let renames = Vec::from_iter(renames.map(|(routes, stops)| Renames { routes, stops }));

    let mut whole = Network::default();
    for (network, renames) in networks.into_iter().zip(&renames) {
        let renamed = |ids: &NewIds, id: String| ids.get(&id).cloned().unwrap_or(id);
        whole.timezone = whole.timezone.take().or(network.timezone);
        for (id, name) in network.agencies {
            whole.agencies.entry(id).or_insert(name);
        }
        for (id, route) in network.routes {
            whole
                .routes
                .entry(renamed(&renames.routes, id))
                .or_insert(route);
        }
        for (id, mut stop) in network.stops {
            stop.parent = stop.parent.map(|id| renamed(&renames.stops, id));
            whole
                .stops
                .entry(renamed(&renames.stops, id))
                .or_insert(stop);
        }
    }
    (whole, renames)
}

/// For each archive. What several of them share is named after the first that has it.
fn new_ids<T>(
    networks: &[Network],
    rows: impl Fn(&Network) -> &BTreeMap<String, T>,
    is_same: impl Fn((&Network, &T), (&Network, &T)) -> bool,
) -> Vec<NewIds> {
    let mut users: HashMap<&String, Vec<usize>> = HashMap::new();
    for (archive, network) in networks.iter().enumerate() {
        for id in rows(network).keys() {
            users.entry(id).or_default().push(archive);
        }
    }
    let mut all = vec![NewIds::new(); networks.len()];
    for (id, archives) in users.into_iter().filter(|(_, it)| it.len() > 1) {
        let row = |archive: usize| (&networks[archive], &rows(&networks[archive])[id]);
        let mut firsts: Vec<usize> = Vec::new();
        for &archive in &archives {
            let same = firsts.iter().find(|it| is_same(row(**it), row(archive)));
            firsts.push(same.copied().unwrap_or(archive));
        }
        if firsts.iter().any(|first| *first != archives[0]) {
            for (archive, first) in archives.into_iter().zip(firsts) {
                all[archive].insert(id.clone(), id_in_archive(first, id));
            }
        }
    }
    all
}

fn is_same_route(one: &Route, other: &Route) -> bool {
    let modes = [one, other].map(|it| it.route_type.and_then(Mode::of));
    if matches!(modes, [Some(a), Some(b)] if a != b) {
        return false;
    }
    let agree =
        |a: &str, b: &str| (!a.is_empty() && !b.is_empty()).then(|| name_key(a) == name_key(b));
    let by_number = agree(&one.short_name, &other.short_name);
    let by_name = agree(&one.long_name, &other.long_name);
    // Two agencies may each have a route 1, and one agency may reword a route's name.
    if one.agency != other.agency && by_name == Some(false) {
        return false;
    }
    by_number
        .or(by_name)
        .unwrap_or_else(|| one.name() == other.name())
}

fn is_same_stop(one: (&Network, &Stop), other: (&Network, &Stop)) -> bool {
    let has_same_name = name_key(&one.1.name) == name_key(&other.1.name);
    if let Some((here, there)) = one.1.position.zip(other.1.position) {
        let furthest = if has_same_name {
            SAME_NAME_METRES
        } else {
            SAME_PLACE_METRES
        };
        return here.metres_to(there) <= furthest;
    }
    // Many a station has a "Platform 1".
    let station = |(network, stop): (&Network, &Stop)| {
        Some(name_key(network.stop_name(stop.parent.as_ref()?)))
    };
    has_same_name && station(one).zip(station(other)).is_none_or(|(a, b)| a == b)
}
