//! Spreads the operators evenly over the replicas that can serve them, moving as few as it can.

use std::collections::BTreeMap;

use super::db::{Columns, Result, Session};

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

/// Who polls one operator, and who could.
#[derive(Clone, Debug)]
struct Ownership {
    owner: Option<i64>,
    /// The live replicas whose files hold the operator.
    candidates: Vec<i64>,
}

/// The owner that each operator should have.
fn balance(operators: &[Ownership]) -> Vec<Option<i64>> {
    let valid_owner = |each: &Ownership| each.owner.filter(|id| each.candidates.contains(id));
    let mut owners: Vec<Option<i64>> = operators.iter().map(valid_owner).collect();
    let mut loads: BTreeMap<i64, usize> = BTreeMap::new();
    for owner in owners.iter().flatten() {
        *loads.entry(*owner).or_default() += 1;
    }
    // Those with no owner are placed first, which often leaves nothing else to move.
    let mut order: Vec<usize> = (0..operators.len()).collect();
    order.sort_by_key(|index| (owners[*index].is_some(), operators[*index].candidates.len()));
    let mut has_moved = true;
    while has_moved {
        has_moved = false;
        for &index in &order {
            let load = |id: &i64| loads.get(id).copied().unwrap_or_default();
            let Some(&lightest) = operators[index].candidates.iter().min_by_key(|id| load(id))
            else {
                continue;
            };
            if owners[index].is_none_or(|owner| load(&owner) > load(&lightest) + 1) {
                if let Some(former) = owners[index].replace(lightest) {
                    loads.entry(former).and_modify(|load| *load -= 1);
                }
                *loads.entry(lightest).or_default() += 1;
                has_moved = true;
            }
        }
    }
    owners
}

const OWNERSHIPS: &str = "
    SELECT o.id, o.replica, ARRAY(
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
/// which is timed from the poll that it misses.
const MOVE: &str = "
    WITH moved AS (
        UPDATE operators o SET
            replica = nullif(new.owner, 0),
            epoch = epoch + 1,
            unannounced = CASE WHEN new.owner = 0 THEN '{*}' ELSE unannounced END
        FROM unnest($1, $2) AS new (id, owner) WHERE o.id = new.id
        RETURNING o.id, o.replica
    ), never_scheduled AS (
        UPDATE feeds SET next_poll = now()
        WHERE next_poll IS NULL AND operator IN (SELECT id FROM moved WHERE replica IS NULL)
    )
    UPDATE replicas SET roster = roster + 1";

/// The caller holds the cluster's lock. A former owner is fenced at once, and learns of it at its
/// next heartbeat.
pub async fn rebalance(session: &mut Session) -> Result<()> {
    let rows = session.rows(OWNERSHIPS, &[]).await?;
    let mut operators = Vec::new();
    for row in &rows {
        operators.push(Ownership {
            owner: row.value("replica")?,
            candidates: row.value("candidates")?,
        });
    }
    let mut moved: Vec<String> = Vec::new();
    let mut new_owners = Vec::new();
    for (index, owner) in balance(&operators).into_iter().enumerate() {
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
            let balanced = balance(&owned_by(&owners, replicas));
            let load = |id| balanced.iter().filter(|owner| **owner == Some(id)).count();
            let loads: Vec<usize> = (1..=replicas).map(load).collect();
            prop_assert_eq!(loads.iter().sum::<usize>(), owners.len());
            prop_assert!(loads.iter().max().unwrap() - loads.iter().min().unwrap() <= 1);
            prop_assert_eq!(&balance(&owned_by(&balanced, replicas)), &balanced);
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
        assert_eq!(balance(&operators), [Some(2), Some(2), None]);
    }
}
