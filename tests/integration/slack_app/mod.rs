//! The Slack app, as the people in a workspace meet it.

mod commands;
mod guards;
mod journeys;
mod set_up;
mod views;

use std::io::{Cursor, Write};

use tokio_postgres::NoTls;
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::support::http::{self, Response};
use crate::support::postgres::Postgres;
use crate::support::prelude::*;
use crate::support::scratch;
use crate::support::slack::{CLIENT_ID, HOME_TEAM, Person, Transport};
use crate::support::wait::block_on;

const PUBLIC_URL: &str = "https://linewatch.example";

const GTFS: [(&str, &str); 4] = [
    (
        "routes.txt",
        "route_id,route_short_name,route_long_name,route_type\nRed,,Red Line,1\nBlue,,Blue Line,1\n",
    ),
    (
        "stops.txt",
        "stop_id,stop_name\npk,Park Street\nqy,Quay\nmk,Market Hall\n",
    ),
    (
        "trips.txt",
        "route_id,trip_id,direction_id\nRed,r,0\nBlue,b,0\n",
    ),
    (
        "stop_times.txt",
        "trip_id,stop_id,stop_sequence\nr,pk,1\nr,qy,2\nb,mk,1\nb,qy,2\n",
    ),
];

/// The service with one operator, "metro", and the stand-ins around it.
struct Deployment {
    service: Service,
    slack: Slack,
    feed: Feed,
    database_url: String,
}

impl Deployment {
    /// One workspace, by signed HTTP.
    fn start() -> Self {
        Self::on(Postgres::shared())
    }

    fn on(postgres: &Postgres) -> Self {
        let keys = format!(
            "bot_token = {:?}\nsigning_secret = {:?}",
            Slack::bot_token(),
            Slack::signing_secret()
        );
        Self::with(Slack::start(), postgres, &keys)
    }

    /// Any workspace that installs it.
    fn with_oauth() -> Self {
        Self::with_oauth_and("")
    }

    /// `more` follows the keys of the `[slack]` table.
    fn with_oauth_and(more: &str) -> Self {
        let slack = Slack::start();
        let keys = format!(
            "signing_secret = {:?}\nclient_id = {CLIENT_ID:?}\nclient_secret = {:?}\nauthorize_url = {:?}\n{more}",
            Slack::signing_secret(),
            Slack::client_secret(),
            slack.url("/authorize"),
        );
        Self::with(slack, Postgres::shared(), &keys)
    }

    /// Returns once the operator's names and first poll are stored.
    fn with(slack: Slack, postgres: &Postgres, slack_keys: &str) -> Self {
        let (feed, database_url) = (Feed::start(&[]), postgres.create_database());
        let config = Config {
            text: String::new(),
            env: Vec::new(),
            flags: Vec::new(),
        }
        .table(
            "[server]",
            &format!("listen = \"127.0.0.1:0\"\npublic_url = {PUBLIC_URL:?}"),
        )
        .table(
            "[database]",
            &format!(
                "url = {database_url:?}\nencryption_key = {:?}",
                SECRET.repeat(8)
            ),
        )
        .table(
            "[slack]",
            &format!("api_url = {:?}\n{slack_keys}", slack.url("/api")),
        )
        .operator_at(
            "metro",
            &feed.alerts_url(),
            &format!("name = \"Metro\"\ngtfs = {:?}", gtfs_file()),
        );
        let deployment = Self {
            service: Service::start(&config),
            slack,
            feed,
            database_url,
        };
        deployment.feed.wait_for_polls(2);
        eventually("the names are stored", || {
            !deployment.query("SELECT 'loaded' FROM networks").is_empty()
        });
        deployment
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
        let (cookie, query) = self.begin_install(team);
        let page = self.finish_install(&cookie, &query);
        assert!(
            page.status < 400 && !page.body.contains(SECRET),
            "{}: {}",
            page.status,
            page.body
        );
    }

    /// Goes as far as pressing Allow. Returns the browser's cookie, and the query that Slack sends it back with.
    #[track_caller]
    fn begin_install(&self, team: &str) -> (String, String) {
        let redirect = self.service.get("/slack/install");
        let header = |name| {
            redirect
                .headers
                .get(name)
                .expect("a redirect with a cookie")
                .to_str()
                .unwrap()
        };
        assert_says(header("set-cookie"), &["HttpOnly"]);
        (
            header("set-cookie").split(';').next().unwrap().to_owned(),
            self.slack.allow(team, header("location")),
        )
    }

    fn finish_install(&self, cookie: &str, query: &str) -> Response {
        http::call(|client| {
            client
                .get(self.service.url(&format!("/slack/oauth?{query}")))
                .header("cookie", cookie)
        })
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

    fn query(&self, sql: &str) -> Vec<String> {
        block_on(async {
            self.connect()
                .await
                .query(sql, &[])
                .await
                .unwrap()
                .iter()
                .map(|row| row.get(0))
                .collect()
        })
    }

    async fn connect(&self) -> tokio_postgres::Client {
        let (client, connection) = tokio_postgres::connect(&self.database_url, NoTls)
            .await
            .unwrap();
        tokio::spawn(connection);
        client
    }
}

fn gtfs_file() -> String {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in GTFS {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    scratch::file("gtfs.zip", zip.finish().unwrap().into_inner())
}

#[track_caller]
fn assert_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} should be in: {text}");
    }
}

#[track_caller]
fn assert_no_subscriptions(person: &Person) {
    assert_says(&person.say("list"), &["no subscriptions"]);
}
