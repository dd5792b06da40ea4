//! What a turn reads and cannot change, so that it is loaded with no lock held.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use jiff::Timestamp;
use linewatch_actors::ports::StoreError;
use linewatch_core::commute::{Subscription, World};
use linewatch_core::conversation::{Case, Context, Fetched, Need};
use linewatch_core::incident::Incident;
use linewatch_core::polling::Health;

use super::caller::Caller;
use crate::app::App;
use crate::config::Config;
use crate::store::{Db, Remembered};

pub struct Surroundings {
    /// Every destination that posts in the caller's conversation.
    pub destinations: Vec<String>,
    managed: Vec<Subscription>,
    config: Arc<Config>,
    /// Those in view.
    operators: Vec<(String, String)>,
    world: World,
    health: HashMap<String, Health>,
    fetched: Fetched,
}

/// The id and the name of each operator in the file.
pub fn operator_names(config: &Config) -> Vec<(String, String)> {
    let operators = config.operators.iter();
    operators
        .map(|operator| (operator.id.clone(), operator.name.clone()))
        .collect()
}

impl Surroundings {
    pub async fn load(app: &App, caller: &Caller) -> Result<Self, StoreError> {
        let db = &app.db;
        let destinations = db.destinations_at(&caller.destination).await?;
        let own = db.subscriptions_of(&caller.destination.id).await?;
        let mut managed = Vec::new();
        for destination in &destinations {
            if *destination != caller.destination.id {
                managed.extend(db.subscriptions_of(destination).await?);
            }
        }
        let config = app.config();
        let mut operators = operator_names(&config);
        // An operator that has left the file may still be followed.
        let followed = own
            .iter()
            .chain(&managed)
            .flat_map(|it| it.spec.operators());
        let followed = BTreeSet::from_iter(followed);
        let on_demand = followed.iter().filter_map(|id| config.on_demand(id)?.ok());
        operators.extend(on_demand.map(|it| (it.id.clone(), it.name.clone())));
        let ids: BTreeSet<&String> = operators.iter().map(|(id, _)| id).chain(followed).collect();
        let ids: Vec<String> = ids.into_iter().cloned().collect();
        Ok(Self {
            health: db.health_of(ids.clone()).await?,
            world: load_visible_world(db, ids).await?,
            destinations,
            managed,
            config,
            operators,
            fetched: Fetched::default(),
        })
    }

    pub fn context<'a>(&'a self, caller: &'a Caller, remembered: &'a Remembered) -> Context<'a> {
        Context {
            speaker: &caller.speaker,
            destination: &caller.destination.id,
            commutes: &remembered.commutes,
            managed: &self.managed,
            muted: &remembered.muted,
            session: &remembered.session,
            operators: &self.operators,
            directory: self.config.directory(),
            world: &self.world,
            health: &self.health,
            fetched: &self.fetched,
            now: Timestamp::now(),
        }
    }

    pub async fn fetch(&mut self, db: &Db, caller: &Caller, need: Need) -> Result<(), StoreError> {
        match need {
            Need::Operators(ids) => {
                for id in ids {
                    match db
                        .ask_for_operator(&self.config, &id, Some(&caller.person))
                        .await?
                    {
                        Ok(()) => self.bring_into_view(db, id).await?,
                        Err(why) => drop(self.fetched.not_started.insert(id, why)),
                    }
                }
            }
            Need::LiveTimes(operators) => {
                let operators = BTreeSet::from_iter(operators);
                self.fetched.live = Some(db.fresh_live_times(&operators).await?);
            }
            Need::TrainCases => self.fetched.train_cases = Some(self.cases_of(db, None).await?),
            Need::Ended(operators, since) => {
                self.fetched.ended = Some(db.incidents_ended_since(operators, since).await?);
            }
            Need::Search(operators, words) => {
                self.fetched.found = Some(db.find_incidents(&words, Some(operators)).await?);
            }
            Need::Cases(incidents) => {
                let mut cases = Vec::new();
                for incident in &incidents {
                    cases.extend(self.cases_of(db, Some(incident)).await?);
                }
                self.fetched.cases = Some(cases);
            }
        }
        Ok(())
    }

    async fn bring_into_view(&mut self, db: &Db, id: String) -> Result<(), StoreError> {
        self.health.extend(db.health_of(vec![id.clone()]).await?);
        self.world
            .extend(load_visible_world(db, vec![id.clone()]).await?);
        let name = self.world.get(&id).map_or(&id, |view| &view.name);
        self.operators.push((id.clone(), name.clone()));
        self.fetched.started.push(id);
        Ok(())
    }

    /// Those that are being polled anyway, with no wait.
    pub async fn add_stored_live_times(
        &mut self,
        db: &Db,
        commutes: &[Subscription],
    ) -> Result<(), StoreError> {
        let has_trips = |id: &String| self.world.get(id).is_some_and(|it| it.has_trip_feed);
        let covered = commutes
            .iter()
            .filter(|it| it.spec.operators().any(has_trips));
        let operators = BTreeSet::from_iter(covered.flat_map(|it| it.spec.operators().cloned()));
        if !operators.is_empty() {
            self.fetched.live = Some(db.stored_live_times(&operators).await?);
        }
        Ok(())
    }

    async fn cases_of(
        &self,
        db: &Db,
        incident: Option<&Arc<Incident>>,
    ) -> Result<Vec<Case>, StoreError> {
        let mut cases: Vec<Case> = Vec::new();
        for destination in &self.destinations {
            let Some(case) = db.load_case(destination, incident).await? else {
                continue;
            };
            // Destinations that one sends for have that one's case.
            let sender = &case.destination.id;
            if cases.iter().all(|known| known.destination.id != *sender) {
                cases.push(Case {
                    incident: incident.map(|it| it.id.clone()),
                    destination: case.destination,
                    world: case.world,
                    suspended: case.suspended,
                });
            }
        }
        Ok(cases)
    }
}

/// Without the incidents that an administrator has suppressed.
async fn load_visible_world(db: &Db, operators: Vec<String>) -> Result<World, StoreError> {
    let hidden = db.hidden_incidents().await?;
    let mut world = db.load_world(operators).await?;
    for view in world.values_mut() {
        for id in &hidden {
            if view.incidents.contains_key(id) {
                Arc::make_mut(view).incidents.remove(id);
            }
        }
    }
    Ok(world)
}
