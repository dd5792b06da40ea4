//! What the polls of one operator's feeds have in common: they all change the same incidents.

use std::cell::RefCell;

use linewatch_core::incident::FeedList;
use linewatch_core::transit::FeedId;
use tokio::sync::Mutex;

use crate::ports::VersionedLedger;

pub struct SharedLedger {
    /// Held while a snapshot is stored, and never during a fetch.
    pub storing: Mutex<()>,
    /// From the last receipt, if there was room to keep it.
    pub known: RefCell<Option<VersionedLedger>>,
    feeds: Vec<FeedId>,
    /// Those that have had no good poll since the actor started.
    unread: RefCell<Vec<FeedId>>,
}

impl SharedLedger {
    pub fn new(feeds: Vec<FeedId>) -> Self {
        Self {
            storing: Mutex::default(),
            known: RefCell::default(),
            unread: feeds.clone().into(),
            feeds,
        }
    }

    /// As they stand with a good poll of `feed`.
    pub fn feeds_with(&self, feed: FeedId) -> FeedList {
        FeedList {
            ids: self.feeds.clone(),
            are_all_read: self.unread.borrow().iter().all(|id| *id == feed),
        }
    }

    pub fn note_as_read(&self, feed: FeedId) {
        self.unread.borrow_mut().retain(|id| *id != feed);
    }
}
