//! Which operators go to one replica together, so that one fetch of a URL serves them all.

use std::collections::{BTreeMap, HashMap};

/// Who polls an operator or a group of them, and who could.
#[derive(Clone, Debug)]
pub struct Ownership {
    pub owner: Option<i64>,
    /// The live replicas that can serve it.
    pub candidates: Vec<i64>,
}

#[derive(Clone, Debug)]
pub struct Group {
    /// The indexes of its operators.
    pub members: Vec<usize>,
    pub ownership: Ownership,
}

/// Joins operators that have one of their `fetches` in common, as far as one replica can serve them.
pub fn groups(operators: &[Ownership], fetches: &[Vec<String>]) -> Vec<Group> {
    let alone = |(index, ownership): (usize, &Ownership)| Group {
        members: vec![index],
        ownership: ownership.clone(),
    };
    let mut groups = Vec::from_iter(operators.iter().enumerate().map(alone));
    let mut group_of = Vec::from_iter(0..operators.len());
    // By fetch, one reader from each group that has it.
    let mut readers: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, keys) in fetches.iter().enumerate() {
        if operators[index].candidates.is_empty() {
            continue;
        }
        for key in keys {
            let others = readers.entry(key).or_default();
            let mut earlier = others.iter();
            if !earlier.any(|other| join(&mut groups, &mut group_of, *other, index)) {
                others.push(index);
            }
        }
    }
    groups.retain(|group| !group.members.is_empty());
    for group in &mut groups {
        group.ownership.owner = commonest_owner(group, operators);
    }
    groups
}

/// Joins the groups of two operators. False if no replica can serve both.
fn join(groups: &mut [Group], group_of: &mut [usize], first: usize, second: usize) -> bool {
    let (kept, emptied) = (group_of[first], group_of[second]);
    let Ok([group, other]) = groups.get_disjoint_mut([kept, emptied]) else {
        return true;
    };
    let mut candidates = group.ownership.candidates.clone();
    candidates.retain(|id| other.ownership.candidates.contains(id));
    if candidates.is_empty() {
        return false;
    }
    group.ownership.candidates = candidates;
    for member in other.members.drain(..) {
        group_of[member] = kept;
        group.members.push(member);
    }
    true
}

/// So an operator that starts later goes to the others, and they stay where they are.
fn commonest_owner(group: &Group, operators: &[Ownership]) -> Option<i64> {
    let owners = group.members.iter().filter_map(|it| operators[*it].owner);
    let mut counts: BTreeMap<i64, usize> = BTreeMap::new();
    for owner in owners.filter(|id| group.ownership.candidates.contains(id)) {
        *counts.entry(owner).or_default() += 1;
    }
    let (owner, _) = counts.into_iter().max_by_key(|(_, count)| *count)?;
    Some(owner)
}
