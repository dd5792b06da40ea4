//! What is known of one operator, for the routes about a ride.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use actix_web::web::Bytes;
use jiff::Timestamp;
use linewatch_actors::ports::StoreError;
use linewatch_core::commute::{Leg, OperatorView};
use linewatch_core::incident::Incident;
use linewatch_core::live::LiveByOperator;
use linewatch_core::polling::Health;
use linewatch_core::status::{self, HISTORY, Known, RideStatus};
use linewatch_core::transit::text;

use super::recent::Recent;
use super::{FRESH_FOR, Loaded, Public, visible};
use crate::chat::ride_query;
use crate::config::Config;
use crate::web::ride::query::{self, BadQuery};

/// Trip feeds go on being polled for minutes after each asking.
const ASK_EVERY: Duration = Duration::from_secs(10);
/// They are also read again whenever an incident ends.
const ENDED_ARE_FRESH_FOR: Duration = Duration::from_secs(30);

/// All that an answer about a ride is made from.
pub struct Answer<'a> {
    pub leg: &'a Leg,
    pub status: RideStatus,
    pub operator: &'a OperatorView,
    pub health: &'a Health,
    pub config: &'a Config,
    pub is_demo: bool,
    pub now: Timestamp,
}

impl Answer<'_> {
    /// Its lists are empty because nothing has been read, and not because all is well.
    pub fn is_blank(&self) -> bool {
        let mut feeds = self.health.each_feed().iter();
        let was_read = self.health.has_no_alerts || feeds.any(|it| it.last_good_poll.is_some());
        let has_nothing = self.status.open.is_empty() && self.status.ended.is_empty();
        self.health.is_unwatched || (has_nothing && (!was_read || self.operator.awaits_network))
    }
}

#[derive(Clone)]
pub enum Unanswered {
    Bad(BadQuery),
    /// Nothing is known of the operator yet.
    NotReady,
    Database(StoreError),
}

impl From<StoreError> for Unanswered {
    fn from(error: StoreError) -> Self {
        Self::Database(error)
    }
}

type Answered<T> = Result<T, Unanswered>;

struct Facts {
    operator: Arc<OperatorView>,
    health: Health,
    live: LiveByOperator,
    ended: Vec<Arc<Incident>>,
}

pub(super) struct Snapshot {
    facts: Arc<Facts>,
    /// By route and query. They go with the snapshot.
    bodies: Recent<Answered<Bytes>>,
}

pub(super) struct Cache {
    asked: Recent<()>,
    pub(super) snapshots: Recent<Answered<Rc<Snapshot>>>,
    ended: Recent<Loaded<Arc<[Arc<Incident>]>>>,
}

impl Default for Cache {
    fn default() -> Self {
        Self {
            asked: Recent::new(ASK_EVERY),
            snapshots: Recent::new(FRESH_FOR),
            ended: Recent::new(ENDED_ARE_FRESH_FOR),
        }
    }
}

impl Public {
    /// The body that `write` makes for the leg. `route` tells the kinds of body apart. `write`
    /// may give `None` for "not ready".
    pub async fn answer<Body: Into<Option<String>>>(
        &self,
        route: &str,
        leg: Leg,
        write: impl FnOnce(&Answer) -> Body + Send + 'static,
    ) -> Answered<Bytes> {
        let snapshot = self.snapshot(&leg.operator, true).await?;
        let write = move |answer: &Answer| write(answer).into();
        let key = format!("{route}?{}", ride_query(&leg));
        let (public, facts) = (self.clone(), snapshot.facts.clone());
        let body = async move {
            let config = public.app().config();
            let is_demo = public.app().is_demo;
            public
                .render(move || facts.answer(&leg, &config, is_demo, write))
                .await?
        };
        snapshot.bodies.get(&key, body).await
    }

    pub async fn operator(&self, id: &str) -> Answered<Arc<OperatorView>> {
        Ok(self.snapshot(id, false).await?.facts.operator.clone())
    }

