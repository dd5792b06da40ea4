//! Which subscription of an earlier file each one of a new file is an edit of.

use std::collections::HashMap;

use super::subscription::Spec;

/// For each of `new`, the index of the same commute in `former`. None is given twice, and of those
/// that fit equally well the first is taken.
pub fn predecessors(former: &[&Spec], new: &[&Spec]) -> Vec<Option<usize>> {
    // One destination can have thousands, which are too many to compare in pairs.
    let mut by_key: HashMap<Key, Vec<usize>> = HashMap::new();
    for (index, spec) in former.iter().enumerate() {
        for key in keys(spec) {
            by_key.entry(key).or_default().push(index);
        }
    }
    let mut pairs = Vec::new();
    for (new_index, spec) in new.iter().enumerate() {
        let alike = keys(spec).filter_map(|key| by_key.get(&key)).flatten();
        for &index in alike.filter(|index| former[**index].is_same_commute(spec)) {
            let gains_or_loses_name = former[index].name.is_some() != spec.name.is_some();
            pairs.push((gains_or_loses_name, index, new_index));
        }
    }
    pairs.sort_unstable();

    let mut found = vec![None; new.len()];
    let mut is_taken = vec![false; former.len()];
    for (_, index, new_index) in pairs {
        if !is_taken[index] && found[new_index].is_none() {
            is_taken[index] = true;
            found[new_index] = Some(index);
        }
    }
    found
}

/// Two that are the same commute have one of these in common.
#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    Name { destination: &'a str, name: String },
    Identity(String),
}

fn keys(spec: &Spec) -> impl Iterator<Item = Key<'_>> {
    let name = spec.name.as_ref().map(|name| Key::Name {
        destination: &spec.destination,
        name: name.to_lowercase(),
    });
    name.into_iter().chain([Key::Identity(spec.identity())])
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Each is a destination, a route and perhaps a name, with slashes between.
    fn specs(written: &str) -> Vec<Spec> {
        let spec = |written: &str| {
            let parts = Vec::from_iter(written.split('/'));
            let keys = json!({
                "destination": parts[0], "operator": "metro", "routes": [parts[1]],
                "name": parts.get(2),
            });
            serde_json::from_value(keys).unwrap()
        };
        written.split(' ').map(spec).collect()
    }

    #[test]
    fn each_is_paired_with_the_same_commute_of_its_own_destination() {
        for (former, new, expected) in [
            ("a/red a/blue", "a/blue a/green", [Some(1), None]),
            ("a/red/work", "b/red/work a/blue/Work", [None, Some(0)]),
            ("a/red/work", "b/red a/red/gym", [None, None]),
            ("a/red a/blue/gym", "a/red/work a/blue", [Some(0), Some(1)]),
            ("a/red/work", "a/red a/blue/work", [None, Some(0)]),
            ("a/red", "a/red/work a/red", [None, Some(0)]),
            ("a/red a/red a/red", "a/red a/red", [Some(0), Some(1)]),
        ] {
            let [former, new] = [former, new].map(specs);
            let found = predecessors(&Vec::from_iter(&former), &Vec::from_iter(&new));
            assert_eq!(found, expected, "{former:?} to {new:?}");
        }
    }
}
