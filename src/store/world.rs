//! Operators with their names and open incidents, cached so that a reader fetches only what has changed.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use jiff::Timestamp;
use linewatch_core::commute::{OperatorView, World};
use tokio_postgres::Row;

use super::Db;
use super::db::{Columns, Result};

#[derive(Default)]
pub struct WorldCache(Mutex<HashMap<String, Cached>>);

#[derive(Clone, Default)]
struct Cached {
    /// The operator's version that the incidents are of.
    version: Option<i64>,
    network_fetched_at: Option<Timestamp>,
    view: Arc<OperatorView>,
}

impl WorldCache {
    fn lock(&self) -> MutexGuard<'_, HashMap<String, Cached>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A feed that no replica polls is as silent as one that fails, from its first missed poll on.
const OPERATORS: &str = "
    SELECT id, name, timezone, version, has_gtfs, replica IS NULL AS is_unwatched,
           coalesce(failing_since, CASE WHEN replica IS NULL THEN (health->>'next_poll')::timestamptz END) AS failing_since,
           (SELECT fetched_at FROM networks WHERE operator = id AND has_gtfs) AS network_fetched_at
    FROM operators
    WHERE id = ANY($1) OR ($2 AND failing_since IS NOT NULL AND id IN (SELECT key FROM declared WHERE kind = 'operator'))";

/// Their rows are all in memory together, as text.
const WHOLE_FEEDS_AT_ONCE: usize = 4;

/// A known version of -1 asks for all that are open.
const CHANGED_INCIDENTS: &str = "
    SELECT i.operator, id, CASE WHEN ended_at IS NULL THEN body ELSE 'null' END AS body
    FROM unnest($1, $2) AS known (operator, version) JOIN incidents i USING (operator)
    WHERE i.version > known.version AND (known.version >= 0 OR (gone_at IS NULL AND ended_at IS NULL))";

impl Db {
    pub async fn load_world(
        &self,
        operators: Vec<String>,
        also_failing: bool,
        cache: &WorldCache,
    ) -> Result<World> {
        let mut loaded = HashMap::new();
        let (mut unread, mut behind) = (Vec::new(), Vec::new());
        for row in self.rows(OPERATORS, &[&operators, &also_failing]).await? {
            let (id, version): (String, Option<i64>) = (row.value("id")?, row.value("version")?);
            // A version from the future means that the database was restored from a backup.
            let mut cached = cache
                .lock()
                .get(&id)
                .filter(|cached| cached.version <= version)
                .cloned()
                .unwrap_or_default();
            self.refresh_details(&mut cached, &row).await?;
            if cached.version != version {
                let stale = if cached.view.incidents.is_empty() {
                    &mut unread
                } else {
                    &mut behind
                };
                stale.push((id.clone(), cached.version.unwrap_or(-1)));
            }
            loaded.insert(id, Cached { version, ..cached });
        }

        for stale in unread
            .chunks(WHOLE_FEEDS_AT_ONCE)
            .chain(behind.chunks(usize::MAX))
        {
            self.catch_up(stale, &mut loaded).await?;
        }
        cache.lock().extend(loaded.clone());
        Ok(loaded
            .into_iter()
            .map(|(id, cached)| (id, cached.view))
            .collect())
    }

    /// `stale` holds operators, each with the version that its incidents are of.
    async fn catch_up(
        &self,
        stale: &[(String, i64)],
        loaded: &mut HashMap<String, Cached>,
    ) -> Result<()> {
        let (operators, versions): (Vec<String>, Vec<i64>) = stale.iter().cloned().unzip();
        for row in self
            .rows(CHANGED_INCIDENTS, &[&operators, &versions])
            .await?
        {
            let Some(cached) = loaded.get_mut(&row.value::<String>("operator")?) else {
                continue;
            };
            let (incidents, id) = (
                &mut Arc::make_mut(&mut cached.view).incidents,
                row.value("id")?,
            );
            match row.json("body")? {
                Some(open) => incidents.insert(id, open),
                None => incidents.remove(&id),
            };
        }
        Ok(())
    }

    /// Everything but the incidents.
    async fn refresh_details(&self, cached: &mut Cached, row: &Row) -> Result<()> {
        let (id, name): (String, String) = (row.value("id")?, row.value("name")?);
        let fetched_at: Option<Timestamp> = row.value("network_fetched_at")?;
        if cached.network_fetched_at != fetched_at {
            let stored = if fetched_at.is_some() {
                self.load_network(&id).await?
            } else {
                None
            };
            Arc::make_mut(&mut cached.view).network =
                stored.map(|stored| stored.network).unwrap_or_default();
            cached.network_fetched_at = fetched_at;
        }
        let configured = row
            .value::<Option<String>>("timezone")?
            .and_then(|name| name.parse().ok());
        let zone = configured
            .or_else(|| cached.view.network.zone())
            .unwrap_or_default();
        let is_unwatched = row.value("is_unwatched")?;
        if cached.view.is_unwatched != is_unwatched {
            Arc::make_mut(&mut cached.view).is_unwatched = is_unwatched;
        }
        let details = (
            id,
            name,
            zone,
            row.value("failing_since")?,
            row.value::<bool>("has_gtfs")? && fetched_at.is_none(),
        );
        let view = &cached.view;
        if (
            view.id.clone(),
            view.name.clone(),
            view.zone.clone(),
            view.failing_since,
            view.awaits_network,
        ) != details
        {
            let view = Arc::make_mut(&mut cached.view);
            (
                view.id,
                view.name,
                view.zone,
                view.failing_since,
                view.awaits_network,
            ) = details;
        }
        Ok(())
    }
}
