//! The `ssl` options of a connection string, with the meanings that libpq gives them.
//!
//! `prefer` and `require` check the issuer only if there is a root certificate. Unlike in libpq,
//! `verify-ca` without one is `verify-full`, a client's key can have no passphrase, and a list of
//! revocations is refused, since none is checked.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::version::{TLS12, TLS13};
use rustls::{ClientConfig, SupportedProtocolVersion};

use super::options::Options;
use super::settings::Host;
use super::verifier::Verifier;
use crate::net;

const MODES: [&str; 6] = [
    "disable",
    "allow",
    "prefer",
    "require",
    "verify-ca",
    "verify-full",
];
/// Their order is also that of their spelling.
const VERSIONS: [&str; 4] = ["TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3"];

pub struct Tls {
    /// If not, a server that takes no TLS is used in the clear.
    pub is_required: bool,
    /// Starts the handshake without asking the server first.
    pub is_direct: bool,
    trust: Trust,
    identity: Option<Identity>,
    versions: Vec<&'static SupportedProtocolVersion>,
    sends_name: bool,
}

#[derive(Debug, PartialEq)]
enum Trust {
    Anyone,
    /// The machine's authorities sign for anybody, so the name is always checked.
    System,
    File {
        path: PathBuf,
        checks_name: bool,
    },
}

/// The files of the client's certificate.
struct Identity {
    certificate: PathBuf,
    key: PathBuf,
}

impl Tls {
    /// `None` if no connection will use TLS.
    pub fn read(options: &Options, hosts: &[Host]) -> Result<Option<Self>> {
        let mode = mode(options)?;
        if mode == "disable" || hosts.iter().all(Host::is_socket) {
            return Ok(None);
        }
        ensure!(
            mode != "verify-full" || options.get("host").is_some(),
            "`sslmode=verify-full` needs a `host` to check the certificate against"
        );
        let root_file = options.file("sslrootcert", "root.crt");
        if let Some(list) = options.file("sslcrl", "root.crl") {
            bail!("`sslcrl` is not supported, and {} exists", list.display());
        }
        let negotiation = options.one_of("sslnegotiation", &["postgres", "direct"])?;
        let tls = Self {
            is_required: !matches!(mode, "allow" | "prefer"),
            is_direct: negotiation == Some("direct"),
            trust: trust(mode, root_file),
            identity: identity(options)?,
            versions: versions(options)?,
            sends_name: options.one_of("sslsni", &["0", "1"])? != Some("0"),
        };
        ensure!(
            tls.is_required || !tls.is_direct,
            "`sslnegotiation=direct` needs `sslmode=require` or stronger"
        );
        tls.client_config()?;
        Ok(Some(tls))
    }

    /// Reads the files anew, so that a renewed certificate needs no restart.
    pub fn client_config(&self) -> Result<ClientConfig> {
        let provider = net::tls_config()?.crypto_provider().clone();
        let builder = ClientConfig::builder_with_provider(provider.clone())
            .with_protocol_versions(&self.versions)?;
        let verifier = |roots, checks_name| {
            Arc::new(Verifier {
                roots,
                checks_name,
                algorithms: provider.signature_verification_algorithms,
            })
        };
        let builder = match &self.trust {
            Trust::System => builder.with_root_certificates(net::system_roots()),
            Trust::Anyone => builder
                .dangerous()
                .with_custom_certificate_verifier(verifier(None, false)),
            Trust::File { path, checks_name } => {
                let roots = read_certificates("sslrootcert", path)?;
                builder
                    .dangerous()
                    .with_custom_certificate_verifier(verifier(Some(roots), *checks_name))
            }
        };
        let mut config = match &self.identity {
            Some(identity) => {
                let resolver = SingleCertAndKey::from(identity.read(&provider)?);
                builder.with_client_cert_resolver(Arc::new(resolver))
            }
            None => builder.with_no_client_auth(),
        };
        config.enable_sni = self.sends_name;
        if self.is_direct {
            config.alpn_protocols = vec![b"postgresql".to_vec()];
        }
        Ok(config)
    }
}

fn mode(options: &Options) -> Result<&str> {
    let default = if options.get("sslrootcert") == Some("system") {
        "verify-full"
    } else if options.one_of("requiressl", &["0", "1"])? == Some("1") {
        "require"
    } else {
        "prefer"
    };
    Ok(options.one_of("sslmode", &MODES)?.unwrap_or(default))
}

