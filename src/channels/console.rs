//! Prints messages to standard output.

use std::io::{self, Write};
use std::thread;

use async_trait::async_trait;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use linewatch_core::delivery::SendError;
use linewatch_core::message::Card;
use tokio::sync::{Mutex, oneshot};

use super::fit;
use super::http::TIMEOUT;
use crate::config::channel::{ChannelKind, Outgoing, Recipient};

/// Held until a write ends, so that a stalled pipe blocks one thread however often we try again.
static WRITING: Mutex<()> = Mutex::const_new(());

struct Console;

inventory::submit!(&Console as &dyn ChannelKind);

#[async_trait]
impl ChannelKind for Console {
    fn name(&self) -> &'static str {
        "console"
    }

    fn keys(&self) -> &'static [&'static str] {
        &[]
    }

    async fn send_card(&self, to: Recipient<'_>, message: Outgoing<'_>) -> Result<(), SendError> {
        let now = TimeZone::system().to_datetime(Timestamp::now());
        let text = render(
            &now.strftime("%H:%M:%S").to_string(),
            to.destination,
            message.card,
        );
        match tokio::time::timeout(TIMEOUT, print(text)).await {
            Ok(Ok(())) => Ok(()),
            Ok(Err(error)) => Err(SendError::in_doubt(format!(
                "cannot write to standard output: {error}"
            ))),
            Err(_) => Err(SendError::in_doubt("nothing is reading standard output")),
        }
    }
}

fn render(time: &str, destination: &str, card: &Card) -> String {
    let indented = fit::cleaned(card).to_string().replace('\n', "\n    ");
    format!("{time} → {destination}\n    {indented}\n\n")
}

async fn print(text: String) -> io::Result<()> {
    let guard = WRITING.lock().await;
    let (done, outcome) = oneshot::channel();
    let write = move || {
        #[expect(clippy::disallowed_methods, reason = "`render` has cleaned the text")]
        let mut stdout = io::stdout().lock();
        let written = stdout
            .write_all(text.as_bytes())
            .and_then(|()| stdout.flush());
        drop(guard);
        done.send(written).ok();
    };
    // Not `spawn_blocking`: the runtime waits for those when it stops, so a stalled pipe would
    // prevent our exit.
    thread::Builder::new().name("console".into()).spawn(write)?;
    outcome.await.map_err(io::Error::other)?
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::channels::samples;

    #[test]
    fn a_card_is_indented_and_cannot_drive_the_terminal() {
        let mut card = samples::delay();
        card.paragraphs
            .push("Sorry\u{1b}[2J\r\u{9b}0m\u{202e}".into());
        insta::assert_snapshot!(render("08:05:00", "you", &card), @r"
        08:05:00 → you
            ⚠️ Red Line: Delays
            Trains are up to 20 minutes late after a signal fault.
            Sorry [2J 0m
            At Central · Until 09:30 EST
            https://example.org/alerts/1
        ");
    }
}
