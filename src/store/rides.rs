//! The subscriptions whose trains an operator's owner judges, and the news that it stores.

use std::collections::{BTreeSet, HashMap};

use async_trait::async_trait;
use jiff::Timestamp;
use linewatch_actors::ports::{Agenda, Lease, Roster, StoreError, TripReport, Trips};
use linewatch_core::commute::trains::Follower;
use linewatch_core::commute::{Destination, RideNews, World};
use linewatch_core::live::LiveByOperator;
use tokio_postgres::types::Json;

use super::db::{Columns, Db, Result, text};
use super::records;
use super::unreadable::read_or_start_afresh;
use crate::config::DestinationKind;

const CHUNK: usize = 2000;

/// The active subscriptions `s` that start with the operator `$1`, and have a trip feed on some leg.
const FOLLOWERS: &str = "
    s.operator = $1
    AND (s.origin <> 'file' OR ('subscription', s.content_key) IN (TABLE declared))
    AND ((SELECT trip_feeds > 0 FROM operators WHERE id = $1)
         OR s.other_operators && ARRAY(SELECT id FROM operators WHERE trip_feeds > 0))";

/// Destinations are locked before their subscriptions, as everywhere. An alias sends for the
/// subscriptions of the destination that it stands for.
const MARK_DUE: &str = "
    WITH own AS MATERIALIZED (SELECT destination FROM subscriptions WHERE id = ANY($1)),
    locked AS MATERIALIZED (
        SELECT id FROM destinations
        WHERE id = ANY(ARRAY(
            TABLE own UNION SELECT id FROM destinations
            WHERE alias_of IS NOT NULL AND alias_of IN (TABLE own)))
        ORDER BY id FOR NO KEY UPDATE)
    UPDATE destinations SET due_at = least(due_at, greatest($2, not_before)), priority = 0
    WHERE id = ANY(ARRAY(TABLE locked))";

const SAVE: &str = "
    INSERT INTO rides
    SELECT s.id, new.key, $4, new.body
    FROM unnest($1, $2, $3) AS new (id, key, body) JOIN subscriptions s ON s.id = new.id
    ON CONFLICT (subscription, key) DO UPDATE SET at = excluded.at, body = excluded.body";

#[async_trait(?Send)]
impl Trips for Db {
    async fn agenda(&self, lease: &Lease, known: Option<i64>, now: Timestamp) -> Result<Agenda> {
        // A row's `xmin` changes with every write to it.
        let sql = format!(
            "SELECT EXISTS (SELECT FROM trip_demand WHERE operator = $1 AND until > $2) AS is_asked,
                    (SELECT coalesce(sum(hashtext(s.id || s.xmin::text)), 0)
                     FROM subscriptions s WHERE {FOLLOWERS}) AS fingerprint"
        );
        let row = self.row(&sql, &[&lease.operator, &now]).await?;
        let fingerprint = row.value("fingerprint")?;
        let mut roster = None;
        if known != Some(fingerprint) {
            roster = Some(self.roster(&lease.operator, fingerprint).await?);
        }
        Ok(Agenda {
            is_asked_for: row.value("is_asked")?,
            roster,
        })
    }

    async fn world(&self, operators: &BTreeSet<String>) -> Result<World> {
        self.load_world(operators.iter().cloned().collect()).await
    }

    async fn live_times(&self, operators: &BTreeSet<String>) -> Result<LiveByOperator> {
        self.stored_live_times(operators).await
    }

    async fn ask_for(&self, operators: &BTreeSet<String>, until: Timestamp) -> Result<()> {
        self.ask_for_trips(operators, until).await.map(drop)
    }

    async fn waits(&self, operator: &str) -> Result<Vec<(usize, Timestamp)>> {
        self.trip_waits(operator).await
    }

    async fn publish(&self, lease: &Lease, report: &TripReport) -> Result<()> {
        self.publish_trips(lease, report).await
    }

    async fn save_rides(&self, lease: &Lease, news: &[RideNews], now: Timestamp) -> Result<()> {
        for chunk in news.chunks(CHUNK) {
            let ids = Vec::from_iter(chunk.iter().map(|it| it.subscription.as_str()));
            let keys = Vec::from_iter(chunk.iter().map(|it| it.key.as_str()));
            let bodies = Vec::from_iter(chunk.iter().map(|it| Some(Json(records::wrap(it)))));
            let mut session = self.begin().await?;
            let fence = "SELECT FROM operators WHERE id = $1 AND epoch = $2 FOR SHARE";
            if session
                .rows(fence, &[&lease.operator, &lease.epoch])
                .await?
                .is_empty()
            {
                return Err(StoreError::Fenced);
            }
            session.execute(MARK_DUE, &[&ids, &now]).await?;
            session.execute(SAVE, &[&ids, &keys, &bodies, &now]).await?;
            session.commit().await?;
        }
        Ok(())
    }
}

impl Db {
    /// `fingerprint` was read before the rows are, so a change in between is seen the next time.
    async fn roster(&self, operator: &str, fingerprint: i64) -> Result<Roster> {
        let sql = format!(
            "SELECT destination AS owner, s.id, body, resolved, kind
             FROM subscriptions s JOIN destinations d ON d.id = destination WHERE {FOLLOWERS}"
        );
        let mut followers = Vec::new();
        for row in self.rows(&sql, &[&operator]).await? {
            let audience = DestinationKind::audience_of(text(&row, "kind")?);
            let subscription = self.read_subscription(&row).await?;
            followers.extend(subscription.map(|subscription| Follower {
                subscription,
                audience,
            }));
        }
        let ids = followers.iter().map(|it| it.subscription.id.as_str());
        let news = self.rides_of(ids.collect()).await?;
        Ok(Roster {
            fingerprint,
            followers,
            news,
        })
    }

    async fn rides_of(&self, subscriptions: Vec<&str>) -> Result<Vec<RideNews>> {
        if subscriptions.is_empty() {
            return Ok(Vec::new());
        }
        let sql = "SELECT subscription, body FROM rides WHERE subscription = ANY($1)";
        let mut news = Vec::new();
        for row in self.rows(sql, &[&subscriptions]).await? {
            news.extend(read_or_start_afresh(
                &row,
                "body",
                text(&row, "subscription")?,
            ));
        }
        Ok(news)
    }

    /// Destinations that follow no trip feed cost no query.
    pub(super) async fn add_rides(
        &self,
        destinations: Vec<&mut Destination>,
        world: &World,
    ) -> Result<()> {
        let has_trips = |id: &String| world.get(id).is_some_and(|it| it.has_trip_feed);
        let subscriptions = destinations.iter().flat_map(|it| &it.subscriptions);
        let covered = subscriptions.filter(|it| it.spec.operators().any(has_trips));
        let mut by_subscription: HashMap<String, Vec<RideNews>> = HashMap::new();
        for news in self
            .rides_of(covered.map(|it| it.id.as_str()).collect())
            .await?
        {
            by_subscription
                .entry(news.subscription.clone())
                .or_default()
                .push(news);
        }
        for destination in destinations {
            let own = destination.subscriptions.iter();
            let own = own.filter_map(|it| by_subscription.get(&it.id));
            destination.rides = own.flatten().cloned().collect();
        }
        Ok(())
    }
}
