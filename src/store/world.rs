//! Operators with their timetables and open incidents. Only what has changed is read again.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use linewatch_actors::ports::Timetables;
use linewatch_core::commute::{OperatorView, World};
use linewatch_core::incident::Incident;
use linewatch_core::transit::Network;
use tokio_postgres::Row;

use super::cache::CachedOperator;
use super::db::{Columns, Db, Result, text};

/// A feed that no replica polls is as silent as one that fails, from its first missed poll on.
const OPERATORS: &str = "
    SELECT id, name, timezone, version, has_timetable, replica IS NULL AS is_unwatched,
           trip_feeds > 0 AS has_trip_feed, has_agencies,
           EXISTS (SELECT FROM feeds WHERE (operator, id) = (o.id, -1)) AS has_no_alerts,
           erased_at_version, timetable_error IS NOT NULL AS has_timetable_error,
           CASE WHEN has_timetable THEN network END AS network, timetable_failing_since,
           CASE WHEN has_timetable AND network IS NOT NULL THEN '{}' ELSE seen_routes END
               AS seen_routes,
           (SELECT min(coalesce(failing_since, CASE WHEN o.replica IS NULL THEN next_poll END))
            FROM feeds WHERE operator = o.id) AS failing_since,
           (SELECT min(frozen_since) FROM feeds WHERE operator = o.id) AS frozen_since,
           EXISTS (SELECT FROM feeds WHERE operator = o.id AND id <> -1
                   AND (health IS NULL OR next_poll < now() - interval '2 minutes'))
               OR EXISTS (SELECT FROM replicas WHERE id = o.replica AND write_error IS NOT NULL)
               AS awaits_poll
    FROM operators o
    WHERE id = ANY($1 || ARRAY(
        SELECT operator::text FROM feeds JOIN operators own ON own.id = operator
        WHERE $2 AND ('operator', operator) IN (TABLE declared) AND (
            failing_since IS NOT NULL OR frozen_since IS NOT NULL
            OR (own.has_timetable AND own.timetable_failing_since IS NOT NULL)
            OR (own.has_timetable AND own.network IN (
                SELECT digest FROM networks
                WHERE last_day <= current_date + 1 OR first_day >= current_date - 1)))))";

/// A known version of -1 asks for all that are open. One that has ended comes with no body.
const CHANGED_INCIDENTS: &str = "
    SELECT i.operator AS owner, id, CASE WHEN ended_at IS NULL THEN body END AS body
    FROM unnest($1, $2) AS known (operator, version) JOIN incidents i USING (operator)
    WHERE i.version > known.version
      AND (known.version >= 0 OR (gone_at IS NULL AND ended_at IS NULL))";

/// Few, since all their rows are in memory together.
const WHOLE_FEEDS_AT_ONCE: usize = 4;

static NO_TIMETABLE: LazyLock<Arc<Network>> = LazyLock::new(Arc::default);

type Loaded = HashMap<String, CachedOperator>;

impl Db {
    pub async fn load_world(&self, operators: Vec<String>) -> Result<World> {
        self.load_operators(operators, false).await
    }

    /// `also_failing` adds every operator whose feed or timetable fails or may have lapsed, for
    /// admins.
    pub(super) async fn load_operators(
        &self,
        operators: Vec<String>,
        also_failing: bool,
    ) -> Result<World> {
        let mut loaded = Loaded::new();
        let mut unread = Vec::new();
        let mut behind = Vec::new();
        for row in self.rows(OPERATORS, &[&operators, &also_failing]).await? {
            let id: String = row.value("id")?;
            let version = Some(row.value("version")?);
            // A version from the future means that the database was restored from a backup.
            // And no row tells of an erased incident, so all are then read again.
            let erased_at: Option<i64> = row.value("erased_at_version")?;
            let cached = self
                .cache
                .operator(&id)
                .filter(|cached| (erased_at..=version).contains(&cached.version));
            let mut cached = cached.unwrap_or_default();
            self.refresh_details(&mut cached.view, &row).await?;
            if cached.version != version {
                let seen_routes: Vec<String> = row.value("seen_routes")?;
                if seen_routes
                    .iter()
                    .any(|id| !cached.view.seen_routes.contains(id))
                {
                    let ids = seen_routes.iter().map(String::as_str);
                    Arc::make_mut(&mut cached.view).note_routes(ids);
                }
                let stale = if cached.view.incidents.is_empty() {
                    &mut unread
                } else {
                    &mut behind
                };
                stale.push((id.clone(), cached.version.unwrap_or(-1)));
            }
            loaded.insert(id, CachedOperator { version, ..cached });
        }
        for stale in unread.chunks(WHOLE_FEEDS_AT_ONCE) {
            self.catch_up(stale, &mut loaded).await?;
        }
        if !behind.is_empty() {
            self.catch_up(&behind, &mut loaded).await?;
        }
        self.cache.put_operators(loaded.clone());
        Ok(loaded
            .into_iter()
            .map(|(id, cached)| (id, cached.view))
            .collect())
    }

