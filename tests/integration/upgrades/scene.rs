//! The deployment that each release's dump was made in, and is opened in again.
//!
//! The dumps were made with these alerts, ids and keys, so none of them may change.

use std::fs;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::proxy::Proxy;
use super::tram::Tram;
use crate::support::endpoint::Endpoint;
use crate::support::inbox::Inbox;
use crate::support::postgres;
use crate::support::prelude::*;
use crate::support::slack::{HOME_TEAM, Person, Transport};

/// The workspace that added the app by OAuth, so its token is stored encrypted.
pub const OAUTH_TEAM: &str = "T0002";

/// A workspace whose token Slack refuses, in the dumps of 0.2.0 and later.
pub const HELD_TEAM: &str = "T0003";

/// Each Slack conversation that has a thread about `Alerts::signal`, with its workspace.
pub const SLACK_THREADS: [(&str, &str); 3] = [
    (HOME_TEAM, "C0COMMUTE"),
    (HOME_TEAM, "DADA"),
    (OAUTH_TEAM, "C0SHARED"),
];

pub fn dumps() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/dumps")
}

pub fn input(name: &str) -> String {
    let path = dumps().join("inputs").join(name);
    path.to_str().unwrap().to_owned()
}

/// The folder that holds what one release stored and said.
pub struct Release(pub PathBuf);

impl Release {
    pub fn all() -> Vec<Self> {
        let entries = fs::read_dir(dumps()).unwrap();
        let releases: Vec<Self> = entries
            .map(|entry| entry.unwrap().path())
            .filter(|folder| folder.join("database.sql").exists())
            .map(Self)
            .collect();
        assert!(!releases.is_empty(), "no release has been saved");
        releases
    }

    /// Whether its dump has the operator `tram`, and all else that came with 0.2.0.
    pub fn has_tram(&self) -> bool {
        !self.0.ends_with("0.1.0")
    }

    pub fn read(&self, name: &str) -> String {
        let path = self.0.join(name);
        // The test harness shows this if the test fails.
        eprintln!("reading {}", path.display());
        fs::read_to_string(path).unwrap()
    }
}

/// What the outside world remembered when the dump was made.
#[derive(Serialize, Deserialize)]
pub struct Outside {
    pub oauth_token: String,
    /// The `ts` of every message in each of `SLACK_THREADS`.
    pub slack_history: Vec<Vec<String>>,
    /// The `ts` of the first message about `Alerts::signal` in each of them.
    pub slack_roots: Vec<String>,
    /// The `webhook-id` and body of the event that was sent and never answered.
    pub unanswered_id: String,
    pub unanswered_body: String,
}

/// The alerts of the operator `metro`, with their state in the dump.
pub struct Alerts {
    /// Told to every rider of the Red Line, and then updated.
    pub signal: Alert,
    /// Told, and then muted in chat and by a subscription from the API.
    pub flood: Alert,
    /// Told, and ended.
    pub tree: Alert,
    /// Told, and then suppressed.
    pub police: Alert,
    /// Planned for a date that no test will see.
    pub works: Alert,
    /// Its first event to `signage` and its first card to `depot` were in flight.
    pub bridge: Alert,
}

impl Alerts {
    fn new() -> Self {
        Self {
            signal: Alert::new("signal", "Signal fault at Museum is holding trains")
                .on("Red")
                .described("Engineers are on their way. Tickets are valid on bus 12.")
                .linking_to("https://metro.example/alerts/signal"),
            flood: Alert::new("flood", "Flooding near Market Hall slows all journeys").on("Blue"),
            tree: Alert::new("tree", "A fallen tree blocks one track").on("Green"),
            police: Alert::new("police", "Police are attending an incident").on("Yellow"),
            works: Alert::new("works", "Orchard closes for platform works")
                .on("Green")
                .at("orchard")
                .with_no_service()
                .during("2090-03-04T05:00:00Z", "2090-03-06T01:00:00Z"),
            bridge: Alert::new("bridge", "Swing bridge stuck open by Canal Wharf").on("Silver"),
        }
    }
}

pub struct Scene {
    pub alerts: Alerts,
    pub metro: Feed,
    /// The feed of a second operator, which is down in the dump.
    pub rail: Feed,
    pub tram: Option<Tram>,
    /// The file's destinations `commuters`, `office`, `depot` and `signage`, and with `tram` also
    /// `phone` and `inbox`.
    pub channels: Channels,
    /// The file's `admin` webhook.
    pub pager: Endpoint,
    /// Stands behind every webhook URL that came by the API.
    pub partner: Webhook,
    pub database_url: String,
    pub began: Timestamp,
    proxy: Proxy,
}

impl Scene {
    pub fn of(release: &Release) -> Self {
        let rail = Feed::start(&[]);
        rail.fail(Reply::status(503));
        let proxy = Proxy::start();
        let mut channels = Channels::start();
        let mut partner = Webhook::signed();
        for (name, webhook) in [
            ("office", &mut channels.slack_webhook),
            ("depot", &mut channels.teams),
            ("signage", &mut channels.signed),
            ("phone", &mut channels.ntfy),
            ("partner", &mut partner),
        ] {
            webhook.url = proxy.name(name, &webhook.url);
        }
        Self {
            alerts: Alerts::new(),
            metro: Feed::start(&[]),
            rail,
            tram: release.has_tram().then(|| Tram::start(&proxy)),
            channels,
            pager: Endpoint::start("the pager", |_| Ok(Reply::status(204))),
            partner,
            database_url: Postgres::shared().create_database(),
            began: Timestamp::now(),
            proxy,
        }
    }

