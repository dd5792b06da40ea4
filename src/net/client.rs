//! The TLS settings and the HTTP client.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use anyhow::{Context, Result};
use rustls::{ClientConfig, RootCertStore};

const USER_AGENT: &str = concat!("linewatch/", env!("CARGO_PKG_VERSION"));
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// Trusts the system's roots and the built-in ones, so that a machine with no CA bundle works too.
pub fn tls_config() -> Result<ClientConfig> {
    static CONFIG: LazyLock<Result<ClientConfig, rustls::Error>> = LazyLock::new(build_tls_config);
    CONFIG.clone().context("cannot set up TLS")
}

pub fn system_roots() -> Arc<RootCertStore> {
    static ROOTS: LazyLock<Arc<RootCertStore>> = LazyLock::new(|| {
        let mut roots = RootCertStore {
            roots: webpki_roots::TLS_SERVER_ROOTS.to_vec(),
        };
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        Arc::new(roots)
    });
    ROOTS.clone()
}

fn build_tls_config() -> Result<ClientConfig, rustls::Error> {
    #[expect(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but builds minutes faster than aws-lc"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let builder =
        ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
    Ok(builder
        .with_root_certificates(system_roots())
        .with_no_client_auth())
}

/// Follows no redirects, since a request may carry a key. It asks for gzip and undoes it, so a
/// caller's limit counts the unpacked bytes. Only connecting has a timeout: callers set the rest.
pub fn client() -> Result<reqwest::Client> {
    builder()?.build().context("cannot set up the HTTP client")
}

pub(super) fn builder() -> Result<reqwest::ClientBuilder> {
    Ok(reqwest::Client::builder()
        // As many as the notifier has requests in flight. Thousands of feeds on one host must not
        // each keep a connection.
        .pool_max_idle_per_host(1024)
        .tls_backend_preconfigured(tls_config()?)
        .redirect(reqwest::redirect::Policy::none())
        .referer(false)
        .connect_timeout(CONNECT_TIMEOUT)
        .user_agent(USER_AGENT))
}
