//! Every operator, with the verdicts on its lines.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Weak};

use jiff::{SignedDuration, Timestamp};
use linewatch_core::commute::OperatorView;
use linewatch_core::live::LiveByOperator;
use linewatch_core::status::{self, Line};

use super::recent::Recent;
use super::{FRESH_FOR, Loaded, Public, visible};
use crate::store::OperatorStatus;

/// While nothing else changes, planned work still starts and ends, and trips are cancelled.
const JUDGE_AGAIN_AFTER: SignedDuration = SignedDuration::from_secs(5);

/// By name.
pub struct Board(pub Vec<BoardOperator>);

pub struct BoardOperator {
    pub status: OperatorStatus,
    pub view: Arc<OperatorView>,
    pub lines: Arc<[Line]>,
}

pub(super) struct Cache {
    pub(super) board: Recent<Loaded<Arc<Board>>>,
    /// By operator.
    judged: RefCell<HashMap<String, Judged>>,
}

/// An operator's lines, and what their verdicts came from.
struct Judged {
    view: Weak<OperatorView>,
    has_fresh_feeds: bool,
    at: Timestamp,
    lines: Arc<[Line]>,
}

impl Default for Cache {
    fn default() -> Self {
        Self {
            board: Recent::new(FRESH_FOR),
            judged: RefCell::default(),
        }
    }
}

impl Public {
    pub async fn board(&self) -> Loaded<Arc<Board>> {
        self.0.board.board.get("", self.clone().load_board()).await
    }

    async fn load_board(self) -> Loaded<Arc<Board>> {
        let db = &self.app().db;
        let turn = self.turn_to_read().await;
        let statuses = db.operator_statuses().await?;
        let hidden = db.hidden_incidents().await?;
        let mut world = db
            .load_world(statuses.iter().map(|it| it.id.clone()).collect())
            .await?;
        drop(turn);

        let mut earlier = self.0.board.judged.take();
        let mut operators = Vec::new();
        for status in statuses {
            let Some(view) = world.remove(&status.id) else {
                continue;
            };
            let view = visible(view, &status.health, &hidden);
            let judged = self
                .judge(&view, &status, earlier.remove(&status.id))
                .await?;
            let lines = judged.lines.clone();
            self.0
                .board
                .judged
                .borrow_mut()
                .insert(status.id.clone(), judged);
            operators.push(BoardOperator {
                status,
                view,
                lines,
            });
        }
        Ok(Arc::new(Board(operators)))
    }

    async fn judge(
        &self,
        view: &Arc<OperatorView>,
        status: &OperatorStatus,
        earlier: Option<Judged>,
    ) -> Loaded<Judged> {
        let now = Timestamp::now();
        let has_fresh_feeds = status.health.can_be_believed(now);
        let still_holds = |it: &Judged| {
            it.view.ptr_eq(&Arc::downgrade(view))
                && it.has_fresh_feeds == has_fresh_feeds
                && now.duration_since(it.at).abs() < JUDGE_AGAIN_AFTER
        };
        if let Some(judged) = earlier.filter(still_holds) {
            return Ok(judged);
        }
        let mut live = LiveByOperator::new();
        if status.health.trip_polls.iter().any(Option::is_some) {
            let _turn = self.turn_to_read().await;
            let ids = BTreeSet::from([status.id.clone()]);
            live = self.app().db.stored_live_times(&ids).await?;
        }
        let own = view.clone();
        let judge = move || status::lines(&own, &live, has_fresh_feeds, now);
        let lines = self.render(judge).await?;
        Ok(Judged {
            view: Arc::downgrade(view),
            has_fresh_feeds,
            at: now,
            lines: lines.into(),
        })
    }
}
