//! What the Bot Connector's failures mean.

use linewatch_core::delivery::{Next, SendError};
use serde_json::Value;

use crate::channels::http::{self, Answer};

/// `about_root` says that the request was a reply or an edit. "Not found" then means only that the
/// first message was deleted.
pub fn error(answer: &Answer, about_root: bool) -> SendError {
    if !answer.is_rejection() {
        return answer.try_later("Teams");
    }
    let code = code(&answer.json());
    let (next, advice) = match (answer.status.as_u16(), code.as_deref().unwrap_or_default()) {
        (400 | 413, _) => (Next::PlainText, "it refused the message"),
        // The whole bot is at fault. If we suspended each conversation, they would all have to
        // be resumed once it was mended.
        (401, _) => (
            Next::BackOff,
            "check that the bot is registered with the `app_id` and `tenant_id` in [teams]",
        ),
        (403, "ConversationBlockedByUser" | "MessageWritesBlocked") => (
            Next::Suspend,
            "the bot is blocked or uninstalled there; writing to it starts alerts again",
        ),
        (403, "BotDisabledByAdmin") => (Next::Hold, "a Teams administrator has blocked the app"),
        (403, "InvalidBotApiHost") => (
            Next::BackOffSlowly,
            "set `service_url` to the one for your government cloud",
        ),
        (403, "NotEnoughPermissions") => {
            (Next::BackOffSlowly, "the app is not allowed to post there")
        }
        (403, _) => (Next::Suspend, "add the app to that team or chat"),
        (404, _) if about_root => (Next::RootGone, "the first message is gone"),
        (404, _) => (
            Next::Suspend,
            "there is no such channel or chat, so check its id",
        ),
        (409 | 412, _) => (Next::BackOff, "the conversation was busy"),
        _ => (Next::BackOff, "check `service_url`"),
    };
    let cause = answer.describe("Teams", code.as_deref());
    SendError::refused(next, format!("{cause}; {advice}"))
}

/// When the bot is blocked, the code is in a second JSON document, inside the string `message`.
fn code(body: &Value) -> Option<String> {
    let message = body["message"].as_str().unwrap_or_default();
    let inner: Value = serde_json::from_str(message).unwrap_or_default();
    let code = body["error"]["code"]
        .as_str()
        .or(inner["subCode"].as_str())?;
    http::error_code(code).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::channels::samples::answer;

    #[test]
    fn failures_are_sorted_by_what_to_do_next() {
        let next = |status, about_root| error(&answer(status, ""), about_root).next;
        assert_eq!(
            [next(400, false), next(413, false)],
            [Next::PlainText, Next::PlainText]
        );
        assert_eq!(
            [next(403, true), next(404, false), next(404, true)],
            [Next::Suspend, Next::Suspend, Next::RootGone]
        );
        assert!(
            [401, 412, 500, 503]
                .into_iter()
                .all(|status| next(status, false) == Next::BackOff)
        );
        assert!(matches!(next(429, false), Next::Wait(_)));
    }

    #[test]
    fn a_block_is_recognised_in_its_other_shape() {
        let body = r#"{"errorCode": 209, "message": "{\"subCode\": \"MessageWritesBlocked\"}"}"#;
        assert!(
            error(&answer(403, body), false)
                .cause
                .contains("(MessageWritesBlocked); the bot is blocked")
        );
    }
}
