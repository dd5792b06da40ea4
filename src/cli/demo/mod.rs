//! `linewatch demo`: the real service, database and HTTP, between invented operators and stand-ins for Slack and Teams.

mod feeds;
mod gtfs;
mod script;
mod sinks;

use std::io::{self, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::Path;
use std::sync::Arc;

use actix_web::web::Data;
use actix_web::{App, HttpServer};
use anyhow::Context;
use jiff::tz::TimeZone;

use self::script::Operator;
use super::service;
use crate::config::{self, Config, Server};
use crate::web::demo::Demo;

/// Each with the seconds between its polls.
const OPERATORS: [(&Operator, u8); 3] =
    [(&script::METRO, 2), (&script::RAIL, 4), (&script::BUSES, 2)];

#[derive(clap::Args)]
pub struct Args {
    /// Where to serve [default: 127.0.0.1:8080, or a free port if that is taken]
    #[arg(long, value_name = "ADDR")]
    listen: Option<SocketAddr>,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let folder = tempfile::Builder::new()
        .prefix("linewatch-demo-")
        .tempdir()?;
    let demo = Arc::new(Demo::default());
    let load = || {
        let mut config = configure(start_stand_ins(demo.clone())?, folder.path())?;
        config.server.listen = args.listen.unwrap_or_else(free_address);
        Ok(config)
    };
    service::run(None, load, Some(demo.clone()), welcome).await
}

fn welcome(mut address: SocketAddr) {
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    let _ = writeln!(
        io::stdout(),
        "\nThree invented operators are acting out a morning. Press Ctrl-C to stop.\n\n  \
         See it in Slack and Teams:  http://{address}/demo\n  \
         The status board:           http://{address}/\n"
    );
}

/// Serves the feeds and the sinks on loopback, on the running actix system.
fn start_stand_ins(demo: Arc<Demo>) -> anyhow::Result<SocketAddr> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))
        .context("cannot open a port for the demo's feeds")?;
    let address = listener.local_addr()?;
    let (stage, demo) = (Data::new(feeds::Stage::default()), Data::from(demo));
    let app = move || {
        App::new()
            .app_data(stage.clone())
            .app_data(demo.clone())
            .configure(feeds::routes)
            .configure(sinks::routes)
    };
    actix_rt::spawn(
        HttpServer::new(app)
            .workers(1)
            .disable_signals()
            .listen(listener)?
            .run(),
    );
    Ok(address)
}

/// Writes the static GTFS into `folder`, and returns the configuration that ties everything together.
fn configure(stand_ins: SocketAddr, folder: &Path) -> anyhow::Result<Config> {
    // The operators keep the viewer's time, so that "until" agrees with their clock.
    let system_zone = TimeZone::system();
    let zone = system_zone
        .iana_name()
        .filter(|name| TimeZone::get(name).is_ok())
        .unwrap_or("UTC");
    let mut source = format!(
        r#"
slack = {{ bot_token = "xoxb-demo", api_url = "http://{stand_ins}/slack" }}
destinations = [
    {{ id = "you", kind = "console" }},
    {{ id = "slack", kind = "slack", channel = "CCOMMUTE" }},
    {{ id = "teams", kind = "teams-webhook", url = "http://{stand_ins}/teams" }},
]
"#
    );
    for (
        Operator {
            id, name, routes, ..
        },
        seconds,
    ) in OPERATORS
    {
        gtfs::write(&folder.join(id), routes).context("cannot write the demo's static GTFS")?;
        source += &format!(
            r#"
[[operators]]
id = "{id}"
name = "{name}"
url = "http://{stand_ins}/{id}"
gtfs = "{id}"
interval = "{seconds}s"
timezone = "{zone}"
"#
        );
        for destination in ["you", "slack", "teams"] {
            let route = routes[0].id;
            source += &format!(
                "[[subscriptions]]\ndestination = {destination:?}\noperator = {id:?}\nroutes = [{route:?}]\n"
            );
        }
    }
    let mut config = config::parse(&source, &folder.join("demo.toml"), &|_| None)?;
    // Always a fresh private database, so that invented alerts never reach a real one.
    config.database.data_dir = Some(folder.join("database"));
    Ok(config)
}

fn free_address() -> SocketAddr {
    let usual = Server::default().listen;
    if TcpListener::bind(usual).is_ok() {
        usual
    } else {
        SocketAddr::new(usual.ip(), 0)
    }
}
