//! The least that polling can cost: a keep-alive GET of each URL once a second, evenly spread, with
//! linewatch's HTTP client and allocator. It drops each body as it arrives.

use std::time::Duration;

use anyhow::Result;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let urls = std::env::args().skip(1).map(|url| url.parse());
    let urls: Vec<reqwest::Url> = urls.collect::<Result<_, _>>()?;
    let client = linewatch::net::client()?;
    let mut turns = tokio::time::interval(Duration::from_secs(1) / u32::try_from(urls.len())?);
    for url in urls.iter().cycle() {
        turns.tick().await;
        let mut response = client.get(url.clone()).send().await?;
        while response.chunk().await?.is_some() {}
    }
    Ok(())
}
