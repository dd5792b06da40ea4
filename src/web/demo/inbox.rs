//! The latest messages that reached the demo's stand-ins for Slack and Teams.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use jiff::Timestamp;
use linewatch_core::conversation::Button;
use serde_json::Value;

const KEPT_THREADS: usize = 30;
const KEPT_REPLIES: usize = 6;

#[derive(Default)]
pub struct Demo {
    pub slack: Inbox,
    pub teams: Inbox,
    /// The visitor's own conversation with the Slack app.
    pub direct: Inbox,
}

#[derive(Clone)]
pub struct Post {
    pub at: Timestamp,
    pub payload: Value,
}

impl Post {
    fn now(payload: Value) -> Self {
        let at = Timestamp::now();
        Self { at, payload }
    }
}

#[derive(Clone)]
pub struct Thread {
    id: u64,
    /// Set if `first` answers the visitor.
    pub exchange: Option<Exchange>,
    pub first: Post,
    pub is_edited: bool,
    pub replies: VecDeque<Post>,
}

/// What the visitor said, and the buttons under the answer.
#[derive(Clone)]
pub struct Exchange {
    pub typed: String,
    pub buttons: Vec<Button>,
}

/// One conversation.
#[derive(Default)]
pub struct Inbox(Mutex<Threads>);

#[derive(Default)]
struct Threads {
    last_id: u64,
    latest_first: VecDeque<Thread>,
}

impl Inbox {
    /// Starts a thread, and returns its id.
    pub fn post(&self, exchange: Option<Exchange>, payload: Value) -> u64 {
        let mut threads = self.threads();
        threads.last_id += 1;
        let id = threads.last_id;
        threads.latest_first.push_front(Thread {
            id,
            exchange,
            first: Post::now(payload),
            is_edited: false,
            replies: VecDeque::new(),
        });
        threads.latest_first.truncate(KEPT_THREADS);
        id
    }

    /// Moves the thread to the top, and returns the reply's id. `None` if the thread is not kept.
    pub fn reply(&self, thread: u64, payload: Value) -> Option<u64> {
        let mut threads = self.threads();
        let position = threads.latest_first.iter().position(|it| it.id == thread)?;
        let mut thread = threads.latest_first.remove(position)?;
        thread.replies.push_back(Post::now(payload));
        if thread.replies.len() > KEPT_REPLIES {
            thread.replies.pop_front();
        }
        threads.latest_first.push_front(thread);
        threads.last_id += 1;
        Some(threads.last_id)
    }

    /// Replaces a thread's first message, and returns its id. `None` if the thread is not kept.
    pub fn edit(&self, thread: u64, payload: Value) -> Option<u64> {
        let mut threads = self.threads();
        let thread = threads.latest_first.iter_mut().find(|it| it.id == thread)?;
        thread.first.payload = payload;
        thread.is_edited = true;
        Some(thread.id)
    }

    pub fn latest(&self, count: usize) -> Vec<Thread> {
        let threads = self.threads();
        threads.latest_first.iter().take(count).cloned().collect()
    }

    fn threads(&self) -> MutexGuard<'_, Threads> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_latest_threads_and_replies_are_kept() {
        let inbox = Inbox::default();
        let ids: Vec<u64> = (0..100)
            .map(|number| inbox.post(None, number.into()))
            .collect();
        (0..100).for_each(|number| assert!(inbox.reply(ids[90], number.into()).is_some()));

        let kept = inbox.latest(usize::MAX);
        assert_eq!(kept.len(), KEPT_THREADS);
        assert_eq!(kept[0].replies.len(), KEPT_REPLIES);
        assert!(kept[0].first.payload == 90 && kept[0].replies[KEPT_REPLIES - 1].payload == 99);
        assert_eq!(inbox.reply(ids[0], Value::Null), None);
        assert_eq!(inbox.edit(ids[0], Value::Null), None);
    }
}
