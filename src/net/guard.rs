//! Keeps URLs that others choose away from this machine and the networks around it: webhooks that
//! arrive by the API, and the redirects of public servers.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::LazyLock;

use anyhow::{Result, anyhow, ensure};
use hyper_util::client::proxy::matcher::Matcher;
use reqwest::Client;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use url::{Host, Url};

#[derive(Debug, thiserror::Error)]
#[error(
    "the URL leads to a private address; \
     to allow that, set `allow_private_webhooks = true` in [server]"
)]
pub struct PrivateAddress;

pub const PRIVATE_REDIRECT: &str = "a public server redirected to a private address; \
     if that is where it should lead, put that address in the configuration";

/// Each is a network and the length of its prefix.
const PRIVATE_V4: [([u8; 4], u32); 15] = [
    ([0, 0, 0, 0], 8),
    ([10, 0, 0, 0], 8),
    ([100, 64, 0, 0], 10),
    ([127, 0, 0, 0], 8),
    // Azure's platform address looks public, but is served by the virtual machine's host.
    ([168, 63, 129, 16], 32),
    ([169, 254, 0, 0], 16),
    ([172, 16, 0, 0], 12),
    ([192, 0, 0, 0], 24),
    ([192, 0, 2, 0], 24),
    ([192, 88, 99, 0], 24),
    ([192, 168, 0, 0], 16),
    ([198, 18, 0, 0], 15),
    ([198, 51, 100, 0], 24),
    ([203, 0, 113, 0], 24),
    // Multicast, reserved and broadcast.
    ([224, 0, 0, 0], 3),
];

/// A client that can reach only public addresses, if `url` is not itself a private one.
///
/// It connects to the very addresses that it checked, so a name cannot change its answer in
/// between. It has a pool of its own, and no proxy, since a proxy would resolve the name unchecked.
pub fn public_client(url: &Url) -> Result<&'static Client> {
    static CLIENT: LazyLock<Result<Client>> = LazyLock::new(|| {
        Ok(super::client::builder()?
            .no_proxy()
            .dns_resolver(PublicResolver)
            .build()?)
    });
    // A literal address never reaches the resolver.
    ensure!(literal(url).is_none_or(is_public), PrivateAddress);
    CLIENT
        .as_ref()
        .map_err(|error| anyhow!("cannot set up the HTTP client: {error}"))
}

/// The client that may follow a redirect to `to`. The server at `from` sent it, and `peer` is the
/// address that answered. A private server may lead anywhere, and a public one only to public ones.
///
/// Fails with [`PrivateAddress`], now or when the client looks the name up.
pub async fn client_after_redirect<'a>(
    ordinary: &'a Client,
    from: &Url,
    peer: Option<SocketAddr>,
    to: &Url,
) -> Result<&'a Client> {
    // Behind a proxy, the peer is the proxy.
    let server = peer.filter(|_| !goes_by_proxy(from));
    if looks_private(from) || server.is_some_and(|server| !is_public(server.ip())) {
        return Ok(ordinary);
    }
    ensure!(!looks_private(to), PrivateAddress);
    if !goes_by_proxy(to) {
        return public_client(to);
    }
    // The proxy does its own look-up, and may know names that this machine cannot resolve.
    if let Some(name) = to.domain().filter(|name| Some(*name) != from.domain())
        && let Ok(mut found) = tokio::net::lookup_host((name, 0)).await
    {
        ensure!(found.all(|address| is_public(address.ip())), PrivateAddress);
    }
    Ok(ordinary)
}

/// By the same rules as the ordinary client.
fn goes_by_proxy(url: &Url) -> bool {
    static PROXIES: LazyLock<Matcher> = LazyLock::new(Matcher::from_system);
    let origin = url.origin().ascii_serialization().parse();
    origin.is_ok_and(|origin| PROXIES.intercept(&origin).is_some())
}

