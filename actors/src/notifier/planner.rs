//! Makes a large plan off the actors' thread, so that polls keep their cadence.

use std::sync::Arc;

use linewatch_core::commute::{Destination, Situation, World};
use linewatch_core::delivery::{self, Prepared};
use tokio::sync::Semaphore;

use crate::ports::Ports;
use crate::tasks::off_thread;

/// A plan over no more incidents than this takes less time than handing it to another thread.
const FEW_INCIDENTS: usize = 100;
/// So many selectors cost as much as one more incident.
const SELECTORS_PER_INCIDENT: usize = 10;
/// More threads would only take the cores from the actors.
const LARGE_PLANS_AT_ONCE: usize = 2;

pub struct Planner {
    large_plans: Semaphore,
}

impl Default for Planner {
    fn default() -> Self {
        Self {
            large_plans: Semaphore::new(LARGE_PLANS_AT_ONCE),
        }
    }
}

impl Planner {
    pub async fn prepare(
        &self,
        destination: Destination,
        world: Arc<World>,
        ports: &Ports,
    ) -> Prepared {
        let is_large = is_large(&world);
        let prepare = move |now| {
            delivery::prepare(Situation {
                destination: &destination,
                world: &world,
                now,
            })
        };
        if !is_large {
            return prepare(ports.now());
        }
        let _turn = self.large_plans.acquire().await;
        let now = ports.now();
        off_thread(move || prepare(now)).await
    }
}

fn is_large(world: &World) -> bool {
    let mut size = 0;
    let mut incidents = world.values().flat_map(|it| it.incidents.values());
    incidents.any(|incident| {
        let selectors = incident.alerts.iter().map(|it| it.alert.selectors.len());
        size += 1 + selectors.sum::<usize>() / SELECTORS_PER_INCIDENT;
        size > FEW_INCIDENTS
    })
}
