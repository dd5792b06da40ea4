//! A Workflows webhook. Its 202 only means that a run of the flow is queued. We never learn how
//! the run went.

use std::time::Duration;

use async_trait::async_trait;
use linewatch_core::delivery::{Next, Pace, SendError};
use reqwest::StatusCode;

use crate::channels::http::{self, Answer};
use crate::channels::pace::own_pace;
use crate::config::Fault;
use crate::config::channel::{ChannelKind, Keys, Outgoing, Recipient};

struct TeamsWebhook;

inventory::submit!(&TeamsWebhook as &dyn ChannelKind);

#[async_trait]
impl ChannelKind for TeamsWebhook {
    fn name(&self) -> &'static str {
        "teams-webhook"
    }

    fn keys(&self) -> &'static [&'static str] {
        &["url"]
    }

    fn check_keys(&self, keys: &Keys) -> Result<(), Fault> {
        let host = keys.url.as_ref().map_or("", |url| url.host());
        let is_connector = host.ends_with(".webhook.office.com") || host == "outlook.office.com";
        let problem = "Office 365 Connectors were switched off in May 2026; in Teams, make a \
                       Workflow from the template \"Send webhook alerts to a channel\" and use \
                       its URL";
        Fault::unless(!is_connector, "url", problem)
    }

    /// A flow may post 25 times in 300 s. It accepts more, and then fails without telling us.
    fn pace(&self, destination: &str, _: &Keys) -> Pace {
        own_pace(destination, 10, Duration::from_secs(20))
    }

    fn test_outcome(&self) -> &'static str {
        "was accepted. If it does not show in Teams, look at the Workflow's run history"
    }

    async fn send_card(&self, to: Recipient<'_>, message: Outgoing<'_>) -> Result<(), SendError> {
        let body = super::render(message.card, message.plain).to_string();
        read(&http::post_to_webhook(to.client, to.url()?, body).await?)
    }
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
