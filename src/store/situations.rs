//! Loads what a plan is made from.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use linewatch_core::commute::{Destination, Subscription, Thread, World};
use linewatch_core::incident::Incident;
use tokio_postgres::Row;

use super::db::{Columns, Result};
use super::world::WorldCache;
use super::{Db, StoreError};

impl Db {
    /// Fills in the destinations' subscriptions, threads and mutes, and returns the operators that they concern.
    /// A thread that a destination already has is newer than the stored one. One that cannot be read spoils no other.
    pub(super) async fn load_situations(
        &self,
        destinations: Vec<&mut Destination>,
        with_doubts: Vec<String>,
        cache: &WorldCache,
        unreadable: &mut HashMap<String, StoreError>,
    ) -> Result<World> {
        let has_admin = destinations.iter().any(|destination| destination.admin);
        let mut by_id: HashMap<String, &mut Destination> = destinations
            .into_iter()
            .map(|d| (d.id.clone(), d))
            .collect();
        let ids: Vec<String> = by_id.keys().cloned().collect();

        let sql = "
            SELECT destination, 'subscription' AS part, id, spec AS body, interest
            FROM active_subscriptions WHERE destination = ANY($1)
            UNION ALL SELECT destination, 'thread', incident, body, NULL FROM threads WHERE destination = ANY($1) AND NOT done
            -- A doubt can be cast while the owner is still at work, who then marks the thread done.
            UNION ALL SELECT destination, 'thread', incident, body, NULL
            FROM destinations d JOIN threads ON destination = d.id AND incident = ANY(doubted)
            WHERE d.id = ANY($2) AND done
            UNION ALL SELECT destination, 'mute', incident, NULL, NULL FROM mutes WHERE destination = ANY($1)
            UNION ALL SELECT unnest($1), 'mute', incident, NULL, NULL FROM suppressions";
        let mut operators = BTreeSet::new();
        for row in self.rows(sql, &[&ids, &with_doubts]).await? {
            add_part(&row, &mut by_id, unreadable)?;
        }
        for destination in by_id.values() {
            operators.extend(
                destination
                    .subscriptions
                    .iter()
                    .map(|each| each.spec.operator.clone()),
            );
            operators.extend(
                destination
                    .threads
                    .values()
                    .map(|thread| thread.operator.clone()),
            );
        }
        let mut world = self
            .load_world(operators.into_iter().collect(), has_admin, cache)
            .await?;

        let open = world
            .values()
            .flat_map(|operator| operator.incidents.values());
        let reopened: Vec<&str> = open
            .filter(|incident| incident.reopened)
            .map(|incident| incident.id.as_str())
            .collect();
        if !reopened.is_empty() {
            let sql = "SELECT destination, 'thread' AS part, incident AS id, body FROM threads
                       WHERE destination = ANY($1) AND incident = ANY($2) AND done";
            for row in self.rows(sql, &[&ids, &reopened]).await? {
                add_part(&row, &mut by_id, unreadable)?;
            }
        }
        self.add_ended_incidents(
            &mut world,
            by_id.values().flat_map(|each| each.threads.values()),
        )
        .await?;
        Ok(world)
    }

    async fn add_ended_incidents(
        &self,
        world: &mut World,
        threads: impl Iterator<Item = &Thread>,
    ) -> Result<()> {
        let is_loaded = |t: &Thread| {
            world
                .get(&t.operator)
                .is_some_and(|view| view.incidents.contains_key(&t.incident))
        };
        let missing: BTreeSet<&str> = threads
            .filter(|thread| !is_loaded(thread))
            .map(|t| t.incident.as_str())
            .collect();
        if missing.is_empty() {
            return Ok(());
        }
        // One that has reopened meanwhile is left for the next plan, which will have all of its threads.
        let sql = "SELECT body FROM incidents WHERE id = ANY($1) AND ended_at IS NOT NULL";
        for row in self.rows(sql, &[&Vec::from_iter(missing)]).await? {
            let incident: Arc<Incident> = row.json("body")?;
            if let Some(view) = world.get_mut(&incident.operator) {
                Arc::make_mut(view)
                    .incidents
                    .insert(incident.id.clone(), incident);
            }
        }
        Ok(())
    }
}

fn add_part(
    row: &Row,
    destinations: &mut HashMap<String, &mut Destination>,
    unreadable: &mut HashMap<String, StoreError>,
) -> Result<()> {
    let Some(destination) = destinations.get_mut(row.try_get::<_, &str>("destination")?) else {
        return Ok(());
    };
    let id: String = row.value("id")?;
    let added = match row.try_get("part")? {
        "subscription" => {
            destination
                .interests
                .insert(id.clone(), row.value("interest")?);
            row.json("body")
                .map(|spec| destination.subscriptions.push(Subscription { id, spec }))
        }
        "thread" => row.json("body").map(|thread| {
            destination.threads.entry(id).or_insert(thread);
        }),
        _ => {
            destination.muted.insert(id);
            Ok(())
        }
    };
    unreadable.extend(added.err().map(|error| (destination.id.clone(), error)));
    Ok(())
}
