//! Posts, replies and edits through the Bot Connector.

use std::sync::Arc;
use std::time::Duration;

use linewatch_core::commute::{Placement, Posted};
use linewatch_core::message::Card;
use reqwest::{Client, Method, StatusCode};
use serde_json::Value;
use url::Url;

use super::token::Tokens;
use super::{adaptive_card, codes};
use crate::channels::http::{self, Answer};
use crate::channels::{Next, Pace, SendError};
use crate::config::{Config, Secret, SecretUrl, Teams};

#[derive(Clone)]
pub struct Bot {
    client: Client,
    tokens: Arc<Tokens>,
}

/// Teams allows a conversation 8 requests in 2 s and 1,800 an hour, and an app 50 a second. What is left over is for
/// answers to commands.
pub fn pacing(destination: &str) -> Vec<Pace> {
    vec![
        Pace {
            key: format!("destination {destination}"),
            shared: false,
            burst: 4,
            period: Duration::from_millis(2100),
        },
        Pace {
            key: "teams bot".into(),
            shared: true,
            burst: 15,
            period: Duration::from_millis(33),
        },
    ]
}

impl Bot {
    pub fn new(client: Client) -> Self {
        Self {
            client,
            tokens: Arc::default(),
        }
    }

    /// Our token goes to `service_url`, so that must come from the file or from a verified request.
    pub async fn send(
        &self,
        config: &Config,
        conversation: &str,
        service_url: Option<&SecretUrl>,
        placement: &Placement,
        card: &Card,
        plain: bool,
    ) -> Result<Option<Posted>, SendError> {
        let Some(settings) = &config.teams else {
            return Err(SendError::refused(
                Next::BackOff,
                "there is no [teams] table",
            ));
        };
        let service_url = service_url.map_or(settings.service_url(), |url| url.expose().as_str());
        let (method, url) = address(service_url, conversation, placement)?;
        let answer = self
            .call(
                settings,
                method,
                url,
                &adaptive_card::render_for_bot(card, plain),
            )
            .await?;
        if !answer.status.is_success() {
            return Err(codes::error(&answer, *placement != Placement::TopLevel));
        }
        let body: Value = serde_json::from_slice(&answer.body).unwrap_or_default();
        let id = body["id"].as_str().filter(|id| !id.is_empty());
        Ok(id.map(|id| Posted {
            conversation: conversation.to_owned(),
            id: id.to_owned(),
        }))
    }

    /// Posts `activity` in the chat or thread that a verified request came from.
    pub async fn reply(
        &self,
        settings: &Teams,
        conversation: &str,
        service_url: &SecretUrl,
        activity: &Value,
    ) -> Result<(), SendError> {
        let (method, url) = address(
            service_url.expose().as_str(),
            conversation,
            &Placement::TopLevel,
        )?;
        let answer = self.call(settings, method, url, activity).await?;
        if answer.status.is_success() {
            Ok(())
        } else {
            Err(codes::error(&answer, false))
        }
    }

    async fn call(
        &self,
        settings: &Teams,
        method: Method,
        url: Url,
        activity: &Value,
    ) -> Result<Answer, SendError> {
        let attempt = |token: &Secret| {
            let request = self
                .client
                .request(method.clone(), url.clone())
                .bearer_auth(token.expose());
            http::post_json(request, activity.to_string())
        };
        let token = self.tokens.get(&self.client, settings, None).await?;
        let answer = attempt(&token).await?;
        if answer.status != StatusCode::UNAUTHORIZED {
            return Ok(answer);
        }
        attempt(
            &self
                .tokens
                .get(&self.client, settings, Some(&token))
                .await?,
        )
        .await
    }
}

fn address(
    service_url: &str,
    conversation: &str,
    placement: &Placement,
) -> Result<(Method, Url), SendError> {
    let (method, conversation, edited) = match placement {
        Placement::Reply { root, .. } if has_threads(&root.conversation) => (
            Method::POST,
            format!("{};messageid={}", root.conversation, root.id),
            None,
        ),
        Placement::TopLevel | Placement::Reply { .. } => {
            (Method::POST, conversation.to_owned(), None)
        }
        Placement::Edit { root } => (Method::PUT, root.conversation.clone(), Some(&root.id)),
    };
    let unsafe_url = || SendError::refused(Next::Suspend, "`service_url` must start with https://");
    let mut url = Url::parse(service_url)
        .ok()
        .filter(Teams::is_safe_url)
        .ok_or_else(unsafe_url)?;
    let path = ["v3", "conversations", &conversation, "activities"];
    url.path_segments_mut()
        .map_err(|()| unsafe_url())?
        .pop_if_empty()
        .extend(path)
        .extend(edited);
    Ok((method, url))
}

/// Only channels do.
fn has_threads(conversation: &str) -> bool {
    conversation.ends_with("@thread.tacv2") || conversation.ends_with("@thread.skype")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_channels_have_threads_and_the_service_keeps_its_path() {
        let reply = |service_url, conversation: &str| {
            let root = Posted {
                conversation: conversation.into(),
                id: "17".into(),
            };
            address(
                service_url,
                conversation,
                &Placement::Reply {
                    root,
                    broadcast: false,
                },
            )
            .map(|(_, url)| url)
        };
        let in_channel = reply("https://teams.example/amer/", "19:a@thread.tacv2").unwrap();
        assert_eq!(
            in_channel.path(),
            "/amer/v3/conversations/19:a@thread.tacv2;messageid=17/activities"
        );
        let in_chat = reply("https://teams.example/amer", "a:b/c?d").unwrap();
        assert_eq!(
            in_chat.path(),
            "/amer/v3/conversations/a:b%2Fc%3Fd/activities"
        );
        assert_eq!(
            reply("http://teams.example/", "a:b").unwrap_err().next,
            Next::Suspend
        );
    }
}
