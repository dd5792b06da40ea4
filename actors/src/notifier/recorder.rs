//! Group commit: what the deliveries want written while a write is under way goes into the next.

use futures_util::{StreamExt, stream};
use linewatch_core::delivery::Progress;
use tokio::sync::{mpsc, oneshot};

use crate::ports::Ports;
use crate::restart::{HUNG_AFTER, Watchdog};
use crate::tasks::retry_while_unavailable;

const BATCH: usize = 256;
/// A second write keeps the database at work while the first waits for its disk, or for us.
const WRITES_AT_ONCE: usize = 2;

type Reply = oneshot::Sender<Result<(), Box<Progress>>>;

pub struct Recorder {
    /// It cannot outgrow the deliveries in flight, since each waits for its one entry.
    queue: mpsc::UnboundedSender<(Progress, Reply)>,
}

impl Recorder {
    /// Waits for as long as the database is away. Gives the progress back if its claim has passed
    /// to another owner.
    pub async fn write(&self, progress: Progress) -> Result<(), Box<Progress>> {
        let (reply, answer) = oneshot::channel();
        let _ = self.queue.send((progress, reply));
        answer.await.unwrap_or_else(|_| Err(Box::default()))
    }
}

/// The future does the writing.
pub fn start(ports: Ports, watchdog: Watchdog) -> (Recorder, impl Future<Output = ()>) {
    let (queue, mut entries) = mpsc::unbounded_channel();
    let writer = async move {
        let batches = stream::poll_fn(|context| entries.poll_recv(context)).ready_chunks(BATCH);
        batches
            .for_each_concurrent(WRITES_AT_ONCE, |batch| write(&ports, &watchdog, batch))
            .await;
    };
    (Recorder { queue }, writer)
}

async fn write(ports: &Ports, watchdog: &Watchdog, entries: Vec<(Progress, Reply)>) {
    let (batch, replies): (Vec<Progress>, Vec<Reply>) = entries.into_iter().unzip();
    let written = retry_while_unavailable(async || {
        let _deadline = watchdog.expect_within(HUNG_AFTER);
        ports.outbox.record(&batch).await
    });
    // Nothing may be sent unrecorded, so the notifier restarts from what the database has.
    let accepted = written
        .await
        .unwrap_or_else(|error| panic!("deliveries cannot be recorded: {error}"));
    for ((progress, reply), is_accepted) in batch.into_iter().zip(replies).zip(accepted) {
        let _ = reply.send(if is_accepted {
            Ok(())
        } else {
            Err(Box::new(progress))
        });
    }
}
