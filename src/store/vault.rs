//! Encrypts stored secrets, so that a dump or a backup gives none away.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use linewatch_actors::ports::{StoreError, StoreResult as Result};
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use ring::hkdf::{HKDF_SHA256, Salt};
use ring::rand::{self, SystemRandom};

use crate::config::Secret;

const SEALED: &str = "v1:";
const PLAIN: &str = "plain:";

#[derive(Clone, Default)]
pub struct Vault(Option<LessSafeKey>);

impl Vault {
    pub fn new(secret: Option<&Secret>) -> Self {
        Self(secret.and_then(|secret| {
            let extracted =
                Salt::new(HKDF_SHA256, b"linewatch").extract(secret.expose().as_bytes());
            Some(LessSafeKey::new(UnboundKey::from(
                extracted.expand(&[b"vault"], &CHACHA20_POLY1305).ok()?,
            )))
        }))
    }

    /// `owner` is bound in, so that a value copied to another row does not open.
    pub(super) fn seal(&self, owner: &str, text: &str) -> Result<String> {
        let Some(key) = &self.0 else {
            return Ok(format!("{PLAIN}{text}"));
        };
        let failed = |_| StoreError::Refused("a secret could not be encrypted".into());
        let nonce: [u8; NONCE_LEN] = rand::generate(&SystemRandom::new())
            .map_err(failed)?
            .expose();
        let mut sealed = text.as_bytes().to_vec();
        key.seal_in_place_append_tag(
            Nonce::assume_unique_for_key(nonce),
            Aad::from(owner),
            &mut sealed,
        )
        .map_err(failed)?;
        Ok(format!(
            "{SEALED}{}",
            BASE64_STANDARD.encode([&nonce[..], &sealed].concat())
        ))
    }

    pub(super) fn open(&self, owner: &str, stored: &str) -> Result<String> {
        let decrypt = || {
            let mut bytes = BASE64_STANDARD.decode(stored.strip_prefix(SEALED)?).ok()?;
            let (nonce, sealed) = bytes.split_first_chunk_mut::<NONCE_LEN>()?;
            let text = self
                .0
                .as_ref()?
                .open_in_place(
                    Nonce::assume_unique_for_key(*nonce),
                    Aad::from(owner),
                    sealed,
                )
                .ok()?;
            String::from_utf8(text.to_vec()).ok()
        };
        let text = stored
            .strip_prefix(PLAIN)
            .map(str::to_owned)
            .or_else(decrypt);
        text.ok_or_else(|| {
            StoreError::Refused("a stored secret does not open with this `encryption_key`".into())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_opens_only_with_its_key_and_in_its_row() {
        let vault = |key: &str| Vault::new(Some(&key.to_owned().into()));
        let sealed = vault("one").seal("T1", "xoxb-token").unwrap();
        assert!(!sealed.contains("xoxb"));
        assert_eq!(
            vault("one").open("T1", &sealed).as_deref(),
            Ok("xoxb-token")
        );
        assert!(vault("two").open("T1", &sealed).is_err());
        assert!(vault("one").open("T2", &sealed).is_err());
        assert!(Vault::default().open("T1", &sealed).is_err());
    }
}