fn trust(mode: &str, root_file: Option<PathBuf>) -> Trust {
    match root_file {
        Some(path) if path != Path::new("system") => Trust::File {
            path,
            checks_name: mode == "verify-full",
        },
        None if !mode.starts_with("verify") => Trust::Anyone,
        _ => Trust::System,
    }
}

fn identity(options: &Options) -> Result<Option<Identity>> {
    if options.one_of("sslcertmode", &["allow", "disable"])? == Some("disable") {
        return Ok(None);
    }
    let Some(certificate) = options.file("sslcert", "postgresql.crt") else {
        let label = options.label("sslkey");
        ensure!(options.get("sslkey").is_none(), "{label} needs `sslcert`");
        return Ok(None);
    };
    let key = options.file("sslkey", "postgresql.key");
    let key = key.with_context(|| format!("{} needs `sslkey`", options.label("sslcert")))?;
    Ok(Some(Identity { certificate, key }))
}

fn versions(options: &Options) -> Result<Vec<&'static SupportedProtocolVersion>> {
    let lowest = options.one_of("ssl_min_protocol_version", &VERSIONS)?;
    let highest = options.one_of("ssl_max_protocol_version", &VERSIONS)?;
    let allowed = lowest.unwrap_or("TLSv1.2")..=highest.unwrap_or("TLSv1.3");
    let spoken = [("TLSv1.2", &TLS12), ("TLSv1.3", &TLS13)].into_iter();
    let versions = Vec::from_iter(spoken.filter(|it| allowed.contains(&it.0)).map(|it| it.1));
    let label = options.label("ssl_max_protocol_version");
    ensure!(
        !versions.is_empty(),
        "{label} allows neither TLS 1.2 nor 1.3"
    );
    Ok(versions)
}

impl Identity {
    fn read(&self, provider: &CryptoProvider) -> Result<CertifiedKey> {
        let chain = read_certificates("sslcert", &self.certificate)?;
        let path = self.key.display();
        let unreadable = || format!("cannot read the sslkey {path}");
        let bytes = std::fs::read(&self.key).with_context(unreadable)?;
        // The parser's own error could quote a line of the key.
        let key = PrivateKeyDer::from_pem_slice(&bytes).ok();
        let key = key.or_else(|| PrivateKeyDer::try_from(bytes).ok());
        let key = key.and_then(|key| provider.key_provider.load_private_key(key).ok());
        let key = key.with_context(|| {
            format!("the sslkey {path} holds no RSA, ECDSA or Ed25519 key without a passphrase")
        })?;
        let certified = CertifiedKey::new(chain, key);
        // A certificate of X.509 version 1 gives another error here, and the server takes it.
        if let Err(rustls::Error::InconsistentKeys(_)) = certified.keys_match() {
            bail!("the sslkey {path} is not the key of the sslcert");
        }
        Ok(certified)
    }
}

fn read_certificates(option: &str, path: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let all: Result<Vec<_>, _> = CertificateDer::pem_file_iter(path).and_then(Iterator::collect);
    let path = path.display();
    let all =
        all.with_context(|| format!("cannot read the certificates in the {option} {path}"))?;
    ensure!(
        !all.is_empty(),
        "the {option} {path} holds no PEM certificate"
    );
    Ok(all)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(written: &str) -> (String, Trust) {
        let options = Options::read(written, &|_| None).unwrap();
        let mode = mode(&options).unwrap();
        (mode.into(), trust(mode, options.file("sslrootcert", "")))
    }

    #[test]
    fn each_mode_trusts_what_it_does_in_libpq() {
        let file = |checks_name| Trust::File {
            path: "ca.pem".into(),
            checks_name,
        };
        assert_eq!(chosen("host=a"), ("prefer".into(), Trust::Anyone));
        assert_eq!(chosen("requiressl=1"), ("require".into(), Trust::Anyone));
        assert_eq!(chosen("sslmode=require").1, Trust::Anyone);
        assert_eq!(chosen("sslmode=require sslrootcert=ca.pem").1, file(false));
        assert_eq!(chosen("sslmode=verify-ca").1, Trust::System);
        let full = "sslmode=verify-full sslrootcert=ca.pem";
        assert_eq!(chosen(full).1, file(true));
        let system = ("verify-full".into(), Trust::System);
        assert_eq!(chosen("sslrootcert=system"), system);
    }
}
