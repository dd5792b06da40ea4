//! What the public pages read. However many ask, they take a bounded share of the database and of
//! the cores, and cause no fetch that the operator's interval would not.

mod board;
mod recent;
mod ride;

use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use linewatch_actors::ports::StoreError;
use linewatch_core::commute::OperatorView;
use linewatch_core::polling::Health;
use tokio::sync::{Semaphore, SemaphorePermit};

pub use self::board::{Board, BoardOperator};
pub use self::ride::{Answer, Unanswered};
use crate::app::App;

/// Short enough that a page is as new as a message that has just arrived.
const FRESH_FOR: Duration = Duration::from_millis(100);
/// The rest of the pool is for polls, messages and chat.
const READS_AT_ONCE: usize = 3;
const RENDERS_AT_ONCE: usize = 2;

type Loaded<T> = Result<T, StoreError>;

/// Cheap to clone. It belongs to the server's one thread.
#[derive(Clone)]
pub struct Public(Rc<Inner>);

struct Inner {
    app: Arc<App>,
    reads: Semaphore,
    renders: Semaphore,
    board: board::Cache,
    rides: ride::Cache,
}

impl Public {
    pub fn new(app: Arc<App>) -> Self {
        Self(Rc::new(Inner {
            app,
            reads: Semaphore::new(READS_AT_ONCE),
            renders: Semaphore::new(RENDERS_AT_ONCE),
            board: board::Cache::default(),
            rides: ride::Cache::default(),
        }))
    }

    pub fn app(&self) -> &Arc<App> {
        &self.0.app
    }

    /// Hold it while reading the database.
    pub async fn turn_to_read(&self) -> Option<SemaphorePermit<'_>> {
        self.0.reads.acquire().await.ok()
    }

    /// The next request reads the database again.
    pub fn forget(&self) {
        self.0.board.board.clear();
        self.0.rides.snapshots.clear();
    }

    /// Runs `work` on another thread, so that it holds up no chat command on this one.
    pub async fn render<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Loaded<T> {
        let _turn = self.0.renders.acquire().await;
        let rendered = actix_web::web::block(work).await;
        rendered.map_err(|_| StoreError::Refused("a page could not be made".into()))
    }
}

/// Without what is suppressed. Nothing would ever end an incident of an operator that is not watched.
fn visible(
    mut view: Arc<OperatorView>,
    health: &Health,
    hidden: &HashSet<String>,
) -> Arc<OperatorView> {
    let is_shown = |id: &String| !health.is_unwatched && !hidden.contains(id);
    if !view.incidents.keys().all(is_shown) {
        Arc::make_mut(&mut view)
            .incidents
            .retain(|id, _| is_shown(id));
    }
    view
}
