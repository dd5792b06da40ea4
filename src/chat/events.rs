//! Events that change what is stored, and that nobody is there to send again by hand.

use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use linewatch_actors::ports::StoreError;
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};

use crate::app::App;

/// Slack waits three seconds, and the third is left for the network.
pub const ACKNOWLEDGE_WITHIN: Duration = Duration::from_secs(2);
const RETRY_PAUSE: Duration = Duration::from_secs(2);
/// No service repeats an event for longer.
const OLDEST_EVENT: SignedDuration = SignedDuration::from_hours(25);

/// Says whether `write` was committed in time for the acknowledgement. If not, it is tried for as
/// long as the database is away, since the service may give up first.
pub async fn store_event(
    app: &Arc<App>,
    write: impl AsyncFn(&App) -> Result<(), StoreError> + 'static,
) -> bool {
    let (sender, stored) = oneshot::channel();
    let own = app.clone();
    app.tasks.spawn(async move {
        let outcome = loop {
            match write(&own).await {
                Err(StoreError::Unavailable(_) | StoreError::NoSchema(_)) => {
                    sleep(RETRY_PAUSE).await
                }
                outcome => break outcome,
            }
        };
        if let Err(error) = &outcome {
            tracing::error!(%error, "an event from a chat service could not be stored");
        }
        own.wake_notifier();
        let _ = sender.send(outcome.is_ok());
    });
    matches!(timeout(ACKNOWLEDGE_WITHIN, stored).await, Ok(Ok(true)))
}

/// When an event happened: at the time that it states, if that can be so.
pub fn event_time(stated: Option<Timestamp>, now: Timestamp) -> Timestamp {
    let credible = stated.filter(|at| now.duration_since(*at) < OLDEST_EVENT);
    credible.map_or(now, |at| at.min(now))
}
