//! Proves that a request comes from Teams and is meant for this bot. No setting turns this off.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use jiff::Timestamp;
use reqwest::Client;
use ring::signature::{RSA_PKCS1_2048_8192_SHA256, RsaPublicKeyComponents};
use serde_json::Value;

use self::Refusal::{Forbidden, Malformed, Unauthorized};
use super::activity::Activity;
use super::keys::{Key, KeyError, Keys};
use crate::config::{SecretUrl, Teams};

const CHANNEL: &str = "msteams";
const SKEW_SECONDS: i64 = 300;

/// Each reason is our own text, and repeats nothing from the request.
#[derive(Debug)]
pub enum Refusal {
    NoKeys,
    Unauthorized(&'static str),
    Forbidden(&'static str),
    Malformed(&'static str),
}

pub async fn verify(
    client: &Client,
    keys: &Keys,
    settings: &Teams,
    authorization: Option<&str>,
    body: &[u8],
) -> Result<Activity, Refusal> {
    let token = authorization
        .and_then(Token::read)
        .ok_or(Unauthorized("it has no readable bearer token"))?;
    let key_id = token
        .rs256_key_id()
        .ok_or(Unauthorized("its token names no RS256 key"))?;
    let key = match keys.find(client, settings.openid_url(), key_id).await {
        Ok(key) => key,
        Err(KeyError::Unavailable) => return Err(Refusal::NoKeys),
        Err(KeyError::Unknown) => return Err(Unauthorized("its signing key is unknown")),
    };
    if !token.is_signed_by(&key) {
        return Err(Unauthorized("its signature is wrong"));
    }
    check_claims(&token.claims, settings, Timestamp::now().as_second())?;

    let body: Value =
        serde_json::from_slice(body).map_err(|_| Malformed("its body is not JSON"))?;
    let service_url = service_url(&token.claims, &body)?;
    if body["channelId"] != CHANNEL {
        return Err(Forbidden("it is not from Teams"));
    }
    if !key.endorsements.iter().any(|each| each == CHANNEL) {
        return Err(Forbidden("its key is not endorsed for Teams"));
    }
    let activity = Activity::read(&body, service_url)
        .ok_or(Malformed("it names no tenant or conversation"))?;
    if !settings.allows_tenant(&activity.tenant) {
        return Err(Forbidden("its tenant is not in `allowed_tenants`"));
    }
    Ok(activity)
}

/// A JSON Web Token.
struct Token<'a> {
    header: Value,
    claims: Value,
    /// The part that the signature covers.
    signed: &'a str,
    signature: Vec<u8>,
}

impl<'a> Token<'a> {
    fn read(authorization: &'a str) -> Option<Self> {
        let (scheme, token) = authorization.split_once(' ')?;
        if !scheme.eq_ignore_ascii_case("bearer") {
            return None;
        }
        let (signed, signature) = token.rsplit_once('.')?;
        let (header, claims) = signed.split_once('.')?;
        let json = |part| serde_json::from_slice(&decode(part)?).ok();
        Some(Self {
            header: json(header)?,
            claims: json(claims)?,
            signed,
            signature: decode(signature)?,
        })
    }

    fn rs256_key_id(&self) -> Option<&str> {
        self.header["kid"]
            .as_str()
            .filter(|_| self.header["alg"] == "RS256")
    }

    fn is_signed_by(&self, key: &Key) -> bool {
        let Some((n, e)) = decode(&key.n).zip(decode(&key.e)) else {
            return false;
        };
        let key = RsaPublicKeyComponents { n, e };
        let message = self.signed.as_bytes();
        key.verify(&RSA_PKCS1_2048_8192_SHA256, message, &self.signature)
            .is_ok()
    }
}

fn decode(part: &str) -> Option<Vec<u8>> {
    BASE64_URL_SAFE_NO_PAD
        .decode(part.trim_end_matches('='))
        .ok()
}

fn check_claims(claims: &Value, settings: &Teams, now: i64) -> Result<(), Refusal> {
    if claims["iss"] != settings.issuer() {
        return Err(Unauthorized("its token has another issuer"));
    }
    let audience = claims["aud"].as_str().unwrap_or_default();
    let is_ours = |prefix| audience.eq_ignore_ascii_case(&format!("{prefix}{}", settings.app_id));
    if !["", "api://", "api://botid-"].into_iter().any(is_ours) {
        return Err(Unauthorized("its token is for another `app_id`"));
    }
    let has_begun = match claims.get("nbf") {
        Some(start) => start
            .as_i64()
            .is_some_and(|start| start <= now + SKEW_SECONDS),
        None => true,
    };
    if !has_begun {
        return Err(Unauthorized(
            "its token is not valid yet; check this machine's clock",
        ));
    }
    match claims["exp"].as_i64() {
        Some(end) if end >= now - SKEW_SECONDS => Ok(()),
        _ => Err(Unauthorized("its token has expired")),
    }
}

/// Our own token will be sent to this URL. The signature does not cover the body, so the URL there
/// must be the one in the signed claims.
fn service_url(claims: &Value, body: &Value) -> Result<SecretUrl, Refusal> {
    let signed = claims["serviceurl"].as_str();
    let in_body = body["serviceUrl"].as_str();
    let url = match signed.zip(in_body) {
        Some((signed, in_body))
            if signed.trim_end_matches('/') == in_body.trim_end_matches('/') =>
        {
            signed
        }
        _ => return Err(Unauthorized("its token is for another service URL")),
    };
    match SecretUrl::try_from(url.to_owned()) {
        Ok(url) if Teams::is_safe_url(url.expose()) => Ok(url),
        _ => Err(Forbidden("its service URL is not https")),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn clocks_may_differ_by_five_minutes() {
        let settings: Teams =
            serde_json::from_value(json!({"app_id": "a", "app_secret": "s", "tenant_id": "t"}))
                .unwrap();
        let claims =
            json!({"iss": settings.issuer(), "aud": "api://botid-a", "nbf": 1000, "exp": 2000});
        let passes =
            [699, 700, 2300, 2301].map(|now| check_claims(&claims, &settings, now).is_ok());
        assert_eq!(passes, [false, true, true, false]);
    }

    #[test]
    fn even_a_signed_service_url_must_be_https() {
        let passes =
            |url| service_url(&json!({"serviceurl": url}), &json!({"serviceUrl": url})).is_ok();
        assert!(passes("https://teams.example/amer/") && !passes("http://teams.example/amer/"));
    }
}
