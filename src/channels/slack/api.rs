//! Posts, replies and edits through Slack's Web API.

use linewatch_core::commute::{Placement, Posted};
use reqwest::Client;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{blocks, codes};
use crate::channels::http::{self, Answer};
use crate::channels::{Next, SendError};
use crate::config::{Installation, Slack};

#[derive(Deserialize)]
struct Outcome {
    ok: bool,
    error: Option<String>,
    channel: Option<String>,
    ts: Option<String>,
}

pub async fn send(
    client: &Client,
    workspace: &Slack,
    installation: Option<&Installation>,
    channel: &str,
    placement: &Placement,
    message: Value,
) -> Result<Option<Posted>, SendError> {
    let Some(token) = installation
        .map(|installed| &installed.token)
        .or(workspace.bot_token.as_ref())
    else {
        return Err(SendError::refused(
            Next::Suspend,
            "there is no `bot_token` in the [slack] table",
        ));
    };
    let (method, arguments) = call(channel, placement, message);
    let request = client
        .post(workspace.method_url(method))
        .bearer_auth(token.expose());
    read(&http::post_json(request, arguments.to_string()).await?)
}

/// Replies and edits go where Slack said that the first message went: a post to a user's id lands in a conversation
/// with an id of its own.
fn call(channel: &str, placement: &Placement, mut arguments: Value) -> (&'static str, Value) {
    match placement {
        Placement::TopLevel => arguments["channel"] = json!(channel),
        Placement::Reply { root, broadcast } => {
            arguments["channel"] = json!(root.conversation);
            arguments["thread_ts"] = json!(root.id);
            arguments["reply_broadcast"] = json!(broadcast);
        }
        Placement::Edit { root } => {
            arguments["channel"] = json!(root.conversation);
            arguments["ts"] = json!(root.id);
            return ("chat.update", arguments);
        }
    }
    ("chat.postMessage", blocks::without_previews(arguments))
}

fn read(answer: &Answer) -> Result<Option<Posted>, SendError> {
    if !answer.status.is_success() && !answer.is_rejection() {
        return Err(answer.try_later("Slack"));
    }
    match serde_json::from_slice(&answer.body) {
        Ok(Outcome {
            ok: true,
            channel,
            ts,
            ..
        }) => Ok(channel
            .zip(ts)
            .map(|(conversation, id)| Posted { conversation, id })),
        Ok(Outcome { error, .. }) => Err(codes::error(
            error
                .as_deref()
                .and_then(http::error_code)
                .unwrap_or("no error code"),
            answer,
        )),
        Err(_) if answer.status.is_success() => {
            Err(SendError::in_doubt("Slack's answer could not be read"))
        }
        // A refusal that is not in Slack's own form comes from something in between, such as a proxy.
        Err(_) => Err(answer.try_later("Slack")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::channels::samples::{answer, class};

    #[test]
    fn replies_and_edits_go_where_the_first_message_went() {
        let root = read(&answer(
            200,
            r#"{"ok": true, "channel": "D1", "ts": "1.50"}"#,
        ))
        .unwrap()
        .unwrap();

        let (method, reply) = call(
            "U1",
            &Placement::Reply {
                root: root.clone(),
                broadcast: true,
            },
            json!({}),
        );
        assert_eq!(method, "chat.postMessage");
        assert!(
            reply["channel"] == "D1"
                && reply["thread_ts"] == "1.50"
                && reply["reply_broadcast"] == true
        );
        assert_eq!(
            call("U1", &Placement::Edit { root }, json!({})),
            ("chat.update", json!({"channel": "D1", "ts": "1.50"}))
        );
    }

    #[test]
    fn failures_are_sorted_by_what_to_do_next() {
        let outcome = |code| {
            class(read(&answer(
                200,
                &json!({"ok": false, "error": code}).to_string(),
            )))
            .unwrap()
        };
        assert!(matches!(outcome("ratelimited"), (Next::Wait(_), false)));
        assert!(
            matches!(outcome("message_limit_exceeded"), (Next::Wait(wait), false) if wait.as_secs() == 3600)
        );
        assert_eq!(outcome("internal_error"), (Next::BackOff, true));
        assert_eq!(outcome("never_heard_of"), (Next::BackOff, false));
        assert_eq!(outcome("token_revoked"), (Next::Suspend, false));
        assert_eq!(outcome("not_in_channel"), (Next::Suspend, false));
        assert_eq!(outcome("message_not_found"), (Next::RootGone, false));
        assert_eq!(outcome("invalid_blocks"), (Next::PlainText, false));

        assert_eq!(
            class(read(&answer(200, "<html>"))),
            Some((Next::BackOff, true))
        );
        assert_eq!(
            class(read(&answer(403, "<html>"))),
            Some((Next::BackOff, false))
        );
        assert_eq!(class(read(&answer(503, ""))), Some((Next::BackOff, true)));
    }

    #[test]
    fn free_text_in_an_answer_is_not_repeated() {
        let error = read(&answer(
            200,
            r#"{"ok": false, "error": "bad token xoxb-123"}"#,
        ))
        .unwrap_err();
        assert!(!error.cause.contains("xoxb-123"));
    }
}