    /// Puts the database, the feed and Slack back as they were when the dump was made.
    pub fn restore(release: &Release) -> (Self, Outside) {
        let scene = Self::of(release);
        let outside: Outside = serde_json::from_str(&release.read("outside.json")).unwrap();
        postgres::execute(&scene.database_url, &release.read("database.sql"));
        scene.publish_as_dumped(&[]);
        if let Some(tram) = &scene.tram {
            tram.publish_as_dumped();
        }

        let slack = &scene.channels.slack;
        slack.set_token(OAUTH_TEAM, &outside.oauth_token);
        slack.add_member(HOME_TEAM, "UADA");
        slack.add_member(HOME_TEAM, "UBO");
        for ((team, channel), history) in SLACK_THREADS.iter().zip(&outside.slack_history) {
            for ts in history {
                slack.add_to_history(team, channel, ts);
            }
        }
        (scene, outside)
    }

    /// Lists what the feed had when the dump was made, and `more`.
    pub fn publish_as_dumped(&self, more: &[&Alert]) {
        let alerts = &self.alerts;
        let signal = alerts.signal.revised();
        let dumped = [
            &signal,
            &alerts.flood,
            &alerts.police,
            &alerts.works,
            &alerts.bridge,
        ];
        self.metro.publish(&[&dumped, more].concat());
    }

    /// Starts the service on a restored database, and waits until it has sent what was in flight.
    ///
    /// The timetable cannot be downloaded, so names can only come from the dump.
    pub fn resume(&self) -> Service {
        self.resume_with(&self.config_without_timetable())
    }

    pub fn resume_with(&self, config: &Config) -> Service {
        let service = Service::start(config);
        service.wait_for_status("/readyz", 200);
        self.channels.signed.wait_for_requests(1);
        self.channels.teams.wait_for_requests(1);
        self.rail.wait_for_requests(1);
        self.metro.wait_for_polls(3);
        service
    }

    pub fn config_without_timetable(&self) -> Config {
        self.config(&self.metro.serve("/gtfs.zip", Reply::status(404)))
    }

    pub fn config(&self, timetable: &str) -> Config {
        let channels = &self.channels;
        let database = format!(
            "url = {:?}\nretention = \"3650d\"\nencryption_key = {:?}",
            self.database_url,
            SECRET.repeat(8)
        );
        let server = "public_url = \"https://linewatch.example\"\nallow_private_webhooks = true";
        let slack_keys = [Slack::single_workspace_keys(), channels.slack.oauth_keys()].join("\n");
        let metro = format!("name = \"Metro\"\ntimezone = \"Europe/London\"\ngtfs = {timetable:?}");
        let subscriptions = fs::read_to_string(input("subscriptions.toml")).unwrap();

        let mut config = Config::with_default_lease(&database)
            .with_admin_token()
            .adding_to("[server]", server)
            .env("HTTP_PROXY", &self.proxy.url)
            .env("NO_PROXY", "127.0.0.1")
            .slack_app(&channels.slack, &slack_keys)
            .operator_at("metro", &self.metro.alerts_url(), &metro)
            .operator("rail", &self.rail)
            .slack_channel("commuters", "C0COMMUTE")
            .webhook("office", &channels.slack_webhook)
            .webhook("depot", &channels.teams)
            .webhook("signage", &channels.signed)
            .destination("terminal", "console", "")
            .destination("pager", "webhook", &self.admin_keys("pager", &self.pager));
        config.text += &subscriptions;
        if let Some(tram) = &self.tram {
            config = config
                .table("[[operators]]", &tram.keys)
                .ntfy("phone", &channels.ntfy)
                .mail("inbox", &channels.mail);
            config.text += &fs::read_to_string(input("subscriptions-since-0.2.0.toml")).unwrap();
        }
        config
    }

    /// The keys of a `webhook` destination that is told when a feed is down.
    pub fn admin_keys(&self, name: &str, endpoint: &Endpoint) -> String {
        let url = self.proxy.name(name, &endpoint.url("/events"));
        format!("url = {url:?}\nadmin = true")
    }

    pub fn person<'a>(&'a self, service: &Service, team: &str, id: &str) -> Person<'a> {
        let transport = Transport::Http(service.url("/slack/events"));
        Person::new(&self.channels.slack, transport, team, id)
    }

    /// The conversations of `SLACK_THREADS`.
    pub fn slack_inboxes(&self) -> [Inbox; 3] {
        SLACK_THREADS.map(|(team, channel)| self.channels.slack.channel_in(team, channel))
    }
}

/// The body of each request so far.
pub fn events_at(endpoint: &Endpoint) -> Vec<Value> {
    let requests = endpoint.requests();
    requests
        .iter()
        .map(|request| request.json().unwrap())
        .collect()
}
