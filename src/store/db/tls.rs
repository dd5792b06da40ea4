//! A database URL's `sslmode` and `sslrootcert`, with the meanings that libpq gives them.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tokio_postgres::config::SslMode;

use crate::net;

#[derive(Debug, PartialEq)]
enum Trust {
    Anyone,
    /// The machine's authorities sign for anybody, so the name is always checked.
    System,
    File {
        path: String,
        checks_name: bool,
    },
}

pub fn read_url(url: &str) -> Result<(tokio_postgres::Config, ClientConfig)> {
    let mut url = url.to_owned();
    let (mode, trust) = choose(
        take(&mut url, "sslmode")?.as_deref(),
        take(&mut url, "sslrootcert")?,
    )?;
    // The parser's own error could quote the password.
    let settings = url.parse().ok();
    let mut settings: tokio_postgres::Config = settings.context(
        "the database URL is not of the form postgres://user:password@host/name?sslmode=require",
    )?;
    settings.ssl_mode(mode);

    let mut tls = net::tls_config()?;
    let (roots, checks_name) = match trust {
        Trust::System => return Ok((settings, tls)),
        Trust::Anyone => (None, false),
        Trust::File { path, checks_name } => (Some(read_roots(&path)?), checks_name),
    };
    let algorithms = tls.crypto_provider().signature_verification_algorithms;
    tls.dangerous().set_certificate_verifier(Arc::new(Verifier {
        roots,
        checks_name,
        algorithms,
    }));
    Ok((settings, tls))
}

/// Removes a parameter that the driver would refuse, and returns its value.
fn take(url: &mut String, key: &str) -> Result<Option<String>> {
    let parameter = regex::Regex::new(&format!(r"(^|[?&\s])({key}\s*=\s*[^&\s]*)&?"))?;
    let mut value = None;
    while let Some(found) = parameter.captures(url) {
        value = url::form_urlencoded::parse(found[2].as_bytes())
            .next()
            .map(|(_, v)| v.trim_matches([' ', '\'']).into());
        *url = parameter.replace(url, "$1").into_owned();
    }
    Ok(value)
}

fn choose(mode: Option<&str>, root_file: Option<String>) -> Result<(SslMode, Trust)> {
    let wants_system = root_file.as_deref() == Some("system");
    let mode = mode.unwrap_or(if wants_system {
        "verify-full"
    } else {
        "prefer"
    });
    let encryption = match mode {
        "disable" => return Ok((SslMode::Disable, Trust::Anyone)),
        "allow" | "prefer" => SslMode::Prefer,
        "require" | "verify-ca" | "verify-full" => SslMode::Require,
        _ => bail!("sslmode must be disable, allow, prefer, require, verify-ca or verify-full"),
    };
    let trust = match root_file {
        Some(path) if !wants_system => Trust::File {
            path,
            checks_name: mode == "verify-full",
        },
        None if !mode.starts_with("verify") => Trust::Anyone,
        _ => Trust::System,
    };
    Ok((encryption, trust))
}

fn read_roots(path: &str) -> Result<Vec<CertificateDer<'static>>> {
    let roots: Result<Vec<_>, _> = CertificateDer::pem_file_iter(path).and_then(Iterator::collect);
    let roots = roots.with_context(|| format!("cannot read the sslrootcert {path}"))?;
    ensure!(
        !roots.is_empty(),
        "the sslrootcert {path} holds no PEM certificate"
    );
    Ok(roots)
}

#[derive(Debug)]
struct Verifier {
    /// With none, any certificate will do.
    roots: Option<Vec<CertificateDer<'static>>>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let parsed = ParsedCertificate::try_from(certificate)?;
        // A self-signed certificate is trusted by being in the file itself.
        if let Some(roots) = self
            .roots
            .as_ref()
            .filter(|roots| !roots.contains(certificate))
        {
            let mut store = RootCertStore::empty();
            store.add_parsable_certificates(roots.iter().cloned());
            verify_server_cert_signed_by_trust_anchor(
                &parsed,
                &store,
                intermediates,
                now,
                self.algorithms.all,
            )?;
        }
        if self.checks_name {
            verify_server_name(&parsed, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_mode_trusts_what_it_does_in_libpq() {
        let chosen = |mode, file: Option<&str>| choose(mode, file.map(String::from)).unwrap();
        let file = |checks_name| Trust::File {
            path: "ca.pem".into(),
            checks_name,
        };
        assert_eq!(chosen(None, None), (SslMode::Prefer, Trust::Anyone));
        assert_eq!(
            chosen(Some("require"), None),
            (SslMode::Require, Trust::Anyone)
        );
        assert_eq!(
            chosen(Some("require"), Some("ca.pem")),
            (SslMode::Require, file(false))
        );
        assert_eq!(
            chosen(Some("verify-ca"), None),
            (SslMode::Require, Trust::System)
        );
        assert_eq!(
            chosen(Some("verify-full"), Some("ca.pem")),
            (SslMode::Require, file(true))
        );
        assert_eq!(
            chosen(None, Some("system")),
            (SslMode::Require, Trust::System)
        );
        assert!(choose(Some("verify"), None).is_err());
    }

    #[test]
    fn the_other_parameters_survive_in_both_forms() {
        for url in [
            "postgres://db/?sslmode=verify-full&dbname=lines",
            "postgres://db/?dbname=lines&sslrootcert=system",
            "host=db sslmode='verify-full' dbname=lines",
        ] {
            let (settings, _) = read_url(url).unwrap();
            assert_eq!(
                (settings.get_dbname(), settings.get_ssl_mode()),
                (Some("lines"), SslMode::Require),
                "{url}"
            );
        }
    }
}
