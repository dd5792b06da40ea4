//! `linewatch demo`: the real service, database and HTTP, between invented operators and stand-ins
//! for Slack and Teams.

mod script;
mod stand_ins;
mod timetable;
mod trains;

use std::io::Write;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, bail};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use self::script::OPERATORS;
use super::service;
use crate::cli::output;
use crate::config::{self, Config, Server};
use crate::private_postgres::NotInstalled;
use crate::web::demo::Demo;

const DESTINATIONS: [&str; 3] = ["you", "slack", "teams"];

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
        let mut config = configure(stand_ins::start(demo.clone())?, folder.path())?;
        config.server.listen = args.listen.unwrap_or_else(free_address);
        Ok(config)
    };
    match service::run(None, load, Some(demo.clone()), welcome).await {
        Err(error) if error.is::<NotInstalled>() => bail!(
            "the demo makes a database of its own, and cannot find the PostgreSQL server; {}, \
             or in Docker use the image of deploy/Dockerfile.demo",
            NotInstalled::REMEDY
        ),
        outcome => outcome,
    }
}

fn welcome(mut address: SocketAddr) {
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    let text = format!(
        "\nThree invented operators are acting out a morning. Press Ctrl-C to stop.\n\n  \
         See it in Slack and Teams:  http://{address}/demo\n  \
         The status board:           http://{address}/\n"
    );
    // If nothing reads standard output, only this thread waits.
    std::thread::spawn(move || writeln!(output::stdout(), "{text}"));
}

/// Writes the timetables into `folder`, and returns a configuration that uses `stand_ins`.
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
    for operator in &OPERATORS {
        let id = operator.id;
        let name = operator.name;
        let seconds = operator.seconds_between_polls;
        let route = operator.routes[0].id;
        timetable::write(&folder.join(id), operator.routes)
            .context("cannot write the demo's timetable")?;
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
        if operator.has_trip_feed {
            source += &format!("trip_updates = \"http://{stand_ins}/{id}/trips\"\n");
            source += &format!("trip_interval = \"{seconds}s\"\n");
        }
        for destination in DESTINATIONS {
            source += &format!(
                r#"
[[subscriptions]]
destination = "{destination}"
operator = "{id}"
routes = ["{route}"]
"#
            );
        }
    }
    let commute = trains::commute(Timestamp::now().in_tz(zone)?.time());
    for destination in DESTINATIONS {
        source += &format!("\n[[subscriptions]]\ndestination = \"{destination}\"\n{commute}");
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
