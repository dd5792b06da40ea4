//! Posts, replies and edits through Slack's Web API.

use linewatch_core::commute::{Placement, Posted};
use linewatch_core::delivery::{Next, SendError};
use reqwest::Client;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{blocks, codes};
use crate::channels::http::{self, Answer};
use crate::config::{Installation, Slack};

#[derive(Deserialize)]
struct Body {
    ok: bool,
    error: Option<String>,
    channel: Option<String>,
    ts: Option<String>,
}

pub async fn send(
    client: &Client,
    settings: &Slack,
    installation: Option<&Installation>,
    channel: &str,
    placement: &Placement,
    message: Value,
) -> Result<Option<Posted>, SendError> {
    let installed_token = installation.map(|installed| &installed.token);
    let Some(token) = installed_token.or(settings.bot_token.as_ref()) else {
        let cause = "there is no `bot_token` in the [slack] table";
        return Err(SendError::refused(Next::Hold, cause));
    };
    let (method, arguments) = call(channel, placement, message);
    let request = client
        .post(settings.method_url(method))
        .bearer_auth(token.expose());
    match http::post_json(request, arguments.to_string()).await {
        Ok(answer) => read(&answer),
        // The token is all that can keep this request from being built.
        Err(error) if error.next == Next::Suspend => {
            Err(SendError::refused(Next::Hold, error.cause))
        }
        Err(error) => Err(error),
    }
}

/// The method to call and its arguments. Replies and edits go where Slack said that the first
/// message went, since a post to a user's id lands in a conversation with an id of its own. A
/// channel's id is used as it is now, since it can change.
fn call(channel: &str, placement: &Placement, mut arguments: Value) -> (&'static str, Value) {
    let is_channel_id = channel.starts_with(['C', 'G']) && !channel.contains(char::is_lowercase);
    let place_of = |root: &Posted| {
        json!(if is_channel_id {
            channel
        } else {
            &root.conversation
        })
    };
    match placement {
        Placement::TopLevel => arguments["channel"] = json!(channel),
        Placement::Reply { root, broadcast } => {
            arguments["channel"] = place_of(root);
            arguments["thread_ts"] = json!(root.id);
            arguments["reply_broadcast"] = json!(broadcast);
        }
        Placement::Edit { root } => {
            arguments["channel"] = place_of(root);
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
    let Ok(body) = serde_json::from_slice::<Body>(&answer.body) else {
        if answer.status.is_success() {
            return Err(SendError::in_doubt("Slack's answer could not be read"));
        }
        // A refusal that is not in Slack's own form comes from something like a proxy.
        return Err(answer.try_later("Slack"));
    };
    if !body.ok {
        let code = body.error.as_deref().and_then(http::error_code);
        return Err(codes::error(code.unwrap_or("no error code"), answer));
    }
    let place = body.channel.zip(body.ts);
    Ok(place.map(|(conversation, id)| Posted { conversation, id }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::channels::samples::{answer, class};

    #[test]
    fn replies_and_edits_go_where_the_first_message_went() {
        let posted = answer(200, r#"{"ok": true, "channel": "D1", "ts": "1.50"}"#);
        let root = read(&posted).unwrap().unwrap();

        let in_thread = Placement::Reply {
            root: root.clone(),
            broadcast: true,
        };
        let (method, reply) = call("U1", &in_thread, json!({}));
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
            let body = json!({"ok": false, "error": code}).to_string();
            class(read(&answer(200, &body))).unwrap()
        };
        assert!(matches!(outcome("ratelimited"), (Next::Wait(_), false)));
        let an_hour = Next::Wait(std::time::Duration::from_secs(3600));
        assert_eq!(outcome("message_limit_exceeded"), (an_hour, false));
        assert_eq!(outcome("internal_error"), (Next::BackOff, true));
        assert_eq!(outcome("never_heard_of"), (Next::BackOff, false));
        assert_eq!(outcome("token_revoked"), (Next::Hold, false));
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
        let body = r#"{"ok": false, "error": "bad token xoxb-123"}"#;
        let error = read(&answer(200, body)).unwrap_err();
        assert!(!error.cause.contains("xoxb-123"));
    }
}
