//! Hands a message to the channel that its destination uses.

use linewatch_core::commute::{Placement, Posted};
use linewatch_core::delivery::{Content, Next, SendError};
use linewatch_core::message::Card;
use reqwest::Client;

use super::teams::bot::Bot;
use super::{console, fit, slack, teams, webhook};
use crate::config::{Config, Target};
use crate::net;

#[derive(Clone)]
pub struct Channels {
    client: Client,
    teams: Bot,
}

impl Channels {
    pub fn new(client: Client) -> Self {
        Self {
            teams: Bot::new(client.clone()),
            client,
        }
    }

    pub fn teams(&self) -> &Bot {
        &self.teams
    }

    /// Makes one attempt. Only a channel with threads says where the message ended up.
    pub async fn send(
        &self,
        config: &Config,
        destination: &str,
        target: &Target,
        content: &Content,
    ) -> Result<Option<Posted>, SendError> {
        match (content, target) {
            (
                Content::Card {
                    card,
                    placement,
                    plain,
                },
                _,
            ) => self
                .send_card(config, destination, target, card, placement, *plain)
                .await
                .map_err(|error| error.given(content)),
            (Content::Event { id, body }, Target::Webhook { url, secret }) => {
                let client = self.client_for(config, target)?;
                webhook::send(client, url, secret.as_ref(), id, body).await?;
                Ok(None)
            }
            (Content::Event { .. }, _) => Err(wrong_content(target)),
        }
    }

    async fn send_card(
        &self,
        config: &Config,
        destination: &str,
        target: &Target,
        card: &Card,
        placement: &Placement,
        plain: bool,
    ) -> Result<Option<Posted>, SendError> {
        let client = self.client_for(config, target)?;
        let public_url = config.server.public_url.as_ref();
        let with_pages = public_url.map(|url| fit::with_public_url(card, url.expose()));
        let card = with_pages.as_ref().unwrap_or(card);
        match target {
            Target::Slack {
                channel,
                installation,
            } => {
                let settings = &config.slack;
                let installation = installation.as_ref();
                let message = slack::render(card, plain, settings.is_interactive());
                slack::api::send(client, settings, installation, channel, placement, message).await
            }
            Target::Teams {
                conversation,
                service_url,
            } => {
                let service_url = service_url.as_ref();
                let message = teams::render_for_bot(card, plain);
                self.teams
                    .send(config, conversation, service_url, placement, &message)
                    .await
            }
            Target::SlackWebhook { url } => {
                slack::webhook::send(client, url, slack::render(card, plain, false)).await?;
                Ok(None)
            }
            Target::TeamsWebhook { url } => {
                teams::webhook::send(client, url, &teams::render(card, plain)).await?;
                Ok(None)
            }
            Target::Console => {
                console::send(destination, card).await?;
                Ok(None)
            }
            Target::Webhook { .. } => Err(wrong_content(target)),
        }
    }

    /// A URL from the API may reach only public addresses, unless the file allows more.
    fn client_for(&self, config: &Config, target: &Target) -> Result<&Client, SendError> {
        match target.webhook_url() {
            Some(url) if url.is_from_api() && !config.server.allow_private_webhooks => {
                net::public_client(url.expose())
                    .map_err(|error| SendError::refused(Next::BackOff, error.to_string()))
            }
            _ => Ok(&self.client),
        }
    }
}

/// What shows people that messages reach them.
pub fn test_card() -> Content {
    let card = Card {
        title: "linewatch is connected".into(),
        paragraphs: vec!["This is a test. Transit alerts will arrive here.".to_owned()],
        ..Card::default()
    };
    Content::Card {
        card: Box::new(card),
        placement: Placement::TopLevel,
        plain: false,
    }
}

fn wrong_content(target: &Target) -> SendError {
    let cause = format!("this message is not for a {} destination", target.kind());
    SendError::refused(Next::BackOff, cause)
}
