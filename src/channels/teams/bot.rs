//! Posts, replies and edits through the Bot Connector.

use std::sync::Arc;

use linewatch_core::commute::{Placement, Posted};
use linewatch_core::delivery::{Next, SendError};
use reqwest::{Client, Method, StatusCode};
use serde_json::Value;
use url::Url;

use super::codes;
use super::token::Tokens;
use crate::channels::http::{self, Answer};
use crate::config::{Config, Secret, SecretUrl, Teams};

#[derive(Clone)]
pub struct Bot {
    client: Client,
    tokens: Arc<Tokens>,
}

impl Bot {
    pub fn new(client: Client) -> Self {
        Self {
            client,
            tokens: Arc::default(),
        }
    }

    /// Our token goes to `service_url`, which must come from the file or a verified request.
    pub async fn send(
        &self,
        config: &Config,
        conversation: &str,
        service_url: Option<&SecretUrl>,
        placement: &Placement,
        message: &Value,
    ) -> Result<Option<Posted>, SendError> {
        let Some(settings) = &config.teams else {
            let cause = "there is no [teams] table";
            return Err(SendError::refused(Next::BackOff, cause));
        };
        let service_url = service_url.map_or(settings.service_url(), |url| url.expose().as_str());
        let answer = self
            .call(settings, service_url, conversation, placement, message)
            .await?;
        let body = answer.json();
        let id = body["id"].as_str().filter(|id| !id.is_empty());
        Ok(id.map(|id| Posted {
            conversation: conversation.to_owned(),
            id: id.to_owned(),
        }))
    }

    /// Posts `message` in the chat or thread that a verified request came from.
    pub async fn reply(
        &self,
        settings: &Teams,
        conversation: &str,
        service_url: &SecretUrl,
        message: &Value,
    ) -> Result<(), SendError> {
        let service_url = service_url.expose().as_str();
        let placement = &Placement::TopLevel;
        self.call(settings, service_url, conversation, placement, message)
            .await?;
        Ok(())
    }

    /// If our token is refused, tries once more with a new one.
    async fn call(
        &self,
        settings: &Teams,
        service_url: &str,
        conversation: &str,
        placement: &Placement,
        message: &Value,
    ) -> Result<Answer, SendError> {
        let (method, url) = address(service_url, conversation, placement)?;
        let attempt = |token: &Secret| {
            let request = self.client.request(method.clone(), url.clone());
            http::post_json(request.bearer_auth(token.expose()), message.to_string())
        };
        let token = self.tokens.get(&self.client, settings, None).await?;
        let mut answer = attempt(&token).await?;
        if answer.status == StatusCode::UNAUTHORIZED {
            let renewed = self
                .tokens
                .get(&self.client, settings, Some(&token))
                .await?;
            answer = attempt(&renewed).await?;
        }
        if !answer.status.is_success() {
            return Err(codes::error(&answer, *placement != Placement::TopLevel));
        }
        Ok(answer)
    }
}

fn address(
    service_url: &str,
    conversation: &str,
    placement: &Placement,
) -> Result<(Method, Url), SendError> {
    let conversation = match placement {
        Placement::Reply { root, .. } if has_threads(&root.conversation) => {
            format!("{};messageid={}", root.conversation, root.id)
        }
        Placement::TopLevel | Placement::Reply { .. } => conversation.to_owned(),
        Placement::Edit { root } => root.conversation.clone(),
    };
    let mut method = Method::POST;
    let mut path = vec!["v3", "conversations", &conversation, "activities"];
    if let Placement::Edit { root } = placement {
        method = Method::PUT;
        path.push(&root.id);
    }

    let unsafe_url = || SendError::refused(Next::Suspend, "`service_url` must start with https://");
    let mut url = Url::parse(service_url)
        .ok()
        .filter(Teams::is_safe_url)
        .ok_or_else(unsafe_url)?;
    url.path_segments_mut()
        .map_err(|()| unsafe_url())?
        .pop_if_empty()
        .extend(path);
    Ok((method, url))
}

/// Channels have threads, and chats do not.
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
            let placement = Placement::Reply {
                root,
                broadcast: false,
            };
            address(service_url, conversation, &placement).map(|(_, url)| url)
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
