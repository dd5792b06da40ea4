//! Waits for an operator that a question has started, so that the question can then be answered.

use std::time::Duration;

use linewatch_core::conversation::{Awaited, Input};
use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep};

use crate::app::App;

/// A question stays open for 30 minutes, and Slack takes answers to a command for as long.
const LONGEST_WAIT: Duration = Duration::from_secs(25 * 60);
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
/// Beyond these, people press the reply's button.
static WAITERS: Semaphore = Semaphore::const_new(1000);

/// What to give the conversation once the operator has loaded. `None` if that takes too long.
pub async fn when_loaded(app: &App, awaited: Awaited) -> Option<Input> {
    let _place = WAITERS.try_acquire().ok()?;
    let started = Instant::now();
    while started.elapsed() < LONGEST_WAIT {
        sleep((started.elapsed() / 10).clamp(FIRST_PAUSE, LONGEST_PAUSE)).await;
        let operator = app.load_operator(&awaited.operator).await;
        if operator.is_ok_and(|it| it.is_none_or(|it| !it.is_starting())) {
            return Some(Input::Pressed(awaited.button));
        }
    }
    None
}