/// What can be told without a look-up, for an early and clear refusal.
pub fn looks_private(url: &Url) -> bool {
    let is_localhost =
        |name: &str| name.trim_end_matches('.').rsplit('.').next() == Some("localhost");
    url.domain().is_some_and(is_localhost)
        || literal(url).is_some_and(|address| !is_public(address))
}

fn literal(url: &Url) -> Option<IpAddr> {
    match url.host()? {
        Host::Ipv4(address) => Some(address.into()),
        Host::Ipv6(address) => Some(address.into()),
        Host::Domain(_) => None,
    }
}

struct PublicResolver;

impl Resolve for PublicResolver {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let found: Vec<SocketAddr> =
                tokio::net::lookup_host((name.as_str(), 0)).await?.collect();
            if !found.iter().all(|address| is_public(address.ip())) {
                return Err(PrivateAddress.into());
            }
            Ok(Box::new(found.into_iter()) as Addrs)
        })
    }
}

fn is_public(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => is_public_v6(address),
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    !PRIVATE_V4.iter().any(|(network, prefix)| {
        (address.to_bits() ^ u32::from_be_bytes(*network)) >> (32 - prefix) == 0
    })
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    match address.segments() {
        // NAT64 is how a network with only IPv6 reaches IPv4 hosts.
        [0x64, 0xff9b, 0, 0, 0, 0, ..] => {
            is_public_v4(Ipv4Addr::from_bits(address.to_bits() as u32))
        }
        // Teredo and other protocols, 6to4, and documentation.
        [0x2001, ..0x200 | 0xdb8, ..] | [0x2002 | 0x3fff, ..] => false,
        // Global unicast, which leaves out loopback, mapped, local and multicast addresses.
        [first, ..] => (0x2000..0x4000).contains(&first),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_refused(host: &str) -> bool {
        looks_private(&format!("https://{host}/hook").parse().unwrap())
    }

    #[test]
    fn private_addresses_are_known_however_they_are_written() {
        let hosts = "localhost LOCALHOST. a.localhost 127.0.0.1 127.1 2130706433 0x7f.0.0.1
            0177.0.0.1 0 10.255.255.255 100.64.0.0 100.127.255.255 169.254.0.1 172.16.0.0
            172.31.255.255 192.168.0.1 198.19.0.1 224.0.0.1 255.255.255.255 [::] [::1]
            [::ffff:127.0.0.1] [::10.0.0.1] [64:ff9b::10.0.0.1] [64:ff9b:1::1] [fc00::1] [fd12::1]
            [fe80::1] [fec0::1] [ff02::1] [2002:a00:1::] [2001::1] [2001:db8::1]";
        for host in hosts.split_whitespace() {
            assert!(is_refused(host), "{host}");
        }
    }

    #[tokio::test]
    async fn a_name_that_resolves_to_a_private_address_is_refused() {
        let refusal = PublicResolver.resolve("localhost".parse().unwrap()).await;
        assert!(refusal.is_err_and(|error| error.is::<PrivateAddress>()));
    }

    /// No request is made.
    #[tokio::test]
    async fn only_a_private_server_may_redirect_to_a_private_address() {
        let ordinary = crate::net::client().unwrap();
        let to = "http://127.0.0.1/admin".parse().unwrap();
        for (from, is_allowed) in [
            ("http://feed.invalid/", false),
            ("http://localhost/", true),
            ("http://[::1]/", true),
        ] {
            let from = from.parse().unwrap();
            let client = client_after_redirect(&ordinary, &from, None, &to).await;
            assert_eq!(client.is_ok(), is_allowed, "{from}");
        }
    }

    #[test]
    fn their_public_neighbours_are_not() {
        let hosts = "example.org localhost.example.org 9.255.255.255 11.0.0.0 100.63.255.255
            100.128.0.0 172.15.255.255 172.32.0.0 223.255.255.255 [2001:200::1] [2a00::1]
            [64:ff9b::11.0.0.0]";
        for host in hosts.split_whitespace() {
            assert!(!is_refused(host), "{host}");
        }
    }
}
