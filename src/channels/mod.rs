//! Sends one message to one destination, and says what to do next if that fails.

mod console;
mod error;
mod fit;
mod http;
mod pace;
#[cfg(test)]
mod samples;
pub mod slack;
pub mod teams;
mod webhook;

use std::time::Duration;

pub use error::{Next, SendError};
pub use fit::{MUTE, WHY};
pub use pace::{Pace, pacing};

use linewatch_core::commute::{Placement, Posted};
use linewatch_core::message::Card;

use crate::config::{Config, Target};
use crate::net;

const TIMEOUT: Duration = Duration::from_secs(15);

#[derive(Clone, Debug)]
pub enum Content {
    /// For people. `plain` means that the rich form was refused, so only text is sent.
    Card {
        card: Card,
        placement: Placement,
        plain: bool,
    },
    /// For a `webhook` destination. Both are the same on every attempt.
    Event { id: String, body: String },
}

#[derive(Clone)]
pub struct Channels {
    client: reqwest::Client,
    teams: teams::bot::Bot,
}

impl Channels {
    pub fn new(client: reqwest::Client) -> Self {
        Self {
            teams: teams::bot::Bot::new(client.clone()),
            client,
        }
    }

    pub fn teams(&self) -> &teams::bot::Bot {
        &self.teams
    }

    fn client_for(&self, config: &Config, target: &Target) -> Result<&reqwest::Client, SendError> {
        match target
            .webhook_url()
            .filter(|url| url.is_from_api() && !config.server.allow_private_webhooks)
        {
            Some(url) => net::public_client(url.expose())
                .map_err(|e| SendError::refused(Next::BackOff, e.to_string())),
            None => Ok(&self.client),
        }
    }

    /// Makes one attempt. Only a channel with threads says where the message ended up.
    pub async fn send(
        &self,
        config: &Config,
        destination: &str,
        target: &Target,
        content: &Content,
    ) -> Result<Option<Posted>, SendError> {
        let client = self.client_for(config, target)?;
        let outcome = match (target, content) {
            (
                Target::Slack {
                    channel,
                    installation,
                },
                Content::Card {
                    card,
                    placement,
                    plain,
                },
            ) => {
                let message = slack::render(card, *plain, config.slack.is_interactive());
                slack::api::send(
                    client,
                    &config.slack,
                    installation.as_ref(),
                    channel,
                    placement,
                    message,
                )
                .await
            }
            (
                Target::Teams {
                    conversation,
                    service_url,
                },
                Content::Card {
                    card,
                    placement,
                    plain,
                },
            ) => {
                self.teams
                    .send(
                        config,
                        conversation,
                        service_url.as_ref(),
                        placement,
                        card,
                        *plain,
                    )
                    .await
            }
            (Target::SlackWebhook { url }, Content::Card { card, plain, .. }) => {
                slack::webhook::send(client, url, slack::render(card, *plain, false))
                    .await
                    .map(|()| None)
            }
            (Target::TeamsWebhook { url }, Content::Card { card, plain, .. }) => {
                teams::webhook::send(client, url, &teams::render(card, *plain))
                    .await
                    .map(|()| None)
            }
            (Target::Console, Content::Card { card, .. }) => {
                console::send(destination, card).await.map(|()| None)
            }
            (Target::Webhook { url, secret }, Content::Event { id, body }) => {
                webhook::send(client, url, secret.as_ref(), id, body)
                    .await
                    .map(|()| None)
            }
            (Target::Webhook { .. }, Content::Card { .. }) | (_, Content::Event { .. }) => {
                Err(SendError::refused(
                    Next::BackOff,
                    format!("this message is not for a {} destination", target.kind()),
                ))
            }
        };
        outcome.map_err(|error| error.given(content))
    }
}
