//! Proves that a request comes from Teams and is meant for this bot. Nothing turns these checks off.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use jiff::Timestamp;
use reqwest::Client;
use ring::signature::{RSA_PKCS1_2048_8192_SHA256, RsaPublicKeyComponents};
use serde_json::Value;

use super::Refusal::{self, Forbidden, Malformed, Unproven};
use super::activity::Activity;
use super::keys::{Key, Keys};
use crate::config::{SecretUrl, Teams};

const CHANNEL: &str = "msteams";
const SKEW_SECONDS: i64 = 300;

pub async fn verify(
    client: &Client,
    keys: &Keys,
    settings: &Teams,
    authorization: Option<&str>,
    body: &[u8],
) -> Result<Activity, Refusal> {
    let token = authorization
        .and_then(Token::read)
        .ok_or(Unproven("it has no readable bearer token"))?;
    let key_id = token.header["kid"]
        .as_str()
        .filter(|_| token.header["alg"] == "RS256");
    let key_id = key_id.ok_or(Unproven("its token names no RS256 key"))?;
    let key = keys.find(client, settings.openid_url(), key_id).await?;
    require(token.is_signed_by(&key), Unproven("its signature is wrong"))?;
    check_claims(&token.claims, settings, Timestamp::now().as_second())?;

    let body: Value =
        serde_json::from_slice(body).map_err(|_| Malformed("its body is not JSON"))?;
    let service_url = service_url(&token.claims, &body)?;
    require(
        body["channelId"] == CHANNEL,
        Forbidden("it is not from Teams"),
    )?;
    require(
        key.endorsements.iter().any(|each| each == CHANNEL),
        Forbidden("its key is not endorsed for Teams"),
    )?;
    let activity = Activity::read(&body, service_url)
        .ok_or(Malformed("it names no tenant or conversation"))?;
    require(
        settings.allows_tenant(&activity.tenant),
        Forbidden("its tenant is not in `allowed_tenants`"),
    )?;
    Ok(activity)
}

struct Token<'a> {
    header: Value,
    claims: Value,
    signed: &'a str,
    signature: Vec<u8>,
}

impl<'a> Token<'a> {
    fn read(authorization: &'a str) -> Option<Self> {
        let (_, token) = authorization
            .split_once(' ')
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))?;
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

    fn is_signed_by(&self, key: &Key) -> bool {
        decode(&key.n).zip(decode(&key.e)).is_some_and(|(n, e)| {
            let key = RsaPublicKeyComponents { n, e };
            key.verify(
                &RSA_PKCS1_2048_8192_SHA256,
                self.signed.as_bytes(),
                &self.signature,
            )
            .is_ok()
        })
    }
}

fn decode(part: &str) -> Option<Vec<u8>> {
    BASE64_URL_SAFE_NO_PAD
        .decode(part.trim_end_matches('='))
        .ok()
}

fn check_claims(claims: &Value, settings: &Teams, now: i64) -> Result<(), Refusal> {
    require(
        claims["iss"] == settings.issuer(),
        Unproven("its token has another issuer"),
    )?;
    let audience = claims["aud"].as_str().unwrap_or_default();
    let is_ours = |prefix| audience.eq_ignore_ascii_case(&format!("{prefix}{}", settings.app_id));
    require(
        ["", "api://", "api://botid-"].into_iter().any(is_ours),
        Unproven("its token is for another `app_id`"),
    )?;
    let has_begun = claims
        .get("nbf")
        .is_none_or(|start| start.as_i64().is_some_and(|at| at <= now + SKEW_SECONDS));
    require(
        has_begun,
        Unproven("its token is not valid yet; check this machine's clock"),
    )?;
    let is_current = claims["exp"]
        .as_i64()
        .is_some_and(|end| end >= now - SKEW_SECONDS);
    require(is_current, Unproven("its token has expired"))
}

/// The signature does not cover the body, and our own token will be sent to this URL.
fn service_url(claims: &Value, body: &Value) -> Result<SecretUrl, Refusal> {
    let is_in_body = |signed: &&str| {
        body["serviceUrl"]
            .as_str()
            .is_some_and(|url| url.trim_end_matches('/') == signed.trim_end_matches('/'))
    };
    let signed = claims["serviceurl"].as_str().filter(is_in_body);
    let signed = signed.ok_or(Unproven("its token is for another service URL"))?;
    let url = SecretUrl::try_from(signed.to_owned())
        .ok()
        .filter(|url| Teams::is_safe_url(url.expose()));
    url.ok_or(Forbidden("its service URL is not https"))
}

fn require(holds: bool, refusal: Refusal) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(refusal) }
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
