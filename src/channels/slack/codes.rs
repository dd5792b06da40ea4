//! What each of the Web API's error codes asks of us.

use std::time::Duration;

use linewatch_core::delivery::{Next, SendError};

use crate::channels::http::Answer;

const QUOTA_WAIT: Duration = Duration::from_secs(3600);

pub fn error(code: &str, answer: &Answer) -> SendError {
    let (next, meaning) = match code {
        "ratelimited" | "rate_limited" => (answer.wait(), "Slack asks us to slow down"),
        "message_limit_exceeded" => (
            Next::Wait(QUOTA_WAIT),
            "the workspace has used up its allowance of messages",
        ),
        "internal_error" | "fatal_error" => {
            return SendError::in_doubt(format!("Slack failed part way ({code})"));
        }

        "invalid_auth"
        | "not_authed"
        | "token_revoked"
        | "token_expired"
        | "account_inactive"
        | "not_allowed_token_type" => (
            Next::Hold,
            "Slack refuses the token; set `bot_token` to the app's xoxb- token, \
             or install the app again",
        ),
        "missing_scope" => (
            Next::Hold,
            "the Slack app needs the chat:write scope; add it and reinstall the app",
        ),
        "messages_tab_disabled" => (
            Next::BackOffSlowly,
            "turn on the Messages tab in the Slack app's App Home settings",
        ),
        "channel_not_found" => (
            Next::Suspend,
            "the bot cannot see the channel; check its id, and /invite the bot to it",
        ),
        "not_in_channel" => (
            Next::Suspend,
            "the bot is not in the channel; /invite it there",
        ),
        "is_archived" | "is_inactive" => (
            Next::Suspend,
            "the channel is archived; unarchive it or choose another",
        ),
        "user_disabled" | "user_not_found" => (Next::Suspend, "the person is not in the workspace"),
        "no_permission"
        | "access_denied"
        | "accesslimited"
        | "team_access_not_granted"
        | "restricted_action"
        | "restricted_action_read_only_channel"
        | "restricted_action_thread_only_channel"
        | "ekm_access_denied"
        | "app_access_restricted" => (
            Next::BackOffSlowly,
            "the bot may not post there; ask a Slack admin to allow it",
        ),

        "cannot_reply_to_message"
        | "thread_not_found"
        | "restricted_action_thread_locked"
        | "restricted_action_non_threadable_channel" => {
            (Next::RootGone, "the thread takes no replies")
        }
        "message_not_found" | "cant_update_message" | "edit_window_closed" | "block_mismatch" => (
            Next::RootGone,
            "the first message is gone or cannot be edited",
        ),

        _ if blames_payload(code) => (Next::PlainText, "Slack refused the message"),
        _ => (Next::BackOff, "Slack did not take the message"),
    };
    SendError::refused(next, format!("{meaning} ({code})"))
}

/// Whether the code means that something in our message was wrong.
pub fn blames_payload(code: &str) -> bool {
    matches!(
        code,
        "invalid_blocks"
            | "invalid_blocks_format"
            | "msg_blocks_too_long"
            | "msg_too_long"
            | "no_text"
            | "invalid_arguments"
            | "invalid_payload"
            | "invalid_post_type"
            | "invalid_charset"
    )
}
