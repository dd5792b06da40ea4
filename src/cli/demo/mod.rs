//! `linewatch demo`: the real service, database and HTTP, against built-in feeds of invented operators.

mod feeds;
mod script;

use std::io::{self, Write};
use std::net::{SocketAddr, TcpListener};
use std::path::Path;

use super::service;
use crate::config::{self, Server};

#[derive(clap::Args)]
pub struct Args {
    /// Where to serve [default: 127.0.0.1:8080, or a free port if that is taken]
    #[arg(long, value_name = "ADDR")]
    listen: Option<SocketAddr>,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    // Always a fresh private database, so that invented alerts never reach a real one.
    let data_dir = tempfile::Builder::new().prefix("linewatch-demo-").tempdir()?;
    let load = || {
        let mut config = config::parse(&feeds::start()?, Path::new("demo"), &|_| None)?;
        config.server.listen = args.listen.unwrap_or_else(free_address);
        config.database.data_dir = Some(data_dir.path().to_owned());
        Ok(config)
    };
    service::run(None, load, |_| {
        let _ = writeln!(io::stdout(), "Three invented operators are acting out a morning. Press Ctrl-C to stop.\n");
    })
    .await
}

fn free_address() -> SocketAddr {
    let usual = Server::default().listen;
    if TcpListener::bind(usual).is_ok() { usual } else { SocketAddr::new(usual.ip(), 0) }
}
