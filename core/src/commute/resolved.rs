//! The ids that a leg's names stood for, so that it follows them when the timetable changes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::transit::{Network, Position, is_default, name_key};

/// A station that comes back under another id is this close to where it was.
const SAME_PLACE_METRES: f64 = 500.0;

/// By the name as it was typed. A name that no timetable has had is left out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Resolved {
    pub routes: BTreeMap<String, Vec<Known>>,
    pub stops: BTreeMap<String, Vec<Known>>,
}

/// A route or a station, as the last timetable that had it described it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Known {
    pub id: String,
    pub name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub position: Option<Position>,
}

impl Known {
    fn metres_to(&self, other: &Self) -> Option<f64> {
        Some(self.position?.metres_to(other.position?))
    }

    /// Without both positions, nothing says that it is elsewhere.
    fn may_be_at_the_place_of(&self, other: &Self) -> bool {
        self.metres_to(other)
            .is_none_or(|metres| metres <= SAME_PLACE_METRES)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NameKind {
    Route,
    Stop,
}

/// What a typed name stands for in the present timetable.
#[derive(Debug, PartialEq)]
pub enum Lookup {
    Found(Vec<Known>),
    /// An earlier timetable had it, and this one has neither its id nor its name in its place.
    Gone(Vec<Known>),
    /// No timetable has had it. The text says what is near.
    Unknown(String),
}

impl Resolved {
    pub fn is_empty(&self) -> bool {
        self.routes.is_empty() && self.stops.is_empty()
    }

    pub fn look_up(&self, kind: NameKind, typed: &str, network: &Network) -> Lookup {
        let as_typed = kind.search(typed, network);
        let Some(before) = self.of(kind).get(typed) else {
            return as_typed.map_or_else(Lookup::Unknown, Lookup::Found);
        };
        let mut found: Vec<Known> = before
            .iter()
            .flat_map(|known| kind.follow(known, before, network))
            .collect();
        // A line can gain a branch, and a stop its other side of the street. But a name that now
        // stands only for something else must not move the rider there.
        let as_typed = as_typed.unwrap_or_default();
        if as_typed
            .iter()
            .any(|known| found.contains(known) || before.contains(known))
        {
            found.extend(as_typed);
        }
        found.sort_by(|a, b| a.id.cmp(&b.id));
        found.dedup();
        if found.is_empty() {
            Lookup::Gone(before.clone())
        } else {
            Lookup::Found(found)
        }
    }

    /// What is gone is kept, so that it is found again if it comes back.
    pub(super) fn remember(&mut self, kind: NameKind, typed: &str, lookup: Lookup) {
        let names = match kind {
            NameKind::Route => &mut self.routes,
            NameKind::Stop => &mut self.stops,
        };
        if let Lookup::Found(known) | Lookup::Gone(known) = lookup {
            names.insert(typed.to_owned(), known);
        }
    }

    pub(super) fn of(&self, kind: NameKind) -> &BTreeMap<String, Vec<Known>> {
        match kind {
            NameKind::Route => &self.routes,
            NameKind::Stop => &self.stops,
        }
    }
}

impl NameKind {
    /// Whether the timetable lists any. Without one, names are taken for the feed's own ids.
    pub fn is_listed_in(self, network: &Network) -> bool {
        match self {
            Self::Route => !network.routes.is_empty(),
            Self::Stop => !network.stops.is_empty(),
        }
    }

    fn search(self, typed: &str, network: &Network) -> Result<Vec<Known>, String> {
        let ids = match self {
            Self::Route => network.find_routes(typed),
            Self::Stop => network
                .find_stations(typed)
                .map(|ids| ids.iter().map(String::as_str).collect()),
        };
        let ids = ids.map_err(|problem| problem.to_string())?;
        Ok(ids
            .into_iter()
            .map(|id| self.describe(id, network))
            .collect())
    }

    fn by_id(self, id: &str, network: &Network) -> Option<Known> {
        let is_listed = match self {
            Self::Route => network.routes.contains_key(id),
            Self::Stop => network.stops.contains_key(id),
        };
        is_listed.then(|| self.describe(id, network))
    }

    fn describe(self, id: &str, network: &Network) -> Known {
        match self {
            Self::Route => Known {
                id: id.to_owned(),
                name: network.route_name(id).to_owned(),
                position: None,
            },
            Self::Stop => {
                let station = network.station(id);
                Known {
                    id: station.to_owned(),
                    name: network.stop_name(station).to_owned(),
                    position: network.stops.get(station).and_then(|stop| stop.position),
                }
            }
        }
    }

    /// What has become of `before`, which is one of the `namesakes` that a typed name stood for.
    fn follow(self, before: &Known, namesakes: &[Known], network: &Network) -> Vec<Known> {
        let same_id = self.by_id(&before.id, network);
        if same_id.as_ref().is_some_and(|now| now.name == before.name) {
            return Vec::from_iter(same_id);
        }
        let renamed = same_id.filter(|now| now.may_be_at_the_place_of(before));

        let mut renumbered = self.search(&before.name, network).unwrap_or_default();
        renumbered.retain(|now| {
            name_key(&now.name) == name_key(&before.name)
                && now.may_be_at_the_place_of(before)
                && !namesakes.contains(now)
        });
        // Some operators give all their ids out afresh, so the id alone wins only if it is nearer.
        let id_is_nearer = |other: &Known| {
            let by_id = renamed.as_ref().and_then(|now| now.metres_to(before));
            by_id
                .zip(other.metres_to(before))
                .is_some_and(|(by_id, by_name)| by_id < by_name)
        };
        if renumbered.iter().all(id_is_nearer) {
            Vec::from_iter(renamed)
        } else {
            renumbered
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transit::{Route, Stop};

    /// Each station is an id, a name, and how many metres north it lies.
    fn stations(rows: &[(&str, &str, Option<f64>)]) -> Network {
        let mut network = Network::default();
        for (id, name, north) in rows {
            let position = north.and_then(|north| Position::new(50.0 + north / 111_195.0, 8.0));
            let stop = Stop {
                name: (*name).into(),
                parent: None,
                position,
                ..Stop::default()
            };
            network.stops.insert((*id).into(), stop);
        }
        network
    }

    fn followed(kind: NameKind, typed: &str, before: &Network, after: &Network) -> Vec<String> {
        let mut resolved = Resolved::default();
        resolved.remember(kind, typed, resolved.look_up(kind, typed, before));
        match resolved.look_up(kind, typed, after) {
            Lookup::Found(found) => found.into_iter().map(|known| known.id).collect(),
            Lookup::Gone(_) => Vec::new(),
            Lookup::Unknown(problem) => panic!("{problem}"),
        }
    }

    #[test]
    fn a_station_is_followed_by_id_or_by_name_and_place() {
        let here = Some(0.0);
        let far = Some(3000.0);
        let before = stations(&[("1", "Mill", here), ("2", "Quay", far)]);
        let check = |case: &str, after: &[(&str, &str, Option<f64>)], expected: &[&str]| {
            for typed in ["mill", "1"] {
                let found = followed(NameKind::Stop, typed, &before, &stations(after));
                assert_eq!(found, expected, "{case}, typed as {typed}");
            }
        };
        check("renamed", &[("1", "Arena", here)], &["1"]);
        check(
            "renamed, with no positions",
            &[("1", "Arena", None)],
            &["1"],
        );
        check("renumbered", &[("9", "Mill", Some(40.0))], &["9"]);
        check(
            "ids swapped",
            &[("2", "Mill", here), ("1", "Quay", far)],
            &["2"],
        );
        check(
            "ids swapped, with no positions",
            &[("2", "Mill", None), ("1", "Quay", None)],
            &["2"],
        );
        check(
            "its name went to another",
            &[("1", "Arena", here), ("2", "Mill", far)],
            &["1"],
        );
        check(
            "its name went next door",
            &[("1", "Arena", here), ("3", "Mill", Some(90.0))],
            &["1"],
        );
        check("only a far namesake is left", &[("9", "Mill", far)], &[]);
        check(
            "only a longer name is left",
            &[("9", "Mill Lane", here)],
            &[],
        );
        check("its id went to another", &[("1", "Quay", far)], &[]);
    }

    #[test]
    fn both_sides_of_a_street_are_kept_when_one_is_renamed_or_added() {
        let one_side = stations(&[("1", "Mill", None)]);
        let both = stations(&[("1", "Mill", None), ("2", "Mill", None)]);
        let renamed = stations(&[("1", "Mill", None), ("2", "Arena", None)]);
        assert_eq!(
            followed(NameKind::Stop, "Mill", &one_side, &both),
            ["1", "2"]
        );
        assert_eq!(
            followed(NameKind::Stop, "Mill", &both, &renamed),
            ["1", "2"]
        );
    }

    #[test]
    fn a_route_is_followed_by_id_or_by_name() {
        let route = |id: &str, name: &str| {
            let mut network = Network::default();
            network.routes.insert(
                id.into(),
                Route {
                    long_name: name.into(),
                    ..Route::default()
                },
            );
            network
        };
        let before = route("r", "Red Line");
        for typed in ["red", "r"] {
            let after = |id, name| followed(NameKind::Route, typed, &before, &route(id, name));
            assert_eq!(after("r", "Ruby Line"), ["r"]);
            assert_eq!(after("r-2027", "Red Line"), ["r-2027"]);
            assert_eq!(after("b", "Blue Line"), [""; 0]);
        }
    }
}
