//! `linewatch health`: a container's health check that needs no curl.

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};

use super::ConfigFile;
use crate::config::Part;
use crate::net;

#[derive(clap::Args)]
pub struct Args {
    /// Ask /readyz, which also needs the database, in place of /healthz
    #[arg(long)]
    ready: bool,
    /// The service's address [default: `listen` in the file]
    #[arg(long, value_name = "ADDR")]
    listen: Option<SocketAddr>,
    #[command(flatten)]
    file: ConfigFile,
}

pub async fn run(args: Args) -> Result<()> {
    let mut address = args.listen.map_or_else(
        || {
            args.file
                .load_part(Part::Listen)
                .map(|config| config.server.listen)
        },
        Ok,
    )?;
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    let url = format!(
        "http://{address}/{}",
        if args.ready { "readyz" } else { "healthz" }
    );
    let client = reqwest::Client::builder()
        .tls_backend_preconfigured(net::tls_config()?)
        .no_proxy()
        .build()?;
    let response = client
        .get(&url)
        .timeout(Duration::from_secs(5))
        .send()
        .await;
    let response = response.map_err(|error| anyhow!("{url}: {}", net::describe(&error)))?;
    ensure!(
        response.status().is_success(),
        "{url}: {}",
        response.text().await.unwrap_or_default().trim()
    );
    Ok(())
}
