//! Encrypts stored secrets, so that a dump or a backup gives none away.

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD};
use linewatch_actors::ports::{StoreError, StoreResult as Result};
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, MAX_TAG_LEN, NONCE_LEN, Nonce, UnboundKey};
use ring::hkdf::{HKDF_SHA256, Salt};
use ring::rand::{self, SystemRandom};

use crate::config::Secret;

const ENCRYPTED: &str = "v1:";
/// Marks a value that holds no secret, or one that 0.1.0 stored without a key.
pub const PLAIN: &str = "plain:";

#[derive(Clone, Default)]
pub struct Vault {
    current: Option<Key>,
    /// Only ever decrypts.
    previous: Option<Key>,
}

#[derive(Clone)]
struct Key {
    /// Stored beside each value, to tell a damaged value from one under another key.
    id: String,
    cipher: LessSafeKey,
}

/// What a stored value turns out to be.
#[derive(Debug, PartialEq)]
pub enum Reading {
    Plain(String),
    UnderCurrentKey(String),
    UnderPreviousKey(String),
    /// It looks encrypted, but neither key decrypts it.
    Undecrypted,
    /// No key could decrypt it.
    Malformed,
}

impl Key {
    fn derive(secret: &Secret) -> Option<Self> {
        let extracted = Salt::new(HKDF_SHA256, b"linewatch").extract(secret.expose().as_bytes());
        let cipher = extracted.expand(&[b"vault"], &CHACHA20_POLY1305).ok()?;
        let mut id = [0; 32];
        let id_source = extracted.expand(&[b"key id"], HKDF_SHA256).ok()?;
        id_source.fill(&mut id).ok()?;
        Some(Self {
            id: BASE64_STANDARD_NO_PAD.encode(&id[..9]),
            cipher: LessSafeKey::new(UnboundKey::from(cipher)),
        })
    }

    fn decrypt(&self, owner: &str, bytes: &[u8]) -> Option<String> {
        let (nonce, encrypted) = bytes.split_first_chunk::<NONCE_LEN>()?;
        let nonce = Nonce::assume_unique_for_key(*nonce);
        let mut buffer = encrypted.to_vec();
        let text = self
            .cipher
            .open_in_place(nonce, Aad::from(owner), &mut buffer);
        String::from_utf8(text.ok()?.to_vec()).ok()
    }
}

impl Vault {
    pub fn new(current: Option<&Secret>, previous: Option<&Secret>) -> Self {
        Self {
            current: current.and_then(Key::derive),
            previous: previous.and_then(Key::derive),
        }
    }

    /// Of the key that `encrypt` uses, if there is one.
    pub(super) fn key_id(&self) -> Option<&str> {
        self.current.as_ref().map(|key| key.id.as_str())
    }

    pub(super) fn has_key(&self, id: &str) -> bool {
        let mut keys = self.current.iter().chain(&self.previous);
        keys.any(|key| key.id == id)
    }

    /// `owner` is bound in, so that a value copied to another row does not decrypt.
    pub(super) fn encrypt(&self, owner: &str, text: &str) -> Result<String> {
        let Some(key) = &self.current else {
            let problem = "no secret is stored without `encryption_key` in [database]";
            return Err(StoreError::Refused(problem.into()));
        };
        let failed = |_| StoreError::Refused("a secret could not be encrypted".into());
        let random = rand::generate(&SystemRandom::new()).map_err(failed)?;
        let nonce_bytes: [u8; NONCE_LEN] = random.expose();
        let nonce = Nonce::assume_unique_for_key(nonce_bytes);
        let mut buffer = text.as_bytes().to_vec();
        key.cipher
            .seal_in_place_append_tag(nonce, Aad::from(owner), &mut buffer)
            .map_err(failed)?;
        let encoded = BASE64_STANDARD.encode([&nonce_bytes[..], &buffer].concat());
        Ok(format!("{ENCRYPTED}{encoded}"))
    }

    pub(super) fn read(&self, owner: &str, stored: &str) -> Reading {
        if let Some(text) = stored.strip_prefix(PLAIN) {
            return Reading::Plain(text.to_owned());
        }
        let encoded = stored.strip_prefix(ENCRYPTED).unwrap_or_default();
        let bytes = BASE64_STANDARD.decode(encoded).unwrap_or_default();
        if bytes.len() <= NONCE_LEN + MAX_TAG_LEN {
            return Reading::Malformed;
        }
        let decrypt = |key: &Option<Key>| key.as_ref()?.decrypt(owner, &bytes);
        if let Some(text) = decrypt(&self.current) {
            return Reading::UnderCurrentKey(text);
        }
        decrypt(&self.previous).map_or(Reading::Undecrypted, Reading::UnderPreviousKey)
    }

    pub(super) fn decrypt(&self, owner: &str, stored: &str) -> Result<String> {
        let problem = match self.read(owner, stored) {
            Reading::Plain(text)
            | Reading::UnderCurrentKey(text)
            | Reading::UnderPreviousKey(text) => return Ok(text),
            Reading::Undecrypted => "is damaged, or needs another `encryption_key`",
            Reading::Malformed => "is damaged or was discarded, so it must be given again",
        };
        let problem = format!("the stored URL or token {problem}");
        Err(StoreError::Refused(problem))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn vault(current: &str, previous: Option<&str>) -> Vault {
        let secret = |key: &str| Secret::from(key.to_owned());
        Vault::new(Some(&secret(current)), previous.map(secret).as_ref())
    }

    #[test]
    fn a_secret_decrypts_only_with_its_key_and_in_its_row() {
        let token = || "xoxb-token".to_owned();
        let one = vault("one", None);
        let stored = one.encrypt("T1", &token()).unwrap();
        assert!(!stored.contains("xoxb"));
        assert_eq!(one.read("T1", &stored), Reading::UnderCurrentKey(token()));
        assert_eq!(
            vault("two", Some("one")).read("T1", &stored),
            Reading::UnderPreviousKey(token())
        );
        assert_eq!(vault("two", None).read("T1", &stored), Reading::Undecrypted);
        assert_eq!(one.read("T2", &stored), Reading::Undecrypted);
        assert_eq!(Vault::default().read("T1", &stored), Reading::Undecrypted);
        assert_eq!(one.read("T1", &stored[..20]), Reading::Malformed);
    }

    #[test]
    fn without_a_key_no_secret_is_stored() {
        assert!(Vault::default().encrypt("T1", "xoxb-token").is_err());
    }
}
