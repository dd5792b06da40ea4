//! The thread on which messages are rendered and posted.
//!
//! That is 40% of the work for a message, and more with TLS. On the actors' thread it would set the
//! pace of a large fan-out, and delay polls, while another core has nothing to do.

use std::{io, thread};

use futures_util::FutureExt;
use tokio::runtime::{Builder, Handle};

#[derive(Clone)]
pub struct SendThread(Handle);

impl SendThread {
    /// It runs until the process ends.
    pub fn start() -> io::Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let handle = runtime.handle().clone();
        let run = move || runtime.block_on(std::future::pending::<()>());
        thread::Builder::new().name("send".into()).spawn(run)?;
        Ok(Self(handle))
    }

    /// As awaiting `work` here: dropping this ends it, and its panic is the caller's.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
    ) -> T {
        let (task, outcome) = work.remote_handle();
        self.0.spawn(task);
        outcome.await
    }
}

#[cfg(test)]
mod tests {
    use std::panic::AssertUnwindSafe;

    use tokio::sync::oneshot;

    use super::*;

    #[tokio::test]
    async fn a_panic_reaches_the_caller_and_the_thread_goes_on() {
        let sender = SendThread::start().unwrap();
        let panicking = AssertUnwindSafe(sender.run(async { panic!("in a channel") }));
        assert!(panicking.catch_unwind().await.is_err());
        let name = sender.run(async { thread::current().name().map(String::from) });
        assert_eq!(name.await.as_deref(), Some("send"));
    }

    #[tokio::test]
    async fn a_request_ends_when_its_delivery_is_dropped() {
        let sender = SendThread::start().unwrap();
        let (held, released) = oneshot::channel::<()>();
        let hanging = sender.run(async move {
            let _held = held;
            std::future::pending::<()>().await;
        });
        assert_eq!(hanging.now_or_never(), None);
        assert!(released.await.is_err());
    }
}
