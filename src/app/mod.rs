//! The state that the pages, the API and the chat apps share.

#[cfg(test)]
mod late_send_tests;
pub mod send_thread;
#[cfg(test)]
mod tests;
pub mod wiring;

use std::sync::Arc;

use actix::Addr;
use linewatch_actors::ports::StoreError;
use linewatch_actors::{Supervisor, Wake};
use linewatch_core::commute::OperatorView;
use tokio::sync::watch;

use crate::channels::Channels;
use crate::config::Config;
use crate::store::Db;

pub struct App {
    pub db: Db,
    pub client: reqwest::Client,
    pub channels: Channels,
    /// The configuration in force, which a reload replaces.
    pub configs: watch::Receiver<Arc<Config>>,
    pub supervisor: Addr<Supervisor>,
    /// Whether this is `linewatch demo`.
    pub is_demo: bool,
    pub tasks: Tasks,
}

impl App {
    pub fn config(&self) -> Arc<Config> {
        self.configs.borrow().clone()
    }

    /// Tells the notifier that some destination has become due.
    pub fn wake_notifier(&self) {
        self.supervisor.do_send(Wake);
    }

    pub async fn load_operator(&self, id: &str) -> Result<Option<Arc<OperatorView>>, StoreError> {
        // The id may come from a form, and PostgreSQL refuses text with a NUL in it.
        let mut world = self.db.load_world(vec![id.replace('\0', "")]).await?;
        Ok(world.remove(id))
    }
}

/// Work that goes on after its request was acknowledged. Nobody will send that request again, so
/// a shutdown waits for it. Each running task holds one receiver of the channel.
#[derive(Default)]
pub struct Tasks(watch::Sender<()>);

impl Tasks {
    pub fn spawn(&self, work: impl Future<Output = ()> + 'static) {
        let running = self.0.subscribe();
        actix_rt::spawn(async move {
            work.await;
            drop(running);
        });
    }

    pub async fn all_finished(&self) {
        self.0.closed().await;
    }
}
