//! A Workflows webhook. Its 202 only means that a run of the flow is queued. We never learn how
//! the run went.

use linewatch_core::delivery::{Next, SendError};
use reqwest::{Client, StatusCode};
use serde_json::Value;

use crate::channels::http::{self, Answer};
use crate::config::SecretUrl;

pub async fn send(client: &Client, url: &SecretUrl, message: &Value) -> Result<(), SendError> {
    read(&http::post_to_webhook(client, url, message.to_string()).await?)
}

fn read(answer: &Answer) -> Result<(), SendError> {
    if answer.status.is_success() {
        return Ok(());
    }
    if !answer.is_rejection() {
        return Err(answer.try_later("Teams"));
    }
    let body = answer.json();
    let code = body["error"]["code"].as_str().and_then(http::error_code);
    let cause = answer.describe("Teams", code);
    let advice = match (answer.status, code) {
        (StatusCode::PAYLOAD_TOO_LARGE, _) => {
            return Err(SendError::refused(Next::PlainText, cause));
        }
        (_, Some("WorkflowTriggerIsNotEnabled")) => {
            "the flow is off or deleted, so turn it on in Workflows"
        }
        (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN, _) => {
            "copy the flow's whole URL, and let \"Anyone\" trigger it"
        }
        _ => "check that the flow still exists, and copy its URL again",
    };
    Err(SendError::refused(
        answer.after_rejection(),
        format!("{cause}; {advice}"),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::channels::samples::{answer, class};

    #[test]
    fn failures_are_sorted_by_what_to_do_next() {
        let outcome = |status| class(read(&answer(status, "")));
        assert_eq!(outcome(202), None);
        assert_eq!(outcome(401), Some((Next::BackOffSlowly, false)));
        assert_eq!(outcome(410), Some((Next::Suspend, false)));
        assert_eq!(outcome(408), Some((Next::BackOff, false)));
        assert_eq!(outcome(413), Some((Next::PlainText, false)));
        assert_eq!(outcome(502), Some((Next::BackOff, true)));
    }

    #[test]
    fn a_flow_that_is_off_is_explained() {
        let body = r#"{"error": {"code": "WorkflowTriggerIsNotEnabled"}}"#;
        let error = read(&answer(400, body)).unwrap_err();
        assert!(
            error.next == Next::BackOffSlowly && error.cause.contains("turn it on"),
            "{error:?}"
        );
    }
}
