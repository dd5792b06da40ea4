//! One destination of every kind, for tests that put them all through the same timeline.

use super::alert::Alert;
use super::config::Config;
use super::endpoint::Endpoint;
use super::feed::Feed;
use super::inbox::{Inbox, Kind};
use super::mail::MailServer;
use super::slack::Slack;
use super::webhook::Webhook;

const SLACK_CHANNEL: &str = "C0COMMUTE";

pub struct Channels {
    pub slack: Slack,
    pub slack_channel: Inbox,
    pub slack_webhook: Webhook,
    pub teams: Webhook,
    pub signed: Webhook,
    pub ntfy: Webhook,
    pub mail: MailServer,
}

impl Channels {
    /// The ids of the destinations, in the order of `endpoints` and `inboxes`. The console's is
    /// `terminal`.
    pub const IDS: [&str; 6] = ["commuters", "office", "depot", "signage", "phone", "inbox"];

    pub fn start() -> Self {
        let slack = Slack::start();
        let slack_channel = slack.channel(SLACK_CHANNEL);
        let slack_webhook = Webhook::slack();
        let teams = Webhook::teams();
        let signed = Webhook::signed();
        Self {
            slack,
            slack_channel,
            slack_webhook,
            teams,
            signed,
            ntfy: Webhook::ntfy(),
            mail: MailServer::start(),
        }
    }

    /// Adds a destination for each, with no subscription.
    pub fn add_to(&self, config: Config) -> Config {
        let [slack, slack_webhook, teams, signed, ntfy, mail] = Self::IDS;
        config
            .slack(&self.slack)
            .slack_channel(slack, SLACK_CHANNEL)
            .webhook(slack_webhook, &self.slack_webhook)
            .webhook(teams, &self.teams)
            .webhook(signed, &self.signed)
            .ntfy(ntfy, &self.ntfy)
            .mail(mail, &self.mail)
    }

    /// Subscribes all of them, and the console, to everything in `feed`, as the operator `metro`.
    pub fn following(&self, feed: &Feed, config: Config) -> Config {
        let config = self
            .add_to(config.operator("metro", feed))
            .destination("terminal", "console", "");
        Self::IDS
            .into_iter()
            .chain(["terminal"])
            .fold(config, |config, id| config.subscribe(id, "metro"))
    }

    pub fn endpoints(&self) -> [&Endpoint; 6] {
        [
            &self.slack,
            &self.slack_webhook,
            &self.teams,
            &self.signed,
            &self.ntfy,
            &self.mail,
        ]
    }

    pub fn inboxes(&self) -> [&Inbox; 6] {
        [
            &self.slack_channel,
            &self.slack_webhook.inbox,
            &self.teams.inbox,
            &self.signed.inbox,
            &self.ntfy.inbox,
            &self.mail.inbox,
        ]
    }

    /// The inboxes that people read.
    pub fn chats(&self) -> [&Inbox; 5] {
        [
            &self.slack_channel,
            &self.slack_webhook.inbox,
            &self.teams.inbox,
            &self.ntfy.inbox,
            &self.mail.inbox,
        ]
    }

    #[track_caller]
    pub fn wait_for(&self, kind: Kind, alert: &Alert) {
        for inbox in self.inboxes() {
            inbox.wait_for(kind, alert);
        }
    }

    #[track_caller]
    pub fn assert_story(&self, alert: &Alert, expected: &[Kind]) {
        for inbox in self.inboxes() {
            assert_eq!(
                inbox.story(alert),
                expected,
                "what {} was told of {:?}",
                inbox.name(),
                alert.subject
            );
        }
    }
}

#[test]
fn every_kind_of_destination_is_among_them() {
    let feed = Feed::start(&[]);
    let config = Channels::start().following(&feed, Config::default());
    let kinds = linewatch::config::DestinationKind::names().iter();
    // The Teams app has its own tests, since a conversation must be installed first.
    for kind in kinds.filter(|kind| **kind != "teams") {
        assert!(config.text.contains(&format!("kind = {kind:?}")), "{kind}");
    }
}
