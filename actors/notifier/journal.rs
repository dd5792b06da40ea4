//! Group commit: whatever the couriers want written while writes are under way goes into the next.

use futures_util::{StreamExt, stream};
use tokio::sync::{mpsc, oneshot};

use crate::actors::Ports;
use crate::actors::keeper::{HUNG_AFTER, Pulse};
use crate::actors::ports::patiently;
use crate::store::Progress;

const BATCH: usize = 128;
/// A second write keeps PostgreSQL at work while the first waits for its disk, or for us.
const WRITES_AT_ONCE: usize = 2;

type Reply = oneshot::Sender<Result<(), Box<Progress>>>;

/// Unbounded in name only: each courier waits for its one entry.
pub struct Journal(mpsc::UnboundedSender<(Progress, Reply)>);

impl Journal {
    /// Waits for as long as the database is away. Gives the progress back if the claim has passed to another owner.
    pub async fn write(&self, progress: Progress) -> Result<(), Box<Progress>> {
        let (reply, answer) = oneshot::channel();
        let _ = self.0.send((progress, reply));
        answer.await.unwrap_or_else(|_| Err(Box::default()))
    }
}

pub fn open(ports: Ports, pulse: Pulse) -> (Journal, impl Future<Output = ()>) {
    let (sender, mut entries) = mpsc::unbounded_channel();
    let writer = async move {
        let batches = stream::poll_fn(|context| entries.poll_recv(context)).ready_chunks(BATCH);
        batches
            .for_each_concurrent(WRITES_AT_ONCE, |batch| write(&ports, &pulse, batch))
            .await;
    };
    (Journal(sender), writer)
}

async fn write(ports: &Ports, pulse: &Pulse, entries: Vec<(Progress, Reply)>) {
    let (batch, replies): (Vec<Progress>, Vec<Reply>) = entries.into_iter().unzip();
    let written = patiently(async || {
        let _deadline = pulse.expect_within(HUNG_AFTER);
        ports.store.record(&batch).await
    });
    // Nothing may be sent unrecorded, so the notifier starts over from what the database has.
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
