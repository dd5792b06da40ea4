//! Group commit: whatever the couriers want written while one write is under way goes into the next.

use tokio::sync::{mpsc, oneshot};

use crate::actors::Ports;
use crate::actors::keeper::{HUNG_AFTER, Pulse};
use crate::actors::ports::patiently;
use crate::store::Progress;

const BATCH: usize = 256;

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
    let journal = Journal(sender);
    let writer = async move {
        let mut waiting = Vec::new();
        while entries.recv_many(&mut waiting, BATCH).await > 0 {
            let (batch, replies): (Vec<Progress>, Vec<Reply>) = waiting.drain(..).unzip();
            let written = patiently(async || {
                let _deadline = pulse.expect_within(HUNG_AFTER);
                ports.store.record(&batch).await
            });
            // Nothing may be sent unrecorded, so the notifier starts over from what the database has.
            let accepted = written.await.unwrap_or_else(|error| panic!("deliveries cannot be recorded: {error}"));
            for ((progress, reply), is_accepted) in batch.into_iter().zip(replies).zip(accepted) {
                let _ = reply.send(if is_accepted { Ok(()) } else { Err(Box::new(progress)) });
            }
        }
    };
    (journal, writer)
}
