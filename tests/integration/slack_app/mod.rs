//! The Slack app, as the people in a workspace meet it.

mod alert_buttons;
mod commands;
mod guards;
mod holds;
mod journeys;
mod language;
mod levels;
mod messages;
mod privacy;
mod proxy;
mod queue;
mod removals;
mod set_up;
mod shared_channels;
mod stored_tokens;
mod views;

use crate::support::feed::gtfs_zip;
use crate::support::prelude::*;
use crate::support::scratch;
use crate::support::slack::{HOME_TEAM, Install, Person, Transport};

const PUBLIC_URL: &str = "https://linewatch.example";

/// The service with one operator, "metro", and the stand-ins around it.
struct Deployment {
    service: Service,
    slack: Slack,
    feed: Feed,
    config: Config,
}

impl Deployment {
    /// One workspace, by signed HTTP.
    fn start() -> Self {
        Self::on(Postgres::shared())
    }

    fn on(postgres: &Postgres) -> Self {
        Self::with(Slack::start(), postgres, &Slack::single_workspace_keys())
    }

    /// The operator's zone is known, and is Europe/Lisbon.
    fn in_lisbon() -> Self {
        let keys = Slack::single_workspace_keys();
        let zone = "timezone = 'Europe/Lisbon'";
        Self::with_operator_keys(Slack::start(), Postgres::shared(), &keys, zone)
    }

    /// Any workspace that installs it.
    fn with_oauth() -> Self {
        Self::with_oauth_and("")
    }

    /// `more` follows the keys of the `[slack]` table.
    fn with_oauth_and(more: &str) -> Self {
        let slack = Slack::start();
        let secret = Slack::signing_secret();
        let keys = format!(
            "signing_secret = {secret:?}\n{}\n{more}",
            slack.oauth_keys()
        );
        Self::with(slack, Postgres::shared(), &keys)
    }

    /// The file subscribes the channel CTEAM of the home workspace, with these keys. That workspace
    /// and TOTHER have both installed the app.
    fn with_a_channel_in_the_file(subscription_keys: &str) -> Self {
        let tables = Config::default()
            .slack_channel("office", "CTEAM")
            .subscribe_with("office", "metro", subscription_keys);
        let token = Slack::bot_token();
        let app = Self::with_oauth_and(&format!("bot_token = {token:?}\n{}", tables.text));
        app.install(HOME_TEAM);
        app.install("TOTHER");
        app
    }

    fn with(slack: Slack, postgres: &Postgres, slack_keys: &str) -> Self {
        Self::with_operator_keys(slack, postgres, slack_keys, "")
    }

    /// Returns once the operator's timetable and first poll are stored.
    fn with_operator_keys(slack: Slack, postgres: &Postgres, slack_keys: &str, keys: &str) -> Self {
        let feed = Feed::start(&[]);
        let url = postgres.create_database();
        let database = format!("url = {url:?}\nencryption_key = {:?}", SECRET.repeat(8));
        let timetable = scratch::file("gtfs.zip", timetable());
        let operator = format!("name = \"Metro\"\ngtfs = {timetable:?}\n{keys}");
        let config = Config::with_default_lease(&database)
            .with_admin_token()
            .adding_to("[server]", &format!("public_url = {PUBLIC_URL:?}"))
            .slack_app(&slack, slack_keys)
            .operator_at("metro", &feed.alerts_url(), &operator);
        let mut service = Service::start(&config);
        service.wait_for_timetable();
        feed.wait_for_polls(2);
        Self {
            service,
            slack,
            feed,
            config,
        }
    }

    /// Gives the home workspace a new token, and restarts with it in the file.
    fn replace_bot_token(&mut self) {
        let old = Slack::bot_token();
        let new = format!("{old}-new");
        self.slack.set_token(HOME_TEAM, &new);
        self.slack.refuse(HOME_TEAM, None);
        self.config.text = self.config.text.replace(&old, &new);
        self.service.stop(SIGTERM);
        self.service = Service::start(&self.config);
    }

    #[track_caller]
    fn wait_for_status(&self, words: &str) -> String {
        eventually_some(&format!("status says {words:?}"), || {
            Some(self.service.command(&["status"]).success()).filter(|it| it.contains(words))
        })
    }

    fn events_url(&self) -> String {
        self.service.url("/slack/events")
    }

    fn person(&self, id: &str) -> Person<'_> {
        self.member_of(HOME_TEAM, id)
    }

    fn member_of(&self, team: &str, id: &str) -> Person<'_> {
        Person::new(&self.slack, Transport::Http(self.events_url()), team, id)
    }

    #[track_caller]
    fn install(&self, team: &str) {
        Install::complete(&self.service, &self.slack, team);
    }

    /// Every row of every table that has `text` in it, as anyone with a backup would see it.
    fn rows_with(&self, text: &str) -> Vec<String> {
        let tables =
            self.query("SELECT tablename::text FROM pg_tables WHERE schemaname = 'public'");
        let selects: Vec<_> = tables
            .iter()
            .map(|table| format!("SELECT '{table} ' || t::text FROM {table} t"))
            .collect();
        self.query(&selects.join(" UNION ALL "))
            .into_iter()
            .filter(|row| row.contains(text))
            .collect()
    }

    fn query(&self, statements: &str) -> Vec<String> {
        sql(&self.config, statements)
    }
}

fn timetable() -> Vec<u8> {
    let routes = [
        "route_id,route_short_name,route_long_name,route_type",
        "Red,,Red Line,1",
        "Blue,,Blue Line,1",
    ];
    let stops = [
        "stop_id,stop_name",
        "pk,Park Street",
        "qy,Quay",
        "mk,Market Hall",
    ];
    let trips = ["route_id,trip_id,direction_id", "Red,r,0", "Blue,b,0"];
    let stop_times = [
        "trip_id,stop_id,stop_sequence",
        "r,pk,1",
        "r,qy,2",
        "b,mk,1",
        "b,qy,2",
    ];
    gtfs_zip(&[
        ("routes.txt", &routes),
        ("stops.txt", &stops),
        ("trips.txt", &trips),
        ("stop_times.txt", &stop_times),
    ])
}

#[track_caller]
fn assert_no_subscriptions(person: &Person) {
    assert_says(&person.say("list"), &["no subscriptions"]);
}
