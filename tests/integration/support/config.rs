//! A configuration file, with the environment and flags that go with it.

use std::path::Path;

use super::api::ADMIN_TOKEN;
use super::feed::Feed;
use super::mail::{self, MailServer};
use super::postgres::Postgres;
use super::process::{Outcome, Process};
use super::slack::Slack;
use super::webhook::Webhook;
use super::{SECRET, ntfy, scratch};

/// Keys for an operator that polls a second time only if it is restarted or asked to.
pub const POLLS_ONCE: &str = "interval = \"1h\"\ncadence = \"rest\"";

/// The `keys` that some methods take are more lines of TOML for the same table.
#[derive(Clone, Default)]
pub struct Config {
    pub text: String,
    pub env: Vec<(String, String)>,
    pub flags: Vec<String>,
}

impl Config {
    /// Starts from an empty database in the shared cluster. Clones share that database.
    pub fn fresh() -> Self {
        Self::on(Postgres::shared())
    }

    /// Starts from the whole text of a file.
    pub fn from_text(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            ..Self::default()
        }
    }

    pub fn on(postgres: &Postgres) -> Self {
        Self::with_database(&format!("url = {:?}", postgres.create_database()))
    }

    /// Has the program start a private server.
    pub fn with_data_dir(data_dir: &Path) -> Self {
        Self::with_database(&format!("data_dir = {data_dir:?}"))
    }

    fn with_database(keys: &str) -> Self {
        Self::with_default_lease(keys).table("[cluster]", "lease = \"2s\"")
    }

    /// For a test in which no replica dies. A short lease can lapse on a busy machine, and then a
    /// message may be sent twice.
    pub fn with_default_lease(database_keys: &str) -> Self {
        Self::default()
            .table("[server]", "listen = \"127.0.0.1:0\"")
            .table("[database]", database_keys)
    }

    /// Runs a command to its end, with this file and environment.
    #[track_caller]
    pub fn command(&self, args: &[&str]) -> Outcome {
        let file = scratch::file("linewatch.toml", &self.text);
        Process::spawn(&[args, &["--config", &file]].concat(), &self.env).finish()
    }

    pub fn database_url(&self) -> String {
        let file: toml::Table = self.text.parse().unwrap();
        file["database"]["url"].as_str().unwrap().to_owned()
    }

    /// Adds keys to the first table with this heading.
    pub fn adding_to(mut self, heading: &str, keys: &str) -> Self {
        assert!(self.text.contains(heading), "there is no {heading}");
        self.text = self
            .text
            .replacen(heading, &format!("{heading}\n{keys}"), 1);
        self
    }

    /// Turns on the admin routes of the API.
    pub fn with_admin_token(self) -> Self {
        self.adding_to("[server]", &format!("admin_token = {ADMIN_TOKEN:?}"))
    }

    /// Lets the API store webhook URLs.
    pub fn with_encryption_key(self) -> Self {
        let key = SECRET.repeat(8);
        self.adding_to("[database]", &format!("encryption_key = {key:?}"))
    }

    pub fn table(mut self, heading: &str, keys: &str) -> Self {
        self.text += &format!("{heading}\n{keys}\n\n");
        self
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn flag(mut self, name: &str, value: &str) -> Self {
        self.flags.extend([name.to_owned(), value.to_owned()]);
        self
    }

    pub fn operator(self, id: &str, feed: &Feed) -> Self {
        self.operator_at(id, &feed.alerts_url(), "")
    }

    /// Polled every second, unless `keys` set an interval.
    pub fn operator_at(self, id: &str, url: &str, keys: &str) -> Self {
        let interval = if keys.contains("interval =") {
            ""
        } else {
            "interval = \"1s\"\n"
        };
        self.table(
            "[[operators]]",
            &format!("id = {id:?}\nurl = {url:?}\n{interval}{keys}"),
        )
    }

    pub fn slack(self, slack: &Slack) -> Self {
        self.env("SLACK_BOT_TOKEN", &Slack::bot_token())
            .slack_app(slack, r#"bot_token = "${SLACK_BOT_TOKEN}""#)
    }

    pub fn slack_app(self, slack: &Slack, keys: &str) -> Self {
        let api_url = slack.url("/api");
        self.table("[slack]", &format!("api_url = {api_url:?}\n{keys}"))
    }

    pub fn destination(self, id: &str, kind: &str, keys: &str) -> Self {
        self.table(
            "[[destinations]]",
            &format!("id = {id:?}\nkind = {kind:?}\n{keys}"),
        )
    }

    pub fn slack_channel(self, id: &str, channel: &str) -> Self {
        self.destination(id, "slack", &format!("channel = {channel:?}"))
    }

    pub fn webhook(self, id: &str, webhook: &Webhook) -> Self {
        let secret = webhook
            .secret
            .as_ref()
            .map(|secret| format!("\nsecret = {secret:?}"))
            .unwrap_or_default();
        self.destination(
            id,
            webhook.kind,
            &format!("url = {:?}{secret}", webhook.url),
        )
    }

    pub fn ntfy(self, id: &str, server: &Webhook) -> Self {
        let keys = format!("url = {:?}\ntoken = {:?}", server.url, ntfy::TOKEN);
        self.destination(id, "ntfy", &keys)
    }

    pub fn mail_server(self, url: &str) -> Self {
        let keys = format!("url = {url:?}\nfrom = 'linewatch <{}>'", mail::FROM);
        self.table("[mail]", &keys)
    }

    pub fn mail(self, id: &str, server: &MailServer) -> Self {
        self.mail_server(&server.url)
            .destination(id, "mail", &format!("to = {:?}", mail::TO))
    }

    /// Adds a webhook destination that is subscribed to all of the operator `metro`.
    pub fn subscribed_webhook(self, id: &str, webhook: &Webhook) -> Self {
        self.webhook(id, webhook).subscribe(id, "metro")
    }

    pub fn subscribe(self, destination: &str, operator: &str) -> Self {
        self.subscribe_with(destination, operator, "")
    }

    pub fn subscribe_with(self, destination: &str, operator: &str, keys: &str) -> Self {
        self.table(
            "[[subscriptions]]",
            &format!("destination = {destination:?}\noperator = {operator:?}\n{keys}"),
        )
    }
}