    /// `stale` holds operators, each with the version at which its incidents were read.
    async fn catch_up(&self, stale: &[(String, i64)], loaded: &mut Loaded) -> Result<()> {
        let (operators, versions): (Vec<String>, Vec<i64>) = stale.iter().cloned().unzip();
        for row in self
            .rows(CHANGED_INCIDENTS, &[&operators, &versions])
            .await?
        {
            let Some(cached) = loaded.get_mut(text(&row, "owner")?) else {
                continue;
            };
            let view = Arc::make_mut(&mut cached.view);
            let id = row.value("id")?;
            let Some(open) = self.read::<Incident>(&row).await? else {
                view.incidents.remove(&id);
                continue;
            };
            view.note_routes(open.named_routes());
            view.incidents.insert(id, open.shared());
        }
        Ok(())
    }

    /// Everything but the incidents. Changing a view copies it, so one that is right is left alone.
    async fn refresh_details(&self, view: &mut Arc<OperatorView>, row: &Row) -> Result<()> {
        let id: String = row.value("id")?;
        let network = match row.value::<Option<String>>("network")? {
            Some(digest) => self.network(&id, &digest).await?,
            None => None,
        };
        let awaits_network = row.value::<bool>("has_timetable")? && network.is_none();
        let network = network.unwrap_or_else(|| NO_TIMETABLE.clone());
        let configured_zone = row
            .value::<Option<String>>("timezone")?
            .and_then(|it| it.parse().ok());
        let zone = configured_zone.or_else(|| network.zone());
        let fresh = OperatorView {
            id,
            name: row.value("name")?,
            lacks_zone: zone.is_none(),
            zone: zone.unwrap_or_default(),
            network,
            awaits_network,
            timetable_failing_since: row.value("timetable_failing_since")?,
            has_timetable_error: row.value("has_timetable_error")?,
            has_trip_feed: row.value("has_trip_feed")?,
            has_no_alerts: row.value("has_no_alerts")?,
            has_agencies: row.value("has_agencies")?,
            seen_routes: view.seen_routes.clone(),
            failing_since: row.value("failing_since")?,
            frozen_since: row.value("frozen_since")?,
            is_unwatched: row.value("is_unwatched")?,
            awaits_poll: row.value("awaits_poll")?,
            way_finder: Default::default(),
            incidents: Default::default(),
        };
        let is_same = Arc::ptr_eq(&view.network, &fresh.network)
            && view.name == fresh.name
            && view.zone == fresh.zone
            && view.lacks_zone == fresh.lacks_zone
            && view.awaits_network == fresh.awaits_network
            && view.timetable_failing_since == fresh.timetable_failing_since
            && view.has_timetable_error == fresh.has_timetable_error
            && view.has_trip_feed == fresh.has_trip_feed
            && view.has_no_alerts == fresh.has_no_alerts
            && view.has_agencies == fresh.has_agencies
            && view.failing_since == fresh.failing_since
            && view.frozen_since == fresh.frozen_since
            && view.is_unwatched == fresh.is_unwatched
            && view.awaits_poll == fresh.awaits_poll;
        if !is_same {
            *view = Arc::new(OperatorView {
                incidents: view.incidents.clone(),
                ..fresh
            });
        }
        Ok(())
    }
}
