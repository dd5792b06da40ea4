//! One fetch for all who read the same URL.
//!
//! Whoever finds no fresh answer makes the request, and the others wait for it. So no reader is the
//! group's leader, and any may start or stop at any time.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::{Rc, Weak};
use std::time::Duration;

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use linewatch_core::polling::{FetchError, LastBody, SharedAnswer, Validators};
use linewatch_core::transit::Length;
use tokio::sync::{Mutex, MutexGuard};
use tokio::time::{Instant, timeout};

use crate::permits::Permits;
use crate::ports::{Opened, OperatorSettings};

/// The URLs that are being read, by their keys.
#[derive(Default)]
pub struct SharedFetches(RefCell<HashMap<String, Weak<Mutex<Fetch>>>>);

#[derive(Default)]
struct Fetch {
    answer: Option<Answer>,
    answers: u64,
    last_body: LastBody,
}

struct Answer {
    times: SharedAnswer,
    outcome: Result<Body, FetchError>,
}

#[derive(Clone)]
struct Body {
    bytes: Bytes,
    validators: Validators,
    content_type: Option<String>,
    /// The server said that it is not modified.
    is_confirmed: bool,
}

/// One reader's place among those of a URL.
pub struct Membership {
    fetch: Rc<Mutex<Fetch>>,
    /// The number of the last answer that it used.
    used: Cell<u64>,
    expects_others: bool,
}

/// While one reader has it, the others wait.
pub struct Access<'a> {
    fetch: MutexGuard<'a, Fetch>,
    used: &'a Cell<u64>,
    asked_at: Instant,
}

impl SharedFetches {
    /// With `expects_others`, the last answer is kept for a reader that starts later.
    pub fn join(&self, key: &str, expects_others: bool) -> Membership {
        let mut all = self.0.borrow_mut();
        let fetch = all.get(key).and_then(Weak::upgrade).unwrap_or_default();
        all.insert(key.to_owned(), Rc::downgrade(&fetch));
        Membership {
            fetch,
            used: Cell::new(0),
            expects_others,
        }
    }

    pub fn forget_unused(&self) {
        let mut all = self.0.borrow_mut();
        all.retain(|_, fetch| fetch.strong_count() > 0);
    }
}

impl Membership {
    /// One who is alone fetches by itself, and nothing is kept.
    pub fn is_alone(&self) -> bool {
        let is_alone = !self.expects_others && Rc::strong_count(&self.fetch) == 1;
        if is_alone && let Ok(mut fetch) = self.fetch.try_lock() {
            fetch.answer = None;
        }
        is_alone
    }

    /// Lets the last answer serve this reader once more.
    pub fn read_again(&self) {
        self.used.set(0);
    }

    /// Waits for any request that is under way.
    pub async fn access(&self) -> Access<'_> {
        let asked_at = Instant::now();
        Access {
            fetch: self.fetch.lock().await,
            used: &self.used,
            asked_at,
        }
    }
}

impl Access<'_> {
    /// Whether a reader that polls at this `interval` has to make a request.
    pub fn needs_request(&self, interval: Duration) -> bool {
        let is_new = self.fetch.answers > self.used.get();
        let answer = self.fetch.answer.as_ref().filter(|_| is_new);
        !answer.is_some_and(|it| it.times.serves(self.asked_at.into_std(), interval))
    }

    pub async fn request(
        &mut self,
        open: impl AsyncFnOnce(&Validators) -> Result<Opened, FetchError>,
        permits: &Permits,
        settings: &OperatorSettings,
    ) {
        let started = Instant::now();
        let fetch = &mut *self.fetch;
        let last = fetch.answer.take().and_then(|it| it.outcome.ok());
        let outcome = download(open, last, permits, &mut fetch.last_body, settings).await;
        let times = SharedAnswer {
            started: started.into_std(),
            ended: Instant::now().into_std(),
            asked_wait: outcome.as_ref().err().and_then(|it| it.retry_after),
        };
        fetch.answers += 1;
        fetch.answer = Some(Answer { times, outcome });
    }

    /// The last answer, as if to a request with the `known` validators.
    pub fn answer(self, known: &Validators) -> (Option<SharedAnswer>, Result<Opened, FetchError>) {
        self.used.set(self.fetch.answers);
        let Some(Answer { times, outcome }) = &self.fetch.answer else {
            return (None, Err(FetchError::new("no request was made")));
        };
        let opened = match outcome.clone() {
            Ok(body) if body.is_confirmed && body.validators == *known => Ok(Opened::NotModified),
            Ok(body) => Ok(Opened::Body {
                validators: body.validators,
                content_type: body.content_type,
                chunks: stream::iter([Ok(body.bytes)]).boxed_local(),
            }),
            Err(error) => Err(FetchError {
                retry_after: times.wait_left(Instant::now().into_std()),
                ..error
            }),
        };
        (Some(*times), opened)
    }
}

/// Limits how long the headers may take.
pub async fn open_within(
    limit: Length,
    request: impl Future<Output = Result<Opened, FetchError>>,
) -> Result<Opened, FetchError> {
    let too_slow = |_| FetchError::new(format!("timed out: no answer within {limit}"));
    timeout(limit.get(), request).await.map_err(too_slow)?
}

async fn download(
    open: impl AsyncFnOnce(&Validators) -> Result<Opened, FetchError>,
    last: Option<Body>,
    permits: &Permits,
    last_body: &mut LastBody,
    settings: &OperatorSettings,
) -> Result<Body, FetchError> {
    let limit = settings.timeout;
    let started = Instant::now();
    let known = last.as_ref().map(|body| body.validators.clone());
    let Opened::Body {
        validators,
        content_type,
        chunks,
    } = open_within(limit, open(&known.unwrap_or_default())).await?
    else {
        let last = last.ok_or_else(|| FetchError::new("it answered 304 Not Modified unasked"))?;
        return Ok(Body {
            is_confirmed: true,
            ..last
        });
    };
    drop(last);
    let time_left = limit.get().saturating_sub(started.elapsed());
    let body = permits.read_body(chunks, last_body, settings.source.max_size(), time_left);
    let (bytes, _permit) = body.await?;
    Ok(Body {
        bytes,
        validators,
        content_type,
        is_confirmed: false,
    })
}