    async fn snapshot(&self, id: &str, with_trains: bool) -> Answered<Rc<Snapshot>> {
        let config = self.app().config();
        if config.operator(id).is_none() && !matches!(config.on_demand(id), Some(Ok(_))) {
            let ids = config.operators.iter().map(|it| it.id.as_str());
            let cause = format!(
                "there is no operator \"{id}\"{}",
                text::did_you_mean(id, ids)
            );
            return Err(Unanswered::Bad(BadQuery::new("operator", cause)));
        }
        let key = format!("{id} {with_trains}");
        let load = self.clone().load_snapshot(id.to_owned(), with_trains);
        self.0.rides.snapshots.get(&key, load).await
    }

    async fn load_snapshot(self, id: String, with_trains: bool) -> Answered<Rc<Snapshot>> {
        if with_trains {
            self.keep_trips_polled(&id).await;
        }
        let db = &self.app().db;
        let turn = self.turn_to_read().await;
        let health = db.health_of(vec![id.clone()]).await?.remove(&id);
        let view = db.load_world(vec![id.clone()]).await?.remove(&id);
        let is_in_file = self.app().config().operator(&id).is_some();
        let (health, view) = match health.zip(view) {
            Some(known) => known,
            None if is_in_file => return Err(Unanswered::NotReady),
            None => {
                let cause =
                    format!("nobody follows \"{id}\" here; ask about it in chat to start it");
                return Err(Unanswered::Bad(BadQuery::new("operator", cause)));
            }
        };
        let hidden = db.hidden_incidents().await?;
        let last_end = db.last_end(&id).await?;
        let mut live = LiveByOperator::new();
        if with_trains {
            live = db.stored_live_times(&BTreeSet::from([id.clone()])).await?;
        }
        drop(turn);

        let ended = self.ended(&view, last_end).await?;
        let ended = ended.iter().filter(|it| !hidden.contains(&it.id));
        let facts = Facts {
            ended: ended.cloned().collect(),
            operator: visible(view, &health, &hidden),
            health,
            live,
        };
        Ok(Rc::new(Snapshot {
            facts: Arc::new(facts),
            bodies: Recent::new(FRESH_FOR),
        }))
    }

    /// At their own pace. It may wait some seconds for a first poll, and so takes no turn to read.
    pub async fn keep_trips_polled(&self, id: &str) {
        let (app, ids) = (self.app().clone(), BTreeSet::from([id.to_owned()]));
        // If this fails, so does the read that follows.
        let ask = async move { drop(app.db.fresh_live_times(&ids).await) };
        self.0.rides.asked.get(id, ask).await;
    }

    async fn ended(
        &self,
        view: &OperatorView,
        last_end: Option<Timestamp>,
    ) -> Loaded<Arc<[Arc<Incident>]>> {
        let (public, id) = (self.clone(), view.id.clone());
        let key = format!("{id} {last_end:?}");
        let load = async move {
            let _turn = public.turn_to_read().await;
            let since = Timestamp::now() - HISTORY;
            Ok(public
                .app()
                .db
                .incidents_ended_since(vec![id], since)
                .await?
                .into())
        };
        self.0.rides.ended.get(&key, load).await
    }
}

impl Facts {
    fn answer(
        &self,
        leg: &Leg,
        config: &Config,
        is_demo: bool,
        write: impl FnOnce(&Answer) -> Option<String>,
    ) -> Answered<Bytes> {
        query::check_names(leg, &self.operator).map_err(Unanswered::Bad)?;
        let now = Timestamp::now();
        let known = Known {
            operator: &self.operator,
            health: &self.health,
            live: &self.live,
            ended: &self.ended,
        };
        let answer = Answer {
            status: status::ride(leg.clone(), known, now).ok_or(Unanswered::NotReady)?,
            operator: &self.operator,
            health: &self.health,
            leg,
            config,
            is_demo,
            now,
        };
        write(&answer).map(Bytes::from).ok_or(Unanswered::NotReady)
    }
}
