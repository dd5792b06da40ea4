//! Loads what a plan is made from.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use linewatch_core::commute::{Destination, Thread, World};
use tokio_postgres::Row;

use super::db::{Columns, Db, Result, text};
use super::shared_recipients::LINKED_PARTS;
use super::unreadable::INCIDENT;

const FINISHED_THREADS: &str = "
    SELECT 'thread' AS part, destination AS owner, incident AS id, body FROM threads
    WHERE destination = ANY($1) AND incident = ANY($2) AND done";

type ById<'a> = HashMap<String, &'a mut Destination>;

impl Db {
    /// Fills in the destinations' subscriptions, threads and mutes, and returns the operators that
    /// they concern. A thread that a destination already has is newer than the stored one.
    pub async fn load_situations(
        &self,
        destinations: Vec<&mut Destination>,
        with_doubts: Vec<String>,
    ) -> Result<World> {
        let has_admin = destinations.iter().any(|destination| destination.admin);
        let mut by_id: ById = destinations
            .into_iter()
            .map(|it| (it.id.clone(), it))
            .collect();
        let ids: Vec<String> = by_id.keys().cloned().collect();
        let mut linked = BTreeSet::new();
        let parts = "SELECT * FROM situation_parts($1, $2)";
        for row in self.rows(parts, &[&ids, &with_doubts]).await? {
            if text(&row, "part")? == "link" {
                linked.insert(row.value("owner")?);
            } else {
                self.add_part(&row, &mut by_id).await?;
            }
        }
        if !linked.is_empty() {
            self.reload_linked(linked, &mut by_id).await?;
        }

        if has_admin {
            let held = Vec::from_iter(self.holds().await?.into_iter().map(|it| it.held));
            for admin in by_id.values_mut().filter(|it| it.admin) {
                admin.held_accounts.clone_from(&held);
            }
        }

        let mut operators = BTreeSet::new();
        for destination in by_id.values() {
            let subscriptions = destination.subscriptions.iter();
            operators.extend(subscriptions.flat_map(|each| each.spec.operators().cloned()));
            operators.extend(
                destination
                    .threads
                    .values()
                    .map(|thread| thread.operator.clone()),
            );
        }
        let mut world = self
            .load_operators(Vec::from_iter(operators), has_admin)
            .await?;

        let open = world
            .values()
            .flat_map(|operator| operator.incidents.values());
        let reopened: Vec<&str> = open
            .filter(|incident| incident.reopened)
            .map(|incident| incident.id.as_str())
            .collect();
        if !reopened.is_empty() {
            for row in self.rows(FINISHED_THREADS, &[&ids, &reopened]).await? {
                self.add_part(&row, &mut by_id).await?;
            }
        }
        let threads = by_id.values().flat_map(|each| each.threads.values());
        self.add_ended_incidents(&mut world, threads).await?;
        self.add_rides(by_id.into_values().collect(), &world)
            .await?;
        Ok(world)
    }

    /// An alias, a destination that has one, and one that sends for others do not serve just the
    /// subscriptions that name them.
    async fn reload_linked(&self, ids: BTreeSet<String>, by_id: &mut ById<'_>) -> Result<()> {
        for id in &ids {
            if let Some(destination) = by_id.get_mut(id) {
                destination.subscriptions.clear();
                destination.interests.clear();
            }
        }
        for row in self.rows(LINKED_PARTS, &[&Vec::from_iter(ids)]).await? {
            self.add_part(&row, by_id).await?;
        }
        Ok(())
    }

    async fn add_part(&self, row: &Row, destinations: &mut ById<'_>) -> Result<()> {
        let Some(destination) = destinations.get_mut(text(row, "owner")?) else {
            return Ok(());
        };
        let id: String = row.value("id")?;
        match text(row, "part")? {
            "subscription" => {
                destination
                    .subscriptions
                    .extend(self.read_subscription(row).await?);
                destination.interests.insert(id, row.value("interest")?);
            }
            "thread" => {
                if let Some(thread) = self.read(row).await? {
                    destination.threads.entry(id).or_insert(thread);
                }
            }
            _ => drop(destination.muted.insert(id)),
        }
        Ok(())
    }

    /// The world holds only open incidents, but an unfinished thread may be owed an all-clear.
    async fn add_ended_incidents(
        &self,
        world: &mut World,
        threads: impl Iterator<Item = &Thread>,
    ) -> Result<()> {
        let is_loaded = |thread: &Thread| {
            let operator = world.get(&thread.operator);
            operator.is_some_and(|view| view.incidents.contains_key(&thread.incident))
        };
        let missing: BTreeSet<&str> = threads
            .filter(|thread| !is_loaded(thread))
            .map(|thread| thread.incident.as_str())
            .collect();
        if missing.is_empty() {
            return Ok(());
        }
        // One that has reopened meanwhile is left for the next plan, which will have all its
        // threads.
        let sql =
            format!("SELECT {INCIDENT} FROM incidents WHERE id = ANY($1) AND ended_at IS NOT NULL");
        let rows = self.rows(&sql, &[&Vec::from_iter(missing)]).await?;
        for incident in self.read_incidents(rows).await? {
            if let Some(view) = world.get_mut(&incident.operator) {
                Arc::make_mut(view)
                    .incidents
                    .insert(incident.id.clone(), incident);
            }
        }
        Ok(())
    }
}
