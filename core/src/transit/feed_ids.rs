//! Finds the route or stop that a feed spells otherwise than the timetable does.
//!
//! Paris's `STIF:Line::C01371:` is `IDFM:C01371`, and Vienna's `U6` is a short name. A spelling
//! that fits two lines or two stations stands for neither.

#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashMap};

use super::alert::Id;
use super::mode::Mode;
use super::network::{Network, Route};

/// Route ids by each id, code and name in lower case.
#[derive(Clone, Debug, Default)]
pub(super) struct RouteIndex {
    by_id: HashMap<String, Vec<Id>>,
    by_code: HashMap<String, Vec<Id>>,
    by_short_name: HashMap<String, Vec<Id>>,
    by_long_name: HashMap<String, Vec<Id>>,
}

/// The code and the id of each stop whose id is more than a code, sorted.
#[derive(Clone, Debug, Default)]
pub(super) struct StopIndex(Vec<(Id, Id)>);

/// An id in its parts.
#[derive(Clone, Copy)]
enum Form<'a> {
    Bare(&'a str),
    /// `IDFM:C01371`
    Prefixed(&'a str),
    /// NeTEx's `RUT:Line:5`, or the French `STIF:StopPoint:Q:41087:`, which has a detail.
    Typed {
        authority: &'a str,
        kind: &'a str,
        code: &'a str,
        has_detail: bool,
    },
}

impl<'a> Form<'a> {
    fn of(id: &'a str) -> Self {
        let is_a_word = |part: &str| part.starts_with(char::is_alphabetic);
        let is_a_kind = |part: &str| part.len() >= 4 && part.chars().all(char::is_alphabetic);
        let parts = Vec::from_iter(id.splitn(6, ':'));
        let (authority, kind, code, has_detail) = match parts[..] {
            [prefix, code] if is_a_word(prefix) && !code.is_empty() => return Self::Prefixed(code),
            [authority, kind, code] | [authority, kind, code, "" | "LOC"] => {
                (authority, kind, code, false)
            }
            [authority, kind, "", code] | [authority, kind, _, code, _] => {
                (authority, kind, code, true)
            }
            _ => return Self::Bare(id),
        };
        if !is_a_kind(kind) || code.is_empty() {
            return Self::Bare(id);
        }
        Self::Typed {
            authority,
            kind,
            code,
            has_detail,
        }
    }

    fn code(self) -> &'a str {
        match self {
            Self::Bare(code) | Self::Prefixed(code) | Self::Typed { code, .. } => code,
        }
    }

    /// Whether a timetable's id with the same code may be the same thing. Within one scheme, the
    /// prefix tells two operators apart: `RUT:Line:1` is not `SKY:Line:1`.
    fn may_be(self, in_timetable: Self) -> bool {
        match (self, in_timetable) {
            (Self::Prefixed(_), Self::Prefixed(_) | Self::Typed { .. }) => false,
            (
                Self::Typed {
                    authority,
                    kind,
                    has_detail,
                    ..
                },
                Self::Typed {
                    authority: other_authority,
                    kind: other_kind,
                    ..
                },
            ) => match (authority == other_authority, kind == other_kind) {
                (true, true) => true,
                (false, false) => has_detail,
                _ => false,
            },
            _ => true,
        }
    }

    /// Whether its code may be the name of the route with this id. A timetable that writes its ids
    /// as the feed does just lacks the route.
    fn may_name(self, in_timetable: Self) -> bool {
        !matches!(
            (self, in_timetable),
            (Self::Prefixed(_), Self::Prefixed(_) | Self::Typed { .. })
                | (Self::Typed { .. }, Self::Typed { .. })
        )
    }
}

