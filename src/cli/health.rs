//! `linewatch health`: a container's health check that needs no curl.

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use anyhow::{Result, anyhow, bail};

use super::config_file::ConfigFile;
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
    let mut address = match args.listen {
        Some(address) => address,
        None => args.file.load_part(Part::Listen)?.server.listen,
    };
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    let probe = if args.ready { "readyz" } else { "healthz" };
    let url = format!("http://{address}/{probe}");
    let client = reqwest::Client::builder()
        .tls_backend_preconfigured(net::tls_config()?)
        .no_proxy()
        .build()?;
    let request = client.get(&url).timeout(Duration::from_secs(5));
    let response = request.send().await;
    let response = response.map_err(|error| anyhow!("{url}: {}", net::describe(&error)))?;
    if !response.status().is_success() {
        let reason = response.text().await.unwrap_or_default();
        bail!("{url}: {}", reason.trim());
    }
    Ok(())
}
