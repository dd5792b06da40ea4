//! Loads what a plan is made from.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Db;
use super::db::{Columns, Result};
use crate::commute::{Destination, OperatorView, Subscription, Thread, World};
use crate::incident::Incident;

/// Each operator's open incidents, as of a version, so that a plan fetches only what has changed.
#[derive(Default)]
pub struct WorldCache(Mutex<HashMap<String, (i64, Arc<OperatorView>)>>);

impl WorldCache {
    fn lock(&self) -> MutexGuard<'_, HashMap<String, (i64, Arc<OperatorView>)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

const NOTHING_CACHED: i64 = -1;

impl Db {
    /// Fills in the destinations' subscriptions, threads and mutes, and returns the operators that they concern.
    pub(super) async fn load_situations(
        &self,
        destinations: Vec<&mut Destination>,
        cache: &WorldCache,
    ) -> Result<World> {
        let has_admin = destinations.iter().any(|destination| destination.admin);
        let mut by_id: HashMap<String, &mut Destination> =
            destinations.into_iter().map(|d| (d.id.clone(), d)).collect();
        let ids: Vec<String> = by_id.keys().cloned().collect();

        let sql = "
            SELECT destination, 'subscription' AS part, id, spec AS body FROM active_subscriptions WHERE destination = ANY($1)
            UNION ALL SELECT destination, 'thread', incident, body FROM threads WHERE destination = ANY($1) AND NOT done
            UNION ALL SELECT destination, 'mute', incident, NULL FROM mutes WHERE destination = ANY($1)";
        let mut operators = BTreeSet::new();
        for row in self.rows(sql, &[&ids]).await? {
            let Some(destination) = by_id.get_mut(&row.value::<String>("destination")?) else { continue };
            let id: String = row.value("id")?;
            match row.value::<String>("part")?.as_str() {
                "subscription" => destination.subscriptions.push(Subscription { id, spec: row.json("body")? }),
                "thread" => drop(destination.threads.insert(id, row.json("body")?)),
                _ => drop(destination.muted.insert(id)),
            }
        }
        for destination in by_id.values() {
            operators.extend(destination.subscriptions.iter().map(|each| each.spec.operator.clone()));
            operators.extend(destination.threads.values().map(|thread| thread.operator.clone()));
        }
        let mut world = self.load_world(operators.into_iter().collect(), has_admin, cache).await?;

        let open = world.values().flat_map(|operator| operator.incidents.values());
        let reopened: Vec<&str> =
            open.filter(|incident| incident.reopened).map(|incident| incident.id.as_str()).collect();
        if !reopened.is_empty() {
            let sql =
                "SELECT destination, body FROM threads WHERE destination = ANY($1) AND incident = ANY($2) AND done";
            for row in self.rows(sql, &[&ids, &reopened]).await? {
                let thread: Thread = row.json("body")?;
                if let Some(destination) = by_id.get_mut(&row.value::<String>("destination")?) {
                    destination.threads.insert(thread.incident.clone(), thread);
                }
            }
        }
        self.add_ended_incidents(&mut world, by_id.values().flat_map(|each| each.threads.values())).await?;
        Ok(world)
    }

    async fn add_ended_incidents(&self, world: &mut World, threads: impl Iterator<Item = &Thread>) -> Result<()> {
        let is_loaded =
            |t: &Thread| world.get(&t.operator).is_some_and(|view| view.incidents.contains_key(&t.incident));
        let missing: BTreeSet<&str> =
            threads.filter(|thread| !is_loaded(thread)).map(|t| t.incident.as_str()).collect();
        if missing.is_empty() {
            return Ok(());
        }
        // One that has reopened meanwhile is left for the next plan, which will have all of its threads.
        let sql = "SELECT body FROM incidents WHERE id = ANY($1) AND ended_at IS NOT NULL";
        for row in self.rows(sql, &[&Vec::from_iter(missing)]).await? {
            let incident: Arc<Incident> = row.json("body")?;
            if let Some(view) = world.get_mut(&incident.operator) {
                Arc::make_mut(view).incidents.insert(incident.id.clone(), incident);
            }
        }
        Ok(())
    }

    /// The operators with their open incidents.
    pub(super) async fn load_world(
        &self,
        operators: Vec<String>,
        also_failing: bool,
        cache: &WorldCache,
    ) -> Result<World> {
        let sql = "
            SELECT id, name, timezone, version, failing_since FROM operators
            WHERE id = ANY($1) OR ($2 AND failing_since IS NOT NULL AND id IN (SELECT key FROM declared WHERE kind = 'operator'))";
        let mut views = HashMap::new();
        let (mut stale, mut stale_versions) = (Vec::new(), Vec::new());
        for row in self.rows(sql, &[&operators, &also_failing]).await? {
            let (id, version): (String, i64) = (row.value("id")?, row.value("version")?);
            // A version from the future means that the database was restored from a backup.
            let cached = cache.lock().get(&id).filter(|(known, _)| *known <= version).cloned();
            let (known, mut view) = cached.unwrap_or((NOTHING_CACHED, Arc::default()));
            let zone = row.value::<Option<String>>("timezone")?.and_then(|name| name.parse().ok()).unwrap_or_default();
            let (name, failing_since) = (row.value("name")?, row.value("failing_since")?);
            if (&view.id, &view.name, &view.zone, view.failing_since) != (&id, &name, &zone, failing_since) {
                view =
                    Arc::new(OperatorView { id: id.clone(), name, zone, failing_since, ..Arc::unwrap_or_clone(view) });
            }
            if known != version {
                stale.push(id.clone());
                stale_versions.push(known);
            }
            views.insert(id, (version, view));
        }

        let sql = "
            SELECT i.operator, id, CASE WHEN ended_at IS NULL THEN body ELSE 'null' END AS body
            FROM unnest($1, $2) AS known (operator, version) JOIN incidents i USING (operator)
            WHERE i.version > known.version AND (known.version >= 0 OR ended_at IS NULL)";
        let changed = if stale.is_empty() { Vec::new() } else { self.rows(sql, &[&stale, &stale_versions]).await? };
        for row in changed {
            let Some((_, view)) = views.get_mut(&row.value::<String>("operator")?) else { continue };
            let (incidents, id) = (&mut Arc::make_mut(view).incidents, row.value("id")?);
            match row.json("body")? {
                Some(open) => incidents.insert(id, open),
                None => incidents.remove(&id),
            };
        }
        cache.lock().extend(views.clone());
        Ok(views.into_iter().map(|(id, (_, view))| (id, view)).collect())
    }
}