impl Network {
    /// The routes that a feed means by `written`: none, one, or the variants of one line. `fits`
    /// rules out those of another mode or agency.
    pub fn routes_spelt(&self, written: &str, fits: impl Fn(&Route) -> bool) -> Vec<&str> {
        if let Some((id, _)) = self.routes.get_key_value(written) {
            return vec![id];
        }
        let index = self.route_index.get_or_init(|| RouteIndex::of(self));
        let form = Form::of(written);
        let whole = written.to_lowercase();
        let code = form.code().to_lowercase();
        let by_code = listed(&index.by_code, &code).filter(|id| form.may_be(Form::of(id)));
        let by_name = listed(&index.by_short_name, &code).filter(|id| form.may_name(Form::of(id)));
        let by_agency = self.without_agency(written).filter_map(|rest| {
            let (id, _) = self.routes.get_key_value(rest)?;
            Some(id.as_str())
        });
        let rules: [BTreeSet<&str>; 4] = [
            listed(&index.by_id, &whole).collect(),
            by_code.chain(by_name).collect(),
            by_agency.collect(),
            listed(&index.by_long_name, &whole).collect(),
        ];
        let mut ids = Vec::from_iter(
            rules
                .into_iter()
                .find(|ids| !ids.is_empty())
                .unwrap_or_default(),
        );
        ids.retain(|id| self.routes.get(*id).is_some_and(&fits));
        if self.is_one_line(&ids) {
            ids
        } else {
            Vec::new()
        }
    }

    /// The stop that a feed means by `written`.
    pub fn stop_spelt(&self, written: &str) -> Option<&str> {
        let own = |id: &str| Some(self.stops.get_key_value(id)?.0.as_str());
        if let Some(id) = own(written) {
            return Some(id);
        }
        let form = Form::of(written);
        let StopIndex(coded) = self.stop_index.get_or_init(|| StopIndex::of(self));
        let first = coded.partition_point(|(code, _)| code.as_str() < form.code());
        let same_code = coded[first..]
            .iter()
            .take_while(|(code, _)| code.as_str() == form.code());
        let mut ids = Vec::from_iter(same_code.map(|(_, id)| id.as_str()));
        ids.retain(|id| form.may_be(Form::of(id)));
        ids.extend(own(form.code()));
        ids.extend(self.without_agency(written).filter_map(own));
        match ids[..] {
            [] => None,
            [only] => Some(only),
            [first, ..] => {
                let station = self.station(first);
                let is_one_station = ids.iter().all(|id| self.station(id) == station);
                is_one_station.then_some(station)
            }
        }
    }

    /// OneBusAway puts the agency's id before each id: `MTA NYCT_F`.
    fn without_agency<'w>(&self, written: &'w str) -> impl Iterator<Item = &'w str> {
        let splits = written
            .match_indices('_')
            .map(|(at, _)| written.split_at(at));
        splits
            .filter(|(agency, _)| self.agencies.contains_key(*agency))
            .map(|(_, rest)| &rest[1..])
    }

    /// Some timetables have a route for each variant or season of a line. Namesakes in two towns
    /// have no station in common.
    fn is_one_line(&self, ids: &[&str]) -> bool {
        let mut routes = ids.iter().filter_map(|id| self.routes.get(*id));
        let Some(first) = routes.next() else {
            return false;
        };
        let mode = |route: &Route| route.route_type.and_then(Mode::of);
        routes.all(|other| {
            let mut stations = other.patterns.iter().flat_map(|it| &it.stations);
            other.short_name == first.short_name
                && other.agency == first.agency
                && mode(other) == mode(first)
                && stations.any(|station| first.serves(station) == Some(true))
        })
    }
}

fn listed<'a>(
    index: &'a HashMap<String, Vec<Id>>,
    key: &str,
) -> impl Iterator<Item = &'a str> + use<'a> {
    index.get(key).into_iter().flatten().map(Id::as_str)
}

impl RouteIndex {
    fn of(network: &Network) -> Self {
        let mut index = Self::default();
        for (id, route) in &network.routes {
            let keys = [
                (&mut index.by_id, id.as_str()),
                (&mut index.by_code, Form::of(id).code()),
                (&mut index.by_short_name, &route.short_name),
                (&mut index.by_long_name, &route.long_name),
            ];
            for (ids, key) in keys.into_iter().filter(|(_, key)| !key.is_empty()) {
                ids.entry(key.to_lowercase()).or_default().push(id.into());
            }
        }
        index
    }
}

impl StopIndex {
    fn of(network: &Network) -> Self {
        let coded = network.stops.keys().filter_map(|id| match Form::of(id) {
            Form::Bare(_) => None,
            form => Some((form.code().into(), id.into())),
        });
        let mut coded = Vec::from_iter(coded);
        coded.sort_unstable();
        Self(coded)
    }
}
