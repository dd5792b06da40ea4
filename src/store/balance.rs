//! Spreads the operators evenly over the replicas that can serve them, moving as few as it can.

use std::collections::BTreeMap;

use super::db::{Columns, Result, Session};
use super::lease_groups::{self, Group, Ownership};

/// Held until the end of a transaction that changes declarations, replicas or operators' owners.
const CLUSTER_LOCK: &str = "hashtext('linewatch cluster')";

pub async fn lock_cluster(session: &mut Session) -> Result<()> {
    session
        .script(&format!("SELECT pg_advisory_xact_lock({CLUSTER_LOCK})"))
        .await
}

pub async fn try_lock_cluster(session: &mut Session) -> Result<bool> {
    let sql = format!("SELECT pg_try_advisory_xact_lock({CLUSTER_LOCK}) AS locked");
    session.row(&sql, &[]).await?.value("locked")
}

/// The owner that each operator should have. Those with one of their `fetches` in common get the
/// same.
fn balance(operators: &[Ownership], fetches: &[Vec<String>]) -> Vec<Option<i64>> {
    let groups = lease_groups::groups(operators, fetches);
    let mut owners = vec![None; operators.len()];
    for (group, owner) in groups.iter().zip(balance_groups(&groups)) {
        for member in &group.members {
            owners[*member] = owner;
        }
    }
    owners
}

fn balance_groups(groups: &[Group]) -> Vec<Option<i64>> {
    let mut owners = Vec::from_iter(groups.iter().map(|group| group.ownership.owner));
    let mut loads: BTreeMap<i64, usize> = BTreeMap::new();
    for (group, owner) in groups.iter().zip(&owners) {
        if let Some(owner) = owner {
            *loads.entry(*owner).or_default() += group.members.len();
        }
    }
    // Those with no owner are placed first, which often leaves nothing else to move. A large group
    // is placed early and moved last.
    let mut order: Vec<usize> = (0..groups.len()).collect();
    order.sort_by_key(|index| {
        let Group { members, ownership } = &groups[*index];
        let size = members.len() as i64;
        let has_owner = ownership.owner.is_some();
        let by_size = if has_owner { size } else { -size };
        (has_owner, ownership.candidates.len(), by_size)
    });
    let mut has_moved = true;
    while has_moved {
        has_moved = false;
        for &index in &order {
            let Group { members, ownership } = &groups[index];
            let size = members.len();
            let load = |id: &i64| loads.get(id).copied().unwrap_or_default();
            let Some(&lightest) = ownership.candidates.iter().min_by_key(|id| load(id)) else {
                continue;
            };
            if owners[index].is_none_or(|owner| load(&owner) > load(&lightest) + size) {
                if let Some(former) = owners[index].replace(lightest) {
                    loads.entry(former).and_modify(|load| *load -= size);
                }
                *loads.entry(lightest).or_default() += size;
                has_moved = true;
            }
        }
    }
    owners
}

const OWNERSHIPS: &str = "
    SELECT o.id, o.replica, o.fetches, ARRAY(
        SELECT r.id FROM declarations d JOIN replicas r USING (config)
        WHERE (d.kind, d.key) = ('operator', o.id) ORDER BY r.id) AS candidates
    FROM operators o ORDER BY o.id";

/// Riders who were told that an unwatched feed is down must hear that it is back after a good poll,
/// and not as soon as it has an owner.
const KEEP_FAILING: &str = "
    UPDATE feeds f SET failing_since = now()
    FROM operators o
    WHERE o.id = ANY($1) AND o.replica IS NULL AND o.epoch > 0
      AND f.operator = o.id AND f.failing_since IS NULL
      AND 'feed:' || o.id IN (
          SELECT incident FROM threads WHERE NOT done AND starts_with(incident, 'feed:'))";

/// An owner of 0 is none. Riders may then be owed word that nobody polls the operator any more,
/// which is timed from the poll that it misses. If no replica stays to tell them, that is left to
/// `announce_unowned`, so that a restart does not have everyone planned again.
const MOVE: &str = "
    WITH moved AS (
        UPDATE operators o SET
            replica = nullif(new.owner, 0),
            epoch = epoch + 1,
            unannounced = CASE
                WHEN new.owner = 0 AND EXISTS (SELECT FROM replicas WHERE config <> 'draining')
                THEN '{*}' ELSE unannounced END
        FROM unnest($1, $2) AS new (id, owner) WHERE o.id = new.id
        RETURNING o.id, o.replica
    ), never_scheduled AS (
        UPDATE feeds SET next_poll = now()
        WHERE next_poll IS NULL AND operator IN (SELECT id FROM moved WHERE replica IS NULL)
    )
    UPDATE replicas SET roster = roster + 1";

