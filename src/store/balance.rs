//! Spreads the operators evenly over the replicas that can serve them, moving as few as it can.

use std::collections::BTreeMap;

use super::db::{Columns, Result, Session};

#[derive(Clone, Debug)]
struct Seat {
    owner: Option<i64>,
    /// The live replicas whose files hold the operator.
    able: Vec<i64>,
}

/// The owner that each operator should have. Pure.
fn balance(seats: &[Seat]) -> Vec<Option<i64>> {
    let mut owners: Vec<Option<i64>> = seats
        .iter()
        .map(|seat| seat.owner.filter(|id| seat.able.contains(id)))
        .collect();
    let mut loads: BTreeMap<i64, usize> = BTreeMap::new();
    owners
        .iter()
        .flatten()
        .for_each(|id| *loads.entry(*id).or_default() += 1);
    // Orphans are placed first, which often leaves nothing else to move.
    let mut order: Vec<usize> = (0..seats.len()).collect();
    order.sort_by_key(|index| (owners[*index].is_some(), seats[*index].able.len()));
    let mut has_moved = true;
    while std::mem::take(&mut has_moved) {
        for &index in &order {
            let load = |id: &i64| loads.get(id).copied().unwrap_or_default();
            let Some(&lightest) = seats[index].able.iter().min_by_key(|id| load(id)) else {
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

/// Riders who were told that an unwatched feed is down hear that it is back after a good poll, not when it gets an owner.
const STILL_FAILING: &str = "
    UPDATE operators SET failing_since = now(), health = (health::jsonb || jsonb_build_object('failing_since', now()))::json
    WHERE id = ANY($1) AND replica IS NULL AND failing_since IS NULL AND epoch > 0
    AND 'feed:' || id IN (SELECT incident FROM threads WHERE NOT done AND starts_with(incident, 'feed:'))";

/// The caller holds the cluster's lock. A former owner is fenced at once, and learns of it at its next beat.
pub(super) async fn rebalance(session: &mut Session) -> Result<()> {
    let sql = "
        SELECT o.id, o.replica, ARRAY(SELECT r.id FROM declarations d JOIN replicas r USING (config)
                                      WHERE (d.kind, d.key) = ('operator', o.id) ORDER BY r.id) AS able
        FROM operators o ORDER BY o.id";
    let rows = session.rows(sql, &[]).await?;
    let seats: Vec<Seat> = rows
        .iter()
        .map(|row| {
            Ok(Seat {
                owner: row.value("replica")?,
                able: row.value("able")?,
            })
        })
        .collect::<Result<_>>()?;
    let (mut ids, mut owners) = (Vec::<String>::new(), Vec::new());
    for ((row, seat), owner) in rows.iter().zip(&seats).zip(balance(&seats)) {
        if owner != seat.owner {
            ids.push(row.value("id")?);
            owners.push(owner.unwrap_or_default());
        }
    }
    if ids.is_empty() {
        return Ok(());
    }
    session.rows(STILL_FAILING, &[&ids]).await?;
    // Its riders may be owed word that nobody polls it any more.
    let sql = "WITH moved AS (
                   UPDATE operators o SET replica = nullif(new.owner, 0), epoch = epoch + 1,
                       unannounced = CASE WHEN new.owner = 0 THEN '{*}' ELSE unannounced END
                   FROM unnest($1, $2) AS new (id, owner) WHERE o.id = new.id)
               UPDATE replicas SET roster = roster + 1";
    session.rows(sql, &[&ids, &owners]).await.map(drop)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(linewatch_core::fixtures::seeded(200))]

        #[test]
        fn like_replicas_end_within_one_of_each_other_and_stay_put(
            replicas in 1..6i64,
            owners in prop::collection::vec(prop::option::of(1..8i64), 0..40),
        ) {
            let seated = |owners: &[Option<i64>]| -> Vec<Seat> {
                owners.iter().map(|owner| Seat { owner: *owner, able: (1..=replicas).collect() }).collect()
            };
            let balanced = balance(&seated(&owners));
            let loads: Vec<usize> = (1..=replicas).map(|id| balanced.iter().filter(|o| **o == Some(id)).count()).collect();
            prop_assert_eq!(loads.iter().sum::<usize>(), owners.len());
            prop_assert!(loads.iter().max().unwrap() - loads.iter().min().unwrap() <= 1);
            prop_assert_eq!(&balance(&seated(&balanced)), &balanced);
        }
    }

    #[test]
    fn an_operator_goes_only_to_a_replica_whose_file_holds_it() {
        let seat = |owner, able: &[i64]| Seat {
            owner,
            able: able.to_vec(),
        };
        assert_eq!(
            balance(&[seat(Some(1), &[2]), seat(None, &[2]), seat(Some(1), &[])]),
            [Some(2), Some(2), None]
        );
    }
}
