//! Certificates of X.509 version 1, which rustls does not read. PostgreSQL's manual shows how to
//! make one, and libpq takes it.

use rustls::CertificateError;
use rustls::pki_types::{CertificateDer, SignatureVerificationAlgorithm, UnixTime};
use x509_cert::der::{Decode, Encode};
use x509_cert::spki::{AlgorithmIdentifierOwned, SubjectPublicKeyInfoOwned};
use x509_cert::{Certificate, Version};

type Algorithms<'a> = &'a [&'static dyn SignatureVerificationAlgorithm];

pub struct OldCertificate(Certificate);

impl OldCertificate {
    /// `None` for any later version.
    pub fn read(encoded: &CertificateDer<'_>) -> Option<Self> {
        let certificate = Certificate::from_der(encoded).ok()?;
        (certificate.tbs_certificate.version == Version::V1).then_some(Self(certificate))
    }

    /// One of `roots` must have signed it directly: no chain is built.
    pub fn check_issuer(
        &self,
        roots: &[CertificateDer<'_>],
        algorithms: Algorithms,
        now: UnixTime,
    ) -> Result<(), CertificateError> {
        let content = &self.0.tbs_certificate;
        if now.as_secs() < content.validity.not_before.to_unix_duration().as_secs() {
            return Err(CertificateError::NotValidYet);
        }
        if now.as_secs() > content.validity.not_after.to_unix_duration().as_secs() {
            return Err(CertificateError::Expired);
        }
        let message = content.to_der().or(Err(CertificateError::BadEncoding))?;
        let named = identifier(&self.0.signature_algorithm);
        let algorithms = algorithms.iter().copied();
        let algorithms = Vec::from_iter(algorithms.filter(|it| *it.signature_alg_id() == *named));
        let signature = self.0.signature.raw_bytes();
        let has_signed = |root: Certificate| {
            let key = &root.tbs_certificate.subject_public_key_info;
            root.tbs_certificate.subject == content.issuer
                && is_signed(key, &algorithms, &message, signature)
        };
        let mut roots = roots.iter().filter_map(|it| Certificate::from_der(it).ok());
        let is_trusted = roots.any(has_signed);
        is_trusted
            .then_some(())
            .ok_or(CertificateError::UnknownIssuer)
    }

    /// Whether its holder made `signature`, by one of `algorithms`.
    pub fn has_signed(&self, algorithms: Algorithms, message: &[u8], signature: &[u8]) -> bool {
        let key = &self.0.tbs_certificate.subject_public_key_info;
        is_signed(key, algorithms, message, signature)
    }
}

fn is_signed(
    key: &SubjectPublicKeyInfoOwned,
    algorithms: Algorithms,
    message: &[u8],
    signature: &[u8],
) -> bool {
    let kind = identifier(&key.algorithm);
    let key = key.subject_public_key.raw_bytes();
    let mut fitting = algorithms
        .iter()
        .filter(|it| *it.public_key_alg_id() == *kind);
    fitting.any(|it| it.verify_signature(key, message, signature).is_ok())
}

/// As rustls writes it: the content of the sequence, without its header.
fn identifier(algorithm: &AlgorithmIdentifierOwned) -> Vec<u8> {
    let oid = algorithm.oid.to_der().unwrap_or_default();
    [oid, algorithm.parameters.to_der().unwrap_or_default()].concat()
}
