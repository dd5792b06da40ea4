//! Tokens as the Bot Connector signs them, with a key that was made for these tests and protects
//! nothing.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use jiff::Timestamp;
use ring::rand::SystemRandom;
use ring::signature::{RSA_PKCS1_SHA256, RsaKeyPair, RsaPublicKeyComponents};
use serde_json::{Value, json};

use super::connector::APP_ID;

pub const ISSUER: &str = "https://api.botframework.com";

fn key() -> RsaKeyPair {
    RsaKeyPair::from_pkcs8(include_bytes!("test_key.der")).unwrap()
}

/// The key twice, each time named after the one channel that it is endorsed for.
pub fn key_set() -> Value {
    let public = RsaPublicKeyComponents::<Vec<u8>>::from(key().public());
    let modulus = BASE64.encode(public.n);
    let exponent = BASE64.encode(public.e);
    let key_for = |channel: &str| {
        json!({
            "kty": "RSA", "kid": channel, "n": modulus, "e": exponent, "endorsements": [channel],
        })
    };
    json!({"keys": [key_for("webchat"), key_for("msteams")]})
}

pub fn claims(service_url: &str) -> Value {
    let now = Timestamp::now().as_second();
    json!({"iss": ISSUER, "aud": APP_ID, "nbf": now, "exp": now + 3600, "serviceurl": service_url})
}

pub fn token(algorithm: &str, key_id: &str, claims: &Value) -> String {
    let header = json!({"typ": "JWT", "alg": algorithm, "kid": key_id});
    let signed = format!(
        "{}.{}",
        BASE64.encode(header.to_string()),
        BASE64.encode(claims.to_string())
    );
    let mut signature = [0; 256];
    key()
        .sign(
            &RSA_PKCS1_SHA256,
            &SystemRandom::new(),
            signed.as_bytes(),
            &mut signature,
        )
        .unwrap();
    format!("{signed}.{}", BASE64.encode(signature))
}
