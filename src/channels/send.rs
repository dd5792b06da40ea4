//! Hands a message to the channel that its destination uses.

use linewatch_actors::metrics::METRICS;
use linewatch_core::commute::{Placement, Posted};
use linewatch_core::delivery::{Content, Label, Next, SendError};
use linewatch_core::message::Card;
use reqwest::Client;

use super::public_url::with_public_url;
use super::teams::bot::Bot;
use super::{slack, teams};
use crate::config::channel::{Outgoing, Recipient, wrong_content};
use crate::config::{Config, DestinationKind, Target};
use crate::net;

#[derive(Clone)]
pub struct Channels {
    client: Client,
    teams: Bot,
}

impl Channels {
    pub fn new(client: Client) -> Self {
        for kind in DestinationKind::names() {
            METRICS.expect_sends(kind);
        }
        Self {
            teams: Bot::new(client.clone()),
            client,
        }
    }

    pub fn teams(&self) -> &Bot {
        &self.teams
    }

    /// Makes one attempt. Only the Slack and Teams apps say where the message ended up.
    pub async fn send(
        &self,
        config: &Config,
        destination: &str,
        target: &Target,
        content: &Content,
    ) -> Result<Option<Posted>, SendError> {
        let client = self.client_for(config, target)?;
        let to = |keys| Recipient {
            destination,
            keys,
            config,
            client,
        };
        let (card, placement, label, plain) = match (content, target) {
            (
                Content::Card {
                    card,
                    placement,
                    label,
                    plain,
                },
                _,
            ) => (card, placement, label, *plain),
            (Content::Event { id, body }, Target::Channel { kind, keys }) => {
                return kind.send_event(to(keys), id, body).await.map(|()| None);
            }
            (Content::Event { .. }, _) => return Err(wrong_content(target.kind())),
        };
        let public_url = config.server.public_url.as_ref();
        let with_pages = public_url.map(|url| with_public_url(card, url.expose()));
        let card = with_pages.as_ref().unwrap_or(card);
        let sent = match target {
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
            Target::Channel { kind, keys } => {
                let outgoing = Outgoing {
                    card,
                    placement,
                    label,
                    plain,
                };
                kind.send_card(to(keys), outgoing).await.map(|()| None)
            }
        };
        sent.map_err(|error| error.given(content))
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
        label: Label::unique(fastrand::u128(..)),
        plain: false,
    }
}
