//! Proof that an HTTP request comes from Slack.

use data_encoding::HEXLOWER_PERMISSIVE;
use ring::hmac;

use crate::config::Secret;

const MAX_SKEW_SECONDS: u64 = 300;

/// `timestamp` and `signature` are Slack's two headers, and `now` is in Unix seconds.
pub fn is_authentic(
    secret: &Secret,
    timestamp: &str,
    signature: &str,
    body: &[u8],
    now: i64,
) -> bool {
    let is_fresh = timestamp
        .parse::<i64>()
        .is_ok_and(|sent| sent.abs_diff(now) <= MAX_SKEW_SECONDS);
    let key = hmac::Key::new(hmac::HMAC_SHA256, secret.expose().as_bytes());
    let signed = [b"v0:", timestamp.as_bytes(), b":", body].concat();
    let hex = signature.strip_prefix("v0=").unwrap_or_default();
    let tag = HEXLOWER_PERMISSIVE.decode(hex.as_bytes());
    is_fresh && tag.is_ok_and(|tag| hmac::verify(&key, &signed, &tag).is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Made with Python's `hmac`.
    const SIGNATURE: &str = "v0=768abe0eb3d57667e84e01ff283c46a528b212b8cf63e6cf496afefa0abf22d3";

    #[test]
    fn a_signature_holds_for_its_own_body_and_for_five_minutes_either_way() {
        let holds = |signature, body, now| {
            is_authentic(&"key".to_owned().into(), "1000", signature, body, now)
        };

        assert!(holds(SIGNATURE, b"text=list", 700) && holds(SIGNATURE, b"text=list", 1300));
        assert!(!holds(SIGNATURE, b"text=list", 699) && !holds(SIGNATURE, b"text=list", 1301));
        assert!(!holds(SIGNATURE, b"text=help", 1000));
        for broken in ["", "v0=", "v0=é", &SIGNATURE[..66], &SIGNATURE[3..]] {
            assert!(!holds(broken, b"text=list", 1000), "{broken}");
        }
    }
}
