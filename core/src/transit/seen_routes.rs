//! The routes that an operator's alerts have named. With no timetable, their ids serve as names.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::names::{is_part_of, key};

#[derive(Clone, Debug, Default)]
pub struct SeenRoutes {
    ids: HashSet<String>,
    ids_by_key: BTreeMap<String, BTreeSet<String>>,
}

impl SeenRoutes {
    pub fn contains(&self, id: &str) -> bool {
        self.ids.contains(id)
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.ids.iter().map(String::as_str)
    }

    pub fn add(&mut self, id: &str) {
        self.ids.insert(id.to_owned());
        let namesakes = self.ids_by_key.entry(key(id)).or_default();
        namesakes.insert(id.to_owned());
    }

    /// The ids whose whole name has the key `wanted`.
    pub fn named(&self, wanted: &str) -> impl Iterator<Item = &str> + use<'_> {
        let ids = self.ids_by_key.get(wanted);
        ids.into_iter().flatten().map(String::as_str)
    }

    /// The ids that the key `wanted` stands for. As in a timetable, a line stands for its branches,
    /// and part of a name counts only if no route has that for its whole name.
    pub fn find(&self, wanted: &str) -> Vec<&str> {
        let mut found: Vec<&str> = self.named(wanted).collect();
        let has_whole_name = !found.is_empty();
        for (name, ids) in &self.ids_by_key {
            let is_branch = name
                .strip_prefix(wanted)
                .is_some_and(|rest| rest.len() == 2);
            if (is_branch || !has_whole_name) && is_part_of(wanted, name) {
                found.extend(ids.iter().map(String::as_str));
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_are_found_as_a_timetables_names_are() {
        let mut seen = SeenRoutes::default();
        let ids = "central central-park hammersmith-city Green Green-B 5 5-1 15";
        ids.split(' ').for_each(|id| seen.add(id));
        for (typed, expected) in [
            ("The Central line", &["central"][..]),
            ("Hammersmith & City", &["hammersmith-city"]),
            ("hammersmith", &["hammersmith-city"]),
            ("green line", &["Green", "Green-B"]),
            ("bus 5", &["5"]),
            ("1", &[]),
            ("centre", &[]),
        ] {
            assert_eq!(seen.find(&key(typed)), expected, "{typed}");
        }
    }
}