/// For a replica that has joined. If it is the only one, it announces the operators that lost their
/// owner when the last one left, and that it has not taken.
pub async fn announce_unowned(session: &mut Session, replica: i64) -> Result<()> {
    let sql = "
        UPDATE operators o SET unannounced = '{*}'
        WHERE replica IS NULL
          AND NOT EXISTS (SELECT FROM replicas WHERE id <> $1 AND config <> 'draining')
          AND (EXISTS (SELECT FROM subscriptions WHERE operator = o.id)
               OR EXISTS (SELECT FROM subscriptions WHERE other_operators @> ARRAY[o.id]))";
    session.execute(sql, &[&replica]).await
}

/// The caller holds the cluster's lock. A former owner is fenced at once, and learns of it at its
/// next heartbeat.
pub async fn rebalance(session: &mut Session) -> Result<()> {
    let rows = session.rows(OWNERSHIPS, &[]).await?;
    let mut operators = Vec::new();
    let mut fetches = Vec::new();
    for row in &rows {
        fetches.push(row.value("fetches")?);
        operators.push(Ownership {
            owner: row.value("replica")?,
            candidates: row.value("candidates")?,
        });
    }
    let mut moved: Vec<String> = Vec::new();
    let mut new_owners = Vec::new();
    for (index, owner) in balance(&operators, &fetches).into_iter().enumerate() {
        if owner != operators[index].owner {
            moved.push(rows[index].value("id")?);
            new_owners.push(owner.unwrap_or(0));
        }
    }
    if moved.is_empty() {
        return Ok(());
    }
    session.execute(KEEP_FAILING, &[&moved]).await?;
    session.execute(MOVE, &[&moved, &new_owners]).await
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn owned_by(owners: &[Option<i64>], replicas: i64) -> Vec<Ownership> {
        let ownership = |&owner| Ownership {
            owner,
            candidates: (1..=replicas).collect(),
        };
        owners.iter().map(ownership).collect()
    }

    proptest! {
        #![proptest_config(linewatch_core::fixtures::seeded(200))]

        #[test]
        fn like_replicas_end_within_one_of_each_other_and_stay_put(
            replicas in 1..6i64,
            owners in prop::collection::vec(prop::option::of(1..8i64), 0..40),
        ) {
            let balanced = balance(&owned_by(&owners, replicas), &[]);
            let load = |id| balanced.iter().filter(|owner| **owner == Some(id)).count();
            let loads: Vec<usize> = (1..=replicas).map(load).collect();
            prop_assert_eq!(loads.iter().sum::<usize>(), owners.len());
            prop_assert!(loads.iter().max().unwrap() - loads.iter().min().unwrap() <= 1);
            prop_assert_eq!(&balance(&owned_by(&balanced, replicas), &[]), &balanced);
        }

        #[test]
        fn operators_with_a_fetch_in_common_get_one_owner_and_stay_put(
            replicas in 1..5i64,
            operators in prop::collection::vec(
                (prop::option::of(1..6i64), prop::collection::vec("[a-z]", 0..3)), 0..30),
        ) {
            let (owners, fetches): (Vec<_>, Vec<_>) = operators.into_iter().unzip();
            let balanced = balance(&owned_by(&owners, replicas), &fetches);
            let mut owner_of = BTreeMap::new();
            for (owner, keys) in balanced.iter().zip(&fetches) {
                prop_assert!(owner.is_some_and(|id| id <= replicas));
                for key in keys {
                    prop_assert_eq!(*owner_of.entry(key).or_insert(owner), owner);
                }
            }
            prop_assert_eq!(&balance(&owned_by(&balanced, replicas), &fetches), &balanced);
        }
    }

    #[test]
    fn an_operator_goes_only_to_a_replica_whose_file_holds_it() {
        let operator = |owner, candidates: &[i64]| Ownership {
            owner,
            candidates: candidates.to_vec(),
        };
        let operators = [
            operator(Some(1), &[2]),
            operator(None, &[2]),
            operator(Some(1), &[]),
        ];
        assert_eq!(balance(&operators, &[]), [Some(2), Some(2), None]);
    }

    #[test]
    fn a_newcomer_joins_its_group_unless_no_replica_can_serve_both() {
        let fetches = vec![vec!["region".to_owned()]; 4];
        let mut operators = owned_by(&[Some(2), Some(2), None, None], 2);
        operators[3].candidates = vec![3];
        let owners = balance(&operators, &fetches);
        assert_eq!(owners, [Some(2), Some(2), Some(2), Some(3)]);
    }
}
