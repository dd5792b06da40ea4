//! Slack's incoming webhooks, which return no message id and so allow no threads or edits.

use std::time::Duration;

use async_trait::async_trait;
use linewatch_core::delivery::{Next, Pace, SendError};

use super::{blocks, codes};
use crate::channels::http::{self, Answer};
use crate::channels::pace::own_pace;
use crate::config::channel::{ChannelKind, Keys, Outgoing, Recipient};

struct SlackWebhook;

inventory::submit!(&SlackWebhook as &dyn ChannelKind);

#[async_trait]
impl ChannelKind for SlackWebhook {
    fn name(&self) -> &'static str {
        "slack-webhook"
    }

    fn keys(&self) -> &'static [&'static str] {
        &["url"]
    }

    fn pace(&self, destination: &str, _: &Keys) -> Pace {
        own_pace(destination, 3, Duration::from_secs(1))
    }

    async fn send_card(&self, to: Recipient<'_>, message: Outgoing<'_>) -> Result<(), SendError> {
        let rendered = blocks::render(message.card, message.plain, false);
        let body = blocks::without_previews(rendered).to_string();
        read(&http::post_to_webhook(to.client, to.url()?, body).await?)
    }
}

fn read(answer: &Answer) -> Result<(), SendError> {
    if answer.status.is_success() {
        return Ok(());
    }
    if !answer.is_rejection() {
        return Err(answer.try_later("Slack"));
    }
    let code = str::from_utf8(&answer.body).ok().and_then(http::error_code);
    let cause = answer.describe("Slack", code);
    let blames_payload = match code {
        Some(code) => codes::blames_payload(code),
        None => matches!(answer.status.as_u16(), 400 | 413),
    };
    if blames_payload {
        return Err(SendError::refused(Next::PlainText, cause));
    }
    let cause = format!("{cause}; check that the webhook and its channel still exist");
    Err(SendError::refused(answer.after_rejection(), cause))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::channels::samples::{answer, class};

    #[test]
    fn failures_are_sorted_by_what_to_do_next() {
        let outcome = |status, body| class(read(&answer(status, body)));
        assert_eq!(outcome(200, "ok"), None);
        assert_eq!(
            outcome(400, "invalid_blocks"),
            Some((Next::PlainText, false))
        );
        let retried = Some((Next::BackOffSlowly, false));
        assert_eq!(outcome(400, "user_not_found"), retried);
        assert_eq!(outcome(404, "no_service"), retried);
        assert_eq!(
            outcome(410, "channel_is_archived"),
            Some((Next::Suspend, false))
        );
        assert_eq!(outcome(500, "rollup_error"), Some((Next::BackOff, true)));
        assert!(matches!(outcome(429, ""), Some((Next::Wait(_), false))));
    }
}
